"""The table of clusters against an annotation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .. import metrics
from ..drawing.colours import cluster_colours
from ..hypergraph import LabelsLike
from ..support.arrays import ratio
from . import tables
from .canvas import (
    INK,
    axes,
    colour_bar,
    entitle,
    plain,
    points_across,
    share_of,
    unframe,
    with_room,
)
from .tables.arguments import Clustering, as_result
from .tables.classes import Others, as_classes, with_few_classes
from .tables.samples import one_annotation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_CLASSES, _MAX_CLUSTERS = 40, 60
_STRIP = 0.3


def crosstab(result: Clustering, annotation: LabelsLike, *, ax: Axes | None = None) -> Axes:
    """Draw how many samples of each class lie in each cluster. The shade is their share of the cluster.

    Classes follow the clusters that hold most of them, unless they are ordered. It shows the 60 largest
    clusters, and classes past the 40 largest as one.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    annotation : Series, dict or sequence
        A value for each sample, matched by name if it has names. Numbers are divided at their quartiles.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    result = as_result(result)
    column = one_annotation(result, annotation)
    classes = as_classes(column)
    counts = tables.crosstab(result, pd.Series(with_few_classes(classes, MAX_CLASSES), column.index))
    if not (n_counted := int(counts.to_numpy().sum())):
        raise ValueError(f"No sample has both a cluster and a value of {column.name!r}. Pass another column.")
    counts = counts.iloc[:, :_MAX_CLUSTERS]
    if not classes.ordered:
        is_rest = [isinstance(name, Others) for name in counts.index]
        counts = counts.iloc[np.lexsort((-counts.max(axis=1), counts.to_numpy().argmax(axis=1), is_rest))]
    n_rows, n_columns = counts.shape
    ax = axes(ax, float(np.clip(3.2 + 0.42 * n_columns, 5.2, 14)), max(2.8, 1.5 + 0.27 * n_rows))
    shares = ratio(counts.to_numpy(), counts.to_numpy().sum(axis=0))
    mesh = ax.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.8)
    places = np.arange(n_columns) + 0.5
    ax.bar(places, _STRIP, 0.94, n_rows + 0.1, color=cluster_colours(counts.columns))
    ax.set(xlim=(0, n_columns), ylim=(n_rows + 0.1 + _STRIP, 0))
    width = 0.75 * points_across(ax)[0] / n_columns  # The rest goes to the names and the colour bar.
    named = with_room(places, 13 / width)
    ax.set_xticks(places[named], [str(cluster) for cluster in named])
    ax.set_yticks(np.arange(n_rows) + 0.5, [plain(name, 36) for name in counts.index])
    unframe(ax)
    _write_counts(ax, counts.to_numpy(), shares, width)
    across, up = np.minimum([8, 120] / points_across(ax), 0.8)
    colour_bar(ax, mesh, "Share of the cluster", (1 + across, (1 - up) / 2, across, up))

    note = share_of(n_counted, len(column), "samples")
    note += f", {share_of(n_columns, result.n_clusters, 'clusters')}"
    note += f"; ARI {metrics.adjusted_rand(result.labels, classes.codes, missing=-1):z.2f}"
    return entitle(ax, f"Clusters against {plain(column.name)}", note, xlabel="Consensus cluster")


def _write_counts(ax: Axes, counts: np.ndarray, shares: np.ndarray, width: float) -> None:
    """Write the counts, unless the columns are too narrow for them."""
    for spell in ("{:,}".format, _in_thousands):
        texts = {at: spell(count) for at, count in np.ndenumerate(counts) if count}
        if (size := min(8, width / (0.68 * max(map(len, texts.values()), default=1)))) >= 5.5:
            for (row, column), text in texts.items():
                colour = "white" if shares[row, column] > 0.55 else INK
                ax.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, fontsize=size)
            return


def _in_thousands(count: int) -> str:
    return str(count) if count < 1000 else f"{count / 1000:.0f}k"
