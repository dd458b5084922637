"""Weights, parts and files that could hide a network's communities."""

from io import StringIO

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import consensus_graph as cg
from consensus_graph.graphs.leiden import Links
from consensus_graph.metrics import adjusted_rand
from tests.networks.samples import planted

NETWORK, TRUTH = planted([100] * 4, 14, 3)


def communities(network):
    return cg.ConsensusClustering(random_state=0).fit(network).result_


def test_a_random_component_does_not_set_the_scale():
    network = sparse.block_diag([NETWORK, planted([1500], 10, 0)[0]], "csr")
    assert adjusted_rand(TRUTH, communities(network).labels[:400]) > 0.6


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
