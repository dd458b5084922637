"""Translate between the hyperedges that users see and the merged ones that methods work on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.arrays import Floats, Ints, ratio, spread, totals
from .atoms import Atoms
from .incidence import Incidence


@dataclass(frozen=True, eq=False)
class Numbering:
    """Hyperedges are the clusters of all partitions, in order. `atoms` holds those of identical ones once.

    Attributes
    ----------
    atoms : Atoms
    counts, partition_weight : (n_partitions,) arrays
        Each partition's number of clusters, and its weight as given.
    """

    atoms: Atoms
    counts: Ints
    partition_weight: Floats

    @cached_property
    def partition(self) -> Ints:
        """Each hyperedge's partition."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def merged(self) -> Ints:
        """Each hyperedge's number in `atoms`, or -1 if those leave its partition out."""
        is_held = self.atoms.of_partition[self.partition] >= 0
        return np.where(is_held, np.arange(len(self.partition)) - self._shift[self.partition], -1)

    @cached_property
    def first(self) -> Ints:
        """The first hyperedge behind each merged one."""
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.merged), prepend=-1))

    @cached_property
    def vote(self) -> Floats:
        """Each partition's weight, scaled so that those with any weigh 1 on average."""
        if np.array_equal(self.atoms.of_partition, np.arange(len(self.counts))):
            return self.atoms.member_weight
        weight = self.partition_weight / self.partition_weight.max()
        return weight / weight[self.partition_weight > 0].mean()

    @property
    def weight(self) -> Floats:
        """The `vote` of each hyperedge's partition."""
        return self.vote[self.partition]

    def incidence(self) -> Incidence:
        """The incidence of samples and hyperedges. Those that `atoms` leaves out are empty."""
        held = np.flatnonzero(self.atoms.of_partition >= 0)
        table = self.atoms.table
        if self._shift[held].any() or len(held) > self.atoms.n_members:
            table = table[:, self.atoms.of_partition[held]]
            table = np.where(table >= 0, table + self._shift[held].astype(np.int32), table)
        return Incidence.from_table(self.atoms.to_samples(table), len(self.partition))

    def by_hyperedge(self, values: np.ndarray, fill: float = 0) -> np.ndarray:
        """Values by merged hyperedge as values by hyperedge, with `fill` for those left out."""
        return spread(values, self.merged, fill)

    def by_merged(self, values: Floats) -> Floats:
        """The weighted mean of the values behind each merged hyperedge."""
        # Averaging the differences gives equal values back without rounding.
        first = values[self.first]
        excess = totals(self.merged, self.weight * (values - self.by_hyperedge(first)))
        return first + ratio(excess, totals(self.merged, self.weight))

    @cached_property
    def _shift(self) -> Ints:
        return np.cumsum(self.counts) - self.counts - self.atoms.offsets[self.atoms.of_partition]
