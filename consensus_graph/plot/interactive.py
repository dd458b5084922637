"""The meta-graph as a piece of HTML that can be panned, zoomed and pointed at."""

import html
from typing import Any

import numpy as np

from ..drawing.tables import GraphTables
from ..support.checks import require_module
from .canvas import INK, printable

_HEIGHT = 640
_MAX_LEGEND = 60


def interactive_graph(tables: GraphTables) -> str:
    """A plotly figure with its script inside, so that it loads nothing."""
    plotly = require_module("plotly.graph_objects", "The report", "plot")
    nodes = tables.nodes
    points = nodes[["x", "y"]].to_numpy()
    pixels = (_HEIGHT - 60) / (np.ptp(points, axis=0) * [0.65, 1] + 4 * nodes["radius"].max()).max()
    ends = points[tables.edges[["source", "target"]].to_numpy()]
    x, y = np.concatenate([ends, np.full((len(ends), 1, 2), np.nan)], axis=1).reshape(-1, 2).T
    line = {"width": 0.6, "color": "rgba(107,114,128,0.35)"}
    traces = [plotly.Scatter(x=x, y=y, mode="lines", line=line, hoverinfo="skip", showlegend=False)]
    for label, cluster in nodes.groupby(nodes["consensus"].clip(upper=_MAX_LEGEND)):
        marker = {
            "size": np.maximum(2 * pixels * cluster["radius"], 4),
            "color": cluster["color"].tolist(),
            "opacity": 1,
        }
        trace = plotly.Scatter(
            x=cluster["x"],
            y=cluster["y"],
            mode="markers",
            marker=marker,
            name=f"Cluster {label}" if label < _MAX_LEGEND else "The rest",
            hovertext=[_description(node) for node in cluster.to_dict("records")],
            hoverinfo="text",
        )
        traces.append(trace)
    layout = {
        "template": "none",
        "height": _HEIGHT,
        "margin": {"l": 0, "r": 0, "t": 30, "b": 0},
        "xaxis": {"visible": False},
        "yaxis": {"visible": False, "scaleanchor": "x"},
        "dragmode": "pan",
        "legend": {"itemsizing": "constant"},
        "font": {"family": "system-ui, sans-serif", "color": INK},
    }
    # Naming the buttons leaves out those that lead to the web.
    config = {
        "displaylogo": False,
        "displayModeBar": True,
        "modeBarButtons": [["pan2d", "zoom2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]],
    }
    return plotly.Figure(traces, layout).to_html(
        config, include_plotlyjs=True, full_html=False, div_id="graph"
    )


def _description(node: dict[str, Any]) -> str:
    # plotly reads tags in any text, and knows no entity for a quote.
    name = html.escape(printable(node["name"], 80), quote=False)
    home = f"{node['confidence']:.0%} in consensus cluster {node['consensus']}"
    return f"<b>{name}</b><br>{node['size']:,} samples<br>{home}"
