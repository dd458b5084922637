"""METIS, through pymetis."""

from dataclasses import dataclass
from functools import partial
from types import ModuleType
from typing import ClassVar

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.coarsening import coarsened
from ..graphs.explicit import without_diagonal
from ..graphs.integers import as_integers
from ..graphs.refinement import refine
from ..support.advice import message_of
from ..support.arrays import Ints, totals
from ..support.checks import check_count, check_positive, require_module
from ..support.seeds import draw_seed
from . import native
from .base import MultilevelBackend
from .isolation import isolated

_GROUPS_PER_PART, _LEAST_GROUPS = 24, 256


@dataclass(frozen=True, kw_only=True)
class Metis(MultilevelBackend):
    """Cut as little edge weight as possible, into parts of nearly equal size.

    It may give other labels on another operating system.

    Parameters
    ----------
    imbalance : float
        How far a part may exceed an equal share. A large value does not recover uneven clusters.
    recursive : bool
        Whether to use recursive bisection, or else the direct k-way algorithm. That leaves parts of
        small graphs empty, and bisection is then tried too.
    n_init : int
        The number of tries, of which the smallest cut is kept. On a bipartite graph, one try starts from
        groups of similar samples, which steadies it on noisy members, unless `refine` is false.
    max_edges : float
        A factored graph with more edges is coarsened first, and a bipartite one with few hyperedges
        from a tenth of this. `math.inf` never coarsens.
    refine : bool, optional
        Whether to finish by moving single vertices. By default, only after coarsening.

    References
    ----------
    G. Karypis and V. Kumar, "A fast and high quality multilevel scheme for partitioning irregular
    graphs", SIAM Journal on Scientific Computing 20, 1998.
    """

    name: ClassVar[str] = "metis"
    imbalance: float = 0.03
    recursive: bool = False
    n_init: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("imbalance", self.imbalance)
        check_count("n_init", self.n_init)

    @property
    def imbalance_limit(self) -> float:
        """:meta private:"""
        return self.imbalance

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        n_groups = max(_GROUPS_PER_PART * n_clusters, _LEAST_GROUPS)
        if self.refine is False or not n_groups < graph.n_rows < graph.n_vertices:
            return self._best_try(graph, n_clusters, self.n_init, rng)
        direct = self._best_try(graph, n_clusters, max(1, self.n_init - 1), rng)
        # METIS coarsens along edges, and none joins two samples here. So it merges samples that share
        # just one hyperedge, perhaps by accident, and its single moves cannot undo that.
        coarse, groups = coarsened(graph, n_groups, 6 * n_clusters, rng)
        start = self._best_try(coarse, n_clusters, self.n_init, rng)[groups]
        grouped = graph.complete(refine(graph.row_side(), start, self.imbalance))
        return min(direct, grouped, key=partial(self._faults, graph, n_clusters))

    def _faults(self, graph: WeightedGraph, n_clusters: int, labels: Ints) -> tuple[int, float, float]:
        """The empty parts, the overload and the weight of the cut, which matter in that order."""
        load = totals(labels[: graph.n_rows], graph.vertex_weight[: graph.n_rows])
        capacity = (1 + self.imbalance) * graph.vertex_weight.sum() / n_clusters
        between = without_diagonal(graph.contract(labels).to_sparse()).sum()
        return n_clusters - int(np.count_nonzero(load)), max(load.max(), capacity), between

    def _best_try(
        self, graph: WeightedGraph, n_clusters: int, n_tries: int, rng: np.random.Generator
    ) -> Ints:
        integer = _pymetis().zero_copy_dtype()
        adjacency = without_diagonal(graph.to_sparse())
        # A vertex above an equal share leaves a half with parts but no vertices, and METIS then prints.
        mass = graph.vertex_weight
        heaviest = np.sort(mass)[::-1][:n_clusters]
        share = ((mass.sum() - np.cumsum(heaviest) + heaviest) / np.arange(n_clusters, 0, -1)).min()
        excess = int(np.clip(1000 * self.imbalance, 1, 1000 * n_clusters))
        edges = adjacency.indptr.astype(integer), adjacency.indices.astype(integer)
        weights = {
            "eweights": as_integers(adjacency.data, 2**29 if integer == np.int32 else 2**40).astype(integer),
            "vweights": as_integers(np.minimum(mass, max(share, mass.min())), 2**26).astype(integer),
        }
        options = {"seed": draw_seed(rng), "ufactor": excess, "ncuts": int(n_tries)}

        def n_parts(labels: Ints) -> int:
            return len(np.unique(labels[: graph.n_rows]))

        with isolated(native.metis, int(n_clusters), *edges, weights, options) as label:
            labels = np.asarray(label(self.recursive), dtype=np.int64)
            if self.recursive or n_parts(labels) == n_clusters:
                return labels
            return max(labels, np.asarray(label(True), dtype=np.int64), key=n_parts)


def _pymetis() -> ModuleType:
    try:
        return require_module("pymetis", "The 'metis' partitioner")
    except ImportError as error:
        raise ImportError(
            message_of(error)
            + " Where it has no wheel, that takes a C++ compiler. The 'spectral' partitioner needs "
            "none, and nor does 'kahypar', which also makes parts of equal size."
        ) from error
