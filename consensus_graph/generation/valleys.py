"""Join the communities of a neighbour graph that no valley in the density separates.

Modularity cuts a large or long cluster into patches. On the way from one patch to the next the samples
are as dense as at either end, and between two real clusters they thin out.
"""

import numpy as np
from scipy import sparse

from ..graphs.agglomeration import Merges, agglomerate
from ..graphs.leiden import Links
from ..support.arrays import Floats, Ints, by_group, frozen, renumber
from ..support.jit import kernel
from .discriminants import Groups
from .subsets import RowSubset

# Samples are counted in a window of this many standard deviations of the two communities along the way.
WINDOW = 0.33
# A border is broad if it has this share of the edges of the smaller side.
BROAD = 0.05

# A border is slight with less than one edge, or than this share of either side's main border.
_SLIGHT = 0.03
# A cluster has one weakest border, so chance has few tries, however few the dimensions.
_CAUTION_FOR_HALVES = 1.4
_N_STEPS, _BINS_PER_STEP = 10, 8
_NARROWEST = 0.04
# A border's depth is a mean, which no single pair of communities may decide.
_DEPTHS = -1.0, 3.0


def merge_shallow(subset: RowSubset, links: Links, labels: Ints, min_depth: float, caution: float) -> Ints:
    """Join neighbouring communities, the shallowest border first, until all have `min_depth`.

    That depth and the window are multiplied by `caution`.
    Two patches of one cluster can seem apart if a third holds its middle, so what was joined is measured
    again. Joined groups may be bent around each other, so that is only where they have a broad border.
    """
    between, least_share = links.contract(labels), 0.0
    while True:
        edges = _broad(
            _without_slight(between.to_sparse().toarray(), between.size), between.size, least_share
        )
        if not edges.any():
            return labels
        depth = _border_depths(Groups.of(subset, labels), edges, caution * WINDOW)
        joined = renumber(_joined(edges, edges * depth, caution * min_depth, min_depth / caution))
        if joined.max() == labels.max():
            return labels
        labels, between, least_share = joined[labels], between.contract(joined), BROAD


def split_deep(subset: RowSubset, links: Links, patches: Ints, labels: Ints, min_depth: float) -> Ints:
    """Divide each cluster at its weakest border for as long as that is broad and has `min_depth`.

    Whole halves show a valley that their patches had too few samples for, or that one patch bridged.
    """
    between, cluster = links.contract(patches), renumber(by_group(patches, labels))
    edges = between.to_sparse().toarray()
    while True:
        half = _halves(edges, between.size, cluster)
        whole, of_halves = by_group(half, cluster), between.contract(half)
        border = _broad(of_halves.to_sparse().toarray(), of_halves.size, BROAD) * np.equal.outer(whole, whole)
        if not border.any():
            return cluster[patches]
        depth = _border_depths(Groups.of(subset, half[patches]), border, _CAUTION_FOR_HALVES * WINDOW)
        is_split = depth.max(axis=1) >= _CAUTION_FOR_HALVES * min_depth
        if not is_split.any():
            return cluster[patches]
        cluster = renumber(np.where(is_split[half], cluster.max() + 1 + half, cluster))


def _halves(edges: Floats, size: Floats, cluster: Ints) -> Ints:
    """The two groups of each cluster's patches that average linkage would join last."""
    inside = sparse.csr_array(edges * np.equal.outer(cluster, cluster))
    left, right, similarity = agglomerate(inside, size, within=cluster)
    n_clusters = cluster.max() + 1
    n_inside = len(cluster) - n_clusters
    last = n_inside - 1 - np.unique(cluster[left[:n_inside][::-1]], return_index=True)[1]
    is_undone = np.arange(len(left)) >= n_inside
    is_undone[last] = True
    order = np.argsort(is_undone, kind="stable")
    return Merges(left[order], right[order], similarity[order]).cut(n_clusters + len(last))


def _without_slight(edges: Floats, size: Floats) -> Floats:
    """The lighter side always keeps its main border, so outliers can join one cluster, but bridge no two."""
    main = edges.max(axis=1)
    is_needed = (edges == main[:, None]) & np.less_equal.outer(size, size)
    is_ample = edges >= np.maximum(_SLIGHT * np.maximum.outer(main, main), 1)
    return edges * (is_ample | is_needed | is_needed.T)


