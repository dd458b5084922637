"""Compare the members with each other: which are related, and which of their hyperedges are alike."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..graphs.entropy import cluster_index
from ..hypergraph import Atoms
from ..metrics.references import compare_with
from ..support.arrays import Floats, Ints, ratio
from .constants import SIGNIFICANCE, SLACK
from .limits import REFERENCES


class MemberComparison(NamedTuple):
    """The `references` (rows) against all members (columns).

    `correlation` is that between whether two members join a pair, over the `n_samples` that both
    label. `alike` has a row for each of the references' hyperedges, in which those that are like it
    have their member's share of the weight that labels any of it.
    """

    references: Ints
    correlation: Floats
    n_samples: Floats
    alike: sparse.csr_array
    reliability: Floats


def compare_members(atoms: Atoms, inflation: float, rng: np.random.Generator) -> MemberComparison:
    """Two hyperedges are alike if their Jaccard similarity is at least 1 − `SLACK`.

    One independent sample has the mass `inflation`.
    """
    weight = _reference_weights(atoms, rng)
    references = np.flatnonzero(weight)
    tallies = compare_with(atoms, references, weight[references], 1 - SLACK)
    total, *squares = tallies.squares
    both, in_a, in_b = (
        ratio(each - inflation * total, total * (total - inflation)).clip(0, 1) for each in squares
    )
    correlation = ratio(both - in_a * in_b, np.sqrt(in_a * (1 - in_a) * in_b * (1 - in_b)))
    candidate, hyperedge = tallies.alike
    share = atoms.hyperedge_weight[hyperedge] / tallies.seen_by[candidate]
    alike = sparse.csr_array((share, (candidate, hyperedge)), shape=(atoms.n_hyperedges,) * 2)
    reliability = cluster_index(tallies.entropy, tallies.labelled)
    return MemberComparison(references, correlation, total / inflation, alike, reliability)


def _reference_weights(atoms: Atoms, rng: np.random.Generator) -> Floats:
    """All members are references, or of too many, one at random from each equal share of their weight."""
    if atoms.n_members <= REFERENCES:
        return atoms.member_weight
    marks = (np.arange(REFERENCES) + rng.random(REFERENCES)) / REFERENCES * atoms.member_weight.sum()
    return np.bincount(np.searchsorted(np.cumsum(atoms.member_weight)[:-1], marks)).astype(float)


def unrelated(atoms: Atoms, comparison: MemberComparison) -> np.ndarray:
    """The members that agree with the others as chance would, on enough samples to tell (Mantel's test)."""
    references, correlation, n_samples, *_ = comparison
    skew = _skew(atoms)
    precision = n_samples * (n_samples > 1) / np.sqrt(2 + 4 * n_samples * np.outer(skew[references], skew))
    precision[np.arange(len(references)), references] = 0
    # References that agree with each other are not independent, so they narrow the error less.
    between = np.maximum(correlation[:, references].clip(0, 1), np.eye(len(references)))
    heard, total = precision > 0, precision.sum(axis=0)
    mean = ratio((precision * correlation).sum(axis=0), total)
    error = ratio(np.sqrt((between @ heard * heard).sum(axis=0)), total, np.inf)
    is_unrelated = (mean < SIGNIFICANCE * error) & (mean + error < 2 * SLACK)
    return is_unrelated & ~_stands_alone(atoms, atoms.member_weight[~is_unrelated].sum())


def _stands_alone(atoms: Atoms, related_weight: float) -> np.ndarray:
    """A majority needs nobody, and nor do copies of one partition that outweigh all related members."""
    weight, n_copies = (
        atoms.member_weight,
        np.bincount(atoms.of_partition + 1, minlength=atoms.n_members + 1)[1:],
    )
    return (weight > weight.sum() / 2) | ((n_copies > 1) & (weight >= related_weight))


def _skew(atoms: Atoms) -> Floats:
    """How much of the variance in whether a member joins a pair comes from unequal sizes."""
    squares, cubes = (atoms.member_sums(atoms.label_share**power) for power in (2, 3))
    return ratio(cubes - squares**2, squares - squares**2).clip(0, 1)
