"""Dask arrays and data frames as `Chunks`, and results in their shape."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph
from ..hypergraph.coercion import as_names
from ..methods.screening import screen
from ..support.arrays import Ints
from .chunks import Chunks, blocks_of, chained, on_one_core
from .running import persist
from .shapes import as_table, is_frame, side_by_side

_BYTES_PER_ID = 24
_LABEL = np.dtype([("label", np.int64)])


@dataclass(frozen=True, eq=False, kw_only=True)
class Collection(Chunks):
    """The chunks of a Dask `table`. `is_chosen` means that the user named each column as a partition."""

    table: Any = field(repr=False)
    is_chosen: bool = False

    @classmethod
    def of(cls, table: Any, **options: Any) -> Collection:
        """From a Dask array, data frame or series."""
        table = as_table(table)
        # Optimising an array's graph drops the chunks that a cluster already holds.
        parts = list(table.to_delayed() if is_frame(table) else table.to_delayed(optimize_graph=False)[:, 0])
        options.setdefault("names", table.columns if is_frame(table) else pd.RangeIndex(table.shape[1]))
        return cls(table=table, graph=dict(parts[0].dask), keys=[part.key for part in parts], **options)

    def read_labels(self, values: pd.Index, count: np.ndarray, column: int) -> pd.Categorical:
        if is_frame(self.table) and isinstance(self.table.dtypes.iloc[column], pd.CategoricalDtype):
            return pd.Categorical.from_codes(np.arange(len(values)), values)
        return super().read_labels(values, count, column)

    def screen(self, drawn: Hypergraph) -> None:
        if not self.is_chosen:
            screen(self.table._meta, drawn, "dict({}.items())" if is_frame(self.table) else "list({}.T)")

    def lazily(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> dict[str, Any]:
        records = self._mapped(function, dtype)
        return {name: records[name] for name in dtype.names or ()}

    def as_frame(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> Any:
        import dask.array as da
        import dask.dataframe as dd

        records = self._mapped(function, dtype)
        if is_frame(self.table):
            return records
        # The rows are numbered through all chunks, whose sizes the array may not know.
        return dd.from_dask_array(da.Array(records.dask, records.name, (tuple(self.lengths or ()),), dtype))

    def measured(self) -> Collection:
        """With its `lengths`, which take a pass unless the table knows them."""
        if not is_frame(self.table) and not np.isnan(self.table.shape[0]):
            return replace(self, lengths=self.table.chunks[0])
        return replace(self, lengths=self.reduce_chunks(_length, chained, "Measuring chunks"))

    def mapped(self, function: Callable[[Any], np.ndarray], names: pd.Index, dtype: np.dtype) -> Collection:
        """The table of the partitions that `function(block)` gives, in the same chunks."""
        table, options = (
            self._mapped(function, dtype, names),
            {"n_jobs": self.n_jobs, "progress": self.progress},
        )
        return Collection.of(table, names=names, is_chosen=True, **options)

    def persisted(self, n_rows: int, room: float) -> Collection:
        """The table computed and kept: by a cluster in any case, and here if it fits in `room` bytes."""
        dtype = self.table.dtypes.iloc[0] if is_frame(self.table) else self.table.dtype
        fits = n_rows * (len(self.names) * dtype.itemsize + _BYTES_PER_ID * is_frame(self.table)) <= room
        table = persist(self.table, fits, n_jobs=self.n_jobs, progress="Labelling" if self.progress else None)
        kept = Collection.of(table)
        return replace(self, table=table, graph=kept.graph, keys=kept.keys)

    @property
    def blank(self) -> Any:
        """The table without rows."""
        return self.table._meta if is_frame(self.table) else np.empty((0, len(self.names)))

    def _mapped(self, function: Callable[[Any], np.ndarray], dtype: np.dtype, names: Any = None) -> Any:
        """`function` gives a block's records, or its table of the columns `names`."""
        import dask
        import dask.array as da

        rule = dask.delayed(_Rule(function, names), name=f"rule-{uuid.uuid4().hex}", traverse=False)
        meta = np.empty(0 if names is None else (0, len(names)), dtype)
        if is_frame(self.table):
            frame = pd.DataFrame(meta, self.table._meta.index, names)
            return self.table.map_partitions(_label_chunk, rule, meta=frame, enforce_metadata=False)
        axes, new = ("i", None) if names is None else ("ik", {"k": len(names)})
        return da.blockwise(
            _label_chunk, axes, self.table, "ij", rule, None, new_axes=new, meta=meta, dtype=dtype
        )


@dataclass(frozen=True)
class _Rule:
    """Makes a function data, which Dask sends once and not with every task."""

    function: Callable[[Any], np.ndarray]
    names: pd.Index | None


def _length(chunk: Any, start: int, length: int | None) -> list[int]:
    return [len(chunk)]


def _label_chunk(chunk: Any, rule: _Rule) -> Any:
    # Of an array, Dask passes a list with the one chunk that holds all columns.
    chunk = chunk[0] if isinstance(chunk, list) else chunk
    records = np.concatenate([on_one_core(rule.function, block) for block in blocks_of(chunk)])
    return pd.DataFrame(records, chunk.index, rule.names) if isinstance(chunk, pd.DataFrame) else records


def as_chunks(labels: Any, n_jobs: int | None = -1) -> Chunks:
    """A Dask array or data frame, or a dict or list of Dask columns."""
    if isinstance(labels, Chunks):
        return replace(labels, n_jobs=n_jobs)
    if not isinstance(labels, Mapping | list | tuple):
        return Collection.of(labels, n_jobs=n_jobs)
    columns = list(labels.values() if isinstance(labels, Mapping) else labels)
    own = [getattr(column, "name", None) if is_frame(column) else None for column in columns]
    own = own if None not in own and len(set(own)) == len(own) else list(range(len(own)))
    names = as_names(labels if isinstance(labels, Mapping) else own)
    return Collection.of(side_by_side(columns, names), names=names, is_chosen=True, n_jobs=n_jobs)


def predict_lazily(predict: Callable[[Any], Ints], rows: Any) -> Any:
    """`predict` for each chunk of new label rows, as a Dask array or series."""
    chunks = as_chunks(rows)
    return chunks.lazily(partial(_predict_block, predict, chunks.names), _LABEL)["label"]


def _predict_block(predict: Callable[[Any], Ints], names: pd.Index, block: Any) -> np.ndarray:
    is_named = isinstance(block, pd.DataFrame) or not isinstance(names, pd.RangeIndex)
    rows = pd.DataFrame(block).set_axis(names, axis=1) if is_named else block
    return np.asarray(predict(rows) if len(block) else [], np.int64).view(_LABEL)
