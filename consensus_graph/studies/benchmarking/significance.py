"""Rank tests of competitors over data sets (Demšar, 2006).

Each takes a table of merits: a row per data set and a column per competitor, where more is better
and NaN, a failure, is worse than any number.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...support.arrays import Floats


class Friedman(NamedTuple):
    """The result of `Benchmark.friedman`.

    Attributes
    ----------
    statistic : float
        Friedman's χ².
    pvalue : float
        The chance of one as large if all competitors were equally good.
    """

    statistic: float
    pvalue: float


def ranks(merits: pd.DataFrame) -> pd.DataFrame:
    """From 1 for the best on each data set. Ties share their ranks."""
    return merits.rank(axis=1, ascending=False, na_option="bottom")


def friedman(merits: pd.DataFrame) -> Friedman:
    from scipy import stats

    _require(merits, 3, "Friedman's test", "Use wilcoxon for two.")
    places = ranks(merits).to_numpy()
    if not np.ptp(places):  # SciPy's correction for ties would divide by zero.
        return Friedman(0.0, 1.0)
    return Friedman(*map(float, stats.friedmanchisquare(*places.T)))


def wilcoxon(merits: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """Two-sided signed-rank tests, with Holm's correction for the number of pairs."""
    from scipy import stats

    _require(merits, 2, "Wilcoxon's test", "Add a method or a partitioner.")
    rows = []
    for first, second in pairs:
        leads = _leads(merits[first].to_numpy(), merits[second].to_numpy())
        test = stats.wilcoxon(leads) if leads.any() else (0.0, 1.0)
        rows.append([first, second, (leads > 0).sum(), (leads == 0).sum(), (leads < 0).sum(), *test])
    table = pd.DataFrame(rows, columns=["first", "second", "wins", "ties", "losses", "statistic", "pvalue"])
    rising = table["pvalue"].sort_values()
    return table.assign(corrected=(rising * np.arange(len(rising), 0, -1)).cummax().clip(upper=1))


def critical_difference(merits: pd.DataFrame, alpha: float) -> float:
    """The least gap between two mean ranks that Nemenyi's test finds significant."""
    from scipy import stats

    _require(merits, 2, "A critical difference", "Add a method or a partitioner.")
    n_datasets, n_competitors = merits.shape
    quantile = stats.studentized_range.isf(alpha, n_competitors, np.inf)
    return float(quantile * np.sqrt(n_competitors * (n_competitors + 1) / (12 * n_datasets)))


def _leads(first: Floats, second: Floats) -> Floats:
    """The differences. Only their order counts, so a failure loses by more than any of them."""
    leads = np.nan_to_num(first - second).round(12)  # Rounding error must not break ties.
    return leads + (2 * np.abs(leads).max() + 1) * (np.isnan(second).astype(int) - np.isnan(first))


def _require(merits: pd.DataFrame, n_competitors: int, what: str, way_out: str) -> None:
    if len(merits) < 2:
        raise ValueError(
            f"{what} needs at least two data sets, since draws from one pool are not independent. "
            "Add data sets, or read the table."
        )
    if merits.shape[1] < n_competitors:
        raise ValueError(
            f"{what} needs at least {n_competitors} competitors, not {merits.shape[1]}. {way_out}"
        )
