"""Shrink a factored graph by grouping similar rows."""

from functools import singledispatch

import numpy as np

from ..hypergraph import Incidence
from ..kmeans.spherical import nearest_centre, refined_centres, spread_rows
from ..support.arrays import Floats, Ints, ratio, renumber
from ..support.sampling import WeightedRows, chances, draw
from .base import WeightedGraph
from .factored import IncidenceGraph

_ROWS_PER_GROUP = 24
_KMEANS_STEPS = 3
# Grouping compares every incidence with every group; this many comparisons take about a second.
_GROUPING_STEPS = 6e9


def importance(incidence: Incidence, mass: Floats) -> Floats:
    """Each row's claim to be sampled: half by its mass, half by its share in its hyperedges.

    A hyperedge of ten then has as much claim as one of a million, so no small group is overlooked.
    """
    size = incidence.transposed_dot(mass)
    # A hyperedge of one sample joins nothing, and earns no claim.
    share = mass * incidence.dot(ratio(np.maximum(size - mass.min(), 0), size**2))
    return (mass / mass.sum() + (share / share.sum() if share.any() else mass / mass.sum())) / 2


def weighted_subset(incidence: Incidence, mass: Floats, size: int, rng: np.random.Generator) -> WeightedRows:
    """About `size` rows drawn by `importance`, whose weighted sums estimate those of all rows."""
    if incidence.n_rows <= size:
        return WeightedRows(np.arange(incidence.n_rows), np.ones(incidence.n_rows))
    return draw(chances(importance(incidence, mass), size), rng)


@singledispatch
def coarsened(
    graph: WeightedGraph, wanted: int, least: int, rng: np.random.Generator
) -> tuple[WeightedGraph, Ints | None]:
    """The graph with its rows merged, and each row's group. One held as edges stays as it is.

    There are about `wanted` groups, or as many as can be afforded, but `least` in any case.
    """
    return graph, None


@coarsened.register
def _(graph: IncidenceGraph, wanted: int, least: int, rng: np.random.Generator) -> tuple[WeightedGraph, Ints]:
    affordable = int(max(256, _GROUPING_STEPS / graph.n_entries))
    groups = similar_groups(graph, min(max(min(affordable, wanted), least), graph.n_rows), rng)
    return graph.merge_rows(groups), groups


def similar_groups(graph: IncidenceGraph, n_groups: int, rng: np.random.Generator) -> Ints:
    """Put each row into one of about `n_groups` groups, by spherical k-means on its hyperedges.

    The centres are fitted to a weighted subset. Rows that share no hyperedge with any centre form groups of
    their own, so that nothing is merged with what it does not resemble.
    """
    incidence, mass = graph.incidence, graph.vertex_weight[: graph.n_rows]
    rows, factor = weighted_subset(incidence, mass, _ROWS_PER_GROUP * n_groups, rng)
    subset = incidence.take(rows)
    seeds = spread_rows(subset, importance(subset, mass[rows] * factor), graph.weight, n_groups, rng)
    centres = refined_centres(subset, graph.scale[rows] * factor, graph.weight, seeds, _KMEANS_STEPS)
    groups = nearest_centre(incidence, centres, graph.weight)
    if len(unlike := np.flatnonzero(groups < 0)):
        pattern = incidence.take(unlike).to_sparse().astype(bool)
        groups[unlike] = n_groups + pattern.multiply(graph.volume).tocsr().argmax(axis=1)
    return renumber(groups)
