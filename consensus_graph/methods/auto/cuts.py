"""From groups of atoms to clusters: score each allowed k, and cut at the best."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ...hypergraph import Atoms
from ...partitioners import Coarsening
from ...support.arrays import Floats, Ints
from ..base import Solution
from ..likelihood import polished, surprise
from ..repair import split_off
from .kinds import typical_k
from .trees import Tree, category_utility, links, modularity, plain_tree, reliable_weight, steady_tree

# The steady tree is kept while its modularity is at least this share of the plain one's.
_TRUST = 0.9
_LENIENCE = 0.55


class Choice(NamedTuple):
    solution: Solution
    scores: pd.Series


def cut_classes(atoms: Atoms, kinds: Ints, n_distinct: int, choices: list[int] | None) -> Choice:
    """Keep the distinct kinds, or join the most alike if fewer clusters are allowed."""
    tree, counts = (
        plain_tree(atoms, kinds),
        np.array(choices or range(1, min(n_distinct + 3, atoms.n_atoms) + 1)),
    )
    # Clusters past the distinct kinds earn nothing, and each costs a hundredth of a label.
    price = 0.01 / len(atoms.of_sample) / atoms.n_members
    earned = category_utility(atoms, tree)[np.minimum(counts, n_distinct) - 1]
    scores = _by_k(earned - price * counts, counts, "category_utility")
    n_clusters = int(scores.idxmax())
    return Choice(Solution(_topped_up(atoms, tree.cut(n_clusters), n_clusters)), scores)


def cut_continuum(atoms: Atoms, groups: Ints, kinds: Ints, choices: list[int] | None) -> Choice:
    """Cut the steady tree of the fine groups, unless the plain tree of the kinds is clearly better."""
    weight = reliable_weight(atoms)
    counts = np.array(choices or range(1, min(groups.max() + 1, max(10, 2 * typical_k(atoms))) + 1))

    def scores_of(tree: Tree, adjacency: sparse.csr_array, resolution: float = 1.0) -> Floats:
        by_k = modularity(tree, adjacency, resolution)
        return by_k[np.minimum(counts, len(by_k)) - 1]

    trees = steady_tree(atoms, groups, weight), plain_tree(atoms, kinds)
    steady, plain = ((tree, links(atoms, tree.groups, weight)) for tree in trees)
    tree, adjacency = steady if scores_of(*steady).max() >= _TRUST * scores_of(*plain).max() else plain
    # At resolution 1, modularity splits clean classes along the members' finer clusters. Noise lowers
    # the modularity and the resolution's reach alike, so the one sets the other.
    resolution = 1 - _LENIENCE * modularity(tree, adjacency).max()
    scores = _by_k(scores_of(tree, adjacency, resolution), counts, "modularity")
    n_clusters, n_groups = int(scores.idxmax()), int(tree.groups.max()) + 1
    if n_groups == atoms.n_atoms:
        return Choice(Solution(tree.cut(n_clusters)), scores)
    labels = _topped_up(atoms, polished(atoms, tree.cut(n_clusters)), n_clusters)
    return Choice(Solution(labels, coarsening=Coarsening(atoms.n_atoms, n_groups, refined=True)), scores)


def _by_k(scores: Floats, counts: Ints, name: str) -> pd.Series:
    return pd.Series(scores, index=pd.Index(counts, name="n_clusters"), name=name)


def _topped_up(atoms: Atoms, labels: Ints, n_clusters: int) -> Ints:
    """If the ensemble shows fewer classes than were asked for, the rest go to the atoms that fit least."""
    if labels.max() + 1 >= n_clusters:
        return labels
    return split_off(labels, np.argsort(-surprise(atoms, labels), kind="stable"), n_clusters)
