"""Improve a partition by moving single vertices."""

from functools import singledispatch

import numpy as np

from ..hypergraph import indicator
from ..kmeans.spherical import directions
from ..support.arrays import Floats, Ints, frozen, ratio, renumber, totals
from ..support.jit import kernel
from .base import WeightedGraph
from .factored import FactoredGraph

_MAX_PASSES = 15
_SETTLED_SHARE = 2e-4


def refine(graph: WeightedGraph, labels: Ints, imbalance: float | None = None) -> Ints:
    """Move each vertex to the group whose centre is at the smallest angle, with edges as inner products.

    No group is emptied. With `imbalance`, none grows past that excess over an equal share, or past
    the largest group if that is larger already.
    """
    labels, mass = renumber(labels).copy(), graph.vertex_weight
    load = totals(labels, mass)
    capacity = np.inf if imbalance is None else max(load.max(), (1 + imbalance) * load.mean())
    for _ in range(_MAX_PASSES):
        targets, gains = _best_moves(graph, labels)
        movers = np.flatnonzero((targets != labels) & (gains > 0))
        movers = movers[np.argsort(-gains[movers])]
        moved = _move(movers, targets, frozen(mass), capacity, labels, load, np.bincount(labels))
        if moved <= _SETTLED_SHARE * mass.sum():
            break
    return labels


@singledispatch
def _best_moves(graph: WeightedGraph, labels: Ints) -> tuple[Ints, Floats]:
    links = graph.to_sparse() @ indicator(labels).T
    scores = links.multiply(ratio(1, np.sqrt((indicator(labels) @ links).diagonal()))).tocsr()
    own = scores[np.arange(len(labels)), labels]
    return scores.argmax(axis=1), scores.max(axis=1).toarray().ravel() - own


@_best_moves.register
def _(graph: FactoredGraph, labels: Ints) -> tuple[Ints, Floats]:
    table = directions(graph.incidence.count(labels, graph.scale), graph.weight)
    targets, top = graph.incidence.best(table)
    return targets, top - graph.incidence.own(table, labels)


@kernel
def _move(
    movers: Ints, targets: Ints, mass: Floats, capacity: float, labels: Ints, load: Floats, counts: Ints
) -> float:
    """Make the moves that fit. One move makes room for another, so the list is read several times."""
    moved = 0.0
    for _ in range(20):
        before = moved
        for vertex in movers:
            source, target = labels[vertex], targets[vertex]
            if source != target and counts[source] > 1 and load[target] + mass[vertex] <= capacity:
                labels[vertex] = target
                load[source] -= mass[vertex]
                load[target] += mass[vertex]
                counts[source] -= 1
                counts[target] += 1
                moved += mass[vertex]
        if moved == before:
            break
    return moved
