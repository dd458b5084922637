"""Reading delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import charset_normalizer

from .cells import Grid, is_word
from .options import ReadOptions
from .rows import HEAD_ROWS, Row, grid_from_rows

# Below this size, the csv module has finished before numba has started.
_LARGE_BYTES = 2_000_000
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# Commas come after tabs and semicolons, between which they may be decimal marks.
_DELIMITERS = "\t;,|"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?(?=[\r\n])')


def read_delimited(data: bytes, options: ReadOptions, *, features: bool) -> Grid:
    """Read the bytes of a text file."""
    data = _as_utf8(data, options.get("encoding"))
    delimiter = options.get("delimiter")
    if hint := _EXCEL_HINT.match(data):
        data, delimiter = data[hint.end() :], delimiter or hint[1].decode()
    delimiter = _DELIMITER_NAMES.get(delimiter, delimiter) if delimiter else _find_delimiter(data)
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n':
        raise ValueError(f"The delimiter must be one plain character, 'tab' or 'space', not {delimiter!r}.")
    rows = _rows(data, delimiter)
    head = list(islice(rows, HEAD_ROWS))
    if len(data) >= _LARGE_BYTES and len(head) == HEAD_ROWS and not options.get("transpose"):
        from .regular import read_regular

        if grid := read_regular(data, delimiter, head, options, features=features):
            return grid
    return grid_from_rows([*head, *rows], options, features=features)


def _as_utf8(data: bytes, encoding: str | None) -> bytes:
    if encoding is None and data.isascii() and b"\0" not in data:
        return data
    if encoding is None:
        # Every encoding that fits is kept, since scores for "mess" mean little on ids and numbers.
        fits = charset_normalizer.from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
        )
        names = [name for match in fits for name in match.could_be_from_charset]
        encoding = min(names, key=_ENCODINGS.index, default="utf_8")
    try:
        data = data.decode(encoding).removeprefix("\ufeff").encode()
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"It cannot be read as text ({error}). Name the right one with encoding=.") from None
    if b"\0" in data:
        raise ValueError("It is neither text nor a known table format. If it is text, pass encoding=.")
    return data


def _find_delimiter(data: bytes) -> str:
    """Choose the mark that gives the most rows one width. Rows that none fits are titles, or damaged."""

    def agreement(delimiter: str) -> float:
        try:
            rows = islice(_rows(data, delimiter, check_quotes=False), HEAD_ROWS)
            lengths = [len(row.cells) for row in rows if row.cells]
        except ValueError:
            return 0
        widths = Counter(length for length in lengths if length > 1)
        return max(widths.values()) / len(lengths) if widths.total() > len(lengths) / 2 else 0

    scores = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    return " " if not scores[best] and agreement(" ") and not _is_one_column_of_phrases(data) else best


def _is_one_column_of_phrases(data: bytes) -> bool:
    """Recognise labels such as ``Cluster 1`` or ``T cell`` by the word that they all share."""
    rows = [row.cells for row in islice(_rows(data, " ", check_quotes=False), 1, HEAD_ROWS) if row.cells]
    if len(rows) < 2 or any(len(cells) != 2 for cells in rows):
        return False
    return any(len(set(words)) == 1 and is_word(words[0]) for words in zip(*rows, strict=True))


def _rows(data: bytes, delimiter: str, *, check_quotes: bool = True) -> Iterator[Row]:
    text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")
    reader = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if check_quotes and reader.line_num > line and _swallows_rows(cells, delimiter):
                raise csv.Error("a quotation mark is not closed")
            yield Row(line, [] if len(cells) == 1 and not cells[0].strip() else cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Line {line} cannot be read: {error}. Check its quotes and separators.") from None


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    later_lines = (line for cell in cells for line in cell.splitlines()[1:])
    return any(line.count(delimiter) >= len(cells) - 1 for line in later_lines)
