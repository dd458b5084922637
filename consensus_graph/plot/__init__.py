"""Figures of a consensus and of studies. They need the `plot` extra.

Each takes `ax=None` and returns the axes. Its numbers come from the function of the same name in
`tables`, which needs no extra.
"""

from . import tables
from .comparisons import comparison
from .flows import flow
from .heat_map import coassociation
from .networks import bipartite, meta_graph, network
from .page import report
from .scores import agreement, confidence, k_scores

__all__ = [
    "agreement",
    "bipartite",
    "coassociation",
    "comparison",
    "confidence",
    "flow",
    "k_scores",
    "meta_graph",
    "network",
    "report",
    "tables",
]
