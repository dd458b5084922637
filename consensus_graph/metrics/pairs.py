"""Measures between two partitions, on the samples that both label."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from ..hypergraph import DEFAULT_MISSING, Hypergraph, LabelsLike, Missing, indicator
from ..support.arrays import Ints
from ..support.checks import check_choice, check_positive
from ..support.memory import require_dense
from .ensembles import pairwise
from .formulas import MEASURES, Measure, MeasureLike, as_measure, v_measure_formula
from .functions import value_of_pair
from .matching import match_clusters


def compare(
    a: LabelsLike, b: LabelsLike, measure: MeasureLike, *, missing: Missing = DEFAULT_MISSING
) -> float:
    """Any measure between two partitions, on the samples that both label.

    Parameters
    ----------
    a, b : array, Series or mapping
        One label per sample. Series and mappings are aligned by name. Where the order matters, `b` is the
        truth.
    measure : name, `Measure` or function of two label arrays
        The names are the keys of `MEASURES`, and "ari" and "vi".
    missing : value or list of values, default: -1, "-1" and the empty string
        What means "no label" besides NaN and None. scikit-learn takes -1 for a cluster: pass `[]` for its
        values.

    Returns
    -------
    float
        NaN if no sample has both labels.
    """
    pair, measure = _pair(a, b, missing), as_measure(measure)
    if measure.reads == "labels":
        return value_of_pair(measure, *pair.labels.T)
    return float(pairwise(pair, measure).to_numpy()[0, 1])


def rand(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The share of sample pairs that both partitions join, or both part. 1 if there is no pair.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    W. M. Rand, "Objective criteria for the evaluation of clustering methods", Journal of the American
    Statistical Association 66, 1971.

    Examples
    --------
    >>> rand([0, 0, 1, 1], [0, 0, 0, 1])
    0.5
    """
    return compare(a, b, "rand", missing=missing)


