"""Refuse a data frame or an array that is no ensemble, with the Python that mends it."""

from collections.abc import Collection, Hashable

import pandas as pd

from .coded import CodedTable
from .columns import Verdict, classify_columns
from .contents import Content
from .layouts import is_adjacency, is_edge_list, is_transposed, long_columns

TRANSPOSED = "The table looks transposed: it must have one row per sample and one column per partition."
NETWORK = "To find its communities, pass it as a networkx or igraph graph to ConsensusClustering().fit."
# How to pass a table, named in the braces, so that it is not questioned.
AS_HYPERGRAPH = "Hypergraph.from_labels({})"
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
    table: CodedTable,
    row_names: pd.Index,
    *,
    is_frame: bool,
    weightless: Collection[Hashable] = (),
    insist: str = AS_HYPERGRAPH,
) -> None:
    """Raise unless a table is an ensemble. The columns of an array have no names, and may hold anything."""
    fault, labels = _wrong_layout(table, row_names, is_frame), "labels"
    if is_frame and not fault and set((verdict := classify_columns(table)).others).difference(weightless):
        fault = f"{verdict.complaint} {_way_out(verdict)}"
        if any(reason.endswith(Content.MEASUREMENTS.value) for reason in verdict.others.values()):
            labels = "labels.astype('category')"
    if fault:
        raise ValueError(
            f"{fault} If every column is a partition as it stands, pass {insist.format(labels)}."
        ) from None


def _wrong_layout(table: CodedTable, row_names: pd.Index, is_frame: bool) -> str | None:
    """What to say if a table is a network, is long or is transposed."""
    has_ids = row_names.dtype.kind not in "iu" and row_names.is_unique
    if is_adjacency(table, row_names):
        return f"The table looks like the adjacency matrix of a network. {NETWORK}"
    if not has_ids and is_edge_list(table):
        return (
            f"The table looks like the edge list of a network. {NETWORK} read_network reads one from a file."
        )
    if is_frame and not has_ids and (long := long_columns(table)):
        pivot = "labels.pivot(index={!r}, columns={!r}, values={!r})".format(*long)
        return f"The table is long, with a row for each label. Pass {pivot}."
    return f"{TRANSPOSED} Pass labels.T." if is_transposed(table, row_names) else None


def _way_out(verdict: Verdict) -> str:
    if not verdict.partitions:
        return "If they are features, cluster them with ConsensusClustering."
    choices = f"labels[{verdict.partitions!r}]", f"labels.drop(columns={[*verdict.others]!r})"
    return f"Pass {min(choices, key=len)}."
