"""Time `graph.write("g.gexf")` with our layout and with those of other libraries in its place.

Run as ``python -m tests.benchmarks.layouts``. Each layout is given the same weighted edges, and its circles
are pushed apart in the same way. Quality is the share of a node's ten nearest that are of its class.
"""

import tempfile
import time
import warnings
from pathlib import Path
from unittest.mock import patch

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.manifold import spectral_embedding

import consensus_graph as cg
from consensus_graph.drawing import layout
from tests.benchmarks.common import print_table
from tests.export.samples import noisy


def by_igraph(name):
    def place(adjacency):
        edges = sparse.triu(adjacency, 1)
        graph = igraph.Graph(adjacency.shape[0], np.column_stack([edges.row, edges.col]).tolist())
        return getattr(graph, name)(weights=(edges.data / edges.data.max()).tolist()).coords

    return place


# Each with the most nodes for which it is worth waiting.
PEERS = {
    "igraph, Fruchterman-Reingold": (by_igraph("layout_fruchterman_reingold"), 10_000),
    "igraph, DrL": (by_igraph("layout_drl"), 2000),
    "networkx, spring": (lambda adjacency: list(nx.spring_layout(nx.Graph(adjacency)).values()), 2000),
    "scikit-learn, spectral": (lambda adjacency: spectral_embedding(adjacency, n_components=2), 2000),
}


def inputs():
    for build, n_samples, n_clusters in [
        (cg.cluster_graph, 2000, 15),
        (cg.coassociation_graph, 1000, 15),
        (cg.coassociation_graph, 10_000, 15),
    ]:
        labels = noisy(n_samples, 20, n_clusters, noise=0.3)
        yield build(labels), cg.consensus(labels, n_clusters, random_state=0)


def measure(graph, result, place, path):
    ours, made = layout._placed, []

    def placed(graph, kept, rng):
        if place is None:
            made.append(ours(graph, kept, rng))
        else:
            walk = layout._pulls(graph, kept, rng)
            made.append(np.array(place(sparse.csr_matrix(walk + walk.T))))
        return made[0]

    with patch.object(layout, "_placed", placed):
        start = time.process_time()
        graph.write(path, result=result, neighbours=5, n_jobs=1)
        seconds = time.process_time() - start
    classes = cg.graph_tables(graph, result=result, neighbours=1).nodes["consensus"].to_numpy()
    near = KDTree(made[0]).query(made[0], 11)[1][:, 1:]
    return seconds, (classes[near] == classes[:, None]).mean()


def rows(path):
    cg.coassociation_graph(noisy(50, 5, 3)).write(path, neighbours=2)
    for graph, result in inputs():
        for name, (place, most) in {"ours": (None, np.inf), **PEERS}.items():
            if graph.n_vertices <= most:
                seconds, quality = measure(graph, result, place, path)
                yield [f"{graph.n_vertices:,}", name, f"{seconds:.2f}", f"{quality:.2f}"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        print_table(["Nodes", "Layout", "Seconds", "Quality"], rows(Path(folder, "g.gexf")))
