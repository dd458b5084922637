"""Networks with known communities, as adjacency matrices with their truth."""

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components


def adjacency(edges, n_nodes):
    """A simple, unweighted network."""
    source, target = np.asarray(edges)[np.not_equal(*np.transpose(edges))].T
    directed = sparse.csr_array((np.ones(len(source)), (source, target)), shape=(n_nodes, n_nodes))
    return (directed + directed.T).astype(bool).astype(float)


def planted(sizes, inside, outside, seed=0):
    """Each node has about `inside` edges in its community, and `outside` edges to any node."""
    rng, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    n_nodes, first = len(truth), np.cumsum(sizes) - sizes
    ends = rng.integers(n_nodes, size=int(inside * n_nodes / 2))
    within = np.column_stack([ends, first[truth[ends]] + rng.integers(np.take(sizes, truth[ends]))])
    across = rng.integers(n_nodes, size=(int(outside * n_nodes / 2), 2))
    return adjacency(np.vstack([within, across]), n_nodes), truth


def ring(n_cliques, size, n_links=1):
    """Cliques, of which each has `n_links` edges to the next."""
    n_nodes = n_cliques * size
    links = [
        (at + i, (at + 2 * size - 1 - i) % n_nodes) for at in range(0, n_nodes, size) for i in range(n_links)
    ]
    return adjacency([*nx.caveman_graph(n_cliques, size).edges, *links], n_nodes), np.arange(n_nodes) // size


def neighbours(points, n_neighbours=10):
    from sklearn.neighbors import kneighbors_graph

    return adjacency(np.column_stack(kneighbors_graph(points, n_neighbours).nonzero()), len(points))


def are_connected(network, labels):
    source, target = network.nonzero()
    is_inside = labels[source] == labels[target]
    inside = sparse.csr_array(
        (np.ones(is_inside.sum()), (source[is_inside], target[is_inside])), network.shape
    )
    return connected_components(inside)[0] == len(set(labels))
