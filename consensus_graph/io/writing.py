"""Writing tables as CSV or TSV that a spreadsheet opens safely, or as Parquet."""

import gzip
import os
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from ..support.files import FilePath, atomic_write
from .cells import arrow_texts
from .formulas import all_escaped

# Semicolons too, since spreadsheets in much of Europe split on them.
_NEED_QUOTES = b',;"\t\r\n'
_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".parquet", ".npy", ".json", ".zip", ".bz2", ".xz"}


def write_table(frame: pd.DataFrame, target: FilePath | IO[bytes], *, index: str | None = "id") -> None:
    """Write a data frame as UTF-8 text, replacing an existing file only on success.

    Text that a spreadsheet would run as a formula gets a leading apostrophe. Missing values are empty.

    Parameters
    ----------
    frame : DataFrame
    target : path or binary stream
        Names ending in ``.tsv`` or ``.tab`` get tabs and all else commas. A further ``.gz`` compresses.
    index : str or None
        The heading of the first column, which holds the index. None leaves the index out.
    """
    names = [*([] if index is None else [index]), *frame.columns]
    # As text, the id 1.0 keeps the spelling that other programs give it.
    ids = frame.index.astype(object) if frame.index.dtype.kind == "f" else frame.index
    columns = [*([] if index is None else [ids]), *(column for _, column in frame.items())]
    headings = all_escaped(pa.array(map(str, names), pa.large_string()))
    with ExitStack() as stack:
        if isinstance(target, str | os.PathLike):
            delimiter, stream = delimiter_for(target), stack.enter_context(atomic_write(target))
            if Path(target).suffix.lower() == ".gz":
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))  # type: ignore[arg-type]
        else:
            delimiter, stream = ",", target
        # As a row of its own, since pyarrow would quote every heading.
        _write_rows([headings.take([at]) for at in range(len(names))], stream, delimiter)
        _write_rows(list(map(_as_arrow, columns)), stream, delimiter)


def write_parquet(frame: pd.DataFrame, path: FilePath) -> None:
    """Write a data frame with its index as the column `id`, replacing an existing file only on success."""
    with atomic_write(path) as stream:
        frame.reset_index(names="id").to_parquet(stream, engine="pyarrow", index=False)


def delimiter_for(path: FilePath) -> str:
    """Return the delimiter that a file name calls for, or raise if it names a format that is not text."""
    suffix = Path(os.fspath(path).lower().removesuffix(".gz")).suffix
    if suffix in _OTHER_FORMATS:
        raise ValueError(f"Tables are written as text, not as {suffix}. End the name in .csv or .tsv.")
    return "\t" if suffix in {".tsv", ".tab"} else ","


def _write_rows(columns: list[pa.Array], stream: IO[bytes], delimiter: str) -> None:
    """pyarrow quotes either all text or none."""
    quoting = "needed" if any(map(_needs_quotes, columns)) else "none"
    options = csv.WriteOptions(
        include_header=False, batch_size=2**14, delimiter=delimiter, quoting_style=quoting
    )
    csv.write_csv(pa.table(columns, [""] * len(columns)), stream, options)


def _as_arrow(column: pd.Series | pd.Index) -> pa.Array:
    """Numbers as they are, and all else as the text that `str` gives."""
    if column.dtype.kind in "iuf":
        return pa.array(column.values, from_pandas=True)
    if pd.api.types.infer_dtype(column) == "string":
        return all_escaped(arrow_texts(column).combine_chunks())
    codes, distinct = pd.factorize(column)
    texts = all_escaped(pa.array(map(str, distinct.tolist()), pa.large_string()))
    return pa.DictionaryArray.from_arrays(codes, texts, mask=codes < 0)


def _needs_quotes(column: pa.Array) -> bool:
    texts = getattr(column, "dictionary", column)
    characters = bytes(texts.buffers()[2] or b"") if texts.type == pa.large_string() else b""
    return any(mark in characters for mark in _NEED_QUOTES)
