"""A binary tree over groups of atoms, and the ways to cut it.

Nodes are numbered as in SciPy: the leaves, and then one node for each *split*, from the bottom up.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..graphs.agglomeration import Merges, agglomerate
from ..hypergraph import Atoms, row_links
from ..hypergraph.kernels import Rows
from ..support.arrays import Floats, Ints, frozen, totals
from ..support.jit import kernel
from .limits import LINKS
from .overlap import Overlap

# What `_sweep` does: add each child's gain if it is positive, lower the children, or raise the parents.
_ADD_GAINS, _CAP, _RAISE = range(3)
_COLUMN = np.dtype([("last_place", np.int64), ("top", np.int64), ("pending", float)])
_MEETING = np.dtype(
    [("split", np.int64), ("hyperedge", np.int64), ("under", np.int64), ("left", float), ("right", float)]
)


class Meetings(NamedTuple):
    """Each time that a split has parts of one hyperedge on both sides, and the mass of those parts."""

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
        """Average linkage of the groups, with weights by hyperedge. It completes the parts `within`."""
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
        columns, met = np.full(table.shape[1], -1, _COLUMN), np.empty(table.nnz, _MEETING)
        rows = Rows(
            frozen(table.indptr, np.uint64), frozen(table.indices, np.uint32), frozen(table.data, float)
        )
        count = _meet(*self._layout, rows, columns, met, np.empty(self.n_leaves, np.int64))
        return Meetings(*(met[name][:count].copy() for name in Meetings._fields))

    def by_split_and_member(self, met: Meetings, values: Floats, atoms: Atoms) -> Floats:
        """Add up a value of each meeting into a table of splits by members."""
        slot = met.split * atoms.n_members + atoms.member_of_hyperedge[met.hyperedge]
        return totals(slot, values, len(self.children) * atoms.n_members).reshape(-1, atoms.n_members)

    def top(self, n_clusters: int) -> np.ndarray:
        """The splits that make the level with `n_clusters`."""
        return np.arange(len(self.children)) >= self.n_leaves - n_clusters

    def pruned(self, gain: Floats, made: np.ndarray) -> np.ndarray:
        """The splits with the highest total gain, those `made` among them. Each needs its parent."""
        is_worthwhile = self._swept(np.where(made, np.inf, gain), _ADD_GAINS) > 0
        return self.capped(is_worthwhile.astype(float)) > 0

    def capped(self, by_split: Floats) -> Floats:
        """The values, lowered so that none is above its parent's."""
        return self._swept(by_split, _CAP)

    def raised(self, by_split: Floats) -> Floats:
        """The values, raised so that none is below its children's."""
        return self._swept(by_split, _RAISE)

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
        """The leaves from left to right, and the split between each and the next."""
        start = np.zeros(2 * self.n_leaves - 1, np.int64)
        _lay_out(self.children, self.sums(np.ones(self.n_leaves)), start)
        return np.argsort(start[: self.n_leaves]), np.argsort(start[self.children[:, 1]])

    def _swept(self, by_split: Floats, rule: int) -> Floats:
        values = by_split.astype(float)
        _sweep(self.children - self.n_leaves, values, rule)
        return values


def link(overlap: Overlap, weight: Floats, within: Ints) -> Merges:
    """The merges of average linkage."""
    return agglomerate(row_links(*_narrowed(overlap, weight)), overlap.mass, within=within)


def _narrowed(overlap: Overlap, weight: Floats) -> tuple[sparse.csr_array, Floats]:
    """Among very many groups, a wide hyperedge links only runs of them, so that the links stay linear."""
    table = overlap.table
    width = np.bincount(overlap.hyperedge, minlength=len(weight))
    if min(len(overlap.mass) ** 2, np.square(width).sum()) <= LINKS:
        return table, weight
    run = max(LINKS // table.nnz, 2 * int(np.log(len(overlap.mass))))
    wide = np.flatnonzero(width[overlap.hyperedge] > run)
    wide = wide[np.lexsort((-overlap.share[wide].round(1), overlap.hyperedge[wide]))]
    edge = overlap.hyperedge[wide]
    rank = np.arange(len(wide)) - np.searchsorted(edge, edge)
    # The runs of different members end in different places, and so chain up.
    starts = (rank == 0) | ((rank + overlap.atoms.member_of_hyperedge[edge] * (run // 2 + 1)) % run == 0)
    columns = overlap.hyperedge.copy()
    columns[wide] = len(weight) + np.cumsum(starts) - 1
    weight = np.append(weight, weight[edge[starts]])
    narrow = sparse.csr_array((table.data, columns, table.indptr), shape=(len(overlap.mass), len(weight)))
    return narrow, weight


@kernel
def _add_upwards(children: Ints, by_node: Floats) -> None:
    for split in range(len(children)):
        for column in range(by_node.shape[1]):
            below = by_node[children[split, 0], column] + by_node[children[split, 1], column]
            by_node[len(children) + 1 + split, column] += below


@kernel
def _sweep(below: Ints, by_split: Floats, rule: int) -> None:
    """Pass values between splits and the splits `below` them, where a leaf has a negative number."""
    for step in range(len(below)):
        split = len(below) - 1 - step if rule == _CAP else step
        for side in range(2):
            child = below[split, side]
            if child < 0:
                continue
            if rule == _ADD_GAINS:
                by_split[split] += by_split[child] if by_split[child] > 0 else 0.0
            elif by_split[child] > by_split[split]:
                by_split[child] = by_split[split] = by_split[split if rule == _CAP else child]


@kernel
def _lay_out(children: Ints, width: Floats, start: Ints) -> None:
    """Fill in the place of each node's first leaf, given the number of leaves under each node."""
    for split in range(len(children) - 1, -1, -1):
        left, right, first = children[split, 0], children[split, 1], start[len(children) + 1 + split]
        start[left], start[right] = first, first + width[left]


@kernel
def _meet(leaves: Ints, between: Ints, table: Rows, columns: np.ndarray, met: np.ndarray, peaks: Ints) -> int:
    """Fill and count `met` in one sweep. Two leaves meet at the highest split between them.

    Each column keeps a stack of the meetings whose right side may still grow. `peaks` holds the places
    of those splits that are higher than every later one.
    """
    indptr, indices, values = table
    n_peaks = n_meetings = 0
    for place in range(len(leaves)):
        for at in range(indptr[leaves[place]], indptr[leaves[place] + 1]):
            column = columns[indices[at]]
            if column.last_place >= 0:
                low, high = 0, n_peaks - 1
                while low < high:
                    middle = (low + high) >> 1
                    low, high = (middle + 1, high) if peaks[middle] < column.last_place else (low, middle)
                split, under, total = between[peaks[low]], column.top, column.pending
                while under >= 0 and met[under].split < split:
                    met[under].right, total, under = total, total + met[under].left, met[under].under
                new = met[n_meetings]
                new.split, new.hyperedge, new.left, new.under = split, indices[at], total, under
                column.top, n_meetings = n_meetings, n_meetings + 1
            column.last_place, column.pending = place, values[at]  # type: ignore[index]
        if place < len(between):
            while n_peaks and between[peaks[n_peaks - 1]] < between[place]:
                n_peaks -= 1
            peaks[n_peaks], n_peaks = place, n_peaks + 1
    for position in range(len(columns)):
        under, total = columns[position].top, columns[position].pending
        while under >= 0:
            met[under].right, total, under = total, total + met[under].left, met[under].under
    return n_meetings
