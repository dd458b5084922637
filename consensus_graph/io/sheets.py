"""Settling a table's header and ids."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..screening.coded import CodedTable
from ..screening.contents import FEW_SAMPLES
from ..screening.files import refuse_other_rows
from ..screening.layouts import MAX_LONG_COLUMNS
from ..support.advice import option
from ..support.arrays import Ints
from ..support.threads import over_blocks
from .cells import Column, Sheet, is_word, listed, stacked
from .headers import is_header
from .ids import checked_ids, find_ids, is_row_number, refuse_doubtful_ids
from .long import widened
from .options import ReadOptions
from .rows import transposed


def settled(raw: Sheet, options: ReadOptions, *, features: bool, alone: bool) -> Sheet:
    """Name the columns, drop what is blank, and set the ids apart. `alone` means that no file is joined."""
    raw, blank_lines = _without_blank_rows(raw)
    if options.get("transpose"):
        raw, blank_lines = _without_blank_rows(transposed(raw))
    header, wanted = _has_header(raw, options, features), options.get("id_column")
    sheet = _under_header(raw) if header else _with_top_row(raw)
    headings = [cell if header else None for cell in raw.names]
    unused = [
        at
        for at, each in enumerate(sheet.columns)
        if not (headings[at] or each.glance) and each.is_empty.all()
    ]
    sheet, headings = sheet.without(unused), [name for at, name in enumerate(headings) if at not in unused]
    if not features:
        _encode_in_threads([column for column in sheet.columns if not column.has_fractions])

    found = find_ids(sheet, headings, options, features=features)
    counters = [at for at in found if is_row_number(headings[at], sheet.columns[at])]
    if all(at in counters or sheet.columns[at].variety < 1 for at in found):
        _refuse_other_rows(sheet.without(counters), options, features)
    if header is None:
        raise ValueError(
            f"{raw.unit.capitalize()} {raw.top_line} ({listed(raw.names, 4)}) could be a header or a sample. "
            "Say which with " + option("header", True) + " or " + option("header", False) + "."
        )
    if long := options.get("long"):
        return widened(sheet, long, options.get("truth"))
    if header:
        _refuse_second_header(sheet.without(found))
    if found:
        unit = "row" if options.get("transpose") else "column"
        layout = [*sheet.layout, f"ids from {unit} {headings[found[0]] or int(sheet.names[found[0]])!r}"]
        return replace(
            sheet.without(found),
            ids=checked_ids(sheet, found[0], is_guess=alone and not wanted),
            layout=layout,
        )
    if features:
        refuse_doubtful_ids(sheet, options)
    _refuse_blank_samples(raw, blank_lines[blank_lines < sheet.lines[-1]])
    return replace(sheet, layout=[*sheet.layout, "no ids"])


def _refuse_second_header(sheet: Sheet) -> None:
    """A row of types or units has a word in each column that no sample has, some of them above numbers."""
    tops = [str(column.cells[0]).strip() for column in sheet.columns]
    if len(tops) < 2 or len(sheet.lines) <= FEW_SAMPLES or not all(map(is_word, tops)):
        return
    are_alone = all(np.count_nonzero(column.coded[0] == 0) == 1 for column in sheet.columns)
    if are_alone and any(Column(column.cells[1:]).is_numeric for column in sheet.columns):
        raise ValueError(
            f"{sheet.unit.capitalize()} {sheet.lines[0]} ({listed(tops, 4)}) looks like a second header. "
            "Delete it, or move it further down if it is a sample."
        )


def _refuse_blank_samples(raw: Sheet, blank_lines: Ints) -> None:
    """Without ids, a row of empty cells may be a sample. A bare line break is one only in a single column."""
    typed = raw.text.splitlines() if len(blank_lines) and len(raw.names) > 1 else []
    for line in blank_lines:
        if not typed or typed[line - 1].strip(b" "):
            raise ValueError(
                f"{raw.unit.capitalize()} {line} is empty. With no ids, it could be a gap or a sample with "
                "no values. Delete it, or write NA in each of its cells."
            )


def _without_blank_rows(sheet: Sheet) -> tuple[Sheet, Ints]:
    blank = np.flatnonzero(sheet.columns[0].is_empty)
    for column in sheet.columns[1:]:
        blank = blank[column.take(blank).is_empty] if len(blank) else blank
    if not len(blank):
        return sheet, blank
    kept = np.delete(np.arange(len(sheet.lines)), blank)
    columns = [column.take(kept) for column in sheet.columns]
    return replace(sheet, columns=columns, lines=sheet.lines[kept]), sheet.lines[blank]


def _has_header(raw: Sheet, options: ReadOptions, features: bool) -> bool | None:
    stated = options.get("header")
    if raw.header and stated is False:
        raise ValueError("This format always names its columns. Leave out " + option("header", False) + ".")
    if raw.header or (stated is not None and not options.get("transpose")):
        return raw.header or stated
    named = [options.get("id_column"), options.get("truth"), *(options.get("long") or ())]
    is_named = any(name in raw.names for name in named if name and is_word(name))
    found = is_named or is_header(raw.names, raw.columns, features)
    # Of a transposed file, the user may be describing the first row as saved, which has become the ids.
    is_as_saved = stated is not None and found is not None and stated == (raw.columns[0].variety == 1)
    return found if stated is None or is_as_saved else stated


def _under_header(raw: Sheet) -> Sheet:
    if not len(raw.lines):
        raise ValueError("It has a header but no samples.")
    # The ids come last, since they take longest to search.
    words = [pair for pair in zip(raw.names, raw.columns, strict=True) if is_word(pair[0])][::-1]
    is_suspect = len(set(raw.names)) > 1 < len(words) and all(cell in each.coded[1] for cell, each in words)
    if is_suspect and (again := np.logical_and.reduce([each.texts() == cell for cell, each in words])).any():
        raise ValueError(f"The header comes again in {raw.place(again)}. Delete it there.")
    names = [cell or str(position) for position, cell in enumerate(raw.names, 1)]
    return replace(raw, names=names, layout=[f"header in {raw.unit} {raw.top_line}"] if raw.top_line else [])


def _with_top_row(raw: Sheet) -> Sheet:
    columns = [stacked([Column.of([cell]), each]) for cell, each in zip(raw.names, raw.columns, strict=True)]
    names = [str(position) for position in range(1, len(columns) + 1)]
    return Sheet(names, columns, np.append(raw.top_line, raw.lines), raw.unit, ["no header"])


def _encode_in_threads(columns: list[Column]) -> None:
    """Each column keeps its codes."""
    n_cells = sum(map(len, columns))
    over_blocks(lambda start, stop: [each.encoded for each in columns[start:stop]], len(columns), n_cells)


def _refuse_other_rows(sheet: Sheet, options: ReadOptions, features: bool) -> None:
    is_explained = options.get("long") is not None or options.get("columns") is not None
    if 2 <= len(sheet.names) <= MAX_LONG_COLUMNS and not (
        is_explained or (sheet.columns[0].has_fractions and features)
    ):
        coded = [(column.coded[0], pd.Index(column.coded[1])) for column in sheet.columns]
        refuse_other_rows(CodedTable.from_columns(sheet.names, coded), features=features)
