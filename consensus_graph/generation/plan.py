"""Turn a request for an ensemble into one recipe per member, and fit them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from ..graphs import ExplicitGraph, WeightedGraph
from ..graphs.networks import as_network, node_names, tempered, without_loops
from ..support.advice import either, option
from ..support.checks import as_counts, check_choice, check_count, warn
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from . import defaults
from .bases import Base, BuiltIn, as_base
from .dealing import deal_recipes
from .features import Features, check_enough_rows, check_features, sample_names
from .fitted import FittedEnsemble
from .leiden import N_NEIGHBORS
from .members import FittedBase, MemberError, Recipe, failure, make_member
from .neighbours import Neighbours
from .networks import as_network_base, is_network, worthwhile_threads
from .pairs import Pairs, is_symmetric
from .regions import default_base
from .replicates import without_replicates
from .sampling import FeatureMap, Sampling, fit_projection


@dataclass(frozen=True)
class Plan:
    """A request for an ensemble. The options are those of `generate_ensemble`.

    `wanted` holds the numbers of clusters that the consensus may have, which guide the defaults.
    `preset` is like `parameters`, but it is no error if no base has one of them.
    """

    base: Any = "auto"
    n_partitions: int | None = None
    n_clusters: Any = None
    parameters: Mapping[str, Any] | None = None
    sampling: Sampling = field(default_factory=Sampling)
    unsampled: str = "predict"
    on_error: str = "raise"
    wanted: Sequence[int] = ()
    preset: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_choice("unsampled", self.unsampled, ("predict", "missing"))
        check_choice("on_error", self.on_error, ("raise", "skip"))
        if not self._given_bases:
            raise ValueError("base is an empty list. Name at least one algorithm.")
        if self.n_partitions is not None:
            check_count("n_partitions", self.n_partitions, len(self._given_bases))

    def read(self, X: Any) -> tuple[Any, pd.Index | None]:
        """Checked features or a graph, and the samples' names."""
        if not is_network(X, self._given_bases):
            return check_features(X), sample_names(X)
        graph = as_network(X)
        return graph, node_names(graph)

    def fit(
        self,
        data: Any,
        rng: np.random.Generator,
        *,
        n_jobs: int | None = None,
        progress: str | None = "Members",
        keep_models: bool = False,
    ) -> FittedEnsemble:
        """Make the members from what `read` returned."""
        seeds = [draw_seed(rng) for _ in range(self._count_members(data))]
        if isinstance(data, WeightedGraph):
            return self._fit_network(data, seeds, rng, n_jobs, progress)
        self._check_features(data)
        shared, sampling = self._reduction(data, rng)
        data = shared(data)
        search = cache(partial(Neighbours.among, data, rng=rng))
        recipes = deal_recipes(*self._for_features(data, search, rng), sampling, seeds, rng)
        inputs = self.pairs(data, [(recipe.base, recipe.settings) for recipe in recipes])
        recipes = [replace(recipe, pairs=pairs) for recipe, pairs in zip(recipes, inputs, strict=True)]

        neighbours, seen = None, data
        if self.is_compiled and sampling == Sampling() and (n_neighbors := _most_neighbours(recipes)):
            neighbours = search(max(n_neighbors, *defaults.USUAL.n_neighbors))
            if self._is_auto and not self.wanted:
                neighbours = without_replicates(neighbours, rng)
            seen = neighbours.locate(data)
        fitted = self._run(recipes, seen, keep_models, self.is_compiled, n_jobs, progress)
        if shared.projection is not None:
            fitted = _noted(fitted, projection="pca", n_dimensions=data.shape[1])
        needs_rows = keep_models and any(each.model is None for each in fitted)
        return FittedEnsemble(fitted, shared, data.copy() if needs_rows else None, neighbours)

    def _fit_network(
        self,
        graph: WeightedGraph,
        seeds: list[int],
        rng: np.random.Generator,
        n_jobs: int | None,
        progress: str | None,
    ) -> FittedEnsemble:
        if self._is_auto:
            graph = ExplicitGraph(graph.vertex_weight, tempered(without_loops(graph)))
        bases, choices = self._for_network(graph, rng, n_jobs)
        is_compiled = all(getattr(base, "is_compiled", False) for base in bases)
        n_jobs = worthwhile_threads(graph, n_jobs) if is_compiled else n_jobs
        recipes = deal_recipes(bases, choices, self.sampling, seeds, rng)
        fitted = self._run(recipes, graph, False, is_compiled, n_jobs, progress)
        return FittedEnsemble(_noted(fitted, input="network"), FeatureMap(), None)

    def _run(
        self,
        recipes: list[Recipe],
        data: Any,
        keep_models: bool,
        in_threads: bool,
        n_jobs: int | None,
        progress: str | None,
    ) -> list[FittedBase]:
        skips_errors = self.on_error == "skip"
        outcomes = parallel_map(
            *(make_member, recipes, data, self.unsampled == "predict", keep_models, skips_errors),
            n_jobs=n_jobs,
            progress=progress,
            prefer_threads=in_threads,
            on_crash=partial(failure, skips_errors),
        )
        return _survivors(outcomes)

    @property
    def is_compiled(self) -> bool:
        """Whether the members of features run in kernels, which threads can share."""
        return all(isinstance(base, str) for base in self._given_bases)

    @property
    def _given_bases(self) -> list[Any]:
        return list(self.base) if isinstance(self.base, list | tuple) else [self.base]

    @property
    def _is_auto(self) -> bool:
        return isinstance(self.base, str) and self.base == "auto"

    def _count_members(self, data: Any) -> int:
        if self._is_auto and isinstance(data, WeightedGraph):
            return self.n_partitions or defaults.N_NETWORK_PARTITIONS
        return self.n_partitions or max(defaults.N_PARTITIONS, len(self._given_bases))

    def feature_bases(self) -> list[Base]:
        """By default Leiden, which finds its own k. If a k is wanted, also landmarks, which follow it."""
        if not self._is_auto:
            return [as_base(base) for base in self._given_bases]
        leiden, landmark = as_base("leiden"), as_base("landmark")
        named = {*self.preset, *(self.parameters or ())}
        if self.n_clusters is not None or named & {"n_clusters", "n_landmarks", "n_init"}:
            return [landmark]
        return [leiden, landmark] if self.wanted else [leiden]

    def pairs(self, table: Features, uses: list[tuple[Base, Mapping[str, Any]]]) -> list[Pairs | None]:
        """For each base with its settings, what it takes the table's values for; None is features."""
        may_be_pairs = not (self.is_compiled or self.sampling.changes_columns) and is_symmetric(table)
        inputs = [base.pairs(settings, may_be_pairs) for base, settings in uses]
        for (base, _), pairs in zip(uses, inputs, strict=True):
            if pairs and table.shape[0] != table.shape[1]:
                raise ValueError(
                    f"{base.name} takes {pairs} between all pairs of samples, but X has shape {table.shape}. "
                    "Pass the square matrix, or a base that takes features."
                )
            if pairs and self.sampling.changes_columns:
                raise ValueError(
                    f"{base.name} takes {pairs} between samples, so there are no features to draw or "
                    "project. Leave out "
                    + either("features and projection", "--features")
                    + ", and use "
                    + either("subsample", "--subsample")
                    + "."
                )
        return inputs

    def _check_features(self, features: Features) -> None:
        self.sampling.check(*features.shape)
        if self.n_clusters is not None:
            check_enough_rows(features, max(as_counts(self.n_clusters)))

    def _for_features(
        self, features: Features, search: Callable[[int], Neighbours], rng: np.random.Generator
    ) -> tuple[list[Base], list[dict[str, Any]]]:
        bases, n_rows = self.feature_bases(), self.sampling.n_rows(features.shape[0])
        if not self._is_auto:
            return bases, self._choices(bases, n_rows)
        spread = defaults.USUAL
        if len(bases) > 1 and features.shape[1] <= defaults.N_COMPONENTS:
            names, spread = defaults.for_wanted(
                search(max(defaults.USUAL.n_neighbors)), max(self.wanted), rng
            )
            # A base is kept if the user set one of its parameters.
            bases = bases if self.parameters else list(map(as_base, names))
        choices = self._choices(bases, n_rows)
        for first, base in enumerate(bases):
            if base.name == "leiden" and self.wanted:
                choices[first].setdefault("fallback_k", max(self.wanted))
            n_members = len(range(first, self._count_members(features), len(bases)))
            choices[first] = defaults.completed(base.name, choices[first], n_members, n_rows, spread, rng)
        return bases, choices

    def _for_network(
        self, graph: WeightedGraph, rng: np.random.Generator, n_jobs: int | None
    ) -> tuple[list[Base], list[dict[str, Any]]]:
        if self.sampling != Sampling():
            raise ValueError(
                "features, projection, subsample and bootstrap apply to features, not to a network. "
                "Vary the partitioner instead, with parameters=."
            )
        bases = [as_network_base(base) for base in (["leiden"] if self._is_auto else self._given_bases)]
        choices = self._choices(bases, graph.n_vertices)
        if self._is_auto and choices[0].keys() <= {"n_iterations"}:
            counts = self._count_members(graph), max(self.wanted, default=0)
            base = default_base(without_loops(graph), *counts, rng, worthwhile_threads(graph, n_jobs))
            return [base], [choices[0] | {"resolution": base.resolutions}]
        return bases, choices

    def _choices(self, bases: list[Base], n_rows: int) -> list[dict[str, Any]]:
        """For each base, the values that each of its parameters is to take."""
        given = dict(self.parameters or {})
        if self.n_clusters is not None:
            if "n_clusters" in given:
                raise ValueError("The members' n_clusters is given twice. Leave it out of parameters.")
            given["n_clusters"] = as_counts(self.n_clusters)
            if (most := max(given["n_clusters"])) > n_rows:
                raise ValueError(
                    option("n_clusters", most) + f" is more than the {n_rows:,} samples that a member sees."
                )
        if unknown := [name for name in given if not any(name in base.parameters for base in bases)]:
            names = ", ".join(base.name for base in bases)
            raise ValueError(f"No base ({names}) has the parameter {unknown[0]!r}. Leave it out.")
        fallback = {"n_clusters": defaults.cluster_counts(n_rows, self.wanted)}
        values = {**self.preset, **given}
        return [
            (fallback if base.needs_k else {})
            | {key: values[key] for key in values if key in base.parameters}
            for base in bases
        ]

    def _reduction(self, features: Features, rng: np.random.Generator) -> tuple[FeatureMap, Sampling]:
        """The default members see wide features through PCA: a single one, unless their columns differ."""
        sampling = self.sampling
        n_columns = sampling.n_columns(features.shape[1])
        if not self._is_auto or sampling.projection is not None or n_columns <= defaults.N_COMPONENTS:
            return FeatureMap(), sampling
        if sampling.features is not None:
            return FeatureMap(), replace(sampling, projection="pca", n_dimensions=defaults.N_COMPONENTS)
        return FeatureMap(projection=fit_projection(features, "pca", defaults.N_COMPONENTS, rng)), sampling


def _most_neighbours(recipes: list[Recipe]) -> int:
    """What one search must find, to serve all the Leiden members of features."""
    settings = [recipe.settings for recipe in recipes if recipe.base == BuiltIn("leiden")]
    counts = [each.get("n_neighbors", N_NEIGHBORS) for each in settings]
    for count in counts:
        check_count("n_neighbors", count)
    return max(counts, default=0)


def _noted(fitted: list[FittedBase], **notes: Any) -> list[FittedBase]:
    return [replace(each, provenance=each.provenance | notes) for each in fitted]


def _survivors(outcomes: list[FittedBase | MemberError]) -> list[FittedBase]:
    members = [outcome for outcome in outcomes if isinstance(outcome, FittedBase)]
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, MemberError)]
    if not members:
        raise MemberError(f"All {len(failures)} members failed. {failures[0]}")
    if failures:
        warn(f"Skipped {len(failures)} of {len(outcomes)} members. {' '.join(failures)}")
    return members
