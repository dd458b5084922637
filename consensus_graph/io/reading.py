"""Reading tables of labels or features from files as people really save them."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Unpack

import pandas as pd

from ..screening.files import check_labels, leaving_out
from ..support.advice import message_of
from ..support.threads import over_blocks, threads
from . import values
from .annotations import find_columns, read_annotations, read_coordinates, without_bystanders
from .cells import Sheet
from .choosing import choose
from .formats import Source, naming_source, read_sheet, source_name
from .joining import file_prefixes, join
from .obs_sheets import Embeddings
from .options import ReadOptions, check_options, refuse_unused
from .summary import summary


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
    annotations, embedding : DataFrame or None
        On the same index, if they were asked for.
    """

    frame: pd.DataFrame
    truth: pd.Series | None
    summary: str
    annotations: pd.DataFrame | None = None
    embedding: pd.DataFrame | None = None


def read_labels(
    source: Source | Sequence[Source], *, n_jobs: int | None = -1, **options: Unpack[ReadOptions]
) -> pd.DataFrame:
    """Read a table with a row for each sample and a column for each partition.

    Parameters
    ----------
    source : path, open file, or a list of them
        Delimited text, a workbook, Parquet, ``.npy`` or ``.h5ad``. Several sources are joined by sample id.
    n_jobs, **options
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
    return read_table(source, features=False, n_jobs=n_jobs, **options).frame


def read_features(
    source: Source | Sequence[Source],
    *,
    use_rep: str | None = None,
    n_jobs: int | None = -1,
    **options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Read a table with a row for each sample and a column for each feature.

    Parameters
    ----------
    source : path, open file, or a list of them
        Delimited text, a workbook, Parquet, ``.npy`` or ``.h5ad``. Several sources are joined by sample id.
    use_rep, n_jobs, **options
        See `read_table`, which also returns the truth column.

    Returns
    -------
    DataFrame of shape (n_samples, n_features)
        Floats, indexed by sample id, with NaN for a missing value.
    """
    return read_table(source, features=True, use_rep=use_rep, n_jobs=n_jobs, **options).frame


def read_table(
    source: Source | Sequence[Source],
    *,
    features: bool = False,
    use_rep: str | None = None,
    annotations: str | Sequence[str] | None = None,
    embedding: str | bool = False,
    n_jobs: int | None = -1,
    **options: Unpack[ReadOptions],
) -> Table:
    """Read labels or features, with the truth column apart from them.

    Parameters
    ----------
    source : path, open file, or a list of them
        Delimited text, a workbook, Parquet, ``.npy`` or ``.h5ad``, gzipped or not. ``"-"`` is standard
        input. Several sources are joined by sample id.
    features : bool
        Read numbers in place of labels.
    use_rep : str, optional
        The entry of an ``.h5ad`` file's `obsm` that holds the features; ``"X_pca"`` by default.
    annotations : str or list of str, optional
        Columns to return apart, for the figures. They stay out of the frame unless `columns` picks them.
    embedding : str or bool
        The entry of an ``.h5ad`` file's `obsm` to return beside the labels, for the figures.
        True takes ``X_umap``, spatial coordinates or ``X_tsne``, if there are any.
    n_jobs : int, optional
        Threads for reading a large table; all cores by default. Titles above the table, a header that is
        one cell short, line breaks within cells and columns aligned with spaces make reading slower.
    **options
        How to read. An option that would have no effect, such as `sheet` for a CSV file, is an error.
        Columns without a heading are named by position, from ``"1"``.

        columns : str or list of str
            The columns to use: names, or patterns such as ``"leiden_*"``, as a list or with commas between
            them. ``"*"`` takes a table as it stands.
        truth : str
            A column of known classes, which is kept out of the frame.
        id_column : str or False
            The column of sample ids, or False if there is none. By default it is found.
        header : bool
            Whether the first row holds names. By default it is found.
        transpose : bool
            The file has a column for each sample. The other options describe the transposed table, but
            `header` may describe either.
        long : (str, str, str)
            The file has a row for each label, and these are its sample, partition and label columns.
            `columns` then picks partitions, and `truth` names one of them or a further column.
        missing : value or list of values
            What marks a missing value, in place of ``-1``. Empty cells, ``NA`` and the like always do.
        delimiter : str
            One character, ``"tab"`` or ``"space"``. By default it is found.
        decimal : "." or ","
            The decimal mark, for features such as ``1,234``. The other mark then groups thousands.
        encoding : str
            Any of Python's encodings, for text that is not Unicode.
        sheet : str
            The sheet of a workbook in which several hold cells.

    Returns
    -------
    Table
        The frame, the truth and a summary of what was read.

    Raises
    ------
    ValueError
        If a file is damaged or could be read in two ways. The message names the place and the way out.

    Examples
    --------
    >>> from io import StringIO
    >>> table = read_table(StringIO("id,ward,kind\\na,1,T\\nb,2,B\\n"), truth="kind")
    >>> list(table.frame), table.truth.tolist()
    (['ward'], ['T', 'B'])
    """
    check_options(options, features=features)
    sources, wanted = _as_list(source), Embeddings(use_rep, embedding)
    wanted.refuse_idle(features)
    names = [source_name(each) for each in sources]
    sheets, frames, used = [], [], set[str]()
    # pyarrow takes all cores or one.
    read = partial(read_sheet, features=features, alone=len(names) == 1, threads=n_jobs == -1)
    with threads(n_jobs):
        for name, each in zip(names, sources, strict=True):
            with naming_source(name):
                sheet, applied = read(each, options, wanted)
            sheets.append(sheet)
            used |= applied
        refuse_unused(options, used)
        wanted.refuse_unused(used)
        choice = choose([sheet.names for sheet in sheets], file_prefixes(names), options)
        annotated = find_columns(sheets, file_prefixes(names), annotations)
        places = without_bystanders(choice, sheets, annotated, options)
        for file, sheet in enumerate(sheets):
            positions = [at for own, at in places if own == file]
            with naming_source(names[file]):
                frames.append(_to_frame(sheet, positions, options, features))
    frame, origin = join(frames, names), names[0] if len(names) == 1 else f"{len(names)} files"
    if not features:
        with naming_source(origin):
            # An array has no ids to hide.
            check_labels(frame, {**options, **({} if used else {"id_column": False})}, choice.requests)
    truth = _truth([(sheets[file], at) for file, at in choice.truths], frame.index, options)
    beside = read_annotations(sheets, annotated, frame.index, options), read_coordinates(sheets, frame.index)
    return Table(frame, truth, summary(frame, sheets, origin, options, features), *beside)


