"""A few large, faint communities, which show in the spectrum where modularity finds only noise.

A. Saade, F. Krzakala and L. Zdeborová, "Spectral clustering of graphs with the Bethe Hessian", Advances in
Neural Information Processing Systems 27, 2014. Weights play no part.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from ..graphs.agreement import at_rows, with_weights
from ..support.arrays import Floats, Ints

# Leiden finds more communities than these better.
_MOST_GROUPS = 12
_TOLERANCE = 3e-3


def eigenpairs(adjacency: sparse.csr_array, count: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The leading eigenvalues, falling, and vectors of a regularised adjacency matrix.

    It has as many eigenvalues above 1 as the Bethe Hessian has negative ones: one for each community.
    """
    degree = np.diff(adjacency.indptr).astype(float)
    branching = max(degree @ degree / degree.sum() - 1, 1)
    factor = branching**0.25 / np.sqrt(np.maximum(degree, 1) + branching - 1)
    matrix = with_weights(adjacency, at_rows(adjacency, factor) * factor[adjacency.indices])
    count, start = min(count, len(degree) - 1), rng.standard_normal(len(degree))
    values, vectors = eigsh(matrix, count, which="LA", v0=start, tol=_TOLERANCE)
    return values[::-1], vectors[:, ::-1]


def spectral_groups(adjacency: sparse.csr_array, least: float, rng: np.random.Generator) -> Ints:
    """A group for each eigenvalue above `least`, by pivoted QR (Damle, Minden and Ying, 2019)."""
    values, vectors = eigenpairs(adjacency, _MOST_GROUPS, rng)
    vectors = vectors[:, : max(2, np.count_nonzero(values > least))]
    pivots = linalg.qr(vectors.T, pivoting=True, mode="r")[1][: vectors.shape[1]]
    return (vectors @ linalg.polar(vectors[pivots].T)[0]).argmax(axis=1)
