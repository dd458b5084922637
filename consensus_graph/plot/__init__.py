"""Figures of a consensus and of studies. They need the `plot` extra.

Each takes `ax=None` and returns the axes. Its numbers come from the function of the same name in
`tables`, which needs no extra.
"""

from . import tables
from .choosing_k import cdf, delta_area, k_scores, pac, tracking
from .comparisons import comparison, stability
from .crossing import crosstab
from .embeddings import embedding
from .flows import flow
from .heat_map import coassociation
from .level_tree import levels
from .networks import bipartite, communities, meta_graph, network
from .page import report
from .ranks import critical_difference
from .resampled import cluster_consensus, item_consensus
from .scores import agreement, confidence

__all__ = [
    "agreement",
    "bipartite",
    "cdf",
    "cluster_consensus",
    "coassociation",
    "communities",
    "comparison",
    "confidence",
    "critical_difference",
    "crosstab",
    "delta_area",
    "embedding",
    "flow",
    "item_consensus",
    "k_scores",
    "levels",
    "meta_graph",
    "network",
    "pac",
    "report",
    "stability",
    "tables",
    "tracking",
]
