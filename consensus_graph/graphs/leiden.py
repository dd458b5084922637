"""The Leiden algorithm, in kernels that threads can run side by side.

V. A. Traag, L. Waltman and N. J. van Eck, "From Louvain to Leiden: guaranteeing well-connected
communities", Scientific Reports 9, 2019. Refinement here is greedy, where the paper's is random.

The objective is the weight inside communities, less `penalty` times the product of the sizes of each
pair there. With degrees for sizes, and the resolution over their sum for the penalty, it is modularity.

With igraph's `community_leiden`, one run on 100,000 nodes takes 3.6 times as long. It also holds the GIL
and a process-wide seed, and is under the GPL.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel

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
        starts = self.indptr.astype(np.int64)
        return np.add.reduceat(np.append(self.weight, 0), starts[:-1]) * (starts[:-1] < starts[1:])

    def to_sparse(self) -> sparse.csr_array:
        parts = self.weight.copy(), self.neighbours.astype(np.int64), self.indptr.astype(np.int64)
        return sparse.csr_array(parts, shape=(len(self.size),) * 2)

    def contract(self, groups: Ints) -> Links:
        """The graph of the groups, which are numbered without gaps."""
        n_groups, room = int(groups.max()) + 1, len(self.weight) + 1
        rows = np.zeros(n_groups + 1, np.uint64), np.empty(room, np.uint32)
        into = Links(*rows, np.empty(room), np.zeros(n_groups))
        scratch = _tallies(n_groups), np.zeros(n_groups + 1, np.int64), _slots(len(groups))
        _contract(self, groups.astype(np.uint32), into, *scratch)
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
    labels, n_vertices = labels.astype(np.uint32), len(labels)
    scratch = _tallies(n_vertices), _slots(3, n_vertices + 1), np.ones(n_vertices, bool)
    _move(links, labels, float(penalty), _visiting_order(n_vertices, rng), *scratch)
    return _close_gaps(labels, _slots(n_vertices))


def _refined(links: Links, labels: Ints, penalty: float, rng: np.random.Generator) -> Ints:
    """Connected parts of the communities, or those themselves if no two vertices join."""
    n_vertices = len(labels)
    parts = np.arange(n_vertices, dtype=np.uint32)
    scratch = _tallies(n_vertices), _slots(n_vertices + 1), np.ones(n_vertices, bool)
    _refine(links, labels, parts, float(penalty), _visiting_order(n_vertices, rng), *scratch)
    return labels if _close_gaps(parts, _slots(n_vertices))[-1] + 1 == n_vertices else parts


def _descend(links: Links, labels: Ints, penalty: float, rng: np.random.Generator, *, refines: bool) -> Ints:
    """Move vertices, contract the parts of their communities, and go on with the smaller graph."""
    vertex_of: Ints = np.arange(len(labels))
    while True:
        labels = moved(links, labels, penalty, rng)
        if labels[-1] + 1 == len(labels):
            return labels[vertex_of].astype(np.int64)
        parts = _refined(links, labels, penalty, rng) if refines else labels
        links, vertex_of = links.contract(parts), parts[vertex_of]
        of_part = np.empty(len(links.size), np.uint32)
        of_part[parts] = labels
        labels = of_part


def _tallies(n_groups: int) -> Floats:
    """For each group, the present vertex's weight to it beside its size, so that one read brings both."""
    return np.zeros((n_groups, 2))


def _slots(*shape: int) -> Ints:
    return np.zeros(shape, np.uint32)


def _visiting_order(n_vertices: int, rng: np.random.Generator) -> Ints:
    length = n_vertices // _MOST_RUNS + 1
    return _shuffle_runs(rng.random(n_vertices), np.arange(0, n_vertices, length), length, _slots(n_vertices))


@kernel
def _shuffle_runs(chance: Floats, starts: Ints, length: int, order: Ints) -> Ints:
    for run in range(len(starts)):
        other = int(chance[run * length] * (run + 1))
        starts[run], starts[other] = starts[other], starts[run]
    at = 0
    for start in starts:
        first = at
        for vertex in range(start, start + length if start + length < len(order) else len(order)):
            place = first + int(chance[vertex] * (at - first + 1))
            order[at] = order[place]
            order[place] = vertex
            at += 1
    return order


@kernel
def _move(
    links: Links,
    labels: Ints,
    penalty: float,
    queue: Ints,
    tallies: Floats,
    slots: Ints,
    is_queued: np.ndarray,
) -> None:
    """A vertex that moves puts the neighbours that it did not join back in the queue."""
    indptr, neighbours, weight, size = links
    n_vertices = len(size)
    count, unused, touched, n_unused = slots[0], slots[1], slots[2], 0
    for vertex in range(n_vertices):
        tallies[labels[vertex], _SIZE] += size[vertex]
        count[labels[vertex]] += 1
    for label in range(n_vertices):
        unused[n_unused] = label
        n_unused += count[label] == 0
    head, n_queued = 0, n_vertices
    while n_queued:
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
def _refine(
    links: Links,
    labels: Ints,
    parts: Ints,
    penalty: float,
    order: Ints,
    tallies: Floats,
    touched: Ints,
    is_alone: np.ndarray,
) -> None:
    """Within each community, vertices that are still alone join a neighbour's part. Parts are connected."""
    indptr, neighbours, weight, size = links
    for vertex in range(len(size)):
        tallies[vertex, _SIZE] = size[vertex]
    for vertex in order:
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


@kernel
def _close_gaps(labels: Ints, number: Ints) -> Ints:
    """Number the labels as they first appear, which keeps neighbours close in memory.

    The last label then shows whether all are distinct.
    """
    n_seen = 0
    for vertex in range(len(labels)):
        if number[labels[vertex]] == 0:
            n_seen += 1
            number[labels[vertex]] = n_seen
        labels[vertex] = number[labels[vertex]] - 1
    return labels


@kernel
def _contract(links: Links, groups: Ints, into: Links, tallies: Floats, ends: Ints, order: Ints) -> None:
    """The second column of `tallies` holds one more than the last group that had an edge to each."""
    indptr, neighbours, weight, size = links
    for group in groups:
        ends[group + 1] += 1
    for group in range(len(into.size)):
        ends[group + 1] += ends[group]
    for vertex in range(len(groups)):
        order[ends[groups[vertex]]] = vertex
        ends[groups[vertex]] += 1
    head = filled = 0
    for group in range(len(into.size)):
        start, tallies[group, 1] = filled, group + 1
        while head < ends[group]:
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
