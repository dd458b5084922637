"""What `benchmark` returns: its runs, and the tables and tests that a paper needs."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ...support.checks import as_list, check_choice, check_count, warn
from ..comparison.table import pair_name
from . import significance
from .latex import escaped, tabular
from .significance import Friedman

# Whether less is better, for the columns that can be ranked besides the measures.
_OTHER_SCORES = {"anmi": False, "balance": False, "seconds": True}
_FOOTER = ["Mean", "Mean rank"]


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """The runs of a benchmark. A *competitor* is a method with a partitioner, such as "cspa/metis".

    Its methods take a `measure`, by default the first, and a `size`. Without a size, tables show each,
    while means, ranks and tests average over them. A competitor with a failed draw has no mean on that
    data set, since the draws that are left may be the easy ones. It ranks last there, with a warning.

    Attributes
    ----------
    runs : data frame
        A row per run: `dataset`, `size` and `draw`, and then the columns of `compare` but `stability`.
    is_distance : dict
        For each measure, whether less is better.
    members : dict
        The names of the members of each ``(dataset, size, draw)``.
    random_state : int
        The seed that repeats the study.

    References
    ----------
    Demšar (2006). Statistical comparisons of classifiers over multiple data sets. Journal of Machine
    Learning Research 7.
    """

    runs: pd.DataFrame
    is_distance: dict[str, bool]
    members: dict[tuple[str, int, int], list[Any]]
    random_state: int

    @property
    def failures(self) -> pd.DataFrame:
        """The runs that failed, each with its `error`."""
        return self.runs[self.runs["error"] != ""]

    def summary(self, measure: str | None = None, *, size: int | None = None) -> pd.DataFrame:
        """A measure over the draws, in long form.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.

        Returns
        -------
        DataFrame
            The `mean`, `sd`, `n_draws` and `n_failed` of each size, data set and competitor.
        """
        runs, measure = self.runs, self._measure(measure)
        if size is not None:
            if size not in (sizes := runs["size"].unique().tolist()):
                raise ValueError(f"size={size!r} was not run. Choose from {sizes}, or leave it out.")
            runs = runs[runs["size"] == size]
        values = runs[measure].groupby([runs["size"], runs["dataset"], _competitors(runs)], sort=False)
        table = values.agg(mean="mean", sd="std", n_draws="size")
        table["n_failed"] = table["n_draws"] - values.count()
        table.loc[table["n_failed"] > 0, ["mean", "sd"]] = np.nan
        return table

    def means(self, measure: str | None = None, *, size: int | None = None) -> pd.DataFrame:
        """The mean of a measure over the draws.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.

        Returns
        -------
        DataFrame
            A row per data set and a column per competitor.
        """
        by_size = self.summary(measure, size=size)["mean"].groupby(["dataset", "competitor"], sort=False)
        return _wide(by_size.mean().where(by_size.count() == by_size.size()))

    def merits(self, measure: str | None = None, *, size: int | None = None) -> pd.DataFrame:
        """What ranks and tests compare.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.

        Returns
        -------
        DataFrame
            The `means`, negated if less is better, without rounding noise.
        """
        means = self.means(measure, size=size)
        if failed := means.columns[means.isna().any()].tolist():
            warn(
                f"{', '.join(failed)} failed on {means.isna().any(axis=1).sum()} of {len(means)} data sets, "
                "and a failure ranks last. See failures, or leave some out with without()."
            )
        return (-means if (_OTHER_SCORES | self.is_distance)[self._measure(measure)] else means).round(12)

    def ranks(self, measure: str | None = None, *, size: int | None = None) -> pd.Series:
        """Each competitor's mean rank over the data sets.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.

        Returns
        -------
        Series
            Best first. Ties share their ranks.
        """
        ranks = significance.ranks(self.merits(measure, size=size))
        return ranks.mean().sort_values(kind="stable").rename("mean_rank")

    def friedman(self, measure: str | None = None, *, size: int | None = None) -> Friedman:
        """Friedman's test, over the data sets, of whether any of three or more competitors differ.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.

        Returns
        -------
        Friedman
            The `statistic` and the `pvalue`.
        """
        return significance.friedman(self.merits(measure, size=size))

    def wilcoxon(
        self, measure: str | None = None, *, size: int | None = None, control: str | None = None
    ) -> pd.DataFrame:
        """Wilcoxon's signed-rank test, over the data sets, of pairs of competitors.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.
        control : str, optional
            A competitor to test against the rest. By default all pairs are tested.

        Returns
        -------
        DataFrame
            A row has the `first` competitor's `wins`, `ties` and `losses` against the `second`, the
            `statistic`, the two-sided `pvalue`, and that value `corrected` by Holm's method for all rows.
        """
        merits = self.merits(measure, size=size)
        if control is None:
            return significance.wilcoxon(merits, combinations(merits, 2))
        check_choice("control", control, list(merits))
        return significance.wilcoxon(merits, [(control, other) for other in merits if other != control])

    def table(self, measure: str | None = None, *, size: int | None = None, digits: int = 3) -> pd.DataFrame:
        """The results as a paper prints them.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.
        digits : int, default: 3
            The decimals shown.

        Returns
        -------
        DataFrame
            Texts of mean ± sd by data set and competitor, above the overall mean and the mean rank.
        """
        blocks = {each: self._block(measure, each, digits)[0] for each in self._sizes(size)}
        return pd.concat(blocks, names=["size"]) if len(blocks) > 1 else next(iter(blocks.values()))

    def to_latex(self, measure: str | None = None, *, size: int | None = None, digits: int = 3) -> str:
        """The `table` in LaTeX, with the best of each row in bold.

        Parameters
        ----------
        measure, size : optional
            See `Benchmark`.
        digits : int, default: 3
            The decimals shown.

        Returns
        -------
        str
            A tabular for the booktabs package.
        """
        sizes, blocks = self._sizes(size), []
        for each in sizes:
            texts, is_best = self._block(measure, each, digits)
            entries = texts.map(escaped).to_numpy(dtype=object)
            entries[is_best] = [rf"\textbf{{{text}}}" for text in entries[is_best]]
            lead = [str(each)] if len(sizes) > 1 else []
            rows = [[*lead, escaped(name), *row] for name, row in zip(texts.index, entries, strict=True)]
            blocks += [rows[: -len(_FOOTER)], rows[-len(_FOOTER) :]]
        labels = ["Members", "Data set"] if len(sizes) > 1 else ["Data set"]
        return tabular([*labels, *map(escaped, texts.columns)], blocks, len(labels))

    def without(
        self, *, datasets: Hashable | Iterable[Hashable] = (), competitors: str | Iterable[str] = ()
    ) -> Benchmark:
        """Leave out some data sets or competitors.

        Parameters
        ----------
        datasets, competitors : name or list of names, optional

        Returns
        -------
        Benchmark
            The same study without them.
        """
        is_kept = np.ones(len(self.runs), dtype=bool)
        for column, names in (self.runs["dataset"], datasets), (_competitors(self.runs), competitors):
            for name in map(str, as_list(names)):
                check_choice(str(column.name), name, column.unique().tolist())
                is_kept &= (column != name).to_numpy()
        if not is_kept.any():
            raise ValueError("No run would be left. Keep at least one data set and one competitor.")
        return replace(self, runs=self.runs[is_kept])

    def __repr__(self) -> str:
        return (
            f"Benchmark({self.runs['dataset'].nunique()} data sets, sizes {self._sizes(None)}, "
            f"{self.runs['draw'].nunique()} draws, {_competitors(self.runs).nunique()} competitors, "
            f"{len(self.failures):,} of {len(self.runs):,} runs failed)"
        )

    def _measure(self, measure: str | None) -> str:
        measure = next(iter(self.is_distance)) if measure is None else measure
        check_choice("measure", measure, [*self.is_distance, *_OTHER_SCORES])
        return measure

    def _sizes(self, size: int | None) -> list[int]:
        return self.runs["size"].unique().tolist() if size is None else [size]

    def _block(self, measure: str | None, size: int, digits: int) -> tuple[pd.DataFrame, np.ndarray]:
        """The table of one size, and which of its entries are the best of their row."""
        check_count("digits", digits, 0)
        summary, merits = self.summary(measure, size=size).droplevel("size"), self.merits(measure, size=size)
        body = _wide(pd.Series([_text(row, digits) for row in summary.itertuples()], summary.index))
        mean, rank = self.means(measure, size=size).mean(skipna=False), significance.ranks(merits).mean()
        footer = [mean.map(lambda value: "n/a" if np.isnan(value) else f"{value:.{digits}f}")]
        footer.append(rank.map("{:.2f}".format))
        texts = pd.concat([body, pd.DataFrame(footer, _FOOTER)]).rename_axis(index="dataset", columns=None)
        all_merits = pd.DataFrame(np.vstack([merits, merits.mean(skipna=False), -rank]))
        return texts, all_merits.eq(all_merits.max(axis=1), axis=0).to_numpy()


def _competitors(runs: pd.DataFrame) -> pd.Series:
    names = map(pair_name, runs["method"], runs["partitioner"], strict=True)
    return pd.Series(list(names), runs.index, name="competitor")


def _wide(values: pd.Series) -> pd.DataFrame:
    """Data sets by competitors, both in the order in which they were given."""
    return values.unstack().reindex(index=values.index.unique(0), columns=values.index.unique(1))


def _text(row: Any, digits: int) -> str:
    if row.n_failed:
        return f"{row.n_failed} of {row.n_draws} failed"
    return f"{row.mean:.{digits}f}" + (f" ± {row.sd:.{digits}f}" if row.n_draws > 1 else "")
