"""Weights, parts and files that could hide a network's communities."""

from io import StringIO

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import consensus_graph as cg
from consensus_graph.graphs.leiden import Links
from consensus_graph.metrics import adjusted_rand
from tests.networks.samples import adjacency, planted, ring

NETWORK, TRUTH = planted([100] * 4, 14, 3)


def communities(network):
    return cg.ConsensusClustering(random_state=0).fit(network).result_


def beside_noise(network, n_random, n_links):
    size = network.shape[0]
    whole = sparse.block_diag([network, planted([n_random], 10, 0)[0]], "csr")
    links = np.random.default_rng(0).integers([0, size], [size, size + n_random], (n_links, 2))
    return whole + adjacency(links, size + n_random) if n_links else whole


@pytest.mark.parametrize(
    ("case", "n_random", "n_links"),
    [
        ((NETWORK, TRUTH), 1500, 0),
        ((NETWORK, TRUTH), 1500, 300),
        (ring(6, 6), 800, 4),
        (planted([30] * 60, 9, 2), 600, 20),
    ],
)
def test_a_random_region_stays_whole_and_does_not_set_the_scale(case, n_random, n_links):
    network, truth = case
    labels = communities(beside_noise(network, n_random, n_links)).labels
    assert adjusted_rand(truth, labels[: len(truth)]) > 0.97
    assert np.bincount(labels[len(truth) :]).max() > 0.99 * n_random


def test_a_wanted_number_comes_from_the_region_with_communities():
    labels = cg.ConsensusClustering(8, random_state=0).fit_predict(beside_noise(NETWORK, 1500, 20))
    assert (len(set(labels[:400])), len(set(labels[400:]))) == (7, 1)


@pytest.mark.parametrize(
    ("case", "least"),
    [
        pytest.param(planted([500] * 2, 3, 1.2), 0.4, id="two"),
        pytest.param(planted([300] * 4, 3.3, 1.7), 0.5, id="four"),
        pytest.param(planted([50] * 40, 2.5, 2.5, seed=1), 0.2, id="many, and isolated nodes"),
    ],
)
def test_faint_groups_at_four_or_five_edges_a_node(case, least):
    network, truth = case
    result = communities(network)
    is_right = (
        truth
        == np.array(
            [np.bincount(truth[result.labels == each]).argmax() for each in range(result.n_clusters)]
        )[result.labels]
    )
    assert adjusted_rand(truth, result.labels) > least
    assert result.confidence[is_right].mean() > result.confidence[~is_right].mean() + 0.02


def normalised(graph):
    network = nx.to_scipy_sparse_array(graph, dtype=float)
    factor = sparse.diags_array(network.sum(axis=1) ** -0.5)
    return factor @ network @ factor


@pytest.mark.parametrize(
    "network",
    [
        pytest.param(nx.barabasi_albert_graph(300, 1, seed=0), id="tree"),
        pytest.param(
            nx.compose(nx.barabasi_albert_graph(300, 1, seed=0), nx.gnm_random_graph(300, 15, seed=0)),
            id="near tree",
        ),
        pytest.param(normalised(nx.barabasi_albert_graph(400, 4, seed=0)), id="weights from degrees"),
    ],
)
def test_what_degrees_explain_is_no_community(network):
    with pytest.warns(cg.ConsensusWarning, match="no communities"):
        assert communities(network).n_clusters == 1


def test_one_huge_weight_does_not_drown_the_rest():
    network, neighbour = NETWORK.tolil(), NETWORK.indices[0]
    network[0, neighbour] = network[neighbour, 0] = 1e6
    assert adjusted_rand(TRUTH, communities(network.tocsr()).labels) > 0.98


@pytest.mark.parametrize("network", [NETWORK * 1e-300, NETWORK * 1e300, NETWORK.toarray()])
def test_the_unit_and_the_storage_of_the_weights_do_not_matter(network):
    assert_array_equal(communities(network).labels, communities(NETWORK).labels)


def test_a_complete_network_is_not_suspected_of_being_out_of_order():
    weights = 1 + 0.5 * (TRUTH[::5, None] == TRUTH[::5])
    assert adjusted_rand(TRUTH[::5], communities(sparse.csr_array(weights)).labels) == 1


def test_links_outlast_a_matrix_that_sorts_itself():
    unsorted = sparse.csr_array(([1.0, 2, 2, 1], [2, 1, 0, 0], [0, 2, 3, 4]))
    links = Links.by_degree(unsorted)
    unsorted.sort_indices()
    assert_array_equal(links.to_sparse().toarray(), unsorted.toarray())


@pytest.mark.parametrize("name", ["found.csv", "found.graphml"])
def test_an_export_reads_back_as_the_network(name, tmp_path):
    result = communities(NETWORK)
    result.graph.write(tmp_path / name, result=result)
    assert_array_equal(cg.read_network(tmp_path / name).to_sparse().toarray(), NETWORK.toarray())


def test_the_report_says_that_there_are_no_communities(tmp_path):
    with pytest.warns(cg.ConsensusWarning, match="no communities"):
        cg.plot.report(communities(planted([60], 8, 0)[0]), tmp_path / "page.html")
    assert "No communities were found" in (tmp_path / "page.html").read_text("utf-8")


def test_whole_numbers_as_r_writes_them():
    assert cg.read_network(StringIO("1e+05 7\n100000 8\n7 8\n")).names.tolist() == ["100000", "7", "8"]


def test_contacts_behind_their_time_are_refused_with_the_right_columns():
    pairs = np.random.default_rng(0).integers(1100, 1190, size=(900, 2))
    text = "".join(f"{20 * (row // 2)} {i} {j}\n" for row, (i, j) in enumerate(pairs))
    with pytest.raises(ValueError, match=r"ends=\('2', '3'\)"):
        cg.read_network(StringIO(text))


def test_an_isolated_node_that_takes_a_cluster_gets_a_warning():
    network = nx.planted_partition_graph(4, 30, 0.4, 0.01, seed=0)
    network.add_node(120)
    with pytest.warns(cg.ConsensusWarning, match="went to tiny groups.*Ask for 5"):
        cg.ConsensusClustering(4, random_state=0).fit(network)
