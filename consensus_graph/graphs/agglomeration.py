"""Agglomerative clustering of a sparse graph whose vertices have weights.

SciPy's linkage needs all n² distances and gives every leaf the same weight, so it cannot take atoms.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..hypergraph.components import find_root
from ..support.arrays import Floats, Ints
from ..support.jit import kernel
from .neighbour_chain import merge_neighbours


class Merges(NamedTuple):
    """The n − 1 merges, most similar first. Each names one vertex from either side."""

    left: Ints
    right: Ints
    similarity: Floats

    def cut(self, n_clusters: int) -> Ints:
        """The labels just before the last `n_clusters` − 1 merges."""
        n_vertices = len(self.left) + 1
        made = max(0, n_vertices - n_clusters)
        links = sparse.coo_array(
            (np.ones(made), (self.left[:made], self.right[:made])), shape=(n_vertices,) * 2
        )
        return connected_components(links, directed=False)[1].astype(np.int64)

    def children(self) -> Ints:
        """The two nodes that each merge joins. As in SciPy, merge i makes the node n + i."""
        return self._nodes()[0]

    def to_scipy(self, heights: Floats) -> Floats:
        """The linkage matrix of `scipy.cluster.hierarchy`."""
        children, sizes = self._nodes()
        return np.column_stack([children, heights, sizes[len(heights) + 1 :]])

    def _nodes(self) -> tuple[Ints, Floats]:
        """The children of each merge, and the number of leaves under each node."""
        n_nodes = 2 * len(self.left) + 1
        children, sizes = np.empty((len(self.left), 2), np.int64), np.ones(n_nodes)
        _join(self.left, self.right, np.arange(n_nodes), sizes, children)
        return np.sort(children, axis=1), sizes


def agglomerate(
    adjacency: sparse.csr_array, mass: Floats, linkage: str = "average", within: Ints | None = None
) -> Merges:
    """Merge the most similar groups, where an edge's similarity is its weight over the mass at both ends.

    Groups without an edge between them merge last, always the two lightest, so that no giant forms.
    `within` puts the vertices into parts, which are completed first and have no edges between them.
    """
    left, right, similarity, roots, mass = merge_neighbours(adjacency, mass, linkage, within)
    ends = [np.column_stack([left, right])]
    for parts in (within, None):
        part = np.zeros(len(roots), np.int64) if parts is None else parts[roots].astype(np.int64)
        if len(roots) > len(np.unique(part)):
            by_mass = np.lexsort((mass[roots], part))
            joins, roots = _join_lightest(roots[by_mass], part[by_mass], mass)
            ends.append(joins)
    left, right = np.concatenate(ends).T.copy()
    return Merges(left, right, np.append(similarity, np.zeros(len(left) - len(similarity))))


@kernel
def _join_lightest(roots: Ints, part: Ints, mass: Floats) -> tuple[Ints, Ints]:
    """Huffman's joins within each run of `part`, whose roots rise in mass, and the roots that remain."""
    joins, remaining = np.empty((len(roots), 2), np.int64), np.empty(len(roots), np.int64)
    n_joins = n_remaining = start = 0
    while start < len(roots):
        stop = start + 1
        while stop < len(roots) and part[stop] == part[start]:
            stop += 1
        # Joined groups are made in rising order of mass, so they form a second sorted queue.
        oldest, remaining[n_remaining] = n_joins, roots[start]
        for _ in range(stop - start - 1):
            for side in range(2):
                if start < stop and (oldest == n_joins or mass[roots[start]] <= mass[joins[oldest, 0]]):
                    joins[n_joins, side], start = roots[start], start + 1
                else:
                    joins[n_joins, side], oldest = joins[oldest, 0], oldest + 1
            mass[joins[n_joins, 0]] += mass[joins[n_joins, 1]]
            remaining[n_remaining], n_joins = joins[n_joins, 0], n_joins + 1
        start, n_remaining = stop, n_remaining + 1
    return joins[:n_joins], remaining[:n_remaining]


@kernel
def _join(left: Ints, right: Ints, parent: Ints, sizes: Floats, children: Ints) -> None:
    for step in range(len(left)):
        first, second, node = (
            find_root(parent, left[step]),
            find_root(parent, right[step]),
            len(left) + 1 + step,
        )
        parent[first] = parent[second] = node
        sizes[node] = sizes[first] + sizes[second]
        children[step, 0], children[step, 1] = first, second
