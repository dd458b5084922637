"""The ordered consensus matrix with its tree."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..drawing.colours import NO_CLUSTER, cluster_colours
from ..support.arrays import Floats, Ints
from . import tables
from .canvas import (
    FAINT,
    INK,
    MUTED,
    axes,
    colour_bar,
    entitle,
    plain,
    points_across,
    unframe,
    with_room,
)
from .keys import draw_keys, keys_of
from .tables.arguments import AnnotationsLike, Clustering
from .tables.classes import has_classes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED = 40
_STRIP, _TREE, _PIXEL = 0.025, 0.17, 0.002
_TRACK, _GAP = 0.034, 0.007
MAX_TRACKS, _MAX_STRIPES = 12, 2000


def coassociation(
    result: Clustering, *, annotations: AnnotationsLike | None = None, ax: Axes | None = None
) -> Axes:
    """Draw how often the partitions put two samples together, in the order of the consensus and its tree.

    Dark squares on a white ground are clusters that all partitions agree on. Each cluster is as wide as its
    share of the samples. The tree is that of the levels: a merge is higher the fewer clusters it leaves.
    Past 600 distinct label rows, the shades are exact means over blocks of similar samples.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    annotations : DataFrame, dict of columns, or one column, optional
        Up to 12 columns of classes or numbers, matched as in `tables.annotations`, each drawn as a track
        above the matrix. Samples that the matrix does not tell apart are ordered by class. Past 2,000
        samples, evenly spaced ones stand for all, and classes past the 20 largest are drawn as one.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    matrix, blocks, tree, of_sample = tables.coassociation(result)
    tracks = track_table(result, annotations)
    samples, top = _in_order(of_sample, tracks), tracks.shape[1] * (_TRACK + _GAP)
    is_own, ax = ax is None, axes(ax, 6.6, 6.6 + 4.5 * top if top else 6.2)
    from matplotlib import colormaps
    from matplotlib.collections import LineCollection

    size, cluster = blocks["size"].to_numpy(), blocks["cluster"].to_numpy()
    bounds = np.append(0, np.cumsum(size)) / size.sum()
    shades = colormaps["Blues"].with_extremes(bad=FAINT)
    mesh = ax.pcolormesh(bounds, bounds, matrix, cmap=shades, vmin=0, vmax=1, rasterized=True)
    # A cluster narrower than a pixel would vanish, so its diagonal is drawn as a line.
    narrow = np.flatnonzero(np.bincount(cluster + 1, size)[cluster + 1] < _PIXEL * size.sum())
    diagonal = bounds[narrow[:, None, None] + [[0, 0], [1, 1]]]
    ax.add_collection(
        LineCollection(list(diagonal), colors=shades(matrix.diagonal()[narrow]), linewidths=0.6)
    )
    starts = np.flatnonzero(np.diff(cluster, prepend=-2))
    left, width = bounds[starts], np.diff(bounds[[*starts, -1]])
    ax.bar(left, _STRIP, width, -top - 1.2 * _STRIP, align="edge", color=cluster_colours(cluster[starts]))
    _draw_tree(ax, tree, (bounds[:-1] + bounds[1:]) / 2, blocks, top)

    ax.set(xlim=(0, 1), ylim=(1, -top - _TREE - 1.6 * _STRIP), aspect="equal", xticks=[])
    unframe(ax)
    if size.sum() <= _MAX_NAMED:
        names = result.ensemble.sample_names[samples]
        ax.set_yticks((np.arange(len(names)) + 0.5) / len(names), list(map(plain, names)), fontsize=7)
    else:
        centres = left + width / 2
        named = with_room(centres, 10 / points_across(ax).min(), np.argsort(-width, kind="stable"))
        ax.set_yticks(centres[named], ["rest" if k < 0 else str(k) for k in cluster[starts][named]])
        ax.set_ylabel("Consensus cluster", color=INK, fontsize=9.5, y=0.5 / (1.19 + top))

    if top:
        _draw_tracks(ax, tracks, samples)
        # The layout measures the legend from the edge of the axes' slot, which square axes may not reach.
        ax.set_anchor("E")
        if is_own:
            widen_for_legend(ax)
        colour_bar(ax, mesh, "Share of partitions", (0.3, -0.04, 0.4, 0.018), orientation="horizontal")
    else:
        colour_bar(ax, mesh, "Share of partitions", (1.03, 0, 0.025, 0.4))
    return entitle(ax, "Consensus matrix", f"{size.sum():,} samples in {result.n_clusters:,} clusters")


def track_table(result: Clustering, annotations: AnnotationsLike | None) -> pd.DataFrame:
    """The annotations, or none, unless there are too many to draw."""
    tracks = tables.annotations(result, {} if annotations is None else annotations)
    if tracks.shape[1] > MAX_TRACKS:
        raise ValueError(
            f"There are {tracks.shape[1]:,} annotations, and a figure has room for {MAX_TRACKS}. Pick fewer."
        )
    return tracks


def widen_for_legend(ax: Any) -> Axes:
    """Make a figure that holds only the matrix wide enough for the legend of its tracks."""
    needed = 6.1 + ax.get_legend().get_window_extent().width / ax.figure.dpi
    ax.figure.set_figwidth(max(needed, ax.figure.get_figwidth()))
    return ax


def _in_order(of_sample: Ints, tracks: pd.DataFrame) -> Ints:
    """The samples from left to right. Those of one block look alike in the matrix, and go by class."""
    classes = [column.cat.codes.to_numpy() for _, column in tracks.items() if has_classes(column)]
    order = np.lexsort([*classes[::-1], of_sample])
    return order[of_sample[order] >= 0]


def _draw_tracks(ax: Axes, tracks: pd.DataFrame, samples: Ints) -> None:
    n_stripes = min(len(samples), _MAX_STRIPES)
    drawn = samples[((np.arange(n_stripes) + 0.5) * len(samples) / n_stripes).astype(int)]
    keys, edges = keys_of(tracks), np.linspace(0, 1, n_stripes + 1)
    style: dict[str, Any] = {"ha": "right", "va": "center", "color": INK, "fontsize": 8}
    ax.text(-0.012, -len(keys) * (_TRACK + _GAP) - 0.7 * _STRIP, "cluster", **style)
    for rank, key in enumerate(keys):
        top = (rank - len(keys)) * (_TRACK + _GAP)
        ax.pcolormesh(edges, [top, top + _TRACK], key.colours[drawn][None], rasterized=True)
        ax.text(-0.012, top + _TRACK / 2, plain(key.name, 20), **style)
    draw_keys(ax, keys)


def _draw_tree(ax: Axes, tree: Floats, leaves: Floats, blocks: pd.DataFrame, base: float) -> None:
    from matplotlib.collections import LineCollection

    x, height, lines = leaves.tolist(), [0.0] * len(leaves), []
    owner, size = blocks["cluster"].tolist(), blocks["size"].tolist()
    for first, second, top, _ in tree:
        left, right = int(first), int(second)
        lines.append([(x[left], height[left]), (x[left], top), (x[right], top), (x[right], height[right])])
        x.append(np.average([x[left], x[right]], weights=[size[left], size[right]]))
        size.append(size[left] + size[right])
        height.append(top)
        owner.append(owner[left] if owner[left] == owner[right] else -1)
    if lines:
        points = np.array(lines) * [1, -_TREE] - [0, base + 1.3 * _STRIP]
        colours = [MUTED if each == NO_CLUSTER else each for each in cluster_colours(owner[len(leaves) :])]
        ax.add_collection(
            LineCollection(list(points), colors=colours, linewidths=0.9 if len(lines) < 80 else 0.55)
        )
