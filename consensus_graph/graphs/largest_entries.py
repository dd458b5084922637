"""The largest entries in each row of a sparse product, found without forming it.

SciPy's product, taken in blocks of rows and sorted, makes an export of neighbours twice as slow.
"""

import heapq
import math
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.threads import over_blocks

_TINY = math.ulp(0)


class Wanted(NamedTuple):
    """Of each row, the `most` largest entries from `least` up. The search stops past `total` entries."""

    most: int
    least: float
    total: float


class Entries(NamedTuple):
    row: Ints
    column: Ints
    value: Floats


def largest_entries(left: sparse.sparray, right: sparse.sparray, wanted: Wanted, reach: int) -> Entries:
    """The wanted entries of the square left @ right, beside its diagonal and within `reach` of it.

    They come row by row. Ties go to the nearest column, so that none wins in every row by coming first.
    """
    left, right = sparse.csr_array(left), sparse.csr_array(right).sorted_indices()
    steps = np.minimum(np.diff(right.indptr), 2 * reach)[left.indices].sum(dtype=float)
    are_ones, room = bool((right.data == 1).all()), np.array([float(wanted.total)])
    task = partial(_search, _arrays(left), _arrays(right), are_ones, wanted.most, wanted.least, reach, room)
    return Entries(*map(np.concatenate, zip(*over_blocks(task, left.shape[0], steps), strict=True)))


def _arrays(matrix: sparse.csr_array) -> tuple[Ints, Ints, Floats]:
    # Unsigned columns spare numba's test for negative ones.
    return frozen(matrix.indptr, np.int64), frozen(matrix.indices, np.uint32), frozen(matrix.data, float)


@kernel
def _search(
    left: tuple[Ints, Ints, Floats],
    right: tuple[Ints, Ints, Floats],
    are_ones: bool,
    most: int,
    least: float,
    reach: int,
    room: Floats,
    start: int,
    stop: int,
) -> tuple[Ints, Ints, Floats]:
    (left_indptr, links, factors), (indptr, indices, values) = left, right
    size = len(left_indptr) - 1
    score, touched, every = np.zeros(size), np.empty(size, np.uint32), np.arange(size).astype(np.uint32)
    rows, columns, sums = [0][:0], [0][:0], [0.0][:0]
    for row in range(start, stop):
        if room[0] < 0:
            break
        # Past as many touches as the window has columns, it is quicker to look through all of those.
        window, n_touched = every[max(row - reach, 0) : row + reach + 1], 0
        for entry in range(left_indptr[row], left_indptr[row + 1]):
            begin, end, factor = indptr[links[entry]], indptr[links[entry] + 1], factors[entry]
            if reach < size:
                others = indices[begin:end]
                end = begin + np.searchsorted(others, row + reach + 1)
                begin += np.searchsorted(others, row - reach)
            for at in range(np.uint64(begin), np.uint64(end)):
                score[indices[at]] += factor if are_ones else factor * values[at]
            if n_touched + end - begin < len(window):
                for at in range(end - begin):
                    touched[n_touched + at] = indices[begin + at]
            n_touched += end - begin

        best, floor, score[row] = [(0.0, 0, 0)][:0], max(least, _TINY), 0.0
        for other in touched[:n_touched] if n_touched < len(window) else window:
            value, score[other] = score[other], 0.0
            if value >= floor:
                candidate = (value, -abs(np.int64(other) - row), np.int64(other))
                if len(best) < most:
                    heapq.heappush(best, candidate)  # type: ignore[misc]
                elif candidate > best[0]:
                    heapq.heapreplace(best, candidate)  # type: ignore[misc]
                    floor = best[0][0]
        room[0] -= len(best)
        for value, _, column in best:
            rows.append(row)
            columns.append(column)
            sums.append(value)
    return np.array(rows), np.array(columns), np.array(sums)
