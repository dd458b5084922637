"""The default method. docs/default-method.md states it in full."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ...hypergraph import Atoms, Hypergraph
from ...metrics.ensembles import member_mean
from ...metrics.formulas import as_measure
from ...metrics.sums import sums_against
from ...partitioners import Coarsening
from ...support.arrays import Floats, Ints, renumber
from ..base import Method, Solution
from ..eac import EAC
from ..likelihood import polished, surprise
from .kinds import find_kinds, fine_groups, typical_k, within
from .structure import ENOUGH_MEMBERS, are_independent, structure_of
from .trees import (
    Tree,
    category_utility,
    links,
    modularity,
    plain_tree,
    reliable_weight,
    steady_tree,
    tight_groups,
)

_FINE_GROUPS = 400
# The steady tree is trusted unless the plain one scores this much better.
_TRUST = 0.9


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
        atoms, (solution, _) = ensemble.atoms, self.choose(ensemble, [n_clusters], rng)
        n_specks = (np.bincount(solution.labels, atoms.count) <= 2).sum()
        if atoms.n_members >= ENOUGH_MEMBERS or n_specks < 0.2 * n_clusters:
            return solution
        # A few members cannot prove small classes to the model, but their plain votes may hold them.
        rival = EAC().solve(ensemble, n_clusters, rng)
        return max(solution, rival, key=lambda each: _agreement(atoms, each.labels))

    def choose(
        self, ensemble: Hypergraph, choices: list[int] | None, rng: np.random.Generator
    ) -> tuple[Solution, pd.Series]:
        """The solution for the best of the allowed numbers of clusters, and the score of each."""
        atoms = ensemble.atoms
        n_wanted = choices[0] if choices and len(choices) == 1 else None
        pieces = atoms.incidence.components()
        if pieces.max() + 1 == atoms.n_atoms:
            return _cut_classes(atoms, pieces, atoms.n_atoms, choices)
        found = find_kinds(atoms, pieces, n_wanted, rng)
        if found is not None and found.are_classes:
            return _cut_classes(atoms, found.kinds, found.n_distinct, choices)
        if found is None and n_wanted is None and are_independent(atoms):
            return _cut_classes(atoms, pieces, int(pieces.max()) + 1, choices)
        n_groups = max(_FINE_GROUPS, 3 * (choices[-1] if choices else typical_k(atoms)))
        groups = within(pieces, fine_groups(atoms, n_groups, rng))
        if found is None:
            found = structure_of(atoms, within(pieces, polished(atoms, tight_groups(atoms, groups))))
            if found.are_classes and found.kinds.max() + 1 >= (n_wanted or 0):
                return _cut_classes(atoms, found.kinds, found.n_distinct, choices)
            return _cut_continuum(atoms, groups, groups, choices)
        return _cut_continuum(atoms, groups, found.kinds, choices)


def _cut_classes(
    atoms: Atoms, kinds: Ints, n_distinct: int, choices: list[int] | None
) -> tuple[Solution, pd.Series]:
    tree, counts = (
        plain_tree(atoms, kinds),
        np.array(choices or range(1, min(n_distinct + 3, atoms.n_atoms) + 1)),
    )
    # Clusters past the distinct kinds earn nothing, and each costs a hundredth of a label.
    price = 0.01 / len(atoms.of_sample) / atoms.n_members
    earned = category_utility(atoms, tree)[np.minimum(counts, n_distinct) - 1]
    scores = _series(earned - price * counts, counts, "category_utility")
    n_clusters = int(scores.idxmax())
    return Solution(_topped_up(atoms, tree.cut(n_clusters), n_clusters)), scores


def _cut_continuum(
    atoms: Atoms, groups: Ints, kinds: Ints, choices: list[int] | None
) -> tuple[Solution, pd.Series]:
    weight = reliable_weight(atoms)
    counts = np.array(choices or range(1, min(groups.max() + 1, max(10, 2 * typical_k(atoms))) + 1))

    def scored(tree: Tree) -> tuple[Tree, Floats]:
        by_k = modularity(tree, links(atoms, tree.groups, weight))
        return tree, by_k[np.minimum(counts, len(by_k)) - 1]

    steady, plain = scored(steady_tree(atoms, groups, weight)), scored(plain_tree(atoms, kinds))
    tree, values = steady if steady[1].max() >= _TRUST * plain[1].max() else plain
    scores = _series(values, counts, "modularity")
    n_clusters, n_groups = int(scores.idxmax()), int(tree.groups.max()) + 1
    if n_groups == atoms.n_atoms:
        return Solution(tree.cut(n_clusters)), scores
    labels = _topped_up(atoms, polished(atoms, tree.cut(n_clusters)), n_clusters)
    return Solution(labels, coarsening=Coarsening(atoms.n_atoms, n_groups, refined=True)), scores


def _agreement(atoms: Atoms, labels: Ints) -> float:
    sums = sums_against(atoms.incidence.count(labels, atoms.mass), atoms)
    return float(member_mean(as_measure("adjusted_rand"), sums, atoms))


def _series(scores: Floats, counts: Ints, name: str) -> pd.Series:
    return pd.Series(scores, index=pd.Index(counts, name="n_clusters"), name=name)


def _topped_up(atoms: Atoms, labels: Ints, n_clusters: int) -> Ints:
    """If the ensemble shows fewer classes than were asked for, the rest go to the atoms that fit least."""
    n_found = labels.max() + 1
    if n_found >= n_clusters:
        return labels
    misfit = surprise(atoms, labels)
    fitting_first = np.argsort(misfit, kind="stable")
    spare = np.delete(fitting_first, np.unique(labels[fitting_first], return_index=True)[1])[::-1][
        : n_clusters - n_found
    ]
    labels = labels.copy()
    labels[spare] = n_found + np.arange(len(spare))
    return renumber(labels)
