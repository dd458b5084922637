"""Cluster many subsamples at each number of clusters, in the same way for the data and for its nulls."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from ...generation.bases import Base, BuiltIn, Function
from ...generation.distances import CORRELATIONS, METRICS, distance_matrix, exemplars
from ...generation.features import Features, check_enough_rows
from ...generation.fitted import FittedEnsemble
from ...generation.hierarchical import cut_tree
from ...generation.members import FittedBase, MemberError
from ...generation.pairs import Pairs, steps_of
from ...generation.plan import Plan
from ...support.advice import Advice, message_of, option
from ...support.arrays import Floats, Ints, ratio
from ...support.blas import one_blas_thread
from ...support.checks import as_list
from ...support.seeds import as_generator

_FEWEST_ROWS = 200
# The mean over several nulls needs few resamples of each.
_NULL_RESAMPLES = 20
_ROWS_SEARCHED = 2000
_ON_DISTANCES = ("hierarchical", "pam")


@dataclass(frozen=True)
class Resampling:
    plan: Plan
    n_jobs: int | None
    progress: bool
    on_distances: bool = False

    @property
    def n_resamples(self) -> int:
        assert self.plan.n_partitions is not None
        return self.plan.n_partitions

    def check(self, features: Features, most_clusters: int) -> None:
        """Refuse a request that cannot work for all numbers of clusters up to the given one."""
        if (n_rows := self.plan.sampling.n_rows(features.shape[0])) < most_clusters:
            raise ValueError(
                option("n_clusters", most_clusters)
                + f" is more than the {n_rows} rows of a subsample. Ask for at most {n_rows}."
            )
        check_enough_rows(features, most_clusters)
        for base in self._bases:
            if "n_clusters" not in base.parameters:
                raise ValueError(f"{base.name} takes no number of clusters. Pass a base with n_clusters.")
        if "n_clusters" in (self.plan.parameters or {}):
            raise ValueError("The candidates go in n_clusters. Leave that name out of parameters.")

    def for_null(self, table: Features) -> Self:
        """The same resampling, once it is known what a null must look like to stand in for the table."""
        meanings = self._pairs(table)
        on_distances = meanings == {"distances"} and isinstance(table, np.ndarray)
        if meanings != {None} and not on_distances:
            raise ValueError(
                "The null can be fitted to features or to a dense matrix of distances. Other values between "
                "samples do not say what data without clusters would look like. Pass the features, or "
                "distances and a base with "
                + option("metric", "precomputed")
                + ", or "
                + option("n_null", 0)
                + " to choose k without a test."
            )
        return replace(self, on_distances=on_distances)

    def part(self, table: Features, rows: Ints) -> Features:
        """What the bases take for some of the samples."""
        return table[rows] if self._pairs(table) == {None} else table[np.ix_(rows, rows)]

    def completed(self, table: Features, labels: Ints, lone: Ints) -> Ints:
        """The labels, where each `lone` sample has that of its nearest among some of the others."""
        known, (metric, *_) = np.flatnonzero(labels >= 0), self._metrics or ["euclidean"]
        known = known[:: 1 + len(known) // _ROWS_SEARCHED]
        completed = labels.copy()
        completed[lone] = exemplars(
            table, labels, known, metric if metric in METRICS else "euclidean"
        ).predict(table[lone])
        return completed

    def table(self, points: Floats) -> Floats:
        """What the bases take for these points."""
        return distance_matrix(points, "euclidean") if self.on_distances else points

    def views(self, points: Floats) -> list[Floats]:
        """The points as the bases may see them, by maps that open no gaps in a Gaussian.

        Rows are neither ranked nor scaled to equal length, which would part a long Gaussian's two ends.
        """
        if self._metrics and all(metric in CORRELATIONS for metric in self._metrics):
            views = [points]
            if "spearman" in self._metrics and points.min() >= 0:
                # Ranks are the same with or without logarithms, so the user need not have taken them.
                views.append(np.log(points + points[points > 0].min()))
            return [view - view.mean(axis=1, keepdims=True) for view in views]
        may_rescale = any(
            isinstance(base, Function) or len(steps_of(base.algorithm)) > 1 for base in self._bases
        )
        if self.on_distances or not may_rescale:
            return [points]
        return [points, ratio(points - points[0], np.std(points - points[0], axis=0))]

    def fitter(self, features: Features, seed: int) -> Callable[[int], FittedEnsemble]:
        """What gives the resamples for a number of clusters. All numbers have the same subsamples."""
        if self.is_euclidean and isinstance(features, np.ndarray) and len(features) < features.shape[1]:
            features = _in_own_span(features)
        if not self._shares_distances(features):
            return partial(self._fit, self.plan, features, seed)
        (metric,) = self._metrics or ["euclidean"]
        plan = replace(self.plan, parameters={**(self.plan.parameters or {}), "metric": "precomputed"})
        fit = partial(self._fit, plan, distance_matrix(features, metric), seed)
        if all(base.name == "hierarchical" for base in self._bases):
            fit = partial(_cut, fit(2, keep_models=True))
        return lambda n_clusters: _with_metric(fit(n_clusters), metric)

    def in_proportion(self, n_samples: int) -> Self:
        """The same resampling, with its subsample as a share, so that it suits a part of the samples."""
        sampling = replace(self.plan.sampling, subsample=self.plan.sampling.n_rows(n_samples) / n_samples)
        return replace(self, plan=replace(self.plan, sampling=sampling))

    def shrunk(self, n_samples: int, n_kept: int) -> Self:
        """A cheaper resampling, of `n_kept` of the samples, for comparing the data with many nulls."""
        sampling = self.plan.sampling
        if n_kept < n_samples:
            n_rows = max(sampling.n_rows(n_samples) * n_kept // n_samples, _FEWEST_ROWS, n_kept // 10)
            sampling = replace(sampling, subsample=min(n_rows, n_kept))
        n_resamples = min(_NULL_RESAMPLES, self.n_resamples)
        return replace(self, plan=replace(self.plan, sampling=sampling, n_partitions=n_resamples))

    @property
    def _bases(self) -> list[Base]:
        return self.plan.feature_bases()

    @property
    def _metrics(self) -> list[Any]:
        return as_list((self.plan.parameters or {}).get("metric", []))

    @property
    def is_euclidean(self) -> bool:
        """Whether the members depend on the Euclidean distances alone."""
        is_built_in = all(isinstance(base, BuiltIn) for base in self._bases)
        is_plain = all(metric == "euclidean" for metric in self._metrics)
        return is_built_in and is_plain and not self.plan.sampling.changes_columns

    def _pairs(self, table: Features) -> set[Pairs | None]:
        """What the bases take the table's values for; None is features."""
        settings = [{"metric": metric} for metric in self._metrics] or [{}]
        uses: list[Any] = [
            (base, each if "metric" in base.parameters else {}) for base in self._bases for each in settings
        ]
        return set(self.plan.pairs(table, uses))

    def _shares_distances(self, features: Features) -> bool:
        """Whether one matrix can serve all members, and is not much larger than theirs."""
        sampling, n_samples = self.plan.sampling, features.shape[0]
        can_share = all(isinstance(base, BuiltIn) and base.name in _ON_DISTANCES for base in self._bases)
        is_same = len(self._metrics) <= 1 and not sampling.changes_columns
        return can_share and is_same and n_samples <= 2 * sampling.n_rows(n_samples)

    def _fit(
        self, plan: Plan, table: Features, seed: int, n_clusters: int, keep_models: bool = False
    ) -> FittedEnsemble:
        preset = {"n_clusters": n_clusters}
        if plan.base == "kmeans":
            # Poor local optima multiply with k, and would make the true k look unsteady.
            preset["n_init"] = 1 + n_clusters // 4
        title = f"Resamples for k = {n_clusters}" if self.progress else None
        try:
            return replace(plan, preset=preset).fit(
                table, as_generator(seed), n_jobs=self.n_jobs, progress=title, keep_models=keep_models
            )
        except MemberError as error:
            # Its last part is the advice to pass `on_error`, which `select_k` does not have.
            raise MemberError(Advice.of(message_of(error).parts[:-1])) from error.__cause__


def _in_own_span(points: Floats) -> Floats:
    """The same distances in as many columns as there are rows."""
    with one_blas_thread():
        return np.ascontiguousarray(np.transpose(np.linalg.qr((points - points.mean(axis=0)).T, mode="r")))


def _cut(trees: FittedEnsemble, n_clusters: int) -> FittedEnsemble:
    members = []
    for member in trees.bases:
        labels = member.labels.copy()
        labels[labels >= 0] = cut_tree(member.model.tree, n_clusters)
        members.append(FittedBase(member.name, labels, member.provenance | {"n_clusters": n_clusters}))
    return replace(trees, bases=members)


def _with_metric(fitted: FittedEnsemble, metric: str) -> FittedEnsemble:
    """The members took precomputed distances, but their record names the metric of those."""
    for member in fitted.bases:
        member.provenance["metric"] = metric
    return fitted
