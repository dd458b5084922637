"""The ensemble: samples are vertices, and every cluster of every partition is a hyperedge."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from ..screening.coded import CodedTable
from ..screening.frames import is_chosen, refuse_table
from ..support.advice import either
from ..support.arrays import Floats, Ints, frozen
from .atoms import Atoms
from .coercion import NamedTable, as_names, as_weights, refuse_network, table_from_partitions, table_from_rows
from .encoding import DEFAULT_MISSING, Encoded
from .forms import PartitionsLike, TableLike, Weights
from .matrices import indicator
from .numbering import Numbering
from .soft import table_from_memberships
from .views import Hyperedge, NamedSequence, Partition

# So that no cluster is without mass, a weightless sample keeps this share of the lightest other weight.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class Hypergraph:
    """An immutable ensemble of partitions of the same samples.

    Build one with `from_labels`, `from_partitions` or `from_memberships`.

    Attributes
    ----------
    sample_names, partition_names : pandas.Index
    sample_weight, partition_weight : arrays
        As given. Weights are relative.
    cluster_names : tuple of pandas.Index
        Each partition's labels, in order of first appearance. Samples of weight zero count as last.
    memberships : tuple of (n_samples, n_clusters) arrays, or None
        The soft partitions, if there are any.
    provenance : tuple of mappings
        How each partition was made, where that is known.
    atoms : Atoms
        The compact form that methods work on. It leaves out partitions of weight zero.
    all_atoms : Atoms
        The same with every partition.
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
    atoms: Atoms
    all_atoms: Atoms
    network: sparse.csr_array | None = None

    @classmethod
    def from_labels(
        cls,
        labels: Any,
        *,
        partition_weight: Weights = None,
        sample_weight: Weights = None,
        missing: Any = DEFAULT_MISSING,
        sample_names: Sequence[Any] | pd.Index | None = None,
        partition_names: Sequence[Any] | pd.Index | None = None,
        provenance: Sequence[Mapping[str, Any]] | None = None,
    ) -> Hypergraph:
        """Build from a table with one row per sample and one column per partition.

        Parameters
        ----------
        labels : array, data frame or list of rows, (n_samples, n_partitions)
            Any hashable values.
        partition_weight, sample_weight : array, or dict or Series by name, optional
            Relative, and not negative.
        missing : value or list of values, default: -1 and the empty string
            What means "no label here", besides NaN, None and NA, which always do.
        sample_names, partition_names : sequence, optional
            In place of a data frame's index and columns.
        provenance : sequence of mappings, optional
            How each partition was made.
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
        partitions: Any,
        *,
        partition_weight: Weights = None,
        sample_weight: Weights = None,
        missing: Any = DEFAULT_MISSING,
    ) -> Hypergraph:
        """Build from a dict or list with one partition per item.

        A partition is a sequence of labels, a Series or mapping from sample name to label, or a
        collection of sets of sample names. Named samples are aligned, and a partition may leave
        some out. The options are those of `from_labels`.
        """
        return cls._build(table_from_partitions(partitions, missing), partition_weight, sample_weight)

    @classmethod
    def from_memberships(
        cls, memberships: Any, *, partition_weight: Weights = None, sample_weight: Weights = None
    ) -> Hypergraph:
        """Build from a dict or list of soft partitions, each of shape (n_samples, n_clusters).

        Rows sum to 1; a row of NaN or zeros has no label. The matrices are kept beside their
        hardened labels, and methods that cannot use them see the largest membership only.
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
        everything = (
            atoms
            if by_partition.all()
            else Atoms.from_codes(codes, bounds, np.ones(len(bounds)), mass, leading)
        )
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
        return len(self.sample_names)

    @property
    def n_partitions(self) -> int:
        return len(self.partition_names)

    @property
    def n_hyperedges(self) -> int:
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
        """The mass that each group of samples (row) shares with each hyperedge. -1 is in no group."""
        atoms = self.all_atoms
        by_atom = indicator(labels, atoms.sample_mass) @ indicator(atoms.of_sample).T
        return (by_atom @ atoms.incidence.to_sparse())[:, self.full_numbering.merged].sorted_indices()

    @cached_property
    def numbering(self) -> Numbering:
        """How the hyperedges relate to the clusters of `atoms`."""
        return Numbering(self.atoms, np.array(list(map(len, self.cluster_names))), self.partition_weight)

    @cached_property
    def full_numbering(self) -> Numbering:
        """The same for `all_atoms`."""
        return replace(self.numbering, atoms=self.all_atoms)

    @property
    def partitions(self) -> NamedSequence[Partition]:
        """The partitions, by position or by name."""
        return NamedSequence(self.partition_names, self._partition)

    @cached_property
    def hyperedges(self) -> tuple[Hyperedge, ...]:
        """All clusters, partition by partition. Whatever has a value per hyperedge is in this order."""
        return tuple(edge for partition in self.partitions for edge in partition.hyperedges)

    def to_frame(self) -> pd.DataFrame:
        """The labels as they were given, in categorical columns with NaN for none."""
        columns = [pd.Categorical.from_codes(item.labels, item.cluster_names) for item in self.partitions]
        return pd.DataFrame(dict(enumerate(columns)), index=self.sample_names).set_axis(
            self.partition_names, axis=1
        )

    def write(self, path: str | PathLike[str], format: str | None = None, **options: Any) -> None:
        """Write a .hif (see `read_hif`), .hgr (hMETIS) or .csv (label table) file.

        The first two take the options `result`, `atoms` and `max_edges` of `graph_tables`. If the
        name tells no format, `format` is "hif", "hmetis" or "labels".
        """
        from ..io.export.files import write_hypergraph

        write_hypergraph(self, path, format, **options)

    def unmerged(self) -> Hypergraph:
        """The same ensemble, for methods that may part samples with equal labels."""
        return replace(self, atoms=self.atoms.unmerged())

    def without_weightless(self) -> Hypergraph:
        """The same ensemble, with samples of weight zero left unlabelled."""
        if self.sample_weight.all():
            return self
        codes = np.where(self.sample_weight[:, None] > 0, self.labels, -1)
        table = NamedTable(Encoded(codes, list(self.cluster_names)), self.sample_names, self.partition_names)
        rest = self._build(
            table, self.partition_weight, self.sample_weight, self.memberships, self.provenance
        )
        return replace(rest, network=self.network)

    def with_weighted_partitions(self) -> Hypergraph:
        """The same hard ensemble, less the partitions of weight zero."""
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
        labelled = np.bincount(atoms.member_of_hyperedge, atoms.hyperedge_count, atoms.n_members)[
            atoms.of_partition
        ]
        absent = 1 - labelled.mean() / self.n_samples
        kind = "partitions" if self.memberships is None else "soft partitions"
        gaps = f", {absent:.0%} missing" if absent else ""
        return (
            f"Hypergraph({self.n_samples:,} samples in {self.n_atoms:,} atoms, {self.n_partitions:,} {kind} "
            f"with {span} clusters, {self.n_hyperedges:,} hyperedges{gaps})"
        )


