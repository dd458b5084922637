"""The kernels behind the built-in members, against slow and obvious versions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info

from consensus_graph.generation.centres import fit_kmeans
from consensus_graph.kmeans.nearest import nearest_landmarks
from consensus_graph.support.blas import one_blas_thread


@pytest.mark.parametrize(("n_landmarks", "n_features"), [(3, 1), (16, 2), (17, 5), (300, 33)])
@pytest.mark.parametrize("gap", [0, 1e5])
def test_nearest_landmarks_equal_brute_force(n_landmarks, n_features, gap):
    rng = np.random.default_rng(0)
    points, landmarks = (
        rng.normal(size=(size, n_features)) + gap * rng.integers(2, size=(size, 1))
        for size in (203, n_landmarks)
    )
    nearest, distances = nearest_landmarks(points, landmarks, 3)
    exact = cdist(points, landmarks, "sqeuclidean")
    assert_allclose(distances, np.take_along_axis(exact, nearest, axis=1))
    assert_allclose(distances, np.sort(exact)[:, :3], atol=1e-4)


def test_a_point_at_any_distance_gets_real_landmarks():
    nearest, _ = nearest_landmarks(np.array([[1e99], [-1e99]]), np.arange(5.0)[:, None], 2)
    assert nearest.tolist() == [[4, 3], [0, 1]]


@pytest.mark.parametrize("seed", range(5))
def test_no_single_move_improves_kmeans_from_random_rows(seed):
    rng = np.random.default_rng(seed)
    points = rng.random((40, 2))
    labels = fit_kmeans(points, rng, n_clusters=4, init="random").predict(points)

    def scatter(labels):
        return sum(
            points[labels == label].var(axis=0).sum() * (labels == label).sum() for label in set(labels)
        )

    moved = [np.where(np.arange(40) == point, label, labels) for point in range(40) for label in range(4)]
    assert min(map(scatter, moved)) >= scatter(labels) - 1e-12


def test_the_limit_on_blas_is_lifted_by_its_last_user():
    def limits():
        return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]

    before, first, second = limits(), one_blas_thread(), one_blas_thread()
    first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
    assert set(limits()) == {1}
    second.__exit__(None, None, None)
    assert limits() == before


@pytest.mark.parametrize("seed", range(5))
def test_starts_that_are_compared_on_a_subset_keep_a_small_far_group(seed):
    rng = np.random.default_rng(seed)
    truth = np.repeat([0, 1, 2], [15_000, 15_000, 5])
    points = rng.normal(size=(len(truth), 3)) + np.array([0, 12, 500])[truth, None]
    labels = fit_kmeans(points, rng, n_clusters=3, n_init=3).predict(points)
    assert len(set(zip(labels, truth, strict=True))) == len(set(labels)) == 3
