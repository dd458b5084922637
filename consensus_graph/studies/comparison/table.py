"""The table that `compare` returns."""

from collections.abc import Hashable, Iterable
from typing import Any, ClassVar

import pandas as pd

from ...support.arrays import Ints
from .grid import NO_PARTITIONER

SETTING = ["method", "partitioner", "k"]
RUN = [*SETTING, "seed"]
SCORES = ["n_clusters", "anmi", "stability", "balance", "seconds"]
NOTES = ["coarsening", "warning", "error"]


def run_scores(rows: list[dict[str, Any]], measures: Iterable[str]) -> pd.DataFrame:
    """The scores and notes of some runs. A score that a run lacks is NaN, and a note empty."""
    scores = pd.DataFrame(rows, columns=[*SCORES[:-1], *measures, SCORES[-1], *NOTES])
    scores[NOTES] = scores[NOTES].astype(object).where(scores[NOTES].notna(), "")
    return scores.astype({"n_clusters": "Int64"})


def pair_name(method: str, partitioner: str) -> str:
    """Such as "cspa/metis", or just "voting"."""
    return method if partitioner == NO_PARTITIONER else f"{method}/{partitioner}"


def run_name(method: str, partitioner: str, k: Any, seed: int) -> str:
    """What a run's column of labels is called."""
    return f"{pair_name(method, partitioner)} k={'any' if pd.isna(k) else k} seed={seed}"


def summarise(table: pd.DataFrame) -> pd.DataFrame:
    """See `Comparison.summary`. It also takes a table that was saved and read back."""
    if not {*SETTING, "anmi"} <= set(getattr(table, "columns", ())):
        raise ValueError("Expected the table that compare returns, with method, partitioner, k and anmi.")
    numbers = table.select_dtypes("number")
    how: dict[str, Any] = {name: "mean" for name in numbers if name not in (*RUN, *NOTES)}
    how |= {name: _distinct_texts for name in NOTES if name in table}
    return pd.DataFrame(table).groupby(SETTING, sort=False, dropna=False).agg(how).reset_index()


class Comparison(pd.DataFrame):
    """A data frame with one row per run. Filtered or sorted, it still finds each run's labels.

    Attributes
    ----------
    method, partitioner, k, seed : column
        The run. `consensus` with these gives the same labels, within every partitioner's edge budget.
    n_clusters : column
        The number of clusters found.
    anmi : column
        The average NMI with the members.
    stability : column
        The mean adjusted Rand index with the runs of the other seeds.
    balance : column
        The size of the smallest cluster over that of the largest.
    ari, nmi : column
        Or the measures asked for: the accuracy, if there is a truth. Every sample with a class and a
        label counts once, whatever its weight.
    seconds : column
        The run on one core, plus the building of its graph. Loading and compiling are not counted.
    coarsening : column
        How the graph was shrunk for the partitioner, if it was.
    warning, error : column
        What the run warned of, or why it failed. A failed run has no scores.
    """

    _metadata: ClassVar[list[str]] = ["_run_labels", "_failures", "_sample_names"]
    _run_labels: dict[str, Ints | None]
    _failures: dict[tuple[str, str, int | None], str]
    _sample_names: pd.Index

    @property
    def _constructor(self) -> type[Comparison]:
        return Comparison

    @property
    def failures(self) -> dict[tuple[str, str, int | None], str]:
        """An error of each setting that had one. It still carries its options, which a column would drop.

        :meta private:
        """
        return self._failures

    def summary(self) -> pd.DataFrame:
        """The means over the seeds that succeeded.

        Returns
        -------
        DataFrame
            One row per method, partitioner and k.
        """
        return summarise(self)

    def labels(self, row: Hashable) -> pd.Series:
        """The labels of one run.

        Parameters
        ----------
        row : int
            The run's value in the table's index.

        Returns
        -------
        Series
            By sample name.
        """
        frame = self.loc[[row]].all_labels()
        if frame.shape[1] != 1:
            raise ValueError(
                f"Row {row!r} has no labels, as its run failed. {self.loc[row].get('error', '')}"
            )
        return frame.iloc[:, 0]

    def all_labels(self) -> pd.DataFrame:
        """The labels of all runs that succeeded, which are themselves an ensemble.

        Returns
        -------
        DataFrame
            A row per sample and a column per run.
        """
        if not hasattr(self, "_run_labels") or not set(RUN) <= set(self.columns):
            raise ValueError(
                "This table has lost its labels. Ask the table that compare returned, or its rows."
            )
        names = [run_name(*run) for run in self[RUN].itertuples(index=False)]
        columns = {name: labels for name in names if (labels := self._run_labels[name]) is not None}
        return pd.DataFrame(columns, index=self._sample_names)


def _distinct_texts(texts: pd.Series) -> str:
    return " ".join(dict.fromkeys(text for text in texts.dropna() if text))
