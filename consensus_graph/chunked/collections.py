"""Dask arrays and data frames as `Chunks`, and results in their shape."""

from __future__ import annotations

import re
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph import Hypergraph
from ..hypergraph.coercion import as_names
from ..methods.screening import TRANSPOSED, screen
from ..support.lazy import is_lazy
from .chunks import Chunks, blocks_of, on_one_core

# One chunk holds all columns, so a wide table would be loaded whole.
MAX_COLUMNS = 20_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Collection(Chunks):
    """The chunks of a Dask `table`. `is_chosen` means that the user named each column as a partition."""

    table: Any = field(repr=False)
    is_chosen: bool = False

    @classmethod
    def of(cls, table: Any, **options: Any) -> Collection:
        """From a Dask array, data frame or series."""
        table = _as_table(table)
        parts = list(table.to_delayed() if _is_frame(table) else table.to_delayed()[:, 0])
        options.setdefault("names", table.columns if _is_frame(table) else pd.RangeIndex(table.shape[1]))
        return cls(table=table, graph=dict(parts[0].dask), keys=[part.key for part in parts], **options)

    def read_labels(self, values: pd.Index, count: np.ndarray, column: int) -> pd.Categorical:
        if _is_frame(self.table) and isinstance(self.table.dtypes.iloc[column], pd.CategoricalDtype):
            return pd.Categorical.from_codes(np.arange(len(values)), values)
        return super().read_labels(values, count, column)

    def screen(self, drawn: Hypergraph) -> None:
        if self.is_chosen:
            return
        try:
            screen(self.table._meta, drawn)
        except ValueError as error:
            # A Hypergraph is in memory, so the way to insist is another.
            insist = r"dict(labels\1.items())" if _is_frame(self.table) else "list(labels.T)"
            advice = re.sub(r"Hypergraph\.from_labels\(labels(.*)\)", insist, str(error))
            raise ValueError(advice) from None

    def lazily(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> dict[str, Any]:
        records = self._mapped(function, dtype)
        return {name: records[name] for name in dtype.names or ()}

    def as_frame(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> Any:
        import dask.array as da
        import dask.dataframe as dd

        records = self._mapped(function, dtype)
        if _is_frame(self.table):
            return records
        # The rows are numbered through all chunks, whose sizes the array may not know.
        return dd.from_dask_array(da.Array(records.dask, records.name, (tuple(self.lengths or ()),), dtype))

    def _mapped(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> Any:
        import dask
        import dask.array as da

        token = uuid.uuid4().hex
        rule = dask.delayed(_Rule(function), name=f"rule-{token}", traverse=False)
        meta = np.empty(0, dtype)
        if _is_frame(self.table):
            frame = pd.DataFrame(meta, index=self.table._meta.index)
            return self.table.map_partitions(_label_chunk, rule, meta=frame, enforce_metadata=False)
        return da.blockwise(_label_chunk, "i", self.table, "ij", rule, None, meta=meta, dtype=dtype)


@dataclass(frozen=True)
class _Rule:
    """Makes a function data, which Dask sends once and not with every task."""

    function: Callable[[Any], np.ndarray]


def _label_chunk(chunk: Any, rule: _Rule) -> Any:
    # Of an array, Dask passes a list with the one chunk that holds all columns.
    chunk = chunk[0] if isinstance(chunk, list) else chunk
    records = np.concatenate([on_one_core(rule.function, block) for block in blocks_of(chunk)])
    return pd.DataFrame(records, index=chunk.index) if isinstance(chunk, pd.DataFrame) else records


def as_chunks(labels: Any, n_jobs: int | None = -1) -> Chunks:
    """A Dask array or data frame, or a dict or list of Dask columns."""
    if isinstance(labels, Chunks):
        return replace(labels, n_jobs=n_jobs)
    if not isinstance(labels, Mapping | list | tuple):
        return Collection.of(labels, n_jobs=n_jobs)
    columns = list(labels.values() if isinstance(labels, Mapping) else labels)
    own = [getattr(column, "name", None) if _is_frame(column) else None for column in columns]
    own = own if None not in own and len(set(own)) == len(own) else list(range(len(own)))
    names = as_names(labels if isinstance(labels, Mapping) else own)
    return Collection.of(_side_by_side(columns, names), names=names, is_chosen=True, n_jobs=n_jobs)


def _side_by_side(columns: list[Any], names: pd.Index) -> Any:
    import dask.array as da

    columns = list(map(_unwrapped, columns))
    for name, column in zip(names, columns, strict=True):
        if not is_lazy(column) or _is_frame(column) != _is_frame(columns[0]) or _ndim(column) != 1:
            raise TypeError(
                f"Partition {name!r} is of another kind than a chunked one can be combined with. Make all "
                "of them Dask arrays of one dimension, or all Dask series, with one label per sample."
            )
    if _is_frame(columns[0]):
        import dask.dataframe as dd

        return dd.concat([column.rename(str(at)) for at, column in enumerate(columns)], axis=1)
    if len({column.dtype for column in columns}) > 1 and {each.dtype.kind for each in columns} != {"i"}:
        # A common type would make text of NaN, or round large integers.
        columns = [column.astype(object) for column in columns]
    if len({len(column) for column in columns if not np.isnan(column.shape[0])}) > 1:
        raise ValueError("The partitions are ragged. Give equal lengths, with -1 for no label.")
    return da.stack(columns, axis=1, allow_unknown_chunksizes=True)


def _as_table(table: Any) -> Any:
    """A Dask data frame, or a Dask array whose chunks hold whole rows."""
    import dask.array as da

    table = _unwrapped(table)
    if _is_frame(table):
        table = table.to_frame() if table.ndim == 1 else table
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
    if _is_frame(table) or table.numblocks[1] == 1:
        return table
    joined = {"new_axes": {"k": n_columns}, "concatenate": True, "meta": table._meta}
    return da.blockwise(np.asanyarray, "ik", table, "ij", **joined)


def _unwrapped(data: Any) -> Any:
    """The Dask array inside an xarray object."""
    return data.data if hasattr(type(data), "dims") and hasattr(type(data), "data") else data


def _is_frame(data: Any) -> bool:
    return hasattr(type(data), "divisions") and _ndim(data) > 0


def _ndim(data: Any) -> int:
    return ndim if isinstance(ndim := getattr(data, "ndim", 0), int) else 0