EnsembleLike: TypeAlias = Hypergraph | TableLike | PartitionsLike


def as_hypergraph(labels: Any, **options: Any) -> Hypergraph:
    """Any input form as a `Hypergraph`. The options are the weights and `missing`."""
    given = {
        name: value for name, value in options.items() if value is not None and value is not DEFAULT_MISSING
    }
    if "missing" in options and options["missing"] is None:
        given["missing"] = ()
    if isinstance(labels, Hypergraph):
        if given:
            raise ValueError(
                f"{', '.join(given)} cannot change a Hypergraph. Pass it when you build the Hypergraph."
            )
        return labels
    refuse_network(labels)
    if isinstance(labels, Mapping):
        return Hypergraph.from_partitions(labels, **given)
    if isinstance(labels, Iterable) and not isinstance(labels, str | bytes) and not hasattr(labels, "shape"):
        labels = list(labels)
    if isinstance(labels, list) and not all(item is None or np.isscalar(item) for item in labels):
        if all(isinstance(item, list | tuple) and not _holds_clusters(item) for item in labels):
            raise ValueError(
                "A list of lists could hold samples or partitions. Use Hypergraph.from_labels if each "
                "inner list is a sample's row, or Hypergraph.from_partitions if each is a partition."
            )
        return Hypergraph.from_partitions(labels, **given)
    try:
        return Hypergraph.from_labels(labels, **given)
    except (ValueError, TypeError):
        # A column that cannot be encoded is often one of many that are no clustering.
        if isinstance(labels, pd.DataFrame) and labels.size and not is_chosen(labels):
            refuse_table(CodedTable.from_frame(labels), labels.index, is_frame=True)
        raise


def _holds_clusters(item: Sequence[Any]) -> bool:
    return len(item) > 0 and isinstance(item[0], set | frozenset | list | np.ndarray)


def _renamed(names: pd.Index, new_names: Sequence[Any] | pd.Index | None, argument: str) -> pd.Index:
    if new_names is not None and len(new_names) != len(names):
        raise ValueError(f"{argument} has {len(new_names):,} names, but {len(names):,} are needed.")
    return names if new_names is None else as_names(new_names)


def _mean_one(weights: Floats) -> Floats:
    weights = weights / weights.max()
    positive = weights[weights > 0]
    return np.maximum(weights, _NEGLIGIBLE * positive.min()) / positive.mean()
