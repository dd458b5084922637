"""The mutual information that two partitions have by chance (Vinh, Epps and Bailey, 2010)."""

import math

import numpy as np
from scipy import sparse

from ..support.arrays import Floats
from ..support.jit import kernel


def expected_mutual_information(table: sparse.coo_array) -> float:
    """The mean, in nats, over all tables of counts with the same row and column sums."""
    sizes = (np.rint(table.sum(axis=axis)) for axis in (1, 0))
    rows, columns = (np.unique(each[each > 0], return_counts=True) for each in sizes)
    return float(rows[1] @ _expected_terms(rows[0], columns[0], np.rint(table.sum())) @ columns[1])


@kernel
def _expected_terms(row_sizes: Floats, column_sizes: Floats, total: float) -> Floats:
    """What an entry adds on average, by the sizes of its row and column. Its count is hypergeometric."""
    terms = np.zeros((len(row_sizes), len(column_sizes)))
    for row, a in enumerate(row_sizes):
        for column, b in enumerate(column_sizes):
            mean = a * b / total
            # Counts further from the mean are rarer than rounding errors.
            reach = 10 * math.sqrt(mean) + 30
            for count in range(int(max(1, a + b - total, mean - reach)), int(min(a, b, mean + reach)) + 1):
                log_chance = _log_choose(a, count) + _log_choose(total - a, b - count) - _log_choose(total, b)
                terms[row, column] += math.exp(log_chance) * count / total * math.log(count / mean)
    return terms


@kernel
def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)
