"""Choose a format by a file's name, and write it in full or not at all."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

import numpy as np
import pandas as pd

from ...drawing.annotation import ResultLike
from ...drawing.tables import MAX_EDGES, GraphTables, TableOptions, graph_tables, node_table
from ...graphs import WeightedGraph, bipartite_graph, clique_graph
from ...graphs.thinning import CLUSTER_LEVEL
from ...hypergraph import Hypergraph
from ...support.advice import either, option
from ...support.checks import check_choice, check_limit
from ...support.files import FilePath, atomic_write, check_writable
from ...support.memory import TooLargeError
from ..writing import write_table
from . import solvers, viewers
from .hif import hif
from .label_table import write_label_table
from .text import as_texts

type GraphFormat = Literal["graphml", "gexf", "cytoscape", "edges", "metis"]
type HypergraphFormat = Literal["hif", "hmetis", "labels"]
GRAPH_FORMATS = {
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "cytoscape": (".cyjs", ".json"),
    "edges": (".csv", ".tsv", ".csv.gz", ".tsv.gz"),
    "metis": (".graph", ".metis"),
}
HYPERGRAPH_FORMATS = {
    "hif": (".hif", ".json"),
    "hmetis": (".hgr", ".hmetis"),
    "labels": GRAPH_FORMATS["edges"],
}
HYPERGRAPH_ONLY = (".hif", ".hif.json", ".hgr", ".hmetis")
WITH_NODE_TABLE = ("edges", "metis", "hmetis")
_VIEWERS = {"graphml": viewers.graphml, "gexf": viewers.gexf, "cytoscape": viewers.cytoscape}


class HypergraphOptions(TypedDict, total=False):
    """The options of `Hypergraph.write`."""

    result: ResultLike | None
    atoms: bool
    max_edges: float


def write_graph(graph: WeightedGraph, path: FilePath, format: str | None, options: TableOptions) -> None:
    """See `WeightedGraph.write`."""
    format = format_of(path, format, GRAPH_FORMATS)
    check_writable(path)
    tables = graph_tables(graph, **(TableOptions(positions=format in _VIEWERS) | options))
    if format in _VIEWERS:
        _write_text(path, _VIEWERS[format](tables))
    elif format == "metis":
        nodes = tables.nodes.set_axis(tables.nodes.index + 1)
        _with_node_table(path, nodes, partial(_write_text, path, solvers.metis(tables)))
    else:
        _write_edge_list(path, tables)


def write_hypergraph(
    ensemble: Hypergraph,
    path: FilePath,
    format: str | None = None,
    *,
    result: ResultLike | None = None,
    atoms: bool = False,
    max_edges: float = MAX_EDGES,
) -> None:
    """See `Hypergraph.write`."""
    format = format_of(path, format, HYPERGRAPH_FORMATS)
    check_writable(path)
    if format == "labels":
        if result is not None or atoms:
            raise ValueError("A label table holds neither a result nor atoms. Leave them out, or write .hif.")
        write_label_table(ensemble, path)
        return
    _check_incidences(ensemble, atoms, max_edges)
    if format == "hif":
        _write_text(path, hif(ensemble, result, atoms))
        return
    both = bipartite_graph(ensemble, atoms=atoms)
    # The format has no hyperedge of weight zero.
    nodes = node_table(both, both, result)[both.vertex_weight > 0]
    nodes = nodes.set_axis(nodes.groupby("kind").cumcount() + 1)
    lines = solvers.hmetis(clique_graph(ensemble, atoms=atoms))
    _with_node_table(path, nodes, partial(_write_text, path, lines))


def format_of(path: FilePath, format: str | None, formats: dict[str, tuple[str, ...]]) -> str:
    """The given format, or else the one that the file's name calls for."""
    if format is not None:
        check_choice("format", format, formats)
        return format
    name = os.fspath(path).lower()
    if formats is GRAPH_FORMATS and name.endswith(HYPERGRAPH_ONLY):
        way_out = either("Write the Hypergraph, not a graph.", "Choose another ending.")
        raise ValueError(f"{path} is the name of a hypergraph file. " + way_out)
    for format, suffixes in formats.items():
        if name.endswith(suffixes):
            return format
    endings = ", ".join(suffixes[0] for suffixes in formats.values())
    raise ValueError(f"The name {path} tells no format that can be written. End it in one of: {endings}.")


def node_table_path(path: FilePath) -> Path:
    """Where the nodes go if the format has no room for them: g.nodes.csv, g.graph.nodes.csv."""
    return Path(os.fspath(path).removesuffix(".csv") + ".nodes.csv")


def _check_incidences(ensemble: Hypergraph, atoms: bool, limit: float) -> None:
    check_limit("max_edges", limit)
    if ensemble.memberships is not None and atoms:
        raise ValueError(
            "Samples with soft memberships differ within an atom. Leave " + option("atoms", True) + " out."
        )
    if ensemble.memberships is not None:
        count = sum(map(np.count_nonzero, ensemble.memberships))
    elif atoms:
        count = ensemble.full_numbering.by_hyperedge(ensemble.all_atoms.incidence.column_lengths).sum()
    else:
        count = int(ensemble.hyperedge_sizes.sum())
    if count > limit:
        raise TooLargeError(
            f"The hypergraph has {count:,.0f} incidences, and the limit for an export is {limit:,.0f}. "
            "Merge identical samples ("
            + option("atoms", True)
            + "), write the label table (.csv), "
            + CLUSTER_LEVEL
            + ", or raise the limit ("
            + option("max_edges")
            + ")."
        )


def _write_edge_list(path: FilePath, tables: GraphTables) -> None:
    names = as_texts(tables.nodes["name"])
    ids = pd.Index(names if names.is_unique and names.all() and not names.hasnans else names.index)
    ends = {end: pd.Categorical.from_codes(tables.edges[end], ids) for end in ("source", "target")}
    edges = tables.edges.assign(**ends)
    _with_node_table(path, tables.nodes.set_axis(ids), partial(write_table, edges, path, index=None))


def _with_node_table(path: FilePath, nodes: pd.DataFrame, write: Callable[[], None]) -> None:
    """Neither file is replaced until both are complete. A pipe gets no table beside it."""
    if Path(path).exists() and not Path(path).is_file():
        write()
        return
    with atomic_write(node_table_path(path)) as stream:
        write_table(nodes.assign(name=as_texts(nodes["name"])), stream)
        stream.flush()
        write()


def _write_text(path: FilePath, pieces: Iterable[str]) -> None:
    with atomic_write(path) as stream:
        stream.writelines(piece.encode() for piece in pieces)
