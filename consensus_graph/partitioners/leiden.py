"""Leiden community detection, through igraph and leidenalg. Both are GPL, and load on first use."""

import random
import threading
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.agglomeration import agglomerate
from ..support.arrays import Floats, Ints, renumber
from ..support.checks import check_choice, check_count, check_positive, require_module
from ..support.seeds import draw_seed
from .base import Cut, EdgeBackend

_FURTHER_OBJECTIVES = {"surprise": "SurpriseVertexPartition", "significance": "SignificanceVertexPartition"}
# igraph has one generator for the whole process.
_LOCK = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Leiden(EdgeBackend):
    """Find communities with the Leiden algorithm (Traag, Waltman and van Eck, 2019).

    Given k, the resolution is raised until there are at least k communities, and those then merge
    in the order in which a falling resolution would join them.

    Parameters
    ----------
    resolution : float, optional
        Used without k; higher gives more communities. The default is 1 for modularity, and the
        graph's mean density for CPM.
    objective : {"modularity", "cpm", "rber", "surprise", "significance"}
        "rber" is CPM with the resolution in units of the mean density. The last two have no
        resolution and cannot be given k; "significance" ignores edge weights.
    n_iterations : int
    max_edges, refine
        See `EdgeBackend`.
    """

    name: ClassVar[str] = "leiden"
    needs_k: ClassVar[bool] = False
    resolution: float | None = None
    objective: str = "modularity"
    n_iterations: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice("objective", self.objective, ("modularity", "cpm", "rber", *_FURTHER_OBJECTIVES))
        check_count("n_iterations", self.n_iterations)
        if self.resolution is not None:
            check_positive("resolution", self.resolution)
            if self.objective in _FURTHER_OBJECTIVES:
                raise ValueError(f"The objective {self.objective!r} has no resolution. Leave it out.")

    def cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        if n_clusters is not None and (self.resolution is not None or self.objective in _FURTHER_OBJECTIVES):
            setting = (
                f"objective={self.objective!r}"
                if self.resolution is None
                else f"resolution={self.resolution}"
            )
            raise ValueError(
                f"Leiden with {setting} decides the number of clusters itself. Leave out n_clusters."
            )
        return super().cut(graph, n_clusters, rng)

    def _split(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Ints:
        igraph = require_module("igraph", "The 'leiden' partitioner")
        edges, degrees = graph.edges(), np.maximum(graph.degrees, 0)
        labels: Ints = np.arange(graph.n_vertices)
        if edges.nnz == 0:
            return _merge_down(graph, labels, graph.vertex_weight, n_clusters)
        network = igraph.Graph(graph.n_vertices, zip(edges.row.tolist(), edges.col.tolist(), strict=True))
        unit = edges.data.mean()
        weights = (edges.data / unit).tolist()
        if self.objective in _FURTHER_OBJECTIVES:
            return self._optimise_further(network, weights, graph.vertex_weight, rng)

        # Modularity is CPM with degrees for sizes. Passing them keeps the loops of merged samples counted.
        sizes = degrees if self.objective == "modularity" else graph.vertex_weight
        density = degrees.sum() / sizes.sum() ** 2
        is_absolute = self.objective == "cpm" and self.resolution is not None
        resolution = (self.resolution or 1.0) * (1 if is_absolute else density)
        for _ in range(24):
            labels = self._optimise(
                igraph, network, weights, sizes / sizes.mean(), resolution * sizes.mean() ** 2 / unit, rng
            )
            found = len(np.unique(labels[: graph.n_rows]))
            if n_clusters is None or found >= n_clusters:
                return _merge_down(graph, labels, sizes, n_clusters)
            resolution *= np.clip(1.2 * n_clusters / found, 1.5, 8)
        return _merge_down(graph, np.arange(graph.n_vertices), sizes, n_clusters)

    def _optimise(
        self,
        igraph: Any,
        network: Any,
        weights: list[float],
        sizes: Floats,
        resolution: float,
        rng: np.random.Generator,
    ) -> Ints:
        with _LOCK:
            igraph.set_random_number_generator(random.Random(draw_seed(rng)))
            try:
                communities = network.community_leiden(
                    "CPM",
                    weights,
                    resolution=resolution,
                    node_weights=sizes.tolist(),
                    n_iterations=int(self.n_iterations),
                )
            finally:
                igraph.set_random_number_generator(random)
        return np.array(communities.membership)

    def _optimise_further(
        self, network: Any, weights: list[float], mass: Floats, rng: np.random.Generator
    ) -> Ints:
        leidenalg = require_module("leidenalg", f"The Leiden objective {self.objective!r}")
        communities = leidenalg.find_partition(
            network,
            getattr(leidenalg, _FURTHER_OBJECTIVES[self.objective]),
            weights=weights if self.objective == "surprise" else None,
            node_sizes=np.maximum(np.rint(mass), 1).astype(int).tolist(),
            n_iterations=int(self.n_iterations),
            seed=draw_seed(rng),
        )
        return np.array(communities.membership)


def _merge_down(graph: WeightedGraph, labels: Ints, sizes: Floats, n_clusters: int | None) -> Ints:
    """Average linkage with the objective's sizes joins communities just as a falling resolution does."""
    rows = renumber(labels[: graph.n_rows])
    if n_clusters is None or rows.max() < n_clusters:
        return labels
    mass = np.maximum(np.bincount(rows, sizes[: graph.n_rows]), 1e-100)
    return graph.complete(
        agglomerate(graph.row_side().contract(rows).to_sparse(), mass).cut(n_clusters)[rows]
    )
