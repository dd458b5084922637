"""Spectral partitioning: the normalised cut, relaxed and rounded."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..graphs import FactoredGraph, WeightedGraph
from ..graphs.coarsening import weighted_subset
from ..graphs.spectrum import cluster_embedding, vertex_embedding
from ..hypergraph import Incidence
from ..kmeans.euclidean import KMeansFit, kmeans, spread_centres
from ..support.arrays import Floats, Ints, ratio, totals, unit_rows
from ..support.checks import check_count
from .base import Backend

_ROUNDED_ROWS = 8000
_SEEDING_STEPS = 4e8
# Where the two roundings are about level, the published one is nearer the truth.
_CLEAR_GAIN = 1.15


@dataclass(frozen=True, kw_only=True)
class Spectral(Backend):
    """Run k-means on the leading eigenvectors, with rows scaled to unit length.

    A factored graph is solved exactly on its hyperedges, in time linear in the samples. Past 8,000
    atoms, k-means is fitted to a weighted subset that covers every hyperedge. Unlike in the paper,
    k-means also runs on the unscaled rows of a factored graph, and wins if its clusters keep the
    hyperedges clearly more whole. That finds small classes beside a dominant one.

    Parameters
    ----------
    n_init : int
        The number of k-means starts. The first is at the most independent rows, which finds small
        clusters, and the rest are k-means++. The start with the best normalised cut is kept. Past
        about 150 clusters, k-means++ costs too much and is left out.

    References
    ----------
    A. Y. Ng, M. I. Jordan and Y. Weiss, "On spectral clustering: analysis and an algorithm", NIPS 2001.
    """

    name: ClassVar[str] = "spectral"
    n_init: int = 3

    def __post_init__(self) -> None:
        check_count("n_init", self.n_init)

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        side = graph.row_side()
        if isinstance(side, FactoredGraph):
            return graph.complete(self._split_factored(side, n_clusters, rng))
        points = vertex_embedding(side, n_clusters, rng)
        pivots = _independent_rows(points, n_clusters)
        return graph.complete(self._by_angle(points, side.vertex_weight, side.degrees, pivots, rng).labels)

    def _split_factored(self, graph: FactoredGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        table, pull = cluster_embedding(graph, n_clusters, rng), graph.weight * graph.volume
        size = max(_ROUNDED_ROWS, 20 * n_clusters)
        rows, factor = weighted_subset(graph.incidence, graph.vertex_weight, size, rng)
        subset = graph.incidence if len(rows) == graph.n_rows else graph.incidence.take(rows)
        strength, scale = subset.dot(pull), graph.scale[rows] * factor
        points, degrees = ratio(subset.dot(table), strength[:, None]), scale * strength
        pivots = _independent_rows(points, n_clusters)

        fit = self._by_angle(points, graph.vertex_weight[rows] * factor, degrees, pivots, rng)
        scores = unit_rows(fit.centres) @ table.T
        # The rows of a dominant class lie near the origin, where one wrong label turns them far round.
        by_distance = kmeans(points, degrees, points[pivots])
        if _wholeness(subset, scale, by_distance) > _CLEAR_GAIN * _wholeness(subset, scale, fit):
            fit = by_distance
            scores = fit.centres @ table.T - np.outer(np.square(fit.centres).sum(axis=1) / 2, pull)
        if subset is graph.incidence:
            return fit.labels
        return graph.incidence.best(scores / np.abs(scores).max())[0]

    def _by_angle(
        self, points: Floats, mass: Floats, degrees: Floats, pivots: Ints, rng: np.random.Generator
    ) -> KMeansFit:
        """k-means on the points' directions: of several starts, the one with the best normalised cut."""
        directions, n_clusters = unit_rows(points), len(pivots)

        def association(fit: KMeansFit) -> float:
            sums = np.array([np.bincount(fit.labels, degrees * axis) for axis in points.T])
            return float(ratio(np.square(sums).sum(axis=0), totals(fit.labels, degrees)).sum())

        starts = [directions[pivots]]
        n_further = min(self.n_init - 1, int(_SEEDING_STEPS / points.size / n_clusters))
        starts += [spread_centres(directions, mass, n_clusters, rng) for _ in range(n_further)]
        return max((kmeans(directions, mass, start) for start in starts), key=association)


def _wholeness(incidence: Incidence, mass: Floats, fit: KMeansFit) -> float:
    """The mean share of its rows' hyperedges that each cluster holds, summed, less 1 for chance."""
    counts = incidence.count(fit.labels, mass)
    cluster = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    held = counts.data**2 / totals(counts.indices, counts.data)[counts.indices]
    return float(ratio(totals(cluster, held), totals(cluster, counts.data)).sum()) - 1


def _independent_rows(points: Floats, n_rows: int) -> Ints:
    """The pivots of a QR factorisation (Damle, Minden and Ying, 2019)."""
    remaining, basis = np.einsum("ij,ij->i", points, points), np.zeros((n_rows, points.shape[1]))
    pivots = np.empty(n_rows, np.int64)
    for step in range(n_rows):
        pivots[step] = remaining.argmax()
        row = points[pivots[step]]
        basis[step] = unit_rows((row - basis.T @ (basis @ row))[None])
        remaining -= (points @ basis[step]) ** 2
        remaining[pivots[step]] = -np.inf
    return pivots
