"""Turning columns of text into labels or numbers."""

from collections.abc import Hashable, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..screening.contents import doubtful_codes
from ..support.advice import option
from ..support.arrays import Floats
from ..support.checks import as_list
from .cells import MISSING, MISSING_AMONG_NUMBERS, Column, Sheet, as_label, as_text, is_word

Markers = set[int | str] | None

_SPREADSHEET_ERRORS = {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
_MISSING = pa.array(MISSING)
_NUMBER = r"(?i)^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf(inity)?|nan)$"
_GROUPED = {".": r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$", ",": r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"}


class NotNumbersError(ValueError):
    """A column of features holds text, first in `row`."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


def missing_markers(missing: Hashable | Iterable[Hashable] | None) -> Markers:
    """Spell the user's marks for a missing value as the labels that they would be read as."""
    return None if missing is None else {as_label(as_text(marker).strip()) for marker in as_list(missing)}


def to_labels(column: Column, markers: Markers) -> pd.Categorical:
    """Read a column as labels: whole numbers as integers, and all else as typed."""
    codes, texts = column.coded
    labels = [as_label(text) for text in texts]
    has_words = any(isinstance(label, str) and is_word(label) for label in {*labels} - _SPREADSHEET_ERRORS)
    absent = (MISSING if has_words else MISSING_AMONG_NUMBERS) | _SPREADSHEET_ERRORS | (markers or set())
    if markers is not None:
        # With a true minus sign they stay labels wherever the table goes, and `missing` need not follow.
        kept = {-1, *doubtful_codes(pd.Index([*set(labels) - absent]))} - markers
        labels = [str(label).replace("-", "−") if label in kept else label for label in labels]
    present = sorted(set(labels) - absent, key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(present)}
    recoded = np.array([code_of.get(label, -1) for label in labels], np.min_scalar_type(-1 - len(present)))
    return pd.Categorical.from_codes(recoded.take(codes), pd.Index(present), validate=False)


def to_classes(column: Column, markers: Markers) -> pd.Categorical:
    """Read a column of known classes. Only -1 means none, and not if -1 and 1 are the two classes."""
    classes = to_labels(column, markers)
    if markers is None and doubtful_codes(classes.categories):
        return to_labels(column, {-1})
    return to_labels(column, set()) if set(classes.categories) == {-1, 1} else classes


def to_numbers(sheet: Sheet, position: int, decimal: str | None, markers: Markers) -> Floats:
    """Read a column as numbers, with NaN where one is missing."""
    cells = sheet.columns[position].cells
    if cells.type == pa.string():
        plain = None if decimal == "," else _plain_numbers(cells)
        cells = _respelled(sheet, position, decimal, markers) if plain is None else plain
    numbers = np.require(cells.cast(pa.float64(), safe=False).to_numpy(), requirements="W")
    if markers:
        numbers[np.isin(numbers, pd.to_numeric(pd.Series([*markers], dtype=object), "coerce"))] = np.nan
    return numbers


def _plain_numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Parse cells that need no respelling. Looking for missing values costs as much, so it comes second."""
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64())
    with suppress(pa.ArrowInvalid):
        return pc.if_else(pc.is_in(cells, _MISSING), None, cells).cast(pa.float64())
    return None


def _respelled(sheet: Sheet, position: int, decimal: str | None, markers: Markers) -> pa.ChunkedArray:
    """The cells with a decimal point, no thousands mark, and "nan" for each missing value."""
    typed = pc.utf8_trim_whitespace(sheet.columns[position].cells)
    absent = pa.array(map(str, MISSING_AMONG_NUMBERS | (markers or set())))
    texts = pc.replace_substring(pc.if_else(pc.is_in(typed, absent), "nan", typed), "−", "-")

    def matching(pattern: str, cells: pa.ChunkedArray = texts) -> np.ndarray:
        return pc.match_substring_regex(cells, pattern).to_numpy()

    def first(rows: np.ndarray) -> str:
        return f"{typed[np.argmax(rows)].as_py()!r} in {sheet.place(rows)}, column {sheet.names[position]!r},"

    if decimal is None and (commas := matching(r"^[+-]?[\d.]*,[\d.,eE+-]+$")).any():
        if matching(r"\.").any() or matching(_GROUPED["."])[commas].all():
            raise ValueError(
                f"The comma of {first(commas)} could mark decimals or thousands. "
                "Name the decimal mark: "
                + option("decimal", ",")
                + " or "
                + option("decimal", ".")
                + " as the case may be."
            )
        decimal = ","
    if decimal is not None:
        thousands = "," if decimal == "." else "."
        texts = pc.if_else(matching(_GROUPED[decimal]), pc.replace_substring(texts, thousands, ""), texts)
        texts = pc.replace_substring(pc.replace_substring(texts, thousands, "?"), decimal, ".")
    if (is_text := ~matching(_NUMBER, texts)).any():
        raise NotNumbersError(f"{first(is_text)} is not a number.", int(np.argmax(is_text)))
    return texts
