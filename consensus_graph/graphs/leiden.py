"""The Leiden algorithm, in kernels that threads can run side by side.

V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing well-connected
communities", Scientific Reports 9, 2019. Refinement here is greedy, where the paper's is random.

The objective is the weight inside communities, less `penalty` times the product of the sizes of each
pair there. With degrees for sizes, and the resolution over their sum for the penalty, it is modularity.

igraph's version holds the GIL and a process-wide seed, is under the GPL, and takes three times as long.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import inlined, kernel
from ..support.prefetch import prefetch

# Vertices are visited in shuffled runs, so that the edges of a large graph are read from the cache.
_MOST_RUNS = 4096
# A gain below this share of a vertex's stake is rounding, and could make it move for ever.
_ROUNDING = 1e-10
_LINK, _SIZE = 0, 1


class Links(NamedTuple):
    """A symmetric adjacency matrix in CSR form, without loops, and the size of each vertex."""

    indptr: Ints
    neighbours: Ints
    weight: Floats
    size: Floats

    @classmethod
    def of(cls, adjacency: sparse.csr_array, size: Floats) -> Links:
        # SciPy sorts a matrix in place when it likes, which would part shared weights from their edges.
        adjacency = adjacency if adjacency.has_sorted_indices else adjacency.sorted_indices()
        rows = frozen(adjacency.indptr, np.uint64), frozen(adjacency.indices, np.uint32)
        return cls(*rows, frozen(adjacency.data, float), frozen(size, float))

    @classmethod
    def by_degree(cls, adjacency: sparse.csr_array) -> Links:
        """With degrees for sizes, as in modularity."""
        return cls.of(adjacency, adjacency @ np.ones(adjacency.shape[0]))

    @property
    def outer(self) -> Floats:
        """Each vertex's summed edges, which after `contract` are those to other groups."""
        return self.to_sparse() @ np.ones(len(self.size))

    def to_sparse(self) -> sparse.csr_array:
        parts = self.weight.copy(), self.neighbours.astype(np.int64), self.indptr.astype(np.int64)
        return sparse.csr_array(parts, shape=(len(self.size),) * 2)

    def contract(self, groups: Ints) -> Links:
        """The graph of the groups, which are numbered without gaps."""
        n_groups, room = int(groups.max()) + 1, len(self.weight) + 1
        rows = np.zeros(n_groups + 1, np.uint64), np.empty(room, np.uint32)
        into = Links(*rows, np.empty(room), np.zeros(n_groups))
        _contract(self, groups.astype(np.uint32), into, _tallies(n_groups))
        indptr, neighbours, weight, size = map(frozen, into)
        return Links(indptr, neighbours[: indptr[-1]], weight[: indptr[-1]], size)


def leiden(links: Links, penalty: float, rng: np.random.Generator, n_iterations: int = 2) -> Ints:
    """Communities numbered from 0. Each iteration begins with those of the last."""
    labels: Ints = np.arange(len(links.size))
    for _ in range(n_iterations):
        labels = _descend(links, labels, penalty, rng, refines=True)
    return labels


def louvain(links: Links, penalty: float, rng: np.random.Generator) -> Ints:
    """The same without refinement (Blondel, Guillaume, Lambiotte and Lefebvre, 2008)."""
    return _descend(links, np.arange(len(links.size)), penalty, rng, refines=False)


def moved(links: Links, labels: Ints, penalty: float, rng: np.random.Generator) -> Ints:
    """The labels after single vertices have moved to their best communities, numbered without gaps."""
    labels = labels.astype(np.uint32)
    _move(links, labels, float(penalty), _visiting_order(rng.random(len(labels))), _tallies(len(labels)))
    return _close_gaps(labels)


