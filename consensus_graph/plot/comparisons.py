"""The table of a comparison, as a figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..studies.comparison_grid import NO_PARTITIONER
from ..studies.comparison_table import summarise
from . import tables
from .canvas import INK, MUTED, SMALL, axes, entitle, plain
from .tables.studies import comparison_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_TITLES = {
    "anmi": "ANMI",
    "ari": "ARI against the truth",
    "nmi": "NMI against the truth",
    "n_clusters": "Clusters found",
}


def comparison(table: pd.DataFrame, value: str = "anmi", *, ax: Axes | None = None) -> Axes:
    """Draw a column of `compare`'s table for each method and partitioner. Darker is better."""
    means = tables.comparison(table, value)
    cells = summarise(table)
    tried = set(cells[[*comparison_rows(cells), "partitioner"]].itertuples(index=False, name=None))
    ax = axes(ax, max(5, 2 + 0.95 * means.shape[1]), 1.3 + 0.36 * len(means))
    values = means.to_numpy()
    merit = -np.log(np.maximum(values, 1e-4)) if value == "seconds" else values
    known = merit[np.isfinite(merit)]
    low, high = (known.min(), known.max()) if len(known) else (0, 1)
    shade = (merit - low) / (high - low) if high - low > 1e-9 else 0 * merit + 0.5
    ax.pcolormesh(shade, cmap="Blues", vmin=-0.15, vmax=1.25, edgecolors="white", linewidth=2)

    rows = [key if isinstance(key, tuple) else (key,) for key in means.index]
    for (row, column), number in np.ndenumerate(values):
        if not np.isnan(number):
            text = f"{number:.3g}" if value in ("seconds", "n_clusters") else f"{number:.3f}"
            colour = "white" if shade[row, column] > 0.65 else INK
        elif (*rows[row], means.columns[column]) in tried:
            text, colour = "failed" if cells[value].notna().any() else "n/a", MUTED
        else:
            continue
        ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=SMALL)

    names = [plain(method) + "".join(f", k = {k}" for k in rest) for method, *rest in rows]
    columns = [
        "none" if name == NO_PARTITIONER else plain(name).replace("(", "\n(") for name in means.columns
    ]
    ax.set_yticks(np.arange(len(names)) + 0.5, names)
    ax.set_xticks(np.arange(len(columns)) + 0.5, columns)
    ax.set_ylim(len(names), 0)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    title = _TITLES.get(value, value.capitalize())
    return entitle(ax, title, "Mean over the seeds", xlabel="Partitioner", ylabel="Method")
