"""Solve the label correspondence problem."""

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints


def match_clusters(overlap: sparse.sparray | Floats) -> Ints:
    """For each row, its column in the one-to-one matching with the largest overlap; -1 if none is left."""
    # SciPy's optimisers take a fifth of a second to import.
    from scipy.optimize import linear_sum_assignment
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    n_rows, n_columns = overlap.shape
    partner = np.full(n_rows, -1)
    if isinstance(overlap, np.ndarray) or n_rows * n_columns <= 2**16:
        dense = overlap if isinstance(overlap, np.ndarray) else overlap.toarray()
        rows, columns = linear_sum_assignment(dense, maximize=True)
        partner[rows] = columns
        return partner
    # A spare column for each row makes a full matching possible, and whole costs make the solver end.
    costs = sparse.csr_array(overlap, dtype=float, copy=True)
    costs.data = 2.0**31 - np.ceil(costs.data * (2**30 / max(costs.max(), 1e-300)))
    padded = sparse.csr_array(sparse.hstack([costs, 2.0**31 * sparse.eye_array(n_rows)]))
    padded.indices, padded.indptr = padded.indices.astype(np.int32), padded.indptr.astype(np.int32)
    rows, columns = min_weight_full_bipartite_matching(padded)
    partner[rows] = np.where(columns < n_columns, columns, -1)
    for_rest = np.setdiff1d(np.arange(n_columns), partner)
    rest = np.flatnonzero(partner < 0)[: len(for_rest)]
    partner[rest] = for_rest[: len(rest)]
    return partner
