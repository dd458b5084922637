"""Methods side by side: the table of a comparison, and stability against accuracy."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..drawing.colours import cluster_colours
from ..metrics.formulas import names_distance
from ..studies.comparison.table import summarise
from ..support.arrays import Floats
from . import tables
from .canvas import (
    FAINT,
    INK,
    MUTED,
    SMALL,
    axes,
    entitle,
    plain,
    side_legend,
    unframe,
)
from .tables.studies import StudiesLike, comparison_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED = 40
_TITLES = {
    "anmi": "ANMI",
    "ari": "ARI against the truth",
    "nmi": "NMI against the truth",
    "n_clusters": "Clusters found",
}


def comparison(table: pd.DataFrame, value: str = "anmi", *, ax: Axes | None = None) -> Axes:
    """Draw a column of `compare`'s table for each method and partitioner. Darker is better.

    Parameters
    ----------
    table : DataFrame
        What `compare` returns.
    value : str
        Any of its numeric columns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    means = tables.comparison(table, value)
    summary = summarise(table)
    tried = set(summary[[*comparison_rows(summary), "partitioner"]].itertuples(index=False, name=None))
    ax = axes(ax, max(5, 2 + 0.95 * means.shape[1]), 1.3 + 0.36 * len(means))
    values = means.to_numpy()
    merit = -values if names_distance(value) else values
    shade = _shades(-np.log(np.maximum(values, 1e-4)) if value == "seconds" else merit)
    ax.pcolormesh(shade, cmap="Blues", vmin=-0.15, vmax=1.25, edgecolors="white", linewidth=2)
    ax.set_facecolor("#f6f7f9")

    rows = [key if isinstance(key, tuple) else (key,) for key in means.index]
    for (row, column), number in np.ndenumerate(values):
        if not np.isnan(number):
            text = f"{number:.3g}" if value in ("seconds", "n_clusters") else f"{number:.3f}"
            colour = "white" if shade[row, column] > 0.65 else INK
        elif (*rows[row], means.columns[column]) in tried:
            text, colour = "failed" if summary[value].notna().any() else "n/a", MUTED
        else:
            continue
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=SMALL)

    names = [plain(method) + "".join(f", k = {k}" for k in rest) for method, *rest in rows]
    columns = [plain(name).replace("(", "\n(") for name in means.columns]
    ax.set_yticks(np.arange(len(names)) + 0.5, names)
    ax.set_xticks(np.arange(len(columns)) + 0.5, columns)
    ax.set_ylim(len(names), 0)
    unframe(ax)
    title = _TITLES.get(value, value.capitalize())
    return entitle(ax, title, "Mean over the seeds", xlabel="Partitioner", ylabel="Method")


def _shades(merit: Floats) -> Floats:
    """From 0 to 1 for the best. A spread under 0.1 stays small, so that noise does not look like a gap."""
    known = merit[np.isfinite(merit)]
    return 1 - (known.max() - merit) / max(np.ptp(known), 0.1) if len(known) else merit


def stability(studies: StudiesLike, *, ax: Axes | None = None) -> Axes:
    """Draw stability against accuracy, with standard errors. Top right is best.

    Past 40, only the most accurate are named.

    Parameters
    ----------
    studies : Stability, dict of them by name, or DataFrame
        Made with a truth. A data frame is the table of `compare`, whose accuracy is the ARI.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    table = tables.stability(studies).sort_values("accuracy", ascending=False, kind="stable")
    ax = axes(ax, 7.2 if len(table) <= 20 else 9, 4.4)
    colours, handles = cluster_colours(np.arange(len(table))), []
    for place, row in enumerate(table.fillna(0).itertuples()):
        style = {"color": colours[place], "marker": "osD^v"[place % 5], "markeredgecolor": "white"}
        bars = ax.errorbar(
            row.stability, row.accuracy, row.accuracy_se, row.stability_se, ms=8, lw=1, ls="", **style
        )
        handles.append(bars.lines[0])
    names = [plain(name, 36) for name in table.index[:_MAX_NAMED]]
    if any(names):
        side_legend(ax, handles[:_MAX_NAMED], names)
    ax.margins(0.1)
    ax.grid(color=FAINT)
    labels = {"xlabel": "Stability: agreement between runs", "ylabel": "Accuracy: agreement with the truth"}
    return entitle(ax, "Stability and accuracy", "Bars are standard errors", **labels)
