"""Typed, named views of an ensemble's partitions and hyperedges."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..support.arrays import Ints

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Hyperedge:
    """One cluster: its partition's name and weight, its label, and its samples' positions."""

    partition: Hashable
    label: Hashable
    weight: float
    samples: Ints = field(repr=False)

    @property
    def size(self) -> int:
        return len(self.samples)


@dataclass(frozen=True, eq=False)
class Partition:
    """One member of an ensemble.

    Attributes
    ----------
    labels : (n_samples,) array
        Positions in `cluster_names`, with -1 for no label.
    provenance : mapping
        How the partition was made, if that is known.
    """

    name: Hashable
    weight: float
    labels: Ints = field(repr=False)
    cluster_names: pd.Index = field(repr=False)
    provenance: Mapping[str, Any] = field(repr=False)

    @property
    def n_clusters(self) -> int:
        return len(self.cluster_names)

    @property
    def hyperedges(self) -> tuple[Hyperedge, ...]:
        """The partition's clusters."""
        order = np.argsort(self.labels, kind="stable")
        groups = np.split(order, np.searchsorted(self.labels[order], np.arange(self.n_clusters)))[1:]
        pairs = zip(self.cluster_names, groups, strict=True)
        return tuple(Hyperedge(self.name, label, self.weight, samples) for label, samples in pairs)


class NamedSequence(Sequence[T]):
    """Items made on demand, found by position or, for any key that is no integer, by name."""

    def __init__(self, names: pd.Index, make: Callable[[int], T]) -> None:
        self._names, self._make = names, make

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[T]:
        return map(self._make, range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._make(position) for position in range(len(self))[key]]
        if isinstance(key, int | np.integer):
            return self._make(range(len(self))[key])
        if key not in self._names:
            raise KeyError(f"No partition is named {key!r}. The names begin with {self._names[:5].tolist()}.")
        return self._make(self._names.tolist().index(key))
