"""Bring every accepted form of input into one table of codes with names."""

from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..screening.frames import NETWORK
from ..support.arrays import Floats, Ints, frozen
from ..support.lazy import refuse_lazy
from .encoding import Encoded, as_column, encode_array, encode_columns

# Those of networkx and igraph, and of WeightedGraph.
_GRAPH_METHODS = ("is_directed", "to_networkx")


class NamedTable(NamedTuple):
    encoded: Encoded
    sample_names: pd.Index
    partition_names: pd.Index


def table_from_rows(labels: Any, missing: Any) -> NamedTable:
    """From a data frame, an array or a list with one row per sample."""
    if isinstance(labels, pd.Series):
        labels = labels.to_frame()
    if isinstance(labels, pd.DataFrame):
        _refuse_empty(*labels.shape)
        names, dtypes = labels.columns, set(labels.dtypes)
        if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            encoded = encode_array(labels.to_numpy(), names, missing)
        else:
            encoded = encode_columns((column for _, column in labels.items()), names, missing)
        return NamedTable(encoded, labels.index, names)
    table = _as_table(labels)
    names = as_names(getattr(labels, "columns", range(table.shape[1])))
    return NamedTable(encode_array(table, names, missing), pd.RangeIndex(len(table)), names)


def table_from_partitions(partitions: Any, missing: Any) -> NamedTable:
    """From a dict or list with one partition per item."""
    names, items = named_items(partitions)
    columns = [_as_partition(item, name) for name, item in zip(names, items, strict=True)]
    sample_names = _positions(columns, items)
    if sample_names is None:
        sample_names = _shared_names(columns, names, sort=any(map(_is_member_sets, items)))
    _refuse_empty(len(sample_names), len(columns))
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
        _refuse_empty(0, 0)
    are_usable = isinstance(partitions, Mapping) or (None not in names and len(set(names)) == len(names))
    return as_names(names if are_usable else range(len(items))), items


def as_names(names: Iterable[Hashable]) -> pd.Index:
    """An index in which a tuple stays one name."""
    return pd.Index(names if isinstance(names, range | pd.Index) else list(names), tupleize_cols=False)


def comparable(first: pd.Index, second: pd.Index) -> tuple[pd.Index, pd.Index]:
    """Both as text if only one has whole numbers, since names that were read from a file are text."""
    if (first.dtype.kind in "iu") == (second.dtype.kind in "iu") or "f" in (
        first.dtype.kind,
        second.dtype.kind,
    ):
        return first, second
    return first.map(str), second.map(str)


def in_order(labels: Any, names: pd.Index, what: str) -> np.ndarray:
    """One label per name. A mapping or Series is matched by name, and may name only some, or more."""
    if is_anndata(labels):
        raise TypeError(f"{what} are an AnnData object. Pass a column of adata.obs.")
    if isinstance(labels, Mapping):
        labels = pd.Series(as_column(labels.values()), index=as_names(labels), dtype=object)
    if isinstance(labels, pd.Series) and not labels.index.equals(names):
        is_unnamed = any(index.equals(pd.RangeIndex(len(names))) for index in (names, labels.index))
        if not labels.index.isin(names).any():
            given, names = comparable(labels.index, names)
            labels = labels.set_axis(given)
        is_known, is_given = labels.index.isin(names), names.isin(labels.index)
        if is_known.all() or is_given.all():
            labels = labels.astype(object).reindex(names)
        elif is_known.any() or not is_unnamed:
            raise ValueError(
                f"{what} name {labels.index[~is_known].tolist()[0]!r}, which is unknown, and leave out "
                f"{names[~is_given].tolist()[0]!r}. Use the same names, or pass a plain array in the same "
                "order."
            )
    column = as_column(labels) if np.iterable(labels) else np.array(labels)
    if column.shape != (len(names),):
        raise ValueError(f"{what} have shape {column.shape}, but {len(names):,} labels are needed.")
    return column


def rows_in_order(table: Any, names: pd.Index, what: str) -> Ints:
    """The row of a table that belongs to each name, or -1. A frame or Series is matched like `in_order`."""
    rows: Any = np.arange(len(table))
    if isinstance(table, pd.DataFrame | pd.Series) and not table.index.equals(names):
        if table.index.has_duplicates:
            raise ValueError(
                f"{what} name {table.index[table.index.duplicated()].tolist()[0]!r} twice, so they cannot be "
                "matched by name. Make the names unique."
            )
        rows = pd.Series(rows, table.index)
    found = np.nan_to_num(in_order(rows, names, what).astype(float), nan=-1).astype(np.int64)
    positions = pd.RangeIndex(len(names))
    is_shuffled = len(rows) == len(found) and found.min(initial=0) >= 0 and (found != positions).any()
    if is_shuffled and any(index.equals(positions) for index in (names, rows.index)):
        raise ValueError(
            f"{what} could be matched by number or by position: one side has no names, and the other is "
            "numbered out of order. Cluster a data frame that has the same index, or sort both alike."
        )
    return found