def _descend(links: Links, labels: Ints, penalty: float, rng: np.random.Generator, *, refines: bool) -> Ints:
    """Move vertices, contract the parts of their communities, and go on with the smaller graph."""
    vertex_of: Ints = np.arange(len(labels))
    while True:
        parts = labels = moved(links, labels, penalty, rng)
        if labels.max() + 1 == len(labels):
            return labels[vertex_of].astype(np.int64)
        if refines:
            order = _visiting_order(rng.random(len(labels)))
            parts = _close_gaps(_refine(links, labels, float(penalty), order, _tallies(len(labels))))
            parts = labels if parts.max() + 1 == len(parts) else parts
        links, vertex_of = links.contract(parts), parts[vertex_of]
        of_part = np.empty(len(links.size), np.uint32)
        of_part[parts] = labels
        labels = of_part


def _tallies(n_groups: int) -> Floats:
    """For each group, the present vertex's weight to it beside its size, so that one read brings both."""
    return np.zeros((n_groups, 2))


@kernel
def _visiting_order(chance: Floats) -> Ints:
    n_vertices = len(chance)
    order = np.empty(n_vertices, np.uint32)
    length = n_vertices // _MOST_RUNS + 1
    starts = np.arange(0, n_vertices, length)
    for run in range(len(starts)):
        other = int(chance[run * length] * (run + 1))
        starts[run], starts[other] = starts[other], starts[run]
    at = 0
    for start in starts:
        first = at
        for vertex in range(int(start), min(int(start) + length, n_vertices)):
            place = first + int(chance[vertex] * (at - first + 1))
            order[at] = order[place]
            order[place] = vertex
            at += 1
    return order


@inlined
def _look_ahead(
    indptr: Ints, neighbours: Ints, weight: Floats, queue: Ints, head: int, labels: Ints, tallies: Floats
) -> None:
    """Load, in stages, what the next vertices will read. A run on a million takes 40% less time for it."""
    if head + 12 < len(queue):
        prefetch(indptr, queue[head + 12])
        row = indptr[queue[head + 8]]
        prefetch(neighbours, row)
        prefetch(weight, row)
        prefetch(weight, row + np.uint64(8))
        for at in range(indptr[queue[head + 4]], indptr[queue[head + 4] + 1]):
            prefetch(labels, neighbours[at])
        for at in range(indptr[queue[head + 2]], indptr[queue[head + 2] + 1]):
            prefetch(tallies, 2 * np.int64(labels[neighbours[at]]))


@kernel
def _move(links: Links, labels: Ints, penalty: float, queue: Ints, tallies: Floats) -> None:
    """A vertex that moves puts the neighbours that it did not join back in the queue."""
    indptr, neighbours, weight, size = links
    n_vertices = len(size)
    count, unused, n_unused = np.zeros(n_vertices, np.int32), np.empty(n_vertices, np.uint32), 0
    for vertex in range(n_vertices):
        tallies[labels[vertex], _SIZE] += size[vertex]
        count[labels[vertex]] += 1
    for label in range(n_vertices):
        unused[n_unused] = label
        n_unused += count[label] == 0
    touched, is_queued = np.empty(n_vertices + 1, np.uint32), np.ones(n_vertices, np.bool_)
    head, n_queued = 0, n_vertices
    while n_queued:
        _look_ahead(indptr, neighbours, weight, queue, head, labels, tallies)
        vertex = queue[head]
        head, n_queued = head + 1 if head + 1 < n_vertices else 0, n_queued - 1
        is_queued[vertex], own, n_touched = False, labels[vertex], 0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            touched[n_touched] = label = labels[neighbours[at]]
            n_touched += tallies[label, _LINK] == 0
            tallies[label, _LINK] += weight[at]
        cost, stake = penalty * size[vertex], tallies[own, _LINK]
        best, top = own, stake - cost * (tallies[own, _SIZE] - size[vertex])
        top += _ROUNDING * (stake + cost * tallies[own, _SIZE])
        for slot in range(n_touched):
            label = touched[slot]
            gain, tallies[label, _LINK] = tallies[label, _LINK] - cost * tallies[label, _SIZE], 0.0
            if gain > top:
                best, top = label, gain
        if top < 0 and count[own] > 1:
            n_unused -= 1
            best = unused[n_unused]
        if best == own:
            continue
        labels[vertex] = best
        tallies[own, _SIZE] -= size[vertex]
        tallies[best, _SIZE] += size[vertex]
        count[own] -= 1
        count[best] += 1
        if count[own] == 0:
            unused[n_unused], n_unused, tallies[own, _SIZE] = own, n_unused + 1, 0.0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            other = neighbours[at]
            if not is_queued[other] and labels[other] != best:
                tail = head + n_queued
                queue[tail if tail < n_vertices else tail - n_vertices] = other
                is_queued[other], n_queued = True, n_queued + 1


