"""The graph of nearest neighbours among the rows of a table of features."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs.leiden import Links, leiden
from ..kmeans.euclidean import kmeans
from ..kmeans.nearest import nearest_landmarks
from ..support.arrays import Floats, Ints, frozen, ratio, totals
from .features import Features, dense_batches
from .islands import SMALLEST, find_islands
from .subsets import RowSubset, draw_subset, without_equal_rows

# The share of a candidate's mean squared distance to its own neighbours that is taken off the distance to it.
HUB_CORRECTION = 0.75
CAUTION = 3.0

_N_CANDIDATES = 60
_N_CLOSE = 10
_STEEPNESS, _WEAKEST = 2, 1e-3
# Up to so many points far from all others are outliers.
_MOST_OUTLIERS, _WEAK = 4, 0.1
_N_VOTERS = 7
# The pivots number the square of the subset's rows over this: 25 at most.
_ROWS_FOR_PIVOTS, _KMEANS_STEPS = 3000, 5
_MOST_AXES = 50


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Rows, the `ranked` neighbours of each with the `strength` of its ties, and each row's `island`."""

    subset: RowSubset
    ranked: Ints
    strength: Floats
    island: Ints
    dimension: float

    @classmethod
    def among(cls, features: Features, n_neighbors: int, rng: np.random.Generator) -> Neighbours:
        """In many dimensions the central points are everyone's neighbours, which blurs the groups.

        So points in sparse places count as nearer, as in the local scaling of Conneau et al. (2018).
        """
        subset = without_equal_rows(draw_subset(features, rng), rng)
        others, squares = nearest_others(subset.points, max(_N_CANDIDATES, 2 * n_neighbors))
        close = squares[:, :_N_CLOSE]
        sparseness = close.sum(axis=1) / _N_CLOSE
        order = np.argsort(squares - HUB_CORRECTION * sparseness[others], kind="stable")[:, :n_neighbors]
        ranked, lengths = np.take_along_axis(others, order, 1), np.take_along_axis(squares, order, 1)
        strength = _strength(lengths, squares.max(axis=1, initial=0)[ranked])
        island = find_islands(others, squares, _dimension(squares[:, : SMALLEST - 1]))
        return cls(subset, ranked, strength, island, _dimension(close))

    @property
    def caution(self) -> float:
        """How much deeper and wider a valley must be in few dimensions, where Leiden finds chance gaps."""
        return 1 + CAUTION / self.dimension

    @cached_property
    def for_valleys(self) -> RowSubset:
        """The subset about its median, on few enough axes to invert a covariance.

        A point with only weak ties weighs next to nothing, or one wild value would move a centre.
        """
        is_outlier = self.strength[:, _MOST_OUTLIERS - 1 : _MOST_OUTLIERS].sum(axis=1) < _WEAK
        points, weight = self.subset
        points = points - np.median(points[:: 1 + len(points) // 64], axis=0)
        if points.shape[1] > _MOST_AXES:
            axes = np.linalg.svd(points[:: 1 + len(points) // 1000], full_matrices=False)[2]
            points = points @ axes[:_MOST_AXES].T
        return RowSubset(points, weight * np.where(is_outlier, 1e-30, 1))

    def component_sizes(self, n_neighbors: int) -> Floats:
        """The rows in each group, other than of outliers, that at most weak ties connect to the rest."""
        components = connected_components(self._graph(n_neighbors) > _WEAK, directed=False)[1]
        return totals(components, self.subset.weight)[np.bincount(components) > _MOST_OUTLIERS]

    def links(self, n_neighbors: int) -> Links:
        return Links.by_degree(self._graph(n_neighbors))

    def _graph(self, n_neighbors: int) -> sparse.csr_array:
        """The ties in both directions add up. A small table has fewer neighbours."""
        size = len(self.ranked)
        ends = self.ranked[:, : min(n_neighbors, max(size // 3, 1))]
        starts = np.arange(size + 1) * ends.shape[1]
        ties = self.strength[:, : ends.shape[1]].flatten(), ends.flatten(), starts
        directed = sparse.csr_array(ties, shape=(size, size)).sorted_indices()
        return directed + directed.T

    def locate(self, features: Features) -> Located:
        """Each row's voters, among the candidates of its nearest pivot."""
        n_rows, points = features.shape[0], self.subset.points
        voters = np.empty((n_rows, min(_N_VOTERS, len(points))), np.int32)
        say = np.empty(voters.shape, np.float32)
        for rows, batch in dense_batches(features):
            pivots, candidates = self._pivots
            pivot = nearest_landmarks(batch, pivots, 1)[0][:, 0]
            for each in np.unique(pivot):
                own, near = np.flatnonzero(pivot == each), candidates[each]
                nearest, squares = nearest_landmarks(batch[own], points[near], voters.shape[1])
                least = squares.min(axis=1, keepdims=True)
                voters[rows.start + own], say[rows.start + own] = near[nearest], ratio(least, squares, 1)
        return Located(features, self, frozen(voters), frozen(say), {})

    @cached_property
    def _pivots(self) -> tuple[Floats, list[Ints]]:
        """Centres of k-means, and for each the points that are nearest to it, with their neighbours.

        Searching only those is several times as fast, and misses few voters. A small subset has one pivot.
        """
        points, n_pivots = self.subset.points, (len(self.ranked) // _ROWS_FOR_PIVOTS) ** 2
        if n_pivots < 2:
            return points[:1], [np.arange(len(points))]
        origin = np.median(points, axis=0)
        starts = points[:: len(points) // n_pivots] - origin
        pivots = origin + kmeans(points - origin, np.ones(len(points)), starts, _KMEANS_STEPS).centres
        pivot = nearest_landmarks(points, pivots, 1)[0][:, 0]
        closest = nearest_landmarks(pivots, points, _N_VOTERS)[0]
        tied = np.column_stack([np.arange(len(points)), self.ranked])
        return pivots, [np.union1d(tied[pivot == each], near) for each, near in enumerate(closest)]


class Located(NamedTuple):
    """Features and their nearest rows of the subset, whose `say` falls with the squared distance."""

    features: Features
    neighbours: Neighbours
    voters: Ints
    say: Floats
    graphs: dict[int, Links]

    def links(self, n_neighbors: int) -> Links:
        """The graph, which is made once for all the members with that many neighbours."""
        if n_neighbors not in self.graphs:
            self.graphs[n_neighbors] = self.neighbours.links(n_neighbors)
        return self.graphs[n_neighbors]


def as_features(rows: Features | Located) -> Features:
    """For a member that has no use for the subset."""
    return rows.features if isinstance(rows, Located) else rows


def find_communities(
    links: Links, rng: np.random.Generator, resolution: float = 1, n_iterations: int = 2
) -> Ints:
    """Leiden for modularity."""
    return leiden(links, resolution / (links.size.sum() or 1), rng, n_iterations)


def nearest_others(points: Floats, count: int, rows: Ints | None = None) -> tuple[Ints, Floats]:
    """The nearest points to each of the `rows`, by default all, and the squared distances to them."""
    rows = np.arange(len(points)) if rows is None else rows
    nearest, squares = nearest_landmarks(points[rows], points, min(count + 1, len(points)))
    is_self = nearest == rows[:, None]
    # Among many equal points, a point's own copy may be missing from its list.
    is_self[:, -1] |= ~is_self.any(axis=1)
    shape = len(rows), nearest.shape[1] - 1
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
