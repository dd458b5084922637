"""GraphML, GEXF and Cytoscape JSON. Nodes get the ids n0, n1, …, so that any name is safe.

They are spelled a column at a time. An export of many edges takes nine times as long through networkx's
writers, and nearly twice as long through igraph's, which has no GEXF.
"""

import json
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...drawing.colours import channels
from ...drawing.tables import GraphTables, without_drawn_size
from .text import Field, as_json, as_xml, json_fields, records, with_text_names

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_LOOKS = ("color", "x", "y", "radius")


def graphml(tables: GraphTables) -> Iterator[str]:
    """GraphML, with the attributes `label`, `r`, `g` and `b` that Gephi draws by."""
    nodes, edges = with_text_names(without_drawn_size(tables.nodes)), tables.edges
    nodes = nodes.assign(label=nodes["name"], **(channels(nodes["color"]) if "color" in nodes else {}))
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for owner, table in (("node", nodes), ("edge", edges.iloc[:, 2:])):
        for name, column in table.items():
            yield f'<key id="{name}" for="{owner}" attr.name="{name}" attr.type="{_xml_type(column)}"/>\n'

    def data(columns: pd.Index) -> list[Field]:
        return [Field(f'<data key="{name}">', name, "</data>") for name in columns]

    yield '<graph edgedefault="undirected">\n'
    opening = Field('<node id="n', "id", '">')
    yield from records(_numbered(nodes), [opening, *data(nodes.columns), "</node>\n"], as_xml)
    ends = Field('<edge source="n', "source"), Field('" target="n', "target", '">')
    yield from records(edges, [*ends, *data(edges.columns[2:]), "</edge>\n"], as_xml)
    yield "</graph>\n</graphml>\n"


def gexf(tables: GraphTables) -> Iterator[str]:
    """GEXF 1.2, with colours, positions and radii in its `viz` elements."""
    nodes, edges = with_text_names(without_drawn_size(tables.nodes)), tables.edges
    attributes = {"node": nodes.drop(columns=list(_LOOKS), errors="ignore"), "edge": edges.iloc[:, 3:]}
    yield _DECLARATION + (
        '<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" '
        'version="1.2">\n<graph defaultedgetype="undirected" mode="static">\n'
    )
    for owner, table in attributes.items():
        yield f'<attributes class="{owner}" mode="static">\n'
        for name, column in table.items():
            yield f'<attribute id="{name}" title="{name}" type="{_xml_type(column)}"/>\n'
        yield "</attributes>\n"

    def values(owner: str) -> list[str | Field]:
        fields = [Field(f'<attvalue for="{name}" value="', name, '"/>') for name in attributes[owner]]
        return ["<attvalues>", *fields, "</attvalues>"] if fields else []

    node = [Field('<node id="n', "id", '"'), Field(' label="', "name", '"'), ">", *values("node")]
    if "color" in nodes:
        nodes = nodes.assign(**channels(nodes["color"]))
        node += ["<viz:color", *(Field(f' {name}="', name, '"') for name in "rgb"), "/>"]
    if "x" in nodes:
        node += [Field('<viz:position x="', "x"), Field('" y="', "y", '" z="0.0"/>')]
        node += [Field('<viz:size value="', "radius", '"/>')]
    yield "<nodes>\n"
    yield from records(_numbered(nodes), [*node, "</node>\n"], as_xml)
    yield "</nodes>\n<edges>\n"
    edge = [Field('<edge id="e', "id"), Field('" source="n', "source"), Field('" target="n', "target")]
    weight = Field('" weight="', "weight", '">')
    yield from records(_numbered(edges), [*edge, weight, *values("edge"), "</edge>\n"], as_xml)
    yield "</edges>\n</graph>\n</gexf>\n"


def cytoscape(tables: GraphTables) -> Iterator[str]:
    """Cytoscape JSON, with a style sheet that Cytoscape.js applies."""
    nodes, edges = with_text_names(tables.nodes), tables.edges
    data = nodes.columns.difference(["x", "y"], sort=False)
    style = {"label": "data(name)", "min-zoomed-font-size": 12}
    # networkx reads a node's key from `value`.
    node: list[str | Field] = [Field('{"data": {"id": "n', "id"), Field('", "value": "n', "id", '"')]
    if "color" in nodes:
        style["background-color"] = "data(color)"
    if "x" in nodes:
        nodes = nodes.assign(diameter=2 * nodes["radius"])
        style |= {"width": "data(diameter)", "height": "data(diameter)"}
        node += [*json_fields([*data, "diameter"]), Field('}, "position": {"x": ', "x"), *json_fields("y")]
    else:
        node += json_fields(data)
    head = {
        "data": {"name": "consensus graph"},
        "directed": False,
        "multigraph": False,
        "layout": {"name": "preset" if "x" in nodes else "cose"},
        "style": [{"selector": "node", "style": style}, {"selector": "edge", "style": {"opacity": 0.3}}],
    }
    yield json.dumps(head)[:-1] + ',\n"elements": {"nodes": [\n'
    yield from records(_numbered(nodes), [*node, "}}"], as_json, ",\n")
    yield '\n], "edges": [\n'
    edge = [Field('{"data": {"id": "e', "id"), Field('", "source": "n', "source")]
    edge += [Field('", "target": "n', "target", '"'), *json_fields(edges.columns[2:])]
    yield from records(_numbered(edges), [*edge, "}}"], as_json, ",\n")
    yield "\n]}}\n"


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(id=np.arange(len(table)))


def _xml_type(column: pd.Series) -> str:
    return {"i": "long", "u": "long", "f": "double"}.get(column.dtype.kind, "string")
