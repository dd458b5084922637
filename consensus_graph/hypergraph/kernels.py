"""The loops behind `Incidence`. Each takes the matrix and a range of its rows."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel

# Rows are taken in tiles, so that one block of a table stays in the fastest cache.
TILE = 256


class Rows(NamedTuple):
    """A CSR matrix. Indices are unsigned, which spares numba's test for negative ones."""

    indptr: Ints
    indices: Ints
    values: Floats | None  # None stands for ones, and compiles to no work at all.

    @classmethod
    def of(cls, matrix: sparse.sparray | Floats) -> Rows:
        csr = sparse.csr_array(matrix)
        csr = csr if csr.has_sorted_indices else csr.sorted_indices()
        return cls(frozen(csr.indptr, np.uint64), frozen(csr.indices, np.uint32), frozen(csr.data, float))


@kernel
def entry(values: Floats | None, position: int) -> float:
    if values is None:
        return 1.0
    return values[position]


@kernel
def sum_own_entries(rows: Rows, table: Floats, groups: Ints, out: Floats, start: int, stop: int) -> None:
    for row in range(start, stop):
        total, group = 0.0, np.uint64(groups[row])
        for at in range(rows.indptr[row], rows.indptr[row + 1]):
            total += entry(rows.values, at) * table[group, rows.indices[at]]
        out[row] = total


@kernel
def count_by_group(rows: Rows, groups: Ints, mass: Floats, counts: Floats, start: int, stop: int) -> None:
    for row in range(start, stop):
        if groups[row] >= 0:
            group, weight = np.uint64(groups[row]), mass[row]
            for at in range(rows.indptr[row], rows.indptr[row + 1]):
                counts[group, rows.indices[at]] += weight * entry(rows.values, at)


@kernel
def count_pairs(rows: Rows, mass: Floats, upper: Floats, start: int, stop: int) -> None:
    """The upper triangle of Fᵀ·diag(mass)·F, one position of the rows at a time for the cache's sake."""
    for tile in range(start, stop, TILE):
        offset, is_open = np.uint64(0), True
        while is_open:
            is_open = False
            for row in range(tile, min(tile + TILE, stop)):
                first, end = rows.indptr[row] + offset, rows.indptr[row + 1]
                if first < end:
                    is_open = True
                    column, weight = rows.indices[first], mass[row] * entry(rows.values, first)
                    for at in range(first, end):
                        upper[column, rows.indices[at]] += weight * entry(rows.values, at)
            offset += np.uint64(1)
