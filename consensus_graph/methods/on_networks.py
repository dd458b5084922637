"""ECG and FastEnsemble, which weigh a network's own edges by agreement and cut it once more."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from ..graphs import ExplicitGraph, WeightedGraph
from ..graphs.agreement import at_rows, edge_agreement, only_edges, with_weights
from ..graphs.attachment import attached
from ..graphs.networks import two_core
from ..hypergraph import Hypergraph
from ..partitioners import Backend, Leiden, PartitionerLike
from ..partitioners.leiden import Louvain
from ..support.arrays import Floats
from ..support.checks import check_share
from .base import GraphMethod


@dataclass(frozen=True)
class NetworkMethod(GraphMethod):
    """A method that needs a network, and says how its own members are made from one."""

    takes_network: ClassVar[bool] = True
    n_members: ClassVar[int]
    member: ClassVar[Backend]

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        network = ensemble.network
        assert network is not None
        weight = self._weights(network, edge_agreement(ensemble.atoms, network))
        edges = only_edges(with_weights(network, weight), weight > 0)
        return attached(
            ExplicitGraph(np.ones(ensemble.n_samples), edges, names=ensemble.sample_names), ensemble
        )

    @abstractmethod
    def _weights(self, network: sparse.csr_array, agreement: Floats) -> Floats:
        """The new weight of each entry of the adjacency matrix."""


@dataclass(frozen=True)
class ECG(NetworkMethod):
    """Ensemble clustering for graphs: cut a network whose edges weigh more the more members keep them.

    An edge weighs ``min_weight + (1 - min_weight) * agreement``. `ConsensusClustering` makes the members
    as published: 16 first levels of Louvain.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the weighted network. The default is Louvain, as published.
    min_weight : float
        The weight of an edge that all members cut, and of any edge outside the 2-core.

    References
    ----------
    V. Poulin and F. Théberge, "Ensemble clustering for graphs: comparisons and applications", Applied
    Network Science 4, 2019.
    """

    name: ClassVar[str] = "ecg"
    n_members: ClassVar[int] = 16
    member: ClassVar[Backend] = Louvain(first_level=True)
    partitioner: PartitionerLike = Louvain()  # noqa: RUF009
    min_weight: float = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("min_weight", self.min_weight)

    def _weights(self, network: sparse.csr_array, agreement: Floats) -> Floats:
        is_core = two_core(network)
        votes = agreement * (at_rows(network, is_core) & is_core[network.indices])
        return self.min_weight + (1 - self.min_weight) * votes


@dataclass(frozen=True)
class FastEnsemble(NetworkMethod):
    """Drop the edges of a network that many members cut, weigh the rest by agreement, and cut that.

    `ConsensusClustering` makes 10 members with Leiden for modularity. That is the authors' package with
    ``algorithm="leiden-mod"``, except that the members here use the network's weights.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the weighted network. The default is Leiden for CPM at resolution 0.01.
    threshold : float
        The least agreement that keeps an edge.

    References
    ----------
    Y. Tabatabaee, E. Wedell, M. Park and T. Warnow, "FastEnsemble: scalable ensemble clustering on large
    networks", PLOS Complex Systems 2, 2025.
    """

    name: ClassVar[str] = "fast_ensemble"
    n_members: ClassVar[int] = 10
    member: ClassVar[Backend] = Leiden(n_iterations=10)
    partitioner: PartitionerLike = Leiden(objective="cpm", resolution=0.01, n_iterations=1)  # noqa: RUF009
    threshold: float = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("threshold", self.threshold)

    def _weights(self, network: sparse.csr_array, agreement: Floats) -> Floats:
        # Eight votes of ten must not round to less than 0.8.
        return agreement * (agreement.round(12) >= self.threshold)
