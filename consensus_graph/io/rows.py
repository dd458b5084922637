"""Finding the table among the rows of a text file or a sheet: under titles, and inside empty margins."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ..screening.names import family, names_algorithm
from ..support.advice import option
from ..support.arrays import Ints
from .cells import HEAD_ROWS, Column, Sheet, is_word, shape_of, stacked
from .formulas import unescaped
from .headers import is_header, is_id_name

_MAX_TITLE_ROWS = 30
_HEAD_CELLS = 100_000


@dataclass(frozen=True)
class RawRows:
    """All rows of a file. Those of an odd length are cut or padded in `columns`, and whole in `odd`."""

    columns: list[Column]
    odd: dict[int, list[str]]
    lines: Ints

    @classmethod
    def from_parts(cls, regular: Sequence[pa.ChunkedArray], odd: dict[int, list[str]]) -> RawRows:
        """Put the odd rows back among the others."""
        odd, n_rows = dict(sorted(odd.items())), len(odd) + len(regular[0])
        fitted = (
            Column.of(["".join(row[at : at + 1]) for row in odd.values()]) for at in range(len(regular))
        )
        columns = [stacked([above, Column(cells)]) for above, cells in zip(fitted, regular, strict=True)]
        if max(odd, default=-1) >= len(odd):
            order = np.argsort(np.append([*odd], np.delete(np.arange(n_rows), [*odd])), kind="stable")
            columns = [column.take(order) for column in columns]
        return cls(columns, odd, np.arange(1, n_rows + 1))


def cut_out_table(rows: RawRows, *, may_have_header: bool, features: bool, unit: str = "line") -> Sheet:
    """Find the table's top row, and check that a rectangle lies under it."""
    head, width = _head(rows)
    full = {at: cells[:width] for at, cells in head.items() if len(cells) >= width >= _extent(cells)}
    start = next((at for at, cells in full.items() if width == 1 or _extent(cells) > 1), min(full or head))
    start = _past_wide_titles(full, start, features) if full and may_have_header else start
    above, lacks_corner = [at for at in head if at < start], False
    if above and not (may_have_header and _heads_table(full, start, features)):
        lacks_corner = may_have_header and _lacks_corner(head[above[-1]], full, start)
        samples = (at for at in above if not _is_title(head[at], full[start]))
        start = above[-1] if lacks_corner else next(samples, start)
    for at, cells in rows.odd.items():
        if at >= start + lacks_corner and _extent(cells) and not len(cells) >= width >= _extent(cells):
            raise ValueError(
                f"Line {rows.lines[at]} has {len(cells)} cell(s), where most lines have {width}. Mend that "
                "line (NA stands for a missing value), or name the separator with "
                + option("delimiter")
                + "."
            )
    top = list(map(unescaped, head[start]))
    if may_have_header and len(top) == width == len(rows.columns) - 1 and _names_partition(full, start):
        # The cell that seemed to trail is a last column without labels.
        lacks_corner, width = True, width + 1
    names, lines = ([""] * lacks_corner + top)[:width], rows.lines[start:]
    body = [Column(column.cells[start + 1 :]) for column in rows.columns[:width]]
    return Sheet(names, body, lines[1:], unit, top_line=lines[0], header=lacks_corner or None)


def transposed(sheet: Sheet) -> Sheet:
    """Make a sheet whose columns are the rows of another."""
    first, *others = sheet.columns
    cells = stacked(others).cells.combine_chunks()
    rows = [Column.of(cells.take(np.arange(at, len(cells), len(first)))) for at in range(len(first))]
    names, lines = [sheet.names[0], *first.texts()], np.arange(len(others)) + 2
    return Sheet(names, [Column.of(sheet.names[1:]), *rows], lines, "column", top_line=1)


def _head(rows: RawRows) -> tuple[dict[int, list[str]], int]:
    """The first rows that hold something, and the table's width without separators that trail on all."""
    width, head = len(rows.columns), {}
    height = max(_MAX_TITLE_ROWS, min(HEAD_ROWS, _HEAD_CELLS // width))
    for at, row in enumerate(zip(*(each.cells[:height].to_pylist() for each in rows.columns), strict=True)):
        if _extent(cells := rows.odd.get(at, list(row))):
            head[at] = [cell.strip() for cell in cells]
    if not head:
        raise ValueError("There is no table in it: it is empty.")
    seen = max((_extent(cells) for at, cells in head.items() if at not in rows.odd), default=1)
    while width > seen and np.delete(rows.columns[width - 1].is_empty, [*rows.odd]).all():
        width -= 1
    return head, width


def _names_partition(full: dict[int, list[str]], start: int) -> bool:
    """Tell whether the first name is that of a partition, although it stands above ids."""
    top, ids = full[start], _columns_under(full, start)[0]
    is_fellow = names_algorithm(top[0]) or family(top[0]) in map(family, top[1:])
    return is_fellow and all(map(is_word, top)) and ids.variety == 1 and not ids.is_numeric and len(ids) > 1


def _extent(cells: Sequence[str]) -> int:
    """Count the cells up to the last one that holds something."""
    return next((at for at in range(len(cells), 0, -1) if cells[at - 1].strip()), 0)


def _columns_under(full: dict[int, list[str]], start: int) -> list[Column]:
    body = [cells for at, cells in full.items() if at > start]
    return [Column.of([cells[at] for cells in body]) for at in range(len(full[start]))]


def _heads_table(full: dict[int, list[str]], start: int, features: bool) -> bool:
    cells = full[start]
    return len(set(cells)) == len(cells) and bool(is_header(cells, _columns_under(full, start), features))


def _past_wide_titles(full: dict[int, list[str]], start: int, features: bool) -> int:
    """Pass over titles that fill several cells, such as ``Exported:,12 May,,``, if a clear header follows."""
    for above, at in pairwise(at for at in full if start <= at < start + _MAX_TITLE_ROWS):
        title, cells = full[above], full[at]
        if title[-1] and (is_id_name(title[0]) or not any(map(is_word, title[1:] or title))):
            break
        if all(map(is_word, cells[1:] or cells)) and _heads_table(full, at, features):
            under = _columns_under(full, at)
            over_numbers = {column.is_numeric for column in under[1:] or under if column.glance} == {True}
            is_plain = over_numbers and (len(cells) > 2 or (len(cells) == 1 and " " in title[0]))
            are_short = not any(full[row][-1] for row in full if start <= row < at)
            if (is_id_name(cells[0]) and (cells[0] or over_numbers)) or are_short or is_plain:
                return at
    return start


def _lacks_corner(cells: list[str], full: dict[int, list[str]], start: int) -> bool:
    """Recognise the header of R's ``write.table``, which has no cell above the row names."""
    ids, width = _columns_under(full, start)[0], len(full[start])
    sample = not is_word(cells[0]) if ids.is_numeric else shape_of(cells[0]) == shape_of(full[start][0])
    named = all(map(is_word, cells)) or (width > 2 and cells == list(map(str, range(1, width))))
    return len(cells) == width - 1 == len(set(cells)) and not 0 < ids.variety <= 0.5 and (named or not sample)


def _is_title(cells: list[str], sample: list[str]) -> bool:
    """Tell a title from a damaged or unlabelled first sample, where no header parts the two."""
    if not is_word(cells[0]) or shape_of(cells[0]) == shape_of(sample[0]):
        return False
    is_phrase = cells[0].startswith("#") or (" " in cells[0] and " " not in sample[0])
    return is_phrase or (_extent(cells) == 1 and not is_word(sample[0]))
