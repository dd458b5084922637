"""Finding the column of sample ids, and checking it."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..screening.contents import FEW_SAMPLES, Content, content
from ..screening.names import names_sample
from ..support.advice import option
from .cells import Column, Sheet, as_label, is_word
from .options import ReadOptions

# A number as a spreadsheet may show it: $1,200 or 1 200,5 or 12 kg.
_QUANTITY = re.compile(r"\W{0,2}\d[\d.,'\s]*(e[+-]?\d+)?(\W|\s\D{1,4})?", re.IGNORECASE)
_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}
# Headings of numbers that name a sample, and measure nothing.
_NUMBERED = re.compile(
    r"(^|[\W_])id($|[\W_])|^(mrn|code)$|^(patient|subject|sample|case|record)[\W_]?(no|nr|num|number)\.?$",
    re.IGNORECASE,
)
_UNNAMED = re.compile(r"(|unnamed: \d+|index|\.\.\.1)", re.IGNORECASE)
# A first column with this many distinct values for each row is taken for ids, some of them duplicated.
_ID_VARIETY = 0.8


def is_id_name(name: str) -> bool:
    """Tell whether a heading is one that id columns usually have."""
    return names_sample(name) or bool(_UNNAMED.fullmatch(name))


def is_varied(column: Column) -> bool:
    """Tell whether a column has as many values as ids have."""
    return not column.has_fractions and column.variety >= _ID_VARIETY


def find_ids(
    sheet: Sheet, headings: Sequence[str | None], options: ReadOptions, *, features: bool
) -> list[int]:
    """List the positions of the columns that identify samples, the best one first.

    A table may have several, as when pandas writes its row numbers in front of the real ids.
    `headings` are as typed, and None without a header.
    """
    if (wanted := options.get("id_column")) is not None:
        return [sheet.find(wanted), *[0] * (headings[0] == "")] if wanted else []
    found = _id_columns(headings, sheet.columns, features)
    return [at for at in found if sheet.names[at] != options.get("truth")]


def _id_columns(names: Sequence[str | None], columns: Sequence[Column], features: bool) -> list[int]:
    def holds_ids(at: int, name: str | None, column: Column) -> bool:
        if name is not None and is_id_name(name) and (name or at == 0):
            # With few values, a column such as "sample" or "patient" is a covariate.
            is_covariate = name and len(column) >= max(2 * FEW_SAMPLES, len(column.encoded[1]) ** 2)
            return not is_covariate and (at == 0 or name.lower() == "id" or is_varied(column))
        if features and _NUMBERED.search(name or "") and is_varied(column) and column.variety == 1:
            return len(column) >= FEW_SAMPLES
        if at == 0:
            return _leads_with_ids(name or "", columns, features)
        may_be_text = len(column) >= FEW_SAMPLES and is_word(str(column.cells[0]).strip())
        return may_be_text and column.head.variety == 1 and _is_text(column) and column.variety == 1

    found = [at for at, pair in enumerate(zip(names, columns, strict=True)) if holds_ids(at, *pair)]
    return sorted(found, key=lambda at: (not is_varied(columns[at]), is_row_number(names[at], columns[at])))


def is_row_number(name: str | None, column: Column) -> bool:
    """Tell whether a column is the index that pandas or R gives to a table without ids."""
    return bool(_UNNAMED.fullmatch(name or "")) and column.is_numeric and column.variety == 1


def _is_text(column: Column) -> bool:
    """Tell text from numbers, of which some may be mistyped."""
    return 2 * sum(not _QUANTITY.fullmatch(text) for text in column.glance) >= len(column.glance)


def _leads_with_ids(name: str, columns: Sequence[Column], features: bool) -> bool:
    first = columns[0]
    is_text = _is_text(first) or any(text.isdigit() and as_label(text) == text for text in first.glance)
    if len(first) < (2 if is_text else FEW_SAMPLES) or (features and first.has_fractions):
        return False
    if features and not is_text:
        is_named = re.search(r"(\b|_)id$", name.lower()) and first.variety >= 0.5
        return bool(is_named) or first_row_number(first.texts()) is not None
    if first.variety == 1 or first.variety < (0.5 if is_text and len(first) >= 20 else _ID_VARIETY):
        return first.variety == 1
    # With repeats, these may be faulty ids, or counts, or the tiny clusters of one of several linkers.
    could_be_counts = name and not is_text and len(first) - len(first.coded[1]) > 2
    if could_be_counts and content(pd.Index(first.coded[1]), len(first)) is not Content.CODES:
        return False
    peers = (each for each in columns[1:] if each.is_numeric == first.is_numeric and not each.has_fractions)
    is_telling = not features and (len(first) >= 20 or not is_text)
    return not (is_telling and any(each.variety > first.variety / 2 for each in peers))


def refuse_doubtful_ids(sheet: Sheet, options: ReadOptions) -> None:
    """Among features, ids that are numbers would outweigh all others. Counts do not come alone."""
    if options.get("id_column") is not None or options.get("columns") is not None:
        return
    first, *others = sheet.columns
    if len(first) < 2 * FEW_SAMPLES or not others or sheet.names[0] == options.get("truth"):
        return
    if is_varied(first) and first.variety == 1 and not any(map(is_varied, others)):
        raise ValueError(
            f"Column {sheet.names[0]!r} has a different whole number for each sample, so it could be ids or "
            "a feature. Pass "
            + option("id_column", sheet.names[0])
            + " if it holds the ids, or "
            + option("id_column", False)
            + " if it is a feature."
        )


def first_row_number(ids: Iterable[object]) -> int | None:
    """Return 0 or 1 if the ids merely count the rows from there."""
    return next((start for start in (0, 1) if all(id == str(n) for n, id in enumerate(ids, start))), None)


def checked_ids(sheet: Sheet, position: int, *, is_guess: bool) -> pd.Index:
    """The ids in a column, unless one is empty or repeated, or the last row is no sample."""
    column, others = sheet.columns[position], sheet.without([position]).columns
    can_insist = is_guess and column.is_numeric
    insist = " Or pass " + option("id_column", False) + " if that column holds no ids." if can_insist else ""
    if column.is_empty.any():
        raise ValueError(
            f"The id in {sheet.place(column.is_empty)} is empty. Fill it in, or delete that {sheet.unit} "
            "if it is no sample." + insist
        )
    codes, distinct = column.encoded
    ids = pd.Index(distinct.to_pandas(deduplicate_objects=False), name="id", copy=False)
    if len(ids) < len(codes):
        again = codes != np.arange(len(codes))
        long = " If each row holds one label, name its sample, partition and label columns with "
        raise ValueError(
            f"The id {ids[codes[again][0]]!r} in {sheet.place(again)} is a duplicate of that in "
            f"{sheet.place(codes == codes[again][0])}. Delete one of them, or give it another id."
            + (long + option("long") + "." if column.variety <= 0.5 and len(others) > 1 else insist)
        )
    is_new = (np.count_nonzero(each.coded[0] == each.coded[0][-1]) == 1 for each in others)
    is_total = ids[-1].casefold().rstrip(":") in _TOTALS and any(is_new)
    if is_total or (" " in ids[-1] and " " not in ids[0] and all(each.is_empty[-1] for each in others)):
        raise ValueError(
            f"The last row, {ids[-1]!r} in {sheet.unit} {sheet.lines[-1]}, looks like a total or a note. "
            "Delete it, or give it another id if it is a sample."
        )
    return ids