def _as_list(source: Any) -> list[Source]:
    def is_source(item: object) -> bool:
        return isinstance(item, str | os.PathLike) or hasattr(item, "read")

    several = isinstance(source, Sequence | Iterator) and not is_source(source)
    sources = list(source) if several else [source]
    if not sources or not all(map(is_source, sources)):
        raise TypeError(f"Expected a path, an open file or a list of them, not {source!r:.60}.")
    return sources


def _to_frame(sheet: Sheet, positions: list[int], options: ReadOptions, features: bool) -> pd.DataFrame:
    markers, faults = values.missing_markers(options.get("missing")), {}

    def convert(at: int) -> Any:
        if not features:
            return values.to_labels(sheet.columns[at], markers)
        try:
            return values.to_numbers(sheet, at, options.get("decimal"), markers)
        except values.NotNumbersError as error:
            faults[at] = error

    steps = len(positions) * len(sheet.lines)
    blocks = over_blocks(lambda start, stop: [*map(convert, positions[start:stop])], len(positions), steps)
    names = [sheet.names[at] for at in positions]
    if faults:
        advice = leaving_out(names, [sheet.names[at] for at in faults], sheet.names[min(faults)], options)
        way_out = ", or pass " + advice + " to leave it out." if advice else "."
        raise ValueError(message_of(faults[min(faults)]) + " Mend it" + way_out)
    return pd.DataFrame(dict(zip(names, chain(*blocks), strict=True)), index=_index(sheet), copy=False)


def _index(sheet: Sheet) -> pd.Index:
    if sheet.ids is None:
        return pd.RangeIndex(len(sheet.lines), name="id")
    return sheet.ids


def _truth(places: list[tuple[Sheet, int]], samples: pd.Index, options: ReadOptions) -> pd.Series | None:
    """Take the truth column, from the first source that gives each sample a class."""
    name, markers = options.get("truth"), values.missing_markers(options.get("missing"))
    found = [
        pd.Series(values.to_classes(each.columns[at], markers), _index(each), name=name)
        for each, at in places
    ]
    if len(found) < 2:
        return found[0].reindex(samples) if found else None
    classes = pd.concat([series.astype(object).dropna() for series in found]).groupby(level=0)
    if (conflicts := classes.nunique() > 1).any():
        raise ValueError(
            f"The files disagree on {name!r} for the sample {conflicts.idxmax()!r}. Mend it, or put one "
            f"file's name in front of the column's, as in run1:{name}."
        )
    return classes.first().reindex(samples).astype("category")
