"""Turn a request for an ensemble into one recipe per member, fit them, and keep them together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..graphs import ExplicitGraph, WeightedGraph
from ..graphs.networks import as_network, node_names, tempered, without_loops
from ..hypergraph import Hypergraph
from ..support.arrays import Ints
from ..support.checks import as_counts, check_choice, check_count, warn
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from . import defaults
from .bases import Base, as_base
from .features import Features, check_enough_rows, check_features, sample_names
from .members import Member, MemberError, Recipe, make_member
from .networks import as_network_base, is_network, worthwhile_threads
from .pairs import Pairs, is_symmetric
from .scale import find_resolutions
from .views import Sampling, View, fit_projection


@dataclass(frozen=True, eq=False)
class Members:
    """Fitted members. `training` holds the features, after the `shared` view, if a member needs them."""

    members: list[Member]
    shared: View
    training: Any

    @property
    def labels(self) -> Ints:
        return np.column_stack([member.labels for member in self.members])

    def to_hypergraph(self, names: pd.Index | None = None) -> Hypergraph:
        return Hypergraph.from_labels(
            self.labels,
            missing=-1,
            sample_names=names,
            partition_names=[member.name for member in self.members],
            provenance=[member.provenance for member in self.members],
        )

    def predict(self, features: Features, n_jobs: int | None = None) -> Ints:
        """The (n_new, n_partitions) labels that the members give to new samples."""
        shared = self.shared(features), self.training
        columns = parallel_map(Member.predict, self.members, *shared, n_jobs=n_jobs, prefer_threads=True)
        return np.column_stack(columns)

    def memberships(self, features: Features) -> Iterator[Any]:
        """Each member's (n_new, n_clusters) matrix of memberships, which is sparse if the member is hard."""
        features = self.shared(features)
        return (member.memberships(features, self.training) for member in self.members)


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
    ) -> Members:
        """Make the members from what `read` returned."""
        seeds = [draw_seed(rng) for _ in range(self._count_members(data))]
        shared, sampling, is_compiled = View(), self.sampling, self.is_compiled
        if isinstance(data, WeightedGraph):
            data = ExplicitGraph(data.vertex_weight, tempered(without_loops(data))) if self._is_auto else data
            bases, choices = self._for_network(data, rng, n_jobs)
            is_compiled = all(getattr(base, "is_compiled", False) for base in bases)
            n_jobs = worthwhile_threads(data, n_jobs) if is_compiled else n_jobs
        else:
            self._check_features(data)
            shared, sampling = self._reduction(data, rng)
            data = shared(data)
            bases, choices = self._for_features(data, rng)
        recipes = _recipes(bases, choices, sampling, seeds, rng)
        if not isinstance(data, WeightedGraph):
            kinds = self.pairs(data, [(recipe.base, recipe.settings) for recipe in recipes])
            recipes = [replace(recipe, pairs=kind) for recipe, kind in zip(recipes, kinds, strict=True)]
        flags = self.unsampled == "predict", keep_models, self.on_error == "skip"
        outcomes = parallel_map(
            make_member, recipes, data, *flags, n_jobs=n_jobs, progress=progress, prefer_threads=is_compiled
        )
        members = _survivors(outcomes)
        if isinstance(data, WeightedGraph):
            members = [replace(each, provenance=each.provenance | {"input": "network"}) for each in members]
        if shared.projection is not None:
            reduced = {"projection": "pca", "n_dimensions": data.shape[1]}
            members = [replace(member, provenance=member.provenance | reduced) for member in members]
        needs_rows = keep_models and any(member.model is None for member in members)
        return Members(members, shared, data.copy() if needs_rows and hasattr(data, "copy") else None)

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
        return [as_base(base) for base in (["landmark"] if self._is_auto else self._given_bases)]

    def pairs(self, table: Features, uses: list[tuple[Base, Mapping[str, Any]]]) -> list[Pairs | None]:
        """For each base with its settings, what it takes the table's values for; None is features."""
        may_be_pairs = not (self.is_compiled or self.sampling.changes_columns) and is_symmetric(table)
        kinds = [base.pairs(settings, may_be_pairs) for base, settings in uses]
        for (base, _), kind in zip(uses, kinds, strict=True):
            if kind and table.shape[0] != table.shape[1]:
                raise ValueError(
                    f"{base.name} takes {kind} between all pairs of samples, but X has shape {table.shape}. "
                    "Pass the square matrix, or a base that takes features."
                )
            if kind and self.sampling.changes_columns:
                raise ValueError(
                    f"{base.name} takes {kind} between samples, so there are no features to draw or "
                    "project. Leave out features and projection, and use subsample."
                )
        return kinds

    def _check_features(self, features: Features) -> None:
        self.sampling.check(*features.shape)
        if self.n_clusters is not None:
            check_enough_rows(features, max(as_counts(self.n_clusters)))

    def _for_features(
        self, features: Features, rng: np.random.Generator
    ) -> tuple[list[Base], list[dict[str, Any]]]:
        bases, n_rows = self.feature_bases(), self.sampling.n_rows(features.shape[0])
        (choice, *_) = choices = self._choices(bases, n_rows)
        if self._is_auto:
            is_open = self.n_clusters is None and "n_clusters" not in {
                **self.preset,
                **(self.parameters or {}),
            }
            if is_open and features.shape[1] <= defaults.N_COMPONENTS:
                choice["n_clusters"] = defaults.landmark_counts(features, n_rows, self.wanted, rng)
            choice["n_clusters"] = counts = _deal(
                "n_clusters", choice["n_clusters"], self._count_members(features), rng
            )
            choices = [defaults.landmark_parameters(n_rows, max(counts)) | choice]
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
        if self._is_auto and not choices[0].keys() & {"n_clusters", "resolution", "objective"}:
            counts = self._count_members(graph), max(self.wanted, default=0)
            n_jobs = worthwhile_threads(graph, n_jobs)
            choices[0]["resolution"] = find_resolutions(without_loops(graph), *counts, rng, n_jobs)
        return bases, choices

    def _choices(self, bases: list[Base], n_rows: int) -> list[dict[str, Any]]:
        """For each base, the values that each of its parameters is to take."""
        given = dict(self.parameters or {})
        if self.n_clusters is not None:
            if "n_clusters" in given:
                raise ValueError("The members' n_clusters is given twice. Leave it out of parameters.")
            given["n_clusters"] = as_counts(self.n_clusters)
            if (most := max(given["n_clusters"])) > n_rows:
                raise ValueError(f"n_clusters={most} is more than the {n_rows:,} samples that a member sees.")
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

    def _reduction(self, features: Features, rng: np.random.Generator) -> tuple[View, Sampling]:
        """The default members see wide features through PCA: a single one, unless their columns differ."""
        sampling = self.sampling
        n_columns = sampling.n_columns(features.shape[1])
        if not self._is_auto or sampling.projection is not None or n_columns <= defaults.N_COMPONENTS:
            return View(), sampling
        if sampling.features is not None:
            return View(), replace(sampling, projection="pca", n_dimensions=defaults.N_COMPONENTS)
        return View(projection=fit_projection(features, "pca", defaults.N_COMPONENTS, rng)), sampling


