"""What each of our own loops earns: the time of a user's call with a library or a plain loop in its place.

A loop stays only if some call takes at least 1.5 times as long without it.
"""

import sys
from contextlib import ExitStack
from functools import partial
from unittest.mock import patch

import numba
import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.datasets import make_blobs
from sklearn.neighbors import NearestNeighbors

import consensus_graph as cg
from consensus_graph.hypergraph import Incidence, indicator
from consensus_graph.hypergraph.components import row_components
from consensus_graph.kmeans.euclidean import KMeansFit, kmeans, spread_centres
from consensus_graph.kmeans.nearest import nearest_landmarks
from tests.benchmarks.common import best_time, parser, print_table
from tests.planted import noisy_copies


def scipy_matrix(incidence):
    """Converted once, so that only the products count against SciPy."""
    if "matrix" not in vars(incidence):
        vars(incidence)["matrix"] = incidence.to_sparse()
    return incidence.matrix


def scipy_best(incidence, table, bias=None, avoid=None):
    scores = scipy_matrix(incidence) @ (table.toarray() if sparse.issparse(table) else table).T
    scores += 0 if bias is None else bias
    best = scores.argmax(axis=1)
    return best, scores[np.arange(len(best)), best]


def scipy_components(incidence):
    matrix = scipy_matrix(incidence)
    first = matrix.indices[matrix.indptr[:-1]]
    ends = np.repeat(first, incidence.row_lengths), matrix.indices
    links = sparse.csr_array((matrix.data, ends), shape=(incidence.n_columns,) * 2)
    return np.unique(sparse.csgraph.connected_components(links)[1][first], return_inverse=True)[1]


def sklearn_kmeans(points, weight, centres, max_iter=100, tol=0.0):
    if max_iter == 0:
        return kmeans(points, weight, centres, 0)
    fit = KMeans(len(centres), init=centres, n_init=1, max_iter=max_iter).fit(points, sample_weight=weight)
    return KMeansFit(fit.labels_.astype(np.int64), fit.cluster_centers_, fit.inertia_)


def sklearn_seeds(points, weight, n_clusters, rng):
    count, seed = min(n_clusters, len(points)), int(rng.integers(2**31))
    return kmeans_plusplus(points, count, sample_weight=weight, random_state=seed)[0]


def sklearn_nearest(points, landmarks, count):
    distances, nearest = (
        NearestNeighbors(n_neighbors=count, algorithm="brute").fit(landmarks).kneighbors(points)
    )
    return nearest.astype(np.int32), distances**2


def blas_nearest(points, landmarks, count):
    origin, width = landmarks.mean(axis=0), 32
    table = np.zeros((points.shape[1] + 1, -(-len(landmarks) // width) * width), np.float32)
    table[-1] = -1e30
    table[:, : len(landmarks)] = np.c_[landmarks - origin, -np.square(landmarks - origin).sum(axis=1) / 2].T
    rows = np.ones((len(points), len(table)), np.float32)
    rows[:, :-1] = points - origin
    nearest, distances = np.empty((len(points), count), np.int32), np.empty((len(points), count))
    for start in range(0, len(points), 128):
        batch = slice(start, start + 128)
        scores = (rows[batch] @ table).reshape(len(rows[batch]), -1, width)
        _pick(scores, points[batch], landmarks, nearest[batch], distances[batch])
    return nearest, distances


@numba.njit(nogil=True)
def _pick(scores, points, landmarks, nearest, distances):
    """The largest of each column first, which the compiler can vectorise."""
    n_rows, n_lines, width = scores.shape
    tops = np.empty(width, np.float32)
    for row in range(n_rows):
        tops[:] = -np.inf
        for line in range(n_lines):
            for column in range(width):
                tops[column] = max(tops[column], scores[row, line, column])
        for rank in range(nearest.shape[1]):
            column = line = 0
            for other in range(width):
                column = other if tops[other] > tops[column] else column
            for other in range(n_lines):
                line = other if scores[row, other, column] == tops[column] else line
            scores[row, line, column] = tops[column] = -np.inf
            for other in range(n_lines):
                tops[column] = max(tops[column], scores[row, other, column])
            landmark, total = line * width + column, 0.0
            for axis in range(points.shape[1]):
                total += (points[row, axis] - landmarks[landmark, axis]) ** 2
            nearest[row, rank], distances[row, rank] = landmark, total


def replaced(stand_ins):
    """A context in which each method of `Incidence`, or function of the package, has its stand-in."""
    stack = ExitStack()
    modules = [module for name, module in sys.modules.items() if name.startswith("consensus_graph.")]
    for ours, other in stand_ins.items():
        for owner in (Incidence, *modules):
            if vars(owner).get(ours.__name__) is ours:
                stack.enter_context(patch.object(owner, ours.__name__, other))
    return stack


def contests():
    labels = noisy_copies(1_000_000, 20, 10)[0]
    large, small = (make_blobs(n, 16, centers=10, cluster_std=3, random_state=0)[0] for n in (10**6, 600))
    default = "`consensus`, 10⁶ × 20", lambda: cg.consensus(labels, random_state=0).confidence
    hbgf = "`hbgf`, 10⁶ × 20", partial(cg.consensus, labels, 10, method="hbgf", random_state=0)
    select = "`select_k`, 600 × 16", partial(cg.select_k, small, range(2, 7), random_state=0, progress=False)
    fit = "`LandmarkSpectral(10)`, 10⁶ × 16", partial(cg.LandmarkSpectral(10, random_state=0).fit, large)
    count = {
        Incidence.count: lambda self, groups, mass, n=None: indicator(groups, mass, n) @ scipy_matrix(self)
    }
    gram = {Incidence.gram: lambda self, mass: (scipy_matrix(self).T * mass @ scipy_matrix(self)).toarray()}
    yield "`Incidence.count`", "SciPy", count, *default
    yield "`Incidence.gram`", "SciPy", gram, *hbgf
    yield "`Incidence.best`", "SciPy", {Incidence.best: scipy_best}, *default
    yield "Components", "SciPy", {row_components: scipy_components}, *default
    yield "K-means", "scikit-learn", {kmeans: sklearn_kmeans}, *select
    yield "K-means++", "scikit-learn", {spread_centres: sklearn_seeds}, *select
    yield "Nearest neighbours", "scikit-learn", {nearest_landmarks: sklearn_nearest}, *fit
    yield "Explicit vectors", "BLAS and a plain loop", {nearest_landmarks: blas_nearest}, *fit


def rows():
    for ours, other, stand_ins, name, call in contests():
        own_time = best_time(call, 2)
        with replaced(stand_ins):
            yield ours, other, name, f"{best_time(call, 2) / own_time:.1f}"


if __name__ == "__main__":
    parser(__doc__).parse_args()
    print_table(["Ours", "In its place", "Call", "Times as long"], rows())
