"""Graph partitioners behind one protocol. A new backend is one module and one line of `PARTITIONERS`."""

from collections.abc import Callable
from typing import Literal, cast

from ..hypergraph import LabelsLike
from ..support.checks import check_choice
from .base import Backend, Coarsening, EdgeBackend, Partitioner, SeededPartitioner
from .custom import CustomBackend
from .kahypar import KaHyPar
from .leiden import Leiden
from .linkage import Linkage
from .metis import Metis
from .spectral import Spectral

PARTITIONERS: dict[PartitionerName, type[Backend]] = {
    cast("PartitionerName", backend.name): backend for backend in (Spectral, Metis, Leiden, Linkage, KaHyPar)
}

type PartitionerName = Literal["spectral", "metis", "leiden", "linkage", "kahypar"]
type PartitionerLike = PartitionerName | Backend | Partitioner | SeededPartitioner | Callable[..., LabelsLike]


def as_backend(partitioner: PartitionerLike | str) -> Backend:
    """The backend for a name, an object with a `partition` method, or a function."""
    if isinstance(partitioner, Backend):
        return partitioner
    if isinstance(partitioner, type):
        raise TypeError(
            f"partitioner is the class {partitioner.__name__}. Pass an instance: {partitioner.__name__}()."
        )
    if not isinstance(partitioner, str) and (callable(partitioner) or hasattr(partitioner, "partition")):
        return CustomBackend.of(partitioner)
    check_choice("partitioner", partitioner, PARTITIONERS)
    return PARTITIONERS[cast(PartitionerName, partitioner)]()


__all__ = [
    "PARTITIONERS",
    "Backend",
    "Coarsening",
    "EdgeBackend",
    "KaHyPar",
    "Leiden",
    "Linkage",
    "Metis",
    "Partitioner",
    "PartitionerLike",
    "PartitionerName",
    "Spectral",
    "as_backend",
]
