"""Small groups of rows with a wide gap all around.

Such a group has to name neighbours outside itself, and has too few rows to show a valley, so Leiden
would join it to the next one however far away that is.
"""

import numpy as np

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, ratio, totals

SMALLEST = 3
# About so many gaps in a table may be the work of chance.
_BY_CHANCE = 0.01
# Rows that are spread less evenly than chance would spread them leave narrower gaps than this, in squares.
_NARROWEST = 2.0


def find_islands(others: Ints, squares: Floats, dimension: float) -> Ints:
    """Each row's island or -1, from its nearest `others` and the `squares` of the distances to them.

    A row names the rows before its least likely gap. They are an island if most of them name the same.
    """
    n_rows, n_others = others.shape
    island = np.full(n_rows, -1)
    if n_others < SMALLEST:
        return island
    sizes = np.arange(SMALLEST, n_others + 1)
    jumps = ratio(squares[:, SMALLEST - 1 :], squares[:, SMALLEST - 2 : -1], 1)
    surprise = np.log(np.where(jumps > _NARROWEST, jumps, 1)) * (sizes - 1) * dimension / 2
    size = sizes[surprise.argmax(axis=1)]
    has_gap = surprise.max(axis=1) > np.log(n_rows / _BY_CHANCE)
    for each in np.unique(size[has_gap]):
        rows = np.flatnonzero(has_gap & (size == each))
        named = np.sort(np.column_stack([rows, others[rows, : each - 1]]))
        groups, votes = np.unique(named, axis=0, return_counts=True)
        groups = groups[2 * votes > each]
        island[groups] = island.max() + 1 + np.arange(len(groups))[:, None]
    return island


def with_islands_apart(points: Floats, labels: Ints, island: Ints) -> Ints:
    """Divide each cluster that is mostly islands. In any other they are knots of similar rows, and stay."""
    is_divided = (totals(labels, np.where(island >= 0, 1.0, -1.0)) > 0)[labels]
    is_apart = is_divided & (island >= 0)
    divided = np.unique(labels * (island.max() + 2) + is_apart * (island + 1), return_inverse=True)[1]
    is_stray = is_divided & (np.bincount(divided)[divided] < SMALLEST)
    if is_stray.any() and not is_stray.all():
        nearest = nearest_landmarks(points[is_stray], points[~is_stray], 1)[0][:, 0]
        divided[is_stray] = divided[~is_stray][nearest]
    return divided
