"""A table as the screens see it, whether it came from a file, a data frame or an array."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from ..support.arrays import Ints, frozen


@dataclass(frozen=True)
class CodedTable:
    """Named columns of coded values. Screens look at few rows, so codes are fetched on demand."""

    names: Sequence[Hashable]
    values: Sequence[pd.Index]  # each column's distinct values
    n_rows: int
    codes: Callable[[Sequence[int], Any], Ints]  # (columns, rows) to positions in `values`; -1 for none

    @classmethod
    def from_columns(cls, names: Sequence[Hashable], columns: Sequence[tuple[Ints, pd.Index]]) -> CodedTable:
        """From each column's codes and distinct values, of which -1 means no label."""

        def codes(positions: Sequence[int], rows: Any) -> Ints:
            found = np.array([columns[at][0][rows] for at in positions], np.int64)
            unlabelled = [_code_of_no_label(columns[at][1]) for at in positions]
            return np.where(found == np.array(unlabelled)[:, None], -1, found)

        return cls(names, [values for _, values in columns], len(columns[0][0]), codes)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> CodedTable:
        """From columns of any type."""
        return cls.from_columns(frame.columns.tolist(), [_coded(column) for _, column in frame.items()])

    @property
    def n_columns(self) -> int:
        return len(self.names)

    def column(self, position: int) -> Ints:
        """All codes of one column."""
        return self.codes([position], slice(None))[0]

    def block(self, columns: Sequence[int], rows: Any) -> tuple[Ints, np.ndarray]:
        """Like `codes`, but a value has the same code in every column. Also returns those values."""
        codes = self.codes(columns, rows)
        cells = np.full(codes.shape, None)
        for row, own, at in zip(cells, codes, columns, strict=True):
            row[own >= 0] = np.asarray(self.values[at])[own[own >= 0]]
        shared, values = pd.factorize(cells.ravel())
        return shared.reshape(codes.shape), values


def _code_of_no_label(values: pd.Index) -> int:
    are_signs = len(values) == 2 and 1 in values
    return values.get_loc(-1) if -1 in values and not are_signs else -1


def _coded(column: pd.Series) -> tuple[Ints, pd.Index]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories
    # Lists and other such values have no hash.
    return pd.factorize(column.map(str, "ignore") if column.dtype == object else column)


@lru_cache(16)
def scattered(n_items: int, most: int) -> Ints:
    """Some positions in an order that is arbitrary, since tables are often sorted, but always the same."""
    return frozen(np.random.default_rng(0).choice(n_items, min(n_items, most), replace=False))


def compacted(codes: Ints) -> Ints:
    """The same partitions, one a row, with codes below the length of a row."""
    if codes.max() < codes.shape[1]:
        return codes
    return np.array([np.where(row < 0, -1, pd.factorize(row)[0]) for row in codes])
