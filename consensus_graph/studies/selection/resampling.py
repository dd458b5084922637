"""Cluster many subsamples at each number of clusters, in the same way for the data and for its nulls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...generation.bases import Base, BuiltIn, Function
from ...generation.distances import CORRELATIONS, distance_matrix
from ...generation.features import Features, check_enough_rows
from ...generation.fitted import FittedEnsemble
from ...generation.hierarchical import cut_tree
from ...generation.members import FittedBase, MemberError
from ...generation.pairs import steps_of
from ...generation.plan import Plan
from ...support.advice import Advice, message_of, option
from ...support.arrays import Floats, ratio
from ...support.blas import one_blas_thread
from ...support.checks import as_list
from ...support.seeds import as_generator

_FEWEST_ROWS = 200
# Many samples need few resamples for a precise PAC.
_ROWS_RESAMPLED, _FEWEST_RESAMPLES = 20_000, 20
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
        check_enough_rows(features, most_clusters)
        if (n_rows := self.plan.sampling.n_rows(features.shape[0])) < most_clusters:
            raise ValueError(
                option("n_clusters", most_clusters)
                + f" is more than the {n_rows} rows of a subsample. Ask for fewer."
            )
        for base in self._bases:
            if "n_clusters" not in base.parameters:
                raise ValueError(f"{base.name} takes no number of clusters. Pass a base with n_clusters.")
        if "n_clusters" in (self.plan.parameters or {}):
            raise ValueError("The candidates go in n_clusters. Leave that name out of parameters.")

    def for_null(self, table: Features) -> Self:
        """The same resampling, once it is known what a null must look like to stand in for the table."""
        settings = [{"metric": metric} for metric in self._metrics] or [{}]
        uses: list[Any] = [
            (base, each if "metric" in base.parameters else {}) for base in self._bases for each in settings
        ]
        kinds = set(self.plan.pairs(table, uses))
        on_distances = kinds == {"distances"} and isinstance(table, np.ndarray)
        if kinds != {None} and not on_distances:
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

    def run(self, features: Features, counts: Sequence[int], seed: int) -> dict[int, FittedEnsemble]:
        """The members for each number of clusters. They all have the same subsamples."""
        if self.is_euclidean and isinstance(features, np.ndarray) and len(features) < features.shape[1]:
            features = _in_own_span(features)
        if self._shares_distances(features):
            return self._run_on_distances(features, counts, seed)
        return {k: self._fit(self.plan, features, k, seed) for k in counts}

    def shrunk(self, n_samples: int, n_kept: int) -> Self:
        """A cheaper resampling, of `n_kept` of the samples, for comparing the data with many nulls."""
        sampling = self.plan.sampling
        if n_kept < n_samples:
            n_rows = max(sampling.n_rows(n_samples) * n_kept // n_samples, _FEWEST_ROWS, n_kept // 10)
            sampling = replace(sampling, subsample=min(n_rows, n_kept))
        n_resamples = min(max(_ROWS_RESAMPLED // n_kept, _FEWEST_RESAMPLES), self.n_resamples)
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

    def _shares_distances(self, features: Features) -> bool:
        """Whether one matrix can serve all members, and is not much larger than theirs."""
        sampling, n_samples = self.plan.sampling, features.shape[0]
        can_share = all(isinstance(base, BuiltIn) and base.name in _ON_DISTANCES for base in self._bases)
        is_same = len(self._metrics) <= 1 and not sampling.changes_columns
        return can_share and is_same and n_samples <= 2 * sampling.n_rows(n_samples)

    def _run_on_distances(
        self, features: Features, counts: Sequence[int], seed: int
    ) -> dict[int, FittedEnsemble]:
        (metric,) = self._metrics or ["euclidean"]
        distances = distance_matrix(features, metric)
        plan = replace(self.plan, parameters={**(self.plan.parameters or {}), "metric": "precomputed"})
        if all(base.name == "hierarchical" for base in self._bases):
            trees = self._fit(plan, distances, counts[0], seed, keep_models=True)
            by_k = {k: replace(trees, bases=[_cut(each, k) for each in trees.bases]) for k in counts}
        else:
            by_k = {k: self._fit(plan, distances, k, seed) for k in counts}
        for members in by_k.values():
            for member in members.bases:
                member.provenance["metric"] = metric
        return by_k

    def _fit(
        self, plan: Plan, table: Features, n_clusters: int, seed: int, keep_models: bool = False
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


def _cut(member: FittedBase, n_clusters: int) -> FittedBase:
    labels = member.labels.copy()
    labels[labels >= 0] = cut_tree(member.model.tree, n_clusters)
    return FittedBase(member.name, labels, member.provenance | {"n_clusters": n_clusters})
