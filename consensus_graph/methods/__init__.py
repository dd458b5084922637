"""Consensus functions, `consensus` itself, and its result."""

from .base import GraphMethod, Method, Solution
from .dispatch import ClusterCount, consensus
from .registry import METHODS, MethodLike, as_method
from .result import ConsensusResult

__all__ = [
    "METHODS",
    "ClusterCount",
    "ConsensusResult",
    "GraphMethod",
    "Method",
    "MethodLike",
    "Solution",
    "as_method",
    "consensus",
]
