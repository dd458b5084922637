"""Find each row's few nearest among about a thousand landmarks, by brute force in vector registers."""

from functools import partial

import numpy as np

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.lanes import LINE_BYTES, add, load, pack, peak, store, times
from ..support.threads import over_blocks

# Single precision is twice as fast, and ranks well while squared lengths are within this factor
# of the squared distances between neighbours.
_SINGLE_PRECISION_RANGE = 1e5
_FARTHEST = 1e15


def nearest_landmarks(points: Floats, landmarks: Floats, n_nearest: int) -> tuple[Ints, Floats]:
    """The positions of each point's nearest landmarks, and the squared distances to them."""
    origin = np.median(landmarks[:: 1 + len(landmarks) // 64], axis=0)
    unit = np.abs(landmarks - origin).max() or 1.0
    scaled = (landmarks - origin) / unit
    lengths = np.einsum("ij,ij->i", scaled, scaled)
    is_easy = lengths.max() < _SINGLE_PRECISION_RANGE * _typical_gap(scaled, lengths)
    table = pack(np.vstack([scaled.T, -lengths / 2]), np.float32 if is_easy else np.float64)
    table[-1, -1, len(landmarks) - (len(table) - 1) * table.shape[2] :] = -np.inf

    nearest, distances = np.empty((len(points), n_nearest), np.int32), np.empty((len(points), n_nearest))
    inputs = frozen(points, float), frozen(landmarks, float), origin, 1 / unit, table
    over_blocks(partial(_search, *inputs, nearest, distances), len(points), len(points) * table.size / 16)
    return nearest, distances


def _typical_gap(landmarks: Floats, lengths: Floats) -> float:
    probes = np.arange(0, len(landmarks), 1 + len(landmarks) // 16)
    gaps = lengths[probes, None] + lengths - 2 * np.einsum("ij,kj->ik", landmarks[probes], landmarks)
    gaps[np.arange(len(probes)), probes] = np.inf
    return float(np.median(gaps.min(axis=1)))


@kernel
def _search(
    points: Floats,
    landmarks: Floats,
    origin: Floats,
    factor: float,
    table: Floats,
    nearest: Ints,
    distances: Floats,
    start: int,
    stop: int,
) -> None:
    n_blocks, n_axes, lanes = len(table), points.shape[1], LINE_BYTES // table.itemsize
    batch, scores = np.zeros((4, n_axes), table.dtype), np.empty((4, n_blocks * lanes), table.dtype)
    block_tops = np.full(-(-n_blocks // lanes) * lanes, -np.inf, table.dtype)
    for first in range(start, stop, 4):
        for slot in range(min(4, stop - first)):
            for axis in range(n_axes):
                value = (points[first + slot, axis] - origin[axis]) * factor
                batch[slot, axis] = max(-_FARTHEST, min(value, _FARTHEST))
        _score_four(batch, table, scores)
        for slot in range(min(4, stop - first)):
            point = first + slot
            for block in range(n_blocks):
                block_tops[block] = peak(load(scores, slot * n_blocks + block))[1]
            for rank in range(nearest.shape[1]):
                block = _first_largest(block_tops, lanes)
                landmark = block * lanes + peak(load(scores, slot * n_blocks + block))[0]
                scores[slot, landmark] = -np.inf
                block_tops[block] = peak(load(scores, slot * n_blocks + block))[1]
                nearest[point, rank] = landmark
            for rank in range(nearest.shape[1]):
                landmark, total = nearest[point, rank], 0.0
                for axis in range(n_axes):
                    total += (points[point, axis] - landmarks[landmark, axis]) ** 2
                distances[point, rank] = total


@kernel
def _score_four(batch: Floats, table: Floats, scores: Floats) -> None:
    """x·l − |l|²/2 for four points at once, which then share every load of the table."""
    n_blocks, n_axes = len(table), batch.shape[1]
    for block in range(n_blocks):
        a = b = c = d = load(table, block * (n_axes + 1) + n_axes)
        for axis in range(n_axes):
            line = load(table, block * (n_axes + 1) + axis)
            a, b = add(a, times(line, batch[0, axis])), add(b, times(line, batch[1, axis]))
            c, d = add(c, times(line, batch[2, axis])), add(d, times(line, batch[3, axis]))
        store(scores, block, a)
        store(scores, n_blocks + block, b)
        store(scores, 2 * n_blocks + block, c)
        store(scores, 3 * n_blocks + block, d)


@kernel
def _first_largest(values: Floats, lanes: int) -> int:
    best, top = peak(load(values, 0))
    for line in range(1, len(values) // lanes):
        lane, value = peak(load(values, line))
        best, top = (line * lanes + lane if value > top else best), max(top, value)
    return best
