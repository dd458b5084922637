"""Spectral clustering through landmarks, in time linear in the samples.

It follows U-SPEC (Huang et al., 2020): each sample is tied to its nearest landmarks, and the
spectrum of that bipartite graph is found on the landmarks' side.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from ..hypergraph import Incidence, indicator
from ..hypergraph.kernels import Rows
from ..support.arrays import Floats, Ints, frozen, ratio, renumber
from ..support.checks import check_count
from ..support.kmeans import kmeans, spread_centres
from ..support.memory import require_dense
from ..support.parallel import one_blas_thread
from .features import Features, dense, merge_equal_rows
from .nearest import nearest_landmarks

_MOST_LANDMARKS = 1000
_CANDIDATES_PER_LANDMARK = 10
_TIES_PER_LANDMARK = 50
_LLOYD_STEPS = 5
# No tie is weaker than this share of a sample's strongest, or every outlier would be a cluster.
_WEAKEST_TIE = 0.01


class Landmarks(NamedTuple):
    """A fitted clustering: `scores` says how well each cluster (row) suits each landmark (column)."""

    landmarks: Floats
    n_neighbors: int
    bandwidth: float
    scores: Floats

    def predict(self, features: Features) -> Ints:
        nearest, distances = nearest_landmarks(dense(features), self.landmarks, self.n_neighbors)
        return _ties(nearest, distances, self.bandwidth, len(self.landmarks)).best(self.scores)[0]


def fit_landmarks(
    features: Features,
    rng: np.random.Generator,
    *,
    n_clusters: int,
    n_landmarks: int | None = None,
    n_neighbors: int = 5,
    n_init: int = 1,
) -> Landmarks:
    """Fit on at most 50 samples for each landmark. The options are those of `LandmarkSpectral`."""
    n_samples = features.shape[0]
    if n_landmarks is None:
        n_landmarks = max(min(n_samples // 2, _MOST_LANDMARKS), 2 * n_clusters, 20)
    check_count("n_landmarks", n_landmarks, n_clusters)
    check_count("n_neighbors", n_neighbors, 2)
    check_count("n_init", n_init)
    size = min(n_samples, _TIES_PER_LANDMARK * n_landmarks)
    points = dense(features[rng.choice(n_samples, size, replace=False)])
    landmarks = _place(points[: _CANDIDATES_PER_LANDMARK * n_landmarks], features, n_landmarks, rng)

    n_neighbors = min(n_neighbors, -(-len(landmarks) // n_clusters))
    nearest, distances = nearest_landmarks(points, landmarks, n_neighbors)
    bandwidth = float(np.sqrt(distances).mean()) or 1.0
    ties = _ties(nearest, distances, bandwidth, len(landmarks))
    embedding, volume = _embed(ties, min(n_clusters, len(landmarks)))
    return Landmarks(landmarks, n_neighbors, bandwidth, _round(embedding, volume, n_init, rng))


def _place(candidates: Floats, features: Features, n_landmarks: int, rng: np.random.Generator) -> Floats:
    """A few steps of k-means from distinct rows."""
    points, weight = merge_equal_rows(candidates)
    if len(points) < n_landmarks and len(candidates) < features.shape[0]:
        # Where a few rows repeat very often, the draw may have missed the others.
        points, weight = merge_equal_rows(dense(features))
    landmarks = points[rng.permutation(len(points))[:n_landmarks]]
    for _ in range(_LLOYD_STEPS if len(points) > n_landmarks else 0):
        members = indicator(renumber(nearest_landmarks(points, landmarks, 1)[0][:, 0]), weight)
        landmarks = members @ points / members.sum(axis=1)[:, None]
    return landmarks


def _ties(nearest: Ints, distances: Floats, bandwidth: float, n_landmarks: int) -> Incidence:
    """Gaussian weights, relative to each sample's nearest landmark."""
    excess = np.maximum(distances - distances[:, :1], 0)
    weights = np.exp(excess / (-2 * bandwidth**2)) + _WEAKEST_TIE
    starts = np.arange(0, nearest.size + 1, nearest.shape[1], dtype=np.uint64)
    rows = Rows(frozen(starts), frozen(nearest.ravel().view(np.uint32)), frozen(weights.ravel()))
    return Incidence(rows, n_landmarks)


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
        leading = (size - n_vectors, size - 1)
        vectors = linalg.eigh((steps.T @ steps).toarray(), subset_by_index=leading, driver="evx")[1]
    return scale[:, None] * vectors, volume


def _round(embedding: Floats, volume: Floats, n_init: int, rng: np.random.Generator) -> Floats:
    """K-means on the landmarks' directions. A sample then joins the centre at the smallest angle."""
    directions, n_clusters = _unit_rows(embedding), embedding.shape[1]
    starts = (spread_centres(directions, volume, n_clusters, rng) for _ in range(n_init))
    best = min((kmeans(directions, volume, start) for start in starts), key=lambda fit: fit.inertia)
    return np.einsum("ca,la->cl", _unit_rows(best.centres), embedding)


def _unit_rows(points: Floats) -> Floats:
    return ratio(points, np.linalg.norm(points, axis=1, keepdims=True))
