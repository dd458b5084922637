"""Weighted k-means for the many small problems inside the library.

scikit-learn's costs a second to import and a millisecond a call, more than these problems take.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.lanes import DOUBLES, add, load, peak, times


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
    for step in range(max_iter + 1):
        table = _score_table(centres)
        inertia, moved, worst, worst_cost = 0.0, 0.0, 0, 0.0
        for point in range(len(points)):
            new, score = _best_centre(points, point, table)
            cost = weight[point] * max(lengths[point] - 2 * score, 0.0)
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


@kernel
def _score_table(centres: Floats) -> Floats:
    """Centres in blocks of lanes, each followed by minus half its squared length."""
    n_clusters, n_axes = centres.shape
    table = np.zeros((-(-n_clusters // DOUBLES), n_axes + 1, DOUBLES))
    for slot in range(len(table) * DOUBLES):
        block, lane = slot // DOUBLES, slot % DOUBLES
        if slot >= n_clusters:
            table[block, n_axes, lane] = -np.inf
            continue
        for axis in range(n_axes):
            table[block, axis, lane] = centres[slot, axis]
            table[block, n_axes, lane] -= centres[slot, axis] * centres[slot, axis] / 2
    return table


@kernel
def _best_centre(points: Floats, point: int, table: Floats) -> tuple[int, float]:
    n_axes = points.shape[1]
    best, top = 0, -np.inf
    for block in range(len(table)):
        first = block * (n_axes + 1)
        total = load(table, first + n_axes)
        for axis in range(n_axes):
            total = add(total, times(load(table, first + axis), points[point, axis]))
        lane, score = peak(total)
        if score > top:
            best, top = block * DOUBLES + lane, score
    return best, top
