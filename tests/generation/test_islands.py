"""The default from features, on small groups with wide gaps and on clouds that have none."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import consensus_graph as cg
from consensus_graph.generation.islands import with_islands_apart
from consensus_graph.generation.margins import has_plain_shape
from consensus_graph.generation.neighbours import Neighbours
from consensus_graph.metrics import adjusted_rand


def labels_of(X, seed=0):
    return cg.ConsensusClustering(n_partitions=12, random_state=seed).fit_predict(X)


@pytest.mark.parametrize(("n_groups", "size"), [(6, 3), (4, 6), (10, 10), (30, 5), (60, 8)])
def test_small_distant_groups_are_clusters(n_groups, size):
    X, y = make_blobs(n_groups * size, n_features=30, centers=n_groups, random_state=0)
    assert adjusted_rand(y, labels_of(X)) == 1


def test_so_are_a_few_rows_with_their_copies():
    X, y = np.random.default_rng(0).normal(size=(10, 4)).repeat(3, axis=0), np.arange(10).repeat(3)
    assert adjusted_rand(y, labels_of(X)) == 1


@pytest.mark.parametrize("seed", range(6))
def test_a_chance_valley_among_many_clusters_does_not_make_them_replicates(seed):
    X, y = make_blobs(500, n_features=5, centers=25, cluster_std=0.2, random_state=100 + seed)
    assert adjusted_rand(y, labels_of(X, seed)) > 0.95


@pytest.mark.parametrize("seed", range(5))
def test_most_rows_of_an_island_are_nearer_to_all_of_it_than_to_any_other_row(seed):
    rng = np.random.default_rng(seed)
    X, _ = make_blobs(rng.integers(3, 12, 12).tolist(), n_features=6, random_state=seed)
    island, distances = Neighbours.among(X, 15, rng).island, cdist(X, X)
    assert island.max() >= 3
    for each in set(island) - {-1}:
        own = distances[island == each]
        assert np.mean(own[:, island == each].max(axis=1) < own[:, island != each].min(axis=1)) > 0.5


@pytest.mark.parametrize("n_features", [1, 2, 10])
def test_chance_makes_few_islands(n_features):
    """Far fewer than the half of the rows that would divide a cluster."""
    rng = np.random.default_rng(0)
    assert np.mean(Neighbours.among(rng.random((2000, n_features)), 15, rng).island >= 0) < 0.1


def test_islands_divide_only_clusters_that_are_made_of_them_and_join_none():
    labels = np.repeat([0, 1, 2, 3], [7, 8, 3, 3])
    island = np.repeat([0, 1, -1, 2, -1, 3], [3, 3, 1, 3, 5, 6])
    found = with_islands_apart(np.arange(21.0)[:, None] ** 0.1, labels, island)
    assert adjusted_rand(found, np.repeat(range(5), [3, 3, 9, 3, 3])) == 1


def test_usual_distributions_are_told_from_two_classes():
    rng, size = np.random.default_rng(0), 2000
    plain = [rng.random(size), -rng.exponential(size=size), rng.lognormal(0, 0.6, size)]
    mixed = [rng.normal(3 * (rng.random(size) < share)) for share in (0.15, 0.5, 0.7)]
    assert_array_equal(has_plain_shape(np.column_stack(plain + mixed)), [True] * 3 + [False] * 3)


def test_a_cloud_with_columns_of_several_shapes_is_one_cluster():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.exponential(size=500), rng.normal(size=(500, 2)), rng.uniform(-2, 2, 500)])
    assert not labels_of(X).any()
