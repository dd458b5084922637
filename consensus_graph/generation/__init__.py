"""Making partitions from features or from a network."""

from .ensemble import generate_ensemble
from .members import MemberError

__all__ = ["MemberError", "generate_ensemble"]
