"""Data without clusters that has exactly the covariance of the real data, and how steady its consensus is.

Given its covariance, a Gaussian sample is a random rotation of any other, so these nulls are exact
(Langsrud, 2005). Plain draws from the estimated covariance would add their sampling error to the
data's: with more features than samples, they are more stretched than the data, and look more clustered.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ...support.arrays import Floats, Ints
from ...support.blas import one_blas_thread
from ...support.parallel import parallel_map
from ...support.seeds import draw_seed
from .monti import ambiguous_share, consensus_values, cumulative
from .resampling import Resampling

# The shapes of a cloud with one mode. A positive one is log-normal, and is the spread of the logarithms.
FLAT, NORMAL = -1.0, 0.0
# The data meets its nulls on about this many samples, and on at least so many of each cluster.
COMPARED_SAMPLES, _PER_CLUSTER = 1000, 10
# A PAC below this is as good as zero.
_STEADY = 0.005
_PAIRS = 50_000


def compared_rows(labels: Ints, most_clusters: int, rng: np.random.Generator) -> Ints:
    """Random rows, topped up so that a rare cluster is not left with a few that would pass for outliers."""
    order = rng.permutation(len(labels))
    rank_in_cluster = pd.Series(order).groupby(labels[order]).cumcount().to_numpy()
    is_kept = np.arange(len(order)) < max(COMPARED_SAMPLES, _PER_CLUSTER * most_clusters)
    return np.sort(order[is_kept | (rank_in_cluster < _PER_CLUSTER)])


def principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """The samples' scores on the components that have any variance, and those components in rows."""
    with one_blas_thread():
        left, lengths, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    kept = np.flatnonzero(lengths >= 1e-10 * lengths[0])[: len(points) - 1]
    return left[:, kept] * lengths[kept], axes[kept]


def unclustered(scores: Floats, shape: float, rng: np.random.Generator) -> Floats:
    """Scores of the given shape, as uncorrelated as the given ones and with the same variances."""
    draws = rng.random(scores.shape) if shape == FLAT else rng.standard_normal(scores.shape)
    if shape > NORMAL:
        draws = np.exp(shape * draws)
    left, _, right = np.linalg.svd(draws - draws.mean(axis=0), full_matrices=False)
    return left @ right * np.linalg.norm(scores, axis=0)


def compare_with_null(
    points: Floats, resampling: Resampling, labels: Mapping[int, Ints], n_null: int, rng: np.random.Generator
) -> pd.DataFrame:
    """For each k, the mean, lowest and highest PAC of Gaussians, and the log of that mean over the data's.

    `labels` are what `resampling` gives on the points.
    """
    scores, axes = principal_axes(points)
    placement = None if resampling.is_euclidean else (points.mean(axis=0), axes)
    null = np.array(
        parallel_map(
            _null_pac,
            [draw_seed(rng) for _ in range(n_null)],
            *(scores, placement, replace(resampling, n_jobs=1), list(labels)),
            n_jobs=resampling.n_jobs,
            progress="Null" if resampling.progress else None,
            prefer_threads=resampling.plan.is_compiled,
        )
    )
    pac, mean = np.array([_pac(each) for each in labels.values()]), null.mean(axis=0)
    columns = {"null_pac": mean, "null_pac_low": null.min(axis=0), "null_pac_high": null.max(axis=0)}
    return pd.DataFrame(columns, list(labels)).assign(score=np.log((mean + _STEADY) / (pac + _STEADY)))


def _null_pac(
    seed: int,
    scores: Floats,
    placement: tuple[Floats, Floats] | None,
    resampling: Resampling,
    counts: list[int],
) -> list[float]:
    """The `placement` is the data's mean and axes, for bases to which more than distances matter."""
    rng = np.random.default_rng(seed)
    with one_blas_thread():
        points = unclustered(scores, NORMAL, rng)
        if placement is not None:
            points = placement[0] + points @ placement[1]
    fit = resampling.fitter(resampling.table(points), draw_seed(rng))
    return [_pac(fit(k).labels) for k in counts]


def _pac(labels: Ints) -> float:
    return ambiguous_share(cumulative(consensus_values(labels, _PAIRS, 0)))
