"""Graphs, coloured by consensus."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..drawing.tables import GraphTables
from ..methods import ConsensusResult
from ..support.arrays import ratio
from . import tables
from .canvas import ACCENT, INK, MUTED, SMALL, axes, entitle, plain, share_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED_NODES = 30
_MAX_NAMED_CLUSTERS = 60
_MAX_NAMED_INSIDE = 20
_MAX_DRAWN = 200_000


def meta_graph(result: ConsensusResult, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the partitions' clusters, joined by Jaccard similarity. The options are `tables.meta_graph`'s.

    Each is sized by its samples, and coloured by the consensus cluster that holds most of them.
    """
    shown = tables.meta_graph(result, **options)
    clusters = share_of(len(shown.nodes), result.ensemble.atoms.n_hyperedges, "clusters")
    return entitle(network(shown, ax=ax), "Meta-graph", f"{clusters}, joined by shared samples")


def bipartite(result: ConsensusResult, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw samples (dots) joined to their clusters (rings). The options are `tables.bipartite`'s."""
    shown, ensemble = tables.bipartite(result, **options), result.ensemble
    n_samples = int((shown.nodes["kind"] == "sample").sum())
    samples = share_of(n_samples, ensemble.n_samples, "samples")
    clusters = share_of(len(shown.nodes) - n_samples, ensemble.atoms.n_hyperedges, "clusters")
    return entitle(network(shown, ax=ax), "Bipartite graph", f"● {samples}    ○ {clusters}")


def communities(result: ConsensusResult, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the result's network, coloured by community. The options are `tables.communities`'s."""
    shown = tables.communities(result, **options)
    nodes = share_of(len(shown.nodes), result.ensemble.n_samples, "nodes")
    return entitle(
        network(shown, ax=ax), "Communities", f"{nodes}; an edge is stronger the more members keep it"
    )


def network(tables: GraphTables, *, ax: Axes | None = None) -> Axes:
    """Draw any graph, given its `graph_tables` with ``positions=True``."""
    if not isinstance(tables, GraphTables) or "x" not in tables.nodes:
        raise TypeError("Expected the result of graph_tables(graph, positions=True).")
    nodes, edges = tables.nodes, tables.edges
    if len(nodes) + len(edges) > _MAX_DRAWN:
        raise ValueError(
            f"{len(nodes):,} nodes and {len(edges):,} edges are past the limit of {_MAX_DRAWN:,} for a "
            "picture. Use atoms=True or neighbours=, or draw the meta_graph."
        )
    ax = axes(ax, 6.6, 6.2)
    from matplotlib.collections import EllipseCollection, LineCollection
    from matplotlib.colors import to_rgba_array

    points, radius = nodes[["x", "y"]].to_numpy(), nodes["radius"].to_numpy()
    colours = to_rgba_array(nodes["color"].tolist() if "color" in nodes else [ACCENT] * len(nodes))
    ends = edges[["source", "target"]].to_numpy()
    strength = edges.get("similarity", edges["weight"]).to_numpy()
    strength = ratio(strength, strength.max(initial=0))
    is_inside = (colours[ends[:, 0]] == colours[ends[:, 1]]).all(axis=1, keepdims=True)
    strokes = np.where(is_inside, colours[ends[:, 0]], to_rgba_array(MUTED))
    density = np.clip(25 / np.sqrt(len(edges) + 1), 0.08, 1)
    strokes[:, 3] = density * (0.35 + 0.65 * strength) * np.where(is_inside[:, 0], 1, 0.3 + 0.7 * density)
    widths = (0.4 + strength) * np.sqrt(density)
    ax.add_collection(
        LineCollection(
            list(points[ends]), colors=strokes, linewidths=widths, rasterized=len(edges) > 2000, zorder=1
        )
    )

    is_cluster = (nodes["kind"] == "cluster").to_numpy(bool)
    is_ring = (is_cluster & ~is_cluster.all())[:, None]
    circles = EllipseCollection(
        *(2 * radius, 2 * radius, 0),
        units="xy",
        offsets=points,
        offset_transform=ax.transData,
        facecolors=np.where(is_ring, 1.0, colours),
        edgecolors=np.where(is_ring, colours, 1.0),
        linewidths=np.where(is_ring[:, 0], 1.1, 0.3),
        zorder=2,
    )
    ax.add_collection(circles)
    ax.update_datalim([*(points - radius[:, None]), *(points + radius[:, None])])
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.04)
    ax.set_axis_off()
    _name(ax, tables)
    return ax


def _name(ax: Axes, tables: GraphTables) -> None:
    """Name the nodes of a small graph, and the consensus clusters of any other."""
    from matplotlib.patheffects import withStroke

    nodes = tables.nodes
    style: dict[str, Any] = {
        "color": INK,
        "ha": "center",
        "path_effects": [withStroke(linewidth=2.5, foreground="w")],
    }
    if len(nodes) <= _MAX_NAMED_NODES:
        for name, x, y, radius in zip(nodes["name"], nodes["x"], nodes["y"], nodes["radius"], strict=True):
            ax.text(x, y - 1.1 * radius, plain(name, 16), va="top", fontsize=7.5, **style)
    elif "consensus" in nodes:
        for label, members in nodes[nodes["consensus"].between(0, _MAX_NAMED_CLUSTERS - 1)].groupby(
            "consensus"
        ):
            points = members[["x", "y"]].to_numpy()
            x, y = points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()]
            if nodes["consensus"].max() < _MAX_NAMED_INSIDE:
                ax.text(x, y, str(label), va="center", fontsize=SMALL + 1, fontweight="bold", **style)
            else:
                ax.annotate(str(label), (x, y), (0, 9), textcoords="offset points", fontsize=7, **style)
