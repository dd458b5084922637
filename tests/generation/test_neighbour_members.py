"""Leiden on features: the subset, the neighbour graph, the valleys and the default."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles

import consensus_graph as cg
from consensus_graph.generation import neighbours
from consensus_graph.generation.neighbours import Neighbours
from consensus_graph.generation.subsets import draw_subset
from consensus_graph.metrics import adjusted_rand


def fit(X, n_clusters=None, seed=0, **options):
    return cg.ConsensusClustering(n_clusters, n_partitions=12, random_state=seed, **options).fit(X)


def groups(sizes, n_features, distances, seed=0):
    centres = np.eye(n_features)[: len(sizes)] * np.array(distances)[:, None]
    return make_blobs(sizes, centers=centres, random_state=seed)


def answers(n_rows, n_questions, seed):
    rng = np.random.default_rng(seed)
    means = np.array([rng.permutation([1.5, 3, 4.5]) for _ in range(n_questions)]).T
    truth = rng.integers(3, size=n_rows)
    return rng.normal(means[truth], 0.5).round().clip(1, 5), truth


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_are_ranked_by_the_corrected_distance(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(50, 8))
    squares = cdist(X, X, "sqeuclidean") + np.diag(np.full(50, np.inf))
    corrected = squares - neighbours.HUB_CORRECTION * np.sort(squares)[:, :10].mean(axis=1)
    assert_array_equal(Neighbours.among(X, 5, rng).ranked, np.argsort(corrected)[:, :5])


@pytest.mark.parametrize("dimension", [1, 2, 4])
def test_the_local_dimension_ignores_empty_directions(dimension):
    rng = np.random.default_rng(0)
    X = rng.random((2000, dimension)) @ np.eye(dimension, 9)
    assert Neighbours.among(X, 5, rng).dimension == pytest.approx(dimension, rel=0.15)


def test_a_sample_keeps_every_small_distant_group_and_the_total_weight():
    X, y = groups([20_000, 400, 12], 3, [0, 40, 15])
    points, weight = draw_subset(X, np.random.default_rng(0), 640)
    assert len(np.unique(points, axis=0)) == 640
    assert_allclose(weight.sum(), len(y))
    assert np.count_nonzero(points[:, 2] > 10) >= 8


@pytest.mark.parametrize("n_clusters", [None, 3])
@pytest.mark.parametrize(("n_rows", "n_questions"), [(500, 4), (1500, 6)])
def test_answers_on_a_scale_fall_into_their_groups(n_rows, n_questions, n_clusters):
    X, y = answers(n_rows, n_questions, seed=n_rows)
    model = fit(X, n_clusters)
    assert model.n_clusters_ == 3
    assert adjusted_rand(y, model.labels_) > 0.95
    assert len(np.unique(np.column_stack([X, model.labels_]), axis=0)) == len(np.unique(X, axis=0))


@pytest.mark.parametrize("n_clusters", [None, 3])
@pytest.mark.parametrize("sizes", [[1200, 1200, 9], [2000, 200, 30]])
def test_a_small_distant_group_is_a_cluster(sizes, n_clusters):
    X, y = groups(sizes, 5, [0, 9, 14])
    assert adjusted_rand(y, fit(X, n_clusters).labels_) == 1


@pytest.mark.parametrize(("distance", "n_clusters"), [(8, 4), (2, 3)])
def test_it_also_outlasts_the_split_of_a_large_cluster(distance, n_clusters):
    X, y = groups([1500, 1500, 15], 3, [0, distance, 25])
    labels = fit(X, n_clusters).labels_
    assert_array_equal(labels == labels[y == 2][0], y == 2)


@pytest.mark.parametrize("value", [999, 1e9])
def test_one_wild_value_joins_no_clusters(value):
    X, y = make_blobs(300, n_features=5, centers=3, random_state=1)
    X[0, 0] = value
    assert adjusted_rand(y[1:], fit(X).labels_[1:]) == 1


def test_separate_groups_are_joined_by_their_distance():
    X, y = make_blobs(60, n_features=5, centers=3, random_state=1)
    replicates = np.random.default_rng(0).normal(X.repeat(10, axis=0), 0.01)
    assert adjusted_rand(y.repeat(10), fit(replicates, 3).labels_) == 1


def test_the_patches_of_a_long_cluster_are_joined():
    X, y = make_circles(1000, factor=0.4, noise=0.05, random_state=3)
    assert fit(X, base="leiden").n_clusters_ > 8
    assert adjusted_rand(y, fit(X).labels_) == 1


def test_types_within_lineages_are_found_by_every_seed():
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 6, (2, 20)).repeat(3, axis=0) + rng.normal(0, 1.4, (6, 20))
    X, y = make_blobs([200, 60, 25] * 2, centers=centres, random_state=0)
    assert all(adjusted_rand(y, fit(X, seed=seed).labels_) > 0.98 for seed in range(3))


@pytest.mark.parametrize("rows", [[[0.0]] * 9, [[0.0], [1.0]], [[0, 0], [5, 5], [0, 5]] * 40])
def test_a_few_distinct_rows(rows):
    labels = fit(np.array(rows)).labels_
    assert len(np.unique(np.column_stack([rows, labels]), axis=0)) == len(np.unique(rows, axis=0))
    assert len(rows) < 10 or labels.max() == 2


@pytest.mark.parametrize(
    "options", [{}, {"n_clusters": 3}, {"subsample": 0.7}, {"base": ["leiden", "kmeans"]}]
)
def test_prediction_repeats_the_labels_after_pickling(options):
    X, _ = groups([80, 80, 80], 4, [7, 7, 7])
    model = pickle.loads(pickle.dumps(fit(X, **options)))
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(fit(X, n_jobs=2, **options).labels_, model.labels_)


def test_plain_leiden_follows_its_resolution_or_its_k():
    X, _ = groups([100, 100, 100], 4, [7, 7, 7])

    def counts(**options):
        return [
            each.n_clusters
            for each in cg.generate_ensemble(X, "leiden", random_state=0, **options).partitions
        ]

    assert sorted(counts(n_partitions=3, n_clusters=[2, 5, 9])) == [2, 5, 9]
    low, high = sorted(counts(n_partitions=2, parameters={"resolution": [0.2, 5]}))
    assert low == 3 < high
    with pytest.raises(cg.MemberError, match="min_depth decides"):
        counts(n_clusters=3, parameters={"min_depth": 1})


def test_landmarks_on_many_separate_groups():
    X, _ = make_blobs(600, centers=100 * np.eye(40), random_state=0)
    assert cg.generate_ensemble(X, "landmark", n_partitions=6, n_clusters=2, random_state=0).labels.max() == 1
