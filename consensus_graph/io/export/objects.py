"""Graphs as networkx and igraph objects."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...drawing.tables import GraphTables, without_drawn_size
from ...support.checks import require_module
from .text import as_texts

if TYPE_CHECKING:
    import igraph
    import networkx


def to_networkx(tables: GraphTables) -> networkx.Graph:
    """A `networkx.Graph` whose nodes are the names, or the positions if names repeat."""
    nodes, edges = without_drawn_size(tables.nodes), tables.edges
    names = nodes["name"]
    keys = (names if names.is_unique and names.notna().all() else nodes.index).to_numpy(object)
    graph = require_module("networkx", "to_networkx").Graph()
    graph.add_nodes_from(zip(keys, _attributes(nodes), strict=True))
    ends = keys[edges["source"]], keys[edges["target"]]
    graph.add_edges_from(zip(*ends, _attributes(edges.iloc[:, 2:]), strict=True))
    return graph


def to_igraph(tables: GraphTables) -> igraph.Graph:
    """An `igraph.Graph`. Names are text, since igraph takes a number for a position."""
    nodes, edges = without_drawn_size(tables.nodes).assign(name=as_texts(tables.nodes["name"])), tables.edges
    return require_module("igraph", "to_igraph").Graph(
        len(nodes),
        zip(edges["source"].tolist(), edges["target"].tolist(), strict=True),
        vertex_attrs={name: _values(column) for name, column in nodes.items()},
        edge_attrs={name: column.tolist() for name, column in edges.iloc[:, 2:].items()},
    )


def _values(column: pd.Series) -> list[Any]:
    return (column.astype(object).where(column.notna(), None) if column.hasnans else column).tolist()


def _attributes(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Python values only and no None, which networkx's own writers need."""
    names, rows = list(table), zip(*(_values(column) for _, column in table.items()), strict=True)
    return (
        {name: value for name, value in zip(names, row, strict=True) if value is not None} for row in rows
    )