@kernel
def _refine(links: Links, labels: Ints, penalty: float, order: Ints, tallies: Floats) -> Ints:
    """Within each community, vertices that are still alone join a neighbour's part. Parts are connected."""
    indptr, neighbours, weight, size = links
    parts, touched = np.empty(len(size), np.uint32), np.empty(len(size) + 1, np.uint32)
    is_alone = np.ones(len(size), np.bool_)
    for vertex in range(len(size)):
        parts[vertex], tallies[vertex, _SIZE] = vertex, size[vertex]
    for head, vertex in enumerate(order):
        _look_ahead(indptr, neighbours, weight, order, head, labels, tallies)
        if not is_alone[vertex]:
            continue
        n_touched = 0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            if labels[neighbours[at]] == labels[vertex]:
                touched[n_touched] = part = parts[neighbours[at]]
                n_touched += tallies[part, _LINK] == 0
                tallies[part, _LINK] += weight[at]
        best, top, cost = vertex, 0.0, penalty * size[vertex]
        for slot in range(n_touched):
            part = touched[slot]
            gain, tallies[part, _LINK] = tallies[part, _LINK] - cost * tallies[part, _SIZE], 0.0
            if gain > top:
                best, top = part, gain
        if best != vertex:
            parts[vertex], is_alone[best] = best, False
            tallies[best, _SIZE] += size[vertex]
    return parts


@kernel
def _close_gaps(labels: Ints) -> Ints:
    """Number the labels as they first appear, which keeps neighbours close in memory."""
    number, n_seen = np.zeros(len(labels), np.uint32), 0
    for vertex in range(len(labels)):
        if number[labels[vertex]] == 0:
            n_seen += 1
            number[labels[vertex]] = n_seen
        labels[vertex] = number[labels[vertex]] - 1
    return labels


@kernel
def _contract(links: Links, groups: Ints, into: Links, tallies: Floats) -> None:
    """The second column of `tallies` holds one more than the last group that had an edge to each."""
    indptr, neighbours, weight, size = links
    ends, order = np.zeros(len(into.size) + 1, np.int64), np.empty(len(groups), np.uint32)
    for group in groups:
        ends[group + 1] += 1
    for group in range(len(into.size)):
        ends[group + 1] += ends[group]
    for vertex, group in enumerate(groups):
        order[ends[group]] = vertex
        ends[group] += 1
    head = filled = 0
    for group in range(len(into.size)):
        start, tallies[group, 1] = filled, group + 1
        while head < ends[group]:
            _look_ahead(indptr, neighbours, weight, order, head, groups, tallies)
            vertex, head = order[head], head + 1
            into.size[group] += size[vertex]
            for at in range(indptr[vertex], indptr[vertex + 1]):
                into.neighbours[filled] = other = groups[neighbours[at]]
                filled += tallies[other, 1] != group + 1
                tallies[other, 1] = group + 1
                tallies[other, _LINK] += weight[at]
        for at in range(start, filled):
            into.weight[at], tallies[into.neighbours[at], _LINK] = tallies[into.neighbours[at], _LINK], 0.0
        into.indptr[group + 1], tallies[group, _LINK] = filled, 0.0
