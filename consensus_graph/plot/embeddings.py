"""The consensus on an embedding or on spatial coordinates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from ..drawing.colours import NO_CLUSTER, cluster_colours
from ..hypergraph import LabelsLike
from ..support.arrays import Floats, Ints
from ..support.checks import check_choice, check_positive
from . import tables
from .canvas import (
    INK,
    MUTED,
    SMALL,
    axes,
    central,
    colour_bar,
    entitle,
    halo,
    plain,
    points_across,
    share_of,
    side_legend,
)
from .keys import draw_keys, keys_of, limits_of
from .tables.arguments import Clustering, CoordinatesLike
from .tables.classes import has_classes
from .tables.samples import one_annotation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_POINTS = 20_000
_GRID = 300
_LEAST_PER_CLUSTER = 10
_MAX_NAMED = 40
_BEYOND = {(False, False): "neither", (True, False): "min", (False, True): "max", (True, True): "both"}


def embedding(
    result: Clustering,
    coordinates: CoordinatesLike,
    color: Literal["label", "confidence"] | LabelsLike = "label",
    *,
    size: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the samples at their places, coloured by cluster, by confidence or by an annotation.

    The points lie in random order, so that no colour covers another. Past 20,000, those that others would
    hide are left out: it draws one in each cell of a 300 × 300 grid, and ten of every cluster.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    coordinates : array or DataFrame of shape (n_samples, 2 or more)
        Such as ``adata.obsm["X_umap"]``. The first two columns are used. A data frame is matched by name.
    color : "label", "confidence", or a value for each sample
        A scale of numbers ends at their 1st and 99th percentiles.
    size : float, optional
        The area of a point, in square points. By default the points about fill the space that they span.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if size is not None:
        check_positive("size", size)
    if isinstance(color, str):
        check_choice("color", color, ("label", "confidence"))
    table = tables.embedding(result, coordinates)
    column = table[color] if isinstance(color, str) else one_annotation(result, color)
    places, labels = table[["x", "y"]].to_numpy(), table["label"].to_numpy()
    placed = np.random.default_rng(0).permutation(np.flatnonzero(~np.isnan(places[:, 0])))
    shown = placed[_in_sight(places[placed], labels[placed])]
    ax = axes(ax, 6.2, 5)
    area = size or _area(places[shown], points_across(ax).min())
    points = ax.scatter(places[shown, 0], places[shown, 1], area, linewidths=0, rasterized=len(shown) > 2000)
    _frame(ax, coordinates)
    note = share_of(len(placed), len(table), "samples")

    if not isinstance(color, str):
        title = plain(column.name)
        if has_classes(column):
            (key,) = keys_of(column.to_frame())
            points.set_facecolor(key.colours[shown])
            draw_keys(ax, [key])
        else:
            _shade(ax, points, column.to_numpy()[shown], limits_of(column.to_numpy()), title)
    elif color == "confidence":
        title = "Confidence"
        _shade(ax, points, column.where(labels >= 0).to_numpy()[shown], (0, 1), title)
    else:
        from matplotlib.colors import to_rgba_array

        title, note = "Consensus clusters", f"{note} in {result.n_clusters:,} clusters"
        palette = to_rgba_array(list(cluster_colours([*range(result.n_clusters), -1])))
        points.set_facecolor(palette[labels[shown]])
        _name_clusters(ax, places[shown], labels[shown], np.bincount(labels + 1))
    return entitle(ax, title, note)


def _cells(places: Floats, n_across: int) -> Ints:
    """Each point's cell in a square grid over them all."""
    cell = (places - places.min(axis=0)) / (np.ptp(places, axis=0).max() or 1) * n_across
    return np.minimum(cell.astype(np.int64), n_across - 1) @ [n_across, 1]


def _in_sight(places: Floats, labels: Ints) -> np.ndarray:
    """Mark the last point in each cell, and the last few of each cluster, so that no rare one vanishes."""
    if len(places) <= _MAX_POINTS:
        return np.ones(len(places), bool)
    is_last = ~pd.Index(_cells(places, _GRID)).duplicated("last")
    from_end = pd.Series(labels).groupby(labels).cumcount(ascending=False).to_numpy()
    return is_last | (from_end < _LEAST_PER_CLUSTER)


def _area(places: Floats, side: float) -> float:
    """Share out the part of the axes that holds any points."""
    n_across = int(np.clip(np.sqrt(len(places)) / 2, 1, 60))
    covered = len(np.unique(_cells(places, n_across))) * (side / n_across) ** 2
    return float(np.clip(covered / len(places), (2.2 * side / _GRID) ** 2, 30 if len(places) < 500 else 18))


def _frame(ax: Axes, coordinates: CoordinatesLike) -> None:
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", "datalim")
    ax.margins(0.03)
    names = coordinates.columns[:2] if isinstance(coordinates, pd.DataFrame) else ()
    for axis, name in zip((ax.xaxis, ax.yaxis), names, strict=False):
        if isinstance(name, str):
            axis.set_label_text(plain(name.removeprefix("X_")), color=MUTED, fontsize=SMALL)


def _shade(ax: Axes, points: Any, values: Floats, limits: tuple[float, float], name: str) -> None:
    from matplotlib import colormaps

    points.set(array=np.ma.masked_invalid(values), cmap=colormaps["viridis"].with_extremes(bad=NO_CLUSTER))
    points.set_clim(*limits)
    is_beyond = bool(np.any(values < limits[0])), bool(np.any(values > limits[1]))
    colour_bar(ax, points, name, (1.03, 0.25, 0.03, 0.5), ticks=None, extend=_BEYOND[is_beyond])


def _name_clusters(ax: Axes, places: Floats, labels: Ints, sizes: Ints) -> None:
    """Write each of the largest clusters' number on it if there is room, and list them with their sizes."""
    from matplotlib.lines import Line2D

    clusters, taken = [*range(min(len(sizes) - 1, _MAX_NAMED))], list[Floats]()
    gap = 12 * np.ptp(places, axis=0).max() / points_across(ax).min()
    style: dict[str, Any] = {"ha": "center", "va": "center", "color": INK, "size": 9, "weight": "bold"}
    for cluster in clusters:
        if not len(own := places[labels == cluster]):
            continue
        centre = central(own)
        if all(np.abs(centre - other).max() >= gap for other in taken):
            taken.append(centre)
            ax.text(centre[0], centre[1], str(cluster), path_effects=halo(), **style)
    clusters += [-1] * bool(sizes[0])
    marks = [Line2D([], [], color=colour, marker="o", ls="", ms=6) for colour in cluster_colours(clusters)]
    side_legend(ax, marks, [f"{'none' if k < 0 else k}  ({sizes[k + 1]:,})" for k in clusters])
