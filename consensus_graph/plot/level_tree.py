"""The levels of a consensus, as a tree."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..chunked import LazyResult
from ..methods import ConsensusResult
from . import tables
from .canvas import (
    FAINT,
    INK,
    MUTED,
    axes,
    colour_bar,
    entitle,
    points_across,
    unframe,
    with_room,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NODES = 300


def levels(
    result: ConsensusResult | LazyResult,
    n_clusters: int | Iterable[int] | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw how the clusters split from level to level. Area shows their size, and shade their support.

    The result's own level is marked. Of each level, the 300 largest clusters are drawn.

    Parameters
    ----------
    result : ConsensusResult or LazyResult
    n_clusters : list of int, optional
        The levels. By default the first five of ``result.levels``.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = _placed(tables.levels(result, n_clusters))
    counts = table["n_clusters"].unique()
    ax = axes(ax, 8.5, 1.6 + 0.6 * len(counts))
    from matplotlib.collections import LineCollection

    shown = table[table["cluster"] < _MAX_NODES]
    share = (shown["size"] / table["size"].sum() * len(counts)).to_numpy()
    ends = shown[["parent_x", "y", "x", "y"]].to_numpy().reshape(-1, 2, 2) - [[0, 1], [0, 0]]
    has_parent = (shown["y"] > 0).to_numpy()
    widths = 0.6 + 7 * share[has_parent]
    ax.add_collection(LineCollection(list(ends[has_parent]), colors=MUTED, linewidths=widths, alpha=0.45))
    area = 16 + 700 * share / np.sqrt(share.max())
    nodes = ax.scatter(shown["x"], shown["y"], area, shown["support"], cmap="Blues", vmin=0, vmax=1)
    nodes.set(edgecolor=INK, linewidth=0.5, zorder=3)
    _name_nodes(ax, shown[area > 70])

    for row in np.flatnonzero(counts == result.n_clusters):
        ax.axhspan(row - 0.4, row + 0.4, color=FAINT, alpha=0.6, linewidth=0, zorder=0)
    ax.set_yticks(range(len(counts)), [f"k = {count:,}" for count in counts])
    ax.set(xlim=(-0.02, 1.02), ylim=(len(counts) - 0.5, -0.5), xticks=[])
    unframe(ax)
    colour_bar(ax, nodes, "Support", (1.02, 0.1, 0.015, 0.8))
    return entitle(ax, "Levels", "Nested clusterings, with the result's own shaded")


def _placed(table: pd.DataFrame) -> pd.DataFrame:
    """Give the finest clusters room by the root of their size, and put each parent over its children."""
    rows = [level.set_index("cluster", drop=False) for _, level in table.groupby("n_clusters")]
    room = np.sqrt(rows[-1]["size"])
    for y, level in reversed(list(enumerate(rows))):
        room = room[level.index]
        level["x"], level["y"] = (room.cumsum() - room / 2) / room.sum(), y
        room = room.groupby(level["parent"]).sum()
    for above, level in zip(rows[:1] + rows[:-1], rows, strict=True):
        level["parent_x"] = above["x"].reindex(level["parent"]).to_numpy()
    return pd.concat(rows, ignore_index=True)


def _name_nodes(ax: Axes, nodes: pd.DataFrame) -> None:
    for _, level in nodes.groupby("y"):
        for node in level.iloc[with_room(level["x"].to_numpy(), 11 / points_across(ax)[0])].itertuples():
            colour = "white" if node.support > 0.6 else INK
            ax.text(
                node.x, node.y, str(node.cluster), color=colour, fontsize=7, ha="center", va="center_baseline"
            )
