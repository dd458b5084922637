"""The ordered consensus matrix with its tree."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..io.export.colours import NO_CLUSTER, cluster_colours
from ..methods import ConsensusResult
from ..studies.monti import ResamplingConsensus
from ..support.arrays import Floats
from . import tables
from .canvas import FAINT, INK, MUTED, SMALL, axes, entitle, plain, points_across, with_room

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED = 40
_STRIP, _TREE, _PIXEL = 0.025, 0.17, 0.002


def coassociation(result: ConsensusResult | ResamplingConsensus, *, ax: Axes | None = None) -> Axes:
    """Draw how often the partitions put two samples together, in the order of the consensus and its tree.

    Dark squares on a white ground are clusters that all partitions agree on. Each cluster is as
    wide as its share of the samples. Of `select_k`'s result, pass ``selection[k]``.
    """
    matrix, blocks, tree, of_sample = tables.coassociation(result)
    ax = axes(ax, 6.6, 6.2)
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
    ax.bar(left, _STRIP, width, -1.2 * _STRIP, align="edge", color=cluster_colours(cluster[starts]))
    _draw_tree(ax, tree, (bounds[:-1] + bounds[1:]) / 2, blocks)

    ax.set(xlim=(0, 1), ylim=(1, -_TREE - 1.6 * _STRIP), aspect="equal", xticks=[])
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    if size.sum() <= _MAX_NAMED:
        samples = np.flatnonzero(of_sample >= 0)
        names = result.ensemble.sample_names[samples[np.argsort(of_sample[samples], kind="stable")]]
        ax.set_yticks((np.arange(len(names)) + 0.5) / len(names), list(map(plain, names)), fontsize=7)
    else:
        centres = left + width / 2
        named = with_room(centres, 10 / points_across(ax).min(), np.argsort(-width, kind="stable"))
        ax.set_yticks(centres[named], ["rest" if k < 0 else str(k) for k in cluster[starts][named]])
        ax.set_ylabel("Consensus cluster", color=INK, fontsize=9.5, y=0.42)

    bar = ax.figure.colorbar(mesh, cax=ax.inset_axes((1.03, 0, 0.025, 0.4)), ticks=[0, 0.5, 1])
    bar.set_label("Share of partitions", color=INK, fontsize=SMALL)
    bar.ax.tick_params(labelsize=SMALL, color=MUTED)
    bar.ax.spines[:].set_visible(False)
    return entitle(ax, "Consensus matrix", f"{size.sum():,} samples in {result.n_clusters:,} clusters")


def _draw_tree(ax: Axes, tree: Floats, leaves: Floats, blocks: pd.DataFrame) -> None:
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
        points = np.array(lines) * [1, -_TREE] - [0, 1.3 * _STRIP]
        colours = [MUTED if each == NO_CLUSTER else each for each in cluster_colours(owner[len(leaves) :])]
        ax.add_collection(
            LineCollection(list(points), colors=colours, linewidths=0.9 if len(lines) < 80 else 0.55)
        )
