"""Reading tables of labels or features from files as people really save them."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, Unpack

import pandas as pd

from ..support.threads import threads
from . import values
from .formats import Source, read_grid, source_name
from .joining import join
from .options import ReadOptions
from .sheets import Sheet, listed, sheet_from_grid


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` found.

    Attributes
    ----------
    frame : DataFrame of shape (n_samples, n_columns)
        The partitions or features, without the truth column.
    truth : Series or None
        The truth column, on the same index.
    summary : str
        One line that says what was read, and how.
    """

    frame: pd.DataFrame
    truth: pd.Series | None
    summary: str


def read_labels(source: Source | Sequence[Source], **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a table with a row for each sample and a column for each partition.

    Parameters
    ----------
    source : path, open file, or a list of them
    **options
        See `read_table`, which also returns the truth column.

    Returns
    -------
    DataFrame of shape (n_samples, n_partitions)
        Categorical columns, indexed by sample id, with NaN for a missing label.

    Examples
    --------
    >>> from io import StringIO
    >>> read_labels(StringIO("id;ward;leiden\\n007;1,0;T\\n008;1;NA\\n")).to_dict("index")
    {'007': {'ward': 1, 'leiden': 'T'}, '008': {'ward': 1, 'leiden': nan}}
    """
    return read_table(source, features=False, **options).frame


def read_features(source: Source | Sequence[Source], **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """Read a table with a row for each sample and a column for each feature.

    Parameters
    ----------
    source : path, open file, or a list of them
    **options
        See `read_table`, which also returns the truth column.

    Returns
    -------
    DataFrame of shape (n_samples, n_features)
        Floats, indexed by sample id, with NaN for a missing value.
    """
    return read_table(source, features=True, **options).frame


def read_table(
    source: Source | Sequence[Source],
    *,
    features: bool = False,
    n_jobs: int | None = -1,
    **options: Unpack[ReadOptions],
) -> Table:
    """Read labels or features, with the truth column apart from them.

    Parameters
    ----------
    source : path, open file, or a list of them
        Delimited text, a workbook, Parquet or ``.npy``, gzipped or not. ``"-"`` is standard input.
        Several sources are joined by sample id.
    features : bool
        Read numbers in place of labels.
    n_jobs : int, optional
        Threads for reading a large text file; all cores by default.
    columns : str or list of str, optional
        The columns to use, by name or by a pattern such as ``"leiden_*"``.
        Columns without a heading are named by position, from ``"1"``.
    truth : str, optional
        A column of known classes, which is kept out of the frame.
    id_column : str or False, optional
        The column of sample ids, or False if there is none. Found by default.
    header : bool, optional
        Whether the first row holds names. Found by default.
    transpose : bool
        The file has a column for each sample. The other options describe it after transposing.
    missing : value or list of values, optional
        What marks a missing value, in place of ``-1``. Empty cells, ``NA`` and the like always do.
    delimiter, decimal, encoding, sheet : str, optional
        For a file that leaves one of these in doubt.

    Returns
    -------
    Table

    Raises
    ------
    ValueError
        If a file is damaged or could be read in two ways. The message names the place and the way out.
    """
    _check_options(options)
    sources = _as_list(source)
    names = [source_name(each) for each in sources]
    sheets = []
    for name, each in zip(names, sources, strict=True):
        with threads(n_jobs), _blaming(name):
            sheets.append(
                sheet_from_grid(read_grid(each, options, features=features), options, features=features)
            )
    picked = _pick_columns([name for sheet in sheets for name in sheet.names], options)
    frames = []
    for name, sheet in zip(names, sheets, strict=True):
        with _blaming(name):
            frames.append(_to_frame(sheet, picked, options, features))
    frame = join(frames, names)
    truth = _truth(sheets, frame.index, options)
    return Table(frame, truth, _summary(frame, sheets, names, options, features))


def _check_options(options: ReadOptions) -> None:
    known = list(ReadOptions.__annotations__)
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"There is no reading option {unknown[0]!r}. The options are {', '.join(known)}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {options['decimal']!r}.")
    if not isinstance(options.get("header"), bool | None):
        raise TypeError(f"header must be True, False or None, not {options['header']!r}.")
    for name in ("truth", "id_column", "sheet"):
        if not isinstance(value := options.get(name), str | None) and value is not False:
            raise TypeError(f"{name} must be a name, given as a string, not {value!r}.")


def _as_list(source: Any) -> list[Source]:
    def is_source(item: object) -> bool:
        return isinstance(item, str | os.PathLike) or hasattr(item, "read")

    several = isinstance(source, Sequence | Iterator) and not is_source(source)
    sources = list(source) if several else [source]
    if not sources or not all(map(is_source, sources)):
        raise TypeError(f"Expected a path, an open file or a list of them, not {source!r:.60}.")
    return sources


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def _pick_columns(names: list[str], options: ReadOptions) -> dict[str, bool]:
    """Map each column to use to whether the user asked for it by its exact name."""
    truth, wanted = options.get("truth"), options.get("columns")
    if truth is not None and truth not in names:
        raise ValueError(f"There is no truth column {truth!r}. The columns are {listed(names)}.")
    requests = ["*"] if wanted is None else [wanted] if isinstance(wanted, str) else list(map(str, wanted))
    picked: dict[str, bool] = {}
    for request in requests if names else []:
        for pattern in [request] if request in names else map(str.strip, request.split(",")):
            matches = (
                [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]
            )
            if not matches:
                raise ValueError(f"No column matches {pattern!r}. The columns are {listed(names)}.")
            picked |= {name: name == pattern or picked.get(name, False) for name in matches if name != truth}
    if not picked:
        raise ValueError(
            "No column is left to use beside the ids and the truth. Check delimiter= and id_column=."
        )
    return picked


def _to_frame(sheet: Sheet, picked: dict[str, bool], options: ReadOptions, features: bool) -> pd.DataFrame:
    for name, uses in Counter(sheet.names).items():
        if uses > 1 and (name in picked or name == options.get("truth")):
            raise ValueError(
                f"{uses} columns are named {name!r}. Rename them, or pass header=False if that is a label."
            )
    markers = values.missing_markers(options.get("missing"))
    data: dict[str, Any] = {}
    for name, column in zip(sheet.names, sheet.columns, strict=True):
        if name in picked and features:
            data[name] = values.to_numbers(name, column, sheet, options.get("decimal"), markers)
        elif name in picked:
            if not picked[name]:
                values.refuse_measurements(name, column)
            if options.get("columns") is None:
                values.refuse_hidden_ids(name, column, sheet)
            data[name] = values.to_labels(column, markers)
    return pd.DataFrame(data, index=_index(sheet), copy=False)


def _index(sheet: Sheet) -> pd.Index:
    return pd.RangeIndex(len(sheet.lines), name="id") if sheet.ids is None else sheet.ids


def _truth(sheets: list[Sheet], samples: pd.Index, options: ReadOptions) -> pd.Series | None:
    """Take the truth column, from the first source that gives each sample a class."""
    name = options.get("truth")
    if name is None:
        return None
    markers = values.missing_markers(options.get("missing"))
    found = [
        pd.Series(
            values.to_classes(sheet.columns[sheet.names.index(name)], markers), _index(sheet), name=name
        )
        for sheet in sheets
        if name in sheet.names
    ]
    if len(found) == 1:
        return found[0].reindex(samples)
    classes = pd.concat([series.astype(object).dropna() for series in found]).groupby(level=0)
    if (conflicts := classes.nunique() > 1).any():
        raise ValueError(f"The files disagree on {name!r} for the sample {conflicts.idxmax()!r}.")
    return classes.first().reindex(samples).astype("category")


def _summary(
    frame: pd.DataFrame, sheets: list[Sheet], names: list[str], options: ReadOptions, features: bool
) -> str:
    def counted(count: int, noun: str) -> str:
        return f"{count:,} {noun}{'s' * (count != 1)}"

    notes = (
        sheets[0].layout.copy()
        if len(sheets) == 1
        else ["joined by " + ("row" if sheets[0].ids is None else "id")]
    )
    if (fewest := min(len(sheet.lines) for sheet in sheets)) < len(frame):
        notes.append(f"the shortest has {counted(fewest, 'sample')}")
    if options.get("truth") is not None:
        notes.append(f"truth from {options['truth']!r}")
    shape = (
        f"{counted(len(frame), 'sample')} × {counted(frame.shape[1], 'feature' if features else 'partition')}"
    )
    origin = names[0] if len(names) == 1 else f"{len(names)} files"
    return f"Read {shape} from {origin}" + (f" ({', '.join(notes)})." if notes else ".")
