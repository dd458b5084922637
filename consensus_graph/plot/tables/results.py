"""Tables of members and clusters."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from ...chunked import LazyResult
from ...methods import ConsensusResult
from ...support.arrays import by_group
from ...support.checks import as_counts
from ..canvas import evenly
from .arguments import check_result

QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
_FLOW_PANELS = 4
_LEVELS = 5


def agreement(result: ConsensusResult) -> pd.DataFrame:
    """Each partition's NMI with the consensus.

    Parameters
    ----------
    result : ConsensusResult

    Returns
    -------
    DataFrame
        Each `partition` with its `n_clusters`, `weight` and `agreement`, best first.
    """
    check_result(result)
    ensemble = result.ensemble
    columns = {
        "partition": ensemble.partition_names.to_flat_index(),
        "n_clusters": list(map(len, ensemble.cluster_names)),
        "weight": ensemble.partition_weight,
        "agreement": result.agreement.to_numpy(),
    }
    return pd.DataFrame(columns).sort_values("agreement", ascending=False, kind="stable")


def confidence(result: ConsensusResult) -> pd.DataFrame:
    """The spread of the samples' confidence in each consensus cluster.

    Parameters
    ----------
    result : ConsensusResult

    Returns
    -------
    DataFrame
        Each cluster's `size`, and the `mean`, `median` and quantiles `q05` to `q95`.
    """
    check_result(result)
    labelled = result.labels >= 0
    by_cluster = pd.Series(result.confidence[labelled]).groupby(result.labels[labelled])
    quantiles = by_cluster.quantile(list(QUANTILES.values())).unstack().set_axis(list(QUANTILES), axis=1)
    return by_cluster.agg(["size", "mean"]).join(quantiles).rename_axis("cluster")


def flow(result: ConsensusResult, partitions: Iterable[Hashable] | int | None = None) -> pd.DataFrame:
    """How the clusters of a few partitions split and merge into the consensus.

    Parameters
    ----------
    result : ConsensusResult
    partitions : list of names or positions, optional
        By default four, from the one that agrees best to the one that agrees least.

    Returns
    -------
    DataFrame
        The number of samples (`size`) that go from each `label` of a `partition` to each consensus
        `cluster`. The index is the partition's place among those chosen.
    """
    check_result(result)
    if partitions is None:
        ranked = agreement(result).dropna(subset="agreement").index.to_numpy()
        partitions = ranked[evenly(len(ranked), _FLOW_PANELS)].tolist()
    chosen = [partitions] if isinstance(partitions, str | int) else list(partitions)
    if not chosen:
        raise ValueError("partitions is empty. Name at least one, or leave it out.")
    parts = []
    for place, key in enumerate(chosen):
        member = result.ensemble.partitions[key]
        both = (member.labels >= 0) & (result.labels >= 0)
        pairs, size = np.unique(
            member.labels[both] * result.n_clusters + result.labels[both], return_counts=True
        )
        label, cluster = np.divmod(pairs, result.n_clusters)
        names = member.cluster_names.astype(object)[label]
        columns = {"partition": [member.name] * len(size), "label": names, "cluster": cluster, "size": size}
        parts.append(pd.DataFrame(columns, index=np.full(len(size), place)))
    return pd.concat(parts)


def k_scores(result: ConsensusResult) -> pd.DataFrame:
    """The score of each number of clusters that `consensus` considered.

    Parameters
    ----------
    result : ConsensusResult
        One that chose its number of clusters.

    Returns
    -------
    DataFrame
        Each `k`, its `score`, and whether it was `chosen`.
    """
    check_result(result)
    if (scores := result.k_scores) is None:
        raise ValueError("This result was given its number of clusters. Pass a range, or none, to consensus.")
    return pd.DataFrame(
        {"k": scores.index, "score": scores.to_numpy(), "chosen": scores.index == scores.idxmax()}
    )


def levels(
    result: ConsensusResult | LazyResult, n_clusters: int | Iterable[int] | None = None
) -> pd.DataFrame:
    """How the clusters split from level to level.

    Parameters
    ----------
    result : ConsensusResult or LazyResult
    n_clusters : list of int, optional
        The levels. By default the first five of ``result.levels``.

    Returns
    -------
    DataFrame
        The `size` and `support` of each `cluster` at each `n_clusters`, and its `parent` in the level
        above, or -1. They go from the coarsest level to the finest, and within a level follow their
        parents.
    """
    if not isinstance(result, LazyResult):
        check_result(result)
    counts = result.levels.index[:_LEVELS] if n_clusters is None else as_counts(n_clusters)
    parts, above, place = [], np.full(len(result.solution.labels), -1), np.zeros(1, int)
    for count in sorted(set(counts)):
        level = result.cut(count, warn=False)
        parent = by_group(level.solution.labels, above)
        order = np.argsort(place[parent], kind="stable")
        part = level.clusters[["size", "support"]].assign(parent=parent).iloc[order].reset_index()
        parts.append(part.assign(n_clusters=count))
        above, place = level.solution.labels, np.argsort(order)
    return pd.concat(parts, ignore_index=True)[["n_clusters", "cluster", "parent", "size", "support"]]
