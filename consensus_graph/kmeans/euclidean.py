"""Weighted k-means for the many small problems inside the library.

scikit-learn's costs a second to import and a millisecond a call, more than these problems take. With its
k-means, or with its k-means++, `select_k` takes over twice as long.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.vectors import DOUBLES
from .scores import BATCH, fill_table, first_largest, score_batch


class KMeansFit(NamedTuple):
    labels: Ints
    centres: Floats
    inertia: float


def kmeans(
    points: Floats, weight: Floats, centres: Floats, max_iter: int = 100, tol: float = 0.0
) -> KMeansFit:
    """Lloyd's iteration from the given centres, until at most the share `tol` of the weight moves.

    A cluster that runs empty restarts at the worst-served point.
    """
    points, weight = frozen(points, float), frozen(weight, float)
    centres = np.array(centres, dtype=float, order="C")
    labels = np.full(len(points), -1)
    lengths = np.einsum("ij,ij->i", points, points)
    inertia = _lloyd(points, frozen(lengths), weight, centres, labels, max_iter, tol * weight.sum())
    return KMeansFit(labels, centres, inertia)


def spread_centres(points: Floats, weight: Floats, n_clusters: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++ starting centres (Arthur and Vassilvitskii, 2007)."""
    draws = rng.random((n_clusters, 2 + int(np.log(n_clusters))))
    return points[_spread(frozen(points.T, float), frozen(weight, float), draws)]


@kernel
def _spread(coordinates: Floats, weight: Floats, draws: Floats) -> Ints:
    n_points = len(weight)
    chosen = np.zeros(len(draws), np.int64)
    nearest, trial, kept = np.full(n_points, np.inf), np.empty(n_points), np.empty(n_points)
    cumulative = np.empty(n_points)
    for step in range(len(draws)):
        total = 0.0
        for point in range(n_points):
            total += weight[point] * (nearest[point] if step else 1.0)
            cumulative[point] = total
        least_cost = np.inf
        for draw in draws[step]:
            candidate = 0
            while candidate < n_points - 1 and cumulative[candidate] <= draw * total:
                candidate += 1
            trial[:] = 0.0
            for axis in coordinates:
                origin = axis[candidate]
                for point in range(n_points):
                    trial[point] += (axis[point] - origin) * (axis[point] - origin)
            cost = 0.0
            for point in range(n_points):
                trial[point] = min(trial[point], nearest[point])
                cost += weight[point] * trial[point]
            if cost < least_cost:
                least_cost, chosen[step] = cost, candidate
                trial, kept = kept, trial
        nearest, kept = kept, nearest
    return chosen


@kernel
def _lloyd(
    points: Floats, lengths: Floats, weight: Floats, centres: Floats, labels: Ints, max_iter: int, tol: float
) -> float:
    n_clusters, n_axes = centres.shape
    sums, mass = np.zeros((n_clusters, n_axes)), np.zeros(n_clusters)
    counts = np.zeros(n_clusters, np.int64)
    n_blocks = -(-n_clusters // DOUBLES)
    table, scores = np.zeros((n_blocks, n_axes + 1, DOUBLES)), np.zeros((BATCH, n_blocks * DOUBLES))
    for step in range(max_iter + 1):
        fill_table(centres, table)
        inertia, moved, worst, worst_cost = 0.0, 0.0, 0, 0.0
        for point in range(len(points)):
            slot = point % BATCH
            if slot == 0:
                score_batch(points, point, table, scores)
            new = first_largest(scores, slot * n_blocks, n_blocks, DOUBLES)
            cost = weight[point] * max(lengths[point] - 2 * scores[slot, new], 0.0)
            inertia += cost
            if cost > worst_cost:
                worst, worst_cost = point, cost
            old, labels[point] = labels[point], new
            if new != old:
                moved += weight[point]
                for cluster, sign in ((old, -1), (new, 1)):
                    if cluster >= 0:
                        counts[cluster] += sign
                        mass[cluster] += sign * weight[point]
                        for axis in range(n_axes):
                            sums[cluster, axis] += sign * weight[point] * points[point, axis]
        if step == max_iter or moved <= tol:
            break
        for cluster in range(n_clusters):
            is_empty = counts[cluster] == 0 or mass[cluster] <= 0
            for axis in range(n_axes):
                centres[cluster, axis] = (
                    points[worst, axis] if is_empty else sums[cluster, axis] / mass[cluster]
                )
    return inertia
