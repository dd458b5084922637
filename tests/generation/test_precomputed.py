"""Bases that take distances or similarities, in every place that resamples."""

import joblib
import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.cluster import DBSCAN, AffinityPropagation, AgglomerativeClustering, KMeans, SpectralClustering
from sklearn.datasets import make_blobs
from sklearn.decomposition import KernelPCA
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import radius_neighbors_graph, sort_graph_by_row_values
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import consensus_graph as cg
from consensus_graph.generation.pairs import predictor

ari = cg.metrics.adjusted_rand
X, y = make_blobs(90, centers=[[0, 0], [7, 0], [0, 7]], cluster_std=0.6, random_state=0)
D = pairwise_distances(X)
K = np.exp(-(D**2) / 20)
GRAPH = radius_neighbors_graph(X, 4, mode="distance", include_self=True)
GRAPH = sort_graph_by_row_values(GRAPH, warn_when_not_sorted=False)


def linkage(metric="precomputed"):
    return AgglomerativeClustering(3, metric=metric, linkage="average")


def by_function(distances, n_clusters=3):
    return linkage().set_params(n_clusters=n_clusters).fit_predict(distances)


class Tagged(ClusterMixin, BaseEstimator):
    def fit(self, similarities, y=None):
        self.labels_ = by_function(1 - similarities)
        return self

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = True
        return tags


CASES = {
    "untagged": (linkage(), D),
    "frame": (linkage(), pd.DataFrame(D)),
    "tag alone": (Tagged(), K),
    "sparse": (DBSCAN(3, metric="precomputed"), GRAPH),
    "similarities": (SpectralClustering(3, affinity="precomputed"), K),
    "predict refuses": (AffinityPropagation(affinity="precomputed", damping=0.8, preference=-90), -(D**2)),
    "first step": (make_pipeline("passthrough", KernelPCA(2, kernel="precomputed"), KMeans(3)), K),
    "later step": (make_pipeline(FunctionTransformer(np.sqrt), linkage()), D),
    "features to pairs": (make_pipeline(FunctionTransformer(pairwise_distances), linkage()), X),
    "function": (by_function, D),
}
every_case = pytest.mark.parametrize(("base", "table"), CASES.values(), ids=CASES)


@every_case
@pytest.mark.parametrize("sampling", [{"bootstrap": True}, {"subsample": 0.7}])
def test_every_member_finds_the_classes_in_and_out_of_its_sample(base, table, sampling):
    if isinstance(base, AffinityPropagation) and "bootstrap" in sampling:
        pytest.skip("Repeated rows upset affinity propagation on features too.")
    ensemble = cg.generate_ensemble(table, base, n_partitions=4, **sampling, random_state=0)
    assert ensemble.labels.min() == 0
    assert [ari(y, labels) for labels in ensemble.labels.T] == [1] * 4
    assert "features" not in ensemble.provenance[0]


@every_case
@pytest.mark.parametrize("estimator", [cg.ConsensusClustering, cg.BaggedClustering])
def test_estimators_predict_from_the_values_to_the_fitted_samples(estimator, base, table):
    table = table.to_numpy() if hasattr(table, "columns") else table
    to_fitted = table if table is X else table[:, :60]
    model = estimator(3, base=base, n_partitions=4, random_state=0).fit(to_fitted[:60])
    assert ari(y, np.append(model.labels_, model.predict(to_fitted[60:]))) == 1


def test_distances_give_the_members_that_their_features_give():
    noise = np.random.default_rng(0).random((80, 3))
    options = {"n_partitions": 6, "subsample": 0.6, "random_state": 0}
    expected = cg.generate_ensemble(noise, linkage("euclidean"), **options).labels
    varied = {"parameters": {"metric": ["precomputed"]}, "n_jobs": 2}
    found = cg.generate_ensemble(pairwise_distances(noise), linkage("euclidean"), **varied, **options)
    assert_array_equal(found.labels, expected)


def test_a_graph_sorted_by_distance_reaches_the_members_so_and_is_left_alone():
    def is_sorted(graph):
        return np.array([(np.diff(row) >= 0).all() for row in np.split(graph.data, graph.indptr[1:-1])]) - 1

    graph = GRAPH.copy()
    ensemble = cg.generate_ensemble(graph, is_sorted, n_partitions=2, subsample=0.8, random_state=0)
    assert ensemble.labels.min() == 0
    assert_array_equal(graph.data, GRAPH.data)


