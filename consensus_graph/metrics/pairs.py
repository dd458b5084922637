"""Measures between two partitions.

Each takes two label sequences, or Series or mappings that are aligned by name, and counts the
samples that both label. `missing` says what else than NaN means no label, as for a `Hypergraph`.
"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..hypergraph import DEFAULT_MISSING, Hypergraph, indicator
from ..support.arrays import Ints
from ..support.checks import check_choice, check_positive
from ..support.memory import require_dense
from .ensembles import pairwise
from .formulas import MEASURES, Measure, MeasureLike, as_measure, v_measure_formula
from .functions import value_of_pair
from .matching import match_clusters


def compare(a: Any, b: Any, measure: MeasureLike, *, missing: Any = DEFAULT_MISSING) -> float:
    """Any measure by name, or a function of two label arrays. It is NaN if no sample has both labels."""
    pair, measure = _pair(a, b, missing), as_measure(measure)
    if measure.reads == "labels":
        return value_of_pair(measure, *pair.labels.T)
    return float(pairwise(pair, measure).to_numpy()[0, 1])


def rand(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The share of sample pairs that both partitions join, or both part. 1 if there is no pair.

    >>> rand([0, 0, 1, 1], [0, 0, 0, 1])
    0.5
    """
    return compare(a, b, "rand", missing=missing)


def adjusted_rand(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """Hubert and Arabie's Rand index: 0 by chance, and 1 for equal partitions, trivial ones too."""
    return compare(a, b, "adjusted_rand", missing=missing)


def jaccard(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """Of the pairs that either partition joins, the share that both join. 1 if there is none."""
    return compare(a, b, "jaccard", missing=missing)


def adjusted_jaccard(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """(J − E) / (1 − E), where E is the Jaccard index at the expected number of shared pairs."""
    return compare(a, b, "adjusted_jaccard", missing=missing)


def mirkin(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The number of ordered pairs that one partition joins and the other parts."""
    return compare(a, b, "mirkin", missing=missing)


def purity(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The share of samples that have the commonest class of `b` in their cluster of `a`."""
    return compare(a, b, "purity", missing=missing)


def f_measure(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The mean, over the classes of `b` by size, of the best F1 score with a cluster of `a`."""
    return compare(a, b, "f_measure", missing=missing)


def nmi(a: Any, b: Any, *, average: str = "geometric", missing: Any = DEFAULT_MISSING) -> float:
    """Mutual information over the "geometric" or "arithmetic" mean, or the "max", of the entropies.

    It is 1 if both partitions have a single cluster, and 0 if only one does.
    """
    check_choice("average", average, ("geometric", "arithmetic", "max"))
    return compare(a, b, MEASURES["nmi" if average == "geometric" else f"nmi_{average}"], missing=missing)


def ami(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """Mutual information, adjusted to be 0 by chance and 1 for equal partitions (Vinh et al., 2010).

    It is normalised by the arithmetic mean of the entropies, as in scikit-learn.
    """
    return compare(a, b, "ami", missing=missing)


def matched_accuracy(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The share of samples that agree under the best one-to-one matching of the clusters.

    >>> matched_accuracy([0, 0, 1, 2], ["x", "x", "y", "y"])
    0.75
    """
    return compare(a, b, "matched_accuracy", missing=missing)


def element_centric(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """The element-centric similarity of Gates et al. (2019), which for partitions has no parameter.

    It is the mean, over the samples, of the overlap of a sample's two clusters over the larger one's size.

    >>> element_centric([0, 0, 1, 1], [0, 0, 0, 0])
    0.5
    """
    return compare(a, b, "element_centric", missing=missing)


def variation_of_information(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> float:
    """Meilă's distance H(a) + H(b) − 2·I(a, b), in nats."""
    return compare(a, b, "variation_of_information", missing=missing)


def v_measure(a: Any, b: Any, *, beta: float = 1.0, missing: Any = DEFAULT_MISSING) -> float:
    """The harmonic mean of the homogeneity and completeness of `a` against the classes `b`.

    Completeness weighs `beta` times as much.
    """
    check_positive("beta", beta)
    return compare(a, b, Measure(partial(v_measure_formula, beta=beta), "logs"), missing=missing)


def contingency(a: Any, b: Any, *, missing: Any = DEFAULT_MISSING) -> pd.DataFrame:
    """The number of samples with each label of `a` (rows) and of `b` (columns)."""
    first, second = _pair(a, b, missing).partitions
    require_dense(
        first.n_clusters, second.n_clusters, "The contingency table", "The measures do not need it."
    )
    table = (indicator(first.labels) @ indicator(second.labels).T).astype(np.int64)
    return pd.DataFrame(table.toarray(), index=first.cluster_names, columns=second.cluster_names)


def align(labels: Any, reference: Any, *, missing: Any = DEFAULT_MISSING) -> np.ndarray:
    """Rename clusters after those of `reference`, one to one, so that the most samples agree.

    With integer references, clusters left over get the next free numbers and no label is -1.
    Otherwise they are called "unmatched 1" and so on, and no label is None.

    >>> align([2, 2, 0, 0, 1], [0, 0, 1, 1, 1])
    array([0, 0, 1, 1, 2])
    """
    own, target = _pair(labels, reference, missing).partitions
    partner: Ints = match_clusters(indicator(own.labels) @ indicator(target.labels).T)
    n_spare = int((partner < 0).sum())
    partner[partner < 0] = target.n_clusters + np.arange(n_spare)
    names = target.cluster_names.tolist()
    if all(isinstance(name, int) for name in names):
        top = max(names, default=-1)
        renamed = np.array([*names, *range(top + 1, top + 1 + n_spare), -1])
    else:
        renamed = np.fromiter([*names, *(f"unmatched {n + 1}" for n in range(n_spare)), None], dtype=object)
    return renamed[np.append(partner, -1)[own.labels]]


def _pair(a: Any, b: Any, missing: Any) -> Hypergraph:
    return Hypergraph.from_partitions({"a": a, "b": b}, missing=missing)
