"""The one contingency computation: every measure is a formula over these sums."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel


class Tables(NamedTuple):
    """The contingency tables themselves, cut out only for the measures that no sum can give.

    They are those of one partition's `counts` with each member or, without these, of all pairs of members.
    """

    atoms: Atoms
    counts: sparse.csr_array | None = None

    def apply(self, function: Callable[[sparse.coo_array], float]) -> Floats:
        """A function's value for each table, in the shape of the sums; 0 for an empty table."""
        spans = list(pairwise(self.atoms.offsets))
        tables = (rows[:, start:stop].tocoo() for rows in self._partitions() for start, stop in spans)
        values = np.array([function(table) if table.nnz else 0.0 for table in tables])
        return values.reshape(-1, len(spans)) if self.counts is None else values

    def _partitions(self) -> Iterator[sparse.csc_array]:
        if self.counts is not None:
            yield self.counts.tocsc()
            return
        for members, band in self.atoms.overlaps():
            for start, stop in pairwise(_row_offsets(self.atoms, members)):
                yield band[start:stop].tocsc()


class Sums(NamedTuple):
    """Sums over the contingency table of partitions a (rows) and b (columns), which a `Measure` reads.

    Only samples that both label are counted. Each sum is an array, with one entry per pair of partitions.

    Attributes
    ----------
    total, self_pairs : ndarray
        The sum of the samples' weights, and of their squares. Without weights, both count the samples.
    cell_squares, a_squares, b_squares : ndarray
        Σ x² over the table's entries, over its row sums, and over its column sums.
    cell_logs, a_logs, b_logs : ndarray
        Σ x·log x likewise.
    row_peaks : ndarray
        The sum of each row's largest entry.
    matched_f : ndarray
        The sum of each column's size times its best F1 score with a row.
    tables : object
        Its ``apply(function)`` gives a function's value for each table, passed as a sparse COO array.
    """

    total: Floats
    self_pairs: Floats
    cell_squares: Floats
    a_squares: Floats
    b_squares: Floats
    cell_logs: Floats
    a_logs: Floats
    b_logs: Floats
    row_peaks: Floats
    matched_f: Floats
    tables: Tables


# The positions of the fields of `Sums`, for the kernel.
_TOTAL, _SELF_PAIRS, _SQUARES, _A_SQUARES, _B_SQUARES, _LOGS, _A_LOGS, _B_LOGS, _PEAKS, _F = range(10)


def sums_against(counts: sparse.csr_array, atoms: Atoms, square_mass: Floats | None = None) -> Sums:
    """Compare one partition with each member, from its table of groups by hyperedges.

    If the partition leaves samples out, `square_mass` is that of the rest.
    """
    totals = _summarise(counts, np.array([0, counts.shape[0]]), atoms)[:, 0]
    sums = Sums._make([*totals, Tables(atoms, counts)])
    if not atoms.is_weighted:
        return sums
    squares = atoms.square_mass if square_mass is None else square_mass
    return sums._replace(self_pairs=atoms.member_sums(atoms.incidence.transposed_dot(squares)))


def sums_of_member(atoms: Atoms, member: int) -> Sums:
    """Compare one member with each member."""
    labels, n_groups = atoms.labels_of(member), max(1, int(np.diff(atoms.offsets)[member]))
    return sums_against(
        atoms.incidence.count(labels, atoms.mass, n_groups), atoms, atoms.square_mass * (labels >= 0)
    )


def sums_between_members(atoms: Atoms) -> Sums:
    """Compare all members with each other."""
    bands = [_summarise(band, _row_offsets(atoms, members), atoms) for members, band in atoms.overlaps()]
    sums = Sums._make([*np.concatenate(bands, axis=1), Tables(atoms)])
    if not atoms.is_weighted:
        return sums
    return sums._replace(self_pairs=atoms.member_incidence.gram(atoms.square_mass))


def _row_offsets(atoms: Atoms, members: Ints) -> Ints:
    """Where each member's rows begin in their band of HᵀH."""
    return np.append(0, np.cumsum(np.diff(atoms.offsets)[members]))


def _summarise(table: sparse.csr_array, row_offsets: Ints, atoms: Atoms) -> Floats:
    """The arrays of `Sums` along the first axis, as if there were no sample weights."""
    table = table if table.has_sorted_indices else table.sorted_indices()
    sums = np.zeros((len(row_offsets) - 1, atoms.n_members, len(Sums._fields) - 1))
    parts = frozen(table.indptr, np.int64), frozen(table.indices, np.int64), frozen(table.data, float)
    _add_up(*parts, row_offsets, atoms.member_of_hyperedge, sums, *np.zeros((2, table.shape[1])))
    sums[..., _SELF_PAIRS] = sums[..., _TOTAL]
    return np.moveaxis(sums, 2, 0)


@kernel
def _add_up(
    indptr: Ints,
    columns: Ints,
    values: Floats,
    row_offsets: Ints,
    member_of: Ints,
    sums: Floats,
    column_sum: Floats,
    best_f: Floats,
) -> None:
    """Fill `sums[a, b]` from the rows of partition a and the columns of member b. The last two hold zeros."""
    for a in range(len(row_offsets) - 1):
        first, last = indptr[row_offsets[a]], indptr[row_offsets[a + 1]]
        for at in range(first, last):
            column_sum[columns[at]] += values[at]
        for row in range(row_offsets[a], row_offsets[a + 1]):
            start = indptr[row]
            while start < indptr[row + 1]:
                b, stop, size, largest = member_of[columns[start]], start, 0.0, 0.0
                while stop < indptr[row + 1] and member_of[columns[stop]] == b:
                    size, largest, stop = size + values[stop], max(largest, values[stop]), stop + 1
                for at in range(start, stop):
                    value, column = values[at], columns[at]
                    sums[a, b, _SQUARES] += value * value
                    sums[a, b, _LOGS] += value * np.log(value)
                    best_f[column] = max(best_f[column], 2 * value / (size + column_sum[column]))
                sums[a, b, _TOTAL] += size
                sums[a, b, _A_SQUARES] += size * size
                sums[a, b, _A_LOGS] += size * np.log(size)
                sums[a, b, _PEAKS] += largest
                start = stop
        for at in range(first, last):
            column = columns[at]
            size, b = column_sum[column], member_of[column]
            if size > 0:
                sums[a, b, _B_SQUARES] += size * size
                sums[a, b, _B_LOGS] += size * np.log(size)
                sums[a, b, _F] += size * best_f[column]
                column_sum[column] = best_f[column] = 0.0
