"""`coassociation_graph(on=)`, `consensus(network=)`, ECG and FastEnsemble."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import consensus_graph as cg
from consensus_graph.metrics import adjusted_rand
from tests.networks.samples import are_connected, planted, ring

NETWORK, TRUTH = planted([20] * 4, 8, 1)
RNG = np.random.default_rng(0)
LABELS = np.where(RNG.random((80, 7)) < 0.15, RNG.integers(4, size=(80, 7)), TRUTH[:, None])


@pytest.mark.parametrize("per_pair", [False, True])
@pytest.mark.parametrize("atoms", [False, True])
def test_it_is_the_coassociation_on_the_edges(per_pair, atoms):
    rng = np.random.default_rng(1)
    labels = np.where(rng.random(LABELS.shape) < 0.2, -1, LABELS)
    labels[:, 1], labels[5] = labels[:, 0], -1
    ensemble = cg.Hypergraph.from_labels(labels, partition_weight=[1, 2, 0, 3, 1, 1, 5])
    options = {"per_pair": per_pair, "cluster_weight": cg.reliability(ensemble)}
    expected = cg.coassociation_graph(ensemble, **options).to_dense() * NETWORK.toarray()
    rows = np.flatnonzero(ensemble.atoms.of_sample >= 0) if atoms else np.arange(80)
    found = cg.coassociation_graph(ensemble, on=3 * NETWORK, atoms=atoms, **options)
    assert_allclose(found.to_dense(), expected[np.ix_(rows, rows)], atol=1e-12)


@pytest.mark.parametrize("method", ["auto", "eac", "ecg", "fast_ensemble"])
@pytest.mark.parametrize("partitioner", cg.PARTITIONERS)
def test_any_partitioner(method, partitioner):
    if partitioner == "metis":
        pytest.importorskip("pymetis")
    method = cg.FastEnsemble(threshold=0.4) if method == "fast_ensemble" else method
    result = cg.consensus(LABELS, 4, network=NETWORK, method=method, partitioner=partitioner, random_state=0)
    assert adjusted_rand(TRUTH, result.labels) > 0.9
    assert result.graph.count_edges() == NETWORK.nnz // 2


def test_nodes_are_matched_by_name():
    names = [f"cell {number}" for number in range(80)]
    order = np.random.default_rng(0).permutation(80)
    expected = cg.coassociation_graph(LABELS, on=NETWORK).to_dense()
    for rows, nodes in ((names, np.take(names, order)), (range(80), order), (range(80), order.astype(str))):
        shuffled = cg.WeightedGraph.from_adjacency(NETWORK[order][:, order], names=nodes)
        assert_allclose(cg.coassociation_graph(pd.DataFrame(LABELS, rows), on=shuffled).to_dense(), expected)
    with pytest.raises(ValueError, match="in that order or by number"):
        cg.consensus(LABELS, network=shuffled)


def test_either_side_may_have_more():
    path, table = nx.path_graph("abcd"), {"run": {"b": 0, "c": 0, "d": 0}}
    assert cg.coassociation_graph(table, on=path).count_edges() == 2
    assert cg.consensus({"run": dict.fromkeys("abcde", 0)}, network=path).labels.tolist() == [0, 0, 0, 0, 1]


def test_on_a_grid_specks_go_and_islands_part():
    grid = nx.to_scipy_sparse_array(nx.grid_2d_graph(15, 15))
    stripes = np.arange(225) // 75
    labels = np.repeat(stripes[:, None] % 2, 5, axis=1)
    labels[[20, 110, 111]] ^= 1
    assert adjusted_rand(stripes, cg.consensus(labels, network=grid).labels) == 1


def test_unlabelled_and_weightless_nodes():
    labels, weight = LABELS.copy(), np.ones(80)
    labels[3], weight[7] = -1, 0
    result = cg.consensus(labels, network=NETWORK, sample_weight=weight, random_state=0)
    assert result.labels[3] == -1
    assert adjusted_rand(TRUTH, result.labels) == 1
    assert result.cut(2).n_clusters == 2


def test_rows_in_another_order_are_noticed():
    with pytest.warns(cg.ConsensusWarning, match="hardly more often"):
        cg.consensus(LABELS[np.random.default_rng(0).permutation(80)], network=NETWORK)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": NETWORK, "method": "mcla"}, "cannot use a network"),
        ({"method": "ecg"}, "weighs the edges of a network"),
        ({"network": NETWORK[:9][:, :9]}, "9 nodes and the ensemble 80"),
        ({"network": nx.path_graph(range(1, 81))}, "the node 80, which is no sample"),
        ({"network": nx.Graph([("a", "b", {"weight": -2})])}, "between 'a' and 'b' has the weight -2"),
    ],
)
def test_bad_input_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        cg.consensus(pd.DataFrame(LABELS), **options)


def test_the_published_weights():
    kite = nx.to_scipy_sparse_array(nx.Graph([(0, 1), (1, 2), (0, 2), (2, 3)]))
    labels = np.array([[0] * 10, [0] * 8 + [1] * 2, [0] * 3 + [1] * 7, [0] * 3 + [1] * 7])
    ensemble = cg.consensus(labels, network=kite, method="ecg").ensemble
    upper = [0, 0, 1, 2], [1, 2, 2, 3]
    assert_allclose(cg.ECG().graph(ensemble).to_dense()[upper], [0.81, 0.335, 0.525, 0.05])
    assert_allclose(cg.FastEnsemble().graph(ensemble).to_dense()[upper], [0.8, 0, 0, 1])


@pytest.mark.parametrize(("method", "n_members"), [("ecg", 16), ("fast_ensemble", 10)])
def test_the_peers_bring_their_members_and_resolve_the_ring(method, n_members):
    network, truth = ring(150, 10)
    model = cg.ConsensusClustering(method=method, random_state=0).fit(network)
    assert model.ensemble_.n_partitions == n_members
    assert adjusted_rand(truth, model.labels_) == 1
    assert are_connected(network, model.result_.cut(7).labels)


def test_a_method_that_uses_no_network_still_combines_its_members():
    model = cg.ConsensusClustering(4, method="mcla", random_state=0).fit(NETWORK)
    assert_array_equal(model.labels_, cg.consensus(model.ensemble_, 4, method="mcla", random_state=0).labels)
