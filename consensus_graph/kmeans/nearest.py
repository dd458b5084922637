"""Find each row's few nearest among about a thousand landmarks, by brute force.

With scikit-learn's search, `LandmarkSpectral` on a million rows takes over 1.5 times as long.
"""

from functools import partial

import numpy as np

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.threads import over_blocks
from ..support.vectors import LINE_BYTES, load, pack, peak
from .scores import BATCH, fill_table, first_largest, score_batch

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
    shape = (points.shape[1] + 1, len(landmarks))
    table = pack(np.broadcast_to(0.0, shape), np.float32 if is_easy else np.float64)
    fill_table(np.ascontiguousarray(scaled), table)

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
    n_blocks, n_axes, width = len(table), points.shape[1], LINE_BYTES // table.itemsize
    batch, scores = np.zeros((BATCH, n_axes), table.dtype), np.empty((BATCH, n_blocks * width), table.dtype)
    block_tops = np.full(-(-n_blocks // width) * width, -np.inf, table.dtype)
    for first in range(start, stop, BATCH):
        for slot in range(min(BATCH, stop - first)):
            for axis in range(n_axes):
                value = (points[first + slot, axis] - origin[axis]) * factor
                batch[slot, axis] = max(-_FARTHEST, min(value, _FARTHEST))
        score_batch(batch, 0, table, scores)
        for slot in range(min(BATCH, stop - first)):
            point = first + slot
            for block in range(n_blocks):
                block_tops[block] = peak(load(scores, slot * n_blocks + block))[1]
            for rank in range(nearest.shape[1]):
                block = first_largest(block_tops, 0, len(block_tops) // width, width)
                landmark = block * width + peak(load(scores, slot * n_blocks + block))[0]
                scores[slot, landmark] = -np.inf
                block_tops[block] = peak(load(scores, slot * n_blocks + block))[1]
                nearest[point, rank] = landmark
            for rank in range(nearest.shape[1]):
                landmark, total = nearest[point, rank], 0.0
                for axis in range(n_axes):
                    total += (points[point, axis] - landmarks[landmark, axis]) ** 2
                distances[point, rank] = total
