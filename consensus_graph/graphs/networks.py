"""Users' networks as graphs."""

import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph.coercion import as_names
from ..support.arrays import Floats, Ints
from .base import WeightedGraph
from .explicit import ExplicitGraph


def is_graph(X: Any) -> bool:
    """Whether X is a graph object, which could be nothing else."""
    return isinstance(X, WeightedGraph) or _is_from("networkx", X) or _is_from("igraph", X)


def as_network(X: Any) -> WeightedGraph:
    """A networkx graph, an igraph graph or an adjacency matrix. Parallel and opposite edges add up."""
    if isinstance(X, WeightedGraph):
        return X
    if _is_from("networkx", X):
        names = list(X)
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


def _is_from(library: str, X: Any) -> bool:
    """A graph of a library can exist only once that is imported, so nothing needs importing here."""
    return isinstance(X, getattr(sys.modules.get(library), "Graph", ()))
