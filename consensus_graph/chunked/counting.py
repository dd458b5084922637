"""The first pass: each column's distinct values, how often they occur, and where first."""

from functools import partial
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..hypergraph.encoding import AS_GIVEN, as_column, encode_column, in_native_order, refuse_measurements
from ..support.advice import either
from ..support.arrays import Ints
from ..support.jit import kernel
from ..support.memory import TooLargeError
from .chunks import OR_IN_MEMORY, Chunks, fold_blocks

MAX_LABELS = 100_000
NEVER = np.iinfo(np.int64).max
# Whole numbers that lie this close together are their own codes.
_NARROW = 1024


class Coded(NamedTuple):
    """A block's entry holds ``values[column][code - low]``, or nothing if its code is `low` − 1."""

    codes: Ints
    values: list[np.ndarray]
    low: int = 0

    @classmethod
    def of(cls, block: Any, names: pd.Index, columns: Ints | None = None) -> Coded:
        """Code some columns of an array or data frame. Nothing is checked yet: a block knows too little."""
        is_frame = isinstance(block, pd.DataFrame)
        if columns is not None and len(columns) < block.shape[1]:
            block, names = getattr(block, "iloc", block)[:, columns], names[columns]
        if is_frame and all(isinstance(each, np.dtype) and each.kind == "i" for each in block.dtypes):
            block, is_frame = block.to_numpy(), False
        if not is_frame:
            block = in_native_order(as_column(block))
            if block.dtype.kind in "iu" and block.dtype != np.uint64 and block.size:
                low, high = int(block.min()), int(block.max())
                if high - low < _NARROW and abs(low) < 2**62:
                    return cls(_read_only(block), [np.arange(low, high + 1)] * block.shape[1], low)
        codes, values = np.empty(block.shape[::-1], np.int32), []
        for at, column in enumerate((each for _, each in block.items()) if is_frame else block.T):
            codes[at], labels = encode_column(column, names[at], AS_GIVEN)
            values.append(labels.to_numpy(None if _is_plain(labels.dtype) else object))
        return cls(_read_only(codes.T), values)

    def slots(self) -> tuple[Ints, Ints]:
        """In an array with a slot for nothing and then for each value, column by column: ends and zeros."""
        sizes = np.array([len(each) for each in self.values], np.int64)
        ends = np.cumsum(sizes + 1)
        return ends, ends - sizes - self.low


class ValueCounts(NamedTuple):
    """A column's distinct values, the number of rows that hold each, and the first of those."""

    values: np.ndarray
    n_rows: Ints
    first: Ints


class TableCounts(NamedTuple):
    """Of some chunks in a row, with the given `lengths`. Positions count from their start."""

    columns: list[ValueCounts]
    lengths: list[int]


def count_values(chunks: Chunks) -> TableCounts:
    """One pass, which also finds the length of each chunk."""
    merge = partial(_merged, chunks.names)
    return chunks.reduce_chunks(partial(_of_chunk, chunks.names), merge, "Reading labels")


def _of_chunk(names: pd.Index, chunk: Any, start: int, length: int | None) -> TableCounts:
    counts = fold_blocks(partial(_of_block, names), partial(_merged, names), chunk, start, length)
    return counts._replace(lengths=[sum(counts.lengths)])


def _of_block(names: pd.Index, block: Any, start: int) -> TableCounts:
    coded = Coded.of(block, names)
    ends, zero_slot = coded.slots()
    count, first = np.zeros(ends[-1], np.int64), np.full(ends[-1], NEVER)
    _count_codes(coded.codes, zero_slot, count, first)
    columns = []
    for name, values, end in zip(names, coded.values, ends, strict=True):
        used = np.flatnonzero(count[end - len(values) : end])
        slots = used + (end - len(values))
        columns.append(_checked(ValueCounts(values[used], count[slots], first[slots]), name))
    return TableCounts(columns, [len(block)])


def _merged(names: pd.Index, parts: list[TableCounts]) -> TableCounts:
    starts = list(accumulate((sum(part.lengths) for part in parts[:-1]), initial=0))
    columns = []
    for name, own in zip(names, zip(*(part.columns for part in parts), strict=True), strict=True):
        held = [each.values for each in own if len(each.values)] or [own[0].values]
        # A common type would round large integers.
        dtype = held[0].dtype if len({each.dtype for each in held}) == 1 else np.dtype(object)
        number, values = pd.factorize(np.concatenate(held, dtype=dtype))
        count, first = np.zeros(len(values), np.int64), np.full(len(values), NEVER)
        np.add.at(count, number, np.concatenate([each.n_rows for each in own]))
        firsts = [each.first + start for each, start in zip(own, starts, strict=True)]
        np.minimum.at(first, number, np.concatenate(firsts))
        columns.append(_checked(ValueCounts(values, count, first), name))
    return TableCounts(columns, list(chain.from_iterable(part.lengths for part in parts)))


def _checked(column: ValueCounts, name: Any) -> ValueCounts:
    if len(column.values) > MAX_LABELS:
        refuse_measurements(pd.Index(column.values, tupleize_cols=False), int(column.n_rows.sum()), name)
        raise TooLargeError(
            f"Column {name!r} has over {MAX_LABELS:,} different values, the limit for a partition in chunks. "
            "If it holds ids or measurements, leave it out"
            + either("", " with --columns or name it with --id-column")
            + OR_IN_MEMORY
        )
    return column


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _read_only(array: np.ndarray) -> np.ndarray:
    """As `frozen`, but in any order: the kernels read a frame's columns where they lie."""
    view = array.view()
    view.flags.writeable = False
    return view


@kernel
def _count_codes(codes: Ints, zero_slot: Ints, count: Ints, first: Ints) -> None:
    for row in range(len(codes) - 1, -1, -1):
        for column in range(codes.shape[1]):
            slot = np.uint64(zero_slot[column] + codes[row, column])
            count[slot] += 1
            first[slot] = row
