"""Place a graph's vertices in the plane, in time linear in its edges.

Each vertex is pulled to a neighbour drawn by weight and pushed from a few random vertices, as in
J. Tang, J. Liu, M. Zhang and Q. Mei, "Visualizing large-scale and high-dimensional data", WWW 2016.
"""

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ...support.arrays import Floats, Ints, ratio
from ...support.jit import kernel

_RADIUS = 12.0
_SPACING = 70.0
_PUSHES = 4
_MAX_UNTANGLED = 5000


def radii(size: Floats) -> Floats:
    """Radii in the units of `layout`. Areas follow the sizes, within bounds that keep all visible."""
    return _RADIUS * np.clip(np.sqrt(size / size.mean()), 0.35, 4)


def layout(edges: sparse.coo_array, radius: Floats, rng: np.random.Generator) -> Floats:
    """The (n_vertices, 2) positions around the origin, given each edge once."""
    size = len(radius)
    walk = _sharpened_walk(edges)
    points = _smoothed_noise(walk, rng)
    n_rounds = int(np.clip(1e7 / size, 30, 600))
    ends = walk.indptr.astype(np.int64), walk.indices.astype(np.int64)
    _relax(points, *ends, np.cumsum(walk.data), n_rounds, rng)

    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    points *= ratio(_SPACING * np.sqrt(size) / 3.5, points.std())
    return _untangled(points, radius) if size <= _MAX_UNTANGLED else points


def _sharpened_walk(edges: sparse.coo_array) -> sparse.csr_array:
    """Transition probabilities that favour strong edges, or the many weak ones would blur the groups."""
    walk = sparse.csr_array(edges + edges.T)
    lengths = np.diff(walk.indptr)
    walk.data = ratio(walk.data, np.repeat(walk.max(axis=1).toarray().ravel(), lengths)) ** 3
    walk.data /= np.repeat(walk.sum(axis=1), lengths)
    return walk


def _smoothed_noise(walk: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """A start in which each tight group has gathered at one spot."""
    size = walk.shape[0]
    points, is_alone = rng.standard_normal((size, 2)), np.diff(walk.indptr) == 0
    for _ in range(15):
        points = (points + 2 * (walk @ points)) / 3
    points = 4 * ratio(points - points.mean(axis=0), points.std(axis=0))
    return points + rng.standard_normal((size, 2)) * np.where(is_alone, 4, 0.1)[:, None]


@kernel
def _relax(
    points: Floats, indptr: Ints, indices: Ints, cumulative: Floats, n_rounds: int, rng: np.random.Generator
) -> None:
    size = len(points)
    for turn in range(n_rounds):
        rate = (1 - turn / n_rounds) ** 2
        for vertex in range(size):
            x, y = points[vertex, 0], points[vertex, 1]
            begin, end = indptr[vertex], indptr[vertex + 1]
            if end > begin:
                drawn = np.searchsorted(cumulative[begin : end - 1], cumulative[end - 1] - rng.random())
                dx, dy = points[indices[begin + drawn], 0] - x, points[indices[begin + drawn], 1] - y
                pull = rate * (0.7 / (1 + dx * dx + dy * dy) + 0.03)
                x, y = x + pull * dx, y + pull * dy
            for _ in range(_PUSHES):
                other = int(rng.random() * size)
                dx, dy = x - points[other, 0], y - points[other, 1]
                squared = dx * dx + dy * dy
                push = rate * 0.7 / ((0.05 + squared) * (1 + squared)) * (other != vertex)
                x, y = x + push * dx, y + push * dy
            # A little gravity keeps components that share no edge in sight.
            points[vertex, 0], points[vertex, 1] = x * (1 - 0.002 * rate), y * (1 - 0.002 * rate)


def _untangled(points: Floats, radius: Floats) -> Floats:
    """Push overlapping circles apart."""
    size = len(points)
    for _ in range(int(np.clip(1e5 / size, 30, 150)) * (size > 1)):
        distance, near = KDTree(points).query(points, k=list(range(2, min(size, 9) + 1)))
        overlap = np.maximum(1.15 * (radius[:, None] + radius[near]) - distance, 0)
        if overlap.max() < 0.02 * _RADIUS:
            break
        share = radius[near] ** 2 / (radius[:, None] ** 2 + radius[near] ** 2)
        points = points + (
            ratio(share * overlap, distance)[..., None] * (points[:, None] - points[near])
        ).sum(1)
    return points
