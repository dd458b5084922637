"""Bring every accepted kind of Dask collection into one table with whole rows in its chunks."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..methods.screening import TRANSPOSED
from ..support.lazy import is_lazy

# One chunk holds all columns, so a wide table would be loaded whole.
MAX_COLUMNS = 20_000
_UNALIGNED = (
    "The series do not list the same samples in the same chunks. Join them into one data frame with "
    "merge, and pass that."
)


def side_by_side(columns: list[Any], names: pd.Index) -> Any:
    """One Dask array or data frame of the partitions."""
    import dask.array as da

    columns = list(map(_unwrapped, columns))
    for name, column in zip(names, columns, strict=True):
        if not is_lazy(column) or is_frame(column) != is_frame(columns[0]) or _ndim(column) != 1:
            raise TypeError(
                f"Partition {name!r} is of another kind than a chunked one can be combined with. Make all "
                "of them Dask arrays of one dimension, or all Dask series, with one label per sample."
            )
    if is_frame(columns[0]):
        return _joined_series([column.rename(str(at)) for at, column in enumerate(columns)])
    if len({column.dtype for column in columns}) > 1 and {each.dtype.kind for each in columns} != {"i"}:
        # A common type would make text of NaN, or round large integers.
        columns = [column.astype(object) for column in columns]
    if len({len(column) for column in columns if not np.isnan(column.shape[0])}) > 1:
        raise ValueError("The partitions are ragged. Give equal lengths, with -1 for no label.")
    return da.stack(columns, axis=1, allow_unknown_chunksizes=True)


def _joined_series(columns: list[Any]) -> Any:
    """Dask aligns series only if it knows their divisions. Otherwise it pairs their chunks as they come."""
    import dask.dataframe as dd
    from dask import delayed

    if all(column.known_divisions for column in columns):
        return dd.concat(columns, axis=1)
    if len({column.npartitions for column in columns}) > 1:
        raise ValueError(_UNALIGNED)
    meta = pd.concat([column._meta for column in columns], axis=1)
    chunks = zip(*(column.to_delayed(optimize_graph=False) for column in columns), strict=True)
    return dd.from_delayed([delayed(_joined_chunks)(*each) for each in chunks], meta, verify_meta=False)


def _joined_chunks(*chunks: pd.Series) -> pd.DataFrame:
    if not all(chunk.index.equals(chunks[0].index) for chunk in chunks):
        raise ValueError(_UNALIGNED)
    return pd.concat(chunks, axis=1)


def _in_order(chunk: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    """Chunks are read by position, and Dask lets each have its columns in another order."""
    return chunk if chunk.columns.equals(columns) else chunk[columns]


def as_table(table: Any) -> Any:
    """A Dask data frame, or a Dask array whose chunks hold whole rows."""
    import dask.array as da

    table = _unwrapped(table)
    if is_frame(table):
        table = table.to_frame() if table.ndim == 1 else table
        table = table.map_partitions(
            partial(_in_order, columns=table.columns), meta=table._meta, enforce_metadata=False
        )
    elif not isinstance(table, da.Array):
        raise TypeError(f"Expected a Dask array or data frame, not a {type(table).__name__}. Convert it.")
    elif sparse.issparse(table._meta):
        raise TypeError("The chunks are sparse matrices. Make them dense with map_blocks.")
    elif table.ndim not in (1, 2):
        raise ValueError(f"The table must have a row for each sample, but has the shape {table.shape}.")
    elif table.ndim == 1:
        table = table[:, None]
    n_columns = table.shape[1]
    if np.isnan(n_columns):
        raise ValueError("The number of columns is unknown. Call compute_chunk_sizes() on the array first.")
    if not 0 < n_columns <= MAX_COLUMNS:
        hint = f"{TRANSPOSED} Pass its .T." if n_columns else "Pass at least one."
        raise ValueError(f"The table has {n_columns:,} columns, of at most {MAX_COLUMNS:,}. {hint}")
    if is_frame(table) or table.numblocks[1] == 1:
        return table
    joined = {"new_axes": {"k": n_columns}, "concatenate": True, "meta": table._meta}
    return da.blockwise(np.asanyarray, "ik", table, "ij", **joined)


def _unwrapped(data: Any) -> Any:
    """The Dask array inside an xarray object."""
    return data.data if hasattr(type(data), "dims") and hasattr(type(data), "data") else data


def is_frame(data: Any) -> bool:
    """Whether it is a Dask data frame or series."""
    return hasattr(type(data), "divisions") and _ndim(data) > 0


def _ndim(data: Any) -> int:
    return ndim if isinstance(ndim := getattr(data, "ndim", 0), int) else 0
