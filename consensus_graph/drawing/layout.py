"""Place a graph's vertices in the plane, in time linear in its size.

Each vertex is pulled to a neighbour drawn by weight and pushed from a few random vertices, as in
J. Tang, J. Liu, M. Zhang and Q. Mei, "Visualizing large-scale and high-dimensional data", WWW 2016.

With a layout of igraph, networkx or scikit-learn, an export takes at least twice as long, and from 1,000
nodes only igraph's DrL, 50 times as slow, keeps clusters apart as well (tests/benchmarks/layouts.py).
"""

from functools import singledispatch

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ..graphs import FactoredGraph, IncidenceGraph, WeightedGraph
from ..graphs.coarsening import similar_groups
from ..graphs.thinning import per_pair
from ..support.arrays import Floats, Ints, ratio
from ..support.jit import kernel

_RADIUS = 12.0
_SPACING = 70.0
_PUSHES = 4
_MAX_UNTANGLED = 5000
_MAX_EXACT_EDGES = 200_000
_MAX_UNGROUPED = 50_000
_N_GROUPS = 500


def radii(size: Floats) -> Floats:
    """Radii in the units of `layout`. Areas follow the sizes, within bounds that keep all visible."""
    return _RADIUS * np.clip(np.sqrt(size / size.mean()), 0.35, 4)


def layout(
    graph: WeightedGraph, kept: sparse.coo_array | None, radius: Floats, rng: np.random.Generator
) -> Floats:
    """The (n_vertices, 2) positions around the origin.

    Any `kept` edges pull too. They are the strongest, which alone would leave many small islands,
    with nothing to say which belong together.
    """
    size, points = graph.n_vertices, _placed(graph, kept, rng)
    points -= points.mean(axis=0)
    points = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    points *= ratio(_SPACING * np.sqrt(size + 20) / 3.5, points.std())
    return _untangled(points, radius) if size <= _MAX_UNTANGLED else points


def _placed(graph: WeightedGraph, kept: sparse.coo_array | None, rng: np.random.Generator) -> Floats:
    size = graph.n_vertices
    walk = _pulls(graph, kept, rng)
    points = _start(graph, walk, rng)
    n_rounds = int(np.clip(1e7 / size, 15, 600))
    ends = walk.indptr.astype(np.int64), walk.indices.astype(np.int64)
    for turn, pulling in enumerate(_drawn_neighbours(*ends, walk.data, n_rounds, rng)):
        pushing = rng.integers(size, size=(size, _PUSHES), dtype=np.uint32)
        _relax(points, pulling, pushing, (1 - turn / n_rounds) ** 2)
    return points


def _pulls(graph: WeightedGraph, kept: sparse.coo_array | None, rng: np.random.Generator) -> sparse.csr_array:
    """The chance that each vertex (row) is pulled to each other."""
    walk = _walk(_pulling_edges(graph, rng))
    return walk if kept is None else _normalised(5 * walk + _walk(per_pair(kept, graph)))


@singledispatch
def _start(graph: WeightedGraph, walk: sparse.csr_array, rng: np.random.Generator) -> Floats:
    return _smoothed_noise(walk, rng)


