"""Leiden as a base for features. docs/from-features.md gives the reasons for its steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..graphs import ExplicitGraph
from ..graphs.agglomeration import agglomerate
from ..graphs.leiden import Links
from ..partitioners import Leiden
from ..support.arrays import Floats, Ints, frozen, renumber, totals
from ..support.blas import one_blas_thread
from ..support.checks import check_count, check_positive
from ..support.jit import kernel
from .features import Features
from .gaussian import is_gaussian
from .islands import with_islands_apart
from .neighbours import Located, Neighbours, find_communities
from .subsets import RowSubset
from .valleys import merge_shallow, split_deep

N_NEIGHBORS = 15
# A group with a smaller share of the rows is rare, and the others are the bulk.
RARE = 0.01
# The resolution at which classes that show no valley are told apart. It falls with the cube of the caution,
# since in few dimensions a cloud is cheap to cut anywhere.
COARSE = 0.8

_N_ITERATIONS = 4
# Fewer rows pass for a Gaussian too easily to overrule a valley.
_ROWS_TO_OVERRULE = 30
# The quantile of the distances from its centre at which a cloud ends.
_EDGE = 0.999


class FittedLeiden(NamedTuple):
    """The `labels` of the subset, by which its rows vote on others."""

    neighbours: Neighbours
    labels: Ints

    def predict(self, rows: Features | Located) -> Ints:
        located = rows if isinstance(rows, Located) else self.neighbours.locate(rows)
        return _elected(self.labels, located.voters, located.say)


def fit_leiden(
    features: Features | Located,
    rng: np.random.Generator,
    *,
    n_clusters: int | None = None,
    resolution: float | None = None,
    n_neighbors: int = N_NEIGHBORS,
    min_depth: float | None = None,
    fallback_k: int | None = None,
) -> FittedLeiden:
    """Communities of the neighbour graph. With `min_depth`, those without a valley that deep are joined.

    If that leaves one cluster, it is divided into `fallback_k`. Without that, it is divided at a coarse
    resolution unless it is one cloud, and several clusters are each searched for a valley again.
    """
    if min_depth is not None:
        check_positive("min_depth", min_depth)
        if n_clusters is not None:
            raise ValueError("min_depth decides the number of clusters. Leave out one of the two.")
    check_count("n_neighbors", n_neighbors)
    if fallback_k is not None:
        check_count("fallback_k", fallback_k)
    # Making the partitioner checks the resolution.
    backend = Leiden(resolution=resolution, n_iterations=_N_ITERATIONS)
    if isinstance(features, Located):
        neighbours, links = features.neighbours, features.links(n_neighbors)
    else:
        neighbours = Neighbours.among(features, n_neighbors, rng)
        links = neighbours.links(n_neighbors)
    if n_clusters is None:
        labels = find_communities(links, rng, resolution or 1, _N_ITERATIONS)
    else:
        graph = ExplicitGraph(np.ones(len(links.size)), links.to_sparse())
        labels = backend.partition(graph, n_clusters, random_state=rng)
    if min_depth is not None:
        with one_blas_thread():
            joined = merge_shallow(neighbours.for_valleys, links, labels, min_depth, neighbours.caution)
            if fallback_k is None:
                labels = _settled(neighbours, links, labels, joined, min_depth, rng)
                labels = with_islands_apart(neighbours.subset.points, labels, neighbours.island)
            else:
                labels = joined if joined.any() else _coarsened(links.contract(labels), labels, 0, fallback_k)
    return FittedLeiden(neighbours, frozen(renumber(labels), np.int64))


def _settled(
    neighbours: Neighbours,
    links: Links,
    patches: Ints,
    joined: Ints,
    min_depth: float,
    rng: np.random.Generator,
) -> Ints:
    """Valleys decide, but chance opens some, and classes that overlap show none."""
    subset, caution = neighbours.for_valleys, neighbours.caution
    is_common = totals(joined, subset.weight) > RARE * subset.weight.sum()
    in_bulk = is_common[joined]
    is_whole = is_common.sum() == 1 and not _lies_outside(subset, joined, in_bulk)
    is_cloud = is_gaussian(subset._replace(weight=subset.weight * in_bulk), rng, any_shape=is_whole)
    if is_cloud and in_bulk.sum() >= _ROWS_TO_OVERRULE:
        # Its valleys are those of chance, unless they are very deep.
        classes = merge_shallow(subset, links, joined, 2 * min_depth, caution)[in_bulk]
    elif is_whole and not is_cloud:
        classes = _coarsened(links.contract(patches), patches[in_bulk], COARSE / caution**3, 2)
    else:
        return split_deep(subset, links, patches, joined, min_depth)
    labels = joined.astype(np.int64)
    labels[in_bulk] = labels.max() + 1 + classes
    return labels


def _lies_outside(subset: RowSubset, labels: Ints, in_bulk: NDArray[np.bool_]) -> bool:
    """Whether a rare group is a class beside the bulk, and not a knot of similar rows within it."""
    offsets = subset.points - np.average(subset.points, 0, subset.weight * in_bulk)
    squares = np.einsum("ij,ij->i", offsets, offsets)
    is_beyond = squares > np.quantile(squares[in_bulk], _EDGE)
    return bool((totals(labels, is_beyond - 0.5) > 0).any())


def _coarsened(between: Links, patch: Ints, resolution: float, fewest: int) -> Ints:
    """Join the patches of some rows as modularity would, but keep `fewest`, and two that are not rare."""
    used, patch = np.unique(patch, return_inverse=True)
    if len(used) <= max(fewest, 2):
        return patch
    size = between.size[used]
    merges = agglomerate(between.to_sparse()[used][:, used], size)
    n_apart = 1 + int((merges.similarity * size.sum() < resolution).sum())
    for n_classes in range(max(n_apart, fewest), len(used) + 1):
        classes = merges.cut(n_classes)
        if (totals(classes, size) > RARE * size.sum()).sum() > 1:
            break
    return classes[patch]


@kernel
def _elected(labels: Ints, voters: Ints, say: Floats) -> Ints:
    elected, votes = np.empty(len(voters), np.int32), np.zeros(labels.max() + 1)
    for row in range(len(voters)):
        best = labels[voters[row, 0]]
        for rank in range(voters.shape[1]):
            label = labels[voters[row, rank]]
            votes[label] += say[row, rank]
            best = label if votes[label] > votes[best] else best
        for rank in range(voters.shape[1]):
            votes[labels[voters[row, rank]]] = 0
        elected[row] = best
    return elected
