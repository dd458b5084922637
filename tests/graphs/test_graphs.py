import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import entropy

import consensus_graph as cg
from consensus_graph.graphs.coarsening import similar_groups
from consensus_graph.graphs.spectrum import leading_eigenvectors
from tests import oracles
from tests.planted import noisy_copies

BUILDERS = [cg.coassociation_graph, cg.clique_graph, cg.cluster_graph, cg.bipartite_graph]


def test_the_lectures_coassociation_is_exact():
    thirds = [[3, 3, 1, 0, 0], [3, 3, 1, 0, 0], [1, 1, 3, 2, 1], [0, 0, 2, 3, 2], [0, 0, 1, 2, 3]]
    graph = cg.coassociation_graph(oracles.LECTURE)
    np.testing.assert_array_equal(graph.to_dense(), np.array(thirds) / 3)
    np.testing.assert_array_equal(graph.to_sparse().toarray(), np.array(thirds) / 3)


@pytest.mark.parametrize("gaps", [0, 0.4])
@pytest.mark.parametrize("seed", range(4))
def test_transformations_match_their_definitions(seed, gaps):
    labels = oracles.random_labels(seed, gaps=gaps)
    weight = np.random.default_rng(seed).uniform(0.5, 2, 5)
    weight /= weight.mean()
    ensemble = cg.Hypergraph.from_labels(labels, partition_weight=7 * weight)
    matrix, member = oracles.incidence(labels)
    size, seen = matrix.sum(axis=0), (labels >= 0).astype(float)

    np.testing.assert_allclose(
        cg.coassociation_graph(ensemble).to_dense(), oracles.coassociation(labels, weight)
    )
    shared = (seen * weight) @ seen.T
    per_pair = 5 * oracles.coassociation(labels, weight) / np.where(shared > 0, shared, 1)
    np.testing.assert_allclose(cg.coassociation_graph(ensemble, per_pair=True).to_dense(), per_pair)

    cliques = (matrix * weight[member] / np.maximum(size - 1, 1)) @ matrix.T
    np.fill_diagonal(cliques, 0)
    np.testing.assert_allclose(cg.clique_graph(ensemble).to_dense(), cliques)

    both, visible = matrix.T @ matrix, (matrix.T @ seen)[:, member]
    jaccard = both / np.maximum(visible + visible.T - both, 1) * np.outer(weight[member], weight[member])
    np.fill_diagonal(jaccard, 0)
    np.testing.assert_allclose(cg.cluster_graph(ensemble).to_dense(), jaccard)
    np.testing.assert_allclose(cg.bipartite_graph(ensemble).to_dense()[:30, 30:], matrix * weight[member])


@pytest.mark.parametrize("build", BUILDERS)
def test_both_forms_agree_with_the_dense_matrix(build):
    rng = np.random.default_rng(0)
    graph = build(oracles.random_labels(0, 60, 3, gaps=0.3))
    dense, vectors = graph.to_dense(), rng.random((graph.n_vertices, 3))
    np.testing.assert_allclose(graph.to_sparse().toarray(), dense)
    np.testing.assert_allclose(graph @ vectors, dense @ vectors, atol=1e-12)
    np.testing.assert_allclose(graph.degrees, dense.sum(axis=1), atol=1e-12)
    assert graph.count_edges() == graph.edges().nnz == np.count_nonzero(np.triu(dense, 1))
    assert len(graph.vertices) == graph.n_vertices

    groups = rng.permutation(graph.n_vertices) % 5 - 1
    members = (groups[:, None] == np.arange(4)).astype(float)
    np.testing.assert_allclose(graph.contract(groups).to_dense(), members.T @ dense @ members)
    np.testing.assert_allclose(graph.contract(groups).vertex_weight, graph.vertex_weight @ members)
    if build is not cg.cluster_graph:
        on_atoms = graph.contract(graph.origin.atom_vertices()).to_dense()
        np.testing.assert_allclose(graph.at_atoms().to_dense(), on_atoms, atol=1e-12)


