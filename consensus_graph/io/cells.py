"""What the text of a cell means, and the columns of text that every format is read into."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None", "\\N"}
)
# Among words these could be labels, as in "+" and "-".
MISSING_AMONG_NUMBERS = MISSING | {"-", "--", "–", "—", ".", "?", "na", "none", "missing", "#NV"}

_NUMBER = re.compile(r"[+\-−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
# Leading zeros, "1e3" and "1,000" are left alone, as each may be a label of its own.
_WHOLE = re.compile(r"[+\-−]?(?:0|[1-9]\d{0,30})(?:\.0*|,(?!000\Z)0+|(?:[.,]\d+)?[eE][+-]\d\d?)?", re.ASCII)
_GLANCE = 200


def is_number(text: str) -> bool:
    """Tell whether text is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(text) is not None


def is_word(text: str) -> bool:
    """Tell whether text is neither a number nor a mark for a missing one."""
    return text not in MISSING_AMONG_NUMBERS and not is_number(text)


def is_fraction(text: str) -> bool:
    """Tell whether text is a number that is not whole."""
    return is_number(text) and not text.isdigit() and isinstance(as_label(text), str)


def shape_of(text: str) -> str:
    """Blank out the numbers in text, so that ``s1`` and ``s20`` compare equal."""
    return re.sub(r"\d+", "0", text)


def as_label(text: str) -> int | str:
    """Turn any spelling of a whole number into that number, and leave all else as typed.

    >>> [as_label(text) for text in ["1", "1.0", "1.000e+00", "1.10", "007"]]
    [1, 1, 1, '1.10', '007']
    """
    if not _WHOLE.fullmatch(text):
        return text
    if text.isdigit():
        return int(text)
    number = Decimal(text.replace(",", ".").replace("−", "-"))
    return int(number) if number == int(number) else text


def as_text(value: Any) -> str:
    """Spell a value from a workbook or an array as it would stand in a text file."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return "" if value is None or value is pd.NA or value != value else str(value)


@dataclass(frozen=True)
class Column:
    """A column whose row ``i`` holds ``values[codes[i]]``.

    The values are distinct stripped strings, so that work is done once per label and not once per sample.
    A column of features that has already been parsed holds one float per row instead.
    """

    codes: NDArray[np.integer]
    values: NDArray[Any]

    @classmethod
    def from_cells(cls, cells: Any) -> Column:
        """Build a column from one string per row."""
        return cls.from_codes(*pd.factorize(np.asarray(cells, dtype=object)))

    @classmethod
    def from_codes(cls, codes: NDArray[np.integer], values: NDArray[np.object_]) -> Column:
        """Build a column from distinct strings, merging those that differ only in stray spaces."""
        typed = values.tolist()
        stripped = list(map(str.strip, typed))
        if stripped == typed:
            return cls(codes, values)
        merged, values = pd.factorize(np.array(stripped, dtype=object))
        return cls(merged[codes], values)

    @classmethod
    def from_floats(cls, floats: NDArray[np.float64]) -> Column:
        """Build a column of parsed features."""
        return cls(np.arange(len(floats), dtype=np.int32), floats)

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def is_parsed(self) -> bool:
        """Whether the values are floats."""
        return self.values.dtype.kind == "f"

    @property
    def variety(self) -> float:
        """The number of distinct values for each row: 1 for ids, and near 0 for labels."""
        return len(self.values) / max(1, len(self))

    @cached_property
    def glance(self) -> list[str]:
        """Enough of the values, without the missing ones, to tell what kind of column this is."""
        texts = map(as_text, self.values[:_GLANCE].tolist())
        return [text for text in texts if text not in MISSING_AMONG_NUMBERS]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column appears to hold only numbers."""
        return bool(self.glance) and all(map(is_number, self.glance))

    @cached_property
    def has_fractions(self) -> bool:
        """Whether the column appears to hold only numbers, not all of them whole."""
        return self.is_numeric and any(map(is_fraction, self.glance))

    def cells(self) -> NDArray[Any]:
        """Return the value of each row."""
        return self.values[self.codes]

    def is_empty(self, rows: Any = slice(None)) -> NDArray[np.bool_]:
        """Mark which of the rows have nothing in this column."""
        codes = self.codes[rows]
        return np.isnan(self.values[codes]) if self.is_parsed else codes == self._code_of_empty

    @cached_property
    def _code_of_empty(self) -> int:
        return -1 if all(self.values) else int(np.argmax(self.values == ""))

    def take(self, rows: Any) -> Column:
        """Keep some rows, and only the values that they use."""
        codes, used = pd.factorize(self.codes[rows])
        return Column(codes, self.values[used])

    def below(self, text: str) -> Column:
        """Return the column with one more cell on top."""
        value: Any = text
        if self.is_parsed:
            value = np.nan if text in MISSING else float(text)
        known = np.flatnonzero(self.values == value)
        code = known[0] if len(known) else len(self.values)
        values = self.values if len(known) else np.append(self.values, np.array([value], self.values.dtype))
        return Column(np.concatenate([[code], self.codes], dtype=np.int32), values)


@dataclass(frozen=True)
class Grid:
    """A rectangle of cells, of which the top row may or may not be a header."""

    top: list[str]
    columns: list[Column]  # the rows under the top one
    lines: Sequence[int] | NDArray[np.integer]  # where each row stands in the file, the top one included
    header: bool | None = None  # set if the format leaves no doubt
    unit: str = "line"
    is_array: bool = False  # bare values, with positions for a header and no ids


def columns_of(rows: Sequence[Sequence[str]], width: int) -> list[Column]:
    """Turn rows of equal width into columns."""
    cells = np.array(rows, dtype=object).reshape(len(rows), width)
    return [Column.from_cells(column) for column in cells.T]