def adjusted_rand(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The Rand index, adjusted to be 0 by chance and 1 for equal partitions, trivial ones too.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    L. Hubert and P. Arabie, "Comparing partitions", Journal of Classification 2, 1985.
    """
    return compare(a, b, "adjusted_rand", missing=missing)


def jaccard(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """Of the pairs that either partition joins, the share that both join. 1 if there is none.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    P. Jaccard, "The distribution of the flora in the alpine zone", New Phytologist 11, 1912.
    """
    return compare(a, b, "jaccard", missing=missing)


def adjusted_jaccard(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """(J − E) / (1 − E), where E is the Jaccard index J at the expected number of shared pairs.

    It is 1 where E is 1. The paper treats several ways to approximate the expected index.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    A. N. Albatineh and M. Niewiadomska-Bugaj, "Correcting Jaccard and other similarity indices for
    chance agreement in cluster analysis", Advances in Data Analysis and Classification 5, 2011.
    """
    return compare(a, b, "adjusted_jaccard", missing=missing)


def mirkin(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The number of ordered pairs that one partition joins and the other parts: twice clue's `symdiff`.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    B. Mirkin, "Mathematical Classification and Clustering", Kluwer, 1996.
    """
    return compare(a, b, "mirkin", missing=missing)


def purity(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The share of samples that have the commonest class of `b` in their cluster of `a`.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    C. D. Manning, P. Raghavan and H. Schütze, "Introduction to Information Retrieval", Cambridge
    University Press, 2008.
    """
    return compare(a, b, "purity", missing=missing)


def f_measure(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The mean, over the classes of `b` by size, of the best F1 score with a cluster of `a`.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    B. Larsen and C. Aone, "Fast and effective text mining using linear-time document clustering", KDD
    1999.
    """
    return compare(a, b, "f_measure", missing=missing)


def nmi(
    a: LabelsLike,
    b: LabelsLike,
    *,
    average: Literal["geometric", "arithmetic", "max"] = "geometric",
    missing: Missing = DEFAULT_MISSING,
) -> float:
    """Mutual information over an average of the two entropies.

    It is 1 if both partitions have a single cluster, and 0 if only one does.

    Parameters
    ----------
    a, b, missing
        As for `compare`.
    average : {"geometric", "arithmetic", "max"}
        The paper has the first, and scikit-learn the second.

    Returns
    -------
    float

    References
    ----------
    A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
    partitions", Journal of Machine Learning Research 3, 2002.
    """
    check_choice("average", average, ("geometric", "arithmetic", "max"))
    return compare(a, b, MEASURES["nmi" if average == "geometric" else f"nmi_{average}"], missing=missing)


def ami(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """Mutual information, adjusted to be 0 by chance and 1 for equal partitions.

    It is normalised by the arithmetic mean of the entropies, as in scikit-learn.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    N. X. Vinh, J. Epps and J. Bailey, "Information theoretic measures for clusterings comparison",
    Journal of Machine Learning Research 11, 2010.
    """
    return compare(a, b, "ami", missing=missing)


def matched_accuracy(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The share of samples that agree under the best one-to-one matching of the clusters.

    Unmatched clusters count as wrong.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    M. Meilă and D. Heckerman, "An experimental comparison of model-based clustering methods", Machine
    Learning 42, 2001.

    Examples
    --------
    >>> matched_accuracy([0, 0, 1, 2], ["x", "x", "y", "y"])
    0.75
    """
    return compare(a, b, "matched_accuracy", missing=missing)


def element_centric(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The mean, over the samples, of the overlap of a sample's two clusters over the larger one's size.

    For partitions, the paper's parameter drops out.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    A. J. Gates, I. B. Wood, W. P. Hetrick and Y.-Y. Ahn, "Element-centric clustering comparison unifies
    overlaps and hierarchy", Scientific Reports 9, 2019.

    Examples
    --------
    >>> element_centric([0, 0, 1, 1], [0, 0, 0, 0])
    0.5
    """
    return compare(a, b, "element_centric", missing=missing)


def variation_of_information(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The distance H(a) + H(b) − 2·I(a, b), in nats.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    float

    References
    ----------
    M. Meilă, "Comparing clusterings: an information based distance", Journal of Multivariate Analysis
    98, 2007.
    """
    return compare(a, b, "variation_of_information", missing=missing)


def v_measure(
    a: LabelsLike, b: LabelsLike, *, beta: float = 1.0, missing: Missing = DEFAULT_MISSING
) -> float:
    """The harmonic mean of the homogeneity and completeness of `a` against the classes `b`.

    Parameters
    ----------
    a, b, missing
        As for `compare`.
    beta : float
        How many times as much completeness weighs.

    Returns
    -------
    float

    References
    ----------
    A. Rosenberg and J. Hirschberg, "V-measure: a conditional entropy-based external cluster evaluation
    measure", EMNLP-CoNLL 2007.
    """
    check_positive("beta", beta)
    return compare(a, b, Measure(partial(v_measure_formula, beta=beta), "logs"), missing=missing)


def contingency(a: LabelsLike, b: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> pd.DataFrame:
    """The number of samples with each pair of labels.

    Parameters
    ----------
    a, b, missing
        As for `compare`.

    Returns
    -------
    pandas.DataFrame
        A row for each label of `a`, and a column for each of `b`.
    """
    first, second = _pair(a, b, missing).partitions
    require_dense(
        first.n_clusters, second.n_clusters, "The contingency table", "The measures do not need it."
    )
    table = (indicator(first.labels) @ indicator(second.labels).T).astype(np.int64)
    return pd.DataFrame(table.toarray(), index=first.cluster_names, columns=second.cluster_names)


def align(labels: LabelsLike, reference: LabelsLike, *, missing: Missing = DEFAULT_MISSING) -> np.ndarray:
    """Rename clusters after those of a reference, one to one, so that the most samples agree.

    Parameters
    ----------
    labels, reference, missing
        The partition to rename, the one whose names it takes, and what means "no label", as for `compare`.

    Returns
    -------
    ndarray
        With an integer reference, clusters left over get the next free numbers and no label is -1.
        Otherwise they are called "unmatched 1" and so on, and no label is None.

    Examples
    --------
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


def _pair(a: LabelsLike, b: LabelsLike, missing: Missing) -> Hypergraph:
    return Hypergraph.from_partitions({"a": a, "b": b}, missing=missing)
