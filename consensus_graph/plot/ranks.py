"""The critical-difference figure of a benchmark (Demšar, 2006)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import tables
from .canvas import (
    ACCENT,
    INK,
    MUTED,
    SMALL,
    axes,
    entitle,
    plain,
    whole_ticks,
)
from .tables.ranks import TestName

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..studies.benchmarking.result import Benchmark

_TESTS = {"nemenyi": "Nemenyi", "wilcoxon": "Wilcoxon with Holm's correction"}
# In lines of text.
_BAR_SPACING = 0.5


def critical_difference(
    study: Benchmark,
    measure: str | None = None,
    *,
    size: int | None = None,
    test: TestName = "nemenyi",
    alpha: float = 0.05,
    ax: Axes | None = None,
) -> Axes:
    """Draw the competitors at their mean ranks. A bar joins those that do not differ significantly.

    Parameters
    ----------
    study : Benchmark
    measure : str, optional
        As for `Benchmark.ranks`.
    size : int, optional
        As for `Benchmark.ranks`.
    test : {"nemenyi", "wilcoxon"}
        Nemenyi's test has one critical difference. Wilcoxon's takes each pair by itself.
    alpha : float
        The level of significance, for all pairs together.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Demšar (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine
    Learning Research 7.
    """
    table = tables.critical_difference(study, measure, size=size, test=test, alpha=alpha)
    ranks, bars = table["mean_rank"], _bars(table)
    n_left, first_line = (len(table) + 1) // 2, 1 + _BAR_SPACING * len(bars)
    depth = first_line + n_left + (0.8 if test == "nemenyi" else -0.4)
    gap = table["critical_difference"].iloc[0] if test == "nemenyi" else 0
    left, right = 1, max(len(table), 1 + gap)

    ax = axes(ax, 8, 1.2 + 0.24 * depth)
    for place, (name, rank) in enumerate(ranks.items()):
        if place < n_left:
            _name(ax, f"{plain(name, 36)}  {rank:.2f}", rank, left, first_line + place, side=-1)
        else:
            _name(ax, f"{rank:.2f}  {plain(name, 36)}", rank, right, first_line + len(table) - 1 - place, 1)
    for level, ends in enumerate(bars):
        height = [0.6 + _BAR_SPACING * level] * 2
        ax.plot(ends, height, "o-", color=ACCENT, lw=3.5, ms=3.5, clip_on=False, zorder=3, gid="tie")
    if gap:
        ax.plot([1, 1 + gap], [depth] * 2, "|-", color=INK, lw=1.2, clip_on=False, gid="critical_difference")
        ax.text(1, depth - 0.35, f"Critical difference {gap:.2f}", color=INK, fontsize=SMALL)

    ax.set(xlim=(left, right), ylim=(depth, 0), yticks=[])
    ax.xaxis.tick_top()
    whole_ticks(ax.xaxis)
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, color=MUTED, bounds=(1, len(table)))
    ax.set_xticks([tick for tick in np.union1d(ax.get_xticks(), [1]) if 1 <= tick <= len(table)])
    shown = plain(next(iter(study.is_distance)) if measure is None else measure)
    members = "" if size is None else f", {size} members"
    note = f"Bars join those not told apart ({_TESTS[test]}, α = {alpha:g})"
    ax.set_xlabel(note, color=MUTED, size=SMALL, labelpad=10)
    return entitle(ax, f"Mean rank by {shown} on {study.runs['dataset'].nunique()} data sets{members}")


def _bars(table: pd.DataFrame) -> list[tuple[float, float]]:
    """The ends of each run of tied competitors that lies in no longer one."""
    ranks, longest = table["mean_rank"], table["tied_through"].drop_duplicates()
    return [(ranks[first], ranks[last]) for first, last in longest.items() if first != last]


def _name(ax: Axes, text: str, rank: float, edge: float, line: float, side: int) -> None:
    """Lead a line down from a rank and out to its name, on the left (-1) or right (1)."""
    ax.plot([rank, rank, edge], [0, line, line], color=MUTED, lw=0.9, clip_on=False)
    place: dict[str, Any] = {"textcoords": "offset points", "ha": "left" if side > 0 else "right"}
    ax.annotate(text, (edge, line), (5 * side, 0), va="center", color=INK, fontsize=9, **place)
