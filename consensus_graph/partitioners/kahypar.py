"""Hypergraph partitioning, through Mt-KaHyPar."""

import threading
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any, ClassVar, Literal

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.integers import as_integers
from ..hypergraph import indicator
from ..support.arrays import Ints
from ..support.checks import check_choice, check_positive, require_module, warn
from ..support.memory import TooLargeError
from .base import EdgeBackend

# Mt-KaHyPar drops larger hyperedges without a word.
MAX_PINS_PER_HYPEREDGE = 50_000
MAX_STEPS = 3e8
_LOCK = threading.Lock()


@cache
def _engine() -> Any:
    """Only the first initialisation in a process counts. One thread keeps a later fork safe."""
    import mtkahypar

    return mtkahypar.initialize(1, False)


@dataclass(frozen=True, kw_only=True)
class KaHyPar(EdgeBackend):
    """Cut as few hyperedges as possible, into parts of nearly equal size. Needs the `kahypar` extra.

    One mislabelled sample cuts a whole hyperedge, so this objective fails on noisy ensembles, and then
    warns. It stands in for hMETIS, with which HGPA was published.

    Parameters
    ----------
    imbalance : float
        How far a part may exceed an equal share.
    objective : {"km1", "cut", "soed"}
        What a cut hyperedge costs: the parts that it touches less one, one, or all of them.
    max_edges : float
        Here, the number of incidences past which a factored graph is coarsened.
    refine : bool, optional
        Whether to finish by moving single vertices. By default, only after coarsening.

    References
    ----------
    L. Gottesbüren, T. Heuer, N. Maas, P. Sanders and S. Schlag, "Scalable high-quality hypergraph
    partitioning", ACM Transactions on Algorithms 20, 2024.
    """

    name: ClassVar[str] = "kahypar"
    imbalance: float = 0.03
    objective: Literal["km1", "cut", "soed"] = "km1"
    max_edges: float = 250_000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("imbalance", self.imbalance)
        check_choice("objective", self.objective, ("km1", "cut", "soed"))

    @property
    def imbalance_limit(self) -> float:
        """:meta private:"""
        return self.imbalance

    def fits(self, graph: WeightedGraph) -> bool:
        return graph.n_entries <= self.max_edges and graph.widest_hyperedge <= MAX_PINS_PER_HYPEREDGE

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        mtkahypar = require_module("mtkahypar", "The 'kahypar' partitioner", "kahypar")
        pins, weight = graph.hyperedges()
        lengths = np.diff(pins.indptr)
        if lengths.max(initial=0) > MAX_PINS_PER_HYPEREDGE:
            raise TooLargeError(
                f"A hyperedge has {lengths.max():,} vertices, past Mt-KaHyPar's limit of "
                f"{MAX_PINS_PER_HYPEREDGE:,}. Use another partitioner."
            )
        if pins.nnz * n_clusters > MAX_STEPS:
            raise TooLargeError(
                f"{n_clusters:,} parts of {pins.nnz:,} incidences are past the limit of 'kahypar': their "
                f"product up to {MAX_STEPS:,.0f}. Use another partitioner."
            )
        pins, weight = pins[lengths > 1], weight[lengths > 1]
        # The repeatable preset ignores its seed, so the seed shuffles the vertices.
        position = rng.permutation(graph.n_vertices)
        shuffled = position[pins.indices].tolist()
        nets = [shuffled[start:stop] for start, stop in pairwise(pins.indptr.tolist())]
        vertex_weight = as_integers(graph.vertex_weight[np.argsort(position)], 2**24).tolist()
        # Its 32-bit sums hold a hyperedge's weight once per part.
        net_weight = as_integers(weight, 2**28 / n_clusters).tolist()
        with _LOCK:
            context = _engine().context_from_preset(mtkahypar.PresetType.DETERMINISTIC)
            objective = getattr(mtkahypar.Objective, self.objective.upper())
            context.set_partitioning_parameters(int(n_clusters), float(self.imbalance), objective)
            context.logging = False
            hypergraph = _engine().create_hypergraph(
                context, graph.n_vertices, len(nets), nets, vertex_weight, net_weight
            )
            labels = np.array(hypergraph.partition(context).get_partition(), dtype=np.int64)[position]
        is_cut = np.diff((pins @ indicator(labels).T).indptr) > 1
        if graph.widest_hyperedge > 2 and is_cut.mean() > 0.95:
            warn(
                "kahypar cut nearly every hyperedge, so its result says little. Use 'spectral' on noisy "
                "ensembles."
            )
        return labels
