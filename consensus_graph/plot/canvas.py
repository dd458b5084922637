"""What the figures share: their axes, their greys, and users' names as plain text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from ..support.arrays import Floats
from ..support.checks import require_module

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.legend import Legend

INK, MUTED, FAINT, ACCENT = "#23272f", "#6b7280", "#e3e6ea", "#3b73b9"
SMALL = 8.5


def axes(ax: Axes | None, width: float = 6.4, height: float = 4.0) -> Axes:
    """The given axes or those of a new figure, styled without touching any global setting."""
    if ax is None:
        pyplot = require_module("matplotlib.pyplot", "Drawing", "plot")
        ax = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    assert ax is not None
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(MUTED)
    ax.tick_params(color=MUTED, labelcolor=INK, labelsize=SMALL)
    ax.set_axisbelow(True)
    return ax


def entitle(ax: Axes, title: str, note: str = "", **labels: str) -> Axes:
    """Set the title, a grey line under it, and `xlabel` or `ylabel`."""
    ax.set_title(title, loc="left", color=INK, fontsize=11, fontweight="bold", pad=19 if note else 8)
    if note:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        ax.annotate(note, (0, 1), (0, 7), color=MUTED, fontsize=SMALL, **place)
    for name, text in labels.items():
        getattr(ax, f"set_{name}")(text, color=INK, fontsize=9.5)
    return ax


def unframe(ax: Axes) -> None:
    """Remove the lines around the axes and the marks of their ticks, but not the labels."""
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def halo() -> list[Any]:
    """The path effects that keep text legible on top of a drawing."""
    from matplotlib.patheffects import withStroke

    return [withStroke(linewidth=2.4, foreground="white")]


def central(points: Floats) -> Floats:
    """The point nearest to the middle. The middle itself, of a bent cluster, may lie in another one."""
    return points[np.square(points - np.median(points, axis=0)).sum(axis=1).argmin()]


def side_legend(ax: Axes, handles: list[Any], names: list[str], **options: Any) -> Legend:
    """A legend to the right of the axes, by default in columns of 20."""
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0}
    style: dict[str, Any] = {"ncols": 1 + (len(names) - 1) // 20, "labelspacing": 0.35} | options
    legend = ax.legend(handles, [" "] * len(names), frameon=False, fontsize=8, **place, **style)
    # Given to `legend` itself, a name that begins with an underscore could be left out.
    for text, name in zip(legend.texts, names, strict=True):
        text.set_text(name)
    return legend


def colour_bar(ax: Axes, shaded: Any, name: str, bounds: Any, **options: Any) -> None:
    """A scale from 0 to 1, unless `ticks` says otherwise, at `bounds` in the coordinates of the axes."""
    bar = ax.figure.colorbar(shaded, cax=ax.inset_axes(bounds), **{"ticks": [0, 0.5, 1], **options})
    bar.set_label(name, color=INK, fontsize=SMALL)
    bar.ax.tick_params(labelsize=SMALL, color=MUTED)
    bar.ax.spines[:].set_visible(False)


def printable(name: Any, width: int | None = None) -> str:
    """A name with its control characters spelled out, shortened in the middle to `width`."""
    text = "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in str(name))
    if width is None or len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[width // 2 + 1 - width :]}"


def plain(name: Any, width: int = 28) -> str:
    """A name that matplotlib will not take for a formula."""
    return printable(name, width).replace("$", r"\$")


def share_of(shown: int, total: int, things: str) -> str:
    """Such as "40 samples", or "1,000 of 5,000 samples"."""
    return f"{total:,} {things}" if shown == total else f"{shown:,} of {total:,} {things}"


def with_room(centres: Floats, gap: float, priority: Iterable[int] | None = None) -> list[int]:
    """Which labels to write so that none is within `gap` of another."""
    kept: list[int] = []
    for index in range(len(centres)) if priority is None else priority:
        if not kept or np.abs(centres[kept] - centres[index]).min() >= gap:
            kept.append(index)
    return kept


def points_across(ax: Axes) -> Floats:
    """The width and height of the axes, in points."""
    return np.array(ax.bbox.size) * 72 / ax.figure.dpi


def whole_ticks(axis: Any) -> None:
    """Put ticks at whole numbers only."""
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def evenly(size: int, count: int) -> np.ndarray:
    """At most `count` positions below `size`, evenly spaced from first to last."""
    return np.linspace(0, size - 1, min(size, count)).round().astype(int)
