"""Keep a graph's strongest edges, without ever holding the others."""

import math
from functools import singledispatch

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list

from ..hypergraph import Incidence
from ..support.advice import either, option
from ..support.arrays import Floats, Ints
from ..support.memory import TooLargeError
from .agglomeration import agglomerate
from .base import WeightedGraph
from .coarsening import similar_groups
from .factored import FactoredGraph
from .largest_entries import Entries, Wanted, largest_entries

CLUSTER_LEVEL = "export the cluster level (" + either("cluster_graph", "--graph cluster") + ")"
# A step is one cluster that two rows share. A core makes about a billion in a second.
MAX_SEARCH_STEPS = 1e10
_REACH = 100, 1000
_ROUNDING = 1e-9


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
    wanted = Wanted(int(min(neighbours or size, size)), (threshold or 0.0) * (1 - _ROUNDING), 2.0 * limit)
    first, second, weight = _strongest(graph, wanted)
    pairs, once = np.unique(np.minimum(first, second) * size + np.maximum(first, second), return_index=True)
    source, target = np.divmod(pairs, size)
    return sparse.coo_array((weight[once] * scale[source] * scale[target], (source, target)), (size, size))


@singledispatch
def _strongest(graph: WeightedGraph, wanted: Wanted) -> Entries:
    unscale = sparse.diags_array(1 / _pair_scale(graph))
    return largest_entries(unscale, graph.to_sparse() @ unscale, wanted, graph.n_vertices)


@_strongest.register
def _strongest_of_factors(graph: FactoredGraph, wanted: Wanted) -> Entries:
    """Of equal rows, only the first is searched for, and only as many as it can use are searched among."""
    pattern = _patterns(graph.incidence)
    copy = pd.Series(pattern).groupby(pattern).cumcount().to_numpy()
    kept, reach = np.flatnonzero(copy <= wanted.most), graph.n_rows
    among = FactoredGraph(
        graph.vertex_weight[kept], graph.incidence.take(kept), graph.scale[kept], graph.weight
    )
    steps = graph.incidence.take(np.flatnonzero(copy == 0)).column_lengths @ among.incidence.column_lengths
    if steps > MAX_SEARCH_STEPS:
        if wanted.most == graph.n_rows:
            raise TooLargeError(
                f"Testing every pair against the threshold takes {steps:.1e} steps, and the limit is "
                f"{MAX_SEARCH_STEPS:.0e}. Add " + option("neighbours", 10) + ", or " + CLUSTER_LEVEL + "."
            )
        reach = max(int(np.clip(MAX_SEARCH_STEPS / 4 / among.n_entries, *_REACH)), wanted.most)
        kept = kept[_similar_side_by_side(among, reach)]

    firsts = graph.incidence.take(np.where(copy[kept] == 0, kept, -1)).to_sparse()
    left, right = firsts @ sparse.diags_array(graph.weight / graph.divisor), graph.incidence.take(kept)
    row, column, value = largest_entries(left, right.to_sparse().T, wanted, reach)
    return _for_all_copies(Entries(kept[row], kept[column], value), pattern, copy, wanted.total)


def _patterns(incidence: Incidence) -> Ints:
    """The same number for equal rows, which alone agree in two random projections."""
    first, second = map(incidence.dot, np.random.default_rng(0).random((2, incidence.n_columns)))
    return pd.factorize(first + 1j * second)[0]


def _for_all_copies(found: Entries, pattern: Ints, copy: Ints, total: float) -> Entries:
    """Give each row the neighbours of its first copy, but other copies of them, so none becomes a hub."""
    n_copies, by_pattern = np.bincount(pattern), np.argsort(pattern, kind="stable")
    start, repeats = np.cumsum(n_copies) - n_copies, n_copies[pattern[found.row]]
    before = np.cumsum(repeats) - repeats
    entry = np.repeat(np.arange(len(repeats)), repeats * (before <= total))
    own = np.arange(len(entry)) - before[entry]
    source = by_pattern[start[pattern[found.row]][entry] + own]

    # Copies 1, 2, 3, 4 become the steps 1, −1, 2, −2 along a ring, so that equal rows choose each other.
    step = (copy + 1) // 2 * np.where(copy % 2, 1, -1)
    theirs = pattern[found.column][entry]
    base = np.where(theirs == pattern[source], own, source)
    target = by_pattern[start[theirs] + (base + step[found.column][entry]) % n_copies[theirs]]
    return Entries(source, target, found.value[entry])


def _similar_side_by_side(graph: FactoredGraph, reach: int) -> Ints:
    """An order of the rows: in groups of about `reach`, which follow the leaves of average linkage."""
    groups = similar_groups(graph, int(np.clip(graph.n_rows / reach, 2, 1000)), np.random.default_rng(0))
    if groups.any():
        coarse = graph.merge_rows(groups)
        merges = agglomerate(coarse.to_sparse(), coarse.vertex_weight)
        groups = np.argsort(leaves_list(merges.to_scipy(np.arange(coarse.n_vertices - 1.0))))[groups]
    # Equal rows have the same strength, so they too come to lie side by side.
    return np.lexsort((graph.incidence.dot(graph.weight * graph.volume), groups))
