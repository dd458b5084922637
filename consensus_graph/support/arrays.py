"""Array types, and helpers for arrays of group numbers."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]


def frozen(array: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """A contiguous read-only view. Kernels take their inputs this way, so each compiles once."""
    view = np.ascontiguousarray(array, dtype=dtype).view()
    view.flags.writeable = False
    return view


def renumber(groups: Ints) -> Ints:
    """Close the gaps in non-negative group numbers, keeping their order."""
    used = np.bincount(groups) > 0
    return groups if used.all() else (np.cumsum(used) - 1)[groups]


def totals(groups: Ints, weight: Floats, n_groups: int = 0) -> Floats:
    """The summed weight of each group, of at least `n_groups`, leaving out group -1."""
    if len(groups) > 0 and groups.min() < 0:
        return totals(groups + 1, weight, n_groups + 1)[1:]
    return np.asarray(np.bincount(groups, weight, n_groups), float)


def crossed(groups: Ints, parts: Ints) -> Ints:
    """Split the groups where they span several parts, and number them without gaps."""
    if not parts.any():
        return renumber(groups)
    return np.unique(groups.astype(np.int64) * (parts.max() + 1) + parts, return_inverse=True)[1]


def by_group(groups: Ints, values: NDArray[Any]) -> NDArray[Any]:
    """For each group, the value of one of its items."""
    result = np.zeros(groups.max() + 1, values.dtype)
    result[groups] = values
    return result


def size_ranks(groups: Ints, weight: Floats) -> Ints:
    """The rank of each group by weight, largest first. Ties go to the group that appears first."""
    sizes = np.bincount(groups, weight)
    if len(np.unique(sizes)) == len(sizes):
        order = np.argsort(-sizes)
    else:
        first = np.full(len(sizes), len(groups))
        np.minimum.at(first, groups, np.arange(len(groups)))
        order = np.lexsort((first, -sizes))
    return np.argsort(order)


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: ArrayLike = 0.0) -> Floats:
    """Divide, giving `otherwise` where the denominator is zero."""
    top, bottom = np.asarray(numerator), np.asarray(denominator)
    quotient = np.full(np.broadcast_shapes(top.shape, bottom.shape), otherwise, dtype=float)
    return np.divide(top, bottom, out=quotient, where=bottom != 0)


def weighted_quantile(values: NDArray[Any], share: ArrayLike, weight: Floats) -> Any:
    """The least of the values that the given share of the weight does not exceed."""
    order = np.argsort(values)
    reached = np.cumsum(weight[order])
    return values[order[np.searchsorted(reached, np.multiply(share, reached[-1]))]]


def unit_rows(points: Floats) -> Floats:
    """The rows scaled to length 1, except those of length 0."""
    return ratio(points, np.linalg.norm(points, axis=1, keepdims=True))


def spread(values: NDArray[Any], index: Ints, fill: float) -> NDArray[Any]:
    """`values[index]`, with `fill` where the index is -1."""
    filler = np.full((1, *values.shape[1:]), fill, dtype=values.dtype)
    return np.concatenate([values, filler])[index]
