"""One source's cells sorted into sample ids and named columns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import Column, Grid, is_word
from .headers import id_columns, is_header
from .options import ReadOptions

_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average"}


@dataclass(frozen=True)
class Sheet:
    """The samples of one source, each column under a name."""

    names: list[str]
    columns: list[Column]
    lines: NDArray[np.integer]
    unit: str
    layout: list[str]  # how the header and the ids were understood, in words
    ids: pd.Index | None = None
    may_hide_ids: bool = False  # whether a column in which no value repeats deserves suspicion

    def place(self, rows: NDArray[np.bool_]) -> str:
        """Say where the first marked row stands in the file."""
        return f"{self.unit} {self.lines[np.argmax(rows)]}"

    def without(self, positions: list[int]) -> Sheet:
        """Drop some columns."""
        kept = [position for position in range(len(self.names)) if position not in positions]
        return replace(self, names=[self.names[at] for at in kept], columns=[self.columns[at] for at in kept])


def sheet_from_grid(grid: Grid, options: ReadOptions, *, features: bool) -> Sheet:
    """Settle the header and the id column, drop what is blank, and check the ids."""
    if grid.is_array:
        return Sheet(grid.top, grid.columns, np.asarray(grid.lines)[1:], grid.unit, [])
    grid, blank_lines = _without_blank_rows(grid)
    header = _has_header(grid, options, features)
    sheet = _under_header(grid) if header else _with_top_row(grid)
    headings = [cell if header else None for cell in grid.top]
    unused = [at for at, column in enumerate(sheet.columns) if not headings[at] and column.is_empty().all()]
    sheet, headings = sheet.without(unused), [name for at, name in enumerate(headings) if at not in unused]

    wanted = options.get("id_column")
    if wanted is None:
        found = id_columns(headings, sheet.columns, features=features)
        found = [at for at in found if sheet.names[at] != options.get("truth")]
    else:
        found = [] if wanted is False else _named_ids(sheet, headings, str(wanted))
    sheet = replace(sheet, may_hide_ids=wanted is None)
    if found:
        layout = [*sheet.layout, f"ids from column {headings[found[0]] or int(sheet.names[found[0]])!r}"]
        return replace(sheet.without(found), ids=_checked_ids(sheet, found[0]), layout=layout)
    if len(blank_lines) and blank_lines[0] < sheet.lines[-1]:
        raise ValueError(
            f"{grid.unit.capitalize()} {blank_lines[0]} is empty. With no ids, it could be a gap or a sample "
            "with no values. Delete it, or write NA in it."
        )
    return replace(sheet, layout=[*sheet.layout, "no ids"])


def _without_blank_rows(grid: Grid) -> tuple[Grid, NDArray[np.integer]]:
    lines = np.asarray(grid.lines)
    blank = np.flatnonzero(grid.columns[0].is_empty())
    for column in grid.columns[1:]:
        blank = blank[column.is_empty(blank)]
    if not len(blank):
        return grid, blank
    kept = np.delete(np.arange(len(lines) - 1), blank)
    columns = [column.take(kept) for column in grid.columns]
    return replace(grid, columns=columns, lines=np.delete(lines, blank + 1)), lines[blank + 1]


def _has_header(grid: Grid, options: ReadOptions, features: bool) -> bool:
    for answer in (grid.header, options.get("header")):
        if answer is not None:
            return answer
    named = [name for name in (options.get("id_column"), options.get("truth")) if name and is_word(str(name))]
    answer = any(name in grid.top for name in named) or is_header(grid.top, grid.columns, features=features)
    if answer is None:
        shown = ", ".join(map(repr, grid.top[:4])) + ", …" * (len(grid.top) > 4)
        raise ValueError(
            f"{grid.unit.capitalize()} {grid.lines[0]} ({shown}) could be a header or a sample. "
            "Say which with header=True or header=False."
        )
    return answer


def _under_header(grid: Grid) -> Sheet:
    if len(grid.lines) == 1:
        raise ValueError("It has a header but no samples.")
    names = [cell or str(position) for position, cell in enumerate(grid.top, 1)]
    layout = [f"header in {grid.unit} {grid.lines[0]}"] if grid.lines[0] else []
    sheet = Sheet(names, grid.columns, np.asarray(grid.lines)[1:], grid.unit, layout)
    pairs = [(cell, column) for cell, column in zip(grid.top, grid.columns, strict=True) if is_word(cell)]
    if len(set(grid.top)) > 1 < len(pairs) and all(cell in column.values for cell, column in pairs[::-1]):
        again = np.logical_and.reduce([column.cells() == cell for cell, column in pairs])
        if again.any():
            raise ValueError(f"The header comes again in {sheet.place(again)}. Delete it there.")
    return sheet


def _with_top_row(grid: Grid) -> Sheet:
    columns = [column.below(cell) for column, cell in zip(grid.columns, grid.top, strict=True)]
    names = [str(position) for position in range(1, len(columns) + 1)]
    return Sheet(names, columns, np.asarray(grid.lines), grid.unit, ["no header"])


def _named_ids(sheet: Sheet, headings: list[str | None], name: str) -> list[int]:
    """Find the id column that the user named, and any unnamed index in front of it."""
    if name not in sheet.names:
        raise ValueError(f"It has no column {name!r} for the ids. Its columns are {listed(sheet.names)}.")
    return [sheet.names.index(name), *([0] if headings[0] == "" else [])]


def _checked_ids(sheet: Sheet, position: int) -> pd.Index:
    column = sheet.columns[position]
    way_out = (
        f"If column {sheet.names[position]!r} does not hold ids, pass id_column=False or name the right one."
    )
    ids = pd.Index(column.cells(), dtype=object, name="id", copy=False)
    if (empty := column.is_empty()).any():
        raise ValueError(f"The id in {sheet.place(empty)} is empty. {way_out}")
    if column.variety < 1:
        again = ids.duplicated()
        repeated = ids[np.argmax(again)]
        raise ValueError(
            f"The id {repeated!r} in {sheet.place(again)} is a duplicate of that in "
            f"{sheet.place(ids == repeated)}. {way_out}"
        )
    _refuse_footer(sheet.without([position]), first_id=ids[0], last_id=ids[-1])
    return ids


def _refuse_footer(sheet: Sheet, first_id: str, last_id: str) -> None:
    is_note = " " in last_id and " " not in first_id and all(column.is_empty(-1) for column in sheet.columns)
    if is_note or last_id.casefold().rstrip(":") in _TOTALS:
        raise ValueError(
            f"The last row, {last_id!r} in {sheet.unit} {sheet.lines[-1]}, looks like a total or a note. "
            "Delete it, or give it another id if it is a sample."
        )


def listed(names: list[str], limit: int = 8) -> str:
    """Spell out the first few of some names."""
    rest = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(repr(name[:40]) for name in names[:limit]) + rest
