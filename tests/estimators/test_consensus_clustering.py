"""The default members, on data whose answer is known."""

import networkx as nx
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons

import consensus_graph as cg

CASES = {
    "twenty samples": make_blobs(20, centers=6 * np.eye(5)[:2], random_state=0),
    "five blobs": make_blobs(300, centers=7 * np.eye(10)[:5], random_state=0),
    "moons": make_moons(500, noise=0.05, random_state=0),
    "smiley": cg.datasets.make_smiley(random_state=0),
    "one class of 99%": make_blobs([990, 10], centers=[[0, 0], [12, 0]], random_state=0),
}


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("name", CASES)
def test_finds_separate_groups_with_k_given_or_not(name, is_given):
    X, y = CASES[name]
    model = cg.ConsensusClustering(len(set(y)) if is_given else None, n_partitions=8, random_state=0)
    assert cg.metrics.adjusted_rand(y, model.fit_predict(X)) > 0.97


def test_a_range_of_k():
    X, y = CASES["five blobs"]
    assert cg.ConsensusClustering(range(2, 8), n_partitions=8, random_state=0).fit(X).n_clusters_ == len(
        set(y)
    )
    assert cg.ConsensusClustering([2, 3], n_partitions=8, random_state=0).fit(X).n_clusters_ <= 3


def test_beats_kmeans_on_digits():
    X, y = (array[:600] for array in load_digits(return_X_y=True))
    models = cg.ConsensusClustering(10, random_state=0), KMeans(10, n_init=10, random_state=0)
    ours, theirs = (cg.metrics.nmi(y, model.fit_predict(X)) for model in models)
    assert ours > theirs + 0.05


@pytest.mark.parametrize("n_samples", [1, 2, 3, 30])
def test_identical_samples_are_one_cluster(n_samples):
    assert (
        cg.ConsensusClustering(random_state=0).fit_predict(np.ones((n_samples, 2))).tolist()
        == [0] * n_samples
    )


def test_a_network_is_clustered_but_cannot_be_extended():
    model = cg.ConsensusClustering(random_state=0).fit(nx.relabel_nodes(nx.ring_of_cliques(4, 6), str))
    assert model.result_.to_frame()["label"].groupby(lambda name: int(name) // 6).nunique().eq(1).all()
    assert model.n_clusters_ == 4
    with pytest.raises(ValueError, match="network cannot label new samples"):
        model.predict([[0.0]])


def test_one_landmark_clustering_separates_rings():
    X, y = make_circles(1000, factor=0.5, noise=0.04, random_state=0)
    model = cg.LandmarkSpectral(2, n_landmarks=200, random_state=0).fit(X[:800])
    assert model.landmarks_.shape == (200, 2)
    assert cg.metrics.adjusted_rand(y, model.predict(X)) == 1
