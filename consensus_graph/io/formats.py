"""Opening a source and reading its cells, whichever format its first bytes announce."""

import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from ..support.advice import message_of, option
from ..support.checks import require_module
from ..support.files import FilePath
from . import h5ad
from .cells import Column, Sheet, arrow_stream, as_text, typed_column
from .delimited import as_utf8, read_rows
from .obs_sheets import Embeddings, obs_sheet
from .options import ReadOptions, refuse_unused
from .rows import RawRows, cut_out_table
from .sheets import settled

type Source = FilePath | IO[bytes] | IO[str]


def source_name(source: Source) -> str:
    """Name a source for use in messages."""
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else getattr(source, "name", "input")
    return "standard input" if name in ("-", "<stdin>") else str(name)


@contextmanager
def naming_source(name: str) -> Iterator[None]:
    """Put a source's name in front of any complaint about it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: " + message_of(error)) from None


def read_sheet(
    source: Source, options: ReadOptions, wanted: Embeddings, *, features: bool, alone: bool, threads: bool
) -> tuple[Sheet, set[str]]:
    """Read one source. Also return which of the options for some formats apply to it."""
    with opened(source) as data:
        if not isinstance(data, bytes | str):
            return obs_sheet(data, options, wanted, features=features, alone=alone), {"id_column", "obsm"}
    used = {"header", "id_column", "long"}
    cut_out = partial(cut_out_table, may_have_header=options.get("header") is not False, features=features)
    is_decoded, data = isinstance(data, str), data.encode() if isinstance(data, str) else data
    if data.startswith(b"\x93NUMPY"):
        return _array_sheet(data, options.get("transpose", False)), set()
    if starts_as_parquet(data):
        raw = parquet_sheet(data)
    elif starts_as_workbook(data):
        raw, used = cut_out(workbook_rows(data, options.get("sheet")), unit="row"), used | {"sheet"}
    else:
        text = as_utf8(data, "utf_8" if is_decoded else options.get("encoding"), source_name(source))
        raw = replace(cut_out(read_rows(text, options.get("delimiter"), threads)), text=text)
        used |= {"delimiter"} if is_decoded else {"delimiter", "encoding"}
    if alone:
        refuse_unused(options, used)
    return settled(raw, options, features=features, alone=alone), used


@contextmanager
def opened(source: Source) -> Iterator[bytes | str | IO[bytes]]:
    """The content of a source, or a stream if it is HDF5, of which only a small part is needed."""
    if source != "-" and isinstance(source, str | os.PathLike):
        with Path(source).expanduser().open("rb") as file, opened(file) as content:
            yield content
        return
    stream: Any = sys.stdin.buffer if source == "-" else source
    if isinstance(stream, io.BufferedIOBase | io.RawIOBase) and stream.seekable():
        start, head = stream.tell(), stream.read(len(h5ad.SIGNATURE))
        stream.seek(start)
        if (start, head) == (0, h5ad.SIGNATURE):
            yield cast(IO[bytes], stream)
            return
    data = _unzipped(stream.read())
    yield io.BytesIO(data) if isinstance(data, bytes) and data.startswith(h5ad.SIGNATURE) else data


def _unzipped(data: bytes | str) -> bytes | str:
    try:
        return gzip.decompress(data) if isinstance(data, bytes) and data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"The gzip data is damaged or cut short: {error}.") from None


def starts_as_workbook(data: bytes) -> bool:
    """Whether it is a zip file, as .xlsx and .ods are, or has the container of .xls."""
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def workbook_rows(data: bytes, name: str | None) -> RawRows:
    """The cells of the sheet with that name, or of the only one that has any."""
    calamine = require_module("python_calamine", "Reading a workbook", "files")
    is_ods = b"opendocument" in data[:100]  # for which calamine cannot tell merged cells
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(each, load_merged_cells=not is_ods) for each in book.sheet_names]
    except calamine.CalamineError as error:
        raise ValueError(f"It cannot be read as a workbook: {error}.") from None
    if not (sheets := [sheet for sheet in sheets if sheet.start is not None]):
        raise ValueError("There is no table in it: it is empty.")
    if len(chosen := [sheet for sheet in sheets if name in (None, sheet.name)]) != 1:
        names = [sheet.name for sheet in sheets]
        raise ValueError(
            f"Its sheets with cells are {str(names)[1:-1]}. Choose one with "
            + option("sheet", names[0])
            + "."
        )
    cells = np.frompyfunc(as_text, 1, 1)(np.array(chosen[0].to_python(skip_empty_area=False), object))
    for (top, left), (bottom, right) in chosen[0].merged_cell_ranges or ():
        # A merged value stands in its first cell only. One that is alone in its row is a title.
        if (block := cells[top : bottom + 1, left : right + 1]).size and np.count_nonzero(cells[top]) > 1:
            block[:] = block[0, 0]
    return RawRows.from_parts([Column.of(column).cells for column in cells.T], {})


def is_parquet(source: FilePath) -> bool:
    """Whether it is a Parquet file, or a folder, which is taken to hold some."""
    path = Path(source).expanduser()
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as stream:
        return starts_as_parquet(stream.read(2**16))


def starts_as_parquet(data: bytes) -> bool:
    """A text may begin with the same letters, but has no zero byte."""
    return data.startswith(b"PAR1") and b"\0" in data


@contextmanager
def reading_parquet() -> Iterator[None]:
    """Turn pyarrow's many complaints about a damaged file into one."""
    try:
        yield
    except FileNotFoundError, PermissionError:
        raise
    except (pa.ArrowException, OSError, KeyError) as error:
        raise ValueError(f"It cannot be read as Parquet: {error}") from None


def parquet_sheet(data: bytes) -> Sheet:
    """The table in a Parquet file, with any saved index as its first column."""
    from pyarrow import parquet

    with reading_parquet():
        table = parquet.ParquetFile(arrow_stream(data)).read()
        staying_in_arrow = {each: pd.ArrowDtype(each) for each in (pa.string(), pa.large_string())}
        frame = table.to_pandas(integer_object_nulls=True, types_mapper=staying_in_arrow.get)
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    if frame.empty:
        raise ValueError("There is no table in it: it is empty.")
    columns = [typed_column(series) for _, series in frame.items()]
    names = [as_text(name).strip() for name in frame]
    return Sheet(names, columns, np.arange(len(frame)) + 1, "row", header=True)


def _array_sheet(data: bytes, transpose: bool) -> Sheet:
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, EOFError, SyntaxError, TokenError) as error:
        raise ValueError(f"It cannot be read as an array of numbers or strings: {error}") from None
    if array.ndim not in (1, 2) or not array.size or array.dtype.kind not in "biufSU":
        raise ValueError(f"It holds a {array.dtype} array of shape {array.shape}, which is not a table.")
    array = array.reshape(len(array), -1).astype(array.dtype.newbyteorder("="), copy=False)
    columns = list(map(typed_column, array if transpose else array.T))
    names = [str(position) for position in range(1, len(columns) + 1)]
    return Sheet(names, columns, np.arange(len(columns[0])) + 1, "row", ["no ids"])
