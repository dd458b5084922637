"""Measures of the gaps between groups of samples.

Outliers, skew and heavy tails make the clusters of k-means tight and steady, but they open few gaps.
"""

import numpy as np

from ...kmeans.euclidean import kmeans, spread_centres
from ...kmeans.nearest import nearest_landmarks
from ...support.arrays import Floats, Ints, frozen, ratio
from ...support.jit import kernel

# The ranks of the neighbours that set the two widths of the ties: for small clusters, and for wide gaps.
_WIDTHS = (5, 15)
_N_NEIGHBOURS = 30
_N_GROUPS = 64
_N_CUTS = 9
# How much of the next eigenvalues is taken off. With all of it, a noisy gradient would seem to have gaps.
_N_NEXT, _CONTRAST = 2, 1 / 3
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
    return np.append(_cut_costs(_log_eigenvalues(scores, rng)), valleys)


def _cut_costs(logs: Floats) -> Floats:
    """For 2, 3, … parts, the mean of as many low eigenvalues, set against the next ones.

    Clusters lower a few eigenvalues, where a long or thin cloud lowers them all.
    """
    ends = range(1, min(_N_CUTS + 1, len(logs)))
    return np.array([logs[:end].mean() - _CONTRAST * logs[end : end + _N_NEXT].mean() for end in ends])


def _log_eigenvalues(points: Floats, rng: np.random.Generator) -> Floats:
    """Of the neighbour graph's Laplacian: a low one is a cheap cut. Many samples are merged into groups."""
    groups: Ints = np.arange(len(points))
    weight = np.ones(len(points))
    if len(points) > _N_GROUPS:
        groups = kmeans(points, weight, spread_centres(points, weight, _N_GROUPS, rng), max_iter=1).labels
    ties = _ties(points, groups, min(len(points), _N_GROUPS))
    ties += ties.transpose(0, 2, 1)
    scale = ratio(1, np.sqrt(ties.sum(axis=2)))
    values = 1 - np.linalg.eigvalsh(ties * scale[:, None] * scale[:, :, None])[:, ::-1]
    return np.log(np.maximum(values[:, 1:], _DISCONNECTED)).mean(axis=0)


def _ties(points: Floats, groups: Ints, n_groups: int) -> Floats:
    """Each sample shares a weight of 1 among its neighbours, by a Gaussian that starts at the nearest."""
    near, squares = nearest_landmarks(points, points, min(_N_NEIGHBOURS + 1, len(points)))
    beyond, pairs = (
        squares[:, 1:] - squares[:, 1:2],
        (groups[:, None] * n_groups + groups[near[:, 1:]]).ravel(),
    )
    ties = []
    for rank in _WIDTHS:
        width = np.maximum(beyond[:, :rank][:, -1:], 1e-12 * beyond[:, -1:] + 1e-300)
        weight = np.exp(-2 * beyond / width)
        ties.append(np.bincount(pairs, (weight / weight.sum(axis=1, keepdims=True)).ravel(), n_groups**2))
    return np.reshape(ties, (-1, n_groups, n_groups))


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
