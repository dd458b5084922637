"""Leiden on features, through a graph of nearest neighbours. docs/from-features.md gives the reasons."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs import ExplicitGraph
from ..kmeans.nearest import nearest_landmarks
from ..partitioners import Leiden
from ..support.arrays import Floats, Ints, frozen, renumber, totals
from ..support.checks import check_count, check_positive
from ..support.jit import kernel
from .features import Features, dense_batches
from .subsets import RowSubset, draw_subset, unrounded
from .valleys import merge_shallow

# The share of a candidate's mean squared distance to its own neighbours that is taken off the distance to it.
HUB_CORRECTION = 0.75
N_NEIGHBORS = 15

_N_CANDIDATES = 60
_N_CLOSE = 10
_STEEPNESS, _WEAKEST = 2, 1e-3
# Up to so many points far from all others are outliers.
_MOST_OUTLIERS, _WEAK = 4, 0.1
_N_VOTERS = 7
_N_ITERATIONS = 4


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Rows, the `ranked` neighbours of each with the `strength` of its ties, and their local dimension."""

    subset: RowSubset
    ranked: Ints
    strength: Floats
    dimension: float

    @classmethod
    def among(cls, features: Features, n_neighbors: int, rng: np.random.Generator) -> Neighbours:
        """In many dimensions the central points are everyone's neighbours, which blurs the groups.

        So points in sparse places count as nearer, as in the local scaling of Conneau et al. (2018).
        """
        points, weight = draw_subset(features, rng)
        subset = RowSubset(frozen(unrounded(points, rng)), frozen(weight))
        others, squares = _nearest_others(subset.points, max(_N_CANDIDATES, 2 * n_neighbors))
        close = squares[:, :_N_CLOSE]
        sparseness = close.sum(axis=1) / _N_CLOSE
        order = np.argsort(squares - HUB_CORRECTION * sparseness[others], kind="stable")[:, :n_neighbors]
        ranked, lengths = np.take_along_axis(others, order, 1), np.take_along_axis(squares, order, 1)
        strength = _strength(lengths, squares.max(axis=1, initial=0)[ranked])
        return cls(subset, ranked, strength, _dimension(close))

    @cached_property
    def without_outliers(self) -> RowSubset:
        """A point with only weak ties weighs next to nothing, or one wild value would move a centre."""
        is_outlier = self.strength[:, _MOST_OUTLIERS - 1 : _MOST_OUTLIERS].sum(axis=1) < _WEAK
        return self.subset._replace(weight=frozen(self.subset.weight * np.where(is_outlier, 1e-30, 1)))

    def component_sizes(self, n_neighbors: int) -> Floats:
        """The rows in each group, other than of outliers, that at most weak ties connect to the rest."""
        components = connected_components(self.graph(n_neighbors) > _WEAK, directed=False)[1]
        return totals(components, self.subset.weight)[np.bincount(components) > _MOST_OUTLIERS]

    def graph(self, n_neighbors: int) -> sparse.csr_array:
        """The ties in both directions add up. A small table has fewer neighbours."""
        size = len(self.ranked)
        ends = self.ranked[:, : min(n_neighbors, max(size // 3, 1))]
        starts = np.arange(size + 1) * ends.shape[1]
        ties = self.strength[:, : ends.shape[1]].flatten(), ends.flatten(), starts
        directed = sparse.csr_array(ties, shape=(size, size)).sorted_indices()
        return directed + directed.T

    def communities(
        self,
        rng: np.random.Generator,
        n_neighbors: int,
        resolution: float | None,
        min_depth: float | None,
        n_clusters: int | None = None,
    ) -> FittedLeiden:
        adjacency = self.graph(n_neighbors)
        graph = ExplicitGraph(np.ones(adjacency.shape[0]), adjacency)
        backend = Leiden(resolution=resolution, n_iterations=_N_ITERATIONS)
        labels = backend.partition(graph, n_clusters, random_state=rng)
        if min_depth is not None:
            labels = merge_shallow(self.without_outliers, adjacency, labels, min_depth, self.dimension)
        return FittedLeiden(self, frozen(renumber(labels), np.int64))

    def locate(self, features: Features) -> Located:
        n_rows, points = features.shape[0], self.subset.points
        voters = np.empty((n_rows, min(_N_VOTERS, len(points))), np.int32)
        say = np.empty(voters.shape, np.float32)
        for rows, batch in dense_batches(features):
            voters[rows], squares = nearest_landmarks(batch, points, voters.shape[1])
            least = squares.min(axis=1, keepdims=True)
            say[rows] = np.divide(least, squares, out=np.ones_like(squares), where=squares > 0)
        return Located(features, self, frozen(voters), frozen(say))


class Located(NamedTuple):
    """Features and their nearest rows of the subset, whose `say` falls with the squared distance."""

    features: Features
    neighbours: Neighbours
    voters: Ints
    say: Floats


class FittedLeiden(NamedTuple):
    """A fitted clustering: the `labels` of the subset."""

    neighbours: Neighbours
    labels: Ints

    def predict(self, rows: Features | Located) -> Ints:
        located = rows if isinstance(rows, Located) else self.neighbours.locate(rows)
        return _elected(self.labels, located.voters, located.say)


def as_features(rows: Features | Located) -> Features:
    """For a member that has no use for the subset."""
    return rows.features if isinstance(rows, Located) else rows


def fit_leiden(
    features: Features | Located,
    rng: np.random.Generator,
    *,
    n_clusters: int | None = None,
    resolution: float | None = None,
    n_neighbors: int = N_NEIGHBORS,
    min_depth: float | None = None,
) -> FittedLeiden:
    """Communities of the neighbour graph. With `min_depth`, those without a valley that deep are joined."""
    if min_depth is not None:
        check_positive("min_depth", min_depth)
        if n_clusters is not None:
            raise ValueError("min_depth decides the number of clusters. Leave out one of the two.")
    check_count("n_neighbors", n_neighbors)
    if isinstance(features, Located):
        neighbours = features.neighbours
    else:
        neighbours = Neighbours.among(features, n_neighbors, rng)
    return neighbours.communities(rng, n_neighbors, resolution, min_depth, n_clusters)


def _nearest_others(points: Floats, count: int) -> tuple[Ints, Floats]:
    nearest, squares = nearest_landmarks(points, points, min(count + 1, len(points)))
    is_self = nearest == np.arange(len(points))[:, None]
    # Among many equal points, a point's own copy may be missing from its list.
    is_self[:, -1] |= ~is_self.any(axis=1)
    shape = len(points), nearest.shape[1] - 1
    return nearest[~is_self].reshape(shape), squares[~is_self].reshape(shape)


def _strength(squares: Floats, reach: Floats) -> Floats:
    """1 within the `reach` of the neighbour's own candidates, and falling steeply beyond.

    A small distant group has to name neighbours outside itself, and would otherwise be joined to them.
    """
    share = np.divide(reach, squares, out=np.ones_like(squares), where=squares > reach)
    return np.maximum(share**_STEEPNESS, _WEAKEST)


def _dimension(squares: Floats) -> float:
    """Levina and Bickel's estimate (2004), from how fast the distances to the closest points grow."""
    shares = squares[:, :-1] / np.maximum(squares[:, -1:], 1e-300)
    logs = np.log(shares[shares > 0])
    return max(-2 * len(logs) / min(logs.sum(), -1e-9), 1.0)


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
