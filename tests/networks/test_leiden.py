"""The Leiden kernels, against igraph and brute force."""

import random

import igraph
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from consensus_graph.generation.bethe import eigenpairs
from consensus_graph.generation.blocks import Blocks
from consensus_graph.generation.chance import rewired
from consensus_graph.graphs.leiden import Links, leiden, louvain, moved
from consensus_graph.graphs.networks import two_core
from tests.networks.samples import are_connected, planted


def weighted(seed, n_nodes=40):
    upper = sparse.triu(sparse.random_array((n_nodes, n_nodes), density=0.12, rng=seed), 1)
    return sparse.csr_array(upper + upper.T)


def quality(network, labels, penalty):
    degrees = network.sum(axis=1)
    return ((network.toarray() - penalty * np.outer(degrees, degrees)) * (labels[:, None] == labels)).sum()


@pytest.mark.parametrize("seed", range(5))
def test_contraction_adds_up_the_edges_between_groups(seed):
    network, groups = weighted(seed), np.random.default_rng(seed).permutation(40) % 7
    members = np.eye(7)[groups]
    expected = members.T @ network @ members
    coarse = Links.by_degree(network).contract(groups)
    assert_allclose(coarse.to_sparse().toarray(), expected - np.diag(expected.diagonal()))
    assert_allclose(coarse.size, expected.sum(axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_no_step_loses_and_no_merge_is_left_that_would_gain(seed):
    network, rng = weighted(seed), np.random.default_rng(seed)
    links, penalty = Links.by_degree(network), 1.3 / network.sum()
    start = rng.integers(6, size=40)
    assert quality(network, moved(links, start, penalty, rng), penalty) > quality(network, start, penalty)
    for labels in (leiden(links, penalty, rng), louvain(links, penalty, rng)):
        merged = [np.where(labels == a, b, labels) for a in range(labels.max() + 1) for b in range(a)]
        assert (
            max(quality(network, each, penalty) for each in merged)
            <= quality(network, labels, penalty) + 1e-9
        )


def test_communities_are_connected_and_as_modular_as_igraphs():
    network, _ = planted([50] * 20, 5, 5)
    links, graph = (
        Links.by_degree(network),
        igraph.Graph(np.column_stack(sparse.triu(network).nonzero()).tolist()),
    )
    ours = [leiden(links, 1 / network.sum(), np.random.default_rng(seed)) for seed in range(10)]
    igraph.set_random_number_generator(random.Random(0))
    theirs = [graph.community_leiden("modularity").modularity for _ in range(10)]
    igraph.set_random_number_generator(random)
    assert all(are_connected(network, labels) for labels in ours)
    assert Blocks(links, ours[0], 1).modularity == pytest.approx(graph.modularity(ours[0].tolist()))
    assert np.mean([graph.modularity(labels.tolist()) for labels in ours]) > np.mean(theirs) - 0.003


@pytest.mark.parametrize("seed", range(5))
def test_the_two_core_is_that_of_networkx(seed):
    graph = nx.gnm_random_graph(200, 190, seed)
    assert set(np.flatnonzero(two_core(nx.to_scipy_sparse_array(graph)))) == set(nx.k_core(graph, 2))


@pytest.mark.parametrize("n_groups", [1, 2, 5])
def test_eigenvalues_above_one_are_the_bethe_hessians_negative_ones(n_groups):
    network, _ = planted([60] * n_groups, 6, 1)
    degree = network.sum(axis=1)
    radius = np.sqrt(degree @ degree / degree.sum() - 1)
    hessian = np.diag(degree + radius**2 - 1) - radius * network.toarray()
    values, _ = eigenpairs(network, 8, np.random.default_rng(0))
    assert (values > 1).sum() == (np.linalg.eigvalsh(hessian) < 0).sum() == n_groups


def test_rewiring_keeps_degrees_and_weights_but_few_edges():
    network = weighted(0, 100)
    other = rewired(network, np.random.default_rng(0))
    assert_array_equal(np.diff(other.indptr), np.diff(network.indptr))
    assert_array_equal(np.sort(other.data), np.sort(network.data))
    assert not other.diagonal().any()
    assert other.multiply(network).nnz < 0.25 * network.nnz
