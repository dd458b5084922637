"""GraphML and GML."""

import html
import io
import re
import tempfile
import warnings
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd

from ...graphs.networks import from_edges
from ..cells import as_text, listed
from .options import WITHOUT_WEIGHTS, NetworkFile, NetworkOptions


def read_graphml(data: bytes, options: NetworkOptions) -> NetworkFile:
    """Read with networkx, since igraph refuses a file in which some weights are integers and some not."""
    import networkx as nx

    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about ports and untyped keys
            graph = nx.read_graphml(io.BytesIO(data), force_multigraph=True)
    except (nx.NetworkXError, ParseError, ValueError, LookupError) as error:
        raise ValueError(f"It cannot be read as GraphML: {error}.") from None
    tags = re.findall(rb"<(edge)\s|<!--.*?-->|<!\[CDATA\[.*?\]\]>", data, re.DOTALL)
    if graph.number_of_edges() < tags.count(b"edge"):
        raise ValueError("It holds several graphs, nested graphs or edges of one id. Save one flat graph.")
    position = {node: at for at, node in enumerate(graph)}
    nodes = [{**graph.graph["node_default"], **own, "id": node} for node, own in graph.nodes(data=True)]
    edges = [{**graph.graph["edge_default"], **own} for *_, own in graph.edges(data=True)]
    ends = [(position[source], position[target]) for source, target in graph.edges()]
    return _found(
        pd.DataFrame(nodes, dtype=object), pd.DataFrame(edges), ends, options, ["network_weight", "weight"]
    )


def read_gml(text: bytes, options: NetworkOptions) -> NetworkFile:
    """Read with igraph, since networkx refuses parallel edges and takes a weight of 1e-05 for 1."""
    import igraph

    # igraph reads only real files, warns of the drawing details that it skips, and knows few entities.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "network.gml")).write_bytes(text.replace(b"&", b"&amp;"))
        try:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                graph = igraph.Graph.Read_GML(str(path))
        except igraph.InternalError as error:
            cause = re.sub(r"^Error at \S+ | -- .*", "", str(error)).rstrip(".")
            raise ValueError(f"It cannot be read as GML: {cause}.") from None
    nodes, edges = (
        pd.DataFrame({name: items[name] for name in items.attributes()}) for items in (graph.vs, graph.es)
    )
    return _found(nodes.map(_unescaped), edges, graph.get_edgelist(), options, ["weight", "value"])


def _unescaped(value: Any) -> Any:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value) if type(value) is str else value


def _found(
    nodes: pd.DataFrame, edges: pd.DataFrame, ends: Any, options: NetworkOptions, usual: list[str]
) -> NetworkFile:
    nodes = nodes.map(as_text)
    keys = (key for wanted in ("label", "name", "id") for key in nodes if key.lower() == wanted)
    if (key := next((key for key in keys if nodes[key].is_unique and all(nodes[key])), None)) is None:
        raise ValueError("It has no nodes, or nodes without an id.")
    names = pd.Index(nodes[key].tolist(), name="id")
    source, target = np.array(ends, np.int64).reshape(-1, 2).T
    chosen, weight = options.get("weight"), None
    if chosen is None:
        chosen = next((name for wanted in usual for name in edges if name.lower() == wanted), None)
    if chosen:
        if chosen not in edges:
            raise ValueError(
                f"Its edges have no attribute {chosen!r}. They have {listed([*edges]) or 'none'}."
            )
        given = edges[chosen].astype(object).where(edges[chosen].notna() & (edges[chosen] != ""), 1)
        weight = pd.to_numeric(given, "coerce").to_numpy(float)
        if not (is_valid := np.isfinite(weight) & (weight >= 0)).all():
            at = np.argmin(is_valid)
            raise ValueError(
                f"The edge between {names[source[at]]!r} and {names[target[at]]!r} has the weight "
                f"{as_text(given[at])!r}, which is negative or no finite number. " + WITHOUT_WEIGHTS + "."
            )
    layout = [f"names from {key!r}", f"weights from {chosen!r}" if chosen else "unweighted"]
    return NetworkFile(from_edges(source, target, weight, names), nodes.set_axis(names), layout)
