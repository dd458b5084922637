"""Networks as input, and partitioners as the algorithms that make members from them."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..graphs import ExplicitGraph, WeightedGraph
from ..graphs.networks import is_graph, without_loops
from ..partitioners import PARTITIONERS, Backend, as_backend
from ..support.advice import either, option
from ..support.checks import check_choice
from .bases import BUILT_IN, Base, Function, Labelling
from .pairs import is_symmetric

_FEW_EDGES = 20_000


class Partitioning(Base):
    """Runs of a built-in partitioner."""

    @property
    def parameters(self) -> Collection[str]:
        return ["n_clusters", *(field.name for field in fields(self.algorithm))]

    @property
    def needs_k(self) -> bool:
        return self.algorithm.needs_k

    @property
    def is_compiled(self) -> bool:
        return getattr(self.algorithm, "is_compiled", False)

    def fit(self, data: WeightedGraph, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling:
        options = dict(settings)
        n_clusters = options.pop("n_clusters", None)
        return Labelling(replace(self.algorithm, **options).partition(data, n_clusters, random_state=rng))


def as_network_base(base: Any) -> Base:
    """The `Base` for a partitioner's name, a backend, an object with `partition`, or a function."""
    if isinstance(base, str) and base not in BUILT_IN:
        check_choice("base", base, PARTITIONERS)
    if isinstance(base, Backend | type) or (isinstance(base, str) and base in PARTITIONERS):
        return Partitioning(as_backend(base))
    if callable(function := getattr(base, "partition", base)) and not isinstance(base, str):
        return Function(function)
    raise TypeError(
        f"base={base!r} cannot partition a network. Pass a function of a graph, "
        f"or one of: {', '.join(PARTITIONERS)}."
    )


def is_network(X: Any, bases: list[Any]) -> bool:
    """Whether X is a graph object, or a matrix that the bases or its symmetry show to be an adjacency."""
    if is_graph(X):
        return True
    shape: Any = getattr(X, "shape", ())
    is_square = len(shape) == 2 and shape[0] == shape[1] > 1
    # "leiden" takes both, and leaves it to the matrix.
    if partitioners := [base for base in bases if _is_partitioner(base) and base != "leiden"]:
        if not is_square:
            raise ValueError(
                option("base", partitioners[0])
                + " partitions a network, but X is neither a graph nor a square "
                f"matrix. For features, pass a clusterer or one of: {', '.join(BUILT_IN)}."
            )
        return True
    if not is_square or not (bases == ["auto"] or "leiden" in bases):
        return False
    if not sparse.issparse(X):
        return _is_dense_adjacency(np.asarray(X)) if bases == ["auto"] else _is_symmetric_table(np.asarray(X))
    if not is_symmetric(sparse.csr_array(X, dtype=float)):
        raise ValueError(
            "A square sparse matrix that is not symmetric could be a directed network or features. "
            + either("Pass X + X.T for a network, or name", "Name")
            + " a base for features, such as "
            + option("base", "kmeans")
            + "."
        )
    return True


def plain_network(graph: WeightedGraph) -> ExplicitGraph:
    """The edges between different nodes. A loop is no evidence of a community."""
    return ExplicitGraph(graph.vertex_weight, without_loops(graph))


def worthwhile_threads(graph: WeightedGraph, n_jobs: int | None) -> int | None:
    """One thread for a network whose runs would all end before a pool has started."""
    return 1 if graph.count_edges(_FEW_EDGES) <= _FEW_EDGES else n_jobs


def _is_dense_adjacency(table: np.ndarray) -> bool:
    """Distances and correlations are symmetric too, but are not mostly zero."""
    if table.dtype.kind not in "fiub" or 2 * np.count_nonzero(table) > table.size or table.min() < 0:
        return False
    return not table.diagonal().all() and np.array_equal(table, table.T)


def _is_symmetric_table(table: np.ndarray) -> bool:
    return table.dtype.kind in "fiub" and is_symmetric(table.astype(float))


def _is_partitioner(base: Any) -> bool:
    return base in PARTITIONERS if isinstance(base, str) else hasattr(base, "partition")
