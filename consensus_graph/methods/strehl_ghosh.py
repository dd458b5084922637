"""CSPA, HGPA and MCLA, the three methods of Strehl and Ghosh."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph, clique_graph, cluster_graph, coassociation_graph
from ..hypergraph import Hypergraph
from .base import GraphMethod


@dataclass(frozen=True)
class CSPA(GraphMethod):
    """Partition the `coassociation_graph`.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "metis".

    References
    ----------
    A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
    partitions", Journal of Machine Learning Research 3, 2002.
    """

    name: ClassVar[str] = "cspa"
    takes_network: ClassVar[bool] = True

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return coassociation_graph(ensemble, on=ensemble.network, atoms=True)


@dataclass(frozen=True)
class HGPA(GraphMethod):
    """Partition the hypergraph: itself with "kahypar", and otherwise its `clique_graph`.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with hMETIS, for which "kahypar" stands in.

    References
    ----------
    A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
    partitions", Journal of Machine Learning Research 3, 2002.
    """

    name: ClassVar[str] = "hgpa"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return clique_graph(ensemble, atoms=True)


@dataclass(frozen=True)
class MCLA(GraphMethod):
    """Partition the `cluster_graph` into meta-clusters, which compete for the samples.

    A sample joins the meta-cluster in which the largest share of hyperedges holds it. The paper
    breaks ties at random; here the first meta-cluster wins.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "metis".

    References
    ----------
    A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
    partitions", Journal of Machine Learning Research 3, 2002.
    """

    name: ClassVar[str] = "mcla"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return cluster_graph(ensemble, atoms=True)
