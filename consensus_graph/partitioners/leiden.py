"""Leiden community detection. Two further objectives need leidenalg, which is GPL and loads on first use."""

from dataclasses import dataclass
from typing import ClassVar, Literal, get_args

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.agglomeration import agglomerate
from ..graphs.leiden import Links, leiden, louvain, moved
from ..graphs.networks import without_loops
from ..support.advice import either
from ..support.arrays import Floats, Ints, renumber
from ..support.checks import check_choice, check_count, check_positive, require_module
from ..support.memory import require_memory
from ..support.seeds import draw_seed
from . import native
from .base import Cut, MultilevelBackend
from .isolation import isolated

# leidenalg takes its edges as Python objects.
_BYTES_PER_EDGE = 250
type _ObjectiveName = Literal["modularity", "cpm", "rber", "surprise", "significance"]
_FURTHER_OBJECTIVES = {"surprise": "SurpriseVertexPartition", "significance": "SignificanceVertexPartition"}


@dataclass(frozen=True, kw_only=True)
class Leiden(MultilevelBackend):
    """Find communities with the Leiden algorithm.

    Given k, the resolution is raised until there are at least k communities, and those then merge
    in the order in which a falling resolution would join them.

    Parameters
    ----------
    resolution : float, optional
        Used without k; higher gives more communities. The default is 1 for modularity, and the
        graph's mean density for CPM.
    objective : {"modularity", "cpm", "rber", "surprise", "significance"}
        "rber" is CPM with the resolution in units of the mean density. The last two load leidenalg, which
        is under the GPL, have no resolution and cannot be given k; "significance" ignores edge weights.
    n_iterations : int
        How often the algorithm runs, each time from its last answer.
    max_edges : float
        A factored graph with more edges is coarsened first, and a bipartite one with few hyperedges
        from a tenth of this. `math.inf` never coarsens.
    refine : bool, optional
        Whether to finish by moving single vertices. By default, only after coarsening.

    References
    ----------
    V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing well-connected
    communities", Scientific Reports 9, 2019.
    """

    name: ClassVar[str] = "leiden"
    needs_k: ClassVar[bool] = False
    resolution: float | None = None
    objective: _ObjectiveName = "modularity"
    n_iterations: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("objective", self.objective, get_args(_ObjectiveName.__value__))
        check_count("n_iterations", self.n_iterations)
        if self.resolution is not None:
            check_positive("resolution", self.resolution)
            if self.objective in _FURTHER_OBJECTIVES:
                raise ValueError(f"The objective {self.objective!r} has no resolution. Leave it out.")

    def cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        if n_clusters is not None and (self.resolution is not None or self.objective in _FURTHER_OBJECTIVES):
            setting = f"resolution {self.resolution}" if self.resolution else f"objective {self.objective!r}"
            raise ValueError(
                f"Leiden with {setting} decides the number of clusters itself. Leave out "
                + either("n_clusters.", "-k.")
            )
        return super().cut(graph, n_clusters, rng)

    @property
    def is_compiled(self) -> bool:
        """Whether it runs in kernels, which threads can share.

        :meta private:
        """
        return self.objective not in _FURTHER_OBJECTIVES

    def _split(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Ints:
        if not self.is_compiled:
            return self._optimise_further(graph, draw_seed(rng))
        edges, degrees = without_loops(graph), np.maximum(graph.degrees, 0)
        labels: Ints = np.arange(graph.n_vertices)
        if edges.nnz == 0:
            return _merge_down(graph, labels, graph.vertex_weight, n_clusters)
        # Modularity is CPM with degrees for sizes, in which the loops of merged samples count.
        sizes = degrees if self.objective == "modularity" else graph.vertex_weight
        is_absolute = self.objective == "cpm" and self.resolution is not None
        density = 1 if is_absolute else degrees.sum() / sizes.sum() / sizes.sum()
        links, penalty = Links.of(edges, sizes), (self.resolution or 1.0) * density
        for _ in range(24):
            found = self._communities(links, penalty, rng)
            if n_clusters is None or (count := len(np.unique(found[: graph.n_rows]))) >= n_clusters:
                labels = found
                break
            penalty *= np.clip(1.2 * n_clusters / count, 1.5, 8)
        return _merge_down(graph, labels, sizes, n_clusters)

    def _communities(self, links: Links, penalty: float, rng: np.random.Generator) -> Ints:
        return leiden(links, penalty, rng, self.n_iterations)

    def _optimise_further(self, graph: WeightedGraph, seed: int) -> Ints:
        require_module("leidenalg", f"The Leiden objective {self.objective!r}")
        if (edges := graph.edges()).nnz == 0:
            return np.arange(graph.n_vertices)
        way_out = either("Give Leiden a smaller max_edges, or another objective.", "Use another partitioner.")
        require_memory(_BYTES_PER_EDGE * edges.nnz, f"leidenalg on {edges.nnz:,} edges", way_out)
        sizes = np.maximum(np.rint(graph.vertex_weight), 1).astype(int)
        network = (
            edges.coords,
            edges.data / edges.data.mean() if self.objective == "surprise" else None,
            sizes,
        )
        with isolated(native.leiden, *network, int(self.n_iterations)) as label:
            return np.array(label(_FURTHER_OBJECTIVES[self.objective], seed))


@dataclass(frozen=True, kw_only=True)
class Louvain(Leiden):
    """Leiden's forerunner, which ECG is defined by. Its `first_level` only moves single vertices."""

    name: ClassVar[str] = "louvain"
    first_level: bool = False

    def _communities(self, links: Links, penalty: float, rng: np.random.Generator) -> Ints:
        if self.first_level:
            return moved(links, np.arange(len(links.size)), penalty, rng).astype(np.int64)
        return louvain(links, penalty, rng)


def _merge_down(graph: WeightedGraph, labels: Ints, sizes: Floats, n_clusters: int | None) -> Ints:
    """Average linkage with the objective's sizes joins communities just as a falling resolution does."""
    rows = renumber(labels[: graph.n_rows])
    if n_clusters is None or rows.max() < n_clusters:
        return labels
    mass = np.maximum(np.bincount(rows, sizes[: graph.n_rows]), 1e-100)
    return graph.complete(
        agglomerate(graph.row_side().contract(rows).to_sparse(), mass).cut(n_clusters)[rows]
    )
