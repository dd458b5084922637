"""Hierarchical clustering of a graph."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.agglomeration import Merges, agglomerate
from ..graphs.neighbour_chain import LINKAGES
from ..support.arrays import Floats, Ints, spread
from ..support.checks import check_choice
from ..support.seeds import Seed, detached_generator
from .base import Cut, EdgeBackend


@dataclass(frozen=True)
class Linkage(EdgeBackend):
    """Merge the most similar groups until k are left. Of a bipartite graph, the sample side is used.

    Parameters
    ----------
    method : {"average", "single", "complete"}
        The similarity of two groups: the mean, the largest or the smallest between their vertices.
    max_edges : float
        A factored graph with more edges is coarsened first. `math.inf` never coarsens.
    refine : bool, optional
        Whether to finish by moving single vertices. By default, only after coarsening.

    References
    ----------
    R. R. Sokal and C. D. Michener, "A statistical method for evaluating systematic relationships",
    University of Kansas Science Bulletin 38, 1958.
    """

    name: ClassVar[str] = "linkage"
    method: Literal["average", "single", "complete"] = "average"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("linkage", self.method, LINKAGES)

    def tree(self, graph: WeightedGraph, *, random_state: Seed = None) -> Floats:
        """The whole hierarchy as a SciPy linkage matrix, with heights of 1 − similarity.

        Identical samples join at height 0, and so do those that coarsening grouped. Similarities
        above 1 are scaled down to it.

        Parameters
        ----------
        graph : WeightedGraph
            The graph to cluster.
        random_state : int or Generator, optional
            Makes the coarsening repeatable.

        Returns
        -------
        ndarray
            One row per merge, as `scipy.cluster.hierarchy.dendrogram` takes it.
        """
        compact = graph.at_atoms()
        coarse, groups = self._coarsen(compact.row_side(), None, detached_generator(random_state))
        groups = np.arange(compact.n_rows) if groups is None else groups
        groups = spread(groups, graph.atom_vertices()[: graph.n_rows], -1)
        left, right, similarity = self._merges(coarse)

        leaves, unlabelled = np.flatnonzero(groups >= 0), np.flatnonzero(groups < 0)
        first = leaves[np.unique(groups[leaves], return_index=True)[1]]
        twins = np.setdiff1d(leaves, first, assume_unique=True)
        heights = np.concatenate(
            [np.zeros(len(twins)), 1 - similarity / similarity.max(initial=1), np.ones(len(unlabelled))]
        )
        left = np.concatenate([first[groups[twins]], first[left], np.full(len(unlabelled), first[0])])
        return Merges(left, np.concatenate([twins, first[right], unlabelled]), 1 - heights).to_scipy(heights)

    def fits(self, graph: WeightedGraph) -> bool:
        return super().fits(graph.row_side())

    def _cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        labels, coarsening = super()._cut(graph.row_side(), n_clusters, rng)
        return Cut(graph.complete(labels), coarsening)

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        return self._merges(graph).cut(n_clusters)

    def _merges(self, graph: WeightedGraph) -> Merges:
        return agglomerate(graph.to_sparse(), graph.vertex_weight, self.method)
