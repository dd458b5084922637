"""Strongest neighbours, thresholds and the limit, against the dense matrix."""

from functools import partial

import numpy as np
import pytest

import consensus_graph as cg
from consensus_graph.drawing import layout
from consensus_graph.graphs import thinning
from tests.export.samples import noisy

BUILDS = [
    cg.coassociation_graph,
    partial(cg.coassociation_graph, per_pair=True),
    cg.clique_graph,
    cg.cluster_graph,
    cg.bipartite_graph,
]


def symmetric(edges, size, column):
    matrix = np.zeros((size, size))
    matrix[edges["source"], edges["target"]] = edges[column]
    return matrix + matrix.T


@pytest.mark.parametrize("atoms", [False, True])
@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("seed", range(3))
def test_the_strongest_edges_are_kept_with_their_weights(seed, build, atoms):
    weight = np.random.default_rng(seed).uniform(0.5, 2, 4)
    graph = build(cg.Hypergraph.from_labels(noisy(60, 4, 4, missing=0.1, seed=seed), partition_weight=weight))
    whole = cg.graph_tables(graph, atoms=atoms)
    size, column = len(whole.nodes), whole.edges.columns[-1]
    strength, weights = symmetric(whole.edges, size, column), symmetric(whole.edges, size, "weight")

    threshold = np.quantile(whole.edges[column], 0.6, method="lower")
    strong = symmetric(cg.graph_tables(graph, atoms=atoms, threshold=threshold).edges, size, "weight")
    np.testing.assert_allclose(strong, weights * (strength >= threshold - 1e-12))

    edges = cg.graph_tables(graph, atoms=atoms, neighbours=3).edges
    kept, third = symmetric(edges, size, column), np.sort(strength)[:, -3]
    np.testing.assert_allclose(np.sort(kept)[:, -3:], np.sort(strength)[:, -3:])
    np.testing.assert_allclose(edges["weight"], weights[edges["source"], edges["target"]])
    assert (edges[column] >= np.minimum(third[edges["source"]], third[edges["target"]]) - 1e-12).all()
    assert len(edges) <= 3 * size


def test_the_similarity_of_atoms_is_that_of_their_samples():
    labels = np.array([[0, 0]] * 3 + [[0, 1]] * 2)
    edges = cg.graph_tables(cg.coassociation_graph(labels), atoms=True).edges
    assert edges[["weight", "similarity"]].to_numpy().tolist() == [[3, 0.5]]


def test_identical_samples_make_no_hub():
    edges = cg.graph_tables(cg.coassociation_graph(np.zeros((200, 2), int)), neighbours=4).edges
    assert np.bincount(edges[["source", "target"]].to_numpy().ravel()).max() <= 6


@pytest.mark.parametrize("seed", range(6))
def test_samples_with_many_copies_get_their_strongest_neighbours(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(12, size=80) * rng.integers(2, size=80)
    hard = cg.Hypergraph.from_labels(noisy(12, 4, 3, noise=0.4, missing=0.2, seed=seed)[rows])
    soft = cg.Hypergraph.from_memberships(list(rng.dirichlet([0.5] * 3, (3, 12))[:, rows]))
    graph, most = cg.coassociation_graph(soft if seed % 2 else hard), 1 + 2 * seed
    whole = symmetric(cg.graph_tables(graph).edges, 80, "weight")
    kept = symmetric(cg.graph_tables(graph, neighbours=most).edges, 80, "weight")
    np.testing.assert_allclose(kept, whole * (kept > 0))
    np.testing.assert_allclose(np.sort(kept)[:, -most:], np.sort(whole)[:, -most:])
    strong = symmetric(cg.graph_tables(graph, threshold=0.4).edges, 80, "weight")
    np.testing.assert_allclose(strong, whole * (whole >= 0.4))


def test_samples_beside_many_identical_ones_make_no_hub():
    labels = np.zeros((600, 2), int)
    labels[300:, 1] = np.arange(1, 301)
    edges = cg.graph_tables(cg.coassociation_graph(labels), neighbours=2).edges
    assert np.bincount(edges[["source", "target"]].to_numpy().ravel()).max() <= 8


def test_a_narrowed_search_finds_nearly_as_strong_neighbours(monkeypatch):
    graph = cg.coassociation_graph(noisy(4000, 10, 8))
    exact = symmetric(cg.graph_tables(graph, neighbours=3).edges, 4000, "weight")
    monkeypatch.setattr(thinning, "MAX_SEARCH_STEPS", 1e6)
    edges = cg.graph_tables(graph, neighbours=3, n_jobs=2).edges
    assert edges.equals(cg.graph_tables(graph, neighbours=3, n_jobs=1).edges)
    labels = graph.origin.ensemble.labels
    np.testing.assert_allclose(edges["weight"], (labels[edges["source"]] == labels[edges["target"]]).mean(1))
    assert symmetric(edges, 4000, "weight").max(axis=1).mean() > 0.95 * exact.max(axis=1).mean()
    with pytest.raises(cg.TooLargeError, match="Add neighbours"):
        cg.graph_tables(graph, threshold=0.9)


@pytest.mark.parametrize("build", [cg.coassociation_graph, cg.bipartite_graph])
def test_a_layout_that_starts_from_groups_keeps_clusters_together(build, monkeypatch):
    monkeypatch.setattr(layout, "_MAX_UNGROUPED", 550)
    nodes = cg.graph_tables(build(noisy(600, 8, 3, noise=0.1)), positions=True).nodes[:600]
    spread = nodes.groupby(np.arange(600) % 3)[["x", "y"]].var().sum(axis=1)
    assert spread.max() < nodes[["x", "y"]].var().sum() / 3


@pytest.mark.parametrize("options", [{}, {"threshold": 0.3}, {"neighbours": 5}])
def test_the_limit_refuses_and_never_drops(options):
    graph = cg.coassociation_graph(noisy(300, 5, 3))
    n_edges = len(cg.graph_tables(graph, max_edges=np.inf, **options).edges)
    assert len(cg.graph_tables(graph, max_edges=n_edges, **options).edges) == n_edges
    for limit in (10, n_edges - 1):
        with pytest.raises(cg.TooLargeError, match=r"atoms=True.*neighbours=.*threshold=.*cluster_graph"):
            cg.graph_tables(graph, max_edges=limit, **options)


def test_a_large_ensemble_is_refused_whole_and_exported_as_atoms():
    graph = cg.coassociation_graph(noisy(100_000, 3, 4))
    with pytest.raises(cg.TooLargeError, match="5,000,000"):
        graph.to_networkx()
    with pytest.raises(cg.TooLargeError, match="1,000 edges"):
        graph.to_networkx(threshold=1, max_edges=1000)
    assert sum(size for _, size in graph.to_networkx(atoms=True).nodes(data="n_samples")) == 100_000
