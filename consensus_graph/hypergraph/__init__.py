"""The immutable ensemble: coercion, atoms, weights, names and the counting kernels."""

from .atoms import Atoms
from .core import EnsembleLike, Hypergraph, as_hypergraph
from .encoding import DEFAULT_MISSING
from .forms import LabelsLike, Missing, Weights
from .incidence import Incidence
from .matrices import indicator, row_links
from .views import Hyperedge, Partition

__all__ = [
    "DEFAULT_MISSING",
    "Atoms",
    "EnsembleLike",
    "Hyperedge",
    "Hypergraph",
    "Incidence",
    "LabelsLike",
    "Missing",
    "Partition",
    "Weights",
    "as_hypergraph",
    "indicator",
    "row_links",
]
