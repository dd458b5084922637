"""Leiden on features: the subset, the neighbour graph, the valleys and the default."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles

import consensus_graph as cg
from consensus_graph.generation import neighbours
from consensus_graph.generation.discriminants import N_FOLDS, Groups
from consensus_graph.generation.gaussian import is_gaussian
from consensus_graph.generation.neighbours import Neighbours
from consensus_graph.generation.subsets import RowSubset, draw_subset, without_equal_rows
from consensus_graph.generation.valleys import split_deep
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


@pytest.mark.parametrize(("rows_for_pivots", "least"), [(3000, 1), (300, 0.98)])
def test_the_voters_are_the_nearest_rows(monkeypatch, rows_for_pivots, least):
    monkeypatch.setattr(neighbours, "_ROWS_FOR_PIVOTS", rows_for_pivots)
    X, _ = groups([1000, 800, 12], 6, [4, 4, 20])
    known, rows = X[:1500], X[1300:]
    voters = Neighbours.among(known, 25, np.random.default_rng(0)).locate(rows).voters
    nearest = cdist(rows, known).argsort()[:, : voters.shape[1]]
    assert (voters[:, :, None] == nearest[:, None]).any(axis=1).mean() >= least
    assert_array_equal(voters[:200, 0], np.arange(1300, 1500))


def test_copies_of_whole_numbers_count_once_and_rounded_rows_are_spread():
    rng = np.random.default_rng(0)
    counts, rounded = rng.poisson(3.0, (60, 12)).astype(float), answers(2000, 3, seed=0)[0]
    once, spread = (
        without_equal_rows(RowSubset(X, np.ones(len(X))), rng).points for X in (counts.repeat(4, 0), rounded)
    )
    assert sorted(once.tolist()) == sorted(counts.tolist())
    assert len(np.unique(spread, axis=0)) == len(rounded)
    assert abs(spread - rounded).max() <= 0.5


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


@pytest.mark.parametrize("n_copies", [3, 20])
@pytest.mark.parametrize("n_clusters", [1, 3])
def test_exact_copies_change_nothing(n_clusters, n_copies):
    X, y = make_blobs(150, n_features=10, centers=n_clusters, random_state=n_copies)
    assert adjusted_rand(y.repeat(n_copies), fit(X.repeat(n_copies, axis=0)).labels_) == 1


@pytest.mark.parametrize(("n_features", "n_replicates"), [(2, 12), (20, 25)])
def test_replicates_are_no_clusters(n_features, n_replicates):
    X, y = make_blobs(45, centers=10 * np.eye(3, n_features), random_state=0)
    replicates = np.random.default_rng(0).normal(X.repeat(n_replicates, axis=0), 0.01)
    model = fit(replicates)
    assert adjusted_rand(y.repeat(n_replicates), model.labels_) == 1
    assert_array_equal(model.predict(replicates), model.labels_)


def test_a_few_replicates_of_one_cloud_are_one_cluster():
    rng = np.random.default_rng(0)
    with pytest.warns(cg.ConsensusWarning, match="50 small, tight groups"):
        assert fit(rng.normal(rng.normal(size=(50, 8)).repeat(3, axis=0), 0.02)).n_clusters_ == 1


@pytest.mark.parametrize(("n_features", "n_outliers", "seed"), [(2, 5, 5), (2, 15, 0), (5, 15, 0)])
def test_outliers_bridge_no_clusters(n_features, n_outliers, seed):
    rng, y = np.random.default_rng(seed), np.arange(3).repeat(100)
    X = rng.normal(20 * np.eye(3, n_features)[y])
    labels = fit(np.vstack([X, rng.uniform(-100, 100, (n_outliers, n_features))])).labels_
    assert adjusted_rand(y, labels[:300]) == 1


@pytest.mark.parametrize("seed", range(3))
def test_thin_clusters_that_few_neighbours_break_up_are_found_with_their_number(seed):
    rng, y = np.random.default_rng(seed), np.arange(2).repeat(500)
    X = np.column_stack([rng.uniform(0, 150, 1000), rng.normal(10 * y, 0.5)])
    assert adjusted_rand(y, fit(X, 2, seed).labels_) > 0.9


def test_many_tight_groups_that_form_no_clusters_are_the_clusters():
    X, y = make_blobs(600, n_features=10, centers=30, cluster_std=0.1, random_state=0)
    assert adjusted_rand(y, fit(X).labels_) == 1


@pytest.mark.parametrize("shape", [(300, 1), (200, 2), (600, 10), (60, 200), (24, 5)])
def test_a_gaussian_cloud_is_one_cluster_unless_more_are_wanted(shape):
    X = np.random.default_rng(1).normal(size=shape) / np.sqrt(1 + np.arange(shape[1]))
    assert fit(X).n_clusters_ == 1
    assert fit(X, 2).n_clusters_ == 2


@pytest.mark.parametrize("shape", ["uniform", "skewed", "heavy-tailed"])
def test_so_is_a_cloud_of_another_shape(shape):
    rng = np.random.default_rng(0)
    clouds = {
        "uniform": rng.random((400, 4)),
        "skewed": rng.lognormal(0, [0.4, 0.5, 0.6, 0.7], (400, 4)),
        "heavy-tailed": rng.normal(size=(400, 8)) / np.sqrt(rng.chisquare(4, (400, 1))),
    }
    assert fit(clouds[shape]).n_clusters_ == 1


@pytest.mark.parametrize("size", [5, 9])
def test_groups_of_a_few_samples_are_told_apart(size):
    X, y = groups([size] * 3, 4, [6, 6, 6])
    assert adjusted_rand(y, fit(X).labels_) == 1


def test_clusters_are_split_at_their_valleys_and_nowhere_else():
    X, y = groups([150] * 4, 10, [3.2, 3.2, 3.2, 12])
    rng = np.random.default_rng(0)
    found = Neighbours.among(X, 15, rng)
    links = found.links(15)
    patches = neighbours.find_communities(links, rng, resolution=3)
    labels = split_deep(found.for_valleys, links, patches, (y == 3).astype(int), 0.5)
    assert patches.max() > labels.max() == 3
    assert adjusted_rand(y, labels) > 0.85


@pytest.mark.parametrize("sizes", [[1500, 10], [400, 12]])
def test_a_gaussian_cloud_stays_whole_beside_a_small_group(sizes):
    X, y = groups(sizes, 6, [0, 14])
    assert adjusted_rand(y, fit(X).labels_) == 1


def test_a_knot_of_rows_does_not_hide_classes_that_overlap():
    X, y = groups([600, 600], 30, [0, 2.4])
    knot = np.random.default_rng(0).normal(X[0], 0.05, (11, 30))
    assert adjusted_rand(y, fit(np.vstack([X, knot])).labels_[: len(y)]) > 0.3


def test_a_cloud_of_another_shape_stays_whole_beside_a_rare_class():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.random((1500, 3)), rng.normal(5, 0.1, (12, 3))])
    assert_array_equal(np.bincount(fit(X).labels_), [1500, 12])


@pytest.mark.parametrize("any_shape", [False, True])
def test_the_test_for_a_gaussian_holds_its_level_and_sees_two_classes(any_shape):
    rng = np.random.default_rng(0)

    def passes(shift):
        clouds = rng.normal(size=(20, 300, 6)) + shift * np.eye(2, 6)[[0]] * (np.arange(300) % 2)[:, None]
        return sum(is_gaussian(RowSubset(cloud, np.ones(300)), rng, any_shape=any_shape) for cloud in clouds)

    assert passes(0) >= 18
    assert passes(3.5) == 0


def test_a_discriminant_cuts_across_flat_groups_and_ignores_the_rows_that_it_places():
    rng = np.random.default_rng(0)
    labels = np.arange(2).repeat(300)
    points = rng.normal(size=(600, 2)) * [3, 0.3] + labels[:, None] * [2, 2]

    def axes():
        return next(Groups.of(RowSubset(points, np.ones(600)), labels).discriminants(np.array([[0, 1]])))[1][
            0
        ]

    before = axes()
    assert (before[:, 1] > 5 * abs(before[:, 0])).all()
    assert_allclose(before @ [[0, 2], [0, 2], [1, 1]], [[0, 1]] * N_FOLDS, atol=0.05)
    points[::N_FOLDS] *= 3
    assert_allclose(axes()[0], before[0])
    assert not np.allclose(axes()[1], before[1])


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
