"""Compare rows with a single Gaussian cloud of the same covariance."""

import numpy as np
from scipy.special import chdtrc, ndtr

from ..support.arrays import Floats
from .neighbours import Neighbours, find_communities
from .subsets import RowSubset

# More rows would show departures that are too slight to be classes.
_ROWS_FOR_MOMENTS, _ROWS_FOR_MODULARITY = 2000, 400
# Fewer could hide any classes.
_FEWEST_ROWS = 30
_N_AXES = 5
# The level of each of the tests, of which there are ten.
_LEVEL = 0.001
_N_NEIGHBORS = 10
# The excess of modularity that chance rarely reaches.
_BY_CHANCE = 0.08


def is_gaussian(subset: RowSubset, rng: np.random.Generator) -> bool:
    """Whether neither the moments nor the neighbour graph tell the rows from a Gaussian cloud."""
    points, weight = subset
    points = points[rng.random(len(points)) * weight.sum() < _ROWS_FOR_MOMENTS * weight]
    if len(points) < _FEWEST_ROWS or not np.ptp(points, axis=0).any():
        return False
    leading = _principal_scores(points)[0][:, :_N_AXES]
    if min(_skewness_p(leading), _flatness_p(leading)) < _LEVEL:
        return False
    return _excess_modularity(points, rng) < _BY_CHANCE


def _excess_modularity(points: Floats, rng: np.random.Generator) -> float:
    """The logarithm of how many times farther from 1 a Gaussian's modularity is than the rows' own."""
    points = points[rng.permutation(len(points))[:_ROWS_FOR_MODULARITY]]
    scores, deviations = _principal_scores(points)
    noise = rng.normal(size=scores.shape)
    cloud = np.linalg.qr(noise - noise.mean(axis=0))[0] * deviations
    return float(np.log(_shortfall(cloud, rng) / _shortfall(points, rng)))


def _shortfall(points: Floats, rng: np.random.Generator) -> float:
    """1 less the modularity of the neighbour graph's communities."""
    links = Neighbours.among(points, _N_NEIGHBORS, rng).links(_N_NEIGHBORS)
    between = links.contract(find_communities(links, rng))
    return float(between.weight.sum() / links.size.sum() + np.square(between.size / links.size.sum()).sum())


def _principal_scores(points: Floats) -> tuple[Floats, Floats]:
    """The rows on their principal axes, scaled to variance 1, and the standard deviations along those."""
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    deviations = np.sqrt(variances[kept])
    return centred @ (axes[:, kept] / deviations), deviations


def _skewness_p(scores: Floats) -> float:
    """The least p of Mardia's test (1970) on the first axis, the first two and so on.

    Two classes of unequal size are skewed along one axis, and three equal ones in their plane.
    """
    n_rows, n_axes = scores.shape
    third = np.tensordot(scores, scores[:, :, None] * scores[:, None], (0, 0))
    size = np.arange(1, n_axes + 1)
    statistic = np.array([np.square(third[:end, :end, :end]).sum() for end in size]) / (6 * n_rows)
    return float(chdtrc(size * (size + 1) * (size + 2) / 6, statistic).min())


def _flatness_p(scores: Floats) -> float:
    """The least p for a low kurtosis along one axis, as two equal classes have.

    The inverse of the kurtosis is about normal even for few rows, where the kurtosis itself is skewed.
    """
    n_rows = len(scores)
    excess = 3 * (n_rows - 1) / (n_rows + 1) / np.square(np.square(scores)).mean(axis=0).min() - 1
    return float(ndtr(-excess / np.sqrt(8 / 3 / n_rows)))
