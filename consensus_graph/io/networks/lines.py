"""The rows of an edge list: without comments, titles and margins, and under its header."""

import re
from dataclasses import replace
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...support.advice import option
from ..cells import HEAD_ROWS, Column, Sheet, is_number, is_word
from ..delimited import read_rows
from ..rows import RawRows
from .headings import find_ends, is_header
from .options import NetworkOptions

_MARKS = ("#", "%")
# A mark with a word right behind it may start a name, as in #python. Those lines are judged once split.
_COMMENT = rb"(?m)^[ \t]*[#%](?:[#%\t ][^\r\n]*|\r?$)"
_ATTRIBUTES = re.compile(rb"[\s,;|]\{('.*)?\}\s*$")
_KONECT = re.compile(rb"% *(sym|asym|bip) ")
_HEAD_BYTES = 2**16
_NAME_THE_SEPARATOR = "name the separator with " + option("delimiter")


def split_text(text: bytes, delimiter: str | None, *, comments: bool = True) -> tuple[RawRows, list[str]]:
    """Split text into cells. Also return the columns' names, if the format implies them."""
    implied = ["source", "target", "weight", "time"] if _KONECT.match(text) else []
    if comments and (b"#" in text or b"%" in text):
        text = _replaced(text, _COMMENT, b"")
    head = [line for line in text[:_HEAD_BYTES].splitlines()[:HEAD_ROWS] if line.strip()]
    if head and _ATTRIBUTES.search(head[0]):
        text, implied = _attributes_as_weights(text), ["source", "target", "weight"]
    elif delimiter is None and (body := head[1:-1] or head[-1:]):
        if _mixes_blanks(head[:-1] if len(head) > HEAD_ROWS // 2 else head):
            text = text.replace(b"\t", b" ")
        elif all(re.fullmatch(rb"[^\s,;|]+ +[^\s,;|]+ +\d+(,\d+)? *", line) for line in body):
            delimiter = " "  # Any commas are decimal marks.
    return read_rows(text, delimiter, threads=True), implied


def is_two_sided(text: bytes) -> bool:
    """Recognise KONECT's bipartite networks, which number each side from 1."""
    return bool((kind := _KONECT.match(text)) and kind[1] == b"bip")


def as_sheet(rows: RawRows, text: bytes, unit: str, *, comments: bool = True) -> tuple[Sheet, dict[int, int]]:
    """The rows and columns that hold something, and the length of each odd row by its line."""
    columns, dropped = rows.columns, np.flatnonzero(rows.columns[0].is_empty)
    for column in columns[1:]:
        dropped = dropped[column.take(dropped).is_empty] if len(dropped) else dropped
    odd = {at: cells for at, cells in rows.odd.items() if "".join(cells).strip()}
    dropped = np.setdiff1d(dropped, [*odd])
    if comments and (b"#" in text or b"%" in text):
        dropped = np.union1d(dropped, _commented_out(rows))
    kept = np.delete(np.arange(len(rows.lines)), dropped)
    if not len(kept):
        raise ValueError("There is nothing in it but blank lines and comments.")
    sheet = Sheet([str(at + 1) for at in range(len(columns))], columns, rows.lines, unit, text=text)
    sheet = _taken(sheet, kept)
    margins = [at for at, each in enumerate(sheet.columns) if not each.glance and each.is_empty.all()]
    sheet = sheet.without(margins)
    width, gone = int(sheet.names[-1]) if sheet.names else 0, set(dropped.tolist())
    return sheet, {
        rows.lines[at]: len(cells)
        for at, cells in odd.items()
        if at not in gone and (len(cells) < width or "".join(cells[width:]).strip())
    }


def under_header(sheet: Sheet, odd: dict[int, int], options: NetworkOptions) -> Sheet:
    """Set the header and any titles above it apart. Without one, columns are named by position."""
    width, stated = len(sheet.columns), options.get("header")
    if width < 2:
        refuse(sheet, 0, "is no edge: it needs two nodes. If it has them, " + _NAME_THE_SEPARATOR)
    head = [row_of(sheet, at) for at in range(min(len(sheet.lines), HEAD_ROWS // 4))]
    full = (at for at, row in enumerate(head) if sheet.lines[at] not in odd and sum(map(bool, row)) > 1)
    start = next(full, 0)
    top = head[start]
    # R's write.table has no cell above the row names.
    if start and odd.get(sheet.lines[start - 1]) == width - 1 > 1 and all(map(is_word, head[start - 1][:-1])):
        is_counted = [row[0] for row in head[start : start + 2]] in (["1"], ["1", "2"])
        if is_counted or find_ends(head[start - 1]):
            start, top = start - 1, ["", *head[start - 1][:-1]]
    body = _taken(sheet, np.arange(start + 1, len(sheet.lines)))
    asked = [name for name in (*(options.get("ends") or ()), options.get("weight")) if name]
    header = stated
    if stated is None:
        # Programs for networks write comments first, or part their columns by spaces.
        is_table = not sheet.text or (sheet.lines[start] == 1 and not re.match(rb" *\w+ ", sheet.text))
        is_asked = any(is_word(name) and name in top for name in asked)
        header = is_asked or is_header(top, body.columns, is_table=is_table)
    if stated and start and not all(is_word(cell) for cell in top if cell):
        top, body, start = sheet.names, _taken(sheet, np.arange(1, len(sheet.lines))), 0
    if header is None:
        choices = option("header", True) + " or " + option("header", False)
        refuse(sheet, start, "could be a header or an edge. Say which with " + choices)
    if faulty := [line for line in odd if not header or line > sheet.lines[start]]:
        refuse(
            sheet,
            int(np.searchsorted(sheet.lines, faulty[0])),
            f"has {odd[faulty[0]]} cell(s), where most lines have {width}. Mend it, or "
            + _NAME_THE_SEPARATOR,
        )
    if not header:
        names = _commented_header(sheet)
        layout = ["header in a comment" if names else "no header"]
        return replace(sheet, names=names or sheet.names, header=bool(names), layout=layout)
    return replace(body, names=top, header=True, layout=[f"header in {sheet.unit} {sheet.lines[start]}"])


def row_of(sheet: Sheet, row: int) -> list[str]:
    """The cells of one row."""
    return [str(column.cells[row]).strip() for column in sheet.columns]


def refuse(sheet: Sheet, row: int, fault: str) -> NoReturn:
    """Raise an error that gives a row's place and its text."""
    line = sheet.lines[row]
    text = sheet.text.splitlines()[line - 1].decode() if sheet.text else ", ".join(row_of(sheet, row))
    excerpt = text[:80] + "…" * (len(text) > 80)
    raise ValueError(f"{sheet.unit.capitalize()} {line} ({excerpt!r}) " + fault + ".")


def _taken(sheet: Sheet, rows: np.ndarray) -> Sheet:
    is_tail = not len(rows) or rows[0] + len(rows) == len(sheet.lines)
    start = len(sheet.lines) - len(rows)
    columns = [Column(each.cells[start:]) if is_tail else each.take(rows) for each in sheet.columns]
    return replace(sheet, columns=columns, lines=sheet.lines[rows])


def _mixes_blanks(lines: list[bytes]) -> bool:
    """Tell whether both tabs and spaces part cells. Otherwise, spaces between tabs belong to names."""
    if any(mark in line for line in lines for mark in (b",", b";", b'"')) or b" " not in b"".join(lines):
        return False
    by_tabs, by_both = ({len(line.split(mark)) for line in lines} for mark in (b"\t", None))
    return len(by_both) == 1 < len(by_tabs) or all(re.fullmatch(rb"[-+.\deE\s]+", line) for line in lines)


def _replaced(text: bytes, pattern: bytes, replacement: bytes) -> bytes:
    """Like `re.sub`, which is many times slower on millions of lines."""
    return pc.replace_substring_regex(pa.scalar(text, pa.large_binary()), pattern, replacement).as_py()


def _attributes_as_weights(text: bytes) -> bytes:
    """Put its weight in the place of each dictionary that networkx writes behind an edge."""
    text = text.replace(b"'Weight': ", b"'weight': ")
    if b"'weight': " not in text:
        return _replaced(text, rb"[ \t,;|]\{.*\}", b"")
    text = _replaced(text, rb"\{(?:.*?, )??'weight': (?:np\.\w+\()?", b"")
    text = _replaced(text, rb"\{.*\}", b"1")
    return _replaced(text, rb"\)?(?:, ['\d][^,\n]*: .*)?\}", b"")


def _commented_out(rows: RawRows) -> np.ndarray:
    """The rows such as ``#1 2``, unless their mark is part of a name, as hashtags' is."""
    first = rows.columns[0]
    marked = np.flatnonzero(pc.or_(*(pc.starts_with(first.cells, mark) for mark in _MARKS)).to_numpy())
    if not len(marked) or len(rows.columns) < 2:
        return marked
    others = np.delete(np.arange(len(first)), marked)
    nodes = {name for column in rows.columns[:2] for name in column.take(others).coded[1]} - {""}
    are_numbers = bool(nodes) and all(map(is_number, nodes))
    has_tags = any(name.startswith(_MARKS) for name in rows.columns[1].coded[1])
    ends = zip(marked, first.take(marked).texts(), rows.columns[1].take(marked).texts(), strict=True)
    return np.array(
        [
            at
            for at, source, target in ends
            if at in rows.odd or not target or are_numbers or (source[1:] in nodes and not has_tags)
        ],
        int,
    )


def _commented_header(sheet: Sheet) -> list[str]:
    """The names in the last comment above the edges, where SNAP and numpy put them."""
    above = sheet.text[:_HEAD_BYTES].splitlines()[: sheet.lines[0] - 1]
    comment = b"\n".join(above).strip().rpartition(b"\n")[2].decode(errors="ignore").lstrip("#% \t")
    splits = (comment.split(mark) for mark in ("\t", ",", ";", None))
    names = next(([name.strip() for name in each] for each in splits if len(each) == len(sheet.names)), [])
    return names if find_ends(names) else []
