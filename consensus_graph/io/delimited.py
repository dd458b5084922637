"""Reading delimited text. pyarrow parses it, and every cell stays text."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ..support.advice import option
from ..support.checks import warn
from .cells import HEAD_ROWS, arrow_stream, is_word
from .rows import RawRows

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Commas come after tabs and semicolons, between which they may be decimal marks.
_DELIMITERS = "\t;,|"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?(?=[\r\n])')
_HEAD = re.compile(rb"(?:[\r\n]*+[^\r\n]++){,%d}" % HEAD_ROWS)
_QUOTED = rb'"(?:[^"]++|"")*+'


def as_utf8(data: bytes, encoding: str | None, name: str) -> bytes:
    """Decode the file called `name`, and say so if its encoding had to be assumed."""
    if is_assumed := encoding is None and not data.isascii():
        import charset_normalizer

        # Every encoding that fits is kept, since scores for "mess" mean little on ids and numbers.
        fits = charset_normalizer.from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
        )
        names = [each for match in fits for each in match.could_be_from_charset]
        encoding = min(names, key=_ENCODINGS.index, default="utf_8")
    try:
        data = data.decode(encoding).removeprefix("\ufeff").encode() if encoding else data
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"It cannot be read as text ({error}). Name its encoding with " + option("encoding") + "."
        ) from None
    if b"\0" in data:
        raise ValueError(
            "It is neither text nor a known table format. If it is text, name its encoding, as in "
            + option("encoding", "utf_16_le")
            + "."
        )
    if is_assumed and encoding == "cp1252":
        example = next(re.finditer(rb"[\x80-\xff][\w\x80-\xff]*", data))[0].decode()[:20]
        warn(
            f"{name} is not Unicode, so Windows-1252 was assumed, which gives text such as {example!r}. "
            "If that is wrong, name the right one, as in "
            + option("encoding", "cp1251")
            + " or "
            + option("encoding", "shift_jis")
            + "."
        )
    return data


def read_rows(data: bytes, delimiter: str | None, threads: bool) -> RawRows:
    """Split UTF-8 text into cells."""
    if hint := _EXCEL_HINT.match(data):
        data, delimiter = data[hint.end() :], delimiter or hint[1].decode()
    data = data if data.endswith(b"\n") else data + b"\n"
    head = next(_HEAD.finditer(data))[0]
    lines = re.sub(rb'(?<![^\s,;|])%b"' % _QUOTED, b"0", head).splitlines()  # Quoted marks part nothing.
    delimiter = _DELIMITER_NAMES.get(delimiter, delimiter) if delimiter else _find_delimiter(lines)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise ValueError(f"The delimiter must be one plain character, 'tab' or 'space', not {delimiter!r}.")
    widths, block_size = _widths(lines, delimiter), max(2**21, 2 * len(head))
    # Between single spaces, a cell may be empty. Only where that gives uneven rows are spaces padding.
    if delimiter != " " or len(widths) > 1:
        data = _unpadded(data, delimiter)
        widths = _widths(_unpadded(b"\n".join(lines), delimiter).splitlines(), delimiter)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    if threads and len(widths) == 1:
        # Threads cut the text at any line break, and cannot number odd rows. Most files have neither trap.
        with suppress(pa.ArrowInvalid):
            table, _ = _parse(data, delimiter, width, block_size, threads=True)
            if not _has_broken_cells(data, table.num_rows):
                return RawRows.from_parts(table.columns, {})
    try:
        table, odd = _parse(data, delimiter, width, block_size)
    except pa.ArrowInvalid as error:
        _refuse_open_quote(data, delimiter)
        raise ValueError(f"It cannot be read as a table: {error}.") from None
    rows = RawRows.from_parts(table.columns, _split(odd, delimiter, block_size))
    if _has_broken_cells(data, len(rows.lines)):
        _refuse_open_quote(data, delimiter)
        breaks = sum(pc.count_substring(column.cells, "\n").to_numpy() for column in rows.columns)
        rows.lines[1:] += np.cumsum(breaks)[:-1]
    return rows


def _has_broken_cells(data: bytes, n_rows: int) -> bool:
    """Whether quoted cells may hold line breaks."""
    return b'"' in data and data.count(b"\n") != n_rows


def _split(odd: list[Any], delimiter: str, block_size: int) -> dict[int, list[str]]:
    """The cells of each row that was set aside, by its position."""
    cells: dict[int, list[str]] = {}
    for width in {row.actual_columns for row in odd}:
        alike = {row.number - 1: row.text + "\n" for row in odd if row.actual_columns == width}
        table, _ = _parse("".join(alike.values()).encode(), delimiter, width, block_size)
        cells |= {at: [*row.values()] for at, row in zip(alike, table.to_pylist(), strict=True)}
    return cells


def _parse(
    data: bytes, delimiter: str, width: int, block_size: int, threads: bool = False
) -> tuple[pa.Table, list[Any]]:
    """The rows that have `width` cells, blank lines included, and pyarrow's records of the others."""
    names, odd = list(map(str, range(width))), list[Any]()

    def set_aside(row: Any) -> str:
        odd.append(row)
        return "skip"

    parsing = csv.ParseOptions(
        delimiter=delimiter,
        newlines_in_values=not threads,
        ignore_empty_lines=False,
        invalid_row_handler=None if threads else set_aside,
    )
    reading = csv.ReadOptions(column_names=names, block_size=block_size, use_threads=threads)
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    return csv.read_csv(arrow_stream(data), reading, parsing, as_text), odd


