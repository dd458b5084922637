"""Helpers for SciPy's sparse matrices."""

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints

# A table of up to this many entries is cheaper to hold dense than to index.
DENSE_ENTRIES = 2**24


def indicator(groups: Ints, weight: Floats | None = None, n_groups: int | None = None) -> sparse.csr_array:
    """The (n_groups, n_items) matrix with each item's weight in its group's row. -1 is in none."""
    items = np.flatnonzero(groups >= 0)
    values = np.ones(len(items)) if weight is None else weight[items]
    shape = (int(groups.max()) + 1 if n_groups is None else n_groups, len(groups))
    return sparse.csr_array((values, (groups[items].astype(np.int32), items.astype(np.int32))), shape=shape)


def compressed(matrix: Floats) -> sparse.csr_array:
    """A dense matrix in CSR form. SciPy's own conversion takes several times as long."""
    places, starts = np.flatnonzero(matrix != 0), np.arange(len(matrix) + 1) * matrix.shape[1]
    indptr = np.searchsorted(places, starts)
    columns = places - np.repeat(starts[:-1], np.diff(indptr))
    parts = matrix.ravel()[places], columns.astype(np.int32), indptr.astype(np.int32)
    return sparse.csr_array(parts, shape=matrix.shape)


def row_links(matrix: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """matrix·diag(weight)·matrixᵀ, exactly symmetric."""
    n_rows, n_columns = matrix.shape
    half = matrix.sorted_indices()
    half.data *= np.sqrt(weight)[half.indices]
    sparse_steps = np.square(np.bincount(half.indices), dtype=float).sum()
    # BLAS makes about a hundred dense steps in the time of a sparse one.
    is_small = n_rows * max(n_rows, n_columns) <= 2 * DENSE_ENTRIES
    if is_small and n_rows**2 * (n_columns / 100 + 3) < sparse_steps:
        dense = half.toarray()
        return compressed(dense @ dense.T)
    return half @ half.T


def strongest_group(counts: sparse.csr_array) -> Ints:
    """For each column of a table by group, the first group with the largest entry."""
    entries = counts.tocoo()
    order = np.lexsort((-entries.row, entries.data))
    best = np.zeros(counts.shape[1], np.int64)
    best[entries.col[order]] = entries.row[order]
    return best
