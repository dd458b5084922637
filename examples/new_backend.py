"""A new partitioner is one function: here networkx's greedy modularity, stopped at k communities."""

import networkx as nx
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

import consensus_graph as cg


def greedy_modularity(graph, n_clusters):
    network = nx.from_scipy_sparse_array(graph.edges())
    groups = nx.community.greedy_modularity_communities(
        network, "weight", cutoff=n_clusters, best_n=n_clusters
    )
    label_of = {vertex: label for label, group in enumerate(groups) for vertex in group}
    return [label_of[vertex] for vertex in range(graph.n_vertices)]


X, cultivars = load_wine(return_X_y=True)
ensemble = cg.generate_ensemble(
    scale(X), base="kmeans", n_clusters=range(3, 9), n_partitions=15, random_state=0
)
table = cg.compare(
    ensemble,
    3,
    methods=["cspa", "mcla", "hbgf"],
    partitioners=[greedy_modularity, "spectral"],
    truth=cultivars,
    random_state=0,
)
print(table.summary()[["method", "partitioner", "anmi", "ari", "seconds", "error"]].round(3))
