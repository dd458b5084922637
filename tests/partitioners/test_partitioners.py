import random
import sys
import warnings

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.linalg import block_diag
from scipy.spatial.distance import squareform

import consensus_graph as cg
from consensus_graph.graphs.spectrum import cluster_embedding
from tests import oracles
from tests.planted import noisy_copies

ari = cg.metrics.adjusted_rand


def random_similarity(seed, density):
    rng = np.random.default_rng(seed)
    return squareform(rng.random(780) * (rng.random(780) < density))


@pytest.mark.parametrize("method", ["average", "single", "complete"])
@pytest.mark.parametrize("density", [1, 0.1])
@pytest.mark.parametrize("seed", range(3))
def test_linkage_equals_scipy(method, density, seed):
    similarity = random_similarity(seed, density)
    tree = cg.Linkage(method).tree(cg.WeightedGraph.from_adjacency(similarity))
    expected = hierarchy.linkage(1 - squareform(similarity), method)
    assert hierarchy.is_valid_linkage(tree)
    np.testing.assert_allclose(hierarchy.cophenet(tree), hierarchy.cophenet(expected))


def test_linkage_on_atoms_equals_scipy_on_samples():
    labels, weight = oracles.random_labels(0, 150, 4, most=3), np.random.default_rng(0).random(4)
    labels[7] = -1
    graph = cg.coassociation_graph(cg.Hypergraph.from_labels(labels, partition_weight=weight))
    expected = hierarchy.linkage(squareform(1 - graph.to_dense(), checks=False).clip(0), "average")
    tree = cg.Linkage().tree(graph)
    assert hierarchy.is_valid_linkage(tree)
    np.testing.assert_allclose(tree[-3:, 2], expected[-3:, 2])
    assert oracles.same_partition(
        cg.Linkage().partition(graph, 3), hierarchy.fcluster(expected, 4, "maxclust")
    )


def test_the_transfer_cut_spans_the_eigenvectors_of_the_full_graph():
    graph = cg.coassociation_graph(noisy_copies(150, 6, 3)[0])
    points = (
        graph.incidence.dot(cluster_embedding(graph, 3, np.random.default_rng(0)))
        / np.sqrt(graph.degrees)[:, None]
    )
    values, vectors = np.linalg.eigh(graph.to_dense() / np.sqrt(np.outer(graph.degrees, graph.degrees)))
    np.testing.assert_allclose(
        points @ points.T, vectors[:, -3:] * values[-3:] @ vectors[:, -3:].T * 6, atol=1e-9
    )


@pytest.mark.parametrize("name", cg.PARTITIONERS)
def test_backends_find_planted_blocks_in_a_users_graph(name):
    graph = cg.WeightedGraph.from_adjacency(
        block_diag(*[np.ones((10, 10))] * 4) + 0.05 * random_similarity(0, 0.3)
    )
    assert oracles.same_partition(
        cg.PARTITIONERS[name]().partition(graph, 4, random_state=0), np.arange(40) // 10
    )


@pytest.mark.parametrize("name", cg.PARTITIONERS)
def test_no_backend_prints_or_fails_on_nasty_graphs(name, capfd):
    rng, state = np.random.default_rng(0), random.getstate()
    for trial in range(12 if name == "kahypar" else 150):
        size = int(rng.integers(3, 30))
        edges = np.triu(
            10 ** rng.uniform(-9, 9, (size, size)) * (rng.random((size, size)) < rng.choice([0, 0.1, 1]))
        )
        mass = 10 ** rng.uniform(-9, 9, size) if trial % 2 else rng.integers(1, 20, size) ** rng.integers(3)
        n_clusters = int(rng.integers(2, size))
        backend = cg.Metis(recursive=trial % 3 == 0) if name == "metis" else cg.PARTITIONERS[name]()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", cg.ConsensusWarning)
            labels = backend.partition(
                cg.WeightedGraph.from_adjacency(edges + edges.T, vertex_weight=mass),
                n_clusters,
                random_state=0,
            )
        assert set(labels) == set(range(labels.max() + 1))
        assert labels.max() < n_clusters
        assert labels.max() + 1 == n_clusters or name not in ("leiden", "linkage")
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr() == ("", "")
    assert random.getstate() == state


