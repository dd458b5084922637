"""The ensemble: samples are vertices, and every cluster of every partition is a hyperedge."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from ..support.advice import either
from ..support.arrays import Floats, Ints, frozen
from ..support.files import FilePath
from .atoms import Atoms
from .coercion import as_names, as_weights
from .encoding import DEFAULT_MISSING, Encoded, NamedTable
from .forms import MembershipsLike, Missing, Names, PartitionsLike, TableLike, Weights
from .matrices import indicator
from .numbering import Numbering
from .partitions import table_from_partitions
from .rows import table_from_rows
from .soft import table_from_memberships
from .views import Hyperedge, Partition, PartitionList

if TYPE_CHECKING:
    from ..io.export.files import HypergraphFormat, HypergraphOptions

# So that no cluster is without mass, a weightless sample keeps this share of the lightest other weight.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """An immutable ensemble of partitions: samples are its vertices, and their clusters its hyperedges.

    Build one with `from_labels`, `from_partitions` or `from_memberships`.

    Attributes
    ----------
    sample_names, partition_names : pandas.Index
        The names that were given, or else the positions.
    sample_weight, partition_weight : ndarray
        As given. Weights are relative.
    cluster_names : tuple of pandas.Index
        Each partition's labels, in order of first appearance. Samples of weight zero count as last.
    memberships : tuple of (n_samples, n_clusters) ndarray, or None
        The soft partitions, if there are any.
    provenance : tuple of mappings
        How each partition was made, where that is known.
    network : sparse array or None
        In a result's ensemble, the adjacency matrix of the network that `consensus` was given.

    Examples
    --------
    >>> Hypergraph.from_partitions({"a": ["x", "x", "y"], "b": [0, 0, None]})
    Hypergraph(3 samples in 2 atoms, 2 partitions with 1 to 2 clusters, 3 hyperedges, 17% missing)
    """

    sample_names: pd.Index
    partition_names: pd.Index
    sample_weight: Floats
    partition_weight: Floats
    cluster_names: tuple[pd.Index, ...]
    memberships: tuple[Floats, ...] | None
    provenance: tuple[Mapping[str, Any], ...]
    # The compact form that methods work on, without and with the partitions of weight zero.
    atoms: Atoms
    all_atoms: Atoms
    network: sparse.csr_array | None = None

    @classmethod
    def from_labels(
        cls,
        labels: TableLike,
        *,
        partition_weight: Weights = None,
        sample_weight: Weights = None,
        missing: Missing = DEFAULT_MISSING,
        sample_names: Names | None = None,
        partition_names: Names | None = None,
        provenance: Sequence[Mapping[str, Any]] | None = None,
    ) -> Hypergraph:
        """Build from a table with one row per sample and one column per partition.

        Parameters
        ----------
        labels : array, data frame or list of rows, of shape (n_samples, n_partitions)
            Any hashable values. A column of many different real numbers is refused as a feature.
        partition_weight, sample_weight : array, or dict or Series by name, optional
            Relative, and not negative. A partition of weight zero has no say, but is still scored.
            A sample of weight zero is assigned after the others are clustered.
        missing : value or list of values, default: -1, "-1" and the empty string
            What means "no label here", besides NaN, None and NA, which always do. A column of only
            -1 and 1 is refused until this is given.
        sample_names, partition_names : sequence, optional
            In place of a data frame's index and columns.
        provenance : sequence of mappings, optional
            How each partition was made.

        Returns
        -------
        Hypergraph
        """
        table = table_from_rows(labels, missing)
        table = table._replace(
            sample_names=_renamed(table.sample_names, sample_names, "sample_names"),
            partition_names=_renamed(table.partition_names, partition_names, "partition_names"),
        )
        return cls._build(table, partition_weight, sample_weight, provenance=provenance)

    @classmethod
    def from_partitions(
        cls,
        partitions: PartitionsLike,
        *,
        partition_weight: Weights = None,
        sample_weight: Weights = None,
        missing: Missing = DEFAULT_MISSING,
    ) -> Hypergraph:
        """Build from a dict or list with one partition per item.

        Parameters
        ----------
        partitions : dict or list
            A partition is a sequence of labels, a Series or mapping from sample name to label, or a
            collection of sets of sample names. Named samples are aligned, and a partition may leave some out.
        partition_weight, sample_weight, missing
            As for `from_labels`.

        Returns
        -------
        Hypergraph
        """
        return cls._build(table_from_partitions(partitions, missing), partition_weight, sample_weight)

    @classmethod
    def from_memberships(
        cls, memberships: MembershipsLike, *, partition_weight: Weights = None, sample_weight: Weights = None
    ) -> Hypergraph:
        """Build from soft partitions.

        `LeastSquares` uses them as they are. Every other method sees each sample's largest membership.

        Parameters
        ----------
        memberships : dict or list of arrays or data frames, each of shape (n_samples, n_clusters)
            Rows sum to 1. A row of NaN or zeros has no label.
        partition_weight, sample_weight
            As for `from_labels`.

        Returns
        -------
        Hypergraph
        """
        table, matrices = table_from_memberships(memberships)
        return cls._build(table, partition_weight, sample_weight, memberships=matrices)

    @classmethod
    def _build(
        cls,
        table: NamedTable,
        partition_weight: Weights,
        sample_weight: Weights,
        memberships: tuple[Floats, ...] | None = None,
        provenance: Sequence[Mapping[str, Any]] | None = None,
    ) -> Hypergraph:
        (codes, categories), samples, partitions = table
        by_partition = as_weights(partition_weight, partitions, "partition_weight", len(samples))
        by_sample = as_weights(sample_weight, samples, "sample_weight", len(partitions))
        mass = by_sample if sample_weight is None else _mean_one(by_sample)
        records = tuple(map(dict, [{}] * len(partitions) if provenance is None else provenance))
        if len(records) != len(partitions):
            raise ValueError(
                f"provenance has {len(records)} items, but there are {len(partitions)} partitions."
            )

        bounds = np.array([len(labels) for labels in categories])
        # Methods see the ensemble without its weightless samples, and must find the same numbering there.
        leading = None if by_sample.all() else np.flatnonzero(by_sample)
        atoms = Atoms.from_codes(codes, bounds, by_partition, mass, leading)
        if atoms.n_atoms == 0:
            raise ValueError(
                "The ensemble is empty: every label is missing or weightless. Check "
                + either("missing= and weights.", "--missing.")
            )
        everything = atoms
        if not by_partition.all():
            everything = Atoms.from_codes(codes, bounds, np.ones(len(bounds)), mass, leading)
        first_samples = np.split(everything.first_sample, everything.offsets[1:-1])
        names = tuple(
            categories[column].take(codes[first_samples[member], column])
            for column, member in enumerate(everything.of_partition)
        )
        return cls(
            samples, partitions, by_sample, by_partition, names, memberships, records, atoms, everything
        )

    @property
    def n_samples(self) -> int:
        """The number of samples."""
        return len(self.sample_names)

    @property
    def n_partitions(self) -> int:
        """The number of partitions, repeated and weightless ones included."""
        return len(self.partition_names)

    @property
    def n_hyperedges(self) -> int:
        """The number of clusters in all partitions together."""
        return sum(map(len, self.cluster_names))

    @property
    def n_atoms(self) -> int:
        """The number of distinct label rows."""
        return self.atoms.n_atoms

    @property
    def labels(self) -> Ints:
        """The (n_samples, n_partitions) positions in `cluster_names`, with -1 for no label."""
        atoms = self.all_atoms
        local = np.maximum(atoms.table - atoms.offsets[:-1].astype(np.int32), -1)
        return frozen(atoms.to_samples(local[:, atoms.of_partition]))

    @property
    def incidence(self) -> sparse.csr_array:
        """The (n_samples, n_hyperedges) matrix H of zeros and ones, with columns as in `hyperedges`."""
        return self.full_numbering.incidence().to_sparse()

    @property
    def hyperedge_sizes(self) -> Ints:
        """The number of samples in each hyperedge."""
        return self.full_numbering.by_hyperedge(self.all_atoms.hyperedge_count).astype(np.int64)

    def overlap(self, labels: Ints) -> sparse.csr_array:
        """The mass that each group of samples (row) shares with each hyperedge. -1 is in no group.

        :meta private:
        """
        atoms = self.all_atoms
        by_atom = indicator(labels, atoms.sample_mass) @ indicator(atoms.of_sample).T
        return (by_atom @ atoms.incidence.to_sparse())[:, self.full_numbering.merged].sorted_indices()

    @cached_property
    def numbering(self) -> Numbering:
        """How the hyperedges relate to those of `atoms`, which holds identical partitions once.

        :meta private:
        """
        return Numbering(self.atoms, np.array(list(map(len, self.cluster_names))), self.partition_weight)

    @cached_property
    def full_numbering(self) -> Numbering:
        """The same for `all_atoms`.

        :meta private:
        """
        return replace(self.numbering, atoms=self.all_atoms)

    @property
    def partitions(self) -> PartitionList:
        """The partitions, by position or by name."""
        return PartitionList(self.partition_names, self._partition)

    @cached_property
    def hyperedges(self) -> tuple[Hyperedge, ...]:
        """All clusters, partition by partition. Whatever has a value per hyperedge is in this order."""
        return tuple(edge for partition in self.partitions for edge in partition.hyperedges)

    def to_frame(self) -> pd.DataFrame:
        """The labels as they were given.

        Returns
        -------
        pandas.DataFrame
            One categorical column per partition, with NaN for no label.
        """
        columns = [pd.Categorical.from_codes(item.labels, item.cluster_names) for item in self.partitions]
        return pd.DataFrame(dict(enumerate(columns)), index=self.sample_names).set_axis(
            self.partition_names, axis=1
        )

    def write(
        self, path: FilePath, format: HypergraphFormat | None = None, **options: Unpack[HypergraphOptions]
    ) -> None:
        """Write the ensemble. A file is replaced only once the new one is complete.

        Parameters
        ----------
        path : str or path
            Ending in .hif, which `read_hif` gives back whole, in .hgr (hMETIS), or in .csv (the label
            table).
        format : {"hif", "hmetis", "labels"}, optional
            For a name that tells none.
        **options
            For HIF and hMETIS, `result`, `atoms` and `max_edges` as in `graph_tables`. The last counts
            incidences.
        """
        from ..io.export.files import write_hypergraph

        write_hypergraph(self, path, format, **options)

    def unmerged(self) -> Hypergraph:
        """The same ensemble, for methods that may part samples with equal labels.

        :meta private:
        """
        return replace(self, atoms=self.atoms.unmerged())

    def without_weightless(self) -> Hypergraph:
        """The same ensemble, with samples of weight zero left unlabelled.

        :meta private:
        """
        if self.sample_weight.all():
            return self
        codes = np.where(self.sample_weight[:, None] > 0, self.labels, -1)
        table = NamedTable(Encoded(codes, list(self.cluster_names)), self.sample_names, self.partition_names)
        rest = self._build(
            table, self.partition_weight, self.sample_weight, self.memberships, self.provenance
        )
        return replace(rest, network=self.network)

    def with_weighted_partitions(self) -> Hypergraph:
        """The same hard ensemble, less the partitions of weight zero.

        :meta private:
        """
        kept = np.flatnonzero(self.partition_weight)
        atoms = replace(self.atoms, of_partition=self.atoms.of_partition[kept])
        return replace(
            self,
            partition_names=self.partition_names[kept],
            partition_weight=self.partition_weight[kept],
            cluster_names=tuple(self.cluster_names[at] for at in kept),
            memberships=None,
            provenance=tuple(self.provenance[at] for at in kept),
            atoms=atoms,
            all_atoms=atoms,
        )

    def _partition(self, position: int) -> Partition:
        atoms = self.all_atoms
        labels = frozen(atoms.to_samples(atoms.labels_of(atoms.of_partition[position])))
        name, weight = self.partition_names[position], float(self.partition_weight[position])
        return Partition(name, weight, labels, self.cluster_names[position], dict(self.provenance[position]))

    def __repr__(self) -> str:
        atoms, counts = self.all_atoms, [len(names) for names in self.cluster_names]
        span = f"{min(counts):,}" if min(counts) == max(counts) else f"{min(counts):,} to {max(counts):,}"
        labelled = atoms.member_sums(atoms.hyperedge_count)[atoms.of_partition]
        absent = 1 - labelled.mean() / self.n_samples
        noun = "partitions" if self.memberships is None else "soft partitions"
        gaps = f", {absent:.0%} missing" if absent else ""
        return (
            f"Hypergraph({self.n_samples:,} samples in {self.n_atoms:,} atoms, {self.n_partitions:,} {noun} "
            f"with {span} clusters, {self.n_hyperedges:,} hyperedges{gaps})"
        )


def _renamed(names: pd.Index, new_names: Names | None, argument: str) -> pd.Index:
    if new_names is not None and len(new_names) != len(names):
        raise ValueError(f"{argument} has {len(new_names):,} names, but {len(names):,} are needed.")
    return names if new_names is None else as_names(new_names)


def _mean_one(weights: Floats) -> Floats:
    weights = weights / weights.max()
    positive = weights[weights > 0]
    return np.maximum(weights, _NEGLIGIBLE * positive.min()) / positive.mean()
