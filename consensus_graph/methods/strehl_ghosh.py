"""CSPA, HGPA and MCLA.

A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
partitions", Journal of Machine Learning Research 3, 2002.
"""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph, clique_graph, cluster_graph, coassociation_graph
from ..hypergraph import Hypergraph
from .base import GraphMethod


@dataclass(frozen=True)
class CSPA(GraphMethod):
    """Partition the co-association graph. Published with `metis`."""

    name: ClassVar[str] = "cspa"
    takes_network: ClassVar[bool] = True

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return coassociation_graph(ensemble, on=ensemble.network, atoms=True)


@dataclass(frozen=True)
class HGPA(GraphMethod):
    """Partition the hypergraph: itself with `kahypar`, as published, and otherwise its clique expansion."""

    name: ClassVar[str] = "hgpa"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return clique_graph(ensemble, atoms=True)


@dataclass(frozen=True)
class MCLA(GraphMethod):
    """Partition the clusters into meta-clusters, which compete for the samples. Published with `metis`.

    A sample joins the meta-cluster in which the largest share of clusters holds it. The paper
    breaks ties at random; here the first meta-cluster wins.
    """

    name: ClassVar[str] = "mcla"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return cluster_graph(ensemble, atoms=True)
