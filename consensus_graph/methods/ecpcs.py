"""ECPCS-HC and ECPCS-MC, which propagate the hyperedges' similarities by random walks."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph
from ..graphs.cluster_links import propagated_cluster_graph, propagated_coassociation_graph
from ..hypergraph import Hypergraph
from ..partitioners import PartitionerLike
from ..support.checks import check_count
from .base import GraphMethod


@dataclass(frozen=True)
class _Propagation(GraphMethod):
    n_steps: int = 20

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_steps", self.n_steps)


@dataclass(frozen=True)
class ECPCSHC(_Propagation):
    """`EAC` in which similar hyperedges count in part. Quadratic in the distinct label rows.

    Hyperedges are similar if random walks from them on the `cluster_graph` go the same ways. Two samples
    are joined by the mean similarity of their hyperedges, over the members that label both.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with average "linkage".
    n_steps : int
        The length of the walks.

    References
    ----------
    D. Huang, C.-D. Wang, H. Peng, J. Lai and C.-K. Kwoh, "Enhanced ensemble clustering via fast
    propagation of cluster-wise similarities", IEEE Transactions on Systems, Man, and Cybernetics:
    Systems, 2021.
    """

    name: ClassVar[str] = "ecpcs_hc"
    partitioner: PartitionerLike = "linkage"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return propagated_coassociation_graph(ensemble, self.n_steps)


@dataclass(frozen=True)
class ECPCSMC(_Propagation):
    """`MCLA` on the similarities of hyperedges that `ECPCSHC` uses.

    It needs at least three distinct members: with two, walks from different members never meet.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "spectral".
    n_steps : int
        The length of the walks.

    References
    ----------
    D. Huang, C.-D. Wang, H. Peng, J. Lai and C.-K. Kwoh, "Enhanced ensemble clustering via fast
    propagation of cluster-wise similarities", IEEE Transactions on Systems, Man, and Cybernetics:
    Systems, 2021.
    """

    name: ClassVar[str] = "ecpcs_mc"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return propagated_cluster_graph(ensemble, self.n_steps)
