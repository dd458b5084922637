"""The immutable ensemble: coercion, atoms, weights, names and the counting kernels."""

from .atoms import Atoms
from .core import Hypergraph, Weights, as_hypergraph
from .encoding import DEFAULT_MISSING
from .incidence import Incidence, indicator
from .views import Hyperedge, Partition

__all__ = [
    "DEFAULT_MISSING",
    "Atoms",
    "Hyperedge",
    "Hypergraph",
    "Incidence",
    "Partition",
    "Weights",
    "as_hypergraph",
    "indicator",
]
