"""Read a table with one row per sample and one column per partition."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .coercion import as_names, refuse_empty, refuse_network
from .encoding import NamedTable, as_column, encode_array, encode_columns


def table_from_rows(labels: Any, missing: Any) -> NamedTable:
    """From a data frame, an array or a list with one row per sample."""
    if isinstance(labels, pd.Series):
        labels = labels.to_frame()
    if isinstance(labels, pd.DataFrame):
        refuse_empty(*labels.shape)
        names, dtypes = labels.columns, set(labels.dtypes)
        if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            encoded = encode_array(labels.to_numpy(), names, missing)
        else:
            encoded = encode_columns((column for _, column in labels.items()), names, missing)
        return NamedTable(encoded, labels.index, names)
    table = _as_table(labels)
    names = as_names(getattr(labels, "columns", range(table.shape[1])))
    return NamedTable(encode_array(table, names, missing), pd.RangeIndex(len(table)), names)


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
    refuse_empty(*table.shape)
    return table


def _is_row(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray | pd.Series)
