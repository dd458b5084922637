"""Equal rows of features, which are either copies of one sample or the work of rounding."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints

# So few distinct rows are the clusters themselves, and no rounded measurements.
FEW_ROWS = 10
# Rounding made the equal rows, if this share of those that are probed lie on a grid.
_ROWS_PROBED, _SHARE_ON_GRID = 100, 0.25


class EqualRows(NamedTuple):
    """Some `points`, the `first` of each set of equal ones and its `size`, and the `set_of` each point."""

    points: Floats
    first: Ints
    set_of: Ints
    size: Ints

    @classmethod
    def among(cls, points: Floats) -> Self:
        # Adding 0 turns -0 into 0.
        as_bytes = np.ascontiguousarray(points + 0).view(f"V{points.shape[1] * points.itemsize}").ravel()
        return cls(
            points, *np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)[1:]
        )

    def are_copies(self, is_meant: NDArray[np.bool_]) -> bool:
        """Whether some sets are samples that were given several times, and not the work of rounding.

        Where rounding makes rows equal, the next row often differs in one column, or two if one-hot.
        """
        distinct = self.points[self.first]
        if len(distinct) <= FEW_ROWS or not is_meant.any():
            return False
        probed = distinct[is_meant][:: 1 + is_meant.sum() // _ROWS_PROBED]
        nearest = distinct[nearest_landmarks(probed, distinct, 2)[0]]
        n_different = (nearest != probed[:, None]).sum(axis=2).max(axis=1)
        return bool(np.mean(n_different <= (2 if distinct.shape[1] > 2 else 1)) <= _SHARE_ON_GRID)

    def thinned(self, n_copies: float) -> Self:
        """With one point for every `n_copies` of a set, and at least one."""
        count = np.maximum(self.size // n_copies, 1).astype(np.int64)
        set_of = np.arange(len(count)).repeat(count)
        return type(self)(self.points[self.first[set_of]], count.cumsum() - count, set_of, count)

    def spread(self, rng: np.random.Generator) -> Floats:
        """The points, with equal ones spread over the usual gap between rows."""
        points, distinct = self.points, self.points[self.first]
        if len(distinct) == len(points) or len(distinct) <= FEW_ROWS:
            return points
        gap = np.median(np.sqrt(nearest_landmarks(distinct, distinct, 2)[1].max(axis=1)))
        # Past six dimensions, a cube of that side would reach beyond the next rows.
        width = gap * min(1, np.sqrt(6 / points.shape[1]))
        return points + (self.size[self.set_of, None] > 1) * width * rng.uniform(-0.5, 0.5, points.shape)


def merge_equal_rows(points: Floats, weight: Floats | None = None) -> tuple[Floats, Floats]:
    """The distinct rows, in an order that does not depend on the input's, and their summed weights."""
    equal = EqualRows.among(points)
    total = np.bincount(equal.set_of, weight).astype(float)
    return points[equal.first[total > 0]], total[total > 0]


def unrounded(points: Floats, rng: np.random.Generator) -> Floats:
    """Spread equal rows, or each answer on a scale would be a cluster."""
    return EqualRows.among(points).spread(rng)
