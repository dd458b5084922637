"""The hybrid bipartite graph formulation."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph, bipartite_graph
from ..hypergraph import Hypergraph
from .base import GraphMethod


@dataclass(frozen=True)
class HBGF(GraphMethod):
    """Partition samples and hyperedges together, in the `bipartite_graph`.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "spectral" and with "metis".

    References
    ----------
    X. Z. Fern and C. E. Brodley, "Solving cluster ensemble problems by bipartite graph partitioning",
    ICML 2004.
    """

    name: ClassVar[str] = "hbgf"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return bipartite_graph(ensemble, atoms=True)
