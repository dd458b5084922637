"""The default method. docs/default-method.md states it in full."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...hypergraph import Atoms, Hypergraph
from ...metrics.ensembles import member_mean
from ...metrics.formulas import as_measure
from ...metrics.sums import sums_against
from ...support.arrays import Ints
from ..base import Method, Solution
from ..eac import EAC
from ..likelihood import polished
from .cuts import Choice, cut_classes, cut_continuum
from .kinds import find_kinds, fine_groups, typical_k, within
from .structure import ENOUGH_MEMBERS, mutual_agreement, structure_of
from .trees import tight_groups

_FINE_GROUPS = 400
# Mean adjusted Rand indices between members: beyond chance even on a few samples, and on many.
_PLAIN_AGREEMENT, _FAINT_AGREEMENT = 0.1, 0.003


@dataclass(frozen=True)
class Auto(Method):
    """Find the kinds of sample that the ensemble shows, and join them into k clusters.

    Where members are noisy views of some classes, a Bayesian mixture recovers the classes and their
    number. Where members cut a continuum in different places, as runs of k-means do, the kinds
    shade into each other; then a hierarchy follows the reliable clusters, and modularity picks its cut.
    There are no options.
    """

    name: ClassVar[str] = "auto"

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        atoms, solution = ensemble.atoms, self.choose(ensemble, [n_clusters], rng).solution
        if not _has_long_tail(atoms, solution.labels):
            return solution
        # The model cannot prove a long tail of tiny classes, but the plain votes may hold them.
        rival = EAC().solve(ensemble, n_clusters, rng)
        is_whole = rival.labels.max() + 1 == n_clusters
        return (
            rival
            if is_whole and _agreement(atoms, rival.labels) > _agreement(atoms, solution.labels)
            else solution
        )

    def choose(self, ensemble: Hypergraph, choices: list[int] | None, rng: np.random.Generator) -> Choice:
        """The solution for the best of the allowed numbers of clusters, and the score of each."""
        atoms, pieces = ensemble.atoms, ensemble.atoms.incidence.components()
        if pieces.max() + 1 == atoms.n_atoms:
            return cut_classes(atoms, pieces, atoms.n_atoms, choices)
        n_wanted = choices[0] if choices and len(choices) == 1 else None
        found = find_kinds(atoms, pieces, n_wanted, rng)
        if found is None:
            return _choose_without_model(atoms, pieces, choices, rng)
        # A handful of samples proves nothing to the model, however plainly the members agree.
        is_unproven = found.n_distinct == 1 and mutual_agreement(atoms) > _PLAIN_AGREEMENT
        is_as_asked = n_wanted is not None and _is_about(int(found.kinds.max()) + 1, n_wanted, atoms)
        if is_as_asked or (found.are_classes and not is_unproven):
            return cut_classes(atoms, found.kinds, found.n_distinct, choices)
        return cut_continuum(atoms, _groups(atoms, pieces, choices, rng), found.kinds, choices)


def _choose_without_model(
    atoms: Atoms, pieces: Ints, choices: list[int] | None, rng: np.random.Generator
) -> Choice:
    if choices is None and mutual_agreement(atoms) < _FAINT_AGREEMENT:
        return cut_classes(atoms, pieces, int(pieces.max()) + 1, choices)
    groups = _groups(atoms, pieces, choices, rng)
    found = structure_of(atoms, within(pieces, polished(atoms, tight_groups(atoms, groups))))
    if found.are_classes and found.kinds.max() + 1 >= (choices[0] if choices else 2):
        return cut_classes(atoms, found.kinds, found.n_distinct, choices)
    return cut_continuum(atoms, groups, groups, choices)


def _groups(atoms: Atoms, pieces: Ints, choices: list[int] | None, rng: np.random.Generator) -> Ints:
    n_groups = max(_FINE_GROUPS, 3 * (choices[-1] if choices else typical_k(atoms)))
    return within(pieces, fine_groups(atoms, n_groups, rng))


def _is_about(n_kinds: int, n_clusters: int, atoms: Atoms) -> bool:
    """A continuum has many more kinds than clusters are asked for. Few members show only some classes."""
    return (n_clusters if atoms.n_members >= ENOUGH_MEMBERS else n_clusters / 2) <= n_kinds <= n_clusters + 1


def _has_long_tail(atoms: Atoms, labels: Ints) -> bool:
    """Whether one cluster dominates, and many were left with only a sample or two."""
    sizes = np.bincount(labels, atoms.count)
    many = max(len(sizes) / 5, 12 if atoms.n_members >= ENOUGH_MEMBERS else 0)
    return bool(sizes.max() > sizes.sum() / 4 and (sizes <= 2).sum() >= many)


def _agreement(atoms: Atoms, labels: Ints) -> float:
    sums = sums_against(atoms.incidence.count(labels, atoms.mass), atoms)
    return float(member_mean(as_measure("adjusted_rand"), sums, atoms))
