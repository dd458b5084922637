"""Opening a source and reading its cells, whichever format its first bytes announce."""

import gzip
import io
import os
import sys
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any

import numpy as np
import pandas as pd

from ..support.checks import require_module
from .cells import Column, Grid, as_text
from .delimited import read_delimited
from .files import FilePath
from .headers import is_id_name
from .options import ReadOptions
from .rows import Row, grid_from_rows, transposed

Source = FilePath | IO[bytes] | IO[str]


def source_name(source: Source) -> str:
    """Name a source for use in messages."""
    name = (
        os.fspath(source) if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "input"))
    )
    return "standard input" if name in ("-", "<stdin>") else name


def read_grid(source: Source, options: ReadOptions, *, features: bool) -> Grid:
    """Read the cells of one source."""
    data = _load(source)
    if isinstance(data, str):
        return read_delimited(data.encode(), {**options, "encoding": "utf-8"}, features=features)
    if data.startswith(b"\x1f\x8b"):
        data = _decompress(data)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return grid_from_rows(
            _workbook_rows(data, options.get("sheet")), options, features=features, unit="row"
        )
    if data.startswith(b"PAR1") and b"\0" in data:
        return _parquet_grid(data, options, features)
    if data.startswith(b"\x93NUMPY"):
        return _array_grid(data, options, features)
    return read_delimited(data, options, features=features)


def _load(source: Source) -> bytes | str:
    if isinstance(source, str | os.PathLike):
        return sys.stdin.buffer.read() if source == "-" else Path(source).expanduser().read_bytes()
    return source.read()


def _decompress(data: bytes) -> bytes:
    try:
        return gzip.decompress(data)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"The gzip data is damaged or cut short: {error}.") from None


def _workbook_rows(data: bytes, sheet: str | None) -> list[Row]:
    calamine = require_module("python_calamine", "Reading a workbook", "files")
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [name for name in book.sheet_names if sheet in (None, name)]
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except calamine.CalamineError as error:
        raise ValueError(f"It cannot be read as a workbook: {error}.") from None
    filled = [cells for cells in sheets if cells.start is not None]
    if len(filled) > 1 or not sheets:
        raise ValueError(f"Its sheets are {', '.join(map(repr, book.sheet_names))}. Choose one with sheet=.")
    rows = filled[0].to_python(skip_empty_area=False) if filled else []
    return [Row(line, list(map(as_text, values))) for line, values in enumerate(rows, 1)]


def _parquet_grid(data: bytes, options: ReadOptions, features: bool) -> Grid:
    arrow, parquet = (
        require_module(name, "Reading Parquet", "files") for name in ("pyarrow", "pyarrow.parquet")
    )
    try:
        frame = parquet.ParquetFile(arrow.BufferReader(data)).read().to_pandas(integer_object_nulls=True)
    except (arrow.ArrowException, OSError, KeyError) as error:
        raise ValueError(f"It cannot be read as Parquet: {error}") from None
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    names = [as_text(name).strip() for name in frame.columns]
    as_typed = (options.get("id_column"), options.get("truth"))
    parsed = features and not options.get("transpose")
    columns = [
        _typed_column(series, parsed and name not in as_typed and not is_id_name(name))
        for name, (_, series) in zip(names, frame.items(), strict=True)
    ]
    if not len(frame) or not columns:
        raise ValueError("There is no table in it: it is empty.")
    if options.get("transpose"):
        return transposed([names, *zip(*(column.cells() for column in columns), strict=True)])
    return Grid(names, columns, range(len(frame) + 1), header=True, unit="row")


def _array_grid(data: bytes, options: ReadOptions, features: bool) -> Grid:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise ValueError(f"It cannot be read as an array of numbers or strings: {error}") from None
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind not in "biufSU":
        raise ValueError(f"It holds a {array.dtype} array of shape {array.shape}, which is not a table.")
    array = array.reshape(len(array), -1).astype(array.dtype.newbyteorder("="), copy=False)
    array = array.T if options.get("transpose") else array
    names = [str(position + 1) for position in range(array.shape[1])]
    columns = [
        _typed_column(values, features and name != options.get("truth"))
        for name, values in zip(names, array.T, strict=True)
    ]
    return Grid(names, columns, range(len(array) + 1), header=True, unit="row", is_array=True)


def _typed_column(values: Any, parsed: bool) -> Column:
    if parsed and values.dtype.kind == "f":
        return Column.from_floats(pd.Series(values).to_numpy(dtype=np.float64, na_value=np.nan))
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # lists and records have no hash, but are no reason to refuse the other columns
        return Column.from_cells(list(map(str, values)))
    spelled = Column.from_cells([as_text(value) for value in distinct.tolist()])
    return Column(spelled.codes[codes], spelled.values)