@pytest.mark.parametrize("backend", [cg.Metis, cg.Leiden, cg.Linkage])
@pytest.mark.parametrize("method", ["cspa", "hbgf"])
def test_past_the_edge_budget_the_graph_is_coarsened_and_the_result_says_so(backend, method):
    labels, truth = noisy_copies(3000, 12, 3)
    result = cg.consensus(labels, 3, method=method, partitioner=backend(max_edges=5000), random_state=0)
    assert result.coarsening.n_groups < 60
    assert (result.coarsening.refined, result.partitioner) == (True, backend.name)
    assert ari(result.labels, truth) > 0.9


def test_the_budget_can_be_lifted_and_refinement_turned_off():
    labels = noisy_copies(600, 12, 3)[0]
    assert cg.consensus(labels, 3, method=cg.EAC(cg.Linkage(max_edges=np.inf))).coarsening is None
    assert not cg.consensus(
        labels, 3, method=cg.EAC(cg.Linkage(max_edges=900, refine=False))
    ).coarsening.refined


@pytest.mark.parametrize("method", ["cspa", "mcla", "hbgf"])
def test_metis_fills_its_parts_on_the_lectures_example(method):
    assert (
        cg.consensus(oracles.LECTURE, 2, method=method, partitioner="metis", random_state=0).n_clusters == 2
    )


def test_refinement_keeps_the_balance():
    labels = noisy_copies(4000, 20, 4, uneven=True, noise=0.4)[0]
    result = cg.consensus(labels, 4, method=cg.CSPA(cg.Metis(max_edges=100_000)), random_state=0)
    assert np.bincount(result.labels).max() <= 1.05 * 1000


def test_kahypar_warns_when_noise_cuts_every_hyperedge():
    with pytest.warns(cg.ConsensusWarning, match="nearly every hyperedge"):
        cg.consensus(noisy_copies(300, 12, 3)[0], 3, method="hgpa", partitioner="kahypar")


def test_kahypar_is_never_handed_a_hyperedge_that_it_would_drop():
    rng = np.random.default_rng(0)
    truth = np.arange(104_000) % 2
    labels = np.column_stack([truth, np.arange(104_000), 2 * rng.integers(3, size=104_000) + truth])
    result = cg.consensus(labels, 2, method=cg.HGPA(cg.KaHyPar(max_edges=10**6)), random_state=0)
    assert result.coarsening is not None
    assert ari(result.labels, truth) == 1


@pytest.mark.parametrize("method", ["cspa", "hbgf", "mcla"])
@pytest.mark.parametrize("n_clusters", [2, 5, 13])
def test_leiden_reaches_an_exact_k(method, n_clusters):
    result = cg.consensus(
        noisy_copies(300, 10, 13 if method == "mcla" else 5)[0],
        n_clusters,
        method=method,
        partitioner="leiden",
        random_state=0,
    )
    assert result.n_clusters == n_clusters


def test_leiden_takes_a_resolution_or_a_further_objective():
    graph = cg.coassociation_graph(noisy_copies(200, 10, 5)[0])
    counts = [
        cg.Leiden(resolution=value).partition(graph, random_state=0).max() + 1 for value in (0.05, 1, 20)
    ]
    assert counts[0] < counts[1] == 5 < counts[2]
    cliques = cg.WeightedGraph.from_adjacency(block_diag(*[np.ones((8, 8))] * 3))
    for objective in ("cpm", "rber", "surprise", "significance"):
        assert oracles.same_partition(
            cg.Leiden(objective=objective).partition(cliques, random_state=0), np.arange(24) // 8
        )
    with pytest.raises(ValueError, match="Leave out n_clusters"):
        cg.Leiden(resolution=2).partition(graph, 3)


def test_a_users_function_sees_samples_and_an_object_may_ask_for_atoms():
    labels, truth = noisy_copies(200, 4, 3, noise=0.05)
    seen = []

    def by_linkage(graph, n_clusters):
        seen.append(graph.n_vertices)
        return cg.Linkage().partition(graph, n_clusters)

    class OnAtoms:
        takes_vertex_weights = True

        def partition(self, graph, n_clusters, random_state=None):
            assert isinstance(random_state, int)
            return by_linkage(graph, n_clusters)

    results = [cg.consensus(labels, 3, method="cspa", partitioner=own) for own in (by_linkage, OnAtoms())]
    assert seen == [200, results[0].ensemble.n_atoms]
    assert [result.partitioner for result in results] == ["by_linkage", "OnAtoms"]
    assert min(ari(result.labels, truth) for result in results) > 0.95
    with pytest.raises(ValueError, match="200 labels are needed"):
        cg.consensus(labels, 3, method="cspa", partitioner=lambda graph, k: [0, 1])


