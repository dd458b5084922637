"""Spectral partitioning: the normalised cut, relaxed and rounded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from typing import ClassVar, NamedTuple

import numpy as np

from ..graphs import FactoredGraph, WeightedGraph
from ..graphs.coarsening import weighted_subset
from ..graphs.spectrum import cluster_embedding, vertex_embedding
from ..kmeans.euclidean import KMeansFit, kmeans, spread_centres
from ..support.arrays import Floats, Ints, ratio, totals, unit_rows
from ..support.checks import check_count
from .base import Backend

_ROUNDED_ROWS = 8000
_SEEDING_STEPS = 4e8


@dataclass(frozen=True, kw_only=True)
class Spectral(Backend):
    """Run k-means on the leading eigenvectors, with rows scaled to unit length.

    A factored graph is solved exactly on its hyperedges, in time linear in the samples. Past 8,000
    atoms, k-means is fitted to a weighted subset that covers every hyperedge.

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
        points, mass, degrees, label_all = _embed(graph.row_side(), n_clusters, rng)
        return graph.complete(label_all(self._round(points, mass, degrees, n_clusters, rng)))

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


class _Embedding(NamedTuple):
    """Some rows as points, and the function that labels all rows by a fit to those."""

    points: Floats
    mass: Floats
    degrees: Floats
    label_all: Callable[[KMeansFit], Ints]


@singledispatch
def _embed(graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> _Embedding:
    points = vertex_embedding(graph, n_clusters, rng)
    return _Embedding(points, graph.vertex_weight, graph.degrees, lambda fit: fit.labels)


@_embed.register
def _(graph: FactoredGraph, n_clusters: int, rng: np.random.Generator) -> _Embedding:
    table = cluster_embedding(graph, n_clusters, rng)
    rows, factor = weighted_subset(
        graph.incidence, graph.vertex_weight, max(_ROUNDED_ROWS, 20 * n_clusters), rng
    )
    subset = graph.incidence if len(rows) == graph.n_rows else graph.incidence.take(rows)
    strength = subset.dot(graph.weight * graph.volume)

    def label_all(fit: KMeansFit) -> Ints:
        if subset is graph.incidence:
            return fit.labels
        scores = unit_rows(fit.centres) @ table.T
        return graph.incidence.best(scores / np.abs(scores).max())[0]

    mass, degrees = graph.vertex_weight[rows] * factor, graph.scale[rows] * factor * strength
    return _Embedding(ratio(subset.dot(table), strength[:, None]), mass, degrees, label_all)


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
