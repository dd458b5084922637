"""Measures of the gaps between groups of samples.

Outliers, skew and heavy tails make the clusters of k-means tight and steady, but they open few gaps.
"""

import numpy as np

from ...kmeans.euclidean import kmeans, spread_centres
from ...support.arrays import Floats, Ints, frozen, ratio
from ...support.jit import kernel

# The ranks of the neighbours that set the two widths of the ties: for small clusters, and for wide gaps.
_WIDTHS = np.array([5, 15])
_N_NEIGHBOURS = 30
_N_CELLS = 64
_N_LANES = 64
_N_EIGENVALUES = 9
_DISCONNECTED = 1e-9
_COUNTS = (2, 3, 4, 6)
# The window in which samples are counted, as a share of the way between two centres.
_WINDOW = 0.17


def cohesion(scores: Floats, rng: np.random.Generator) -> Floats:
    """Several measures of principal component scores, each of which is lower if there are gaps.

    The neighbour graph shows clear gaps between clusters of any shape and size. Counts between the
    centres of k-means show the shallow ones between clusters that overlap.
    """
    valleys = [-_valley_depth(scores[:, :count], count, rng) for count in _COUNTS]
    return np.append(_log_eigenvalues(scores, rng), valleys)


def _log_eigenvalues(points: Floats, rng: np.random.Generator) -> Floats:
    """Of the neighbour graph's Laplacian: a low one is a cheap cut. Many samples are merged into cells."""
    cells: Ints = np.arange(len(points))
    weight = np.ones(len(points))
    if len(points) > _N_CELLS:
        cells = kmeans(points, weight, spread_centres(points, weight, _N_CELLS, rng), max_iter=1).labels
    coordinates = frozen(ratio(points.T, np.abs(points).max()), np.float32)
    ties = _ties(coordinates, cells, min(len(points), _N_CELLS), _WIDTHS)
    ties += ties.transpose(0, 2, 1)
    scale = ratio(1, np.sqrt(ties.sum(axis=2)))
    values = 1 - np.linalg.eigvalsh(ties * scale[:, None] * scale[:, :, None])[:, ::-1]
    return np.log(np.maximum(values[:, 1 : 1 + _N_EIGENVALUES], _DISCONNECTED)).ravel()


@kernel
def _ties(coordinates: Floats, cells: Ints, n_cells: int, widths: Ints) -> Floats:
    """Each sample shares a weight of 1 among its neighbours, by a Gaussian that starts at the nearest."""
    n_samples = len(cells)
    n_near, ties = min(_N_NEIGHBOURS, n_samples - 1), np.zeros((len(widths), n_cells, n_cells))
    lanes = np.full((n_samples // _N_LANES + 1, _N_LANES), np.inf, np.float32)
    squares, who, weight = lanes.ravel()[:n_samples], np.empty(n_samples + 1, np.int64), np.empty(n_samples)
    for sample in range(n_samples):
        squares[:] = 0
        for axis in coordinates:
            origin = axis[sample]
            for other in range(n_samples):
                squares[other] += (axis[other] - origin) * (axis[other] - origin)
        squares[sample] = np.inf
        bound, count = _bound_on_ranked(lanes, n_near), 0
        for other in range(n_samples):
            who[count] = other
            count += squares[other] <= bound
        near = squares[who[:count]]
        nearest, farthest = near.min(), _ranked(near, n_near)
        for layer, rank in enumerate(widths):
            width, total = max(_ranked(near, rank) - nearest, 1e-300), 0.0
            for place, square in enumerate(near):
                weight[place] = np.exp(-2 * (square - nearest) / width) if square <= farthest else 0.0
                total += weight[place]
            for place in range(count):
                ties[layer, cells[sample], cells[who[place]]] += weight[place] / total
    return ties


@kernel
def _bound_on_ranked(lanes: Floats, rank: int) -> float:
    """A value a little above the one of the given rank, from the lowest of each column alone."""
    lowest = lanes[0].copy()
    for row in lanes:
        for lane in range(len(row)):
            lowest[lane] = min(lowest[lane], row[lane])
    return _ranked(lowest, rank)


@kernel
def _ranked(values: Floats, rank: int) -> float:
    """The value of a rank from 1. For a few dozen, counting in vector registers is faster than sorting."""
    found = np.float32(0)
    for value in values:
        n_lower = np.int32(0)
        for other in range(len(values)):
            n_lower = np.int32(n_lower + (values[other] < value))
        found = max(found, value) if n_lower < rank else found
    return found  # type: ignore[return-value]


def _valley_depth(points: Floats, n_clusters: int, rng: np.random.Generator) -> float:
    points, weight = frozen(points), np.ones(len(points))
    fit = kmeans(points, weight, spread_centres(points, weight, n_clusters, rng), max_iter=10, tol=0.01)
    return float(_shallowest_valleys(points, fit.labels, fit.centres).mean())


@kernel
def _shallowest_valleys(points: Floats, labels: Ints, centres: Floats) -> Floats:
    """For each cluster, how much fewer samples lie halfway to another than at the sparser of the centres.

    The counts' square roots are compared, since their noise does not depend on their size.
    """
    n_clusters = len(centres)
    at_centre, halfway = np.zeros((n_clusters, n_clusters)), np.zeros((n_clusters, n_clusters))
    for point, own in enumerate(labels):
        for other in range(n_clusters):
            along, length = 0.0, 1e-300
            for axis in range(points.shape[1]):
                step = centres[other, axis] - centres[own, axis]
                along += (points[point, axis] - centres[own, axis]) * step
                length += step * step
            at_centre[own, other] += np.exp(-0.5 * (along / length / _WINDOW) ** 2)
            halfway[own, other] += np.exp(-0.5 * ((along / length - 0.5) / _WINDOW) ** 2)
    depths = np.full(n_clusters, np.inf)
    for own in range(n_clusters):
        for other in range(n_clusters):
            if other != own:
                peak = min(at_centre[own, other], at_centre[other, own])
                depth = np.sqrt(peak) - np.sqrt(halfway[own, other] + halfway[other, own])
                depths[own] = min(depths[own], depth)
    return depths
