"""Features in chunks: members are fitted to a sample of the rows, and then label every chunk."""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..chunked.chunks import luck
from ..chunked.collections import Collection
from ..support.arrays import Floats, Ints
from ..support.memory import available_bytes, require_dense
from .features import check_features, dense
from .fitted import FittedEnsemble
from .subsets import N_PILOTS, ROWS_PER_ROUND, remoteness, take_remote

# The rows of the sample: the most, or of wide features, as many as have this many entries, but no fewer than
# twice the subset of the Leiden members.
MOST_ROWS, _ENTRIES, _FEWEST_ROWS = 2**17, 2**24, 2**15
_CANDIDATE_SHARE = 1 / 8
# The part of the free memory in which the members' labels may be kept between the passes over them.
_KEPT_SHARE = 1 / 4


class _DrawnRows(NamedTuple):
    points: Floats
    position: Ints
    distance: Floats

    @classmethod
    def stacked(cls, parts: list[_DrawnRows]) -> _DrawnRows:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: Ints) -> _DrawnRows:
        return _DrawnRows(self.points[rows], self.position[rows], self.distance[rows])


def draw_sample(chunks: Collection, rng: np.random.Generator, least: int = 0) -> Floats:
    """Rows drawn by position, and those far from all of them, so that a small distant group survives.

    The `chunks` know their lengths. A table that is no longer than the sample is taken whole.
    """
    n_rows, n_columns = sum(chunks.lengths or ()), len(chunks.names)
    if not n_rows:
        raise ValueError("The features are empty: they have no rows. Pass at least one.")
    size = max(min(MOST_ROWS, max(_ENTRIES // n_columns, _FEWEST_ROWS)), least + least // 8)
    require_dense(min(size, n_rows), n_columns, "A sample of the features", "Reduce them by PCA first.", 3)
    draw = partial(_drawn, size / n_rows, int(rng.integers(2**63)))
    drawn = chunks.reduce_blocks(draw, _DrawnRows.stacked, "Drawing rows")
    if size >= n_rows:
        return drawn.points
    pilots = drawn.points[rng.permutation(len(drawn.points))[:N_PILOTS]]
    farthest = partial(_farthest, int(_CANDIDATE_SHARE * size))
    far = chunks.reduce_blocks(partial(_remote, pilots, farthest), farthest, "Finding remote rows")
    both = _DrawnRows.stacked([drawn, far.take(take_remote(far.points, pilots, ROWS_PER_ROUND))])
    return both.points[np.unique(both.position, return_index=True)[1]]


def member_labels(chunks: Collection, fitted: FittedEnsemble) -> Collection:
    """The lazy table of the members' labels, in the same chunks."""
    dtype = np.min_scalar_type(-2 * max(int(base.labels.max()) + 1 for base in fitted.bases))
    # The workers have no use for the labels of the sample, unless a member cannot predict.
    light = [each if each.model is None else replace(each, labels=each.labels[:0]) for each in fitted.bases]
    names = pd.Index([base.name for base in fitted.bases])
    return chunks.mapped(partial(_labelled, replace(fitted, bases=light), dtype), names, dtype)


def kept_if_small(labels: Collection, n_rows: int) -> Collection:
    """The labels are read in several passes, and cost far more to make than to keep."""
    return labels.persisted(n_rows, _KEPT_SHARE * available_bytes())


def _points(block: Any, start: int | None = None) -> Floats:
    if not len(block):
        return np.empty(block.shape)
    try:
        return dense(check_features(block))
    except ValueError as error:
        where = "In one chunk" if start is None else f"Counting from row {start:,}"
        raise ValueError(f"{where}: {error}") from None


def _drawn(chance: float, seed: int, block: Any, start: int) -> _DrawnRows:
    rows = np.flatnonzero(luck(seed, start, len(block)) < chance)
    return _DrawnRows(_points(block, start)[rows], start + rows, np.zeros(len(rows)))


def _remote(pilots: Floats, farthest: Any, block: Any, start: int) -> _DrawnRows:
    points = _points(block, start)
    return farthest([_DrawnRows(points, start + np.arange(len(points)), remoteness(points, pilots))])


def _farthest(count: int, parts: list[_DrawnRows]) -> _DrawnRows:
    rows = _DrawnRows.stacked(parts)
    return rows.take(np.lexsort((rows.position, -rows.distance))[:count])


def _labelled(fitted: FittedEnsemble, dtype: np.dtype, block: Any) -> Ints:
    if not len(block):
        return np.empty((0, len(fitted.bases)), dtype)
    labels = fitted.predict(_points(block), 1)
    if labels.max() > np.iinfo(dtype).max:
        raise ValueError(
            f"The member {fitted.bases[labels.max(axis=0).argmax()].name!r} gives new rows the label "
            f"{labels.max()}, far past those that it was fitted with. Its predict must keep to those."
        )
    return labels.astype(dtype)