@_start.register
def _grouped_start(graph: IncidenceGraph, walk: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """A large graph gets few rounds, so it starts from a finished layout of groups of similar rows."""
    if graph.n_rows <= _MAX_UNGROUPED:
        return _smoothed_noise(walk, rng)
    side = graph.row_side()
    groups, points = similar_groups(side, _N_GROUPS, rng), np.zeros((graph.n_vertices, 2))
    if groups.max() >= _MAX_UNGROUPED:
        return _smoothed_noise(walk, rng)
    points[: graph.n_rows] = _placed(side.merge_rows(groups), None, rng)[groups]
    points[graph.n_rows :] = walk[graph.n_rows :] @ points
    return points + 0.1 * rng.standard_normal(points.shape)


@singledispatch
def _pulling_edges(graph: WeightedGraph, rng: np.random.Generator) -> sparse.coo_array:
    return per_pair(graph.edges(), graph)


@_pulling_edges.register
def _drawn_edges(graph: FactoredGraph, rng: np.random.Generator) -> sparse.coo_array:
    """Of too many edges, a few of each vertex: to any one of its clusters, and on to any vertex in that."""
    if graph.count_edges(_MAX_EXACT_EDGES) <= _MAX_EXACT_EDGES:
        return per_pair(graph.edges(), graph)
    by_row = graph.incidence.to_sparse()

    def step(matrix: sparse.csr_array, rows: Ints) -> Ints:
        return matrix.indices[rng.integers(matrix.indptr[rows], matrix.indptr[rows + 1])]

    source = np.flatnonzero(graph.incidence.row_lengths).repeat(int(np.clip(1e6 / graph.n_rows, 4, 40)))
    target = step(by_row.T.tocsr(), step(by_row, source))
    return sparse.coo_array((np.ones(len(source)), (source, target)), (graph.n_rows,) * 2)


def _walk(edges: sparse.coo_array) -> sparse.csr_array:
    """Transition probabilities that favour strong edges, or the many weak ones would blur the groups."""
    return _normalised(_normalised(sparse.csr_array(edges + edges.T)).power(1.5))


def _normalised(walk: sparse.csr_array) -> sparse.csr_array:
    walk.data = ratio(walk.data, np.repeat(walk.sum(axis=1), np.diff(walk.indptr)))
    return walk


def _smoothed_noise(walk: sparse.csr_array, rng: np.random.Generator) -> Floats:
    """A start in which each tight group has gathered at one spot."""
    size = walk.shape[0]
    points: Floats = rng.standard_normal((size, 2))
    is_alone = np.diff(walk.indptr) == 0
    for _ in range(15):
        points = (points + 2 * (walk @ points)) / 3
    points = 4 * ratio(points - points.mean(axis=0), points.std(axis=0))
    return points + rng.standard_normal((size, 2)) * np.where(is_alone, 4, 0.1)[:, None]


@kernel
def _drawn_neighbours(
    indptr: Ints, indices: Ints, chance: Floats, n_rounds: int, rng: np.random.Generator
) -> Ints:
    """Who pulls each vertex (column) in each round: its neighbours, as often as their chance says."""
    drawn = np.empty((n_rounds, len(indptr) - 1), np.uint32)
    for vertex in range(len(indptr) - 1):
        at, end, spare = indptr[vertex], indptr[vertex + 1], rng.random() / n_rounds
        own = np.empty(n_rounds, np.uint32)
        for turn in range(n_rounds):
            while at + 1 < end and spare >= chance[at]:
                spare, at = spare - chance[at], at + 1
            # They are shuffled as they are drawn.
            place = int(rng.random() * (turn + 1))
            own[turn] = own[place]
            own[place], spare = indices[at] if at < end else vertex, spare + 1 / n_rounds
        for turn in range(n_rounds):
            drawn[turn, vertex] = own[turn]
    return drawn


@kernel
def _relax(points: Floats, pulling: Ints, pushing: Ints, rate: float) -> None:
    for vertex in range(len(points)):
        x, y = points[vertex, 0], points[vertex, 1]
        dx, dy = points[pulling[vertex], 0] - x, points[pulling[vertex], 1] - y
        pull = rate * (0.7 / (1 + dx * dx + dy * dy) + 0.03)
        x, y = x + pull * dx, y + pull * dy
        for other in pushing[vertex]:
            dx, dy = x - points[other, 0], y - points[other, 1]
            squared = dx * dx + dy * dy
            push = rate * 0.7 / ((0.05 + squared) * (1 + squared)) * (other != vertex)
            x, y = x + push * dx, y + push * dy
        # A little gravity keeps components that share no edge in sight.
        points[vertex, 0], points[vertex, 1] = x * (1 - 0.006 * rate), y * (1 - 0.006 * rate)


def _untangled(points: Floats, radius: Floats) -> Floats:
    """Push overlapping circles apart."""
    size = len(points)
    for _ in range(int(np.clip(1e5 / size, 30, 150)) * (size > 1)):
        distance, near = KDTree(points).query(points, k=list(range(2, min(size, 9) + 1)))
        overlap = np.maximum(1.15 * (radius[:, None] + radius[near]) - distance, 0)
        if overlap.max() < 0.02 * _RADIUS:
            break
        share = radius[near] ** 2 / (radius[:, None] ** 2 + radius[near] ** 2)
        away = points[:, None] - points[near]
        points = points + (ratio(share * overlap, distance)[..., None] * away).sum(axis=1)
    return points
