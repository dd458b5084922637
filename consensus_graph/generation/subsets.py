"""The rows that stand in for a table of features: all of a small one, and a sample of a large one."""

from typing import NamedTuple

import numpy as np

from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, frozen
from .equal_rows import EqualRows
from .features import Features, dense, dense_batches

SUBSET_ROWS = 16_000

# A sixteenth of a sample is of remote rows. They are added in rounds, so that one group cannot take all.
_N_ROUNDS, _SHARE_PER_ROUND = 4, 1 / 64
ROWS_PER_ROUND = int(_SHARE_PER_ROUND * SUBSET_ROWS)
# A row is remote by the distance to this neighbour, so that a group stays so until it has several rows.
_RANK = 8
N_PILOTS = 500
# Fewer groups of copies or replicates are taken for the clusters themselves.
FEWEST_SAMPLES = 25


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


def without_equal_rows(subset: RowSubset, rng: np.random.Generator) -> RowSubset:
    """If most rows are given several times, the usual number of copies counts as one. Others are spread."""
    equal, weight = EqualRows.among(subset.points), subset.weight
    usual = float(np.median(equal.size))
    if usual >= 2 and len(equal.size) >= FEWEST_SAMPLES and equal.are_copies(equal.size > 1):
        equal = equal.thinned(usual)
        weight = np.full(len(equal.points), weight.mean())
    return RowSubset(frozen(equal.spread(rng)), frozen(weight))
