import numpy as np
import pytest
from scipy import sparse

from consensus_graph.graphs import FactoredGraph
from consensus_graph.hypergraph import Incidence, best_group, incidence, row_links
from consensus_graph.hypergraph.components import row_components
from consensus_graph.kmeans.euclidean import kmeans, spread_centres
from consensus_graph.support import threads


@pytest.fixture(params=["ones", "values"])
def case(request, monkeypatch):
    monkeypatch.setattr(threads, "_STEPS_PER_BLOCK", 500)
    rng = np.random.default_rng(0)
    table = np.where(rng.random((700, 6)) < 0.2, -1, rng.integers(9, size=(700, 6)) + 9 * np.arange(6))
    matrix = Incidence.from_table(table.astype(np.int32), 54)
    if request.param == "values":
        matrix = Incidence.from_sparse(matrix.to_sparse().toarray() * rng.random((700, 54)))
    with threads.threads(2):
        yield matrix, matrix.to_sparse().toarray(), rng


@pytest.mark.parametrize("shape", [(), (1,), (8,), (19,)])
def test_products(case, shape):
    matrix, dense, rng = case
    right, left = rng.random((54, *shape)), rng.random((700, *shape))
    np.testing.assert_allclose(matrix.dot(right), dense @ right)
    np.testing.assert_allclose(matrix.transposed_dot(left), dense.T @ left)


@pytest.mark.parametrize("n_groups", [3, 2000])
def test_counts(case, n_groups):
    matrix, dense, rng = case
    mass, groups = rng.random(700), rng.integers(-1, n_groups, 700)
    expected = ((groups == np.arange(n_groups)[:, None]) * mass) @ dense
    np.testing.assert_allclose(matrix.count(groups, mass, n_groups).toarray(), expected)
    np.testing.assert_allclose(matrix.gram(mass), dense.T @ (mass[:, None] * dense))
    graph = FactoredGraph(mass, matrix, mass, np.ones(54))
    assert graph.count_edges() == np.count_nonzero(np.triu(dense @ dense.T, 1))
    assert graph.count_edges(100) > 100


@pytest.mark.parametrize(("n_groups", "density"), [(5, 1), (37, 0.5), (400, 0.01)])
@pytest.mark.parametrize("dense_cells", [1, 2**24])
def test_best_and_own(case, n_groups, density, dense_cells, monkeypatch):
    for module in (incidence, best_group):
        monkeypatch.setattr(module, "DENSE_ENTRIES", dense_cells)
    matrix, dense, rng = case
    table = sparse.csr_array(rng.random((n_groups, 54)) * (rng.random((n_groups, 54)) < density))
    bias, rows = -rng.random(n_groups), np.arange(700)
    scores = dense @ table.toarray().T + bias
    best, top = matrix.best(table, bias)
    np.testing.assert_allclose([top, scores[rows, best]], [scores.max(axis=1)] * 2, atol=1e-5)
    np.testing.assert_allclose(matrix.own(table, best), (dense @ table.toarray().T)[rows, best])
    scores[rows, best] = -np.inf
    np.testing.assert_allclose(
        matrix.best(table.toarray(), bias, avoid=best)[1], scores.max(axis=1), atol=1e-5
    )


@pytest.mark.parametrize("seed", range(5))
def test_components(seed):
    table = np.random.default_rng(seed).integers(60, size=(70, 2)) + np.array([0, 60])
    matrix = Incidence.from_table(table.astype(np.int32), 120)
    expected = sparse.csgraph.connected_components(row_links(matrix.to_sparse(), np.ones(120)))[1]
    found = row_components(matrix)
    np.testing.assert_array_equal(found[:, None] == found, expected[:, None] == expected)


def test_kmeans_equals_scikit_learn_from_the_same_start():
    from sklearn.cluster import KMeans

    rng = np.random.default_rng(0)
    points, weight = rng.normal(size=(400, 5)), rng.random(400)
    start = spread_centres(points, weight, 11, rng)
    expected = KMeans(11, init=start, n_init=1, tol=0).fit(points, sample_weight=weight)
    fit = kmeans(points, weight, start)
    np.testing.assert_array_equal(fit.labels, expected.labels_)
    assert fit.inertia == pytest.approx(expected.inertia_)


def test_a_column_in_very_many_groups_counts_for_every_group_that_a_row_reaches():
    rng, n_groups = np.random.default_rng(0), 9000
    labels = np.column_stack([rng.integers(2, size=500), 2 + rng.integers(n_groups, size=(500, 1))])
    own = sparse.random_array((n_groups, n_groups), density=3 / n_groups, rng=rng) + sparse.eye_array(
        n_groups
    )
    table = sparse.hstack([rng.random((n_groups, 2)) / 2, own], format="csr")
    matrix = Incidence.from_table(labels.astype(np.int32), n_groups + 2)
    np.testing.assert_array_equal(matrix.best(table)[0], (matrix.to_sparse() @ table.T).argmax(axis=1))
