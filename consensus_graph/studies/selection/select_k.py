"""`select_k`: choose the number of clusters by how steady each is under resampling."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...generation.bases import BasesLike
from ...generation.features import Features, FeaturesLike, check_features, dense, sample_names
from ...generation.pairs import coordinates
from ...generation.plan import Plan
from ...generation.sampling import Sampling
from ...hypergraph import Hypergraph
from ...support.advice import either, option
from ...support.arrays import Ints, ratio
from ...support.blas import one_blas_thread
from ...support.checks import as_counts, check_count, check_limit
from ...support.seeds import Seed, as_generator, draw_seed
from . import null, structure
from .choice import choose, n_single
from .copies import originals
from .monti import ResamplingConsensus
from .resampling import Resampling

_LEAST_ALPHA = 1e-4
_FEWEST_NULLS = 3


@dataclass(frozen=True, eq=False, repr=False)
class KSelection:
    """The result of `select_k`. ``selection[k]`` is the `ResamplingConsensus` at k.

    Attributes
    ----------
    best_k : int
        1 if the test finds no clusters, that is, if `p_value` is above `alpha`.
    table : DataFrame
        One row per k. `pac`, `area` and `delta_area` describe the consensus, and `pac_se` and `area_se`
        are the errors from sampling pairs. `separation` decides between the k, from the clusters' leaks
        (of which `leak` is the largest) and their `modularity`. With a null there are also its mean PAC
        (`null_pac`), the range of that (`null_pac_low`, `null_pac_high`), its log ratio to the data's
        (`score`), and the `p_value`.
    by_k : dict of ResamplingConsensus
        The consensus at each candidate.
    """

    best_k: int
    table: pd.DataFrame
    by_k: Mapping[int, ResamplingConsensus]

    def __getitem__(self, n_clusters: int) -> ResamplingConsensus:
        if n_clusters not in self.by_k:
            raise KeyError(f"There is no consensus for k = {n_clusters}. Choose from {list(self.by_k)}.")
        return self.by_k[n_clusters]

    @property
    def p_value(self) -> float:
        """The chance of gaps as clear in data without clusters. It holds for all k; NaN without a null."""
        return float(self.table["p_value"].iloc[0]) if "p_value" in self.table else np.nan

    @property
    def verdict(self) -> str:
        """The answer in a sentence or two."""
        if self.best_k == 1:
            return f"The test finds no clusters (p = {self.p_value:.2g}): k = 1."
        answer = f"The test finds clusters (p = {self.p_value:.2g}): k = {self.best_k}."
        if np.isnan(self.p_value):
            answer = f"Without a test for clusters, k = {self.best_k}."
        is_at_end = self.best_k == max(self.by_k)
        return answer + " That is the largest candidate, so try larger ones too." * is_at_end

    @cached_property
    def cdf(self) -> pd.DataFrame:
        """The share of pairs whose consensus is at most 0, 0.01, …, 1 (rows), for each k (columns)."""
        return pd.DataFrame({k: each.cdf for k, each in self.by_k.items()}).rename_axis(columns="k")

    @cached_property
    def labels(self) -> pd.DataFrame:
        """Each sample's (row) consensus cluster for each k (column)."""
        names = next(iter(self.by_k.values())).ensemble.sample_names
        return pd.DataFrame({k: each.labels for k, each in self.by_k.items()}, names).rename_axis(columns="k")

    @property
    def best_labels(self) -> pd.Series:
        """The labels at `best_k`, which are all 0 if that is 1."""
        first = next(iter(self.by_k.values()))
        labels = 0 if self.best_k == 1 else self[self.best_k].labels
        return pd.Series(labels, index=first.ensemble.sample_names, name="label")

    @property
    def ensembles(self) -> dict[int, Hypergraph]:
        """The resamples' partitions for each k."""
        return {k: each.ensemble for k, each in self.by_k.items()}

    def to_frame(self) -> pd.DataFrame:
        """The answer for each sample.

        Returns
        -------
        DataFrame
            The `label` at `best_k`, the `confidence`, and the labels `k_2`, `k_3` and so on. The confidence
            is the item consensus with the sample's own cluster: NaN if it is alone, or `best_k` is 1.
        """
        labels = self.best_labels
        confidence = np.full(len(labels), np.nan)
        if self.best_k > 1:
            own = self[self.best_k].item_consensus.to_numpy()[np.arange(len(labels)), labels]
            confidence = np.where(labels >= 0, own, np.nan)
        others = {f"k_{k}": each.labels for k, each in self.by_k.items()}
        return labels.to_frame().assign(confidence=confidence, **others)

    def __repr__(self) -> str:
        return f"KSelection(best_k = {self.best_k})\n{self.verdict}\n{self.table.round(4)}"


