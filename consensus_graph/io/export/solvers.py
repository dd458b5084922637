"""The METIS and hMETIS formats, which number vertices from 1 and take whole weights only."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from ...drawing.tables import GraphTables
from ...graphs import WeightedGraph
from ...graphs.integers import as_integers
from ...support.arrays import Floats, Ints
from .text import integer_lines

# The programs add weights up in 32 bits, and multiply the sum by small factors.
_MAX_TOTAL = 2**27


def metis(tables: GraphTables) -> Iterator[str]:
    """A line per vertex: its weight, then each neighbour and the weight of that edge."""
    edges, size = tables.edges, len(tables.nodes)
    parts = whole_weights(edges["weight"].to_numpy()), (edges["source"], edges["target"])
    upper = sparse.csr_array(parts, shape=(size, size))
    adjacency = upper + upper.T
    yield f"{size} {len(edges)} 011\n"
    pairs = np.column_stack([adjacency.indices + 1, adjacency.data]).ravel()
    yield from integer_lines(2 * adjacency.indptr, pairs, whole_weights(tables.vertex_weight))


def hmetis(graph: WeightedGraph) -> Iterator[str]:
    """A line per hyperedge, with its weight and its vertices, and then a line per vertex weight."""
    pins, weight = graph.hyperedges()
    pins, weight = pins[weight > 0], weight[weight > 0]
    yield f"{len(weight)} {graph.n_vertices} 11\n"
    yield from integer_lines(pins.indptr, pins.indices + 1, whole_weights(weight))
    yield "\n".join(map(str, whole_weights(graph.vertex_weight).tolist())) + "\n"


def whole_weights(weights: Floats) -> Ints:
    """Positive integers in proportion: exactly if all are multiples of the least, else rounded."""
    if len(weights) and weights.sum() <= _MAX_TOTAL * weights.min():
        multiples = weights / weights.min()
        if np.allclose(multiples, np.rint(multiples), rtol=1e-9, atol=0):
            return np.rint(multiples).astype(np.int64)
    return as_integers(weights, min(_MAX_TOTAL, 10_000 * len(weights)))
