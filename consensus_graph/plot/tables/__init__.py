"""The numbers behind each figure, under the figure's name."""

from .blocks import CoassociationBlocks, coassociation
from .excerpts import bipartite, communities, meta_graph
from .ranks import critical_difference
from .results import agreement, confidence, flow, k_scores, levels
from .samples import annotations, crosstab, embedding
from .studies import cdf, cluster_consensus, comparison, delta_area, item_consensus, pac, stability, tracking

__all__ = [
    "CoassociationBlocks",
    "agreement",
    "annotations",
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
    "pac",
    "stability",
    "tracking",
]