def select_k(
    X: FeaturesLike,
    n_clusters: int | Iterable[int] = range(2, 9),
    *,
    base: BasesLike = "kmeans",
    parameters: Mapping[str, Any] | None = None,
    n_resamples: int = 100,
    subsample: float = 0.8,
    features: float | None = None,
    n_null: int = 10,
    alpha: float = 0.01,
    max_pairs: float = 5_000_000,
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> KSelection:
    """Test whether there are clusters, and find their number by clustering many subsamples at each k.

    The consensus is that of Monti et al. (2003). The test compares the gaps between the samples with
    those in flat, Gaussian and skewed clouds of the same covariance. The best k is the one whose
    clusters the subsamples keep apart best, even when they are cut finer. Exact copies of a sample
    count once.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n_samples, n_features)
        Or the square matrix that a precomputed `base` takes. The null needs dense distances.
    n_clusters : list or range of int, default: range(2, 9)
        The candidates, which should reach past the k that you expect. 1 is always one, through the test.
    base : str, estimator or function, default: "kmeans"
        Any base of `generate_ensemble` that takes a number of clusters, such as "hierarchical" or "pam".
    parameters : dict, optional
        Of the base, as in `generate_ensemble`: say, ``{"metric": "pearson", "linkage": "ward"}``.
    n_resamples : int, default: 100
        Every k uses the same subsamples.
    subsample, features : float or int, default: 0.8 and all
        The share or number of rows, and of columns, in each.
    n_null : int, default: 10
        The number of Gaussians whose PAC is set beside the data's. With 0 there is no test either,
        and the answer is never 1.
    alpha : float, default: 0.01
        The accepted chance of finding clusters where there are none, from 0.0001. Below 0.01, the
        test takes longer in proportion. It stops once the answer is plain, so a clear case has a p-value
        of about `alpha` or half of it, and no less.
    max_pairs : float, default: 5,000,000
        With more pairs of samples, that many are drawn at random, and no n × n matrix is formed.
    random_state : int or Generator, optional
        Fixes the subsamples, their clustering and the test.
    n_jobs : int, optional
        Workers, through joblib. It never changes the answer.
    progress : bool, default: True
        Show a bar on standard error once the work has taken two seconds.

    Returns
    -------
    KSelection
        The answer `best_k`, its labels, and the statistics of every candidate.

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering: a resampling-based method for class
    discovery and visualization of gene expression microarray data. Machine Learning 52. The paper chooses k
    by the area under the CDF, which `table` also holds.

    Examples
    --------
    >>> from consensus_graph.datasets import make_shapes
    >>> X, _ = make_shapes(200, random_state=0)
    >>> select_k(X, range(2, 6), n_resamples=20, random_state=0).best_k
    4
    """
    counts = _check_request(n_clusters, n_resamples, n_null, alpha, max_pairs)
    data, rng = check_features(X), as_generator(random_state)
    sampling = Sampling(features, subsample=subsample)
    plan = Plan(base, n_resamples, parameters=parameters, sampling=sampling, unsampled="missing")
    resampling, seed = Resampling(plan, n_jobs, progress), draw_seed(rng)
    resampling.check(data, counts[-1])
    if n_null:
        resampling = resampling.for_null(data)
    share = sampling.n_rows(data.shape[0]) / data.shape[0]
    names, copies = sample_names(X), originals(data, counts[-1] / share)
    if copies:
        resampling, data = resampling.in_proportion(data.shape[0]), resampling.part(data, copies[0])

    best_k, by_k, table = _choice(data, None if copies else names, resampling, counts, max_pairs, seed)
    if n_null:
        rows = null.compared_rows(by_k[best_k].labels, counts[-1], rng)
        table = table.join(_against_nulls(data, rows, resampling, by_k, n_null, alpha, rng))
    if copies:
        by_k = {k: _with_copies(each, copies[1], names) for k, each in by_k.items()}
    has_clusters = not n_null or table["p_value"].iloc[0] <= alpha
    return KSelection(best_k if has_clusters else 1, summarise(by_k).join(table), by_k)


def summarise(by_k: Mapping[int, ResamplingConsensus]) -> pd.DataFrame:
    """One row per k. The delta area is the first area, and then each area's relative gain on the last."""
    columns = "pac", "pac_se", "area", "area_se"
    rows = [[getattr(each, name) for name in columns] for each in by_k.values()]
    table = pd.DataFrame(rows, index=pd.Index(by_k, name="k"), columns=columns)
    area = table["area"].to_numpy()
    return table.assign(delta_area=np.append(area[0], ratio(np.diff(area), area[:-1])))


def _check_request(
    n_clusters: Any, n_resamples: int, n_null: int, alpha: float, max_pairs: float
) -> list[int]:
    check_count("n_resamples", n_resamples, 2)
    check_count("n_null", n_null, 0)
    if 0 < n_null < _FEWEST_NULLS:
        raise ValueError(
            option("n_null", n_null) + f" is too few. Pass at least {_FEWEST_NULLS}, or 0 for no test."
        )
    if not _LEAST_ALPHA <= alpha < 1:
        raise ValueError(
            option("alpha", alpha) + f" must lie between 0 and 1, and be at least {_LEAST_ALPHA}."
        )
    check_limit("max_pairs", max_pairs)
    if not (counts := sorted(set(as_counts(n_clusters)) - {1})):
        raise ValueError(
            option("n_clusters", n_clusters)
            + " has no candidate above 1. Pass, say, "
            + either("range(2, 9).", "2-8.")
        )
    return counts


def _choice(
    data: Features,
    names: pd.Index | None,
    resampling: Resampling,
    counts: list[int],
    max_pairs: float,
    seed: int,
) -> tuple[int, dict[int, ResamplingConsensus], pd.DataFrame]:
    """The best candidate, the consensus at each, and the columns that decided."""
    fit = resampling.fitter(data, seed)

    def consensus_at(k: int) -> ResamplingConsensus:
        return ResamplingConsensus(fit(k).to_hypergraph(names), k, max_pairs, seed, reassign=True)

    by_k = {k: consensus_at(k) for k in counts}
    # Clusters that are spent on single samples say nothing of the others, so as many more are asked for.
    finest = min(counts[-1] + n_single(by_k[counts[-1]]), resampling.plan.sampling.n_rows(data.shape[0]) // 2)
    finer = {k: consensus_at(k) for k in range(counts[-1] + 1, finest + 1)}
    best_k, labels, qualities = choose(by_k | finer, counts)
    if len(lone := np.flatnonzero((labels < 0) & (by_k[best_k].labels >= 0))):
        labels = resampling.completed(data, labels, lone)
    by_k[best_k] = replace(by_k[best_k], given_labels=labels)
    return best_k, by_k, qualities.loc[counts]


def _with_copies(found: ResamplingConsensus, original: Ints, names: pd.Index | None) -> ResamplingConsensus:
    ensemble = Hypergraph.from_labels(
        found.ensemble.labels[original],
        missing=-1,
        sample_names=names,
        partition_names=found.ensemble.partition_names,
        provenance=[partition.provenance for partition in found.ensemble.partitions],
    )
    return replace(found, ensemble=ensemble, given_labels=found.labels[original])


def _against_nulls(
    data: Features,
    rows: Ints,
    resampling: Resampling,
    by_k: Mapping[int, ResamplingConsensus],
    n_null: int,
    alpha: float,
    rng: np.random.Generator,
) -> pd.DataFrame:
    n_samples = data.shape[0]
    table = dense(resampling.part(data, rows))
    with one_blas_thread():
        points = coordinates(table) if resampling.on_distances else table
    p_value = structure.p_value(resampling.views(points), alpha, rng, resampling.n_jobs, resampling.progress)
    resampling = resampling.shrunk(n_samples, len(rows))
    if n_samples > len(rows):
        fit = resampling.fitter(table, draw_seed(rng))
        labels = {k: fit(k).labels for k in by_k}
    else:
        labels = {k: each.ensemble.labels[:, : resampling.n_resamples] for k, each in by_k.items()}
    return null.compare_with_null(points, resampling, labels, n_null, rng).assign(p_value=p_value)
