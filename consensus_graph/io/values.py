"""Turning columns of text into labels or numbers."""

import re
from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..support.checks import as_list
from .cells import (
    MISSING,
    MISSING_AMONG_NUMBERS,
    Column,
    as_label,
    as_text,
    is_fraction,
    is_word,
)
from .headers import FEW_ROWS
from .sheets import Sheet

_MAX_FRACTIONAL_LABELS = 200
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def missing_markers(missing: Hashable | Iterable[Hashable] | None) -> set[int | str] | None:
    """Spell the user's marks for a missing value as the labels that they would be read as."""
    if missing is None:
        return None
    several = as_list(missing)
    return {as_label(as_text(marker).strip()) for marker in several}


def to_labels(column: Column, markers: set[int | str] | None) -> pd.Categorical:
    """Read a column as labels: whole numbers as integers, and all else as typed."""
    texts = column.values.tolist()
    absent = (MISSING if any(map(is_word, texts)) else MISSING_AMONG_NUMBERS) | (markers or set())
    labels = [as_label(text) for text in texts]
    if markers is not None and -1 not in markers:
        # With a true minus sign it stays a label wherever the table goes, and `missing` need not follow.
        labels = ["−1" if label == -1 else label for label in labels]
    present = sorted(set(labels) - absent, key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(present)}
    codes = np.array(
        [code_of.get(label, -1) for label in labels], dtype=np.min_scalar_type(-1 - len(present))
    )
    return pd.Categorical.from_codes(codes.take(column.codes), pd.Index(present), validate=False)


def to_classes(column: Column, markers: set[int | str] | None) -> pd.Categorical:
    """Read a column of known classes, where -1 and 1 alone are the two classes of a binary problem."""
    classes = to_labels(column, markers)
    return to_labels(column, set()) if set(classes.categories) == {-1, 1} else classes


def refuse_measurements(name: str, column: Column) -> None:
    """Raise if a column has more fractional values than labels such as 1.1 and 1.2 would account for."""
    limit = min(2 * len(column) ** 0.5, _MAX_FRACTIONAL_LABELS)
    if len(column.values) > limit and sum(map(is_fraction, column.glance)) > len(column.glance) / 2:
        raise ValueError(
            f"Column {name!r} holds measurements such as {column.glance[0]}, not cluster labels. Pick the "
            "clusterings by name with columns=. Features must be clustered before they can be combined."
        )


def refuse_hidden_ids(name: str, column: Column, sheet: Sheet) -> None:
    """Raise if a column could as well be ids as a partition into single samples."""
    leads = sheet.ids is None and column is sheet.columns[0]
    if sheet.may_hide_ids and column.variety == 1 and len(column) >= (3 if leads else FEW_ROWS):
        raise ValueError(
            f"Column {name!r} has a different value for each sample, so it could be ids or a clustering. "
            "Name the ids with id_column=, pass id_column=False, or pick the clusterings with columns=."
        )


def to_numbers(
    name: str, column: Column, sheet: Sheet, decimal: str | None, markers: set[int | str] | None
) -> NDArray[np.float64]:
    """Read a column as numbers, with NaN where one is missing."""
    if column.is_parsed:
        numbers = column.cells()
    else:
        texts = ["nan" if text in MISSING_AMONG_NUMBERS else text for text in column.values.tolist()]
        if markers:
            texts = ["nan" if text in markers else text for text in texts]
        numbers = _parse_numbers(name, column, texts, sheet, decimal)[column.codes]
    if markers:
        marked = pd.to_numeric(pd.Series(list(markers), dtype=object), errors="coerce")
        numbers[np.isin(numbers, marked)] = np.nan
    return numbers


def _parse_numbers(
    name: str, column: Column, texts: list[str], sheet: Sheet, decimal: str | None
) -> NDArray[np.float64]:
    def complaint(text: str) -> str:
        return f"{text!r} in {sheet.place(column.cells() == text)}, column {name!r},"

    joined = "".join(texts)
    if (
        decimal is None
        and "," in joined
        and not any(is_word(re.sub("[.,]", "", t)) for t in texts if "," in t)
    ):
        with_commas = [text for text in texts if "," in text]
        if "." in joined or all(map(_GROUPED["."].fullmatch, with_commas)):
            raise ValueError(
                f"The comma of {complaint(with_commas[0])} could mark decimals or thousands. "
                "Name the decimal mark with decimal=',' or decimal='.'."
            )
        decimal = ","
    numbers = np.empty(len(texts))
    plain = decimal is None and joined.isascii() and "_" not in joined
    for position, text in enumerate(texts):
        try:
            numbers[position] = float(text if plain else _with_decimal_point(text, decimal or "."))
        except ValueError:
            raise ValueError(
                f"{complaint(text)} is not a number. Mend it, pick the features with columns=, "
                "or name a column of classes with truth=."
            ) from None
    return numbers


def _with_decimal_point(text: str, decimal: str) -> str:
    text, thousands = text.replace("−", "-"), "," if decimal == "." else "."
    if "_" in text or (thousands in text and not _GROUPED[decimal].fullmatch(text)):
        raise ValueError(text)
    return text.replace(thousands, "").replace(decimal, ".")
