"""Read a dict or list of partitions, and align their samples."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pandas as pd

from ..support.checks import warn
from ..support.lazy import refuse_lazy
from .coercion import as_names, as_series, is_anndata, refuse_empty, refuse_network
from .encoding import NamedTable, as_column, encode_columns


def table_from_partitions(partitions: Any, missing: Any) -> NamedTable:
    """From a dict or list with one partition per item."""
    names, items = named_items(partitions)
    columns = [_as_partition(item, name) for name, item in zip(names, items, strict=True)]
    sample_names = _positions(columns, items)
    if sample_names is None:
        sample_names = _shared_names(columns, names, sort=any(map(_is_sample_sets, items)))
    refuse_empty(len(sample_names), len(columns))
    aligned = (_align(column, sample_names) for column in columns)
    return NamedTable(encode_columns(aligned, names, missing), sample_names, names)


def named_items(partitions: Any) -> tuple[pd.Index, list[Any]]:
    """The names and items of a dict or list of partitions. Series with distinct names keep them."""
    refuse_network(partitions)
    if isinstance(partitions, Mapping | pd.DataFrame):
        pairs = list(partitions.items())
        names, items = [name for name, _ in pairs], [item for _, item in pairs]
    else:
        items = list(partitions)
        names = [item.name if isinstance(item, pd.Series) else None for item in items]
    if not items:
        refuse_empty(0, 0)
    are_usable = isinstance(partitions, Mapping) or (None not in names and len(set(names)) == len(names))
    return as_names(names if are_usable else range(len(items))), items


def _is_sample_sets(item: Any) -> bool:
    if isinstance(item, Mapping) or hasattr(item, "__array__") or not isinstance(item, Sequence | Set):
        return False
    return len(item) > 0 and all(isinstance(cluster, Set | list | np.ndarray) for cluster in item)


def _as_partition(item: Any, name: Hashable) -> Any:
    """A Series if the partition names its samples, otherwise an array."""
    refuse_lazy(item)
    if isinstance(item, pd.Series | pd.Categorical):
        return item
    if is_anndata(item):
        refuse_network(item)
    if isinstance(item, Mapping):
        return as_series(item)
    if _is_sample_sets(item):
        clusters = (
            sorted(item, key=lambda cluster: sorted(map(repr, cluster))) if isinstance(item, Set) else item
        )
        clusters = [sorted(cluster, key=repr) for cluster in clusters]
        samples = as_names(sample for cluster in clusters for sample in cluster)
        return pd.Series(np.repeat(np.arange(len(clusters)), list(map(len, clusters))), index=samples)
    if (
        isinstance(item, str | bytes | Set)
        or not isinstance(item, Iterable)
        or (column := as_column(item)).ndim != 1
    ):
        raise TypeError(
            f"Partition {name!r} is not a partition. Pass one label per sample, a mapping from sample to "
            "label, or a list of sets of samples; soft partitions go to Hypergraph.from_memberships."
        )
    return column


def _positions(columns: list[Any], items: list[Any]) -> pd.Index | None:
    """Beside a plain sequence, sets and mappings of whole numbers refer to its positions."""
    lengths = {len(column) for column in columns if not isinstance(column, pd.Series)}
    if len(lengths) != 1 or any(isinstance(item, pd.Series) for item in items):
        return None
    positions = pd.RangeIndex(lengths.pop())
    named = (column.index for column in columns if isinstance(column, pd.Series))
    return positions if all(index.is_unique and index.isin(positions).all() for index in named) else None


def _shared_names(columns: list[Any], names: pd.Index, sort: bool) -> pd.Index:
    """The samples of all partitions. Sets have no order, so their samples must be sorted."""
    named = [
        (name, column.index)
        for name, column in zip(names, columns, strict=True)
        if isinstance(column, pd.Series)
    ]
    samples = named[0][1] if named else pd.RangeIndex(len(columns[0]))
    if sort or not all(index.equals(samples) for _, index in named):
        _refuse_unmatchable(named)
        if len(named) < len(columns):
            raise ValueError(
                "Some partitions name their samples in different orders, and others have no names, so they "
                "cannot be aligned. Pass them all as Series or mappings."
            )
        samples = samples.append([index for _, index in named[1:]]).unique()
        if len(named) > 1 and len(samples) == sum(len(index) for _, index in named):
            warn("No sample is named in two partitions, so nothing is combined. Give them the same index.")
        if sort:
            samples = (
                as_names(sorted(samples, key=repr)) if samples.dtype == object else samples.sort_values()
            )
    for name, column in zip(names, columns, strict=True):
        if not isinstance(column, pd.Series) and len(column) != len(samples):
            raise ValueError(
                f"The partitions are ragged: {name!r} has {len(column):,} labels for {len(samples):,} "
                "samples. Give equal lengths, with -1 for no label, or pass Series or mappings to align by "
                "name."
            )
    return samples


def _refuse_unmatchable(named: list[tuple[Hashable, pd.Index]]) -> None:
    for name, index in named:
        if index.has_duplicates:
            twice = index[index.duplicated()].tolist()[0]
            raise ValueError(f"Partition {name!r} lists sample {twice!r} twice. Give each sample one label.")
        if {index.inferred_type, named[0][1].inferred_type} == {"integer", "string"}:
            raise ValueError(
                f"Of the partitions {named[0][0]!r} and {name!r}, one names its samples by numbers and "
                "the other by text, so none would match. Give them the same index."
            )


def _align(column: Any, samples: pd.Index) -> Any:
    if not isinstance(column, pd.Series) or column.index.equals(samples):
        return column
    # Reindexing integers would turn them into floats, and merge large ones.
    return (column.convert_dtypes() if column.dtype.kind in "iub" else column).reindex(samples)
