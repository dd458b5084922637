"""Tables of comparisons, of stability and of the choice of k."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ... import metrics
from ...studies.comparison.table import SETTING, pair_name, summarise
from ...studies.repeats import Stability
from ...studies.selection.monti import ResamplingConsensus
from ...studies.selection.select_k import KSelection
from ...support.checks import check_choice

type StudiesLike = Mapping[Any, Stability] | Stability | pd.DataFrame
_ESTIMATES = ["stability", "stability_se", "accuracy", "accuracy_se"]


def comparison(table: pd.DataFrame, value: str = "anmi") -> pd.DataFrame:
    """The mean of a column of `compare`'s table.

    Parameters
    ----------
    table : DataFrame
        What `compare` returns.
    value : str
        Any of its numeric columns.

    Returns
    -------
    DataFrame
        Methods, and k if it varies, in rows, and partitioners in columns.
    """
    summary = summarise(table)
    check_choice("value", value, list(summary.iloc[:, 3:].select_dtypes("number")))
    keys = comparison_rows(summary)
    means = summary.astype({value: float}).set_index([*keys, "partitioner"])[value].unstack()
    return means.reindex(
        index=summary.set_index(keys).index.unique(), columns=summary["partitioner"].unique()
    )


def comparison_rows(summary: pd.DataFrame) -> list[str]:
    """The columns that tell the rows of the comparison apart."""
    return ["method", "k"] if summary["k"].nunique() > 1 else ["method"]


def stability(studies: StudiesLike) -> pd.DataFrame:
    """Stability beside accuracy.

    Parameters
    ----------
    studies : Stability, dict of them by name, or DataFrame
        Made with a truth. A data frame is the table of `compare`, whose accuracy is the ARI.

    Returns
    -------
    DataFrame
        `stability`, `accuracy` and their standard errors, by name.
    """
    if isinstance(studies, pd.DataFrame):
        table = _stability_of_comparison(studies)
    else:
        named = studies if isinstance(studies, Mapping) else {"": studies}
        if not all(isinstance(each, Stability) for each in named.values()):
            raise TypeError("Expected a dict of results of stability, or the table that compare returns.")
        rows = [[getattr(each, name) for name in _ESTIMATES] for each in named.values()]
        table = pd.DataFrame(rows, list(map(str, named)), _ESTIMATES, dtype=float)
    if (table := table.dropna(subset=["stability", "accuracy"])).empty:
        raise ValueError(
            "Stability against accuracy needs a study with truth=, its ARI and at least two seeds."
        )
    return table


def cdf(selection: KSelection) -> pd.DataFrame:
    """The distribution of the pairs' consensus.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.

    Returns
    -------
    DataFrame
        The share of pairs whose consensus is at most 0, 0.01, …, 1 (rows), for each k (columns).
    """
    return _checked(selection).cdf


def pac(selection: KSelection) -> pd.DataFrame:
    """The proportion of ambiguous pairs.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.

    Returns
    -------
    DataFrame
        For each k, the PAC and its error, any null's mean and range, and whether it was `chosen`.
    """
    table = _checked(selection).table
    return table.filter(like="pac").assign(chosen=table.index == selection.best_k)


def delta_area(selection: KSelection) -> pd.DataFrame:
    """The area under the CDF.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.

    Returns
    -------
    DataFrame
        For each k, the `area` and its relative gain on the k before, `delta_area`.
    """
    return _checked(selection).table[["area", "delta_area"]]


def tracking(selection: KSelection) -> pd.DataFrame:
    """Each sample's cluster at each k. A cluster keeps the number of its match at the k before.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.

    Returns
    -------
    DataFrame
        Samples by k, sorted so that clusters stay together.
    """
    labels = _checked(selection).labels.copy()
    for before, k in pairwise(labels.columns):
        labels[k] = metrics.align(labels[k].to_numpy(), labels[before].to_numpy(), missing=-1)
    return labels.iloc[np.lexsort(labels.to_numpy().T[::-1])]


def item_consensus(at_k: ResamplingConsensus) -> pd.DataFrame:
    """Each sample's mean consensus with each cluster.

    Parameters
    ----------
    at_k : ResamplingConsensus
        ``selection[k]`` of `select_k`.

    Returns
    -------
    DataFrame
        A column for each cluster, and the sample's own `label`. The samples are sorted by cluster, with the
        firmest of each first. Those never drawn are left out.
    """
    if not isinstance(at_k, ResamplingConsensus):
        raise TypeError(f"Expected selection[k] of select_k's result, not {type(at_k).__name__}.")
    table, labels = at_k.item_consensus, at_k.labels
    order = np.lexsort([-table.to_numpy()[np.arange(len(labels)), labels], labels])
    return table.assign(label=labels).iloc[order[labels[order] >= 0]]


def cluster_consensus(selection: KSelection) -> pd.DataFrame:
    """The mean consensus within each cluster at each k.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.

    Returns
    -------
    DataFrame
        A row for each `cluster` at each `k`, with its `size` and the mean `consensus` of its pairs.
    """
    rows = [
        (k, cluster, np.count_nonzero(each.labels == cluster), value)
        for k, each in _checked(selection).by_k.items()
        for cluster, value in each.cluster_consensus.items()
    ]
    return pd.DataFrame(rows, columns=["k", "cluster", "size", "consensus"])


def _stability_of_comparison(table: pd.DataFrame) -> pd.DataFrame:
    summary = summarise(table).reindex(columns=[*SETTING, "stability", "ari"])
    names = list(map(pair_name, summary["method"], summary["partitioner"], strict=True))
    if summary["k"].nunique() > 1:
        names = [f"{name}, k = {k}" for name, k in zip(names, summary["k"], strict=True)]
    error = table.reindex(columns=[*SETTING, "ari"]).groupby(SETTING, sort=False, dropna=False)["ari"].sem()
    columns = {"stability": summary["stability"], "accuracy": summary["ari"], "accuracy_se": error.to_numpy()}
    return pd.DataFrame(columns).reindex(columns=_ESTIMATES).set_axis(names)


def _checked(selection: object) -> KSelection:
    if not isinstance(selection, KSelection):
        raise TypeError(f"Expected the result of select_k(X), not {type(selection).__name__}.")
    return selection
