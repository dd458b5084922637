"""Finding the table among the rows of a text file or a sheet: under titles, and inside empty margins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from .cells import Column, Grid, columns_of, is_word, shape_of
from .headers import is_header, is_id_name
from .options import ReadOptions

HEAD_ROWS = 200
_MAX_TITLE_ROWS = 30


class Row(NamedTuple):
    """The cells of one row, and its line in the file."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Outline:
    """Where a table starts among some rows, and its top row, which is as wide as the table."""

    start: int
    top: list[str]
    header: bool | None = None


def grid_from_rows(rows: Sequence[Row], options: ReadOptions, *, features: bool, unit: str = "line") -> Grid:
    """Cut the table out of rows, and check that it is a rectangle."""
    outline = find_outline(rows, options, features=features)
    width = len(outline.top)
    # In a single column, an empty line may be a missing label.
    body = [row for row in rows[outline.start + 1 :] if row.cells or width == 1]
    cells = [row.cells if len(row.cells) == width else _fitted(row, width) for row in body]
    if options.get("transpose"):
        return transposed([outline.top, *(row for row in cells if _extent(row))])
    lines = [rows[outline.start].line, *(row.line for row in body)]
    return Grid(outline.top, columns_of(cells, width), lines, outline.header, unit)


def transposed(rows: Sequence[Sequence[str]]) -> Grid:
    """Make a grid whose columns are the given rows."""
    columns = [Column.from_cells(row[1:]) for row in rows]
    return Grid([row[0].strip() for row in rows], columns, range(1, len(rows[0]) + 1), unit="column")


def find_outline(rows: Sequence[Row], options: ReadOptions, *, features: bool) -> Outline:
    """Find the top row of the table."""
    width = _table_width(rows)
    head = {
        position: [cell.strip() for cell in row.cells]
        for position, row in enumerate(rows[:HEAD_ROWS])
        if _extent(row.cells)
    }
    full = {at: cells[:width] for at, cells in head.items() if len(cells) >= width >= _extent(cells)}
    start = next((at for at, cells in full.items() if width == 1 or _extent(cells) > 1), min(full, default=0))
    headed = options.get("header") is not False
    if full and headed:
        start = _past_wide_titles(full, start, features)
    above = [position for position in head if position < start]
    if above and not (headed and _heads_table(full, start, features)):
        if headed and _lacks_corner(head[above[-1]], full, start):
            return Outline(above[-1], ["", *head[above[-1]][: width - 1]], header=True)
        start = next((at for at in above if not _is_title(head[at], full[start])), start)
    return Outline(start, [cell.strip() for cell in _fitted(rows[start], width)])


def _table_width(rows: Sequence[Row]) -> int:
    """Take the length that most rows have, less the separators that trail on all of them."""
    filled = [row.cells for row in rows if row.cells and (row.cells[-1] or _extent(row.cells))]
    lengths = Counter(map(len, filled))
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    width = 0
    for cells in filled:
        if len(cells) == usual and (width := max(width, _extent(cells))) == usual:
            break
    if not width:
        raise ValueError("There is no table in it: it is empty.")
    return width


def _extent(cells: Sequence[str]) -> int:
    """Count the cells up to the last one that holds something."""
    extent = len(cells)
    while extent and not cells[extent - 1].strip():
        extent -= 1
    return extent


def _fitted(row: Row, width: int) -> list[str]:
    extent = _extent(row.cells)
    if not extent:
        return [""] * width
    if len(row.cells) < width or extent > width:
        raise ValueError(
            f"Line {row.line} has {len(row.cells)} cell(s), where most lines have {width}. Mend that line "
            "(NA stands for a missing value), or name the separator with delimiter=."
        )
    return row.cells[:width]


def _columns_under(full: dict[int, list[str]], start: int) -> list[Column]:
    return columns_of([cells for at, cells in full.items() if at > start], len(full[start]))


def _heads_table(full: dict[int, list[str]], start: int, features: bool) -> bool:
    cells = full[start]
    return len(set(cells)) == len(cells) and bool(
        is_header(cells, _columns_under(full, start), features=features)
    )


def _past_wide_titles(full: dict[int, list[str]], start: int, features: bool) -> int:
    """Pass over titles that fill several cells, such as ``Exported:,12 May,,``, if a clear header follows."""
    previous = full[start]
    for position in [at for at in full if start < at < start + _MAX_TITLE_ROWS]:
        cells = full[position]
        if previous[-1] and not any(map(is_word, previous[1:] or previous)):
            break
        if all(map(is_word, cells[1:] or cells)) and _heads_table(full, position, features):
            over_numbers = all(column.is_numeric for column in _columns_under(full, position)[1:])
            if len(cells) == 1:
                over_numbers = " " in previous[0] and _columns_under(full, position)[0].is_numeric
            if is_id_name(cells[0]) or not previous[-1] or (over_numbers and len(cells) != 2):
                return position
        previous = cells
    return start


def _lacks_corner(cells: list[str], full: dict[int, list[str]], start: int) -> bool:
    """Recognise the header of R's ``write.table``, which has no cell above the row names."""
    ids = _columns_under(full, start)[0].below(full[start][0])
    width = len(full[start])
    sample = not is_word(cells[0]) if ids.is_numeric else shape_of(cells[0]) == shape_of(full[start][0])
    named = all(map(is_word, cells)) or (width > 2 and cells == list(map(str, range(1, width))))
    return len(cells) == width - 1 == len(set(cells)) and ids.variety > 0.5 and (named or not sample)


def _is_title(cells: list[str], sample: list[str]) -> bool:
    """Tell a title from a damaged or unlabelled first sample, where no header parts the two."""
    if cells[0].startswith("#"):
        return True
    if not is_word(cells[0]) or shape_of(cells[0]) == shape_of(sample[0]):
        return False
    if " " in cells[0] and " " not in sample[0]:
        return True
    return _extent(cells) == 1 and not is_word(sample[0])
