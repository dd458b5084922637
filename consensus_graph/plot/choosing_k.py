"""Figures for choosing the number of clusters."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..drawing.colours import channels, cluster_colours
from ..methods import ConsensusResult
from ..studies.selection.select_k import KSelection
from . import tables
from .canvas import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    SMALL,
    axes,
    entitle,
    evenly,
    side_legend,
    unframe,
    whole_ticks,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_COLUMNS = 4000


def k_scores(result: ConsensusResult, *, ax: Axes | None = None) -> Axes:
    """Draw the score of each number of clusters that `consensus` considered.

    Parameters
    ----------
    result : ConsensusResult
        One that chose its number of clusters.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.k_scores(result).set_index("k")
    ax = _over_k(axes(ax), table["score"], table["chosen"].idxmax())
    return entitle(ax, "Choice of k", "Higher is better", ylabel="Score")


def cdf(selection: KSelection, *, ax: Axes | None = None) -> Axes:
    """Draw the distribution of the pairs' consensus for each k. A good k is flat between 0.1 and 0.9.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering: a resampling-based method for class
    discovery and visualization of gene expression microarray data. Machine Learning 52.
    """
    table, ax = tables.cdf(selection), axes(ax)
    from matplotlib import colormaps

    ax.axvspan(0.1, 0.9, color=FAINT, alpha=0.4, linewidth=0)
    for k, colour in zip(table, colormaps["viridis"](np.linspace(0, 0.92, table.shape[1])), strict=True):
        is_best = k == selection.best_k
        name = f"k = {k}{', chosen' if is_best else ''}"
        ax.plot(table[k], color=colour, linewidth=3 if is_best else 1.3, zorder=2 + is_best, label=name)
    named = [line for at, line in enumerate(ax.lines) if at in evenly(len(ax.lines), 18) or line.zorder > 2]
    side_legend(ax, named, [str(line.get_label()) for line in named])
    ax.set(xlim=(0, 1), ylim=(0, 1.02))
    note = "A good k is flat across the shaded band"
    return entitle(ax, "Consensus CDF", note, xlabel="Consensus of a pair", ylabel="Share of pairs up to it")


def pac(selection: KSelection, *, ax: Axes | None = None) -> Axes:
    """Draw the proportion of ambiguous pairs for each k, beside its mean and range in Gaussian data.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.pac(selection)
    ax = _over_k(axes(ax), table["pac"], selection.best_k)
    ax.vlines(table.index, table["pac"] - table["pac_se"], table["pac"] + table["pac_se"], colors=ACCENT)
    if "null_pac" in table:
        ax.plot(table["null_pac"], "o--", color=MUTED, markersize=3, linewidth=1)
        # A band over a single k would have no width.
        rows = (
            table if len(table) > 1 else table.iloc[[0, 0]].set_axis(table.index[0] + np.array([-0.1, 0.1]))
        )
        band = ax.fill_between(
            rows.index, rows["null_pac_low"], rows["null_pac_high"], color=MUTED, alpha=0.2, lw=0
        )
        side_legend(ax, [*ax.lines, band], ["Data", "Null, mean", "Null, range"])
    note = "The test finds no clusters" if selection.best_k == 1 else "Lower is steadier"
    return entitle(ax, "Ambiguous pairs", note, ylabel="PAC")


def delta_area(selection: KSelection, *, ax: Axes | None = None) -> Axes:
    """Draw how much the area under the CDF grows with each k.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering: a resampling-based method for class
    discovery and visualization of gene expression microarray data. Machine Learning 52.
    """
    table = tables.delta_area(selection)
    ax = _over_k(axes(ax), table["delta_area"], selection.best_k)
    return entitle(
        ax, "Delta area", "It falls once further clusters add little", ylabel="Relative gain in area"
    )


def tracking(selection: KSelection, *, ax: Axes | None = None) -> Axes:
    """Draw each sample's cluster at each k. A colour that comes and goes is an unsteady cluster.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.tracking(selection)
    ax = axes(ax, 6.4, float(np.clip(1.4 + 0.35 * table.shape[1], 2.4, 7)))
    shown = table.to_numpy()[evenly(len(table), _MAX_COLUMNS)].T
    image = np.column_stack(list(channels(pd.Series(cluster_colours(shown.ravel()))).values()))
    extent = 0, len(table), len(shown) - 0.5, -0.5
    ax.imshow(image.reshape(*shown.shape, 3), aspect="auto", interpolation="nearest", extent=extent)
    ax.hlines(
        np.arange(1, len(shown)) - 0.5, 0, len(table), colors="white", linewidth=min(2, 30 / len(shown))
    )
    named = evenly(len(shown), 30)
    ax.set_yticks(named, list(map(str, table.columns[named])))
    ax.set_xticks([])
    unframe(ax)
    note = "Each sample's cluster as k grows"
    return entitle(ax, "Tracking", note, xlabel=f"{len(table):,} samples", ylabel="Number of clusters")


def _over_k(ax: Axes, values: pd.Series, chosen: int) -> Axes:
    """A curve with a ring around the chosen k."""
    ax.plot(values, "o-", color=ACCENT, markersize=4)
    if chosen in values.index:
        point = chosen, values[chosen]
        ax.scatter(*point, 130, "none", edgecolors=INK, zorder=3)
        ax.annotate(
            f"k = {chosen}",
            point,
            (10, -3),
            textcoords="offset points",
            color=INK,
            fontsize=SMALL,
            backgroundcolor="#ffffffc0",
        )
    ax.margins(0.08, 0.1)
    whole_ticks(ax.xaxis)
    ax.grid(axis="y", color=FAINT)
    ax.set_xlabel("Number of clusters", color=INK, fontsize=9.5)
    return ax
