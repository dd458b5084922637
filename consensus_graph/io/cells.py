"""What the text of a cell means, and the columns of text that every format is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..screening.contents import is_number
from ..support.arrays import Ints
from .formulas import unescaped

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None", "\\N"}
)
# Among words these could be labels, as in "+" and "-".
MISSING_AMONG_NUMBERS = MISSING | {"-", "--", "–", "—", ".", "?", "na", "none", "missing", "#NV"}

# Leading zeros, "1e3" and "1,000" are left alone, as each may be a label of its own.
_WHOLE = re.compile(r"[+\-−]?(?:0|[1-9]\d{0,30})(?:\.0*|,(?!000\Z)0+|(?:[.,]\d+)?[eE][+-]\d\d?)?", re.ASCII)
HEAD_ROWS = 200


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
    if text.isdecimal() and not text.isascii():  # Such as the wide digits of a Japanese keyboard.
        text = "".join(str(int(digit)) for digit in text)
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


@dataclass
class Column:
    """Cells of text, or numbers from a typed format. Row ``i`` reads ``values[codes[i]]``."""

    cells: pa.ChunkedArray

    @classmethod
    def of(cls, texts: Iterable[str]) -> Column:
        """Build a column from one string per row."""
        return cls(pa.chunked_array([pa.array(texts, pa.string())]))

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def coded(self) -> tuple[Ints, np.ndarray]:
        """The codes and the distinct values, so that work is done once per label and not once per sample."""
        codes, values = self.encoded
        return codes, values.to_numpy(zero_copy_only=False)

    @cached_property
    def encoded(self) -> tuple[Ints, pa.Array]:
        """The same with the values in Arrow's form, which spares ids a Python string each."""
        encoded = self.cells.dictionary_encode().combine_chunks()
        codes, typed = encoded.indices.to_numpy(), encoded.dictionary
        is_text = typed.type == pa.string()
        values = pc.utf8_trim_whitespace(typed) if is_text else pa.array(map(as_text, typed.to_pylist()))
        if pc.any(pc.starts_with(values, "'")).as_py():
            values = pa.array(map(unescaped, values.to_pylist()))
        if not values.equals(typed):
            merged = values.dictionary_encode()
            codes, values = merged.indices.to_numpy()[codes], merged.dictionary
        return codes, values

    @property
    def variety(self) -> float:
        """The number of distinct values for each row: 1 for ids, and near 0 for labels."""
        return len(self.encoded[1]) / max(1, len(self))

    @cached_property
    def head(self) -> Column:
        """The first rows, which are enough to tell what kind of column this is."""
        return self if len(self) <= HEAD_ROWS else Column(self.cells[:HEAD_ROWS])

    @cached_property
    def glance(self) -> list[str]:
        """The values in the first rows, without the missing ones."""
        return [text for text in self.head.coded[1] if text not in MISSING_AMONG_NUMBERS]

    @cached_property
    def is_numeric(self) -> bool:
        """Whether the column appears to hold only numbers."""
        return bool(self.glance) and all(map(is_number, self.glance))

    @cached_property
    def has_fractions(self) -> bool:
        """Whether the column appears to hold only numbers, not all of them whole."""
        return self.is_numeric and any(map(is_fraction, self.glance))

    def texts(self) -> np.ndarray:
        """The value of each row."""
        return self.coded[1][self.coded[0]]

    @cached_property
    def is_empty(self) -> np.ndarray:
        """Mark the rows that hold nothing."""
        return pc.equal(pc.utf8_trim_whitespace(self.cells.cast(pa.string())), "").to_numpy()

    def take(self, rows: Any) -> Column:
        """Keep some rows."""
        return Column(self.cells.take(rows))


def typed_column(values: Any) -> Column:
    """From a format that stores types: numbers as they are, and all else as it would stand in text."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return Column(pa.chunked_array([np.asarray(values, float if values.dtype.kind == "f" else None)]))
    if pd.api.types.infer_dtype(values) == "string":
        return Column(arrow_texts(values).cast(pa.string()).fill_null(""))
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # Lists and records have no hash, but are no reason to refuse the other columns.
        return Column.of(map(str, values))
    return Column.of(map(as_text, distinct.tolist())).take(codes)


def arrow_texts(strings: Any) -> pa.ChunkedArray:
    """An array, series or index of strings, without a step of Python for each."""
    texts = pa.array(getattr(strings, "values", strings), from_pandas=True)
    return pa.chunked_array(getattr(texts, "chunks", [texts]), texts.type).cast(pa.large_string())


def arrow_stream(data: bytes) -> pa.BufferReader:
    """A copy in Arrow's own memory. If its threads free Python's bytes during exit, the process aborts."""
    buffer = pa.allocate_buffer(len(data))
    pa.FixedSizeBufferWriter(buffer).write(data)
    return pa.BufferReader(buffer)


def stacked(columns: Iterable[Column]) -> Column:
    """Put columns end to end."""
    texts = (each if each.cells.type == pa.string() else Column.of(each.texts()) for each in columns)
    return Column(pa.chunked_array([chunk for each in texts for chunk in each.cells.chunks], pa.string()))


@dataclass(frozen=True)
class Sheet:
    """The table in one source. Until its header is settled, `names` is its top row, whatever that is."""

    names: list[str]
    columns: list[Column]
    lines: Ints  # where each row under `names` stands in the file
    unit: str = "line"
    layout: list[str] = field(default_factory=list)  # how the header and the ids were understood, in words
    ids: pd.Index | None = None
    top_line: int = 0
    header: bool | None = None  # set if the format leaves no doubt
    text: bytes = b""  # of a text file, in which a bare line break parses like a row of empty cells

    def place(self, rows: np.ndarray) -> str:
        """Say where the first marked row stands in the file."""
        return f"{self.unit} {self.lines[np.argmax(rows)]}"

    def without(self, positions: list[int]) -> Sheet:
        """Drop some columns."""
        kept = sorted(set(range(len(self.names))) - set(positions))
        return replace(self, names=[self.names[at] for at in kept], columns=[self.columns[at] for at in kept])

    def find(self, name: str) -> int:
        """The position of a column that the user named."""
        if name not in self.names:
            raise ValueError(f"It has no column {name!r}. Its columns are {listed(self.names)}.")
        return self.names.index(name)


def listed(names: list[str], limit: int = 8) -> str:
    """Spell out the first few of some names."""
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(repr(name[:40]) for name in names[:limit]) + rest
