"""Are there clusters at all? A Monte Carlo test that depends on neither a base nor a number of clusters."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betainccinv

from ...generation.subsets import unrounded
from ...support.arrays import Floats, ratio
from ...support.blas import one_blas_thread
from ...support.parallel import parallel_map
from ...support.seeds import draw_seed
from .gaps import cohesion
from .null import SHAPES, principal_axes, unclustered

# Neighbours are sought in the leading components, since in more dimensions noise picks them.
N_COMPONENTS = 10
# In a close case, small data sets get more draws, which cost little and keep the seed from deciding.
_SAMPLES_DRAWN, _MOST_DRAWS = 60_000, 1000
_DRAWS_PER_TASK = 25
# The measures have random starts. The data's are averaged, so that luck in those does not decide.
_N_LOOKS = 8
_PLAINLY_ABOVE = 0.2
# An outlier holds more than this share of a component's variance, and more than a Gaussian's samples
# would, but for the given chance.
_OUTLIER_SHARE, _OUTLIER_CHANCE, _OUTLIER_ROUNDS = 0.25, 1e-5, 5


def p_value(
    views: Sequence[Floats], alpha: float, rng: np.random.Generator, n_jobs: int | None, progress: bool
) -> float:
    """The chance that data without clusters falls apart as readily as these samples do in any view.

    It is the largest of the chances for Gaussian, uniform and log-normal data of the same covariance.
    """
    level, title = alpha / len(views), "Test for clusters" if progress else None
    found = [_test(_leading_scores(unrounded(view, rng)), level, rng, n_jobs, title) for view in views]
    return min(len(views) * min(found), 1.0)


def _test(
    points: Floats, alpha: float, rng: np.random.Generator, n_jobs: int | None, title: str | None
) -> float:
    """Draw in stages, and go on only while the p-value is near `alpha`."""
    with one_blas_thread():
        observed = np.mean([cohesion(points, rng) for _ in range(_N_LOOKS)], axis=0)
    most = max(1 / alpha, min(_SAMPLES_DRAWN / len(points), _MOST_DRAWS))
    stages = np.ceil(np.minimum([0, 1, 2 / alpha, 4 / alpha, most], most) / _DRAWS_PER_TASK).astype(int)
    values = np.tile(observed, (len(SHAPES), 1, 1))
    for n_tasks in filter(None, np.diff(stages)):
        tasks = [(shape, draw_seed(rng)) for shape in SHAPES for _ in range(n_tasks)]
        drawn = parallel_map(_of_nulls, tasks, points, n_jobs=n_jobs, progress=title, prefer_threads=True)
        values = np.hstack([values, np.reshape(drawn, (len(SHAPES), -1, len(observed)))])
        chance = max(map(_share_as_extreme, values))
        if not alpha / 2 < chance < alpha + _PLAINLY_ABOVE:
            break
    return chance


def _share_as_extreme(values: Floats) -> float:
    """The share of the rows whose lowest standard score is as low as the first's.

    All rows are treated alike, so this is a p-value, however many columns there are.
    """
    lowest = ratio(values - values.mean(axis=0), values.std(axis=0)).min(axis=1)
    return float(np.mean(lowest <= lowest[0] + 1e-9))


def _of_nulls(task: tuple[str, int], points: Floats) -> list[Floats]:
    shape, rng = task[0], np.random.default_rng(task[1])
    with one_blas_thread():
        return [cohesion(unclustered(points, shape, rng), rng) for _ in range(_DRAWS_PER_TASK)]


def _leading_scores(points: Floats) -> Floats:
    """Outliers are left out. They would take up components, and stretch the nulls until those fell apart."""
    scores, _ = principal_axes(points)
    for _ in range(_OUTLIER_ROUNDS):
        squares = np.square(scores[:, :N_COMPONENTS])
        by_chance = betainccinv(0.5, len(scores) / 2 - 1, _OUTLIER_CHANCE / squares.size)
        is_outlier = (squares > max(_OUTLIER_SHARE, by_chance) * squares.sum(axis=0)).any(axis=1)
        if not is_outlier.any():
            break
        scores, _ = principal_axes(scores[~is_outlier])
    return scores[:, :N_COMPONENTS]
