"""Agreement between partitions, by the pairs of samples that they put together.

This works on bare codes and without compiled kernels, since a table is screened before it is an ensemble.
"""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints, ratio


class Pairs(NamedTuple):
    """Counts of pairs among the samples that both of two partitions label."""

    in_first: Floats
    in_second: Floats
    in_both: Floats
    by_chance: Floats  # what `in_both` would be if the partitions were unrelated

    @classmethod
    def between(cls, first: Ints, second: Ints) -> Pairs:
        """Compare row with row. Codes lie below the length of a row, with -1 for no label."""
        length = first.shape[-1]
        shared = (first >= 0) & (second >= 0)
        in_first, in_second = (pairs_within(np.where(shared, codes, -1)) for codes in (first, second))
        in_both = _equal_pairs(np.where(shared, first * length + second, -1))
        n_shared = np.count_nonzero(shared, axis=1)
        return cls(in_first, in_second, in_both, ratio(2 * in_first * in_second, n_shared * (n_shared - 1)))

    def adjusted_rand(self) -> Floats:
        """Near 1 if the partitions are the same, and 0 if they are unrelated or trivial."""
        return ratio(self.in_both - self.by_chance, (self.in_first + self.in_second) / 2 - self.by_chance)

    def nesting(self) -> Floats:
        """Near 1 if either partition refines the other: the adjusted Wallace index, less what luck gives."""
        finer = np.minimum(self.in_first, self.in_second)
        luck = 1 + 2 * np.sqrt(self.by_chance * np.abs(1 - ratio(self.by_chance, finer)))
        return ratio(self.in_both - self.by_chance - luck, finer - self.by_chance)


def cluster_sizes(codes: Ints) -> Ints:
    """For each row, the number of times that each code occurs."""
    n_rows, width = len(codes), codes.shape[1] + 1
    starts = np.arange(1, n_rows * width, width)[:, None]
    return np.bincount((codes + starts).ravel(), minlength=n_rows * width).reshape(n_rows, width)[:, 1:]


def pairs_within(codes: Ints) -> Floats:
    """For each row, the number of pairs that share a code."""
    sizes = cluster_sizes(codes)
    return (np.einsum("ij,ij->i", sizes, sizes) - sizes.sum(axis=1)) / 2


def _equal_pairs(keys: Ints) -> Floats:
    keys = np.sort(keys, axis=1)
    is_new = np.ones(keys.shape, bool)
    is_new[:, 1:] = keys[:, 1:] != keys[:, :-1]
    starts = np.flatnonzero(is_new)
    sizes = np.diff(starts, append=keys.size) * (keys.ravel()[starts] >= 0)
    return np.bincount(starts // keys.shape[1], sizes * (sizes - 1), len(keys)) / 2
