"""The statistics of a resampling consensus (Monti, Tamayo, Mesirov and Golub, 2003).

The definitions are those of R's ConsensusClusterPlus.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import squareform

from ...generation.hierarchical import cut_tree
from ...hypergraph import Hypergraph
from ...methods import consensus
from ...support.arrays import Floats, Ints, ratio, size_ranks, spread
from ...support.memory import require_dense
from .pair_shares import PairShares

THRESHOLDS = np.arange(101) / 100
_AMBIGUOUS = 10, 90
_PARTNERS_PER_CLUSTER = 400
_ENTRIES_PER_BLOCK = 2**22
_MOST_ROUNDS = 3


def consensus_values(labels: Ints, max_pairs: float, seed: int) -> pd.Series:
    """How many pairs of samples have each value: all pairs, or `max_pairs` random ones if there are more."""
    shares, n_samples = PairShares(labels), len(labels)
    if _has_few_pairs(n_samples, max_pairs):
        values = squareform(_whole_matrix(shares, n_samples), checks=False)
    else:
        rng, size = np.random.default_rng(seed), int(max_pairs)
        first = rng.integers(n_samples, size=size)
        values = shares.of_pairs(first, (first + rng.integers(1, n_samples, size=size)) % n_samples)
    levels, counts = np.unique(values, return_counts=True)
    return pd.Series(counts, index=pd.Index(levels, name="consensus"), name="n_pairs")


def cumulative(values: pd.Series) -> Floats:
    """The share of pairs whose consensus is at most each of `THRESHOLDS`."""
    below = np.append(0, values.cumsum())[np.searchsorted(values.index, THRESHOLDS + 1e-12)]
    return below / below[-1]


def ambiguous_share(cdf: Floats) -> float:
    """The proportion of ambiguous clustering, PAC: the pairs with a consensus above 0.1, up to 0.9."""
    return float(cdf[_AMBIGUOUS[1]] - cdf[_AMBIGUOUS[0]])


@dataclass(frozen=True, eq=False, repr=False)
class ResamplingConsensus:
    """The consensus of the resamples at one number of clusters. Each table is computed on first use.

    The consensus of a pair of samples is the share of the resamples holding both that put them together.

    Attributes
    ----------
    ensemble : Hypergraph
        The resamples' partitions, without labels for the rows that each left out.
    n_clusters : int
        What each resample was asked for.
    max_pairs : float
        With more pairs than this, the statistics come from a random sample, and have errors.
    seed : int
        For that sample.
    reassign : bool
        After cutting the tree, move each sample to the cluster with which it has the highest consensus.
        `select_k` does so, since one early merge can misplace a few samples. ConsensusClusterPlus does not.
    given_labels : array, optional
        Labels that take the place of the tree's. `select_k` gives its answer to the consensus at `best_k`.
    """

    ensemble: Hypergraph
    n_clusters: int
    max_pairs: float = np.inf
    seed: int = 0
    reassign: bool = False
    given_labels: Ints | None = None

    @property
    def is_exact(self) -> bool:
        """Whether the statistics come from all pairs of samples."""
        return _has_few_pairs(self.ensemble.n_samples, self.max_pairs)

    @cached_property
    def values(self) -> pd.Series:
        """The number of pairs with each consensus value."""
        return consensus_values(self.ensemble.labels, self.max_pairs, self.seed)

    @cached_property
    def cdf(self) -> pd.Series:
        """The share of pairs whose consensus is at most 0, 0.01, …, 1."""
        return pd.Series(cumulative(self.values), index=pd.Index(THRESHOLDS, name="consensus"))

    @property
    def pac(self) -> float:
        """The share of pairs with a consensus above 0.1, up to 0.9. Lower is steadier."""
        return ambiguous_share(self.cdf.to_numpy())

    @property
    def pac_se(self) -> float:
        """The standard error that sampling pairs adds to `pac`."""
        return self._error(self.pac * (1 - self.pac))

    @property
    def area(self) -> float:
        """The area under the CDF: its mean at 0.01, …, 1."""
        return float(self.cdf.iloc[1:].mean())

    @property
    def area_se(self) -> float:
        """The standard error that sampling pairs adds to `area`."""
        return self._error(float(np.cov(self.values.index, fweights=self.values, ddof=0)))

    @cached_property
    def labels(self) -> Ints:
        """Average linkage on 1 − consensus, largest cluster first; -1 for a sample that was never drawn.

        Past `max_pairs` it is the method "eac", which needs no matrix.
        """
        labels = self._own_labels() if self.given_labels is None else self.given_labels
        has_label = labels >= 0
        return spread(size_ranks(labels[has_label], np.ones(has_label.sum())), labels, -1)

    @cached_property
    def item_consensus(self) -> pd.DataFrame:
        """The mean consensus of each sample (row) with the other samples of each cluster (column).

        It is NaN where there is no other. Past `max_pairs`, 400 random samples stand for a cluster.
        """
        table = pd.DataFrame(self._means_with_clusters(self.labels), index=self.ensemble.sample_names)
        return table.rename_axis(columns="cluster")

    @property
    def item_consensus_se(self) -> float:
        """An upper bound on the standard error of `item_consensus`."""
        return 0.0 if self.is_exact else 0.5 / _PARTNERS_PER_CLUSTER**0.5

    @cached_property
    def cluster_consensus(self) -> pd.Series:
        """The mean consensus of the pairs within each cluster; NaN for a lone sample."""
        table = self.item_consensus
        means = [table[cluster][self.labels == cluster].mean() for cluster in table]
        return pd.Series(means, index=table.columns, name="consensus")

    def matrix(self) -> pd.DataFrame:
        """The consensus of every pair of samples. Refused if it would not fit in memory.

        Returns
        -------
        DataFrame of shape (n_samples, n_samples)
        """
        names = self.ensemble.sample_names
        return pd.DataFrame(_whole_matrix(self._shares, len(names)), index=names, columns=names, copy=False)

    @cached_property
    def _shares(self) -> PairShares:
        return PairShares(self.ensemble.labels)

    def _own_labels(self) -> Ints:
        labels = self._cut_of_tree()
        for _ in range(_MOST_ROUNDS if self.reassign else 0):
            moved = self._reassigned(labels)
            if np.array_equal(moved, labels) or len(np.unique(moved)) < len(np.unique(labels)):
                break
            labels = moved
        return labels

    def _cut_of_tree(self) -> Ints:
        if not self.is_exact:
            return consensus(self.ensemble, self.n_clusters, method="eac", random_state=self.seed).labels
        from scipy.cluster.hierarchy import linkage

        is_drawn = self.ensemble.atoms.of_sample >= 0
        drawn = np.flatnonzero(is_drawn)
        tree = linkage(1 - squareform(self._shares.between(drawn, drawn), checks=False), "average")
        return spread(cut_tree(tree, self.n_clusters), np.where(is_drawn, np.cumsum(is_drawn) - 1, -1), -1)

    def _reassigned(self, labels: Ints) -> Ints:
        """A sample that is a cluster by itself stays, and no other joins it."""
        means = self._means_with_clusters(labels)
        is_alone = np.isnan(means.sum(axis=0))
        means[:, is_alone] = 0
        is_misplaced = (means.max(axis=1) > means[np.arange(len(labels)), labels]) & ~is_alone[labels]
        return np.where(is_misplaced & (labels >= 0), means.argmax(axis=1), labels)

    def _means_with_clusters(self, labels: Ints) -> Floats:
        rng, columns = np.random.default_rng(self.seed), []
        for cluster in range(labels.max() + 1):
            partners = np.flatnonzero(labels == cluster)
            if not self.is_exact and len(partners) > _PARTNERS_PER_CLUSTER:
                partners = rng.choice(partners, _PARTNERS_PER_CLUSTER, replace=False)
            columns.append(self._mean_with(partners))
        return np.column_stack(columns)

    def _mean_with(self, partners: Ints) -> Floats:
        samples = np.arange(self.ensemble.n_samples)
        blocks = np.array_split(samples, 1 + len(samples) * len(partners) // _ENTRIES_PER_BLOCK)
        sums = np.concatenate([self._shares.between(block, partners).sum(axis=1) for block in blocks])
        is_partner = np.isin(samples, partners)
        return ratio(sums - is_partner, len(partners) - is_partner, np.nan)

    def _error(self, variance: float) -> float:
        return 0.0 if self.is_exact else float(np.sqrt(variance / self.values.sum()))

    def __repr__(self) -> str:
        return f"ResamplingConsensus(k = {self.n_clusters}, PAC {self.pac:.3f})"


def _has_few_pairs(n_samples: int, max_pairs: float) -> bool:
    return n_samples * (n_samples - 1) / 2 <= max_pairs


def _whole_matrix(shares: PairShares, n_samples: int) -> Floats:
    way_out = "Use the statistics with a smaller max_pairs, which need no matrix."
    require_dense(n_samples, n_samples, "The consensus matrix", way_out, copies=2)
    matrix = shares.between(np.arange(n_samples), np.arange(n_samples))
    np.fill_diagonal(matrix, 1)
    return matrix
