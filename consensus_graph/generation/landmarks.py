"""Spectral clustering through landmarks, in time linear in the samples.

It follows U-SPEC (Huang et al., 2020): each sample is tied to its nearest landmarks, and the
spectrum of that bipartite graph is found on the landmarks' side.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from ..hypergraph import Incidence
from ..hypergraph.kernels import Rows
from ..kmeans.euclidean import kmeans, spread_centres
from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, frozen, ratio, unit_rows
from ..support.blas import one_blas_thread
from ..support.checks import check_count
from ..support.memory import require_dense
from .equal_rows import merge_equal_rows
from .features import Features, dense, dense_batches

_MOST_LANDMARKS = 1000
_CANDIDATES_PER_LANDMARK = 10
_TIES_PER_LANDMARK = 50
_KMEANS_STEPS = 5
# No tie is weaker than this share of a sample's strongest, or every outlier would be a cluster.
_WEAKEST_TIE = 0.01
_TIE_BREAK = 1e-9


class Landmarks(NamedTuple):
    """Landmarks, and how a sample is tied to them."""

    positions: Floats
    n_neighbors: int
    bandwidth: float

    def ties(self, nearest: Ints, distances: Floats) -> Incidence:
        """Gaussian weights, relative to each sample's nearest landmark."""
        excess = np.maximum(distances - distances[:, :1], 0)
        weights = np.exp(excess / (-2 * self.bandwidth**2)) + _WEAKEST_TIE
        starts = np.arange(0, nearest.size + 1, self.n_neighbors, dtype=np.uint64)
        rows = Rows(frozen(starts), frozen(nearest.ravel().view(np.uint32)), frozen(weights.ravel()))
        return Incidence(rows, len(self.positions))


class LandmarkModel(NamedTuple):
    """A fitted clustering: `scores` says how well each cluster (row) suits each landmark (column)."""

    landmarks: Landmarks
    scores: Floats

    def predict(self, features: Features) -> Ints:
        return np.concatenate([self._label(batch) for _, batch in dense_batches(features)])

    def _label(self, points: Floats) -> Ints:
        positions, n_neighbors, _ = self.landmarks
        ties = self.landmarks.ties(*nearest_landmarks(points, positions, n_neighbors))
        return ties.best(self.scores)[0]


def fit_landmarks(
    features: Features,
    rng: np.random.Generator,
    *,
    n_clusters: int,
    n_landmarks: int | None = None,
    n_neighbors: int = 5,
    n_init: int = 1,
) -> LandmarkModel:
    """Fit with the options of `LandmarkSpectral`."""
    check_count("n_init", n_init)
    landmarks, ties = _graph(features, n_clusters, n_landmarks, n_neighbors, rng)
    embedding, volume = _embed(ties, n_clusters)
    return LandmarkModel(landmarks, _round(embedding, volume, n_init, rng))


def landmark_count(wish: int, n_clusters: int) -> int:
    """The nearest number of landmarks that is affordable, and enough for the clusters."""
    return max(min(wish, _MOST_LANDMARKS), 2 * n_clusters, 20)


def _graph(
    features: Features,
    n_clusters: int,
    n_landmarks: int | None,
    n_neighbors: int,
    rng: np.random.Generator,
) -> tuple[Landmarks, Incidence]:
    """The landmarks, and the ties of at most 50 samples for each."""
    n_samples = features.shape[0]
    if n_landmarks is None:
        n_landmarks = landmark_count(n_samples // 2, n_clusters)
    check_count("n_landmarks", n_landmarks, n_clusters)
    check_count("n_neighbors", n_neighbors, 2)
    size = min(n_samples, _TIES_PER_LANDMARK * n_landmarks)
    points = dense(features[rng.choice(n_samples, size, replace=False)])
    positions = _place(points[: _CANDIDATES_PER_LANDMARK * n_landmarks], features, n_landmarks, rng)

    n_neighbors = min(n_neighbors, -(-len(positions) // n_clusters))
    nearest, distances = nearest_landmarks(points, positions, n_neighbors)
    landmarks = Landmarks(positions, n_neighbors, float(np.sqrt(distances).mean()) or 1.0)
    return landmarks, landmarks.ties(nearest, distances)


def _place(candidates: Floats, features: Features, n_landmarks: int, rng: np.random.Generator) -> Floats:
    """A few steps of k-means from distinct rows."""
    points, weight = merge_equal_rows(candidates)
    if len(points) < n_landmarks and len(candidates) < features.shape[0]:
        # Where a few rows repeat very often, the draw may have missed the others.
        points, weight = merge_equal_rows(dense(features))
    start = points[rng.permutation(len(points))[:n_landmarks]]
    if len(points) <= n_landmarks:
        return start
    origin = np.median(start, axis=0)
    return origin + kmeans(points - origin, weight, start - origin, max_iter=_KMEANS_STEPS).centres


def _embed(ties: Incidence, n_vectors: int) -> tuple[Floats, Floats]:
    """The leading eigenvectors of the walk from landmark to sample to landmark, and the degrees.

    The eigenvalues of so local a graph lie too close together for an iterative solver to pay.
    """
    size, steps = ties.n_columns, ties.to_sparse()
    require_dense(size, size, "The graph of the landmarks", "Use fewer landmarks.", copies=3)
    steps.data /= np.repeat(ties.dot(np.ones(size)), ties.row_lengths)
    volume = steps.sum(axis=0)
    scale = ratio(1, np.sqrt(volume))
    steps.data *= scale[steps.indices]
    with one_blas_thread():
        leading = (max(size - n_vectors, 0), size - 1)
        # LAPACK returns no vectors if the range ends among equal eigenvalues, as many separate groups have.
        walk = (steps.T @ steps).toarray() + np.diag(np.linspace(0, _TIE_BREAK, size))
        _, vectors = linalg.eigh(walk, subset_by_index=leading, driver="evx")
    return scale[:, None] * vectors, volume


def _round(embedding: Floats, volume: Floats, n_init: int, rng: np.random.Generator) -> Floats:
    """K-means on the landmarks' directions. A sample then joins the centre at the smallest angle."""
    directions, n_clusters = unit_rows(embedding), embedding.shape[1]
    starts = (spread_centres(directions, volume, n_clusters, rng) for _ in range(n_init))
    best = min((kmeans(directions, volume, start) for start in starts), key=lambda fit: fit.inertia)
    return np.einsum("ca,la->cl", unit_rows(best.centres), embedding)