def as_weights(weights: Any, names: pd.Index, argument: str, n_across: int) -> Floats:
    """Weights in the order of `names`; a dict or Series is matched by name."""
    if weights is None:
        return frozen(np.ones(len(names)))
    refuse_lazy(weights)
    if isinstance(weights, Mapping):
        weights = pd.Series(list(weights.values()), index=as_names(weights))
    if isinstance(weights, pd.Series) and not weights.index.equals(names):
        if len(absent := names.difference(weights.index, sort=False)):
            raise ValueError(
                f"{argument} has no weight for {absent[0]!r}. Name them all, or pass a plain array."
            )
        weights = weights.reindex(names)
    try:
        values = np.array(weights, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"{argument} must be a list of numbers.") from None
    if values.shape != (len(names),):
        hint = " The table looks transposed: rows must be samples." if values.shape == (n_across,) else ""
        raise ValueError(f"{argument} has shape {values.shape}, but {len(names):,} weights are needed.{hint}")
    if len(bad := values[~np.isfinite(values) | (values < 0)]):
        raise ValueError(f"{argument} holds {bad[0]:g}. Weights must be finite and not negative.")
    if not values.any():
        raise ValueError(f"{argument} is all zero. At least one weight must be positive.")
    return frozen(values)


def refuse_network(labels: Any) -> None:
    """Raise for a graph or an AnnData object, which would otherwise pass for a list of its nodes or cells."""
    refuse_lazy(labels)
    if is_anndata(labels):
        raise TypeError(
            "Expected labels, not an AnnData object. Call cg.tl.consensus(adata, keys='leiden_*') with the "
            "names of its clusterings, or pass those columns of adata.obs."
        )
    if not isinstance(labels, pd.DataFrame | pd.Series) and any(
        hasattr(labels, name) for name in _GRAPH_METHODS
    ):
        raise TypeError(f"Expected labels, but a {type(labels).__name__} is a network. {NETWORK}")


def is_anndata(data: Any) -> bool:
    """Whether an object is an AnnData. Each of its items is one too, so NumPy would unpack it for ever."""
    return hasattr(type(data), "obs_names") and hasattr(type(data), "obsm")


def _refuse_empty(n_samples: int, n_partitions: int) -> None:
    if n_samples == 0 or n_partitions == 0:
        raise ValueError(
            f"The ensemble is empty: it has {n_samples} samples and {n_partitions} partitions. "
            "Pass at least one of each."
        )


def _as_table(labels: Any) -> np.ndarray:
    refuse_network(labels)
    if sparse.issparse(labels):
        raise TypeError(
            "A sparse matrix cannot tell label 0 from no label. Pass a dense array, with -1 for none. "
            "If it is a network, pass it to ConsensusClustering().fit."
        )
    if isinstance(labels, str | bytes | Mapping) or not isinstance(labels, Iterable):
        raise TypeError(
            f"Expected a table of labels, not {type(labels).__name__}. "
            "Use read_labels for a file, and Hypergraph.from_partitions for a dict."
        )
    table = as_column(labels)
    if table.ndim == 1 and len(table) and not hasattr(labels, "__array__") and _is_row(table[0]):
        lengths = [len(row) if _is_row(row) else 1 for row in table]
        if odd := [row for row, length in enumerate(lengths) if length != lengths[0]]:
            raise ValueError(
                f"The rows are ragged: row 0 has {lengths[0]} labels and row {odd[0]} has {lengths[odd[0]]}. "
                "Give every row one label per partition, with -1 or None where there is none."
            )
        table = as_column(label for row in table for label in row).reshape(len(table), lengths[0])
    if table.ndim == 1:
        table = table[:, None]
    if table.ndim != 2:
        raise ValueError(
            f"Labels must have shape (n_samples, n_partitions), not {table.shape}. "
            "Use Hypergraph.from_memberships for soft partitions."
        )
    _refuse_empty(*table.shape)
    return table


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray | pd.Series)


def _is_member_sets(item: Any) -> bool:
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
        return pd.Series(as_column(item.values()), index=as_names(item), dtype=object)
    if _is_member_sets(item):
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
    named = [
        (name, column.index)
        for name, column in zip(names, columns, strict=True)
        if isinstance(column, pd.Series)
    ]
    samples = named[0][1] if named else pd.RangeIndex(len(columns[0]))
    if sort or not all(index.equals(samples) for _, index in named):
        for name, index in named:
            if index.has_duplicates:
                twice = index[index.duplicated()].tolist()[0]
                raise ValueError(
                    f"Partition {name!r} lists sample {twice!r} twice. Give each sample one label."
                )
            if {index.inferred_type, samples.inferred_type} == {"integer", "string"}:
                raise ValueError(
                    f"Of the partitions {named[0][0]!r} and {name!r}, one names its samples by numbers and "
                    "the other by text, so none would match. Give them the same index."
                )
        if len(named) < len(columns):
            raise ValueError(
                "Some partitions name their samples in different orders, and others have no names, so they "
                "cannot be aligned. Pass them all as Series or mappings."
            )
        samples = samples.append([index for _, index in named[1:]]).unique()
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


def _align(column: Any, samples: pd.Index) -> Any:
    if not isinstance(column, pd.Series) or column.index.equals(samples):
        return column
    # Reindexing integers would turn them into floats, and merge large ones.
    return (column.convert_dtypes() if column.dtype.kind in "iub" else column).reindex(samples)
