"""A graph that is held as its edges."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph import Incidence, indicator
from ..hypergraph.coercion import as_names, as_weights, is_anndata
from ..hypergraph.forms import Names, Weights
from ..support.arrays import Floats, Ints
from ..support.lazy import refuse_lazy
from .base import WeightedGraph


@dataclass(frozen=True, eq=False, repr=False)
class ExplicitGraph(WeightedGraph):
    """A `WeightedGraph` with its adjacency matrix in CSR form."""

    adjacency: sparse.csr_array

    def to_sparse(self) -> sparse.csr_array:
        return self.adjacency.copy()

    def count_edges(self, limit: float = math.inf) -> int:
        return int(self.adjacency.nnz - np.count_nonzero(self.adjacency.diagonal())) // 2

    def _multiply(self, matrix: Floats) -> Floats:
        return self._rows.dot(matrix)

    @cached_property
    def _rows(self) -> Incidence:
        return Incidence.from_sparse(self.adjacency)

    def _contract(self, groups: Ints, vertex_weight: Floats) -> WeightedGraph:
        return contracted(self.adjacency, groups, vertex_weight)


def contracted(
    adjacency: sparse.csr_array, groups: Ints, vertex_weight: Floats, scale: Floats | None = None
) -> ExplicitGraph:
    """The graph whose edges are the sums of `adjacency` between groups, times any `scale` of both ends."""
    merging = indicator(groups, scale)
    sums = merging @ adjacency @ merging.T
    return ExplicitGraph(vertex_weight, sparse.csr_array(sums.maximum(sums.T)))


def without_diagonal(matrix: sparse.csr_array) -> sparse.csr_array:
    """The given matrix, with its diagonal and its stored zeros removed in place."""
    matrix.data[matrix.indices == np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))] = 0
    matrix.eliminate_zeros()
    return matrix


def from_adjacency(adjacency: Any, vertex_weight: Weights, names: Names | None) -> ExplicitGraph:
    """Check a user's matrix: the native backends accept a faulty one, and return nonsense."""
    refuse_lazy(adjacency)
    if is_anndata(adjacency):
        raise TypeError("Expected a network, not an AnnData. Pass adata.obsp['connectivities'].")
    if names is None and isinstance(adjacency, pd.DataFrame):
        names = adjacency.index
    matrix = adjacency if sparse.issparse(adjacency) else np.asarray(adjacency)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.shape[0] == 0:
        raise ValueError(
            f"An adjacency matrix must be square and not empty, but its shape is {matrix.shape}."
        )
    matrix = sparse.csr_array(matrix, dtype=float, copy=True)
    matrix.sum_duplicates()
    if not np.isfinite(matrix.data).all() or (matrix.data < 0).any():
        raise ValueError("The adjacency matrix holds a negative or non-finite weight. Use 0 for no edge.")
    if abs(matrix - matrix.T).max() > 1e-6 * matrix.max():
        raise ValueError("The adjacency matrix is not symmetric. For a directed graph A, pass A + A.T.")
    index = as_names(range(matrix.shape[0]) if names is None else names)
    if len(index) != matrix.shape[0]:
        raise ValueError(f"There are {len(index):,} names for {matrix.shape[0]:,} vertices.")
    weight = as_weights(vertex_weight, index, "vertex_weight", -1)
    if not weight.all():
        raise ValueError("vertex_weight holds 0. Every vertex needs a positive weight.")
    return ExplicitGraph(
        weight, sparse.csr_array(matrix.maximum(matrix.T)), names=None if names is None else index
    )
