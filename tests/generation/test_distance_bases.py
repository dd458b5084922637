"""The bases "hierarchical" and "pam", against R."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from sklearn.datasets import make_blobs

import consensus_graph as cg
from consensus_graph.generation.distances import distance_matrix
from consensus_graph.generation.hierarchical import LINKAGES, cut_tree

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "hclust_pam.json").read_text())
X, EXPECTED = np.array(REFERENCE["X"]), REFERENCE["by_metric"]
ari = cg.metrics.adjusted_rand


@pytest.fixture(params=["hierarchical", "pam"])
def base(request):
    if request.param == "pam":
        pytest.importorskip("kmedoids")
    return request.param


def member(table, base, **parameters):
    return cg.generate_ensemble(table, base, n_partitions=1, n_clusters=4, parameters=parameters).labels[:, 0]


@pytest.mark.parametrize("metric", EXPECTED)
def test_distances_and_clusters_equal_those_of_r(base, metric):
    expected, distances = EXPECTED[metric], distance_matrix(X, metric)
    assert_allclose(distances[0], expected["from_first"], rtol=1e-6)
    for options in [{"linkage": each} for each in LINKAGES] if base == "hierarchical" else [{}]:
        labels = member(X, base, metric=metric, **options)
        assert ari(expected[options.get("linkage", "pam")], labels) == 1
        assert_array_equal(member(distances, base, metric="precomputed", **options), labels)


def test_a_cut_equals_scipys_and_has_its_count_despite_ties():
    tree, tied = hierarchy.linkage(X, "average"), hierarchy.linkage(np.eye(9), "single")
    for k in range(2, len(X)):
        assert ari(cut_tree(tree, k), hierarchy.fcluster(tree, k, "maxclust")) == 1
    assert [len(set(cut_tree(tied, k))) for k in range(1, 11)] == [*range(1, 10), 9]


@pytest.mark.parametrize("metric", ["spearman", "cosine", "precomputed"])
def test_new_samples_get_their_cluster(base, metric):
    table, y = make_blobs(60, 20, centers=3, random_state=0)
    if metric == "precomputed":
        table = distance_matrix(table, "euclidean")[:, :45]
    options = {"member_clusters": 3, "n_partitions": 4, "subsample": 0.8, "parameters": {"metric": metric}}
    model = cg.ConsensusClustering(3, base=base, random_state=0, **options).fit(table[:45])
    assert ari(y, np.append(model.labels_, model.predict(table[45:]))) == 1


def test_select_k_shares_distances_and_trees_without_changing_a_member(base, monkeypatch):
    def resamples():
        options = {"parameters": {"metric": "pearson"}, "n_resamples": 5, "n_null": 0, "random_state": 0}
        return np.hstack(
            [each.labels for each in cg.select_k(X, [2, 5], base=base, **options).ensembles.values()]
        )

    shared = resamples()
    monkeypatch.setattr("consensus_graph.studies.selection.resampling._ON_DISTANCES", ())
    assert_array_equal(resamples(), shared)


@pytest.mark.parametrize(
    ("table", "parameters", "message"),
    [
        (np.vstack([X, np.ones(12)]), {"metric": "pearson"}, "features are all 1. Leave out"),
        (X, {"metric": "kendall"}, "Choose from: euclidean"),
        (X, {"linkage": "centroid"}, "Choose from: average"),
        (np.corrcoef(X), {"metric": "precomputed"}, "pass 1 minus the matrix"),
    ],
)
def test_bad_input_names_the_cause(table, parameters, message):
    with pytest.raises(ValueError, match=message) as error:
        cg.select_k(table, base="hierarchical", parameters=parameters)
    assert "on_error" not in str(error.value)


def test_pam_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "kmedoids", None)
    with pytest.raises(ImportError, match="'pam' extra"):
        member(X, "pam")
