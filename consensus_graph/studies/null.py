"""Compare a resampling consensus with those of Gaussian data that has the same covariance.

A stretched Gaussian splits in the same place every time, so steadiness alone is no sign of clusters.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtr

from ..generation.features import Features, dense
from ..generation.plan import Plan
from ..hypergraph import indicator
from ..support.arrays import Floats, Ints, ratio
from ..support.parallel import one_blas_thread, parallel_map
from ..support.seeds import draw_seed
from .monti import ambiguous_share, consensus_values, cumulative

# Steadiness grows with the number of samples, so both sides are compared on at most this many.
COMPARED_SAMPLES = 2000
# A PAC below this is as good as zero.
STEADY = 0.005
_COMPARED_PAIRS = 250_000
_SCATTER_MEMBERS = 10


def compare_with_null(
    features: Features,
    plan: Plan,
    counts: list[int],
    n_null: int,
    rng: np.random.Generator,
    n_jobs: int | None,
    progress: str | None,
) -> pd.DataFrame:
    """For each k, the null's mean PAC, the log of its ratio to the data's, and a p-value.

    Two things can set the data apart: a lower PAC, and, at a PAC that is no higher, less scatter
    within the clusters. The second decides where even the null's PAC is near zero. The p-value
    is corrected for making both tests at every k.
    """
    n_samples = features.shape[0]
    points = dense(features[np.sort(rng.permutation(n_samples)[:COMPARED_SAMPLES])])
    if n_samples > len(points):
        share = plan.sampling.n_rows(n_samples) / n_samples
        plan = replace(plan, sampling=replace(plan.sampling, subsample=max(share, 0.1)))
    with one_blas_thread():
        root = np.linalg.qr(points - points.mean(axis=0), mode="r") / np.sqrt(len(points) - 1)
    seeds = [draw_seed(rng) for _ in range(1 + n_null)]
    tasks = [(draw > 0, seed, k) for draw, seed in enumerate(seeds) for k in counts]
    scores = parallel_map(
        _score, tasks, points, root, plan, n_jobs=n_jobs, progress=progress, prefer_threads=plan.is_compiled
    )
    pac, scatter = np.reshape(scores, (len(seeds), len(counts), 2)).transpose(2, 0, 1)

    log_pac = np.log(pac + STEADY)
    score = np.log(pac[1:].mean(axis=0) + STEADY) - log_pac[0]
    by_scatter = np.where(score >= 0, _lower_tail(np.log(scatter + 1e-12)), 1)
    p_value = np.minimum(2 * len(counts) * np.minimum(_lower_tail(log_pac), by_scatter), 1)
    return pd.DataFrame({"null_pac": pac[1:].mean(axis=0), "score": score, "p_value": p_value}, index=counts)


def _score(task: tuple[bool, int, int], points: Floats, root: Floats, plan: Plan) -> tuple[float, float]:
    is_null, seed, n_clusters = task
    rng = np.random.default_rng(seed)
    if is_null:
        with one_blas_thread():
            points = points.mean(axis=0) + rng.standard_normal((len(points), len(root))) @ root
    plan = replace(plan, n_clusters=None, preset={"n_clusters": n_clusters})
    labels = plan.fit(points, rng, n_jobs=1, progress=None).labels
    pac = ambiguous_share(cumulative(consensus_values(labels, _COMPARED_PAIRS, seed)))
    return pac, float(np.median([_scatter(points, column) for column in labels.T[:_SCATTER_MEMBERS]]))


def _scatter(points: Floats, labels: Ints) -> float:
    """The share of the variance that lies within the clusters."""
    points, members = points[labels >= 0], indicator(labels[labels >= 0])
    points = points - points.mean(axis=0)
    between = ratio(np.square(members @ points).sum(axis=1), members.sum(axis=1)).sum()
    return max(0.0, 1 - float(ratio(between, np.square(points).sum())))


def _lower_tail(values: Floats) -> Floats:
    """The chance of a value as low as the first row's, by Student's prediction interval of the other rows."""
    observed, null = values[0], values[1:]
    spread = np.maximum(null.std(axis=0, ddof=1), 1e-9) * np.sqrt(1 + 1 / len(null))
    return stdtr(len(null) - 1, (observed - null.mean(axis=0)) / spread)
