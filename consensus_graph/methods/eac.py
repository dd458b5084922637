"""Evidence accumulation."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph, coassociation_graph
from ..hypergraph import Hypergraph
from ..partitioners import PartitionerLike
from .base import GraphMethod


@dataclass(frozen=True)
class EAC(GraphMethod):
    """Evidence accumulation: cluster the `coassociation_graph` hierarchically.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. By default, average linkage.

    References
    ----------
    A. Fred and A. K. Jain, "Data clustering using evidence accumulation", ICPR 2002.
    """

    name: ClassVar[str] = "eac"
    takes_network: ClassVar[bool] = True
    partitioner: PartitionerLike = "linkage"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return coassociation_graph(ensemble, on=ensemble.network, atoms=True)
