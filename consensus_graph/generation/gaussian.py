"""Compare rows with a single Gaussian cloud of the same covariance."""

import numpy as np
from scipy.special import chdtrc, chdtri, ndtr, ndtri

from ..support.arrays import Floats, ratio
from .margins import has_plain_shape
from .neighbours import Neighbours, find_communities
from .subsets import RowSubset

# More rows would show departures that are too slight to be classes.
_ROWS_FOR_MOMENTS, _ROWS_FOR_MODULARITY = 2000, 400
# Fewer could hide any classes.
_FEWEST_ROWS = 10
# Fewer cannot tell a skewed cloud from a tight class beside a loose one.
_ROWS_FOR_SHAPE = 100
_N_AXES = 5
# The level of each of the tests, of which there are ten.
_LEVEL = 0.001
_N_NEIGHBORS = 10
# The excess of modularity that chance rarely reaches.
_BY_CHANCE = 0.08
# Shapiro and Francia's misfit times the number of rows, which a Gaussian column rarely reaches.
_MISFIT = 3.0


def is_gaussian(subset: RowSubset, rng: np.random.Generator, *, any_shape: bool = False) -> bool:
    """Whether neither the moments nor the neighbour graph tell the rows from a Gaussian cloud.

    A column's usual shape is no sign of classes. With `any_shape`, nor are heavy tails or a shared shape.
    """
    points, weight = subset
    points = points[rng.random(len(points)) * weight.sum() < _ROWS_FOR_MOMENTS * weight]
    points = points[:, (points != points[:1]).any(axis=0)]
    if len(points) < _FEWEST_ROWS or not points.size:
        return False
    points = points[rng.permutation(len(points))]
    reshapes = len(points) >= _ROWS_FOR_SHAPE
    points = _with_gaussian_margins(points, any_shape, rng) if reshapes else points
    leading = _principal_scores(points)[0][:, :_N_AXES]
    skewness_p = _skewness_p(_with_gaussian_tails(leading, rng) if reshapes and any_shape else leading)
    if min(skewness_p, _flatness_p(leading)) < _LEVEL:
        return False
    return _excess_modularity(points[:_ROWS_FOR_MODULARITY], rng) < _BY_CHANCE


def _with_gaussian_margins(points: Floats, any_shape: bool, rng: np.random.Generator) -> Floats:
    """Normal scores for columns of a plain shape. With `any_shape`, for all if most are not Gaussian."""
    centred, scores = points - points.mean(axis=0), ndtri(_quantiles(points, rng))
    scores *= centred.std(axis=0) / scores.std(axis=0)
    if any_shape:
        fit = (scores * centred).mean(axis=0) / centred.var(axis=0)
        if np.count_nonzero(len(points) * (1 - fit**2) > _MISFIT) > max(len(fit) / 2, 1):
            return scores
    return np.where(has_plain_shape(points), scores, points)


def _with_gaussian_tails(scores: Floats, rng: np.random.Generator) -> Floats:
    """The rows in their own directions and order from the centre, but at a Gaussian's distances."""
    squares = np.square(scores).sum(axis=1, keepdims=True)
    return scores * np.sqrt(ratio(chdtri(scores.shape[1], 1 - _quantiles(squares, rng)), squares))


def _quantiles(columns: Floats, rng: np.random.Generator) -> Floats:
    """Each value's rank in its column, between 0 and 1. Chance orders equal values."""
    jitter = 1e-9 * np.ptp(columns, axis=0) * rng.random(columns.shape)
    order = np.argsort(columns - columns.min(axis=0) + jitter, axis=0)
    return (np.argsort(order, axis=0) + 0.5) / len(columns)


def _excess_modularity(points: Floats, rng: np.random.Generator) -> float:
    """The logarithm of how many times farther from 1 a Gaussian's modularity is than the rows' own."""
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
