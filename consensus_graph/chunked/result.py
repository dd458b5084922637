"""The result of `consensus` on a table in chunks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NoReturn, overload

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph import Atoms, EnsembleLike, Incidence, indicator
from ..hypergraph.forms import DaskLike
from ..methods.base import Solution
from ..methods.confidence import Ballots, unity
from ..methods.findings import Findings
from ..methods.prediction import read_rows
from ..methods.result import ConsensusResult
from ..metrics.formulas import MeasureLike, as_measure
from ..metrics.sums import sums_against
from ..support.arrays import Floats, Ints, totals
from ..support.lazy import holds_chunks
from ..support.threads import threads
from .chunks import added
from .collections import predict_lazily
from .counting import Coded
from .placement import RECORD, Labeller
from .request import refuse_function
from .subset import WeightedSubset
from .undrawn import SubsetFit, Undrawn
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    import dask.array as da
    import dask.dataframe as dd


def _in_memory_only(name: str, instead: str) -> Any:
    def refuse(self: Any) -> NoReturn:
        """:meta private:"""
        raise AttributeError(
            f"A LazyResult has no {name}, which needs all samples in memory. {instead}, or run consensus on "
            "labels.compute() if that fits."
        )

    return property(refuse)


@dataclass(frozen=True, eq=False, repr=False)
class LazyResult(Findings):
    """The consensus of a Dask array or data frame, with the attributes of a `ConsensusResult`.

    `clusters`, `agreement`, `levels`, `composition`, `overlap` and `score` are exact over all rows, and some
    take a pass over them when first asked for. `k_scores` and `method_scores` are those of the subset to
    which the method was fitted. `ensemble`, `graph`, `membership` and `objective` are refused.

    Attributes
    ----------
    cut_from : LazyResult or None
        The result of which this is a level.

    Examples
    --------
    >>> import dask.array as da
    >>> from consensus_graph import consensus
    >>> result = consensus(da.from_array([[0, 5], [0, 5], [0, 5], [1, 7], [1, 7]], chunks=2))
    >>> result.labels.compute(), result.clusters["size"].tolist()
    (array([0, 0, 0, 1, 1]), [3, 2])
    """

    _fit: SubsetFit
    _level: ConsensusResult
    _undrawn: Undrawn
    _labels: Ints  # of the subset's atoms, in the order of the clusters' exact sizes
    cut_from: LazyResult | None = None
    _cuts: dict[int, LazyResult] = field(default_factory=dict)

    ensemble = _in_memory_only("ensemble", "Use its agreement, composition or overlap")
    graph = _in_memory_only("graph", "Use its overlap")
    membership = _in_memory_only("membership", "Use its labels and confidence")
    objective = _in_memory_only("objective", "Use its score")
    hierarchy = _in_memory_only("hierarchy", "Use its levels and cut")

    @classmethod
    def of(cls, subset: WeightedSubset, fitted: ConsensusResult) -> LazyResult:
        """Extend the result on a subset to all rows, in one pass.

        :meta private:
        """
        fit = SubsetFit(subset, fitted)
        return cls._at(fit, fitted, fit.by_cluster)

    @classmethod
    def _at(cls, fit: SubsetFit, level: ConsensusResult, undrawn: Undrawn) -> LazyResult:
        size = fit.subset.ensemble.atoms.count.astype(float)
        np.add.at(size, undrawn.placement.stand_in, undrawn.size)
        return cls(fit, level, undrawn, level.solution.largest_first(size).labels)

    @property
    def labels(self) -> da.Array | dd.Series:
        """Each sample's cluster, from 0 with the largest first, or -1. It is lazy, in the input's chunks."""
        return self._columns["label"]

    @property
    def confidence(self) -> da.Array | dd.Series:
        """The share of its members' votes that each sample's cluster gets. It is lazy too."""
        return self._columns["confidence"]

    @property
    def solution(self) -> Solution:
        """The answer for the distinct rows of the subset.

        :meta private:
        """
        return Solution(self._labels)

    @property
    def method_scores(self) -> pd.Series | None:
        """If several methods were given, the score of each on the subset."""
        return self._level.method_scores

    def to_frame(self) -> dd.DataFrame:
        """The label and confidence of each sample, which together take one pass over the table.

        Returns
        -------
        dask.dataframe.DataFrame
            With the input's index.
        """
        return self._fit.subset.chunks.as_frame(self.labeller, RECORD)

    def cut(self, n_clusters: int, *, warn: bool = True) -> LazyResult:
        """The level with `n_clusters`, as a lazy result. The first finer one takes a pass over the rows.

        Parameters
        ----------
        n_clusters : int
            `levels` lists good ones.
        warn : bool
            Whether to warn if the level joins groups that no member joins.

        Returns
        -------
        LazyResult
        """
        fit, origin = self._fit, self.cut_from or self
        level = fit.fitted.cut(n_clusters, warn=warn)
        if level is fit.fitted:
            return origin
        if n_clusters not in origin._cuts:
            undrawn = fit.by_cluster if n_clusters < origin.n_clusters else fit.by_leaf
            origin._cuts[n_clusters] = replace(self._at(fit, level, undrawn), cut_from=origin)
        return origin._cuts[n_clusters]

    @cached_property
    def agreement(self) -> pd.Series:
        """The NMI with each member, on the samples that it labels."""
        return self.against("nmi").rename("agreement")

    def against(self, measure: MeasureLike) -> pd.Series:
        """A measure between the labels and each partition, as `metrics.against` gives it in memory.

        Parameters
        ----------
        measure : name or `metrics.Measure`
            A function of two label arrays is refused, since it would need all labels at once.

        Returns
        -------
        Series
            With a value for each partition, also those of weight zero.
        """
        refuse_function(measure := as_measure(measure))
        subset = self._fit.subset
        values = np.empty(len(subset.chunks.names))
        values[subset.vocabulary.columns] = measure(self._sums)
        if subset.weightless is not None:
            offsets = subset.weightless.offsets
            members = replace(self._atoms, offsets=offsets, member_weight=np.ones(len(offsets) - 1))
            values[subset.weightless.columns] = measure(sums_against(self._weightless_overlap, members))
        return pd.Series(values, index=subset.chunks.names)

    def score(self, measure: MeasureLike) -> float:
        refuse_function(as_measure(measure))
        return super().score(measure)

    @property
    def overlap(self) -> sparse.csr_array:
        """The samples that each cluster (row) shares with each cluster of the partitions that have weight."""
        return self._overlap.sorted_indices()

    @overload
    def predict(self, labels: DaskLike) -> Any: ...
    @overload
    def predict(self, labels: EnsembleLike) -> Ints: ...
    def predict(self, labels: EnsembleLike | DaskLike) -> Ints:
        """Assign new label rows to the clusters, as `ConsensusResult.predict` does.

        Parameters
        ----------
        labels : array, data frame or dict, of shape (n_new, n_partitions)
            Columns of a data frame or dict are matched by name.

        Returns
        -------
        (n_new,) ndarray
            It is lazy for a Dask array or data frame.
        """
        predict = partial(_predicted, self.labeller)
        return predict_lazily(predict, labels) if holds_chunks(labels) else predict(labels)

    @cached_property
    def labeller(self) -> Labeller:
        """The function from a block of the table to its labels and confidence, which the workers run.

        :meta private:
        """
        with threads(None):
            ballots = Ballots.of(self._atoms, self._votes)
            united = unity(self._fit.subset.ensemble.atoms, self._labels)
            confidence = ballots.confidence(self._atoms.incidence, self._labels, united)
        return Labeller(self._undrawn.placement, self._labels.astype(np.int32), confidence, united, ballots)

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return self._fit.subset.chunks.lazily(self.labeller, RECORD)

    @cached_property
    def _weightless_overlap(self) -> sparse.csr_array:
        subset = self._fit.subset
        assert subset.weightless is not None
        count = partial(_count_against, self.labeller, subset.weightless, self.n_clusters)
        return subset.chunks.reduce_blocks(count, added, "Comparing")

    @property
    def _fitted(self) -> ConsensusResult:
        return self._level

    @property
    def _atoms(self) -> Atoms:
        return self._fit.subset.atoms

    @property
    def _n_samples(self) -> int:
        return self._fit.subset.n_samples

    @cached_property
    def _cluster_of_group(self) -> Ints:
        return self._labels[self._undrawn.placement.stand_in]

    @cached_property
    def _overlap(self) -> sparse.csr_array:
        held = self._atoms.incidence.count(self._labels, self._level.ensemble.atoms.count.astype(float))
        return held + indicator(self._cluster_of_group, n_groups=self.n_clusters) @ self._undrawn.overlap

    @property
    def _self_overlap(self) -> sparse.csr_array:
        return self._overlap

    @cached_property
    def _mass(self) -> Floats:
        held = totals(self._labels, self._level.ensemble.atoms.count.astype(float))
        return held + totals(self._cluster_of_group, self._undrawn.size.astype(float), self.n_clusters)

    @property
    def _size(self) -> Ints:
        return self._mass.astype(np.int64)

    @property
    def _total_confidence(self) -> Floats:
        subset = self._fit.subset
        if subset.is_complete:
            return totals(self._labels, self.labeller.confidence * subset.ensemble.atoms.count)
        add_up = partial(_add_confidence, self.labeller, self.n_clusters)
        return subset.chunks.reduce_blocks(add_up, added, "Adding up confidence")

    @property
    def _hyperedges(self) -> tuple[Ints, Floats]:
        return np.arange(self._atoms.n_hyperedges), self._fit.subset.vocabulary.size


def _add_confidence(labeller: Labeller, n_clusters: int, block: Any, start: int) -> Floats:
    records = labeller(block)
    return totals(records["label"], records["confidence"], n_clusters)


def _count_against(labeller: Labeller, others: Vocabulary, n_clusters: int, block: Any, start: int) -> Any:
    rows = Incidence.from_table(others.read(block).table(), len(others.size))
    return rows.count(labeller(block)["label"], np.ones(len(block)), n_clusters)


def _predicted(labeller: Labeller, rows: Any) -> np.ndarray:
    vocabulary = labeller.placement.vocabulary
    (codes, categories), columns = read_rows(rows, vocabulary.names)
    columns = columns[vocabulary.columns]
    values = [categories[at].to_numpy(object) if at >= 0 else np.empty(0) for at in columns]
    coded = Coded(np.where(columns >= 0, codes[:, columns], -1).astype(np.int32), values)
    return labeller.records(vocabulary.numbered(coded, -1))["label"].copy()
