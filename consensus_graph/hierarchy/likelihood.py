"""Score label rows against clusters, as if each member labelled a cluster's samples independently."""

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, by_group, renumber
from .constants import LEAVES, SLACK
from .limits import ROUNDS
from .overlap import Overlap


def classifier(atoms: Atoms, labels: Ints, noise: float = SLACK) -> tuple[sparse.csr_array, Floats]:
    """Each hyperedge's log odds for each group, and the groups' log sizes, for `Incidence.best`.

    The share `noise` of labels is drawn from the member's overall label shares, whatever the group.
    """
    overlap = Overlap.count(atoms, labels)
    lift = overlap.share / atoms.label_share[overlap.hyperedge]
    odds = atoms.hyperedge_weight[overlap.hyperedge] * np.log1p(lift * (1 - noise) / noise)
    return overlap.holding(odds), np.log(overlap.mass)


def polished(atoms: Atoms, labels: Ints, component: Ints, noise: float, is_fixed: np.ndarray) -> Ints:
    """Move atoms to their likeliest group in their component, until they settle. A group may vanish."""
    for _ in range(ROUNDS):
        best = atoms.incidence.best(*classifier(atoms, labels, noise))[0]
        moves = (best != labels) & (by_group(labels, component)[best] == component) & ~is_fixed
        labels = renumber(np.where(moves, best, labels))
        if np.count_nonzero(moves) <= len(labels) / LEAVES:
            break
    return labels


def misfits(atoms: Atoms, labels: Ints) -> Ints:
    """The atoms, by falling gain in likelihood if each were a cluster of its own."""
    table, log_sizes = classifier(atoms, labels)
    by_chance = atoms.incidence.dot(atoms.hyperedge_weight * np.log(SLACK * atoms.label_share))
    gain = np.log(atoms.mass) - log_sizes[labels] - atoms.incidence.own(table, labels) - by_chance
    return np.argsort(-atoms.mass * gain, kind="stable")
