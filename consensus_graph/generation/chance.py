"""Whether a network divides better than random ones like it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..graphs.leiden import Links, leiden
from ..graphs.networks import two_core
from ..support.arrays import Floats, Ints
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from .bethe import eigenpairs
from .blocks import Blocks

# So much more modularity than chance always counts: in a network of a dozen nodes nothing is significant.
EVIDENT = 0.1
_N_OWN, _N_REWIRED = 3, 8
# Student's t with 7 degrees of freedom passes this about once in 500 times.
_DEVIATIONS = 4.5
_SWAPS_PER_EDGE = 3
# In a dense network most swaps would double an edge, and in a complete one all would.
_MOST_ROUNDS = 40


class Significance(NamedTuple):
    """How a network compares with rewired copies."""

    # Whether Leiden reaches a higher modularity.
    is_modular: bool = False
    # The share of their cost that the communities of a copy earn back.
    earned: float = 1.0
    # If the second eigenvalue stands out, the least that others must be to count as well.
    least_eigenvalue: float | None = None


class _Scores(NamedTuple):
    modularity: list[float]
    earned: float
    eigenvalue: float


def against_chance(
    adjacency: sparse.csr_array, resolution: float, rng: np.random.Generator, n_jobs: int | None
) -> Significance:
    """Compare the modularity, at this resolution and at 1, and the second eigenvalue."""
    if not two_core(adjacency).any():
        return Significance()
    eigenvalue = eigenpairs(adjacency, 2, rng)[0][-1]
    tasks = [(run >= _N_OWN, draw_seed(rng)) for run in range(_N_OWN + _N_REWIRED)]
    shared = adjacency, sorted({resolution, 1.0}), eigenvalue > 1
    scores = parallel_map(_score, tasks, *shared, n_jobs=n_jobs, prefer_threads=True)
    own = np.max([each.modularity for each in scores[:_N_OWN]], axis=0)
    modularity, earned, eigenvalues = map(np.array, zip(*scores[_N_OWN:], strict=True))
    # At a low resolution every copy may stay whole, and so show no spread.
    margin = min(_DEVIATIONS * modularity.std(axis=0, ddof=1).max(), EVIDENT)
    usual, spread = eigenvalues.mean(), eigenvalues.std(ddof=1)
    return Significance(
        bool((own > modularity.mean(axis=0) + margin + 1e-9).any()),
        earned.mean(),
        max(1, usual + 2 * spread) if eigenvalue > max(1, usual + _DEVIATIONS * spread) else None,
    )


def _score(
    task: tuple[bool, int], adjacency: sparse.csr_array, resolutions: list[float], needs_eigenvalue: bool
) -> _Scores:
    is_rewired, rng = task[0], np.random.default_rng(task[1])
    adjacency = rewired(adjacency, rng) if is_rewired else adjacency
    links, n_edges = Links.by_degree(adjacency), effective_edges(adjacency)
    found = {
        each: Blocks(links, leiden(links, each / links.size.sum(), rng), n_edges) for each in resolutions
    }
    whole = Blocks(links, np.zeros(len(links.size), np.int64), n_edges)
    fit, cost = found[1].fit(whole).sum(), found[1].cost(whole).sum()
    return _Scores(
        [blocks.inside.sum() - each * blocks.expected.sum() for each, blocks in found.items()],
        fit / cost if fit else 1.0,
        eigenpairs(adjacency, 2, rng)[0][-1] if is_rewired and needs_eigenvalue else 0.0,
    )


def effective_edges(adjacency: sparse.csr_array) -> float:
    """The number of equal edges that would be as much evidence."""
    weight = adjacency.data
    return float(weight.sum() ** 2 / np.square(weight).sum() / 2)


def rewired(adjacency: sparse.csr_array, rng: np.random.Generator) -> sparse.csr_array:
    """A random network with the same degrees, the same trees hanging from its 2-core, and the same weights.

    Rewiring the trees would close cycles, beside which any tree looks modular. Weights are shuffled among
    edges whose ends have a like product of degrees, since they often follow that.
    """
    edges, size = sparse.triu(adjacency, 1).tocoo(), adjacency.shape[0]
    source, target = edges.row.astype(np.int64), edges.col.astype(np.int64)
    degree, is_core = np.diff(adjacency.indptr).astype(float), two_core(adjacency)

    def by_degrees() -> Ints:
        return np.argsort(degree[source] * degree[target] + rng.random(edges.nnz) / 2)

    weight: Floats = edges.data[by_degrees()]
    inner = is_core[source] & is_core[target]
    source[inner], target[inner] = np.divmod(_swapped(source[inner] * size + target[inner], size, rng), size)
    order = by_degrees()
    upper = sparse.csr_array((weight, (source[order], target[order])), shape=adjacency.shape)
    return upper + upper.T


def _swapped(keys: Ints, size: int, rng: np.random.Generator) -> Ints:
    """Let pairs of edges, given as `low * size + high`, swap ends where that makes no loop or double."""
    half, n_swapped = len(keys) // 2, 0
    for _ in range(_MOST_ROUNDS):
        rng.shuffle(keys)
        low, high = np.divmod(keys[: 2 * half], size)
        is_turned = rng.random(2 * half) < 0.5
        first, second = np.where(is_turned, high, low), np.roll(np.where(is_turned, low, high), half)
        offered = np.minimum(first, second) * size + np.maximum(first, second)
        is_free = ~pd.Index(np.append(offered, keys)).duplicated(keep=False)[: 2 * half] & (first != second)
        swapped = np.flatnonzero(is_free & np.roll(is_free, half))
        keys[swapped] = offered[swapped]
        if (n_swapped := n_swapped + len(swapped)) >= _SWAPS_PER_EDGE * len(keys):
            break
    return keys
