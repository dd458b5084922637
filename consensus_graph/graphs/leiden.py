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
from ..support.jit import kernel

# Vertices are visited in shuffled runs of this length, so that their edges are read from the cache.
_RUN = 256
# A gain below this share of a vertex's stake is rounding, and could make it move for ever.
_ROUNDING = 1e-10


class Links(NamedTuple):
    """A symmetric adjacency matrix in CSR form, and the size of each vertex. Loops are ignored."""

    indptr: Ints
    neighbours: Ints
    weight: Floats
    size: Floats

    @classmethod
    def of(cls, adjacency: sparse.csr_array, size: Floats) -> Links:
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
        return Links(*map(frozen, _contract(self, frozen(groups, np.uint32))))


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
    _move(links, labels, float(penalty), _visiting_order(rng.random(len(labels))))
    return _close_gaps(labels)


def _descend(links: Links, labels: Ints, penalty: float, rng: np.random.Generator, *, refines: bool) -> Ints:
    """Move vertices, contract the parts of their communities, and go on with the smaller graph."""
    vertex_of = np.arange(len(labels))
    while True:
        parts = labels = moved(links, labels, penalty, rng)
        if labels.max() + 1 == len(labels):
            return labels[vertex_of].astype(np.int64)
        if refines:
            order = _visiting_order(rng.random(len(labels)))
            parts = _close_gaps(_refine(links, labels, float(penalty), order))
            parts = labels if parts.max() + 1 == len(parts) else parts
        links, vertex_of = links.contract(parts), parts[vertex_of]
        of_part = np.empty(len(links.size), np.uint32)
        of_part[parts] = labels
        labels = of_part


@kernel
def _visiting_order(chance: Floats) -> Ints:
    n_vertices = len(chance)
    order = np.empty(n_vertices, np.uint32)
    n_runs = -(-n_vertices // _RUN)
    runs = np.arange(n_runs)
    for run in range(n_runs):
        other = int(chance[run * _RUN] * (run + 1))
        runs[run], runs[other] = runs[other], runs[run]
    at = 0
    for run in runs:
        first = at
        for vertex in range(run * _RUN, min(run * _RUN + _RUN, n_vertices)):
            place = first + int(chance[vertex] * (at - first + 1))
            order[at] = order[place]
            order[place] = vertex
            at += 1
    return order


@kernel
def _move(links: Links, labels: Ints, penalty: float, queue: Ints) -> None:
    """A vertex that moves puts the neighbours that it did not join back in the queue."""
    indptr, neighbours, weight, size = links
    n_vertices = len(size)
    total, count = np.zeros(n_vertices), np.zeros(n_vertices, np.int32)
    for vertex in range(n_vertices):
        total[labels[vertex]] += size[vertex]
        count[labels[vertex]] += 1
    unused, n_unused = np.empty(n_vertices, np.uint32), 0
    for label in range(n_vertices):
        unused[n_unused] = label
        n_unused += count[label] == 0
    link_to, touched = np.zeros(n_vertices), np.empty(n_vertices + 1, np.uint32)
    is_queued = np.ones(n_vertices, np.bool_)
    head, n_queued = 0, n_vertices
    while n_queued:
        vertex = queue[head]
        head, n_queued = head + 1 if head + 1 < n_vertices else 0, n_queued - 1
        is_queued[vertex], own, n_touched = False, labels[vertex], 0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            if neighbours[at] != vertex:
                label = labels[neighbours[at]]
                touched[n_touched] = label
                n_touched += link_to[label] == 0
                link_to[label] += weight[at]
        cost = penalty * size[vertex]
        best, top = own, link_to[own] - cost * (total[own] - size[vertex])
        top += _ROUNDING * (abs(link_to[own]) + cost * total[own])
        for slot in range(n_touched):
            label = touched[slot]
            gain = link_to[label] - cost * total[label]
            if gain > top:
                best, top = label, gain
        for slot in range(n_touched):
            link_to[touched[slot]] = 0.0
        if top < 0 and count[own] > 1:
            n_unused -= 1
            best = unused[n_unused]
        if best == own:
            continue
        labels[vertex] = best
        total[own] -= size[vertex]
        total[best] += size[vertex]
        count[own] -= 1
        count[best] += 1
        if count[own] == 0:
            unused[n_unused], n_unused, total[own] = own, n_unused + 1, 0.0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            other = neighbours[at]
            if not is_queued[other] and labels[other] != best:
                tail = head + n_queued
                queue[tail if tail < n_vertices else tail - n_vertices] = other
                is_queued[other], n_queued = True, n_queued + 1


@kernel
def _refine(links: Links, labels: Ints, penalty: float, order: Ints) -> Ints:
    """Within each community, vertices that are still alone join a neighbour's part. Parts are connected."""
    indptr, neighbours, weight, size = links
    n_vertices = len(size)
    parts, total = np.arange(n_vertices).astype(np.uint32), size.copy()
    link_to, touched = np.zeros(n_vertices), np.empty(n_vertices + 1, np.uint32)
    is_alone = np.ones(n_vertices, np.bool_)
    for vertex in order:
        if not is_alone[vertex]:
            continue
        n_touched = 0
        for at in range(indptr[vertex], indptr[vertex + 1]):
            other = neighbours[at]
            if labels[other] == labels[vertex] and other != vertex:
                touched[n_touched] = parts[other]
                n_touched += link_to[parts[other]] == 0
                link_to[parts[other]] += weight[at]
        best, top = vertex, 0.0
        for slot in range(n_touched):
            part = touched[slot]
            gain = link_to[part] - penalty * size[vertex] * total[part]
            link_to[part] = 0.0
            if gain > top:
                best, top = part, gain
        if best != vertex:
            parts[vertex], is_alone[best] = best, False
            total[best] += size[vertex]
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
def _contract(links: Links, groups: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    indptr, neighbours, weight, size = links
    n_groups = 0
    for group in groups:
        n_groups = max(n_groups, group + 1)
    first, following = np.full(n_groups, -1), np.empty(len(groups), np.int64)
    for vertex in range(len(groups) - 1, -1, -1):
        following[vertex], first[groups[vertex]] = first[groups[vertex]], vertex
    starts, total = np.zeros(n_groups + 1, np.uint64), np.zeros(n_groups)
    others, sums = np.empty(len(weight) + 1, np.uint32), np.empty(len(weight))
    link_to, last_seen_by, filled = np.zeros(n_groups), np.full(n_groups, -1, np.int32), 0
    for group in range(n_groups):
        vertex, start, last_seen_by[group] = first[group], filled, group
        while vertex >= 0:
            total[group] += size[vertex]
            for at in range(indptr[vertex], indptr[vertex + 1]):
                other = groups[neighbours[at]]
                others[filled] = other
                filled += last_seen_by[other] != group
                last_seen_by[other] = group
                link_to[other] += weight[at]
            vertex = following[vertex]
        for at in range(start, filled):
            sums[at], link_to[others[at]] = link_to[others[at]], 0.0
        starts[group + 1], link_to[group] = filled, 0.0
    return starts, others[:filled], sums[:filled], total
