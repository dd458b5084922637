"""A random network with the degrees of a given one."""

import numpy as np
from scipy import sparse

_SWAPS_PER_EDGE = 3
# In a dense network most swaps would double an edge, and in a complete one all would.
_MOST_ROUNDS = 40


def rewired(adjacency: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """Let pairs of edges swap ends, where that makes no loop or double edge, and shuffle the weights."""
    edges, size = sparse.triu(adjacency, 1).tocoo(), adjacency.shape[0]
    keys, half, n_swapped = edges.row.astype(np.int64) * size + edges.col, edges.nnz // 2, 0
    for _ in range(_MOST_ROUNDS):
        rng.shuffle(keys)
        low, high = np.divmod(keys[: 2 * half], size)
        is_turned = rng.random(2 * half) < 0.5
        first, second = np.where(is_turned, high, low), np.roll(np.where(is_turned, low, high), half)
        offered = np.minimum(first, second) * size + np.maximum(first, second)
        _, number, count = np.unique(np.append(offered, keys), return_inverse=True, return_counts=True)
        is_free = (count[number[: 2 * half]] == 1) & (first != second)
        swapped = np.flatnonzero(is_free & np.roll(is_free, half))
        keys[swapped] = offered[swapped]
        if (n_swapped := n_swapped + len(swapped)) >= _SWAPS_PER_EDGE * len(keys):
            break
    upper = sparse.csr_array((rng.permutation(edges.data), np.divmod(keys, size)), shape=adjacency.shape)
    return upper + upper.T
