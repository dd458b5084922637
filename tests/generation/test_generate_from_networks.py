"""Ensembles from networks."""

import igraph
import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import consensus_graph as cg

GRAPH = nx.planted_partition_graph(4, 15, 0.7, 0.03, seed=0)
TRUTH = np.repeat(range(4), 15)
ADJACENCY = nx.to_scipy_sparse_array(GRAPH)


def generate(network, base="auto", **options):
    return cg.generate_ensemble(network, base, n_partitions=5, random_state=0, **options)


def test_every_form_of_a_network_gives_the_same_members():
    ensemble = generate(GRAPH)
    assert cg.metrics.against(TRUTH, ensemble).min() == 1
    others = igraph.Graph.from_networkx(GRAPH), ADJACENCY, cg.WeightedGraph.from_adjacency(ADJACENCY)
    for network in (*others, GRAPH.to_directed(), nx.MultiGraph(GRAPH)):
        assert_array_equal(generate(network).labels, ensemble.labels)


def test_names_and_weights_are_read():
    square = nx.Graph()
    square.add_weighted_edges_from([("a", "b", 0.1), ("b", (1, 2), 9), ((1, 2), "d", 0.1), ("d", "a", 9)])
    named = igraph.Graph.TupleList(square.edges(data="weight"), weights=True)
    for network in (square, named):
        labels = generate(network, "leiden").to_frame().iloc[:, 0].to_dict()
        assert labels["a"] == labels["d"] != labels["b"] == labels[1, 2]


def by_components(graph):
    return np.arange(graph.n_vertices) // 15


@pytest.mark.parametrize("base", ["spectral", cg.Leiden(), cg.Linkage(), [cg.Spectral(), by_components]])
def test_any_partitioner(base):
    assert cg.metrics.against(TRUTH, generate(ADJACENCY, base, n_clusters=4)).min() > 0.9


def test_a_clusterer_reads_a_square_matrix_as_features():
    assert generate(ADJACENCY, "kmeans").provenance[0]["algorithm"] == "kmeans"


def test_a_network_without_edges_has_only_singletons():
    assert generate(nx.empty_graph(3)).partitions[0].n_clusters == 3


def test_the_consensus_is_steadier_than_single_runs_and_no_less_accurate():
    graph = nx.planted_partition_graph(6, 20, 0.3, 0.07, seed=0)
    options = {"truth": np.repeat(range(6), 20), "n_repeats": 8, "random_state": 0}

    def once(network, random_state):
        return cg.generate_ensemble(network, "leiden", n_partitions=1, random_state=random_state).labels[:, 0]

    single, combined = (cg.stability(each, graph, **options) for each in (once, cg.ConsensusClustering()))
    assert combined.stability > single.stability
    assert combined.accuracy >= single.accuracy


@pytest.mark.parametrize(
    ("network", "options", "message"),
    [
        (nx.to_scipy_sparse_array(nx.DiGraph([(0, 1), (1, 2)])), {}, "directed network or features"),
        (nx.Graph([(0, 1, {"weight": -1})]), {}, "negative"),
        (nx.Graph(), {}, "empty"),
        (GRAPH, {"base": "kmeans"}, "cannot partition a network"),
        (GRAPH, {"base": "louvain"}, "Unknown base"),
        (GRAPH, {"subsample": 0.5}, "not to a network"),
    ],
)
def test_bad_input_names_the_cause(network, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        generate(network, **options)


def test_a_frame_of_edges_is_not_taken_for_features():
    with pytest.raises(ValueError, match="from_pandas_edgelist"):
        cg.ConsensusClustering().fit(nx.to_pandas_edgelist(nx.karate_club_graph()))
