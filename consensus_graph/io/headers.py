"""Telling a header from a sample, and an id column from a partition."""

import re
from collections.abc import Sequence

import numpy as np

from .cells import MISSING, Column, as_label, is_fraction, is_number, is_word, shape_of

_UNNAMED = re.compile(r"(|unnamed: \d+|index|\.\.\.1)", re.IGNORECASE)
_THINGS = "sample|cell|patient|subject|specimen|obs|observation|object|item|node|row|record|case"
_ID_NAME = re.compile(rf"#? ?(({_THINGS})s?|(({_THINGS})[ _.-]?)?(id|name|barcode)s?)", re.IGNORECASE)
# A first column with this many distinct values for each row is taken for ids, some of them duplicated.
_ID_VARIETY = 0.8
# In a table with fewer rows, a partition may well give each sample a label of its own.
FEW_ROWS = 5


def is_id_name(name: str) -> bool:
    """Tell whether a heading is one that id columns usually have."""
    return bool(_ID_NAME.fullmatch(name) or _UNNAMED.fullmatch(name))


def is_header(row: Sequence[str], columns: Sequence[Column], *, features: bool) -> bool | None:
    """Tell whether `row` names the columns under it. None means that it could be a header or a sample."""
    if _heads_ids(row[0], columns[0]) or _names_numbers(row, columns):
        return True
    if _continues_ids(row[0], columns[0]):
        return False
    if not features and _names_resolutions(row, columns):
        return True
    votes = {_is_name(cell, column, features) for cell, column in zip(row, columns, strict=True)} - {None}
    numbers = [as_label(cell) for cell in row]
    if len(columns[0]) and numbers == list(range(len(row))):
        # pandas numbers its columns so, but a sample's labels can be 0 or 0,1 as well.
        return True if len(row) >= 3 or votes == {True} else None
    if len(set(row)) < len(row) and (False in votes or not any(map(is_word, row))):
        return False
    if len(votes) == 2 or (votes == {False} and _counts_up(numbers, columns, features)):
        return None
    if not votes:
        return None if any(map(is_word, row)) else False
    return votes.pop()


def _heads_ids(cell: str, column: Column) -> bool:
    if not cell:
        return column.variety >= _ID_VARIETY and not column.has_fractions
    return is_id_name(cell) and cell not in column.values


def _continues_ids(cell: str, column: Column) -> bool:
    """Recognise ``s1`` above ``s2``, ``s3`` and so on."""
    return is_word(cell) and column.variety == 1 and set(map(shape_of, column.glance)) == {shape_of(cell)}


def _names_resolutions(row: Sequence[str], columns: Sequence[Column]) -> bool:
    """Recognise ``0.5,1.0,1.5`` above whole numbers, among which the ``1.0`` may well recur."""
    under_fractions = [column for cell, column in zip(row, columns, strict=True) if is_fraction(cell)]
    return len(under_fractions) > 1 and all(
        each.is_numeric and not each.has_fractions for each in under_fractions
    )


def _names_numbers(row: Sequence[str], columns: Sequence[Column]) -> bool:
    """Recognise different words over columns of numbers, even if the header is repeated further down."""
    return len(set(row)) == len(row) > 2 and all(
        is_word(cell) and all(text == cell or is_number(text) for text in column.glance)
        for cell, column in zip(row, columns, strict=True)
    )


def _is_name(cell: str, column: Column, features: bool) -> bool | None:
    """Give one column's vote on whether its top cell is a name."""
    if not cell:
        return None
    if cell in MISSING or cell == "-1":
        return False
    if column.is_numeric and is_word(cell):
        return True
    if features and column.is_numeric:
        return False
    if cell in column.values:
        return False
    if column.variety >= _ID_VARIETY or not column.glance:
        return None
    return is_word(cell) or as_label(cell) not in map(as_label, column.values)


def _counts_up(cells: Sequence[int | str], columns: Sequence[Column], features: bool) -> bool:
    """Recognise a row such as 2,3,4,5 or 400,410,420, which is more likely to be names than chance."""
    numbers = [cell for cell in cells if isinstance(cell, int)]
    if len(numbers) < len(cells):
        return False
    steps = set(np.diff(np.array(numbers, dtype=object)))
    if features and len(numbers) >= 3 and all(column.has_fractions for column in columns):
        return min(steps) > 0
    return len(numbers) >= 5 and len(steps) == 1 and min(steps) > 0


def id_columns(names: Sequence[str | None], columns: Sequence[Column], *, features: bool) -> list[int]:
    """List the positions of the columns that identify samples, the best one first.

    A table may have several, as when pandas writes its row numbers in front of the real ids.
    """

    def rank(position: int) -> tuple[bool, bool]:
        name, column = names[position], columns[position]
        return column.variety < _ID_VARIETY, bool(_UNNAMED.fullmatch(name or "")) and column.is_numeric

    found = [
        position
        for position, (name, column) in enumerate(zip(names, columns, strict=True))
        if _holds_ids(name, column, first=position == 0, features=features)
    ]
    return sorted(found, key=rank)


def _holds_ids(name: str | None, column: Column, *, first: bool, features: bool) -> bool:
    if column.is_parsed:
        return False
    if name is not None and is_id_name(name):
        return first or name.lower() == "id" or (column.variety >= _ID_VARIETY and not column.has_fractions)
    if not first:
        return column.variety == 1 and len(column) >= FEW_ROWS and not any(map(is_number, column.values[:50]))
    if column.variety < 0.5 or len(column) < 2:
        return False
    is_zero_padded = any(text.isdigit() and as_label(text) == text for text in column.glance)
    if is_zero_padded or not column.is_numeric:
        return column.variety >= _ID_VARIETY or len(column) >= 4 * FEW_ROWS
    if len(column) < FEW_ROWS:
        return False
    if features:
        return first_row_number(column.cells()) is not None or bool(
            re.search(r"(\b|_)id$", (name or "").lower())
        )
    return column.variety == 1 or (column.variety >= _ID_VARIETY and not column.has_fractions)


def first_row_number(ids: np.ndarray) -> int | None:
    """Return 0 or 1 if the ids merely count the rows from there."""
    for start in (0, 1):
        if all(cell == str(number) for number, cell in enumerate(ids, start)):
            return start
    return None