def _unpadded(data: bytes, delimiter: str) -> bytes:
    """Drop the spaces in front of cells, where they would hide a quote or pass for empty cells."""
    signs = (b"  ", b"\n ", b"\r ") if delimiter == " " else (b' "',) * (b'"' in data and b" " in data)
    if not any(sign in data for sign in signs) and not data.startswith(b" "):
        return data
    return re.sub(rb'(?<![^\r\n%b])(?: *+(%b")| +)' % (re.escape(delimiter).encode(), _QUOTED), rb"\1", data)


def _widths(lines: list[bytes], delimiter: str | None) -> Counter[int]:
    """Count the lines of each number of cells, without the blank ones. None stands for runs of spaces."""
    mark = None if delimiter is None else delimiter.encode()
    return Counter(len(line.split(mark)) for line in lines if line.strip(b" " + (mark or b"")))


def _find_delimiter(lines: list[bytes]) -> str:
    """Choose the mark that gives the most rows one width. Rows that none fits are titles, or damaged."""

    def agreement(delimiter: str | None) -> float:
        widths = _widths(lines, delimiter)
        n_rows, _ = widths.total(), widths.pop(1, 0)
        return max(widths.values()) / n_rows if widths.total() > n_rows / 2 else 0

    if agreement(best := max(_DELIMITERS, key=agreement)) or not agreement(None):
        return best
    # Labels such as "Cluster 1" or "T cell" are one column, and share a word.
    words = [line.decode().split() for line in lines if line.strip()][1:]
    are_pairs = len(words) > 1 and all(len(each) == 2 for each in words)
    shared = (len(set(side)) == 1 and is_word(side[0]) for side in zip(*words, strict=True))
    return best if are_pairs and any(shared) else " "


def _refuse_open_quote(data: bytes, delimiter: str) -> None:
    """Raise if a quoted cell runs on to the end of the file, or into the middle of a later line."""
    ends = rb"\r\n" + re.escape(delimiter).encode()
    for cell in re.finditer(rb'(?<![^%b])%b(?:"( *[%b])?)?' % (ends, _QUOTED, ends), data):
        if not cell[1] and b"\n" in cell[0]:
            line = len(data[: cell.start() + 1].splitlines())
            raise ValueError(f"Line {line} has a quotation mark that is not closed. Close it, or delete it.")
