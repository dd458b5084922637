"""Join the communities of a neighbour graph that no valley in the density separates.

Modularity cuts a large or long cluster into patches. Along the line between two patches' centres the
samples are as dense as at either end, and between two real clusters they thin out.
"""

import numpy as np
from scipy import sparse

from ..graphs.leiden import Links
from ..hypergraph import indicator
from ..support.arrays import Floats, Ints, frozen, renumber
from ..support.jit import kernel
from .subsets import RowSubset

# Samples are counted in a window of this many standard deviations of the two communities along the line.
WINDOW = 0.33
# In few dimensions Leiden finds the gaps of chance, so window and depth grow by this over the dimension.
CAUTION = 3.0
# A border is broad if it has this share of the edges of the smaller side.
BROAD = 0.05

_N_STEPS = 10
_NARROWEST = 0.04
# A border is judged by its mean depth, which no single pair of communities may decide.
_DEPTHS = -1.0, 3.0


def merge_shallow(
    subset: RowSubset, adjacency: sparse.csr_array, labels: Ints, min_depth: float, dimension: float
) -> Ints:
    """Join neighbouring communities, the shallowest border first, until all have `min_depth`.

    Two patches of one cluster can seem apart if a third holds its middle, so what was joined is judged
    again. Joined groups may be bent around each other, so that is only where they have a broad border.
    """
    links, caution, least_share = Links.by_degree(adjacency), 1 + CAUTION / dimension, 0.0
    while True:
        between = links.contract(labels)
        edges = between.to_sparse().toarray()
        edges *= edges > least_share * np.minimum.outer(between.size, between.size)
        depth = _border_depths(subset, labels, edges, caution * WINDOW)
        joined = renumber(_joined(edges, edges * depth, caution * min_depth))
        if joined.max() == labels.max():
            return labels
        labels, least_share = joined[labels], BROAD


def _border_depths(subset: RowSubset, labels: Ints, edges: Floats, window: float) -> Floats:
    pairs, by_label = np.argwhere(np.triu(edges)), indicator(labels, subset.weight)
    centres = by_label @ subset.points / by_label.sum(axis=1)[:, None]
    groups = frozen(by_label.indptr, np.int64), frozen(by_label.indices, np.int64)
    depth = np.zeros_like(edges)
    depth[tuple(pairs.T)] = _depths(*subset, *groups, centres, frozen(pairs), window).clip(*_DEPTHS)
    return depth + depth.T


def _joined(edges: Floats, summed_depth: Floats, min_depth: float) -> Ints:
    """The last two stay apart: classes that overlap show no valley, and one cluster is of no use."""
    group = np.arange(len(edges))
    for _ in range(len(edges) - 2):
        depth = np.divide(summed_depth, edges, out=np.full_like(edges, np.inf), where=edges > 0)
        kept, lost = np.unravel_index(depth.argmin(), depth.shape)
        if depth[kept, lost] >= min_depth:
            break
        for table in (edges, summed_depth):
            table[kept] += table[lost]
            table[:, kept] += table[:, lost]
            table[lost] = table[:, lost] = table[kept, kept] = 0
        group[group == lost] = kept
    return group


@kernel
def _depths(
    points: Floats, weight: Floats, starts: Ints, rows: Ints, centres: Floats, pairs: Ints, window: float
) -> Floats:
    """For each pair, the root of the count at the lower peak less that in the valley between the peaks.

    The noise in the root of a count does not depend on the count, so one depth serves all sizes.
    """
    depths, along = np.full(len(pairs), -np.inf), np.empty(len(points))
    for pair in range(len(pairs)):
        first, second = pairs[pair]
        spread = 0.0
        for own, other in ((first, second), (second, first)):
            spread += (
                _project(
                    points, weight, rows[starts[own] : starts[own + 1]], centres[own], centres[other], along
                )
                / 2
            )
        width = max(window * spread, _NARROWEST)
        density, count = np.zeros(_N_STEPS + 1), np.zeros(_N_STEPS + 1)
        for own in (first, second):
            for row in rows[starts[own] : starts[own + 1]]:
                place = along[row] if own == first else 1 - along[row]
                for step in range(_N_STEPS + 1):
                    distance = abs(place - step / _N_STEPS) / width
                    if distance < 4:
                        closeness = np.exp(-distance * distance / 2)
                        density[step] += weight[row] * closeness
                        count[step] += closeness
        for step in range(1, _N_STEPS):
            before, after = density[:step].argmax(), step + 1 + density[step + 1 :].argmax()
            peak = before if density[before] < density[after] else after
            if density[peak] > 0:
                depth = np.sqrt(count[peak]) * (1 - np.sqrt(density[step] / density[peak]))
                depths[pair] = max(depths[pair], depth)
    return depths


@kernel
def _project(
    points: Floats, weight: Floats, rows: Ints, centre: Floats, other: Floats, along: Floats
) -> float:
    """Set each row's place on the way to the other centre, and return the places' standard deviation.

    A row's own pull on its centre is taken out, or in many dimensions any two small groups would look apart.
    """
    length, mass, variance = 1e-300, 0.0, 0.0
    for axis in range(len(centre)):
        length += (other[axis] - centre[axis]) ** 2
    for row in rows:
        mass += weight[row]
    for row in rows:
        place = square = 0.0
        for axis in range(len(centre)):
            offset = points[row, axis] - centre[axis]
            place += offset * (other[axis] - centre[axis])
            square += offset * offset
        variance += weight[row] / mass * (place / length) ** 2
        along[row] = (place + square * weight[row] / max(mass - weight[row], weight[row])) / length
    return np.sqrt(variance)
