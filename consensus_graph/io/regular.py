"""The fast way through long text tables in which each line is exactly one row.

pandas parses them, with its guessing of types turned off. Whatever looks irregular is handed back, for the
csv module to read or to name the line at fault.
"""

import io
from itertools import islice

import numpy as np
import pandas as pd

from consensus_graph.io.cells import MISSING, Column, Grid, columns_of, is_number
from consensus_graph.io.headers import is_id_name
from consensus_graph.io.options import ReadOptions
from consensus_graph.io.rows import Row, find_outline

# Eight bytes hash as one integer, with no Python string for each cell. The dtype "category" would be as
# quick, but pandas 3.1 merges 1.1 with 1.10 in it.
_SHORT_TEXT = "S8"
_SHORT_BYTES = 8


def read_regular(
    data: bytes, delimiter: str, head: list[Row], options: ReadOptions, *, features: bool
) -> Grid | None:
    """Read the table whose first rows are `head`, or return None if it is not regular."""
    outline = find_outline(head, options, features=features)
    body, width = head[outline.start + 1 :], len(outline.top)
    if not body or any(len(row.cells) != len(body[0].cells) or len(row.cells) < width for row in body):
        return None
    skipped = b"".join(islice(io.BytesIO(data), body[0].line - 1))
    if len(skipped.splitlines()) != body[0].line - 1:
        return None
    text = memoryview(data)[len(skipped) : _end_of_text(data)]
    samples = columns_of([row.cells for row in body], len(body[0].cells))
    columns = _parse(data, len(skipped), delimiter, _dtypes(outline.top, samples, options, features))
    if not columns or not _is_rectangle(text, delimiter, columns, quoted=b'"' in data):
        return None
    if not all(extra.is_empty().all() for extra in columns[width:]):
        return None
    lines = np.arange(body[0].line - 1, body[0].line + len(columns[0]))
    lines[0] = head[outline.start].line
    return Grid(outline.top, columns[:width], lines, outline.header)


def _end_of_text(data: bytes) -> int:
    tail = data[-1024:]
    return len(data) - len(tail) + len(tail.rstrip(b"\r\n"))


def _dtypes(top: list[str], samples: list[Column], options: ReadOptions, features: bool) -> list[str]:
    """Choose the fastest dtype for each column that keeps what matters of its text."""
    dtypes = [
        _SHORT_TEXT if max(map(len, sample.values)) < _SHORT_BYTES and sample.variety < 1 else "object"
        for sample in samples
    ]
    if not features or options.get("decimal") == ",":
        return dtypes
    kept_as_text = {options.get("id_column"), options.get("truth")}
    has_numbers = any(map(is_number, top))
    for position, (name, sample) in enumerate(zip(top, samples, strict=False)):
        may_be_ids = is_id_name(name) and (bool(name) or position == 0)
        if may_be_ids or {name, str(position + 1)} & kept_as_text or "," in "".join([name, *sample.glance]):
            continue
        if sample.has_fractions and (name in MISSING or is_number(name) or not has_numbers):
            dtypes[position] = "float64"
    return dtypes


def _parse(data: bytes, start: int, delimiter: str, dtypes: list[str]) -> list[Column] | None:
    stream = io.BytesIO(data)
    stream.seek(start)
    floats = {position: list(MISSING) for position, dtype in enumerate(dtypes) if dtype == "float64"}
    try:
        frame = pd.read_csv(
            stream,
            sep=delimiter,
            header=None,
            dtype=dict(enumerate(dtypes)),
            skipinitialspace=True,
            na_filter=bool(floats),
            na_values=floats,
            keep_default_na=False,
        )
    except ValueError:
        return None
    if frame.shape[1] != len(dtypes):
        return None
    try:
        return [_column(cells.to_numpy(), dtypes[position]) for position, cells in frame.items()]
    except OverflowError:
        return _parse(data, start, delimiter, ["object" if each == _SHORT_TEXT else each for each in dtypes])


def _column(cells: np.ndarray, dtype: str) -> Column:
    if dtype != _SHORT_TEXT:
        return Column.from_floats(cells) if dtype == "float64" else Column.from_cells(cells)
    codes, distinct = pd.factorize(
        np.ascontiguousarray(cells, dtype=_SHORT_TEXT).view(np.uint64), size_hint=64
    )
    texts = distinct.view(_SHORT_TEXT).tolist()
    if max(map(len, texts)) == _SHORT_BYTES:
        raise OverflowError("a cell may have been cut short")
    values = np.array([text.decode() for text in texts], dtype=object)
    return Column.from_codes(codes.astype(np.min_scalar_type(-len(values))), values)


def _is_rectangle(text: memoryview, delimiter: str, columns: list[Column], *, quoted: bool) -> bool:
    """Account for every line and separator, since pandas pads short rows without a word."""
    n_rows = len(columns[0])
    inside = sum(_count_inside(column, delimiter) for column in columns) if quoted else 0
    return _count(text, "\n") == n_rows - 1 and _count(text, delimiter) - inside == n_rows * (
        len(columns) - 1
    )


def _count(text: memoryview, mark: str) -> int:
    """Count a character several times faster than `bytes.count`, in blocks that stay in the cache."""
    codes, block = np.frombuffer(text, np.uint8), 1 << 18
    return sum(
        int(np.count_nonzero(codes[at : at + block] == ord(mark))) for at in range(0, len(codes), block)
    )


def _count_inside(column: Column, mark: str) -> int:
    if column.is_parsed or mark not in "".join(column.values.tolist()):
        return 0
    return "".join(column.cells().tolist()).count(mark)
