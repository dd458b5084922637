"""A binary tree over groups of atoms, and the ways to cut it.

Nodes are numbered as in SciPy: the leaves, and then one node for each *split*, from the bottom up.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..graphs.agglomeration import Merges, agglomerate
from ..hypergraph import Atoms, Incidence
from ..support.arrays import Floats, Ints, frozen, totals
from ..support.jit import kernel
from .limits import LINKS
from .overlap import Overlap


class Meetings(NamedTuple):
    """Each time that a split has parts of one cluster on both sides, and the mass of those parts."""

    split: Ints
    hyperedge: Ints
    left: Floats
    right: Floats


@dataclass(frozen=True, eq=False)
class Tree:
    """`children` has the two nodes under each split. Arrays by split are in its order."""

    children: Ints

    @classmethod
    def grow(cls, overlap: Overlap, weight: Floats, within: Ints) -> Tree:
        """Average linkage of the groups, with the given cluster weights. It completes the parts `within`."""
        return cls(frozen(link(overlap, weight, within).children()))

    @property
    def n_leaves(self) -> int:
        return len(self.children) + 1

    def sums(self, by_leaf: Floats, by_split: Floats | None = None) -> Floats:
        """For each node, the sum of the values or rows at and under it."""
        above = np.zeros((len(self.children), *by_leaf.shape[1:])) if by_split is None else by_split
        by_node = np.concatenate([by_leaf, above], dtype=float)
        _add_upwards(self.children, by_node.reshape(len(by_node), -1))
        return by_node

    def meetings(self, table: sparse.csr_array) -> Meetings:
        """Where the parts of each column meet. Meetings are fewer than entries, however deep the tree."""
        rows = frozen(table.indptr, np.int64), frozen(table.indices, np.int64), frozen(table.data, float)
        return Meetings(*_meet(*self._layout, *rows, table.shape[1]))

    def by_split_and_member(self, met: Meetings, values: Floats, atoms: Atoms) -> Floats:
        """Add up a value of each meeting into a table of splits by members."""
        slot = met.split * atoms.n_members + atoms.member_of_hyperedge[met.hyperedge]
        return totals(slot, values, len(self.children) * atoms.n_members).reshape(-1, atoms.n_members)

    def top(self, n_clusters: int) -> np.ndarray:
        """The splits that make the level with `n_clusters`."""
        return np.arange(len(self.children)) >= self.n_leaves - n_clusters

    def pruned(self, gain: Floats, made: np.ndarray) -> np.ndarray:
        """The splits with the highest total gain, those `made` among them. Each needs its parent."""
        is_worthwhile = _best_totals(self.children, frozen(np.where(made, np.inf, gain))) > 0
        return self.capped(is_worthwhile.astype(float)) > 0

    def capped(self, by_split: Floats) -> Floats:
        """The values, lowered so that none is above its parent's."""
        return _cap_downwards(self.children, frozen(by_split, float))

    def raised(self, by_split: Floats) -> Floats:
        """The values, raised so that none is below its children's."""
        return _raise_upwards(self.children, frozen(by_split, float))

    def labels(self, splits: np.ndarray) -> Ints:
        """Each leaf's cluster after the given splits."""
        leaves, between = self._layout
        labels = np.empty(self.n_leaves, np.int64)
        labels[leaves] = np.append(0, np.cumsum(splits[between]))
        return labels

    def sides(self) -> Ints:
        """For each split, a leaf from either side."""
        leaves, between = self._layout
        place = np.argsort(between)
        return np.column_stack([leaves[place], leaves[place + 1]])

    @cached_property
    def _layout(self) -> tuple[Ints, Ints]:
        return _lay_out(self.children)


def link(overlap: Overlap, weight: Floats, within: Ints) -> Merges:
    """The merges of average linkage."""
    incidence, weight = _narrowed(overlap, weight)
    return agglomerate(incidence.outer(weight), overlap.mass, within=within)


