"""The locally weighted methods, which weigh each hyperedge by its `reliability`."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph, bipartite_graph, coassociation_graph, reliability
from ..graphs.entropy import THETA
from ..hypergraph import Hypergraph
from ..partitioners import PartitionerLike
from .base import GraphMethod


@dataclass(frozen=True)
class LWEA(GraphMethod):
    """`EAC` with each hyperedge weighted by its `reliability`.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with average "linkage".
    theta : float
        As for `reliability`.

    References
    ----------
    D. Huang, C.-D. Wang and J.-H. Lai, "Locally weighted ensemble clustering", IEEE Transactions on
    Cybernetics 48, 2018.
    """

    name: ClassVar[str] = "lwea"
    partitioner: PartitionerLike = "linkage"
    theta: float = THETA

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return coassociation_graph(
            ensemble, cluster_weight=reliability(ensemble, theta=self.theta), atoms=True
        )


@dataclass(frozen=True)
class LWGP(GraphMethod):
    """`HBGF` with each hyperedge weighted by its `reliability`.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "spectral".
    theta : float
        As for `reliability`.

    References
    ----------
    D. Huang, C.-D. Wang and J.-H. Lai, "Locally weighted ensemble clustering", IEEE Transactions on
    Cybernetics 48, 2018.
    """

    name: ClassVar[str] = "lwgp"
    theta: float = THETA

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return bipartite_graph(ensemble, cluster_weight=reliability(ensemble, theta=self.theta), atoms=True)
