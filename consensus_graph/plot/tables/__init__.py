"""The numbers behind each figure, under the figure's name."""

from .blocks import Blocks, coassociation
from .excerpts import bipartite, meta_graph
from .results import agreement, confidence, flow, k_scores
from .studies import comparison

__all__ = [
    "Blocks",
    "agreement",
    "bipartite",
    "coassociation",
    "comparison",
    "confidence",
    "flow",
    "k_scores",
    "meta_graph",
]
