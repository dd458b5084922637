"""The colours of annotations, and the legend that explains them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from ..support.arrays import Floats
from .canvas import INK, MUTED, plain, points_across, side_legend
from .tables.classes import Others, has_classes, short, with_few_classes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Other hues than the clusters', so that no class seems to be a cluster.
_CLASSES = (
    *("#1b7f79", "#f2c14e", "#7b2d6b", "#8fcbe8", "#b5481f", "#a7cf62", "#2b2d70", "#f4a9a0", "#5e7a1e"),
    *("#c3a6e1", "#7a1f2b", "#6fe0c2", "#b8860b", "#d9368b", "#5b6ee1", "#e3cfa5", "#123f2e", "#ff6b3d"),
    *("#6e5a4e", "#e9f07a"),
)
_RAMPS = ("viridis", "magma", "cividis", "YlGn", "RdPu")
_OTHERS, _UNKNOWN = "#858b94", "#e3e6ea"
_RAMP_STEPS = 24
_ROW_POINTS = 10.6


class Key(NamedTuple):
    """An annotation's colour for each sample, and its lines in a legend: a text and the colours beside it."""

    name: Any
    colours: Floats
    entries: list[tuple[str, list[Any]]]


def keys_of(table: pd.DataFrame) -> list[Key]:
    """A key for each column of `tables.annotations`. Each goes on in the palette where the last stopped."""
    palette, ramps = cycle(_CLASSES), cycle(_RAMPS)
    return [
        _of_classes(column, palette) if has_classes(column) else _of_numbers(column, next(ramps))
        for _, column in table.items()
    ]


def limits_of(numbers: Floats) -> tuple[float, float]:
    """The ends of a colour scale. The outer 1% on each side lie beyond, or they would flatten the rest."""
    low, high = np.nanquantile(numbers, 0.01, method="lower"), np.nanquantile(numbers, 0.99, method="higher")
    if low == high:
        low, high = np.nanmin(numbers), np.nanmax(numbers)
    return float(low), float(high)


def draw_keys(ax: Axes, keys: list[Key]) -> None:
    """One legend to the right of the axes, in as many columns as their height calls for."""
    from matplotlib.legend_handler import HandlerTuple
    from matplotlib.patches import Patch

    groups = [[(plain(key.name), []), *key.entries] for key in keys]
    height = max(int(0.9 * points_across(ax)[1] / _ROW_POINTS), *map(len, groups))
    columns: list[list[tuple[str, list[Any]]]] = [groups[0]]
    for group in groups[1:]:
        if len(columns[-1]) + 1 + len(group) <= height:
            columns[-1] += [("", []), *group]
        else:
            columns.append(group)
    longest = max(map(len, columns))
    lines = [line for column in columns for line in column + [("", [])] * (longest - len(column))]
    handles = [tuple(Patch(color=each, lw=0.2) for each in colours or ["none"]) for _, colours in lines]
    spacing = {"ncols": len(columns), "labelspacing": 0.3, "columnspacing": 1, "handletextpad": 0.5}
    names = [name for name, _ in lines]
    legend = side_legend(ax, handles, names, handler_map={tuple: HandlerTuple(None, 0)}, **spacing)
    for text, (_, colours) in zip(legend.texts, lines, strict=True):
        text.set(color=INK if colours else MUTED, fontweight="normal" if colours else "bold")


def _of_classes(column: pd.Series, palette: Iterator[str]) -> Key:
    from matplotlib.colors import to_rgba_array

    classes = with_few_classes(pd.Categorical(column), len(_CLASSES))
    colours = list(islice(palette, len(classes.categories)))
    if colours and isinstance(classes.categories[-1], Others):
        colours[-1] = _OTHERS
    entries = [(plain(name), [colour]) for name, colour in zip(classes.categories, colours, strict=True)]
    return Key(column.name, to_rgba_array([*colours, _UNKNOWN])[classes.codes], entries + _unknown(column))


def _of_numbers(column: pd.Series, ramp: str) -> Key:
    from matplotlib import colormaps
    from matplotlib.colors import Normalize

    shades, numbers = colormaps[ramp].with_extremes(bad=_UNKNOWN), column.to_numpy()
    low, high = limits_of(numbers)
    below, above = "≤" if column.min() < low else "", "≥" if column.max() > high else ""
    span = f"{below}{short(low)} to {above}{short(high)}"
    entries = [(span, list(shades(np.linspace(0, 1, _RAMP_STEPS))))]
    return Key(
        column.name, shades(Normalize(low, high)(np.ma.masked_invalid(numbers))), entries + _unknown(column)
    )


def _unknown(column: pd.Series) -> list[tuple[str, list[Any]]]:
    return [("unknown", [_UNKNOWN])] if column.hasnans else []
