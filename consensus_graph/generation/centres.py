"""K-means as a member of an ensemble, and the starts that it shares with c-means."""

from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.checks import check_choice, check_count
from ..support.kmeans import kmeans, spread_centres
from ..support.seeds import draw_seed
from .features import Features, dense, merge_equal_rows

STARTS = ("k-means++", "random")
_SETTLED_SHARE = 1e-3


class Centres(NamedTuple):
    """Assigns a row to its nearest centre. Centres are held as offsets, which keeps distances precise."""

    origin: Floats
    offsets: Floats

    def predict(self, features: Features) -> Ints:
        points = dense(features) - self.origin
        return kmeans(points, np.ones(len(points)), self.offsets, max_iter=0).labels


def starting_centres(
    points: Floats, weight: Floats, n_clusters: int, init: str, rng: np.random.Generator
) -> Floats:
    """K-means++, or R's start: random rows, drawn again without regard to weight if two coincide."""
    check_choice("init", init, STARTS)
    n_clusters = min(n_clusters, len(points))
    if init == "k-means++":
        return spread_centres(points, weight, n_clusters, rng)
    rows = rng.choice(len(points), n_clusters, p=weight / weight.sum())
    if len(set(rows)) < n_clusters:
        rows = rng.choice(len(points), n_clusters, replace=False)
    return points[rows]


def fit_kmeans(
    features: Features, rng: np.random.Generator, *, n_clusters: int, init: str = "k-means++", n_init: int = 1
) -> Any:
    """The best of `n_init` runs of Lloyd's iteration. Sparse features go to scikit-learn, and stay sparse."""
    check_count("n_init", n_init)
    if not isinstance(features, np.ndarray):
        from sklearn.cluster import KMeans

        return KMeans(n_clusters, init=init, n_init=n_init, random_state=draw_seed(rng)).fit(features)
    points, weight = merge_equal_rows(features) if init == "random" else (features, np.ones(len(features)))
    origin = np.median(points[:: 1 + len(points) // 8], axis=0)
    points = points - origin
    starts = (starting_centres(points, weight, n_clusters, init, rng) for _ in range(n_init))
    fits = (kmeans(points, weight, start, tol=_SETTLED_SHARE) for start in starts)
    return Centres(origin, min(fits, key=lambda fit: fit.inertia).centres)
