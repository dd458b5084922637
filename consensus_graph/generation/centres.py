"""K-means as a member of an ensemble, and the starts that it shares with c-means."""

from typing import Any, NamedTuple

import numpy as np

from ..kmeans.euclidean import kmeans, spread_centres
from ..support.arrays import Floats, Ints
from ..support.checks import check_choice, check_count
from ..support.jit import kernel
from ..support.sampling import chances, draw
from ..support.seeds import draw_seed
from .equal_rows import merge_equal_rows
from .features import Features, dense

STARTS = ("k-means++", "random")
_SETTLED_SHARE = 1e-3
_HARTIGAN_PASSES = 20
_ROWS_PER_CLUSTER = 200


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
    """The best of `n_init` runs. Sparse features go to scikit-learn, and stay sparse.

    With random starts it behaves like R's: Hartigan's moves follow Lloyd's iteration.
    """
    check_count("n_init", n_init)
    if not isinstance(features, np.ndarray):
        from sklearn.cluster import KMeans

        return KMeans(n_clusters, init=init, n_init=n_init, random_state=draw_seed(rng)).fit(features)
    points, weight = merge_equal_rows(features) if init == "random" else (features, np.ones(len(features)))
    origin = np.median(points[:: 1 + len(points) // 8], axis=0)
    points = points - origin
    some = _subset(points, weight, _ROWS_PER_CLUSTER * max(n_clusters, 10), rng) if n_init > 1 else None
    tried = some or (points, weight)
    starts = (starting_centres(*tried, n_clusters, init, rng) for _ in range(n_init))
    best = min((kmeans(*tried, start, tol=_SETTLED_SHARE) for start in starts), key=lambda fit: fit.inertia)
    if some:
        best = kmeans(points, weight, best.centres, tol=_SETTLED_SHARE)
    if init == "random":
        _move_points(points, weight, best.labels, best.centres)
    return Centres(origin, best.centres)


def _subset(
    points: Floats, weight: Floats, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats] | None:
    """Rows on which to compare starts, drawn half by their distance, so that a small far group is there."""
    if len(points) < 2 * size or not points.any():
        return None
    spread = weight * np.einsum("ij,ij->i", points, points)
    rows, factor = draw(chances((weight / weight.sum() + spread / spread.sum()) / 2, size), rng)
    return points[rows], weight[rows] * factor


@kernel
def _move_points(points: Floats, copies: Floats, labels: Ints, centres: Floats) -> None:
    """Move a point wherever that lowers the sum of squares, allowing for the shift of both centres."""
    size, sums, costs = np.zeros(len(centres)), np.zeros(centres.shape), np.empty(len(centres))
    for point, label in enumerate(labels):
        _transfer(points[point], copies[point], label, size, sums, centres)
    for _ in range(_HARTIGAN_PASSES):
        is_settled = True
        for point, own in enumerate(labels):
            for cluster in range(len(centres)):
                distance = 0.0
                for axis in range(points.shape[1]):
                    distance += (points[point, axis] - centres[cluster, axis]) ** 2
                costs[cluster] = distance * size[cluster] / (size[cluster] + (-1 if cluster == own else 1))
            target = int(np.argmin(costs))
            if target != own and size[own] > copies[point]:
                _transfer(points[point], -copies[point], own, size, sums, centres)
                _transfer(points[point], copies[point], target, size, sums, centres)
                labels[point], is_settled = target, False
        if is_settled:
            break


@kernel
def _transfer(
    point: Floats, copies: float, cluster: int, size: Floats, sums: Floats, centres: Floats
) -> None:
    size[cluster] += copies
    for axis in range(len(point)):
        sums[cluster, axis] += copies * point[axis]
        centres[cluster, axis] = sums[cluster, axis] / size[cluster]
