"""Typed, named views of an ensemble's partitions and hyperedges."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
import pandas as pd

from ..support.arrays import Ints


@dataclass(frozen=True, eq=False)
class Hyperedge:
    """One cluster of one partition: an item of `Hypergraph.hyperedges`.

    Attributes
    ----------
    partition, label : hashable
        The partition's name, and the cluster's label there.
    weight : float
        The partition's weight.
    samples : ndarray
        The positions of its samples.
    """

    partition: Hashable
    label: Hashable
    weight: float
    samples: Ints = field(repr=False)

    @property
    def size(self) -> int:
        """The number of samples."""
        return len(self.samples)


@dataclass(frozen=True, eq=False)
class Partition:
    """One member of an ensemble: an item of `Hypergraph.partitions`.

    Attributes
    ----------
    name : hashable
        Its key or column name, or else its position.
    weight : float
        As given.
    labels : (n_samples,) ndarray
        Positions in `cluster_names`, with -1 for no label.
    cluster_names : pandas.Index
        Its labels, in order of first appearance.
    provenance : mapping
        How it was made, if that is known.
    """

    name: Hashable
    weight: float
    labels: Ints = field(repr=False)
    cluster_names: pd.Index = field(repr=False)
    provenance: Mapping[str, Any] = field(repr=False)

    @property
    def n_clusters(self) -> int:
        """The number of clusters."""
        return len(self.cluster_names)

    @property
    def hyperedges(self) -> tuple[Hyperedge, ...]:
        """The partition's clusters."""
        order = np.argsort(self.labels, kind="stable")
        groups = np.split(order, np.searchsorted(self.labels[order], np.arange(self.n_clusters)))[1:]
        pairs = zip(self.cluster_names, groups, strict=True)
        return tuple(Hyperedge(self.name, label, self.weight, samples) for label, samples in pairs)


class PartitionList(Sequence[Partition]):
    """An ensemble's partitions, found by position or, for any key that is no integer, by name.

    Attributes
    ----------
    names : pandas.Index
        The partitions' names.
    """

    def __init__(self, names: pd.Index, make: Callable[[int], Partition]) -> None:
        self.names, self._make = names, make

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, key: int) -> Partition: ...
    @overload
    def __getitem__(self, key: slice) -> list[Partition]: ...  # type: ignore[overload-overlap, unused-ignore]
    @overload
    def __getitem__(self, key: Hashable) -> Partition: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self._make(position) for position in range(len(self))[key]]
        if isinstance(key, int | np.integer):
            return self._make(range(len(self))[key])
        if key not in self.names:
            raise KeyError(f"No partition is named {key!r}. The names begin with {self.names[:5].tolist()}.")
        return self._make(self.names.tolist().index(key))
