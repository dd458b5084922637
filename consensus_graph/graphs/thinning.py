"""Keep a graph's strongest edges, without ever holding the others."""

import heapq
import math
from functools import partial, singledispatch
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list

from ..hypergraph.kernels import Rows
from ..support.advice import either, option
from ..support.arrays import Floats, Ints
from ..support.jit import kernel
from ..support.memory import TooLargeError
from ..support.threads import over_blocks
from .agglomeration import agglomerate
from .base import WeightedGraph
from .coarsening import similar_groups
from .factored import FactoredGraph

# A step is one cluster that two samples share. A core makes some 500 million in a second.
MAX_SEARCH_STEPS = 1e10
_REACH = 100, 1000
_ROUNDING = 1e-9
CLUSTER_LEVEL = "export the cluster level (" + either("cluster_graph", "--graph cluster") + ")"


def per_pair(edges: sparse.coo_array, graph: WeightedGraph) -> sparse.coo_array:
    """The graph's edges, with those of atoms reduced to the weight between two of their samples."""
    scale = _pair_scale(graph)
    return sparse.coo_array((edges.data / (scale[edges.row] * scale[edges.col]), edges.coords), edges.shape)


def _pair_scale(graph: WeightedGraph) -> Floats:
    """What each vertex multiplies its edges by: an atom's mass, and otherwise 1."""
    scale = np.ones(graph.n_vertices)
    if graph.origin is not None and graph.origin.rows == "atoms":
        n_atoms = graph.origin.ensemble.n_atoms
        scale[:n_atoms] = graph.vertex_weight[:n_atoms]
    return scale


def strongest_edges(
    graph: WeightedGraph, neighbours: int | None, threshold: float | None, limit: float = math.inf
) -> sparse.coo_array:
    """The edges from `threshold` up that are among the `neighbours` strongest of either end, each once.

    Atoms are compared by the weight between two of their samples. The search stops once it has
    more than `limit` edges.
    """
    size, scale = graph.n_vertices, _pair_scale(graph)
    left, right, order, reach, steps = _plan(graph, neighbours)
    factors = Rows.of(left), Rows.of(right)
    least, most = (threshold or 0.0) * (1 - _ROUNDING), int(min(neighbours or size, size))
    room = np.array([2.0 * limit])
    blocks = over_blocks(partial(_search, *factors, reach, least, most, room), size, steps)
    first, second, weight = map(np.concatenate, zip(*blocks, strict=True))
    first, second = order[first], order[second]
    pairs, once = np.unique(np.minimum(first, second) * size + np.maximum(first, second), return_index=True)
    source, target = np.divmod(pairs, size)
    return sparse.coo_array((weight[once] * scale[source] * scale[target], (source, target)), (size, size))


class _Plan(NamedTuple):
    """The weights per pair are left @ right, with the vertices in `order`. Each looks `reach` places far."""

    left: sparse.sparray
    right: sparse.sparray
    order: Ints
    reach: int
    steps: float


@singledispatch
def _plan(graph: WeightedGraph, neighbours: int | None) -> _Plan:
    left = sparse.diags_array(1 / _pair_scale(graph))
    right = graph.to_sparse() @ left
    return _Plan(left, right, np.arange(graph.n_vertices), graph.n_vertices, right.nnz)


@_plan.register
def _(graph: FactoredGraph, neighbours: int | None) -> _Plan:
    steps = float(np.square(graph.incidence.column_lengths).sum())
    order: Ints = np.arange(graph.n_vertices)
    reach = graph.n_vertices
    if steps > MAX_SEARCH_STEPS:
        order, reach = _narrowed_search(graph, neighbours, steps)
    right = graph.incidence.take(order).to_sparse().T
    left = right.T @ sparse.diags_array(graph.weight / graph.divisor)
    return _Plan(left, right, order, reach, min(steps, MAX_SEARCH_STEPS))


def _narrowed_search(graph: FactoredGraph, neighbours: int | None, steps: float) -> tuple[Ints, int]:
    """An order in which similar rows lie close, and how far along it each row can afford to look."""
    if neighbours is None:
        raise TooLargeError(
            f"Testing every pair against the threshold takes {steps:.1e} steps, and the limit is "
            f"{MAX_SEARCH_STEPS:.0e}. Add " + option("neighbours", 10) + ", or " + CLUSTER_LEVEL + "."
        )
    incidence = graph.incidence
    reach = max(int(np.clip(MAX_SEARCH_STEPS / 4 / incidence.n_entries, *_REACH)), neighbours)
    groups = similar_groups(graph, int(np.clip(graph.n_rows / reach, 2, 1000)), np.random.default_rng(0))
    rank = _place_in_tree(graph.merge_rows(groups)) if groups.any() else groups
    # Rows with the same clusters have the same strength, so this also puts them side by side.
    strength = incidence.dot(graph.weight * graph.volume)
    return np.lexsort((strength, rank[groups])), reach


def _place_in_tree(graph: WeightedGraph) -> Ints:
    """Each vertex's place among the leaves of average linkage."""
    merges = agglomerate(graph.to_sparse(), graph.vertex_weight)
    return np.argsort(leaves_list(merges.to_scipy(np.arange(graph.n_vertices - 1.0))))


@kernel
def _search(
    left: Rows, right: Rows, reach: int, least: float, most: int, room: Floats, start: int, stop: int
) -> tuple[Ints, Ints, Floats]:
    """The `most` largest entries in each row of left @ right, within `reach` of the diagonal."""
    size = len(left.indptr) - 1
    score, touched = np.zeros(size), np.empty(size + 1, np.uint32)
    rows, columns, weights = [0][:0], [0][:0], [0.0][:0]
    for row in range(start, stop):
        if room[0] < 0:
            break
        count = 0
        for entry in range(left.indptr[row], left.indptr[row + 1]):
            link, factor = left.indices[entry], left.values[entry]  # type: ignore[index]
            begin, end = right.indptr[link], right.indptr[link + 1]
            others, values = right.indices[begin:end], right.values[begin:end]  # type: ignore[index]
            low, high = np.searchsorted(others, row - reach), np.searchsorted(others, row + reach + 1)
            for at in range(np.uint64(low), np.uint64(high)):
                touched[count] = others[at]
                count += score[others[at]] == 0 and factor * values[at] > 0
                score[others[at]] += factor * values[at]
        # Ties go to the closest position, so that no vertex becomes a hub by coming first.
        best, floor = [(0.0, 0, 0)][:0], least
        for other in touched[:count]:
            weight, score[other] = score[other], 0.0
            if weight >= floor and other != row:
                candidate = (weight, -abs(np.int64(other) - row), np.int64(other))
                if len(best) < most:
                    heapq.heappush(best, candidate)  # type: ignore[misc]
                elif candidate > best[0]:
                    heapq.heapreplace(best, candidate)  # type: ignore[misc]
                    floor = best[0][0]
        room[0] -= len(best)
        for weight, _, column in best:
            rows.append(row)
            columns.append(column)
            weights.append(weight)
    return np.array(rows), np.array(columns), np.array(weights)
