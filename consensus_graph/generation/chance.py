"""Whether a network divides better than random ones with its degrees."""

import numpy as np
from scipy import sparse

from ..graphs.leiden import Links, leiden
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from .blocks import Blocks

# So much more modularity than chance always counts: in a network of a dozen nodes nothing is significant.
EVIDENT = 0.1
_N_OWN, _N_REWIRED = 3, 8
# Student's t with 7 degrees of freedom passes this about once in 500 times.
_DEVIATIONS = 4.5
_SWAPS_PER_EDGE = 3
# In a dense network most swaps would double an edge, and in a complete one all would.
_MOST_ROUNDS = 40


def beats_chance(
    adjacency: sparse.csr_array, resolution: float, rng: np.random.Generator, n_jobs: int | None
) -> bool:
    """Whether Leiden reaches a higher modularity than on rewired copies, at this resolution or at 1."""
    tasks = [(run >= _N_OWN, draw_seed(rng)) for run in range(_N_OWN + _N_REWIRED)]
    scores = parallel_map(
        _modularities, tasks, adjacency, {resolution, 1.0}, n_jobs=n_jobs, prefer_threads=True
    )
    own, others = np.max(scores[:_N_OWN], axis=0), np.array(scores[_N_OWN:])
    # At a low resolution every copy may stay whole, and so show no spread.
    margin = min(_DEVIATIONS * others.std(axis=0, ddof=1).max(), EVIDENT)
    return bool((own > others.mean(axis=0) + margin + 1e-9).any())


def _modularities(
    task: tuple[bool, int], adjacency: sparse.csr_array, resolutions: set[float]
) -> list[float]:
    is_rewired, rng = task[0], np.random.default_rng(task[1])
    links, scores = Links.by_degree(rewired(adjacency, rng) if is_rewired else adjacency), []
    for resolution in sorted(resolutions):
        found = Blocks(links, leiden(links, resolution / links.size.sum(), rng), 1)
        scores.append(float(found.inside.sum() - resolution * found.expected.sum()))
    return scores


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
