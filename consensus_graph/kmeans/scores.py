"""Score points against centres in vector registers. The nearest centre has the highest x·c − |c|²/2."""

import numpy as np

from ..support.arrays import Floats
from ..support.jit import kernel
from ..support.vectors import add, load, peak, store, times

# The points that are scored together, and so share every load of the table.
BATCH = 4


@kernel
def fill_table(centres: Floats, table: Floats) -> None:
    """Lay the centres side by side in a table of shape (n_blocks, n_axes + 1, width), over their −|c|²/2."""
    (n_centres, n_axes), width = centres.shape, table.shape[2]
    for centre in range(len(table) * width):
        block, place, square = centre // width, centre % width, 0.0
        for axis in range(n_axes):
            table[block, axis, place] = value = centres[centre, axis] if centre < n_centres else 0.0
            square += value * value
        table[block, n_axes, place] = -square / 2 if centre < n_centres else -np.inf


@kernel
def score_batch(points: Floats, first: int, table: Floats, scores: Floats) -> None:
    """Fill a row of `scores` for each of the `BATCH` points from `first`. The last point may repeat."""
    n_blocks, n_axes, last = len(table), points.shape[1], len(points) - 1
    second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    for block in range(n_blocks):
        a = b = c = d = load(table, block * (n_axes + 1) + n_axes)
        for axis in range(n_axes):
            line = load(table, block * (n_axes + 1) + axis)
            a, b = add(a, times(line, points[first, axis])), add(b, times(line, points[second, axis]))
            c, d = add(c, times(line, points[third, axis])), add(d, times(line, points[fourth, axis]))
        store(scores, block, a)
        store(scores, n_blocks + block, b)
        store(scores, 2 * n_blocks + block, c)
        store(scores, 3 * n_blocks + block, d)


@kernel
def first_largest(values: Floats, start: int, n_blocks: int, width: int) -> int:
    """The place of the first largest value in some blocks, counted from the block `start`."""
    best, top = peak(load(values, start))
    for block in range(1, n_blocks):
        place, value = peak(load(values, start + block))
        best, top = (block * width + place if value > top else best), max(top, value)
    return best