def test_hyperedges_are_clusters_or_edges():
    pins, weight = cg.clique_graph(oracles.LECTURE).hyperedges()
    np.testing.assert_array_equal(pins.toarray().T, oracles.incidence(oracles.LECTURE)[0])
    assert (weight == 1).all()
    pins, weight = cg.WeightedGraph.from_adjacency([[0, 2, 0], [2, 0, 3], [0, 3, 0]]).hyperedges()
    assert (pins.toarray().tolist(), weight.tolist()) == ([[1, 1, 0], [0, 1, 1]], [2, 3])


@pytest.mark.parametrize("n_samples", [40, 3000])
def test_reliability_is_the_published_index(n_samples):
    labels = oracles.random_labels(1, n_samples, most=n_samples // 10)
    matrix, member = oracles.incidence(labels)
    overlap = matrix.T @ matrix
    bits = sum(entropy(overlap[:, member == other], base=2, axis=1) for other in range(5))
    np.testing.assert_allclose(cg.reliability(labels), np.exp(-bits / (0.4 * 5)))


@pytest.mark.parametrize("n_samples", [6, 80])
def test_features_keep_the_distances_between_coassociation_rows(n_samples):
    labels = oracles.random_labels(2, n_samples, gaps=0.2)
    points = cg.coassociation_features(labels)
    np.testing.assert_allclose(pdist(points), pdist(oracles.coassociation(labels)), atol=1e-7)
    assert points.shape[1] <= 20


def test_large_matrices_are_refused_with_their_size():
    labels = np.random.default_rng(0).integers(-1, 3, size=(1_000_000, 2), dtype=np.int8)
    with pytest.raises(cg.TooLargeError, match=r"1,000,000 × 1,000,000.*8,000.0 GB"):
        cg.coassociation_graph(labels).to_dense()
    with pytest.raises(cg.TooLargeError, match="edges"):
        cg.coassociation_graph(labels).to_sparse()
    with pytest.raises(cg.TooLargeError, match="per-pair"):
        cg.coassociation_graph(labels, per_pair=True)


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [([[0, 1], [0, 0]], "symmetric"), ([[0, -1], [-1, 0]], "negative"), ([[0, 1]], "square")],
)
def test_a_faulty_adjacency_matrix_is_refused(matrix, cause):
    with pytest.raises(ValueError, match=cause):
        cg.WeightedGraph.from_adjacency(matrix)


def test_coarsening_keeps_classes_apart_and_a_rare_one_alive():
    labels, truth = noisy_copies(100_000)
    labels[:3], truth[:3] = 8, 8
    ensemble = cg.Hypergraph.from_labels(labels)
    groups = similar_groups(cg.coassociation_graph(ensemble, atoms=True), 64, np.random.default_rng(0))
    groups = ensemble.atoms.to_samples(groups)
    assert cg.metrics.purity(groups, truth) > 0.999
    assert (groups == groups[0]).sum() == 3


def test_the_eigensolver_finds_every_copy_of_a_repeated_eigenvalue():
    rng = np.random.default_rng(0)
    basis = np.linalg.qr(rng.normal(size=(300, 300)))[0]
    matrix = basis * np.r_[np.ones(6), 0.9, np.linspace(0.8, 0, 293)] @ basis.T
    vectors = leading_eigenvectors(lambda block: matrix @ block, 300, 7, rng)
    np.testing.assert_allclose(vectors @ vectors.T, basis[:, :7] @ basis[:, :7].T, atol=1e-4)


@pytest.mark.parametrize("lowest", [0, 0.3, 0.45])
def test_many_eigenvectors_are_found_wherever_the_spectrum_ends(lowest):
    rng = np.random.default_rng(0)
    values = np.r_[np.linspace(1, 0.7, 60), np.linspace(0.55, 0.45, 539), lowest]
    vectors = leading_eigenvectors(lambda block: values[:, None] * block, 600, 60, rng)
    np.testing.assert_allclose(np.abs(vectors), np.eye(600, 60), atol=1e-3)
