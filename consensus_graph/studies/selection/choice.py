"""Which k? Judge each candidate's consensus clusters by the resamples at all the candidates.

Steadiness at one k misleads: merged clusters are as steady as true ones, and so is a set-off outlier
or the half of a long cluster. But finer resamples respect a true border, and wander over a false one.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...metrics import adjusted_rand
from ...support.arrays import Floats, Ints, ratio
from .monti import ResamplingConsensus

# A cluster is distinct if its samples find less than this share of their companions outside it.
MOST_LEAK = 0.1
# A few samples can keep apart by luck, so each cluster is taken to leak this much of a sample more.
_DOUBT = 0.25
# What modularity must gain with the log of k, so that near ties do not turn on the seed.
_LEAST_GAIN = 0.04
_SAME_GROUPS = 0.95


def judge(by_k: Mapping[int, ResamplingConsensus]) -> pd.DataFrame:
    """For each k, the worst `leak` of a cluster, the `separation` of all, and their `modularity`.

    Leaks come from the resamples at this k and above. A distinct cluster adds to the separation, a
    leaking one and the PAC take from it, and a cluster of one sample does neither.
    """
    rows, resamples = {}, {k: each.ensemble.labels for k, each in by_k.items()}
    for k, each in by_k.items():
        at_each_k = np.array([_companions(each.labels, labels) for labels in resamples.values()])
        finer, sizes = at_each_k[np.array(list(by_k)) >= k].sum(axis=0), _sizes(each.labels)
        leaks = 1 - ratio(finer.diagonal(), finer.sum(axis=1))[sizes > 1]
        worth = np.log(2 * MOST_LEAK / (MOST_LEAK + leaks + _DOUBT / sizes[sizes > 1]))
        rows[k] = leaks.max(initial=0), worth.sum() - each.pac, _modularity(at_each_k.sum(axis=0))
    return pd.DataFrame.from_dict(rows, "index", columns=["leak", "separation", "modularity"])


def choose(table: pd.DataFrame, by_k: Mapping[int, ResamplingConsensus]) -> int:
    """The k of the best separation. If a cluster leaks there, the best modularity may be at a finer one.

    Where no border is sharp, separation only favours having few borders.
    """
    best = int(table["separation"].idxmax())
    if table["leak"][best] >= MOST_LEAK or np.sum(_sizes(by_k[best].labels) > 1) < 2:
        best = max(best, int((table["modularity"] - _LEAST_GAIN * np.log(table.index)).idxmax()))
    return min(k for k in by_k if k == best or _have_same_groups(by_k[k].labels, by_k[best].labels))


def _have_same_groups(coarse: Ints, fine: Ints) -> bool:
    """Whether all that the finer clustering adds is to set off single samples."""
    is_group = _sizes(fine) > 1
    if not np.sum(_sizes(coarse) > 1) == is_group.sum() > 0:
        return False
    is_grouped = is_group[fine] & (fine >= 0)
    return adjusted_rand(coarse[is_grouped], fine[is_grouped]) >= _SAME_GROUPS


def _sizes(labels: Ints) -> Ints:
    return np.bincount(labels[labels >= 0])


def _modularity(companions: Floats) -> float:
    shares = ratio(companions, companions.sum())
    return float(shares.trace() - np.square(shares.sum(axis=1)).sum())


def _companions(clusters: Ints, resamples: Ints) -> Floats:
    """How much of their company in the resamples each cluster's samples (row) find in each cluster.

    A sample's companions in one resample add up to 1.
    """
    n_clusters, width = int(clusters.max()) + 1, int(resamples.max()) + 1
    counts = []
    for labels in resamples.T:
        is_labelled = (labels >= 0) & (clusters >= 0)
        cells = clusters[is_labelled] * width + labels[is_labelled]
        counts.append(np.bincount(cells, minlength=n_clusters * width).reshape(n_clusters, width))
    table = np.hstack(counts).astype(float)
    shares = ratio(table, table.sum(axis=0) - 1)
    return np.einsum("ic,jc", shares, table) - np.diag(shares.sum(axis=1))
