"""Graphs, coloured by consensus."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..drawing.tables import GraphTables
from ..methods import ConsensusResult
from ..support.arrays import Floats, ratio
from . import tables
from .canvas import (
    ACCENT,
    INK,
    MUTED,
    SMALL,
    axes,
    central,
    entitle,
    halo,
    plain,
    share_of,
)
from .tables.excerpts import CLUSTERS, META_CLUSTERS, NEIGHBOURS, NODES, SAMPLES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED_NODES = 30
_MAX_NAMED_CLUSTERS = 60
_MAX_NAMED_INSIDE = 20
_MAX_DRAWN = 200_000


def meta_graph(
    result: ConsensusResult,
    *,
    neighbours: int = NEIGHBOURS,
    max_clusters: int = META_CLUSTERS,
    ax: Axes | None = None,
) -> Axes:
    """Draw the partitions' clusters, joined by Jaccard similarity.

    Each is sized by its samples, and coloured by the consensus cluster that holds most of them.

    Parameters
    ----------
    result : ConsensusResult
    neighbours : int
        How many of its strongest edges each cluster keeps.
    max_clusters : int
        Past this or 50 partitions, evenly spaced partitions stand for all. If even two have too many
        clusters, the largest are kept.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    shown = tables.meta_graph(result, neighbours=neighbours, max_clusters=max_clusters)
    clusters = share_of(len(shown.nodes), result.ensemble.atoms.n_hyperedges, "clusters")
    return entitle(network(shown, ax=ax), "Meta-graph", f"{clusters}, joined by shared samples")


def bipartite(
    result: ConsensusResult,
    *,
    max_samples: int = SAMPLES,
    max_clusters: int = CLUSTERS,
    ax: Axes | None = None,
) -> Axes:
    """Draw samples (dots) joined to their clusters (rings).

    Parameters
    ----------
    result : ConsensusResult
    max_samples : int
        Past this, samples are drawn so that small consensus clusters show.
    max_clusters : int
        Past this or 20 partitions, the clusters are chosen as in `meta_graph`.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    shown = tables.bipartite(result, max_samples=max_samples, max_clusters=max_clusters)
    ensemble = result.ensemble
    n_samples = int((shown.nodes["kind"] == "sample").sum())
    samples = share_of(n_samples, ensemble.n_samples, "samples")
    clusters = share_of(len(shown.nodes) - n_samples, ensemble.atoms.n_hyperedges, "clusters")
    return entitle(network(shown, ax=ax), "Bipartite graph", f"● {samples}    ○ {clusters}")


def communities(result: ConsensusResult, *, max_nodes: int = NODES, ax: Axes | None = None) -> Axes:
    """Draw the result's network, coloured by community.

    Parameters
    ----------
    result : ConsensusResult
        One of a network. Past 100,000 edges, each node keeps its 30 strongest.
    max_nodes : int
        Past this, the best-connected nodes of the 30 largest communities stand for all.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    shown = tables.communities(result, max_nodes=max_nodes)
    nodes = share_of(len(shown.nodes), result.ensemble.n_samples, "nodes")
    note = f"{nodes}; an edge is stronger the more members keep it"
    return entitle(network(shown, ax=ax), "Communities", note)


def network(tables: GraphTables, *, ax: Axes | None = None) -> Axes:
    """Draw any graph of up to 200,000 nodes and edges.

    Parameters
    ----------
    tables : GraphTables
        What `graph_tables` returns, with positions.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if not isinstance(tables, GraphTables) or "x" not in tables.nodes:
        raise TypeError("Expected the result of graph_tables(graph, positions=True).")
    nodes, edges = tables.nodes, tables.edges
    if len(nodes) + len(edges) > _MAX_DRAWN:
        raise ValueError(
            f"{len(nodes):,} nodes and {len(edges):,} edges are past the limit of {_MAX_DRAWN:,} for a "
            "picture. Use atoms=True or neighbours=, or draw the meta_graph."
        )
    ax = axes(ax, 6.6, 6.2)
    from matplotlib.colors import to_rgba_array

    colours = to_rgba_array(nodes["color"].tolist() if "color" in nodes else [ACCENT] * len(nodes))
    _draw_edges(ax, nodes[["x", "y"]].to_numpy(), edges, colours)
    _draw_nodes(ax, nodes, colours)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.04)
    ax.set_axis_off()
    _name(ax, nodes)
    return ax


def _draw_edges(ax: Axes, points: Floats, edges: pd.DataFrame, colours: Floats) -> None:
    """An edge within a cluster has its colour. The more edges there are, the fainter each is."""
    from matplotlib.collections import LineCollection
    from matplotlib.colors import to_rgba_array

    ends = edges[["source", "target"]].to_numpy()
    strength = edges.get("similarity", edges["weight"]).to_numpy()
    strength = ratio(strength, strength.max(initial=0))
    is_inside = (colours[ends[:, 0]] == colours[ends[:, 1]]).all(axis=1, keepdims=True)
    strokes = np.where(is_inside, colours[ends[:, 0]], to_rgba_array(MUTED))
    density = np.clip(25 / np.sqrt(len(edges) + 1), 0.08, 1)
    strokes[:, 3] = density * (0.35 + 0.65 * strength) * np.where(is_inside[:, 0], 1, 0.3 + 0.7 * density)
    widths = (0.4 + strength) * np.sqrt(density)
    lines = LineCollection(list(points[ends]), colors=strokes, linewidths=widths, zorder=1)
    lines.set_rasterized(len(edges) > 2000)
    ax.add_collection(lines)


def _draw_nodes(ax: Axes, nodes: pd.DataFrame, colours: Floats) -> None:
    """Beside samples, hyperedges are rings."""
    from matplotlib.collections import EllipseCollection

    points, radius = nodes[["x", "y"]].to_numpy(), nodes["radius"].to_numpy()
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
    ax.update_datalim(np.vstack([points - radius[:, None], points + radius[:, None]]))


def _name(ax: Axes, nodes: pd.DataFrame) -> None:
    """Name the nodes of a small graph, and the consensus clusters of any other."""
    style: dict[str, Any] = {"color": INK, "ha": "center", "path_effects": halo()}
    if len(nodes) <= _MAX_NAMED_NODES:
        for name, x, y, radius in zip(nodes["name"], nodes["x"], nodes["y"], nodes["radius"], strict=True):
            ax.text(x, y - 1.1 * radius, plain(name, 16), va="top", fontsize=7.5, **style)
    elif "consensus" in nodes:
        named = nodes[nodes["consensus"].between(0, _MAX_NAMED_CLUSTERS - 1)]
        for label, cluster in named.groupby("consensus"):
            x, y = central(cluster[["x", "y"]].to_numpy())
            if nodes["consensus"].max() < _MAX_NAMED_INSIDE:
                ax.text(x, y, str(label), va="center", fontsize=SMALL + 1, fontweight="bold", **style)
            else:
                ax.annotate(str(label), (x, y), (0, 9), textcoords="offset points", fontsize=7, **style)
