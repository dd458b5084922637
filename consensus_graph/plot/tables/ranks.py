"""The mean ranks of a benchmark, and which of them cannot be told apart."""

from itertools import combinations
from numbers import Real
from typing import Literal, get_args

import numpy as np
import pandas as pd

from ...studies.benchmarking import significance
from ...studies.benchmarking.result import Benchmark
from ...support.checks import check_choice

type TestName = Literal["nemenyi", "wilcoxon"]


def critical_difference(
    study: Benchmark,
    measure: str | None = None,
    *,
    size: int | None = None,
    test: TestName = "nemenyi",
    alpha: float = 0.05,
) -> pd.DataFrame:
    """The competitors' mean ranks, and which of them do not differ significantly.

    Parameters
    ----------
    study : Benchmark
    measure : str, optional
        As for `Benchmark.ranks`.
    size : int, optional
        As for `Benchmark.ranks`.
    test : {"nemenyi", "wilcoxon"}
        Nemenyi's test has one critical difference. Wilcoxon's takes each pair by itself.
    alpha : float
        The level of significance, for all pairs together.

    Returns
    -------
    DataFrame
        Each competitor's `mean_rank`, best first, and the last one that it is `tied_through`: no two from
        it through that one differ. Where Friedman's test finds no difference, all are tied. For Nemenyi's
        test, a third column repeats the `critical_difference`.
    """
    if not isinstance(study, Benchmark):
        raise TypeError(f"Expected the result of benchmark, not {type(study).__name__}.")
    check_choice("test", test, get_args(TestName.__value__))
    if not isinstance(alpha, Real) or not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, such as 0.05, not {alpha!r}.")
    merits = study.merits(measure, size=size)
    ranks = significance.ranks(merits).mean().sort_values(kind="stable")
    names, table = ranks.index, ranks.to_frame("mean_rank")
    if test == "nemenyi":
        table["critical_difference"] = gap = significance.critical_difference(merits, alpha)
        differ = ranks.to_numpy() - ranks.to_numpy()[:, None] >= gap
    else:
        differ = np.zeros((len(names), len(names)), dtype=bool)
        corrected = significance.wilcoxon(merits, combinations(names, 2))["corrected"]
        differ[np.triu_indices(len(names), 1)] = corrected <= alpha
    if len(names) > 2 and significance.friedman(merits).pvalue > alpha:
        differ[:] = False
    ends = [
        max(last for last in range(first, len(names)) if not differ[first : last + 1, first : last + 1].any())
        for first in range(len(names))
    ]
    table.insert(1, "tied_through", names[ends])
    return table