def _recipes(
    bases: list[Base],
    choices: list[dict[str, Any]],
    sampling: Sampling,
    seeds: list[int],
    rng: np.random.Generator,
) -> list[Recipe]:
    """The bases take turns."""
    recipes = {}
    for first, (base, options) in enumerate(zip(bases, choices, strict=True)):
        turns = range(first, len(seeds), len(bases))
        dealt = {name: _deal(name, values, len(turns), rng) for name, values in options.items()}
        for turn, position in enumerate(turns):
            settings = {name: values[turn] for name, values in dealt.items()}
            recipes[position] = Recipe(f"{base.name}_{position}", base, settings, sampling, seeds[position])
    return [recipes[position] for position in range(len(seeds))]


def _deal(name: str, values: Any, n_members: int, rng: np.random.Generator) -> list[Any]:
    """One value for each member: draws from a distribution, or an even spread over a list, shuffled."""
    if hasattr(values, "rvs"):
        return values.rvs(size=n_members, random_state=rng).tolist()
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [values] * n_members
    values = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if not values:
        raise ValueError(f"The parameter {name!r} has no values. Give it at least one.")
    return [values[int((turn + 0.5) * len(values) / n_members)] for turn in rng.permutation(n_members)]


def _survivors(outcomes: list[Member | MemberError]) -> list[Member]:
    members = [outcome for outcome in outcomes if isinstance(outcome, Member)]
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, MemberError)]
    if not members:
        raise MemberError(f"All {len(failures)} members failed. {failures[0]}")
    if failures:
        warn(f"Skipped {len(failures)} of {len(outcomes)} members. {' '.join(failures)}")
    return members
