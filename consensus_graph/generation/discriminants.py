"""The direction that best tells two groups of rows apart (Fisher, 1936), fitted to other rows than it places.

The line between two centres shows no gap between flat or long groups that lie side by side. Fisher's
direction does, but in many dimensions it would find a gap between any rows that it was fitted to.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from ..support.arrays import Floats, Ints, frozen, ratio
from .subsets import RowSubset

N_FOLDS = 3
# The scatter gains its mean variance times this many features per row, so that the direction between
# small groups is the line between their centres.
_SHRINKAGE, _LEAST_SHRINKAGE = 4.0, 0.1
_ENTRIES_PER_BATCH = 2**18


class Groups(NamedTuple):
    """Rows sorted into groups that begin at `starts`, and dealt to the folds in turn.

    `centres`, `scatter` and `n_rows` describe each group without each of its folds.
    """

    points: Floats
    weight: Floats
    starts: Ints
    centres: Floats
    scatter: Floats
    n_rows: Floats

    @classmethod
    def of(cls, subset: RowSubset, labels: Ints) -> Self:
        order, starts = np.argsort(labels, kind="stable"), np.append(0, np.bincount(labels).cumsum())
        points, weight = subset.points[order], subset.weight[order]
        folds = [
            slice(start + fold, stop, N_FOLDS) for start, stop in pairwise(starts) for fold in range(N_FOLDS)
        ]
        moments = zip(*(_moments(points[rows], weight[rows]) for rows in folds), strict=True)
        mass, sums, scatter, n_rows = map(_without_each_fold, map(np.array, moments))
        return cls(frozen(points), frozen(weight), frozen(starts), sums / mass[..., None], scatter, n_rows)

    def discriminants(self, pairs: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Batches of pairs, with the slopes and the offset of each fold's axis: 0 and 1 at the centres."""
        n_features, size = self.points.shape[1], 1 + _ENTRIES_PER_BATCH // self.scatter[0].size
        for batch in np.split(pairs, range(size, len(pairs), size)):
            first, second = batch.T
            scatter, step = (
                self.scatter[first] + self.scatter[second],
                self.centres[second] - self.centres[first],
            )
            shrinkage = (
                _SHRINKAGE * n_features / (self.n_rows[first] + self.n_rows[second]) + _LEAST_SHRINKAGE
            )
            variances = np.einsum("...ii->...i", scatter)
            variances += np.where(variances.any(axis=-1), shrinkage * variances.mean(axis=-1), 1)[..., None]
            slopes = np.linalg.solve(scatter, step[..., None])[..., 0]
            slopes = ratio(slopes, (slopes * step).sum(axis=-1, keepdims=True))
            offset = -(slopes * self.centres[first]).sum(axis=-1, keepdims=True)
            yield batch, np.concatenate([slopes, offset], axis=-1)


def _moments(points: Floats, weight: Floats) -> tuple[float, Floats, Floats, int]:
    mass, total = weight.sum(), weight @ points
    centred = (points - total / (mass or 1)) * np.sqrt(weight)[:, None]
    return mass, total, centred.T @ centred, len(points)


def _without_each_fold(values: Floats) -> Floats:
    """Sums over the other folds of each group. A trace of its own fold serves a group that has only one."""
    others = np.where(np.eye(N_FOLDS), 1e-60, 1)
    by_fold = values.reshape(-1, N_FOLDS, values[0].size)
    return (others @ by_fold).reshape(-1, N_FOLDS, *values.shape[1:])
