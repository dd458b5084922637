"""One numbering of the labels for all chunks."""

from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..hypergraph.encoding import encode_columns
from ..hypergraph.hashing import translated
from ..support.arrays import Floats, Ints, frozen, spread, totals
from ..support.jit import kernel
from .chunks import CHANGED, Chunks
from .counting import NEVER, Coded, TableCounts

_UNKNOWN = -2


class Block(NamedTuple):
    """Rows whose entries are in the hyperedges ``number[zero_slot + codes]``.

    Most passes need one sum for each row, and the numbers themselves only for a few rows.
    """

    codes: Ints
    zero_slot: Ints
    number: Ints

    def table(self, rows: Ints | None = None) -> Ints:
        """The hyperedge in each entry of some rows, with -1 for none."""
        rows = np.arange(len(self.codes)) if rows is None else rows
        table = translated(self.codes, rows, self.zero_slot, self.number)
        if self.number.min() == _UNKNOWN and (table == _UNKNOWN).any():
            raise ValueError(CHANGED)
        return frozen(table)

    def sums(self, by_hyperedge: np.ndarray) -> np.ndarray:
        """For each row, the sum of its hyperedges' values. An unknown label adds 1, to tell it from none."""
        by_slot = np.append(by_hyperedge, np.array([1, 0], by_hyperedge.dtype))[self.number]
        return _add_slots(self.codes, self.zero_slot, by_slot)

    @classmethod
    def of(cls, table: Ints) -> Block:
        """Rows that are numbered already."""
        return cls(frozen(table, np.int32), np.ones(table.shape[1], np.int64), np.arange(-1, table.max() + 1))


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The hyperedges of some `columns` of a table, numbered across them as in `Atoms.table`.

    `numbers` maps each column's values to their hyperedges, and to -1 if they mean no label. Each hyperedge
    has a name in `labels`, a `size`, and the position of its `first` row.
    """

    names: pd.Index
    columns: Ints
    numbers: list[dict[Any, int]]
    labels: list[pd.Index]
    size: Floats
    first: Ints

    @classmethod
    def of(cls, counts: TableCounts, chunks: Chunks, columns: Ints, missing: Any) -> Vocabulary:
        """Check the values of whole columns, as the in-memory path does."""
        found, numbers, labels, sizes, firsts = [counts.columns[at] for at in columns], [], [], [], []
        height = max(len(each.values) for each in found)
        read = (
            chunks.read_labels(_as_index(each.values), each.n_rows, at)
            for at, each in zip(columns.tolist(), found, strict=True)
        )
        padded = (each.take(_up_to(len(each), height), allow_fill=True) for each in read)
        codes, categories = encode_columns(padded, chunks.names[columns].tolist(), missing)
        offset = 0
        for column, own, category in zip(found, codes.T, categories, strict=True):
            own = own[: len(column.values)].astype(np.int64)
            used = np.unique(own[own >= 0])
            local = np.where(own >= 0, np.searchsorted(used, own), -1)
            number = np.where(own >= 0, local + offset, -1)
            numbers.append(dict(zip(column.values.tolist(), number.tolist(), strict=True)))
            labels.append(category.take(used))
            sizes.append(totals(local, column.n_rows.astype(float), len(used)))
            first = np.full(len(used) + 1, NEVER)
            np.minimum.at(first, local, column.first)
            firsts.append(first[:-1])
            offset += len(used)
        return cls(chunks.names, columns, numbers, labels, np.concatenate(sizes), np.concatenate(firsts))

    @property
    def offsets(self) -> Ints:
        return np.cumsum([0, *map(len, self.labels)])

    def read(self, block: Any) -> Block:
        """A block of the table."""
        return self.numbered(Coded.of(block, self.names, self.columns), _UNKNOWN)

    def numbered(self, coded: Coded, unknown: int) -> Block:
        """Coded rows of these columns, with the number `unknown` for labels that the table lacks."""
        number: list[int] = []
        for known, values in zip(self.numbers, coded.values, strict=True):
            number.append(-1)
            number.extend(map(known.get, values.tolist(), repeat(unknown)))
        return Block(coded.codes, coded.slots()[1], np.array(number, np.int32))

    def frame(self, table: Ints) -> pd.DataFrame:
        """Numbered rows with their labels again."""
        local = np.maximum(table - self.offsets[:-1].astype(np.int32), -1)
        columns = map(pd.Categorical.from_codes, local.T, self.labels, strict=True)
        return pd.DataFrame(dict(enumerate(columns))).set_axis(self.names[self.columns], axis=1)

    def renumbered(self, number: Ints, labels: list[pd.Index]) -> Vocabulary:
        """With each hyperedge's new `number`, which stays within its column."""
        numbers = [
            dict(zip(own, spread(number, np.fromiter(own.values(), np.int64), -1).tolist(), strict=True))
            for own in self.numbers
        ]
        order = np.argsort(number)
        return replace(self, numbers=numbers, labels=labels, size=self.size[order], first=self.first[order])


def _as_index(values: np.ndarray) -> pd.Index:
    return pd.Index(values, tupleize_cols=False).infer_objects()


def _up_to(n_items: int, height: int) -> Ints:
    return np.where(np.arange(height) < n_items, np.arange(height), -1)


@kernel
def _add_slots(codes: Ints, zero_slot: Ints, by_slot: np.ndarray) -> np.ndarray:
    sums = np.empty(len(codes), by_slot.dtype)
    for row in range(len(codes)):
        total = by_slot[0]  # The first slot is for no label, and holds zero.
        for column in range(codes.shape[1]):
            total += by_slot[np.uint64(zero_slot[column] + codes[row, column])]
        sums[row] = total
    return sums