def test_past_the_edge_budget_a_function_still_sees_samples_unless_it_asks_for_less():
    labels, seen = noisy_copies(4000, 8, 2)[0], []

    def own(graph, n_clusters):
        seen.append(graph.n_vertices)
        return cg.Spectral().partition(graph, n_clusters, random_state=0)

    assert cg.consensus(labels, 2, method="cspa", partitioner=own).coarsening is None
    own.max_edges = 3_000_000
    result = cg.consensus(labels, 2, method="cspa", partitioner=own)
    assert seen == [4000, result.ensemble.n_atoms]


@pytest.mark.parametrize("method", ["mcla", "hbgf"])
def test_a_weightless_partition_is_hidden_from_a_function(method):
    labels, seen = noisy_copies(60, 5, 3)[0], []

    def own(graph, n_clusters):
        seen.append(graph)
        return cg.Linkage().partition(graph, n_clusters)

    with_it, without = (
        cg.consensus(table, 3, method=method, partitioner=own, partition_weight=weight).labels
        for table, weight in [(labels, [1, 1, 1, 1, 0]), (labels[:, :4], None)]
    )
    np.testing.assert_array_equal(with_it, without)
    np.testing.assert_allclose(seen[0].to_dense(), seen[1].to_dense())
    assert seen[0].vertices.equals(seen[1].vertices)


def test_a_function_is_refused_a_matrix_past_the_memory_and_told_a_way_out():
    labels = noisy_copies(1_000_000, 3, 2)[0]

    def on_rows(graph, n_clusters):
        return graph.to_dense().argmax(axis=1) % n_clusters

    with pytest.raises(cg.TooLargeError, match=r"'on_rows'.*1,000,000 × 1,000,000.*max_edges = 3_000_000"):
        cg.consensus(labels, 2, method="cspa", partitioner=on_rows)
    on_rows.max_edges = 3_000_000
    assert cg.consensus(labels, 2, method="cspa", partitioner=on_rows).n_clusters == 2


def test_metis_is_steady_on_the_bipartite_graph_of_noisy_members():
    labels, truth = noisy_copies(10_000, 20, 10, noise=0.65)
    for seed in range(3):
        result = cg.consensus(labels, 10, method="hbgf", partitioner="metis", random_state=seed)
        assert result.coarsening is None
        assert ari(result.labels, truth) > 0.9
        assert np.bincount(result.labels).max() <= 1.03 * (10_000 + 200) / 10


@pytest.mark.parametrize(("name", "module"), [("metis", "pymetis"), ("kahypar", "mtkahypar")])
def test_a_missing_backend_says_how_to_install_it(name, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"pip install {module}"):
        cg.consensus(oracles.LECTURE, 2, method="cspa", partitioner=name)


@pytest.mark.parametrize("method", ["cspa", "hgpa", "hbgf"])
@pytest.mark.parametrize(
    ("n_samples", "share", "noise", "least"),
    # In the first, the two roundings are about level, so the published one stays.
    [(2500, 0.94, 0.12, 0.93), (2500, 0.97, 0.12, 0.98), (30_000, 0.985, 0.06, 0.98)],
)
def test_spectral_finds_small_classes_beside_a_dominant_one(method, n_samples, share, noise, least):
    rng = np.random.default_rng(3)
    truth = np.where(rng.random(n_samples) < share, 0, rng.integers(1, 6, n_samples))
    is_redrawn = rng.random((n_samples, 24)) < noise
    labels = np.where(is_redrawn, rng.integers(6, size=is_redrawn.shape), truth[:, None])
    assert ari(cg.consensus(labels, 6, method=method, random_state=0).labels, truth) > least


def test_a_bipartite_graph_is_coarsened_early_only_if_its_hyperedges_are_few():
    leiden = cg.Leiden(max_edges=60_000)
    for n_clusters, is_coarsened in [(4, True), (100, False)]:
        labels, truth = noisy_copies(3000, 12, n_clusters)
        result = cg.consensus(labels, n_clusters, method=cg.HBGF(leiden), random_state=0)
        assert (result.coarsening is not None) == is_coarsened
        assert ari(result.labels, truth) > 0.98
