"""The nearest-neighbour chain: follow each group to its most similar one, and merge mutual pairs."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints
from ..support.jit import kernel

LINKAGES = ("average", "single", "complete")


class _Edges(NamedTuple):
    """A CSR matrix whose rows shrink, so each has its own `end`."""

    start: Ints
    end: Ints
    neighbour: Ints
    link: Floats


# A group goes by one of its vertices. Its vertices, and the rows that hold its edges, form linked lists.
_GROUP = np.dtype(
    [(name, np.int64) for name in ("next_vertex", "last_vertex", "next_row", "size")]
    + [("ceiling", float), ("in_chain", bool), ("is_final", bool)],
    align=True,
)
_STEP = np.dtype([("group", np.int64), ("partner", np.int64), ("similarity", float)])


def merge_neighbours(
    adjacency: sparse.csr_array, mass: Floats, linkage: str, within: Ints | None
) -> tuple[Ints, Ints, Floats, Ints, Floats]:
    """The two vertices and the similarity of each merge, highest first; the groups left; and their masses."""
    size, mass, lengths = len(mass), mass.astype(float), np.diff(adjacency.indptr)
    starts = adjacency.indptr.astype(np.int64)
    edges = _Edges(
        starts, starts[1:].copy(), adjacency.indices.astype(np.uint32), adjacency.data.astype(float)
    )
    if within is not None and within.any():
        edges.link[np.repeat(within, lengths) != within[edges.neighbour]] = 0
    if linkage != "average":
        edges.link[:] /= np.repeat(mass, lengths) * mass[edges.neighbour]
    # Complete linkage counts the pairs behind each link, since a missing edge makes it 0.
    pairs = np.ones(adjacency.nnz) if linkage == "complete" else None

    groups, chain, merges = np.zeros(size, _GROUP), np.zeros(size, _STEP), np.zeros(size, _STEP)
    groups["next_vertex"] = groups["next_row"] = -1
    groups["last_vertex"], groups["size"], groups["ceiling"] = np.arange(size), 1, np.inf
    scratch = np.zeros((2, size)), np.empty(size + 1, np.uint64)
    count = _chain(edges, pairs, linkage == "average", mass, np.arange(size), groups, chain, merges, *scratch)
    merges = merges[np.argsort(-merges["similarity"][:count], kind="stable")]
    return merges["group"], merges["partner"], merges["similarity"], np.flatnonzero(groups["is_final"]), mass


@kernel
def _chain(
    edges: _Edges,
    pairs: Floats | None,
    is_average: bool,
    mass: Floats,
    group_of: Ints,
    groups: np.ndarray,
    chain: np.ndarray,
    merges: np.ndarray,
    sums: Floats,
    touched: Ints,
) -> int:
    """Fill `merges`, and count them. A group's edges are summed by neighbour whenever they are read."""
    starts, ends, neighbours, links = edges
    n_merges = depth = start = 0
    while start < len(mass):
        if depth == 0:
            if groups[group_of[start]].is_final:
                start += 1
                continue
            chain[0].group, depth = group_of[start], 1
        group = chain[depth - 1].group
        own = groups[group]
        own.in_chain = True

        n_touched, row = 0, group
        while row >= 0:
            for at in range(np.uint64(starts[row]), np.uint64(ends[row])):
                other, link = np.uint64(group_of[neighbours[at]]), links[at]
                touched[n_touched], before = other, sums[0, other]
                n_touched += (before == 0) & (link > 0)
                if pairs is not None:
                    sums[0, other] = link if before == 0 or link < before else before
                    sums[1, other] += pairs[at]
                else:
                    sums[0, other] = before + link if is_average else (link if link > before else before)
            row = groups[row].next_row

        nearest, top, row, at = np.int64(-1), 0.0, group, starts[group]
        for place in range(n_touched):
            other = touched[place]
            link, n_pairs = sums[0, other], sums[1, other]
            sums[0, other] = sums[1, other] = 0.0
            if other == group or (pairs is not None and n_pairs < own.size * groups[other].size):
                continue
            while at == starts[row + 1]:
                ends[row], row = at, groups[row].next_row
                at = starts[row]
            neighbours[at], links[at] = other, link
            if pairs is not None:
                pairs[at] = n_pairs
            at += 1
            score = link / (mass[group] * mass[other]) if is_average else link
            if score > top and not groups[other].is_final:
                nearest, top = np.int64(other), score
        ends[row], groups[row].next_row = at, -1

        similarity = chain[depth - 1].similarity
        if nearest >= 0 and not groups[nearest].in_chain and (depth == 1 or top > similarity):
            chain[depth].group, chain[depth].similarity = nearest, top
            depth += 1
        elif depth == 1:
            own.is_final, own.in_chain, depth = True, False, 0
        else:
            depth -= 2
            kept, gone = group, chain[depth].group
            if own.size < groups[gone].size:
                kept, gone = gone, kept
            large, small = groups[kept], groups[gone]
            large.in_chain = small.in_chain = False
            # Rounding must not let a merge come before those that it builds on.
            similarity = large.ceiling if large.ceiling < similarity else similarity
            large.ceiling = small.ceiling if small.ceiling < similarity else similarity
            merge = merges[n_merges]
            merge.group, merge.partner, merge.similarity = kept, gone, large.ceiling
            n_merges += 1
            mass[kept] += mass[gone]
            large.size += small.size
            row = kept
            while groups[row].next_row >= 0:
                row = groups[row].next_row
            groups[row].next_row = vertex = gone
            while vertex >= 0:
                group_of[vertex], vertex = kept, groups[vertex].next_vertex
            groups[large.last_vertex].next_vertex, large.last_vertex = gone, small.last_vertex
    return n_merges
