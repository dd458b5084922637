"""The two questions of `select_k`: whether there are clusters, and how many."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

import consensus_graph as cg
from consensus_graph.studies.selection import choice, copies, gaps, null, skew, structure


def mixture(sizes, centres):
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.array(centres)[y] + np.random.default_rng(0).normal(size=(len(y), len(centres[0]))), y


def expression(sizes):
    """Each class raises 40 of 800 genes, and three factors cut across the classes."""
    X, y = mixture(sizes, 1.6 * (np.arange(800) // 40 == np.arange(len(sizes))[:, None]))
    rng = np.random.default_rng(1)
    return 8 + X + 0.12 * rng.normal(size=(len(y), 3)) @ rng.normal(size=(3, 800)), y


def select(X, n_clusters=range(2, 7), **options):
    return cg.select_k(X, n_clusters, **{"n_resamples": 25, "n_null": 3, "random_state": 0, **options})


def p_value(X, alpha=0.01, seed=0):
    return structure.p_value([X], alpha, np.random.default_rng(seed), 1, False)


def test_finds_classes_among_far_more_genes_than_samples():
    X, y = expression([19, 11, 8])
    selection = select(X)
    assert (selection.best_k, selection.p_value <= 0.01) == (3, True)
    assert cg.metrics.adjusted_rand(y, selection.best_labels.to_numpy()) == 1
    assert "finds clusters" in repr(selection)
    gaussian = np.random.default_rng(0).normal(size=(38, 38)) @ (X - X.mean(axis=0))
    assert select(gaussian).verdict.startswith("The test finds no clusters")


def test_spearman_needs_no_logarithm():
    X, _ = expression([15, 15])
    parameters = {"metric": "spearman", "linkage": "ward"}
    assert select(np.exp(2 * X), base="hierarchical", parameters=parameters, alpha=0.05).best_k == 2


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        (mixture([30] * 4, [[0, 0, 0], [7, 0, 0], [0, 0, 40], [0, 7, 40]])[0], 4),
        (mixture([100, 100, 5], 9 * np.eye(3))[0], 3),
        (mixture([8] * 3, 8 * np.eye(3))[0], 3),
        (mixture([50, 50, 1], [[0, 0], [9, 0], [0, 30]])[0], 2),
        (scale(load_wine().data), 3),
    ],
    ids=["nested", "rare", "few samples", "outlier", "wine"],
)
def test_steadiness_alone_does_not_decide(X, expected):
    selection = select(X, n_null=0)
    assert selection.best_k == len(np.bincount(selection.best_labels)) == expected
    assert np.isnan(selection.p_value)


@pytest.mark.parametrize("options", [{}, {"base": "hierarchical", "parameters": {"metric": "manhattan"}}])
def test_wild_values_take_no_clusters(options):
    X, y = mixture([30] * 3, 9 * np.eye(3))
    X[range(3), range(3)] = 900, -900, 900
    selection = select(X, range(2, 6), n_null=0, **options)
    assert selection.best_k == selection.table["separation"].idxmax() == 3
    assert list(selection.by_k) == list(selection.table.index) == [2, 3, 4, 5]
    assert selection.best_labels.min() == 0
    assert cg.metrics.adjusted_rand(y[3:], selection.best_labels.to_numpy()[3:]) == 1


@pytest.mark.parametrize(
    ("sizes", "centres"),
    [([400, 400, 8], [[0, 0], [10, 0], [5, 8]]), ([700, 10], [[0] * 5, [8, 0, 0, 0, 0]])],
)
def test_a_rare_cluster_that_only_finer_resamples_find_is_kept(sizes, centres):
    X, y = mixture(sizes, centres)
    assert cg.metrics.adjusted_rand(y, select(X, range(2, 9), n_null=0).best_labels.to_numpy()) == 1


@pytest.mark.parametrize("n_copied", [5, 40])
def test_copies_of_samples_are_no_clusters(n_copied):
    X = np.random.default_rng(0).normal(size=(40, 6))
    assert select(np.vstack([X, *[X[:n_copied]] * 7]), [2, 3]).best_k == 1


@pytest.mark.parametrize("is_precomputed", [False, True])
def test_copies_change_no_label(is_precomputed):
    X, _ = mixture([12] * 3, 8 * np.eye(3))
    rows = np.append(np.arange(36), np.random.default_rng(0).integers(36, size=300))
    options = {"base": "hierarchical", "parameters": {"metric": "precomputed"}} if is_precomputed else {}
    once, often = (
        select(squareform(pdist(each)) if is_precomputed else each, n_null=0, **options)
        for each in (X, X[rows])
    )
    assert once.best_k == often.best_k == 3
    assert cg.metrics.adjusted_rand(once.labels[6].to_numpy()[rows], often.labels[6].to_numpy()) == 1


def test_rounded_values_and_a_common_row_are_no_copies():
    X = np.random.default_rng(0).normal(size=(300, 2))
    assert copies.originals(X.round(), 5) is None
    assert copies.originals(np.eye(9)[X.round().astype(int)].reshape(300, -1), 5) is None
    assert copies.originals(np.vstack([X, np.zeros((100, 2))]), 5) is None


@pytest.mark.parametrize("kind", ["uniform", "skewed", "heavy", "rounded", "binary", "outlier", "twins"])
def test_data_that_is_only_not_gaussian_has_no_clusters(kind):
    rng = np.random.default_rng(0)
    normal = rng.normal(size=(120, 4))
    X = {
        "uniform": rng.random((120, 2)),
        "skewed": rng.exponential(size=(120, 4)),
        "heavy": rng.standard_t(3, (120, 4)),
        "rounded": normal.round(),
        "binary": 1.0 * (normal > 0),
        "outlier": np.vstack([normal, [50, 0, 0, 0]]),
        "twins": np.repeat(normal[:60], 2, axis=0),
    }[kind]
    assert p_value(X) > 0.01


@pytest.mark.parametrize("seed", range(2))
def test_shares_of_a_whole_have_no_clusters(seed):
    assert p_value(np.random.default_rng(seed).dirichlet([1.5] * 7, 200), seed=seed) > 0.01


def test_diffuse_classes_beside_a_tight_one_are_no_skew():
    X, y = mixture([150, 35, 30], [[0] * 5, [2.5, 2.5, 2.5, 0, 0], [0, 0, -2.5, 2.5, 2.5]])
    assert p_value(X * np.where(y, 4, 1)[:, None]) <= 0.01


def test_logarithms_undo_skew_either_way_and_leave_other_columns():
    normal = np.random.default_rng(0).normal(size=(500, 3))
    X = np.column_stack([np.exp(normal[:, 0]), 5 - np.exp(-normal[:, 1]), normal[:, 2]])
    found = skew.unskewed(X, X)
    assert np.corrcoef(found.T, normal.T).diagonal(3).min() > 0.99
    assert_allclose(found.std(axis=0), X.std(axis=0))
    assert_allclose(found[:, 2], X[:, 2])


def test_the_test_keeps_its_level_on_stretched_gaussians():
    rng = np.random.default_rng(0)
    found = [p_value(rng.normal(size=(20, 60)) / np.arange(1, 61), 0.1, seed) for seed in range(20)]
    assert np.mean(np.array(found) <= 0.1) <= 0.1


def test_a_rare_cluster_reaches_the_test(monkeypatch):
    monkeypatch.setattr(null, "COMPARED_SAMPLES", 100)
    X, _ = mixture([1500, 12], [[0, 0], [60, 0]])
    assert select(X, [2, 3], n_resamples=10, max_pairs=10_000).best_k == 2


@pytest.mark.parametrize("shape", [null.FLAT, null.NORMAL, 0.5])
@pytest.mark.parametrize("size", [(50, 4), (12, 40)])
def test_a_null_has_exactly_the_covariance_of_the_data(shape, size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=size).cumsum(axis=1)
    scores, axes = null.principal_axes(X)
    assert_allclose(np.cov((null.unclustered(scores, shape, rng) @ axes).T), np.cov(X.T), atol=1e-9)


@pytest.mark.parametrize("n_samples", [4, 31, 64, 200])
def test_ties_equal_brute_force(n_samples):
    points = np.random.default_rng(0).normal(size=(n_samples, 3))
    squares = squareform(pdist(points, "sqeuclidean")) + np.diag(np.full(n_samples, np.inf))
    ranked = np.sort(squares, axis=1)[:, :-1][:, :30]
    found = gaps._ties(points, np.arange(n_samples), n_samples)
    for ties, rank in zip(found, (5, 15), strict=True):
        width = np.maximum(ranked[:, :rank][:, -1:] - ranked[:, :1], 1e-300)
        weight = np.exp(-2 * (squares - ranked[:, :1]) / width) * (squares <= ranked[:, -1:])
        assert_allclose(ties, weight / weight.sum(axis=1, keepdims=True), atol=1e-4)


def test_companions_equal_brute_force():
    rng = np.random.default_rng(0)
    clusters, resamples = rng.integers(3, size=15), rng.integers(-1, 6, (15, 7))
    together = (resamples[:, None] == resamples) & (resamples >= 0) & ~np.eye(15, dtype=bool)[..., None]
    shares = (together / np.maximum(together.sum(axis=1, keepdims=True), 1)).sum(axis=2)
    members = np.eye(3)[clusters]
    assert_allclose(choice._companions(clusters, resamples), members.T @ shares @ members)


def test_wide_features_give_the_resamples_of_their_distances(monkeypatch):
    X, _ = expression([10, 10])
    reduced = select(X, [3], n_null=0)[3].ensemble.labels
    monkeypatch.setattr("consensus_graph.studies.selection.resampling._in_own_span", lambda points: points)
    assert_allclose(select(X, [3], n_null=0)[3].ensemble.labels, reduced)
