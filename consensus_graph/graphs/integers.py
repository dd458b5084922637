"""Weights for libraries that take only positive integers."""

import numpy as np

from ..support.arrays import Floats, Ints


def as_integers(weights: Floats, total: float) -> Ints:
    """Scale the weights to sum to about `total`, with none rounded down to zero."""
    if len(weights) == 0:
        return np.zeros(0, np.int64)
    return np.maximum(np.rint(weights * (total / weights.sum())), 1).astype(np.int64)
