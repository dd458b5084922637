"""The default on a network."""

import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits

import consensus_graph as cg
from consensus_graph.metrics import adjusted_rand
from tests.networks.samples import are_connected, neighbours, planted, ring

NOISY, CLASSES = planted([40] * 25, 6, 7)


def communities(network, n_clusters=None, random_state=0, **options):
    return cg.ConsensusClustering(n_clusters, random_state=random_state, **options).fit(network).result_


def one_run(network):
    return cg.Leiden().partition(cg.WeightedGraph.from_adjacency(network), random_state=0)


def copies(network, truth, n_copies):
    return sparse.block_diag([network] * n_copies, "csr"), np.add.outer(
        range(0, 99 * n_copies, 99), truth
    ).ravel()


@pytest.mark.parametrize(
    ("case", "least"),
    [
        pytest.param(ring(150, 6), 1, id="past the resolution limit"),
        pytest.param(ring(100, 10, n_links=3), 1, id="crowded but steady"),
        pytest.param(planted([30] * 200, 8, 2), 0.98, id="many small"),
        pytest.param(planted([1500, 400, 100, 30, 30], 10, 2), 0.97, id="one dominant"),
        pytest.param(planted([1000] * 2, 5, 3), 0.75, id="two faint"),
        pytest.param(copies(*planted([12] * 10, 9, 2), 15), 0.97, id="many components"),
    ],
)
def test_the_scale_comes_from_the_data(case, least):
    network, truth = case
    labels = communities(network).labels
    assert adjusted_rand(truth, labels) >= least > adjusted_rand(truth, one_run(network)) + 0.1
    assert are_connected(network, labels)


def test_a_neighbour_graph_is_not_shattered():
    points, digits = load_digits(return_X_y=True)
    network = neighbours(points)
    assert adjusted_rand(digits, communities(network).labels) > adjusted_rand(digits, one_run(network)) - 0.03


def test_the_karate_clubs_communities_lie_within_its_factions():
    club = nx.karate_club_graph()
    table = pd.crosstab(communities(club).labels, np.array([club.nodes[node]["club"] for node in club]))
    assert len(table) <= 3
    assert table.min(axis=1).sum() <= 2


@pytest.mark.parametrize("seed", range(3))
def test_faint_communities_are_not_merged(seed):
    graph = nx.planted_partition_graph(12, 10, 0.6, 0.06, seed=seed + 1)
    assert adjusted_rand(np.repeat(range(12), 10), communities(graph).labels) > 0.8


@pytest.mark.parametrize("size", [3, 4, 5])
def test_two_tiny_cliques(size):
    assert adjusted_rand(np.repeat([0, 1], size), communities(nx.barbell_graph(size, 0)).labels) == 1


@pytest.mark.parametrize(
    "graph",
    [
        nx.gnm_random_graph(500, 2500, seed=0),
        nx.gnm_random_graph(1000, 700, seed=0),
        nx.gnp_random_graph(80, 0.5, seed=0),
        nx.barabasi_albert_graph(500, 3, seed=0),
        nx.complete_graph(12),
        nx.star_graph(20),
    ],
)
def test_a_random_network_has_no_communities(graph):
    with pytest.warns(cg.ConsensusWarning, match="has no communities"):
        result = communities(graph)
    assert result.n_clusters == nx.number_connected_components(graph)


def test_weights_alone_can_make_communities_and_their_unit_does_not_matter():
    truth = np.arange(60) // 15
    weights = np.triu(np.random.default_rng(0).random((60, 60)) + 0.7 * (truth[:, None] == truth), 1)
    for unit in (1e-9, 1, 1e9):
        assert adjusted_rand(truth, communities(sparse.csr_array(unit * (weights + weights.T))).labels) == 1


def test_isolated_nodes_and_loops_change_nothing_else():
    network, truth = ring(12, 6)
    padded = sparse.block_diag([network, sparse.csr_array((3, 3))], "csr") + 50 * sparse.eye_array(75)
    assert adjusted_rand([*truth, 20, 21, 22], communities(padded).labels) == 1


def test_the_consensus_is_steadier_and_more_accurate_than_ecg():
    options = {"truth": CLASSES, "n_repeats": 4, "random_state": 0}
    ours, ecg = (
        cg.stability(cg.ConsensusClustering(method=name), NOISY, **options) for name in ("auto", "ecg")
    )
    assert ours.stability > ecg.stability
    assert ours.accuracy > ecg.accuracy


def test_confidence_is_lower_where_the_label_is_wrong():
    result = communities(NOISY)
    usual = pd.Series(CLASSES).groupby(result.labels).transform(lambda classes: classes.mode()[0])
    assert result.confidence[usual != CLASSES].mean() < result.confidence[usual == CLASSES].mean() - 0.15


def test_every_level_is_connected_and_nested():
    result = communities(NOISY)
    counts = sorted({*result.levels.index, 2, 5})
    assert counts[0] < result.n_clusters < counts[-1]
    cuts = [result.cut(count).labels for count in counts]
    for count, coarse, fine in zip(counts, cuts, cuts[1:], strict=False):
        assert len(set(coarse)) == count
        assert are_connected(NOISY, fine)
        assert pd.Series(coarse).groupby(fine).nunique().max() == 1


@pytest.mark.parametrize("n_clusters", [1, 3, 25, 80])
def test_a_given_number_of_connected_communities(n_clusters):
    result = communities(NOISY, n_clusters)
    assert result.n_clusters == n_clusters
    assert are_connected(NOISY, result.labels)


def test_it_says_when_components_use_up_the_clusters():
    graph = nx.barbell_graph(6, 0)
    graph.add_nodes_from("ab")
    with pytest.warns(cg.ConsensusWarning, match="3 components"):
        communities(graph, 3)


def test_members_are_runs_of_their_own_at_the_resolutions_they_record():
    ensemble = communities(NOISY).ensemble
    order = np.argsort([record["resolution"] for record in ensemble.provenance])
    counts = ensemble.to_frame().nunique().to_numpy()[order]
    assert ensemble.atoms.n_members == 16
    assert counts[:4].mean() < counts[-4:].mean()


def test_threads_change_nothing_and_the_result_pickles():
    network, _ = planted([40] * 150, 8, 2)
    one, two = (communities(network, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert_array_equal(one.ensemble.labels, two.ensemble.labels)
    assert pickle.loads(pickle.dumps(one)).levels.equals(two.levels)


def test_the_graph_is_the_network_with_the_agreement_on_its_edges(tmp_path):
    network = nx.les_miserables_graph()
    result = communities(network)
    result.graph.write(tmp_path / "network.graphml", result=result)
    assert nx.read_graphml(tmp_path / "network.graphml").number_of_edges() == network.number_of_edges()
    exported, members = result.graph.to_networkx(result=result), result.ensemble.to_frame()
    assert min(weight for _, _, weight in exported.edges(data="weight")) == 0
    for first, second, weight in network.edges(data="weight"):
        agreement = (members.loc[first] == members.loc[second]).mean()
        assert exported.edges[first, second] == {"weight": pytest.approx(agreement), "network_weight": weight}