def test_the_closest_sample_under_a_kernel_and_in_a_graph():
    nearest = predictor(None, np.arange(60), (X @ X.T)[:60, :60], "similarities")
    assert_array_equal(nearest.predict((X @ X.T)[:, :60]), D[:, :60].argmin(axis=1))
    graph = sparse.csr_array(([2.0, 0.0, 1.0, 3.0], [0, 1, 0, 1], [0, 2, 2, 4]), shape=(3, 2))
    assert predictor(None, np.arange(2), np.eye(2), "distances").predict(graph).tolist() == [1, -1, 0]
    for edges in (graph, graph.toarray()):
        assert predictor(None, np.arange(2), np.eye(2), "similarities").predict(edges).tolist() == [0, -1, 1]


@pytest.mark.parametrize(
    "model",
    [
        cg.ConsensusClustering(3, base=[linkage()], n_partitions=3, random_state=0),
        cg.BaggedClustering(3, cooccurrence=linkage(), n_partitions=3, random_state=0),
    ],
)
def test_the_estimators_pass_the_tag_on(model):
    assert cross_val_score(model, D, y, scoring="adjusted_rand_score", cv=2).tolist() == [1, 1]
    assert ari(y, cg.BaggedClustering(3, base=model, n_partitions=2, random_state=0).fit_predict(D)) == 1
    assert cg.stability(model, D, truth=y, n_repeats=2, random_state=0).accuracy == 1


def test_select_k_on_distances_agrees_with_their_features(monkeypatch):
    monkeypatch.setattr("consensus_graph.studies.selection.null.COMPARED_SAMPLES", 80)
    monkeypatch.setattr("consensus_graph.studies.selection.resampling._FEWEST_ROWS", 10)
    options = {"n_clusters": range(2, 5), "n_resamples": 12, "n_null": 5, "random_state": 0}
    selection = cg.select_k(D, base=linkage(), **options)
    assert selection.best_k == 3
    assert_allclose(selection.table["pac"], cg.select_k(X, base=linkage("euclidean"), **options).table["pac"])
    gaussian = np.random.default_rng(0).normal(size=(70, 2)) * [3, 1]
    assert cg.select_k(pairwise_distances(gaussian), base=linkage(), **options).best_k == 1


@pytest.mark.parametrize(("base", "table"), [CASES["similarities"], CASES["function"]])
def test_select_k_has_no_null_for_other_values_and_says_what_works(base, table):
    with pytest.raises(ValueError, match="n_null=0"):
        cg.select_k(table, base=base)
    assert cg.select_k(table, [3, 4], base=base, n_resamples=8, n_null=0, random_state=0).best_k == 3


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cg.generate_ensemble(X, linkage()), r"shape \(90, 2\)"),
        (lambda: cg.generate_ensemble(D, linkage(), features=0.5), "Leave out features"),
        (lambda: cg.ConsensusClustering(base=linkage(), projection="pca").fit(D), "Leave out features"),
        (lambda: cg.select_k(D, base=linkage(), features=0.5, n_null=0), "Leave out features"),
        (lambda: cg.BaggedClustering(base=linkage(), cooccurrence="kmeans").fit(D), "as cooccurrence"),
    ],
)
def test_what_needs_features_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_keep_the_configuration_of_scikit_learn(backend):
    # Only a data frame has `iloc`, and the scaler returns one only under this configuration.
    base = make_pipeline(StandardScaler(), FunctionTransformer(lambda frame: frame.iloc[:, :2]), KMeans(3))
    options = {"random_state": 0, "n_jobs": 2}
    with sklearn.config_context(transform_output="pandas"), joblib.parallel_config(backend):
        model = cg.ConsensusClustering(3, base=base, n_partitions=3, subsample=0.8, **options).fit(X)
        assert ari(y, model.predict(X)) == 1
        assert cg.stability(base, X, n_repeats=3, **options).stability == 1
        assert ari(y, cg.ConsensusClustering(3, projection="pca", **options).fit_predict(X)) == 1
