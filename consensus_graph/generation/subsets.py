"""The rows that stand in for a table of features: all of a small one, and a sample of a large one."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, frozen
from .features import Features, dense, dense_batches

SUBSET_ROWS = 16_000

# A sixteenth of a sample is of remote rows. They are added in rounds, so that one group cannot take all.
_N_ROUNDS, _SHARE_PER_ROUND = 4, 1 / 64
ROWS_PER_ROUND = int(_SHARE_PER_ROUND * SUBSET_ROWS)
# A row is remote by the distance to this neighbour, so that a group stays so until it has several rows.
_RANK = 8
N_PILOTS = 500
# So few distinct rows are the clusters themselves, and no rounded measurements.
FEW_ROWS = 10
# Fewer groups of copies or replicates are taken for the clusters themselves.
FEWEST_SAMPLES = 25
# Rounding made the equal rows, if this share of those that are probed lie on a grid.
_ROWS_PROBED, _SHARE_ON_GRID = 100, 0.25


class RowSubset(NamedTuple):
    """Some `points`, and how many rows each stands for."""

    points: Floats
    weight: Floats


def draw_subset(features: Features, rng: np.random.Generator, size: int = SUBSET_ROWS) -> RowSubset:
    """At most `size` rows, among them those far from all others, so that a small distant group survives."""
    n_rows = features.shape[0]
    if n_rows <= size:
        return RowSubset(dense(features), np.ones(n_rows))
    remote = _remote_rows(features, max(int(_SHARE_PER_ROUND * size), 1), rng)
    drawn = rng.choice(np.delete(np.arange(n_rows), remote), size - len(remote), replace=False)
    weight = np.repeat([(n_rows - len(remote)) / len(drawn), 1], [len(drawn), len(remote)])
    return RowSubset(dense(features[np.append(drawn, remote)]), weight)


def _remote_rows(features: Features, n_per_round: int, rng: np.random.Generator) -> Ints:
    n_rows = features.shape[0]
    known = dense(features[rng.choice(n_rows, min(n_rows, N_PILOTS), replace=False)])
    distance = np.concatenate([remoteness(batch, known) for _, batch in dense_batches(features)])
    candidates = np.argsort(-distance, kind="stable")[: 100 * n_per_round]
    return candidates[take_remote(dense(features[candidates]), known, n_per_round)]


def take_remote(points: Floats, known: Floats, n_per_round: int) -> Ints:
    """The positions of the points that are farthest from the `known` ones, and from each other."""
    is_taken = np.zeros(len(points), bool)
    for _ in range(_N_ROUNDS):
        distance = np.where(is_taken, -1, remoteness(points, np.vstack([known, points[is_taken]])))
        is_taken[np.argsort(-distance, kind="stable")[:n_per_round]] = True
    return np.flatnonzero(is_taken)


def remoteness(points: Floats, known: Floats) -> Floats:
    """Each point's squared distance to one of its nearest `known` ones."""
    return nearest_landmarks(points, known, min(_RANK, len(known)))[1][:, -1]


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


def without_equal_rows(subset: RowSubset, rng: np.random.Generator) -> RowSubset:
    """If most rows are given several times, the usual number of copies counts as one. Others are spread."""
    equal, weight = EqualRows.among(subset.points), subset.weight
    usual = float(np.median(equal.size))
    if usual >= 2 and len(equal.size) >= FEWEST_SAMPLES and equal.are_copies(equal.size > 1):
        equal = equal.thinned(usual)
        weight = np.full(len(equal.points), weight.mean())
    return RowSubset(frozen(equal.spread(rng)), frozen(weight))


def unrounded(points: Floats, rng: np.random.Generator) -> Floats:
    """Spread equal rows, or each answer on a scale would be a cluster."""
    return EqualRows.among(points).spread(rng)
