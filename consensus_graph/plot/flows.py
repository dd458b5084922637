"""The flow of samples from the members' clusters to the consensus clusters."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..drawing.colours import cluster_colours
from ..methods import ConsensusResult
from ..support.arrays import Floats, Ints
from . import tables
from .canvas import (
    INK,
    axes,
    entitle,
    plain,
    points_across,
    unframe,
    with_room,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NODES = 200
_MAX_PANELS = 12
_GAPS, _BAR, _PITCH = 0.12, 0.05, 1.6


def flow(
    result: ConsensusResult, partitions: Iterable[Hashable] | int | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw, for each of a few partitions, how its clusters (left) split and merge into the consensus (right).

    There is room for 12 partitions. On either side, clusters past the 200 largest are drawn as one.

    Parameters
    ----------
    result : ConsensusResult
    partitions : list of names or positions, optional
        By default four, from the one that agrees best to the one that agrees least.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    panels = [panel for _, panel in tables.flow(result, partitions).groupby(level=0)]
    if not 0 < len(panels) <= _MAX_PANELS:
        raise ValueError(
            f"Choose from 1 to {_MAX_PANELS} partitions that label some samples, not {len(panels)}."
        )
    ax = axes(ax, 1.5 + 2.1 * len(panels), flow_height(result))
    for place, panel in enumerate(panels):
        _draw_panel(ax, panel, place * _PITCH)
    titles = [plain(panel["partition"].iloc[0], 22) for panel in panels]
    titles = [f"Partition {title}" if title.isdigit() else title for title in titles]
    ax.set_xticks(_PITCH * np.arange(len(panels)) + 0.5, titles)
    ax.set(xlim=(-0.3, _PITCH * len(panels) - 0.35), ylim=(1.01, -0.01), yticks=[])
    unframe(ax)
    ax.tick_params(labelsize=9.5)
    return entitle(ax, "From members to consensus", "A partition's clusters (left) and the consensus (right)")


def flow_height(result: ConsensusResult) -> float:
    """The inches that the clusters need."""
    return float(np.clip(0.16 * result.n_clusters, 4.5, 8))


def _draw_panel(ax: Axes, panel: pd.DataFrame, x: float) -> None:
    from matplotlib.collections import PolyCollection

    counts, names, clusters = _pooled(panel)
    shares = counts / counts.sum() * (1 - _GAPS)
    left, right = _tops(shares.sum(axis=1)), _tops(shares.sum(axis=0))
    start, end = left[:, None] + shares.cumsum(axis=1) - shares, right + shares.cumsum(axis=0) - shares
    rows, columns = np.nonzero(shares)
    thin_first = np.argsort(shares[rows, columns])
    rows, columns = rows[thin_first], columns[thin_first]

    along = np.linspace(0, 1, 24)
    upper = start[rows, columns, None] + (end - start)[rows, columns, None] * along**2 * (3 - 2 * along)
    ys = np.hstack([upper, (upper + shares[rows, columns, None])[:, ::-1]])
    xs = np.broadcast_to(x + np.append(along, along[::-1]), ys.shape)
    colours = cluster_colours(clusters)
    is_main = shares[rows, columns] >= 0.1 * shares.max(axis=1)[rows]
    ribbons = PolyCollection(list(np.dstack([xs, ys])), facecolors=colours[columns], linewidths=0)
    ribbons.set(alpha=np.where(is_main, 0.7, 0.3), rasterized=len(rows) > 300)
    ax.add_collection(ribbons)

    titles = ["rest" if cluster < 0 else str(cluster) for cluster in clusters]
    _draw_side(ax, x, -1, left, shares.sum(axis=1), names, "#4b5563")
    _draw_side(ax, x + 1, 1, right, shares.sum(axis=0), titles, colours)


def _pooled(panel: pd.DataFrame) -> tuple[Floats, list[str], Ints]:
    """The table of counts, with rows and columns ordered so that few ribbons cross, and their names."""
    codes, labels = pd.factorize(panel["label"])
    size = panel["size"].to_numpy()
    largest = np.argsort(-np.bincount(codes, size), kind="stable")
    row = np.minimum(np.argsort(largest), _MAX_NODES)[codes]
    clusters, column = np.unique(np.minimum(panel["cluster"], _MAX_NODES), return_inverse=True)
    counts = np.zeros((row.max() + 1, len(clusters)))
    np.add.at(counts, (row, column), size)
    names = [*(plain(label, 9) for label in labels[largest[:_MAX_NODES]]), "rest"]
    centre = counts @ np.arange(len(clusters)) / counts.sum(axis=1)
    order = np.lexsort((centre, counts.argmax(axis=1), np.arange(len(counts)) == _MAX_NODES))
    return counts[order], [names[at] for at in order], np.where(clusters < _MAX_NODES, clusters, -1)


def _tops(heights: Floats) -> Floats:
    gap = min(_GAPS / max(1, len(heights) - 1), 0.03)
    return np.cumsum(heights + gap) - heights - gap + (_GAPS - gap * (len(heights) - 1)) / 2


def _draw_side(
    ax: Axes, x: float, side: int, tops: Floats, heights: Floats, names: list[str], colour: object
) -> None:
    ax.bar(x + side * _BAR / 2, heights, _BAR, tops, color=colour)
    centres, align = tops + heights / 2, "left" if side > 0 else "right"
    for at in with_room(centres, 8 / points_across(ax)[1], np.argsort(-heights, kind="stable")):
        ax.text(x + side * 1.5 * _BAR, centres[at], names[at], ha=align, va="center", fontsize=7, color=INK)
