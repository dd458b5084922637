"""K-means by angle, for the rows of an incidence matrix whose hyperedges have weights.

A row has one entry per member among hundreds of columns, so the dense loops of `euclidean` would not do.
"""

import numpy as np
from scipy import sparse

from ..hypergraph import Incidence
from ..support.arrays import Floats, Ints, ratio

# The share of the seeds that is drawn by the end of each round.
_ROUNDS = np.array([0.3, 0.6, 0.8, 1])


def spread_rows(
    incidence: Incidence, claim: Floats, weight: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """Seed rows, drawn by their `claim` in rounds that favour those unlike the seeds so far (k-means‖)."""
    matrix, weight = incidence.to_sparse(), _scaled(weight)
    length, likeness = np.sqrt(matrix.power(2) @ weight), np.zeros(len(claim))
    seeds = newest = np.empty(0, np.int64)
    for total in np.unique(np.ceil(_ROUNDS * min(count, len(claim))).astype(int)):
        if len(newest):
            cosine = ratio(incidence.best(directions(matrix[newest], weight))[1], length)
            likeness = np.clip(cosine, likeness, 1)
        priority = claim * ((1 - likeness) ** 4 + 1e-9) / rng.exponential(size=len(claim))
        priority[seeds] = -1
        newest = np.argsort(-priority)[: total - len(seeds)]
        seeds = np.append(seeds, newest)
    return seeds


def refined_centres(
    incidence: Incidence, mass: Floats, weight: Floats, seeds: Ints, n_steps: int
) -> sparse.csr_array:
    """The centres after some steps of k-means from the seed rows."""
    centres = incidence.take(seeds).to_sparse()
    for _ in range(n_steps):
        centres = incidence.count(nearest_centre(incidence, centres, weight), mass, len(seeds))
    return centres


def nearest_centre(incidence: Incidence, centres: sparse.csr_array, weight: Floats) -> Ints:
    """The centre at the smallest angle to each row, or -1 if all are at right angles."""
    best, score = incidence.best(directions(centres, weight))
    return np.where(score > 0, best, -1)


def directions(centres: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """The table whose product with a row is that row's length along each centre."""
    rows = np.repeat(np.arange(centres.shape[0]), np.diff(centres.indptr))
    table = centres.copy()
    table.data *= _scaled(weight)[centres.indices]
    table.data /= np.sqrt(np.bincount(rows, table.data * centres.data))[rows]
    return table


def _scaled(weight: Floats) -> Floats:
    """Weights within the range of single precision."""
    return np.maximum(weight / max(weight.max(), 1e-300), 1e-20)
