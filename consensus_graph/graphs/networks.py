"""Users' networks as graphs."""

import sys
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..hypergraph import Hypergraph, indicator
from ..hypergraph.coercion import as_names, comparable
from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from .agreement import at_rows, with_weights
from .base import WeightedGraph
from .explicit import ExplicitGraph, without_diagonal


class GraphObject(Protocol):
    """A graph of networkx or igraph."""

    def is_directed(self) -> bool: ...


type NetworkLike = WeightedGraph | GraphObject | sparse.sparray | sparse.spmatrix | ArrayLike


def is_graph(X: Any) -> bool:
    """Whether X is a graph object, which could be nothing else."""
    return isinstance(X, WeightedGraph) or _is_from("networkx", X) or _is_from("igraph", X)


def as_network(X: Any) -> WeightedGraph:
    """A networkx graph, an igraph graph or an adjacency matrix. Parallel and opposite edges add up."""
    if isinstance(X, WeightedGraph):
        return X
    if _is_from("networkx", X):
        names: Any = list(X)
        position = {name: number for number, name in enumerate(names)}
        edges = list(X.edges(data="weight"))
        ends = [(position[u], position[v]) for u, v, _ in edges]
        weights = [weight for _, _, weight in edges]
    elif _is_from("igraph", X):
        names = X.vs["name"] if "name" in X.vs.attributes() else range(X.vcount())
        ends, weights = X.get_edgelist(), X.es["weight"] if X.is_weighted() else []
    else:
        return WeightedGraph.from_adjacency(X)
    source, target = np.array(ends, dtype=np.int64).reshape(-1, 2).T
    given = np.array([1 if weight is None else weight for weight in weights], dtype=float)
    return from_edges(source, target, given if len(given) else None, as_names(names))


def from_edges(source: Ints, target: Ints, weight: Floats | None, names: pd.Index) -> ExplicitGraph:
    """The graph of edges between positions in `names`. Parallel and opposite edges add up."""
    if len(names) == 0:
        raise ValueError("The network is empty: it has no nodes.")
    weight = np.ones(len(source)) if weight is None else weight
    if len(faulty := np.flatnonzero(~(np.isfinite(weight) & (weight >= 0)))):
        first, second = names[[source[faulty[0]], target[faulty[0]]]].tolist()
        raise ValueError(
            f"The edge between {first!r} and {second!r} has the weight {weight[faulty[0]]:g}. Weights must "
            "be finite and not negative: leave such edges out, or give them the weight 0."
        )
    directed = sparse.csr_array((weight, (source, target)), shape=(len(names),) * 2)
    return ExplicitGraph(np.ones(len(names)), directed + directed.T, names=names)


def node_names(graph: WeightedGraph) -> pd.Index:
    """The names of the vertices, or their positions."""
    if graph.origin is not None:
        return as_names(graph.vertices["name"])
    return pd.RangeIndex(graph.n_vertices) if graph.names is None else graph.names


def is_unnamed(labels: Any) -> bool:
    """Whether labels come in arrays or lists, whose rows are only positions."""
    if isinstance(labels, pd.DataFrame | Hypergraph):
        return False
    partitions = (
        labels.values() if isinstance(labels, Mapping) else labels if isinstance(labels, list) else ()
    )
    return hasattr(labels, "shape") or all(_is_sequence(each) for each in partitions)


def _is_sequence(partition: Any) -> bool:
    is_listed = isinstance(partition, np.ndarray | list | tuple) and len(partition) > 0
    return is_listed and not isinstance(partition[0], set | frozenset | list | np.ndarray)


def on_samples(network: Any, samples: pd.Index, *, are_numbered: bool = False) -> sparse.csr_array:
    """The network's adjacency matrix, in the order of the samples and without loops.

    Nodes are matched to samples by name, and either may have more. If one side has no names, they are
    matched by position. Samples that `are_numbered` only because they came in an array have none.
    """
    graph = as_network(network)
    adjacency, nodes = without_loops(graph), node_names(graph)
    has_names = graph.names is not None or graph.origin is not None
    are_positions = samples.equals(pd.RangeIndex(len(samples)))
    if has_names and not nodes.isin(samples).any():
        nodes, samples = comparable(nodes, samples)
    if nodes.equals(samples):
        return adjacency
    is_known = nodes.isin(samples)
    if not has_names or (are_positions and not is_known.any()):
        if len(nodes) != len(samples):
            raise ValueError(
                f"The network has {len(nodes):,} nodes and the ensemble {len(samples):,} samples. "
                "Pass one row of labels per node, or name both so that they can be matched."
            )
        return adjacency
    if are_numbered:
        raise ValueError(
            f"The network's nodes are {nodes[:3].tolist()} …, but the rows of labels have no names, so they "
            "could be in that order or by number. Pass pd.DataFrame(labels, index=list_of_nodes) for the "
            "first, or pd.DataFrame(labels) for the second."
        )
    if not (nodes.is_unique and samples.is_unique):
        raise ValueError("Names repeat, so nodes cannot be matched to samples. Give each its own name.")
    if not is_known.all() and is_known.sum() < len(samples):
        raise ValueError(
            f"The network has the node {nodes[~is_known].tolist()[0]!r}, which is no sample, and lacks the "
            f"sample {samples[~samples.isin(nodes)].tolist()[0]!r}. Use the same names in both."
        )
    placed = indicator(samples.get_indexer(nodes), n_groups=len(samples))
    return (placed @ adjacency @ placed.T).sorted_indices()


def without_loops(graph: WeightedGraph) -> sparse.csr_array:
    """The edges between different vertices. It may be the graph's own matrix, so leave it unchanged."""
    adjacency = graph.adjacency if isinstance(graph, ExplicitGraph) else graph.to_sparse()
    is_clean = adjacency.data.all() and not adjacency.diagonal().any()
    return adjacency if is_clean else without_diagonal(adjacency.copy())


def tempered(adjacency: sparse.csr_array) -> sparse.csr_array:
    """The weights over the largest, with no edge so heavy that it is nearly all the evidence there is.

    An edge weighs at most what all others do at one of its ends, or else what a typical node has.
    """
    if not adjacency.nnz or (adjacency.data == 1).all():
        return adjacency
    weight = adjacency.data / adjacency.data.max()
    degree = with_weights(adjacency, weight) @ np.ones(adjacency.shape[0])
    others = np.maximum(at_rows(adjacency, degree), degree[adjacency.indices]) - weight
    return with_weights(adjacency, np.minimum(weight, np.maximum(others, np.median(degree[degree > 0]))))


def two_core(adjacency: sparse.csr_array) -> np.ndarray:
    """Whether each vertex is left once those with fewer than two neighbours are removed, again and again."""
    return _peel(frozen(adjacency.indptr, np.int64), frozen(adjacency.indices, np.int32)) > 1


@kernel
def _peel(indptr: Ints, neighbours: Ints) -> Ints:
    degree = indptr[1:] - indptr[:-1]
    for start in range(len(degree)):
        vertex = start
        while degree[vertex] == 1:
            degree[vertex] = 0
            for other in neighbours[indptr[vertex] : indptr[vertex + 1]]:
                if degree[other] > 0:
                    degree[other] -= 1
                    vertex = other
                    break
    return degree


def _is_from(library: str, X: Any) -> bool:
    """A graph of a library can exist only once that is imported, so nothing needs importing here."""
    return isinstance(X, getattr(sys.modules.get(library), "Graph", ()))
