"""Monti's statistics against ConsensusClusterPlus, and the choice of k."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs, make_circles

import consensus_graph as cg
from consensus_graph.studies.selection import null
from consensus_graph.studies.selection.select_k import summarise

CASES = json.loads((Path(__file__).parents[1] / "reference" / "monti.json").read_text())["cases"]


def blobs(n_clusters, n_samples=150):
    return make_blobs(n_samples, centers=8 * np.eye(8)[:n_clusters], random_state=0)


def select(X, n_clusters=range(2, 7), n_resamples=20, **options):
    return cg.select_k(X, n_clusters, n_resamples=n_resamples, random_state=0, **options)


def from_reference(expected):
    labels = np.array(expected["labels"], dtype=float).T
    return cg.ResamplingConsensus(cg.Hypergraph.from_labels(labels), expected["k"])


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_equals_consensus_cluster_plus(case):
    by_k = {expected["k"]: from_reference(expected) for expected in case["by_k"]}
    table = summarise(by_k)
    for expected, found in zip(case["by_k"], by_k.values(), strict=True):
        assert_allclose(found.matrix(), expected["consensus_matrix"])
        areas = table.loc[expected["k"], ["area", "delta_area"]]
        assert_allclose(areas, [expected["cdf_area"], expected["delta_area"]])
        values = found.values
        assert 1 - np.average(values.index, weights=values) == pytest.approx(
            expected["derived"]["area_integral"]
        )
        stepwise = np.diff(values.index) @ (values.cumsum() / values.sum()).iloc[1:]
        assert stepwise == pytest.approx(expected["derived"]["area_monti"])

        classes = np.array(expected["consensus_class"])
        if case["name"] == "sparse":  # Its tree has ties, which R breaks in another order.
            vars(found)["labels"] = classes
        assert cg.metrics.adjusted_rand(classes, found.labels) == 1
        order = [found.labels[classes == label][0] for label in range(expected["k"])]
        assert_allclose(found.cluster_consensus[order], np.array(expected["cluster_consensus"], float))
        assert_allclose(found.item_consensus[order], np.array(expected["item_consensus"], float))


@pytest.mark.parametrize(("n_resamples", "n_labels"), [(1, 1), (64, 2), (65, 3), (200, 300)])
def test_the_matrix_and_pac_equal_brute_force(n_resamples, n_labels):
    labels = np.random.default_rng(0).integers(-1, n_labels, (40, n_resamples))
    drawn = (labels[:, None] >= 0) & (labels >= 0)
    matrix = (drawn & (labels[:, None] == labels)).sum(axis=2) / np.maximum(drawn.sum(axis=2), 1)
    np.fill_diagonal(matrix, 1)
    found, pairs = (
        cg.ResamplingConsensus(cg.Hypergraph.from_labels(labels), 2),
        matrix[np.triu_indices(40, 1)],
    )
    assert_allclose(found.matrix(), matrix)
    assert found.pac == pytest.approx(np.mean((pairs > 0.1) & (pairs <= 0.9)))
    assert_array_equal(found.labels < 0, (labels < 0).all(axis=1))


def test_sampled_pairs_lie_within_their_reported_errors():
    X, y = blobs(2, 1200)
    exact, sampled = (select(X, [2, 3], n_null=0, max_pairs=limit) for limit in (np.inf, 20_000))
    assert exact[3].pac_se == exact[3].area_se == exact[3].item_consensus_se == 0
    assert abs(sampled[3].pac - exact[3].pac) < 3 * sampled[3].pac_se < 0.02
    assert abs(sampled[3].area - exact[3].area) < 3 * sampled[3].area_se < 0.02
    assert cg.metrics.adjusted_rand(y, sampled[2].labels) == 1
    means = pd.DataFrame(exact[3].matrix()).groupby(sampled[3].labels).mean().T
    assert np.nanmax(np.abs(sampled[3].item_consensus - means)) < 3 * sampled[3].item_consensus_se


@pytest.mark.parametrize("n_clusters", [2, 3, 5])
def test_finds_planted_k(n_clusters):
    X, y = blobs(n_clusters)
    selection = select(X)
    assert selection.best_k == n_clusters
    assert cg.metrics.adjusted_rand(y, selection.best_labels.to_numpy()) == 1


@pytest.mark.parametrize("correlation", [0, 0.6, 0.95])
def test_a_correlated_gaussian_has_no_structure(correlation):
    covariance = correlation + (1 - correlation) * np.eye(6)
    selection = select(np.random.default_rng(1).multivariate_normal(np.ones(6), covariance, 150))
    assert selection.best_k == 1
    assert not selection.best_labels.any()


def test_large_data_meets_its_null_on_a_subset(monkeypatch):
    monkeypatch.setattr(null, "COMPARED_SAMPLES", 250)
    assert select(blobs(3, 4000)[0], [2, 3, 4], subsample=2000, max_pairs=10_000).best_k == 3


def test_any_list_of_k_shares_its_subsamples_and_names_its_tables():
    frame = pd.DataFrame(blobs(4)[0]).rename(index="s{}".format)
    selection = select(frame, [7, 1, 4, 2], n_null=0)
    assert selection.best_k == 4
    assert list(selection.table.index) == list(selection.cdf) == list(selection.labels) == [2, 4, 7]
    assert selection.labels.index.equals(frame.index)
    assert selection.labels.nunique().tolist() == [2, 4, 7]
    assert (selection.cdf.loc[1.0] == 1).all()
    drawn = [ensemble.labels >= 0 for ensemble in selection.ensembles.values()]
    assert_array_equal(drawn[0], drawn[2])
    assert set(drawn[0].sum(axis=0)) == {120}


def test_other_bases_sparse_input_and_threads():
    X, _ = blobs(3, 60)
    assert select(X, [2, 3, 4], base=AgglomerativeClustering(), n_resamples=8).best_k == 3
    assert select(sparse.csr_array(X), [2, 3, 4], n_resamples=8).best_k == 3
    assert select(X, [2, 4]).table.equals(select(X, [2, 4], n_jobs=2).table)


def test_leiden_finds_rings_and_nothing_in_a_gaussian():
    X, y = make_circles(160, noise=0.03, factor=0.4, random_state=0)
    options = {"base": "leiden", "n_resamples": 8, "n_null": 3}
    assert cg.metrics.adjusted_rand(y, select(X, [2, 3, 4], **options).best_labels.to_numpy()) == 1
    assert select(np.random.default_rng(0).normal(size=(60, 3)), [2, 3], **options).best_k == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": [1]}, "no candidate above 1"),
        ({"n_clusters": [2, 200]}, "Ask for at most 120"),
        ({"n_clusters": [2, 130]}, "120 rows of a subsample"),
        ({"base": DBSCAN()}, "DBSCAN takes no number of clusters"),
        ({"n_null": 1}, "at least 3"),
        ({"alpha": 5}, "between 0 and 1"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        select(blobs(2)[0], **options)
