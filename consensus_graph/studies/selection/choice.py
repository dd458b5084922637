"""Which k? Judge each candidate's consensus clusters by the resamples at all the candidates.

Steadiness at one k misleads: merged clusters are as steady as true ones, and so is a set-off outlier
or the half of a long cluster. But finer resamples respect a true border, and wander over a false one.

A base may find a rare or long cluster only when it is asked for too many, and spend some of those on
single samples. So what is left of a finer consensus, once its clusters are joined, competes too.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...support.arrays import Floats, Ints, ratio, spread
from .monti import ResamplingConsensus

# A cluster that finds this share of its companions outside itself counts as a quarter of a cluster.
_LEAK_SCALE = 0.08
# A few samples can keep apart by luck, so each cluster is taken to leak this much of a sample more.
_DOUBT = 0.25
# More clusters must raise their count faster than this power of their number.
_COST_OF_CLUSTERS = 0.2
# Setting off a small part is easy, so modularity weighs in, up to about that of two halves. Below the
# range it would rule out a rare cluster beside a single large one.
_MODULARITIES, _MODULARITY_POWER = (0.2, 0.45), 1.3
# Joins are picked for their low leaks, which flatters them.
_JOINED_LEAK, _JOINED_SEPARATION = 1.25, 0.78


class Quality(NamedTuple):
    """The columns of `KSelection.table` that describe a partition."""

    leak: float
    separation: float
    modularity: float


class _Groups(NamedTuple):
    """Clusters of more than one sample, made of the consensus clusters at `k`: a row of `parts` each."""

    k: int
    parts: Floats
    quality: Quality


def choose(by_k: Mapping[int, ResamplingConsensus], candidates: list[int]) -> tuple[int, Ints, pd.DataFrame]:
    """The candidate of the best separation, its labels, and the `Quality` of the labels at each k."""
    resamples = {k: each.ensemble.labels for k, each in by_k.items()}
    qualities, overall, contenders = {}, {}, []
    for k, each in by_k.items():
        companions = {other: _companions(each.labels, labels) for other, labels in resamples.items()}
        finer = np.sum([table for other, table in companions.items() if other >= k], axis=0)
        overall[k] = np.sum(list(companions.values()), axis=0)
        groups = list(_joins(k, _sizes(each.labels), finer, overall[k]))
        qualities[k] = groups[0].quality if groups else Quality(0, 0, 0)
        contenders += [each for each in groups if len(each.parts) in candidates]

    best_k = max(candidates, key=lambda k: qualities[k].separation)
    labels = by_k[best_k].labels
    best = max(contenders, key=lambda each: each.quality.separation, default=None)
    # Single samples keep clusters of their own only if the number of the others is no candidate.
    if best is not None and best.quality.separation >= qualities[best_k].separation:
        best_k, labels = len(best.parts), _labels(best.parts, by_k[best.k].labels, overall[best.k])
        qualities[best_k] = best.quality
    return best_k, labels, pd.DataFrame(qualities.values(), list(qualities), dtype=float)


def n_single(found: ResamplingConsensus) -> int:
    """How many of its clusters a consensus spends on single samples."""
    return int(np.sum(_sizes(found.labels) == 1))


def _joins(k: int, sizes: Ints, finer: Floats, overall: Floats) -> Iterator[_Groups]:
    """The consensus clusters, and then ever fewer: the two that leak most into each other are joined."""
    parts, is_joined = np.eye(len(sizes))[sizes > 1], False
    while len(parts) > 1:
        companions = parts @ finer @ parts.T
        shares = ratio(companions, companions.sum(axis=1, keepdims=True))
        modularity = _modularity(parts @ overall @ parts.T)
        yield _Groups(k, parts, _quality(1 - shares.diagonal(), parts @ sizes, modularity, is_joined))
        mutual = shares + shares.T
        np.fill_diagonal(mutual, -1)
        kept, lost = np.unravel_index(mutual.argmax(), mutual.shape)
        joined = parts.copy()
        joined[kept] += parts[lost]
        parts, is_joined = np.delete(joined, lost, axis=0), True


def _quality(leaks: Floats, sizes: Floats, modularity: float, is_joined: bool) -> Quality:
    """The separation rests on a count of the clusters, in which each counts less the more it leaks."""
    doubted = leaks * (_JOINED_LEAK if is_joined else 1) + _DOUBT / sizes
    count = np.sum((1 + doubted / _LEAK_SCALE) ** -2)
    separation = (
        count / len(sizes) ** _COST_OF_CLUSTERS * np.clip(modularity, *_MODULARITIES) ** _MODULARITY_POWER
    )
    return Quality(leaks.max(), separation * (_JOINED_SEPARATION if is_joined else 1), modularity)


def _labels(parts: Floats, clusters: Ints, companions: Floats) -> Ints:
    """A single sample joins the group whose samples are most often with it, or gets -1 if none ever is."""
    affinity = companions @ parts.T / (parts @ _sizes(clusters))
    nearest = np.where(affinity.any(axis=1), affinity.argmax(axis=1), -1)
    return spread(np.where(parts.any(axis=0), parts.argmax(axis=0), nearest), clusters, -1)


def _sizes(labels: Ints) -> Ints:
    return np.bincount(labels[labels >= 0])


def _modularity(companions: Floats) -> float:
    shares = ratio(companions, companions.sum())
    return float(shares.trace() - np.square(shares.sum(axis=1)).sum())


def _companions(clusters: Ints, resamples: Ints) -> Floats:
    """How much of their company in the resamples each cluster's samples (row) find in each cluster.

    A sample's companions in one resample add up to 1.
    """
    # The first row and the first column of each resample take what has no label.
    height, width = int(clusters.max()) + 2, int(resamples.max()) + 2
    offsets = (clusters + 1) * width + 1
    counts = [np.bincount(offsets + labels, minlength=height * width) for labels in resamples.T]
    table = np.hstack([each.reshape(height, width)[1:, 1:] for each in counts]).astype(float)
    shares = ratio(table, table.sum(axis=0) - 1)
    return np.einsum("ic,jc", shares, table) - np.diag(shares.sum(axis=1))
