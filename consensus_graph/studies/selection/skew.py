"""Take the skew out of the features, and measure the tails that are left.

The long tail of one cloud and a diffuse cluster beside a tight one look alike, until logarithms make the
first a Gaussian and leave a gap in the second.
"""

import numpy as np
from scipy.special import ndtri

from ...support.arrays import Floats, ratio

# In standard deviations, from a plain logarithm to one that is nearly a straight line.
_SHIFTS = 2.0 ** np.arange(-6, 6)
_STANDARD_ERRORS = 2
# A fit to all values would pull a small cluster in the tail up to the others.
_SHARE_FITTED = 0.8


def unskewed(points: Floats, recorded: Floats) -> Floats:
    """Each skewed column as a shifted logarithm, with the same variance.

    The shifts are fitted to the values as they were `recorded`, before ties were spread.
    """
    centred = recorded - recorded.mean(axis=0)
    standard = ratio(centred, centred.std(axis=0))
    skewness = np.mean(standard * standard * standard, axis=0)
    is_skewed = np.abs(skewness) > _STANDARD_ERRORS * np.sqrt(6 / len(points))
    sign = np.sign(skewness[is_skewed])
    unit = sign * centred.std(axis=0)[is_skewed]
    columns = points[:, is_skewed] / unit
    logs = np.log(columns - columns.min(axis=0) + _shifts(standard[:, is_skewed] * sign))
    result = points.copy()
    result[:, is_skewed] = ratio(logs, logs.std(axis=0)) * unit
    return result


def _shifts(columns: Floats) -> Floats:
    """Those with which each column's lower values lie straightest in a normal probability plot."""
    n_samples = len(columns)
    heights = np.sort(columns - columns.min(axis=0), axis=0)
    # A floor, such as the zeros of counts, would be torn off, so it gets the room of as many samples again.
    n_tied = np.sum(heights == 0, axis=0, keepdims=True)
    least = np.take_along_axis(heights, np.minimum(2 * n_tied, n_samples) - 1, 0)
    shifts, lower = np.maximum(_SHIFTS[:, None], least), heights[: int(_SHARE_FITTED * n_samples)]
    quantiles = ndtri((np.arange(len(lower)) + 0.5) / n_samples)
    logs = (np.log1p(lower / shift) for shift in shifts)
    fits = [ratio((quantiles - quantiles.mean()) @ each, each.std(axis=0)) for each in logs]
    return np.take_along_axis(shifts, np.argmax(fits, axis=0, keepdims=True), 0)


def tail_weight(scores: Floats) -> float:
    """It rises as the Mahalanobis distances from the mean grow uneven, with less noise than kurtosis."""
    squares = np.square(ratio(scores, scores.std(axis=0))).sum(axis=1)
    return -float(np.sqrt(squares).mean())
