"""From a table with a row for each edge to a graph."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...graphs.networks import from_edges
from ...support.advice import option
from ...support.arrays import Floats, Ints
from ..cells import HEAD_ROWS, Column, Sheet, as_label, listed, stacked
from ..values import NotNumbersError, to_numbers
from .columns import choose_ends, choose_weight
from .headings import is_plain_header, name_like_things
from .lines import is_two_sided, refuse
from .options import WITHOUT_WEIGHTS, NetworkFile, NetworkOptions, refuse_options


def read_edges(sheet: Sheet, options: NetworkOptions, nodes: pd.DataFrame | None = None) -> NetworkFile:
    """Build the network. `nodes` is a table of all its nodes by name, if one was written beside it."""
    if not len(sheet.lines) and nodes is None:
        raise ValueError("It has a header but no edges.")
    ends = choose_ends(sheet, options)
    position = choose_weight(sheet, ends, options)
    pairs, names = _numbered_nodes(sheet, ends)
    _refuse_other_lines(sheet, ends, pairs, names, is_insisted=bool(options.get("ends")))
    if is_two_sided(sheet.text) if options.get("bipartite") is None else options["bipartite"]:
        pairs, names = _by_side(sheet, ends, pairs, names)
    elif options.get("bipartite") is None:
        _refuse_shared_numbers(sheet, ends, pairs, names)
    if nodes is not None:
        pairs, names = nodes.index.get_indexer(names)[pairs], nodes.index
        if (is_new := (pairs < 0).any(axis=1)).any():
            fault = "has a node that the .nodes.csv file beside it lacks. Add it there, or delete that file"
            refuse(sheet, int(np.argmax(is_new)), fault)
    if position is None:
        refuse_options(options, ["decimal"], "a network without weights")
    weight = None if position is None else _weights(sheet, position, options.get("decimal"))
    unused = [name for at, name in enumerate(sheet.names) if name and at not in (*ends, position)]
    n_loops = np.count_nonzero(pairs[:, 0] == pairs[:, 1])
    layout = [
        *sheet.layout,
        *["nodes from the .nodes.csv file beside it"] * (nodes is not None),
        "unweighted" if position is None else f"weights from column {sheet.names[position]!r}",
        *[f"{listed(unused, 4)} not used"] * bool(unused),
        *[f"{n_loops:,} with the same node at both ends"] * bool(n_loops),
    ]
    graph = from_edges(pairs[:, 0], pairs[:, 1], weight, names)
    return NetworkFile(graph, pd.DataFrame(index=names) if nodes is None else nodes, layout)


def _numbered_nodes(sheet: Sheet, ends: tuple[int, int]) -> tuple[Ints, pd.Index]:
    """Each edge's two nodes, which are numbered as they first appear, and their names."""
    codes, texts = stacked(sheet.columns[at] for at in ends).encoded
    # A matrix of floats spells node 1 as 1.0 or 1.000e+00, sometimes in one column only. R has 1e+05.
    if pc.any(pc.match_substring_regex(texts, r"^\d+(\.0+|(\.\d+)?e\+\d+)$")).as_py():
        numbers = list(map(as_label, texts.to_pylist()))
        if all(isinstance(number, int) for number in numbers):
            merged, texts = Column.of(map(str, numbers)).encoded
            codes = merged[codes]
    pairs, order = pd.factorize(codes.reshape(2, -1).T.ravel())
    names = pd.Index(texts.take(order).cast(pa.string()).to_pandas(), name="id")
    return pairs.astype(np.int32).reshape(-1, 2), names


def _by_side(sheet: Sheet, ends: tuple[int, int], pairs: Ints, names: pd.Index) -> tuple[Ints, pd.Index]:
    """The same with a set of nodes for each column, which its heading or its side tells apart."""
    sides = [sheet.names[at] for at in ends]
    sides = ["left", "right"] if name_like_things(*sides) else sides
    codes, nodes = pd.factorize((2 * pairs.astype(np.int64) + [0, 1]).ravel())
    prefixes = pd.Index([f"{side}_" for side in sides])
    return codes.reshape(-1, 2), (prefixes[nodes % 2] + names[nodes // 2]).rename("id")


def _refuse_shared_numbers(sheet: Sheet, ends: tuple[int, int], pairs: Ints, names: pd.Index) -> None:
    """Users and items are often numbered apart, so that user 1 is not item 1."""
    first, second = (sheet.names[at] for at in ends)
    if name_like_things(first, second):
        return
    shared = names[
        np.bincount(pairs[:, 0], minlength=len(names)) * np.bincount(pairs[:, 1], minlength=len(names)) > 0
    ]
    if number := next(filter(str.isdigit, shared), None):
        raise ValueError(
            f"The number {number} stands under both {first!r} and {second!r}. Pass "
            + option("bipartite", True)
            + " if those are two nodes, or "
            + option("bipartite", False)
            + " if they are one."
        )


def _refuse_other_lines(
    sheet: Sheet, ends: tuple[int, int], pairs: Ints, names: pd.Index, *, is_insisted: bool
) -> None:
    """Raise for a line with one node, a header further down, or a note among numbered nodes."""
    texts = pa.array(names, pa.string())

    def among(marks: pa.Array) -> np.ndarray:
        return np.asarray(marks)[pairs]

    if (is_short := among(pc.equal(texts, "")).any(axis=1)).any():
        refuse(sheet, int(np.argmax(is_short)), "lacks a node. Fill it in, or delete it if it is no edge")
    if is_insisted:
        return
    headings = [sheet.names[at] for at in ends]
    is_note = np.zeros(len(pairs), bool)
    if sheet.header and len(headings[0]) > 2 and not headings[0][-1].isdigit():
        is_note |= among(pc.is_in(texts, pa.array(headings))).all(axis=1)
    head = zip(*(names[pairs[:HEAD_ROWS, side]] for side in (0, 1)), strict=True)
    is_note[:HEAD_ROWS] |= np.array([*map(is_plain_header, head)], bool)
    is_text = pc.invert(pc.utf8_is_digit(texts))
    if not is_note.any() and 0 < 10 * pc.sum(is_text, min_count=0).as_py() < len(names):
        is_note |= among(is_text).all(axis=1) & (np.bincount(pairs.ravel()) == 1)[pairs].all(axis=1)
    if is_note.any():
        way_out = "Delete it, or pass " + option("ends", (*headings,)) + " if it is an edge"
        refuse(sheet, int(np.argmax(is_note)), "looks like a header or a note. " + way_out)


def _weights(sheet: Sheet, position: int, decimal: str | None) -> Floats:
    try:
        weight = to_numbers(sheet, position, decimal, None)
    except NotNumbersError as error:
        refuse(sheet, error.row, "has a weight that is not a number. " + WITHOUT_WEIGHTS)
    if not (is_valid := np.isfinite(weight) & (weight >= 0)).all():
        row = int(np.argmin(is_valid))
        fault = "no" if np.isnan(weight[row]) else "a negative" if weight[row] < 0 else "an infinite"
        refuse(sheet, row, f"has {fault} weight. " + WITHOUT_WEIGHTS)
    return weight
