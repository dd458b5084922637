"""The immutable ensemble: coercion, atoms, weights, names and the counting kernels."""

from .atoms import Atoms
from .core import Hypergraph
from .encoding import DEFAULT_MISSING
from .forms import LabelsLike, Missing, Weights
from .guessing import EnsembleLike, as_hypergraph
from .incidence import Incidence
from .matrices import indicator, row_links, strongest_group
from .views import Hyperedge, Partition, PartitionList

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
    "PartitionList",
    "Weights",
    "as_hypergraph",
    "indicator",
    "row_links",
    "strongest_group",
]
