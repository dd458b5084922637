"""How well the members agree with a consensus, and how sure it is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..drawing.colours import cluster_colours
from ..methods import ConsensusResult
from . import tables
from .canvas import (
    ACCENT,
    FAINT,
    INK,
    axes,
    entitle,
    evenly,
    plain,
    points_across,
    share_of,
    whole_ticks,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED = 40
_MAX_CLUSTERS = 200


def agreement(result: ConsensusResult, *, ax: Axes | None = None) -> Axes:
    """Draw each partition's NMI with the consensus, best first. Past 40, only some are named.

    Parameters
    ----------
    result : ConsensusResult
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.agreement(result)
    values, places = table["agreement"].to_numpy(), np.arange(len(table))
    ax = axes(ax, 6.4, float(np.clip(1.3 + 0.19 * len(table), 2.5, 8) if len(table) <= _MAX_NAMED else 4.5))
    if len(table) <= _MAX_NAMED:
        ax.barh(places, values, 0.7, color=ACCENT)
    else:
        ax.fill_betweenx(places, np.nan_to_num(values), step="mid", color=ACCENT, linewidth=0)
    named = evenly(len(table), max(2, int(points_across(ax)[1] / (9 if len(table) <= _MAX_NAMED else 16))))
    ax.set_yticks(named, [plain(name) for name in table["partition"].iloc[named]])
    ax.axvline(result.anmi, color=INK, linewidth=1, linestyle="--")
    ax.set(xlim=(0, 1), ylim=(len(table) - 0.4, -0.6))
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=FAINT)
    note = f"{len(table):,} partitions; the dashed line is the ANMI, {result.anmi:.3f}"
    return entitle(ax, "Member agreement", note, xlabel="NMI with the consensus", ylabel="Partition")


def confidence(result: ConsensusResult, *, ax: Axes | None = None) -> Axes:
    """Draw the spread of the samples' confidence in each consensus cluster, for the 200 largest.

    Parameters
    ----------
    result : ConsensusResult
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.confidence(result).head(_MAX_CLUSTERS)
    ax = axes(ax, float(np.clip(2 + 0.16 * len(table), 6.4, 10)), 4)
    places, colours = table.index.to_numpy(), cluster_colours(table.index)
    room = points_across(ax)[0] / len(table)
    ax.vlines(places, table["q05"], table["q95"], colors=list(colours), linewidth=min(1.3, room / 3))
    ax.bar(places, table["q75"] - table["q25"], 0.6, table["q25"], color=colours, edgecolor=colours)
    ax.scatter(
        places, table["median"], min(5.5, room / 2) ** 2, "white", edgecolors=INK, linewidths=0.7, zorder=3
    )
    if room > 34:
        ax.set_xticks(places, [f"{cluster}\n({_short(size)})" for cluster, size in table["size"].items()])
    else:
        whole_ticks(ax.xaxis)
    ax.set(xlim=(-0.7, len(table) - 0.3), ylim=(0, 1.03))
    ax.grid(axis="y", color=FAINT)
    note = f"{share_of(len(table), result.n_clusters, 'clusters')}: median, quartiles and 5% to 95%"
    xlabel = "Consensus cluster (size)" if room > 34 else "Consensus cluster, largest first"
    return entitle(ax, "Confidence by cluster", note, xlabel=xlabel, ylabel="Confidence")


def _short(size: int) -> str:
    return f"{size:,}" if size < 10_000 else f"{size / 1000:,.0f}k"
