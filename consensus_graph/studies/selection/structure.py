"""Are there clusters at all? A Monte Carlo test that depends on neither a base nor a number of clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betainccinv

from ...generation.equal_rows import unrounded
from ...support.arrays import Floats, Ints, ratio
from ...support.blas import one_blas_thread
from ...support.parallel import parallel_map
from ...support.seeds import draw_seed
from .gaps import cohesion
from .null import FLAT, NORMAL, principal_axes, unclustered
from .skew import tail_weight, unskewed

# Neighbours are sought in the leading components, since in more dimensions noise picks them.
N_COMPONENTS = 10
# In a close case, small data sets get more draws, which cost little and keep the seed from deciding.
_SAMPLES_DRAWN, _MOST_DRAWS = 200_000, 1000
_DRAWS_PER_TASK = 25
# The measures have random starts, and the tails vary. Both are averaged, so that luck does not decide.
_N_LOOKS = 8
# About one null in z⁴ lies z standard deviations below the others. A case is plain at this share of alpha.
_PLAINLY_BELOW = 0.05
_SKEWS = (0.25, 0.5, 0.75, 1.0)
# An outlier holds more than this share of a component's variance, and more than a Gaussian's samples
# would, but for the given chance.
_OUTLIER_SHARE, _OUTLIER_CHANCE, _OUTLIER_ROUNDS = 0.25, 1e-5, 5


class _Null(NamedTuple):
    """A cloud of this shape, with the covariance of the scores that it is to explain."""

    scores: Floats
    shape: float


def p_value(
    views: Sequence[Floats], alpha: float, rng: np.random.Generator, n_jobs: int | None, progress: bool
) -> float:
    """The chance that data without clusters falls apart as readily as these samples do in any view.

    It is the largest of the chances for a flat cloud and, once the features' skew is gone, for a Gaussian
    and for a cloud with tails like the data's.
    """
    level, title = alpha / len(views), "Test for clusters" if progress else None
    with one_blas_thread():
        nulls = [_nulls(view, rng) for view in views]
    found = [_test(each, level, rng, n_jobs, title) for each in nulls]
    return min(len(views) * min(found), 1.0)


def _nulls(recorded: Floats, rng: np.random.Generator) -> list[_Null]:
    points = unrounded(recorded, rng)
    scores, rows = _leading_scores(points)
    logged, _ = _leading_scores(unskewed(points[rows], recorded[rows]))
    return [_Null(scores, FLAT), _Null(logged, NORMAL), _Null(logged, _shape_like(logged, rng))]


def _shape_like(scores: Floats, rng: np.random.Generator) -> float:
    """Flat, unless the tails are heavier than a Gaussian's; then the mildest skew that has such tails.

    Skew that runs across the features outlasts their logarithms. But a null with more of it than the data
    sheds clumps of outliers, beside which no real gap stands out.
    """

    def weights(shape: float) -> Floats:
        return np.array([tail_weight(unclustered(scores, shape, rng)) for _ in range(_N_LOOKS)])

    observed, normal = tail_weight(scores), weights(NORMAL)
    if observed <= normal.mean() + normal.std():
        return FLAT
    return next((skew for skew in _SKEWS if weights(skew).mean() >= observed), _SKEWS[-1])


def _test(
    nulls: list[_Null], alpha: float, rng: np.random.Generator, n_jobs: int | None, title: str | None
) -> float:
    """Double the draws of each null until it is ruled out, or until one can no longer be."""
    with one_blas_thread():
        values = [np.mean([[cohesion(each.scores, rng)] for _ in range(_N_LOOKS)], axis=0) for each in nulls]
    most = max(1 / alpha, min(_SAMPLES_DRAWN / len(nulls[0].scores), _MOST_DRAWS))
    chances, n_drawn = np.ones(len(nulls)), 0
    while n_drawn < most:
        n_tasks = max(1, int(np.ceil(min(n_drawn, most - n_drawn) / _DRAWS_PER_TASK)))
        tasks = [(i, draw_seed(rng)) for i in np.flatnonzero(chances > alpha / 2) for _ in range(n_tasks)]
        drawn = parallel_map(_of_null, tasks, nulls, n_jobs=n_jobs, progress=title, prefer_threads=True)
        for (i, _), rows in zip(tasks, drawn, strict=True):
            values[i] = np.vstack([values[i], rows])
        chances = np.array([_chance(each, alpha) for each in values])
        n_drawn += n_tasks * _DRAWS_PER_TASK
        if not alpha / 2 < chances.max() <= alpha * (most + _DRAWS_PER_TASK) / (n_drawn + 1):
            break
    return float(chances.max())


def _chance(values: Floats, alpha: float) -> float:
    """The share of the rows whose lowest standard score is as low as the first's, which is the data's.

    All rows are treated alike, so this is a p-value, however many columns there are.
    """
    if _lowest_scores(values, values[1:])[0] < -((_PLAINLY_BELOW * alpha) ** -0.25):
        return alpha / 2
    lowest = _lowest_scores(values, values)
    return float(np.mean(lowest <= lowest[0] + 1e-9))


def _lowest_scores(values: Floats, reference: Floats) -> Floats:
    """Each row's lowest standard score."""
    return ratio(values - reference.mean(axis=0), reference.std(axis=0)).min(axis=1)


def _of_null(task: tuple[int, int], nulls: list[_Null]) -> list[Floats]:
    null, rng = nulls[task[0]], np.random.default_rng(task[1])
    with one_blas_thread():
        return [cohesion(unclustered(*null, rng), rng) for _ in range(_DRAWS_PER_TASK)]


def _leading_scores(points: Floats) -> tuple[Floats, Ints]:
    """The scores of the rows that are no outliers, and those rows.

    Outliers would take up components, and stretch the nulls until those fell apart.
    """
    scores, rows = principal_axes(points)[0], np.arange(len(points))
    for _ in range(_OUTLIER_ROUNDS):
        squares = np.square(scores[:, :N_COMPONENTS])
        by_chance = betainccinv(0.5, len(scores) / 2 - 1, _OUTLIER_CHANCE / squares.size)
        is_outlier = (squares > max(_OUTLIER_SHARE, by_chance) * squares.sum(axis=0)).any(axis=1)
        if not is_outlier.any():
            break
        scores, rows = principal_axes(scores[~is_outlier])[0], rows[~is_outlier]
    return scores[:, :N_COMPONENTS], rows
