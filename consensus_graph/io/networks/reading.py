"""Reading a network, whichever format its first lines announce."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from ...graphs import WeightedGraph
from ...support.advice import either
from ..cells import Column, Sheet
from ..delimited import as_utf8
from ..export.files import node_table_path
from ..formats import (
    Source,
    naming_source,
    opened,
    parquet_sheet,
    source_name,
    starts_as_parquet,
    starts_as_workbook,
    workbook_rows,
)
from ..values import to_classes
from .edge_list import read_edges
from .lines import as_sheet, refuse, split_text, under_header
from .markup import read_gml, read_graphml
from .options import NetworkFile, NetworkOptions, check_options, refuse_options

_START = rb"(?:\s*+[#%][^\r\n]*+)*+\s*+"
_GML = re.compile(_START + rb'(?:\w+\s+(?:"[^"]*"|[\d.]+)\s+){,9}graph\s*\[')
_OTHER_FORMATS = {
    rb"%+MatrixMarket": ("a Matrix Market file", "scipy.io.mmread"),
    _START + rb"\*(?i:vertices|network)\b": ("a Pajek file", "networkx.read_pajek"),
    rb"(?s)\s*<.*<gexf\b": ("a GEXF file", "networkx.read_gexf"),
    rb'\s*(?:<[?!]|\{\s*"|\[\s*[\[{]|(?:strict )?(?:di)?graph\b[^\n]*\{)|.NUMPY|.HDF\r': (
        "neither an edge list, GraphML nor GML",
        "networkx or igraph",
    ),
}
_NODE_TABLE = b"id,name,kind,size"


def read_network(
    source: Source,
    *,
    ends: tuple[str, str] | None = None,
    weight: str | Literal[False] | None = None,
    header: bool | None = None,
    bipartite: bool | None = None,
    delimiter: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> WeightedGraph:
    """Read a network from an edge list, GraphML or GML.

    Directions are dropped, and parallel and opposite edges add up.

    Parameters
    ----------
    source : path or open file
        An edge list may be text, a workbook or Parquet. Any file may be gzipped. ``"-"`` is standard input.
    ends : (str, str), optional
        The columns of an edge's two nodes. Columns without a heading are named by position, from ``"1"``.
    weight : str or False, optional
        The column or edge attribute of the weights, or False for none. By default, the headings tell.
    header : bool, optional
        Whether the first row holds names. By default, the rows under it tell.
    bipartite : bool, optional
        Whether each of the two columns has nodes of its own. If so, names get their column's heading for a
        prefix, as in ``user_1``, or else ``left_`` and ``right_``. It must be given if the same numbers stand
        under two unlike headings, such as ``user`` and ``item``.
    delimiter, decimal, encoding, sheet : str, optional
        As in `read_labels`, for a file that leaves one of these in doubt.

    Returns
    -------
    WeightedGraph
        Its `names` are text, like the ids from `read_labels`, and come in order of first appearance.

    Raises
    ------
    ValueError
        If a file is damaged or could be read in two ways. The message names the place and the way out.

    Examples
    --------
    >>> from io import StringIO
    >>> network = read_network(StringIO("# calls\\n7 007 2\\n007 NA 0.5\\n007 7 1\\n"))
    >>> network.names.tolist(), network.degrees.tolist()
    (['7', '007', 'NA'], [3.0, 3.5, 0.5])
    """
    options = NetworkOptions(
        ends=ends,
        weight=weight,
        header=header,
        bipartite=bipartite,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet,
    )
    return find_network(source, options).graph


def find_network(source: Source, options: NetworkOptions) -> NetworkFile:
    """Read a network with all that its file says."""
    if not (isinstance(source, str | os.PathLike) or hasattr(source, "read")):
        raise TypeError(f"Expected a path or an open file, not {source!r:.60}.")
    check_options(options)
    with naming_source(name := source_name(source)):
        data, is_decoded = _bytes(source)
        if is_decoded:
            refuse_options(options, ["encoding"], "text that is already decoded")
        for_tables = ["ends", "header", "bipartite", "delimiter", "decimal", "sheet"]
        start = data[: 2**16].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
        if re.match(rb"(?s)\s*(?=<).*<graphml\b", start):
            refuse_options(options, [*for_tables, "encoding"], "GraphML")
            return read_graphml(data, options)
        if _GML.match(start):
            refuse_options(options, for_tables, "GML")
            return read_gml(as_utf8(data, options.get("encoding"), name), options)
        _refuse_other_formats(start)
        is_export = start.startswith((b"source,target,", b"source\ttarget\t"))
        nodes = _node_table(source) if is_export and not options.get("bipartite") else None
        return read_edges(_edge_table(data, name, options, comments=nodes is None), options, nodes)


def read_classes(source: Source, names: pd.Index) -> pd.Series:
    """The class of each of `names`, or NaN, from a table of nodes and classes."""
    with naming_source(name := source_name(source)):
        sheet, odd, _ = _table(_bytes(source)[0], name, {})
        is_indexed = len(sheet.names) == 3 and sheet.columns[0].is_empty[0]
        if len(sheet.names) != 2 + is_indexed:
            raise ValueError(f"It has {len(sheet.names)} column(s). It needs two: the node and its class.")
        # A header names no node, so it falls away with the other unknown names.
        nodes = pd.Index(sheet.columns[-2].texts())
        is_known = nodes.isin(names)
        is_odd = pd.Index(sheet.lines).isin(odd)
        if (is_faulty := is_known & (nodes.duplicated() | is_odd)).any():
            refuse(
                sheet, int(is_faulty.argmax()), "must give its node one class, and be the only one to do so"
            )
        if not is_known.any():
            raise ValueError(f"Its first column has none of the network's nodes, such as {names[0]!r}.")
        classes = to_classes(sheet.columns[-1].take(is_known.nonzero()[0]), None)
        return pd.Series(classes, nodes[is_known], name=name).reindex(names)


def attribute_classes(found: NetworkFile, name: str) -> pd.Series:
    """The class of each node, or NaN, from one of its attributes."""
    return pd.Series(to_classes(Column.of(found.attributes[name]), None), found.attributes.index, name=name)


def _refuse_other_formats(start: bytes) -> None:
    for pattern, (description, reader) in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            way_out = either(
                f"Load it with {reader}, and pass that to ConsensusClustering().fit.",
                "Save it as an edge list, GraphML or GML.",
            )
            raise ValueError(f"It is {description}. " + way_out)


def _bytes(source: Source) -> tuple[bytes, bool]:
    with opened(source) as content:
        if not isinstance(content, bytes | str):
            raise ValueError(
                "An HDF5 file holds no edge list. For AnnData's graph, use "
                + either("tl.consensus.", "consensus_graph.tl.consensus in Python.")
            )
        data = content
    return (data.encode(), True) if isinstance(data, str) else (data, False)


def _edge_table(data: bytes, name: str, options: NetworkOptions, comments: bool) -> Sheet:
    if starts_as_parquet(data):
        refuse_options(options, ["header", "delimiter", "encoding", "sheet"], "Parquet")
        return parquet_sheet(data)
    sheet, odd, implied = _table(data, name, options, comments)
    if 2 <= len(sheet.names) <= len(implied):
        sheet = under_header(sheet, odd, {**options, "header": bool(options.get("header"))})
        return replace(sheet, names=implied[: len(sheet.names)], header=True)
    return under_header(sheet, odd, options)


def _table(
    data: bytes, name: str, options: NetworkOptions, comments: bool = True
) -> tuple[Sheet, dict[int, int], list[str]]:
    if starts_as_workbook(data):
        refuse_options(options, ["delimiter", "encoding"], "a workbook")
        return *as_sheet(workbook_rows(data, options.get("sheet")), b"", "row"), []
    refuse_options(options, ["sheet"], "text")
    text = as_utf8(data, options.get("encoding"), name)
    text = text if b"\n" in text else text.replace(b"\r", b"\n")
    rows, implied = split_text(text, options.get("delimiter"), comments=comments)
    return *as_sheet(rows, text, "line", comments=comments), implied


def _node_table(source: Source) -> pd.DataFrame | None:
    """The nodes that `WeightedGraph.write` puts beside an edge list, isolated ones among them."""
    if not isinstance(source, str | os.PathLike):
        return None
    path = node_table_path(Path(source).expanduser())
    if not path.is_file() or not (data := path.read_bytes()).startswith(_NODE_TABLE):
        return None
    with naming_source(path.name):
        sheet, odd, _ = _table(data, path.name, {"delimiter": ","}, comments=False)
        sheet = under_header(sheet, odd, {"header": True})
        columns = zip(sheet.names, sheet.columns, strict=True)
        nodes = pd.DataFrame({name: column.texts() for name, column in columns}).set_index("id")
        if nodes.index.has_duplicates:
            refuse(sheet, int(nodes.index.duplicated().argmax()), "repeats an id. Delete it")
        return nodes
