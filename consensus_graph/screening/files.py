"""Refuse a file that is no table of labels or features, with the reading options that mend it."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd

from ..support.advice import either, option
from .coded import CodedTable
from .columns import Verdict, classify_columns
from .contents import FEW_SAMPLES, Content, content
from .frames import NETWORK, TRANSPOSED, mark_as_chosen
from .layouts import is_adjacency, is_edge_list, is_transposed, long_columns
from .names import family, names_algorithm, names_classes

Options = Mapping[str, Any]

_INSIST = "Or pass " + option("columns", "*") + " if every column is a clustering as it stands."
_COMMUNITIES = "use the command 'communities', or give it to 'compare' or 'report' as --network"
_MAX_SPELLED_OUT = 8


def refuse_other_rows(table: CodedTable, *, features: bool) -> None:
    """Raise if the rows of a file without ids are no samples, but edges or single labels."""
    if is_edge_list(table, features=features):
        can_insist = not features or all(pd.to_numeric(each, "coerce").notna().all() for each in table.values)
        raise ValueError(
            "It looks like a network's edge list. To find its communities, "
            + either("read it with read_network, and pass that to ConsensusClustering().fit", _COMMUNITIES)
            + (". Or pass " + option("columns", "*") + " if each row is a sample." if can_insist else ".")
        )
    if not features and (long := long_columns(table)):
        raise ValueError(
            "It is a long table, with a row for each label. Pass "
            + option("long", long)
            + " to name its sample, partition and label columns. "
            "If each row is a sample after all, name the columns to use."
        )


def check_labels(frame: pd.DataFrame, options: Options, requests: Collection[str]) -> None:
    """Raise unless a frame can be labels. `requests` are the names and patterns that the user gave."""
    if "*" in requests or all(name in requests or name.partition(":")[2] in requests for name in frame):
        mark_as_chosen(frame)
        return
    table = CodedTable.from_frame(frame)
    if is_adjacency(table, frame.index):
        way_out = either(NETWORK, f"To find its communities, save it as an edge list, and {_COMMUNITIES}.")
        raise ValueError("It looks like the adjacency matrix of a network. " + way_out + " " + _INSIST)
    if options.get("long") is None and is_transposed(table, frame.index):
        verb = "Leave out" if options.get("transpose") else "Pass"
        raise ValueError(f"{TRANSPOSED} {verb} " + option("transpose", True) + " to turn it. " + _INSIST)
    measured = {
        name: f"holds {Content.MEASUREMENTS.value}"
        for name, values in zip(frame, table.values, strict=True)
        if name not in requests and len(values) and content(values, len(frame)) is Content.MEASUREMENTS
    }
    if requests:
        _refuse(frame, Verdict([name for name in frame if name not in measured], measured), options)
        mark_as_chosen(frame)
        return
    hidden = _hidden_ids(frame, table) if options.get("id_column") is None else None
    if measured or hidden:
        verdict = classify_columns(table)
        if measured or set(verdict.others) - {hidden}:
            _refuse(frame, verdict, options)
        raise ValueError(
            f"Column {hidden!r} has a different value for each sample, so it could be ids or a clustering. "
            "Pass " + option("id_column", hidden) + " if it holds the ids. " + _INSIST
        )


def refuse_other_columns(frame: pd.DataFrame, options: Options) -> None:
    """Raise if a table of labels has columns that are no clustering."""
    _refuse(frame, classify_columns(CodedTable.from_frame(frame)), options)


def refuse_classes(frame: pd.DataFrame, options: Options) -> None:
    """Raise if a table of features has a column of classes, which would give the answer away."""
    classes = [name for name in frame if names_classes(name) and frame[name].nunique() ** 2 <= len(frame)]
    if classes and (advice := leaving_out([*frame], classes, classes[0], options)):
        raise ValueError(
            f"Column {classes[0]!r} looks like known classes. Pass " + advice + " to leave it out. "
            "Any column that you add to that list is used as a feature."
        )


def leaving_out(names: list[str], unwanted: Collection[Any], truth: Hashable | None, options: Options) -> str:
    """The options that leave out some columns, of which one may be the truth. Empty if none is left."""
    kept = [name for name in names if name not in unwanted]

    def shortened(name: str) -> str:
        pattern = re.sub(r"\d.*", "*", name)
        is_safe = pattern != "*" and not any(fnmatchcase(other, pattern) for other in unwanted)
        return pattern if is_safe and fnmatchcase(name, pattern) else name

    kept = list(dict.fromkeys(map(shortened, kept))) if len(kept) > _MAX_SPELLED_OUT else kept
    if not kept:
        return ""
    if truth is None or options.get("truth") is not None:
        return option("columns", kept)
    return option("columns", kept) + either(", ", " ") + option("truth", truth)


def _refuse(frame: pd.DataFrame, verdict: Verdict, options: Options) -> None:
    if not verdict.others:
        return
    if not verdict.partitions:
        raise ValueError(
            f"{verdict.complaint} If they are features, cluster them with "
            + either("ConsensusClustering. ", "the command 'cluster'. ")
            + _INSIST
        )
    raise ValueError(
        f"{verdict.complaint} Pass "
        + leaving_out([*frame], verdict.others, verdict.truth, options)
        + (" instead." if options.get("columns") else " to use the rest.")
        + " Any column that you add to that list is used as it stands."
    )


def _hidden_ids(frame: pd.DataFrame, table: CodedTable) -> str | None:
    """In a table without ids, a column that could as well be ids as a partition into single samples."""
    series = Counter(family(name) for name in frame if not name.isdigit())
    for at, name in enumerate(frame if isinstance(frame.index, pd.RangeIndex) else ()):
        is_unique = len(table.values[at]) == len(frame) >= (FEW_SAMPLES if at else 3)
        if is_unique and not names_algorithm(name) and series[family(name)] < 2:
            return name
    return None
