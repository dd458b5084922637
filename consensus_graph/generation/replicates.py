"""Rows that are repeated measurements of one sample, and would otherwise be a tight cluster."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..hypergraph import indicator
from ..support.advice import option
from ..support.arrays import Floats, Ints
from ..support.blas import one_blas_thread
from ..support.checks import warn
from .gaussian import is_gaussian
from .neighbours import Neighbours, find_communities, nearest_others
from .subsets import FEWEST_SAMPLES
from .valleys import merge_shallow

_USUAL_REPLICATES, _MOST_REPLICATES, _N_PROBES = 4, 60, 200
# The next sample is this many times as far away as the last replicate.
_JUMP = 3.0
_N_NEIGHBORS, _MIN_DEPTH = 7, 0.75


def without_replicates(neighbours: Neighbours, rng: np.random.Generator) -> Neighbours:
    """The neighbours among the centres of tight groups, if there are many.

    Groups that are large enough to be clusters are taken for those, unless they form clusters in turn.
    """
    points = neighbours.subset.points
    sample = _samples(points) if len(points) >= 2 * FEWEST_SAMPLES else None
    if sample is None or sample.max() + 1 < FEWEST_SAMPLES:
        return neighbours
    centres = indicator(sample) @ points / np.bincount(sample)[:, None]
    coarse = Neighbours.among(centres, neighbours.ranked.shape[1], rng)
    links = coarse.links(_N_NEIGHBORS)
    with one_blas_thread():
        labels = find_communities(links, rng)
        labels = merge_shallow(coarse.for_valleys, links, labels, _MIN_DEPTH, coarse.caution)
        # Among so few points chance often opens a valley.
        has_clusters = labels.any() and not is_gaussian(coarse.for_valleys, rng, any_shape=True)
    if not has_clusters:
        if np.median(np.bincount(sample)[sample]) > _USUAL_REPLICATES:
            return neighbours
        warn(
            f"The rows form {len(centres):,} small, tight groups, each taken for replicates of one "
            "sample. If they are the clusters, pass " + option("n_clusters", len(centres)) + "."
        )
    return coarse


def _samples(points: Floats) -> Ints | None:
    """The tight group of each row, or None if most rows are in none."""
    probes = np.arange(0, len(points), 1 + len(points) // _N_PROBES)
    squares = nearest_others(points, _MOST_REPLICATES, probes)[1]
    is_last = squares[:, 1:] > _JUMP**2 * squares[:, :-1]
    if is_last.any(axis=1).mean() < 1 / 2:
        return None
    # A square, so ties reach only the root of the jump past the usual group's diameter.
    diameter = np.median((squares[:, :-1] * is_last).max(axis=1)[is_last.any(axis=1)])
    others, squares = nearest_others(points, _MOST_REPLICATES)
    rows, ranks = np.nonzero(squares <= _JUMP * diameter)
    ties = sparse.coo_array((np.ones(len(rows)), (rows, others[rows, ranks])), shape=(len(points),) * 2)
    return connected_components(ties, directed=False)[1]
