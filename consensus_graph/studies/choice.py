"""Which k? Judge each candidate's consensus clusters by the resamples at all the candidates.

Steadiness at one k misleads: merged clusters are as steady as true ones, and so is a set-off outlier
or the half of a long cluster. But finer resamples respect a true border, and wander over a false one.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..metrics import adjusted_rand
from ..support.arrays import Floats, Ints, ratio
from .monti import ResamplingConsensus

# A cluster is distinct if its samples find less than this share of their companions outside it.
_MOST_LEAK = 0.2
# Added to each leak before its log, so that a sealed cluster is worth several that leak a little.
_LEAK_OFFSET = 0.1
# What one more cluster must add to each measure.
_LEAST_SEPARATION, _LEAST_MODULARITY = 0.05, 0.001
_SAME_GROUPS = 0.95


def judge(by_k: Mapping[int, ResamplingConsensus]) -> pd.DataFrame:
    """For each k, the worst `leak` of a cluster, the `separation` of all, and their `modularity`.

    The first two come from the resamples at this k and above, and leave out clusters of one sample.
    """
    rows, resamples = {}, {k: each.ensemble.labels for k, each in by_k.items()}
    for k, each in by_k.items():
        joined = np.array([_joined(each.labels, labels) for labels in resamples.values()])
        companions = joined[np.array(list(by_k)) >= k, 1].sum(axis=0)
        leaks = 1 - ratio(companions.diagonal(), companions.sum(axis=1))[_is_group(each.labels)]
        separation = np.log((_MOST_LEAK + _LEAK_OFFSET) / (leaks + _LEAK_OFFSET)).sum()
        rows[k] = leaks.max(initial=0), separation, _modularity(joined[:, 0].sum(axis=0))
    return pd.DataFrame.from_dict(rows, "index", columns=["leak", "separation", "modularity"])


def choose(table: pd.DataFrame, by_k: Mapping[int, ResamplingConsensus]) -> int:
    """The k of the best separation. If a cluster leaks there, the best modularity may be at a finer one.

    Where no border is sharp, separation only favours having few borders.
    """
    best = int((table["separation"] - _LEAST_SEPARATION * table.index).idxmax())
    if table["leak"][best] >= _MOST_LEAK or _is_group(by_k[best].labels).sum() < 2:
        best = max(best, int((table["modularity"] - _LEAST_MODULARITY * table.index).idxmax()))
    return min(k for k in by_k if k == best or _have_same_groups(by_k[k].labels, by_k[best].labels))


def _have_same_groups(coarse: Ints, fine: Ints) -> bool:
    """Whether all that the finer clustering adds is to set off single samples."""
    is_grouped = _is_group(fine)[fine] & (fine >= 0)
    if not _is_group(coarse).sum() == _is_group(fine).sum() > 0:
        return False
    return adjusted_rand(coarse[is_grouped], fine[is_grouped]) >= _SAME_GROUPS


def _is_group(labels: Ints) -> np.ndarray:
    return np.bincount(labels[labels >= 0]) > 1


def _modularity(pairs: Floats) -> float:
    shares = ratio(pairs, pairs.sum())
    return float(shares.trace() - np.square(shares.sum(axis=1)).sum())


def _joined(clusters: Ints, resamples: Ints) -> Floats:
    """The pairs of samples from each two clusters that the resamples put together, in two matrices.

    The first counts pairs. In the second, a sample's companions in one resample add up to 1.
    """
    n_clusters, width = int(clusters.max()) + 1, int(resamples.max()) + 1
    counts = []
    for labels in resamples.T:
        is_drawn = labels >= 0
        cells = clusters[is_drawn] * width + labels[is_drawn]
        counts.append(np.bincount(cells, minlength=n_clusters * width).reshape(n_clusters, width))
    table = np.hstack(counts).astype(float)
    weighted = table, ratio(table, table.sum(axis=0) - 1)
    return np.array([np.einsum("ic,jc", each, table) - np.diag(each.sum(axis=1)) for each in weighted])
