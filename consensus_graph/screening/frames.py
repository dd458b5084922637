"""Refuse a data frame or an array that is no ensemble, with the Python that mends it."""

from collections.abc import Collection, Hashable

import pandas as pd

from .coded import CodedTable
from .columns import classify_columns
from .contents import Content
from .layouts import is_adjacency, is_edge_list, is_transposed, long_columns

TRANSPOSED = "The table looks transposed: it must have one row per sample and one column per partition."
NETWORK = "To find its communities, pass it as a networkx or igraph graph to ConsensusClustering().fit."
NETWORK_FILE = (
    "To find its communities, read it with read_network, and pass that to ConsensusClustering().fit."
)
_INSIST = "If every column is a partition as it stands, pass Hypergraph.from_labels(labels{})."
_CHOSEN = "chosen partitions"


def mark_as_chosen(frame: pd.DataFrame) -> None:
    """Record that the user picked these columns by name, so that they need not say so twice."""
    # One string, since pandas copies `attrs` at every step and saves them as JSON.
    frame.attrs[_CHOSEN] = "\n".join(map(repr, frame.columns))


def is_chosen(labels: object) -> bool:
    """Whether a table has no column but those that the user picked."""
    if not isinstance(labels, pd.DataFrame) or _CHOSEN not in labels.attrs:
        return False
    return set(map(repr, labels.columns)) <= set(labels.attrs[_CHOSEN].split("\n"))


def refuse_table(
    table: CodedTable, row_names: pd.Index, *, is_frame: bool, weightless: Collection[Hashable] = ()
) -> None:
    """Raise unless a table is an ensemble. The columns of an array have no names, and may hold anything."""
    _refuse_layout(table, row_names, is_frame)
    if is_frame:
        _refuse_other_columns(table, weightless)


def _refuse_layout(table: CodedTable, row_names: pd.Index, is_frame: bool) -> None:
    """Raise if a table is a network, is long or is transposed."""
    has_ids = row_names.dtype.kind not in "iu" and row_names.is_unique
    if is_adjacency(table, row_names):
        fault = f"The table looks like the adjacency matrix of a network. {NETWORK}"
    elif not has_ids and is_edge_list(table):
        fault = (
            f"The table looks like the edge list of a network. {NETWORK} read_network reads one from a file."
        )
    elif is_frame and not has_ids and (long := long_columns(table)):
        pivot = "labels.pivot(index={!r}, columns={!r}, values={!r})".format(*long)
        fault = f"The table is long, with a row for each label. Pass {pivot}."
    elif is_transposed(table, row_names):
        fault = f"{TRANSPOSED} Pass labels.T."
    else:
        return
    raise ValueError(f"{fault} {_INSIST.format('')}") from None


def _refuse_other_columns(table: CodedTable, weightless: Collection[Hashable]) -> None:
    """Raise if some of a data frame's columns are no partitions, and yet have a say."""
    verdict = classify_columns(table)
    if all(name in weightless for name in verdict.others):
        return
    others: list[Hashable] = list(verdict.others)
    if verdict.partitions:
        choices = f"labels[{verdict.partitions!r}]", f"labels.drop(columns={others!r})"
        way_out = f"Pass {min(choices, key=len)}."
    else:
        way_out = "If they are like features, cluster them with ConsensusClustering."
    has_reals = any(reason.endswith(Content.MEASUREMENTS.value) for reason in verdict.others.values())
    insist = _INSIST.format(".astype('category')" * has_reals)
    raise ValueError(f"{verdict.complaint} {way_out} {insist}") from None
