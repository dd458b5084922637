"""Hierarchies over groups of atoms, and scores for their cuts."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ...graphs.agglomeration import Merges, agglomerate
from ...graphs.entropy import uncertainty
from ...graphs.factored import atom_graph
from ...hypergraph import Atoms
from ...support.arrays import Floats, Ints, totals

_JUDGES = 40
_THETA = 0.4


class Tree(NamedTuple):
    groups: Ints
    merges: Merges

    def cut(self, n_clusters: int) -> Ints:
        return self.merges.cut(n_clusters)[self.groups]


def reliable_weight(atoms: Atoms) -> Floats:
    """Each cluster's reliability over its size. A cluster of one sample joins nothing, and gets none."""
    weight = atoms.cluster_weight * np.exp(-uncertainty(atoms, _JUDGES) / _THETA) / atoms.cluster_size
    return weight * np.where(atoms.cluster_count > 1, 1, 1e-12)


def links(atoms: Atoms, groups: Ints, weight: Floats) -> sparse.csr_array:
    """The co-association between groups, with the given cluster weights."""
    return atom_graph(atoms, weight).merge_rows(groups).to_sparse()


def plain_tree(atoms: Atoms, groups: Ints) -> Tree:
    """Average linkage on the co-association, which no accident of a small cluster can upset."""
    return _tree(atoms, groups, links(atoms, groups, atoms.cluster_weight))


def steady_tree(atoms: Atoms, groups: Ints, weight: Floats) -> Tree:
    """Average linkage led by the reliable clusters of the finest members, which follow a class's shape."""
    fineness = np.maximum(atoms.member_sums((atoms.cluster_count > 1).astype(float)), 1)
    return _tree(atoms, groups, links(atoms, groups, weight * fineness[atoms.member_of_cluster] ** 2))


def tight_groups(atoms: Atoms, groups: Ints) -> Ints:
    """Join groups while they are a quarter as alike as a typical group is within: kinds, without a model."""
    adjacency, mass = links(atoms, groups, atoms.cluster_weight), totals(groups, atoms.mass)
    merges = agglomerate(adjacency, mass)
    typical = np.average(adjacency.diagonal() / mass**2, weights=mass)
    return merges.cut(int((merges.similarity < typical / 4).sum()) + 1)[groups]


def modularity(tree: Tree, adjacency: sparse.csr_array, resolution: float = 1.0) -> Floats:
    """The modularity of every cut, from one cluster up, in the graph between the tree's groups."""
    degrees = adjacency.sum(axis=1) / adjacency.sum()
    left, right, _ = tree.merges.below(degrees)
    by_chance = np.append(np.square(degrees).sum(), 2 * left * right)
    return np.cumsum(_weight_by_merge(tree, adjacency) / adjacency.sum() - resolution * by_chance)[::-1]


def category_utility(atoms: Atoms, tree: Tree) -> Floats:
    """For every cut, from one cluster up, how much more often a label is guessed right given the cluster."""
    adjacency, mass = links(atoms, tree.groups, atoms.cluster_weight), totals(tree.groups, atoms.mass)
    inside = tree.merges.below(adjacency.diagonal(), _weight_by_merge(tree, adjacency)[1:])
    left, right, both = inside / tree.merges.below(mass)
    return np.append(0, np.cumsum((left + right - both)[::-1])) / mass.sum() / atoms.n_members


def _weight_by_merge(tree: Tree, adjacency: sparse.csr_array) -> Floats:
    """The weight inside the groups, and then the weight that each merge brings inside."""
    edges = adjacency.tocoo()
    return np.asarray(
        np.bincount(tree.merges.joined_at(edges.row, edges.col), edges.data, adjacency.shape[0]), float
    )


def _tree(atoms: Atoms, groups: Ints, adjacency: sparse.csr_array) -> Tree:
    mass = totals(groups, atoms.mass)
    # A sample that no member puts with another would otherwise be the last to give up its cluster.
    loners = np.flatnonzero((np.bincount(groups, atoms.count) == 1) & (np.diff(adjacency.indptr) <= 1))
    if 0 < len(loners) < len(mass) - 1:
        host = np.delete(np.arange(len(mass)), loners)[np.delete(mass, loners).argmax()]
        strength = (adjacency.diagonal() / mass**2).max() * mass[loners] * mass.sum()
        ties = sparse.csr_array((strength, (loners, np.full(len(loners), host))), shape=adjacency.shape)
        adjacency = adjacency + ties + ties.T
    return Tree(groups, agglomerate(adjacency, mass))
