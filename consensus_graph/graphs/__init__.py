"""Weighted graphs, the transformations that make them from an ensemble, and operations on them."""

from .base import WeightedGraph
from .entropy import reliability
from .explicit import ExplicitGraph
from .factored import BipartiteGraph, FactoredGraph, IncidenceGraph
from .features import coassociation_features
from .transformations import bipartite_graph, clique_graph, cluster_graph, coassociation_graph

__all__ = [
    "BipartiteGraph",
    "ExplicitGraph",
    "FactoredGraph",
    "IncidenceGraph",
    "WeightedGraph",
    "bipartite_graph",
    "clique_graph",
    "cluster_graph",
    "coassociation_features",
    "coassociation_graph",
    "reliability",
]
