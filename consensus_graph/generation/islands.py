"""Small groups of rows with a wide gap all around.

Such a group has to name neighbours outside itself, and has too few rows to show a valley, so Leiden
would join it to the next one however far away that is.
"""

from operator import itemgetter

import numpy as np

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, ratio, totals

SMALLEST = 3
# A gap counts if it is at most this likely. Islands of chance are few, and so divide no cluster.
_BY_CHANCE = 0.01
# Rows that are spread less evenly than chance would spread them leave narrower gaps than this, in squares.
_NARROWEST = 2.0


def find_islands(others: Ints, squares: Floats, dimension: float) -> Ints:
    """Each row's island or -1, from its nearest `others` and the `squares` of the distances to them.

    A row names the rows before each of its gaps. They are an island if most of them name the same. Where
    one island lies in another, that with the less likely gap prevails.
    """
    n_rows, n_others = others.shape
    island = np.full(n_rows, -1)
    if n_others < SMALLEST:
        return island
    sizes = np.arange(SMALLEST, n_others + 1)
    inner, outer = squares[:, SMALLEST - 2 : -1], squares[:, SMALLEST - 1 :]
    jumps = ratio(outer, np.maximum(inner, 1e-12 * outer))
    surprise = np.log(np.where(jumps > _NARROWEST, jumps, 1)) * (sizes - 1) * dimension / 2
    has_gap, found = surprise > -np.log(_BY_CHANCE), []
    for size in sizes[has_gap.any(axis=0)]:
        rows = np.flatnonzero(has_gap[:, size - SMALLEST])
        named = np.sort(np.column_stack([rows, others[rows, : size - 1]]))
        groups, votes = np.unique(named, axis=0, return_counts=True)
        found += [(surprise[group, size - SMALLEST].mean(), group) for group in groups[2 * votes > size]]
    for number, (_, group) in enumerate(sorted(found, key=itemgetter(0))):
        island[group] = number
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
