"""The rows that stand in for a table of features: all of a small one, and a sample of a large one."""

from typing import NamedTuple

import numpy as np

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints
from .features import Features, dense, dense_batches, merge_equal_rows

SUBSET_ROWS = 16_000

# A sixteenth of a sample is of remote rows. They are added in rounds, so that one group cannot take all.
_N_ROUNDS, _SHARE_PER_ROUND = 4, 1 / 64
ROWS_PER_ROUND = int(_SHARE_PER_ROUND * SUBSET_ROWS)
# A row is remote by the distance to this neighbour, so that a group stays so until it has several rows.
_RANK = 8
N_PILOTS = 500
# So few distinct rows are the clusters themselves, and no rounded measurements.
_FEW_ROWS = 10
# Fewer groups of copies or replicates are taken for the clusters themselves.
FEWEST_SAMPLES = 25
# A column that tells this share of the distinct rows apart was not rounded.
_MEASURED_SHARE = 0.75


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


def without_copies(subset: RowSubset) -> RowSubset:
    """If most rows are given several times, the usual number of copies counts as one.

    Rounding makes equal rows too, but then every column has few values, and the counts are the shape.
    """
    distinct, count = merge_equal_rows(subset.points)
    usual = np.median(count)
    if usual < 2 or len(distinct) < FEWEST_SAMPLES or distinct.shape[1] == 1:
        return subset
    if max(len(np.unique(column)) for column in distinct.T) < _MEASURED_SHARE * len(distinct):
        return subset
    points = distinct.repeat(np.maximum(count // usual, 1).astype(int), axis=0)
    return RowSubset(points, np.full(len(points), subset.weight.mean()))


def unrounded(points: Floats, rng: np.random.Generator) -> Floats:
    """Spread equal rows over the usual gap between rows, or each answer on a scale would be a cluster."""
    distinct, count = merge_equal_rows(points)
    if len(distinct) == len(points) or len(distinct) <= _FEW_ROWS:
        return points
    gap = np.median(np.sqrt(nearest_landmarks(distinct, distinct, 2)[1].max(axis=1)))
    is_repeated = count[nearest_landmarks(points, distinct, 1)[0]] > 1
    # Past six dimensions, a cube of that side would reach beyond the next rows.
    width = gap * min(1, np.sqrt(6 / points.shape[1]))
    return points + is_repeated * width * rng.uniform(-0.5, 0.5, points.shape)
