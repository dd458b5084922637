"""The fast way through large text tables in which each line is exactly one row.

Whatever looks irregular is handed back, for the csv module to read or to name the line at fault.
"""

import io
from itertools import islice

import numpy as np
import pandas as pd

from .cells import MISSING, Column, Grid, columns_of, is_number
from .headers import is_id_name
from .options import ReadOptions
from .rows import Row, find_outline
from .scanning import scan_columns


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
    if not data.endswith(b"\n") or data.endswith((b"\n\n", b"\n\r\n")):
        data = data.rstrip(b"\r\n") + b"\n"
    floats = _float_columns(outline.top, body, options) if features else set()
    found = scan_columns(
        data, len(skipped), delimiter, [at not in floats for at in range(len(body[0].cells))]
    )
    parsed = _parse_floats(data, len(skipped), delimiter, floats) if floats and found is not None else {}
    if found is None or parsed is None:
        return None
    columns = [column for _, column in sorted((found | parsed).items())]
    if len(set(map(len, columns))) > 1 or not all(extra.is_empty().all() for extra in columns[width:]):
        return None
    lines = np.arange(body[0].line - 1, body[0].line + len(columns[0]))
    lines[0] = head[outline.start].line
    return Grid(outline.top, columns[:width], lines, outline.header)


def _float_columns(top: list[str], body: list[Row], options: ReadOptions) -> set[int]:
    """Find the columns that are plainly measurements, whose exact spelling does not matter."""
    if options.get("decimal") == ",":
        return set()
    kept_as_text = {options.get("id_column"), options.get("truth")}
    has_numbers = any(map(is_number, top))
    samples = columns_of([row.cells[: len(top)] for row in body[:20]], len(top))

    def is_plain(position: int, name: str, sample: Column) -> bool:
        may_be_ids = is_id_name(name) and (bool(name) or position == 0)
        if may_be_ids or {name, str(position + 1)} & kept_as_text or "," in "".join([name, *sample.glance]):
            return False
        return sample.has_fractions and (name in MISSING or is_number(name) or not has_numbers)

    return {at for at, pair in enumerate(zip(top, samples, strict=True)) if is_plain(at, *pair)}


def _parse_floats(data: bytes, start: int, delimiter: str, positions: set[int]) -> dict[int, Column] | None:
    stream = io.BytesIO(data)
    stream.seek(start)
    try:
        frame = pd.read_csv(
            stream,
            sep=delimiter,
            header=None,
            usecols=sorted(positions),
            dtype=np.float64,
            skipinitialspace=True,
            skip_blank_lines=False,
            na_values=list(MISSING),
            keep_default_na=False,
        )
    except ValueError:
        return None
    rows = np.arange(len(frame))
    return {at: Column(rows, floats.to_numpy()) for at, floats in frame.items()}
