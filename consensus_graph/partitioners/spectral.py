"""Spectral partitioning: the normalised cut, relaxed and rounded."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..graphs import FactoredGraph, WeightedGraph
from ..graphs.coarsening import coreset
from ..graphs.spectrum import cluster_embedding, vertex_embedding
from ..support.arrays import Floats, Ints, ratio, totals, unit_rows
from ..support.checks import check_count
from ..support.kmeans import KMeansFit, kmeans, spread_centres
from .base import Backend

_ROUNDED_ROWS = 8000
_SEEDING_STEPS = 4e8


@dataclass(frozen=True, kw_only=True)
class Spectral(Backend):
    """Run k-means on the leading eigenvectors, with rows scaled to unit length.

    A factored graph is solved exactly on its clusters, in time linear in the samples. Past 8,000
    atoms, k-means is fitted to a weighted subset that covers every cluster.

    Parameters
    ----------
    n_init : int
        The number of k-means starts. The first is at the most independent rows, which finds small
        clusters, and the rest are k-means++. The start with the best normalised cut is kept. Past
        about 150 clusters, k-means++ costs too much and is left out.
    """

    name: ClassVar[str] = "spectral"
    n_init: int = 3

    def __post_init__(self) -> None:
        check_count("n_init", self.n_init)

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        side = graph.row_side()
        if not isinstance(side, FactoredGraph):
            points = vertex_embedding(side, n_clusters, rng)
            return self._round(points, side.vertex_weight, side.degrees, n_clusters, rng).labels

        table = cluster_embedding(side, n_clusters, rng)
        rows, factor = coreset(side.incidence, side.vertex_weight, max(_ROUNDED_ROWS, 20 * n_clusters), rng)
        core = side.incidence if len(rows) == side.n_rows else side.incidence.take(rows)
        strength = core.dot(side.weight * side.volume)
        points = ratio(core.dot(table), strength[:, None])
        fit = self._round(
            points, side.vertex_weight[rows] * factor, side.scale[rows] * factor * strength, n_clusters, rng
        )
        if core is side.incidence:
            return graph.complete(fit.labels)
        scores = unit_rows(fit.centres) @ table.T
        return graph.complete(side.incidence.best(scores / np.abs(scores).max())[0])

    def _round(
        self, points: Floats, mass: Floats, degrees: Floats, n_clusters: int, rng: np.random.Generator
    ) -> KMeansFit:
        directions = unit_rows(points)

        def association(fit: KMeansFit) -> float:
            sums = np.array([np.bincount(fit.labels, degrees * axis) for axis in points.T])
            return float(ratio(np.square(sums).sum(axis=0), totals(fit.labels, degrees)).sum())

        starts = [directions[_independent_rows(points, n_clusters)]]
        n_further = min(self.n_init - 1, int(_SEEDING_STEPS / points.size / n_clusters))
        starts += [spread_centres(directions, mass, n_clusters, rng) for _ in range(n_further)]
        return max((kmeans(directions, mass, start) for start in starts), key=association)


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
