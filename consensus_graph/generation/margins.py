"""Does a column have the shape of one measurement, or that of two classes which overlap?"""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, gammaincinv, ndtr, ndtri, stdtrit

from ..support.arrays import Floats, unit_rows

# The ends are left out, since a few extreme values would decide.
_LEVELS = np.linspace(0.01, 0.99, 50)


def has_plain_shape(points: Floats) -> NDArray[np.bool_]:
    """For each column, whether a usual distribution has its quantiles more nearly than any two Gaussians."""
    quantiles = _standardised(np.quantile(points, _LEVELS, axis=0).T)
    plain, mixed = ((quantiles @ shapes.T).max(axis=1) for shapes in (_plain_shapes(), _mixed_shapes()))
    return plain > mixed


@cache
def _plain_shapes() -> Floats:
    """Flat, bounded, skewed and heavy-tailed ones."""
    return _either_way(
        [betaincinv(1, falling, _LEVELS) for falling in (1, 2, 4)]
        + [gammaincinv(order, _LEVELS) for order in (0.5, 1, 2, 4, 8)]
        + [np.exp(spread * ndtri(_LEVELS)) for spread in (0.5, 0.75, 1, 1.5)]
        + [stdtrit(freedom, _LEVELS) for freedom in (2, 4)]
    )


@cache
def _mixed_shapes() -> Floats:
    grid = np.linspace(-4, 10, 1000)
    pairs = product((0.05, 0.1, 0.2, 0.3, 0.4, 0.5), (2, 2.5, 3, 3.5, 4, 5))
    cdfs = ((1 - share) * ndtr(grid) + share * ndtr(grid - distance) for share, distance in pairs)
    return _either_way([np.interp(_LEVELS, cdf, grid) for cdf in cdfs])


def _either_way(quantiles: list[Floats]) -> Floats:
    shapes = _standardised(np.array(quantiles))
    return np.vstack([shapes, -shapes[:, ::-1]])


def _standardised(rows: Floats) -> Floats:
    return unit_rows(rows - rows.mean(axis=1, keepdims=True))