def _broad(edges: Floats, size: Floats, share: float) -> Floats:
    return edges * (edges > share * np.minimum.outer(size, size))


def _border_depths(groups: Groups, edges: Floats, window: float) -> Floats:
    depth = np.zeros_like(edges)
    for pairs, axes in groups.discriminants(np.argwhere(np.triu(edges))):
        found = _depths(groups.points, groups.weight, groups.starts, frozen(pairs), frozen(axes), window)
        depth[tuple(pairs.T)] = found.clip(*_DEPTHS)
    return depth + depth.T


def _joined(edges: Floats, summed_depth: Floats, min_depth: float, last_depth: float) -> Ints:
    """The last two need only `last_depth`: a few samples beside one cloud cannot show a deep valley."""
    group = np.arange(len(edges))
    for n_left in range(len(edges), 1, -1):
        depth = np.divide(summed_depth, edges, out=np.full_like(edges, np.inf), where=edges > 0)
        kept, lost = np.unravel_index(depth.argmin(), depth.shape)
        if depth[kept, lost] >= (min_depth if n_left > 2 else last_depth):
            break
        for table in (edges, summed_depth):
            table[kept] += table[lost]
            table[:, kept] += table[:, lost]
            table[lost] = table[:, lost] = table[kept, kept] = 0
        group[group == lost] = kept
    return group


@kernel
def _depths(points: Floats, weight: Floats, starts: Ints, pairs: Ints, axes: Floats, window: float) -> Floats:
    """For each pair, the root of the count at the lower peak less that in the valley between the peaks.

    The noise in the root of a count does not depend on the count, so one depth serves all sizes.
    """
    depths, place = np.full(len(pairs), -np.inf), np.empty(len(points))
    for pair in range(len(pairs)):
        spread = 0.0
        for group in pairs[pair]:
            spread += _project(points, weight, starts[group], starts[group + 1], axes[pair], place) / 2
        width = min(max(window * spread, _NARROWEST), 1.0) * _N_STEPS * _BINS_PER_STEP
        reach = int(4 * width)
        bins = np.zeros((_N_STEPS * _BINS_PER_STEP + 2 * reach + 1, 2))
        for group in pairs[pair]:
            for row in range(starts[group], starts[group + 1]):
                at = place[row] * _N_STEPS * _BINS_PER_STEP + reach + 0.5
                if 0 <= at < len(bins):
                    bins[int(at), 0] += weight[row]
                    bins[int(at), 1] += 1
        density, count = np.zeros(_N_STEPS + 1), np.zeros(_N_STEPS + 1)
        for offset in range(2 * reach + 1):
            closeness = np.exp(-(((offset - reach) / width) ** 2) / 2)
            for step in range(_N_STEPS + 1):
                density[step] += closeness * bins[step * _BINS_PER_STEP + offset, 0]
                count[step] += closeness * bins[step * _BINS_PER_STEP + offset, 1]
        for step in range(1, _N_STEPS):
            before, after = density[:step].argmax(), step + 1 + density[step + 1 :].argmax()
            peak = before if density[before] < density[after] else after
            if density[peak] > 0:
                depth = np.sqrt(count[peak]) * (1 - np.sqrt(density[step] / density[peak]))
                depths[pair] = max(depths[pair], depth)
    return depths


@kernel
def _project(points: Floats, weight: Floats, start: int, stop: int, axes: Floats, place: Floats) -> float:
    """Set each row's place on the axis of its fold, and return the places' standard deviation."""
    mass = total = squares = 0.0
    for row in range(start, stop):
        fold = (row - start) % len(axes)
        along = axes[fold, -1]
        for feature in range(points.shape[1]):
            along += points[row, feature] * axes[fold, feature]
        place[row] = along
        mass, total, squares = (
            mass + weight[row],
            total + weight[row] * along,
            squares + weight[row] * along**2,
        )
    return np.sqrt(max(squares / mass - (total / mass) ** 2, 0.0))