def _narrowed(overlap: Overlap, weight: Floats) -> tuple[Incidence, Floats]:
    """Among very many groups, a wide cluster links only runs of them, so that the links stay linear."""
    table = overlap.table
    width = np.bincount(overlap.hyperedge, minlength=len(weight))
    if min(len(overlap.mass) ** 2, np.square(width).sum()) <= LINKS:
        return Incidence.from_sparse(table), weight
    run = max(LINKS // table.nnz, 2 * int(np.log(len(overlap.mass))))
    wide = np.flatnonzero(width[overlap.hyperedge] > run)
    wide = wide[np.lexsort((-overlap.share[wide].round(1), overlap.hyperedge[wide]))]
    cluster = overlap.hyperedge[wide]
    rank = np.arange(len(wide)) - np.searchsorted(cluster, cluster)
    # The runs of different members end in different places, and so chain up.
    starts = (rank == 0) | ((rank + overlap.atoms.member_of_hyperedge[cluster] * (run // 2 + 1)) % run == 0)
    columns = overlap.hyperedge.copy()
    columns[wide] = len(weight) + np.cumsum(starts) - 1
    weight = np.append(weight, weight[cluster[starts]])
    narrow = sparse.csr_array((table.data, columns, table.indptr), shape=(len(overlap.mass), len(weight)))
    return Incidence.from_sparse(narrow), weight


@kernel
def _add_upwards(children: Ints, by_node: Floats) -> None:
    for split in range(len(children)):
        for column in range(by_node.shape[1]):
            below = by_node[children[split, 0], column] + by_node[children[split, 1], column]
            by_node[len(children) + 1 + split, column] += below


@kernel
def _best_totals(children: Ints, gain: Floats) -> Floats:
    """For each split, the most that it and those under it can gain."""
    totals = gain.copy()
    for split in range(len(children)):
        for child in children[split]:
            if child > len(children):
                totals[split] += max(totals[child - len(children) - 1], 0.0)
    return totals


@kernel
def _cap_downwards(children: Ints, by_split: Floats) -> Floats:
    capped = by_split.copy()
    for split in range(len(children) - 1, -1, -1):
        for child in children[split]:
            below = child - len(children) - 1
            if below >= 0:
                capped[below] = min(capped[below], capped[split])
    return capped


@kernel
def _raise_upwards(children: Ints, by_split: Floats) -> Floats:
    raised = by_split.copy()
    for split in range(len(children)):
        for child in children[split]:
            below = child - len(children) - 1
            if below >= 0:
                raised[split] = max(raised[split], raised[below])
    return raised


@kernel
def _lay_out(children: Ints) -> tuple[Ints, Ints]:
    """The leaves from left to right, and the split between each and the next."""
    n_leaves = len(children) + 1
    width, start = np.ones(2 * n_leaves - 1, np.int64), np.zeros(2 * n_leaves - 1, np.int64)
    leaves, between = np.empty(n_leaves, np.int64), np.empty(n_leaves - 1, np.int64)
    for split in range(n_leaves - 1):
        width[n_leaves + split] = width[children[split, 0]] + width[children[split, 1]]
    for split in range(n_leaves - 2, -1, -1):
        left, right = children[split, 0], children[split, 1]
        start[left], start[right] = start[n_leaves + split], start[n_leaves + split] + width[left]
        between[start[right] - 1] = split
    for leaf in range(n_leaves):
        leaves[start[leaf]] = leaf
    return leaves, between


@kernel
def _meet(
    leaves: Ints, between: Ints, indptr: Ints, columns: Ints, values: Floats, n_columns: int
) -> tuple[Ints, Ints, Floats, Floats]:
    """One sweep from left to right. Two leaves meet at the highest split between them.

    Each column keeps a stack of the meetings whose right side may still grow.
    """
    split, column_of = np.empty(len(values), np.int64), np.empty(len(values), np.int64)
    left, right, under = np.empty(len(values)), np.empty(len(values)), np.empty(len(values), np.int64)
    last_place, top, pending = np.full(n_columns, -1), np.full(n_columns, -1), np.zeros(n_columns)
    # The places of those splits that are higher than every later one.
    peaks, n_peaks, n_meetings = np.empty(len(leaves), np.int64), 0, 0
    for place, leaf in enumerate(leaves):
        for at in range(indptr[leaf], indptr[leaf + 1]):
            column = columns[at]
            if last_place[column] >= 0:
                low, high = 0, n_peaks - 1
                while low < high:
                    middle = (low + high) // 2
                    low, high = (middle + 1, high) if peaks[middle] < last_place[column] else (low, middle)
                meeting, total = top[column], pending[column]
                while meeting >= 0 and split[meeting] < between[peaks[low]]:
                    right[meeting], total, meeting = total, total + left[meeting], under[meeting]
                split[n_meetings], column_of[n_meetings] = between[peaks[low]], column
                left[n_meetings], under[n_meetings] = total, meeting
                top[column], n_meetings = n_meetings, n_meetings + 1
            last_place[column], pending[column] = place, values[at]
        if place < len(between):
            while n_peaks and between[peaks[n_peaks - 1]] < between[place]:
                n_peaks -= 1
            peaks[n_peaks], n_peaks = place, n_peaks + 1
    for column in range(n_columns):
        meeting, total = top[column], pending[column]
        while meeting >= 0:
            right[meeting], total, meeting = total, total + left[meeting], under[meeting]
    return split[:n_meetings], column_of[:n_meetings], left[:n_meetings], right[:n_meetings]
