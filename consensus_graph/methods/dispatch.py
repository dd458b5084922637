"""`consensus`: check the request, settle the number of clusters, and run the method."""

import copy
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias, cast

import numpy as np
import pandas as pd

from ..graphs.networks import is_unnamed, on_samples
from ..hierarchy import choose_for
from ..hierarchy.repair import filled
from ..hypergraph import DEFAULT_MISSING, Atoms, Hypergraph, Weights, as_hypergraph
from ..metrics import Measure
from ..metrics.formulas import MeasureLike, as_measure
from ..partitioners import PartitionerLike
from ..support.advice import option
from ..support.arrays import spread
from ..support.checks import as_counts, warn
from ..support.lazy import holds_chunks
from ..support.seeds import Seed, detached_generator
from ..support.threads import threads
from .auto import Auto
from .base import GraphMethod, Method, Solution
from .on_networks import NetworkMethod
from .registry import ALL_METHODS, MethodLike, as_method
from .result import ConsensusResult
from .screening import TRANSPOSED, screen

ClusterCount: TypeAlias = int | Iterable[int] | None


def consensus(
    labels: Any,
    n_clusters: ClusterCount = None,
    *,
    network: Any = None,
    method: MethodLike | Sequence[MethodLike] = "auto",
    partitioner: PartitionerLike | None = None,
    select_by: MeasureLike | None = None,
    partition_weight: Weights = None,
    sample_weight: Weights = None,
    missing: Any = DEFAULT_MISSING,
    random_state: Seed = None,
    n_jobs: int | None = -1,
) -> ConsensusResult:
    """Combine many partitions of the same samples into one.

    Parameters
    ----------
    labels : array or data frame of shape (n_samples, n_partitions), dict or list of partitions, or Hypergraph
        Labels are any hashable values. -1, NaN, None and the empty string mean "no label".
        A Dask array or data frame, or a dict or list of its columns, is read chunk by chunk and never
        held whole. The result is then a `LazyResult`.
    n_clusters : int, or a range or list to choose from, optional
        By default it is chosen. The result's `levels` offers others.
    network : networkx or igraph graph, WeightedGraph or symmetric matrix, optional
        Which samples are neighbours, as for `coassociation_graph`. The default method then finds connected
        clusters. With a `partitioner`, that cuts the co-association on the network's edges.
    method : name, Method or function, or a list of those
        Of a list, the result that agrees best with the members is kept (the supra-consensus).
    partitioner : name, backend or function, optional
        For the graph methods, in place of their default.
    select_by : measure, or function of two label arrays, default: ANMI
        What decides between a list of methods. A function returns a similarity.
    partition_weight, sample_weight, missing
        See `Hypergraph.from_labels`.
    random_state : int or Generator, optional
    n_jobs : int or None
        Threads for large inputs; -1 is all cores. It never changes the answer.

    Examples
    --------
    >>> labels = {"a": [1, 1, 1, 2, 2], "b": ["x", "x", "y", "y", "z"], "c": [0, 0, 1, 1, 1]}
    >>> consensus(labels, 2, random_state=0).labels
    array([1, 1, 0, 0, 0])
    """
    methods = as_methods(method, partitioner, has_network=network is not None)
    check_network_use(methods, network is not None)
    rng = detached_generator(random_state)
    if select_by is not None and not isinstance(method, list | tuple):
        raise ValueError("select_by chooses between methods. Pass a list of methods, or leave it out.")
    measure = as_measure("nmi" if select_by is None else select_by)
    combine = partial(_combined, methods, measure if isinstance(method, list | tuple) else None, rng)
    options = {"partition_weight": partition_weight, "sample_weight": sample_weight, "missing": missing}
    with threads(n_jobs):
        if holds_chunks(labels):
            from ..chunked import LazyResult, as_chunks, check_request, draw_subset

            check_request(methods, measure, network, options.pop("sample_weight"))
            n_clusters = list(n_clusters) if isinstance(n_clusters, Iterator) else n_clusters
            _choices(n_clusters, math.inf, 0)  # A wrong k is found before the passes are paid for.
            # With a copy of the generator, a summary that holds all rows gives the in-memory answer.
            summary = draw_subset(as_chunks(labels, n_jobs), copy.deepcopy(rng), **options)
            choices = _choices(n_clusters, summary.n_samples, summary.ensemble.n_partitions)
            # Typed as the usual result, whose attributes it shares.
            return cast(ConsensusResult, LazyResult.of(summary, combine(summary.ensemble, choices)))
        ensemble = as_hypergraph(labels, **options)
        choices = _choices(n_clusters, ensemble.n_samples, ensemble.n_partitions)
        screen(labels, ensemble)
        return combine(with_network(ensemble, labels, network), choices)


def _combined(
    methods: list[Method],
    select_by: Measure | None,
    rng: np.random.Generator,
    ensemble: Hypergraph,
    choices: list[int] | None,
) -> ConsensusResult:
    if select_by is None:
        result = _run(methods[0], ensemble, choices, rng)
    else:
        # Each method gets the seed that it would have had alone.
        result = _best_of([_run(each, ensemble, choices, copy.deepcopy(rng)) for each in methods], select_by)
    if choices is not None and result.n_clusters < choices[0]:
        few_atoms = f" The ensemble tells only {result.ensemble.n_atoms} kinds of sample apart."
        hint = (
            few_atoms if result.ensemble.n_atoms < choices[0] else " The method 'auto' always finds as many."
        )
        warn(
            f"{result.method} found {result.n_clusters}, fewer than the {choices[0]} clusters asked "
            f"for.{hint}"
        )
    if choices is not None and result.n_clusters > choices[-1]:
        warn(f"{result.method} found {result.n_clusters:,} clusters, more than the {choices[-1]} asked for.")
    return result


def as_methods(
    method: MethodLike | Sequence[MethodLike],
    partitioner: PartitionerLike | None,
    *,
    has_network: bool = False,
) -> list[Method]:
    """The one method or several, with the partitioner given to those that take one."""
    if has_network and partitioner is not None and method == "auto":
        method = "cspa"
    if not isinstance(method, list | tuple):
        return [as_method(method, partitioner)]  # type: ignore[arg-type]
    if not method:
        raise ValueError("method is an empty list. Name at least one method.")
    methods = [as_method(each) for each in method]
    if not any(isinstance(each, GraphMethod) for each in methods):
        as_method(methods[0], partitioner)
    return [as_method(each, partitioner) if isinstance(each, GraphMethod) else each for each in methods]


def check_network_use(methods: list[Method], has_network: bool) -> None:
    """Refuse a network that a method would ignore, and the lack of one that it needs."""
    for method in methods:
        if has_network and not method.takes_network:
            takers = ", ".join(name for name, kind in ALL_METHODS.items() if kind.takes_network)
            raise ValueError(
                f"The method {method.name!r} cannot use a network. Leave it out, or choose from: {takers}."
            )
        if not has_network and isinstance(method, NetworkMethod):
            raise ValueError(
                f"The method {method.name!r} weighs the edges of a network. Pass that too, as "
                + option("network")
                + ", or choose another method."
            )


def with_network(ensemble: Hypergraph, labels: Any, network: Any) -> Hypergraph:
    """The ensemble that was built from `labels`, with the given network or with none."""
    if network is None:
        return ensemble if ensemble.network is None else replace(ensemble, network=None)
    adjacency = on_samples(network, ensemble.sample_names, are_numbered=is_unnamed(labels))
    return replace(ensemble, network=adjacency)


def _choices(n_clusters: ClusterCount, n_samples: float, n_partitions: int) -> list[int] | None:
    """The allowed numbers of clusters, in rising order."""
    if n_clusters is None:
        return None
    if not (possible := sorted({k for k in as_counts(n_clusters) if k <= n_samples})):
        hint = TRANSPOSED if n_partitions > n_samples else "Ask for fewer."
        raise ValueError(
            option("n_clusters", n_clusters) + f" is more than the {n_samples:,} samples. " + hint
        )
    return possible


def _run(
    method: Method, ensemble: Hypergraph, choices: list[int] | None, rng: np.random.Generator
) -> ConsensusResult:
    weighted, choice = ensemble.without_weightless(), None
    n_clusters: Any = choices[0] if choices else None
    is_chosen = (len(choices) > 1) if choices else method.needs_k
    if is_chosen or type(method) is Auto:
        choice = choose_for(weighted, rng)
        choice.warn_if_unrelated()
        n_clusters = choice.best_of(choices)
    if method.parts_atoms(ensemble):
        ensemble, weighted = ensemble.unmerged(), weighted.unmerged()
    if choice is not None and type(method) is Auto:
        choice.warn_if_forced(n_clusters)
        solution = Solution(choice.labels(n_clusters))
    else:
        solution = _solve(method, weighted, n_clusters, rng)
    if np.shape(solution.labels) != (weighted.n_atoms,):
        if _parts_atoms(solution, weighted, method):
            ensemble, weighted = ensemble.unmerged(), weighted.unmerged()
        solution = solution.take(weighted.atoms.sample)
    if not ensemble.sample_weight.all():
        solution = _with_weightless(solution, weighted.atoms, ensemble.atoms)
    solution = solution.largest_first(ensemble.atoms.mass)
    return ConsensusResult(ensemble, method, solution, choice, (choices or []) if is_chosen else None)


def _parts_atoms(solution: Solution, ensemble: Hypergraph, method: Method) -> bool:
    """Whether an answer by sample treats any identical samples differently."""
    if (shape := np.shape(solution.labels)) != (ensemble.n_samples,):
        raise ValueError(
            f"The labels from the method {method.name!r} have shape {shape}, but {ensemble.n_samples:,} "
            "are needed, one per sample."
        )
    atoms = ensemble.atoms
    labelled = np.flatnonzero(atoms.of_sample >= 0)
    own, first = solution.take(labelled), solution.take(atoms.sample[atoms.of_sample[labelled]])
    return bool(np.any(own.labels != first.labels) or np.any(own.membership != first.membership))


def _with_weightless(solution: Solution, weighted: Atoms, atoms: Atoms) -> Solution:
    """Samples of weight zero took no part, and now join the cluster that they most resemble."""
    source = np.full(atoms.n_atoms, -1)
    source[atoms.of_sample[weighted.sample]] = np.arange(weighted.n_atoms)
    labels = filled(atoms, spread(solution.labels, source, -1))
    membership = None
    if solution.membership is not None:
        used = solution.membership[:, np.unique(solution.labels)]
        membership = np.where(source[:, None] >= 0, used[source], np.eye(used.shape[1])[labels])
    return solution._replace(labels=labels, membership=membership, votes=None)


def _solve(method: Method, ensemble: Hypergraph, n_clusters: Any, rng: np.random.Generator) -> Solution:
    n_atoms = ensemble.n_atoms
    if n_clusters is None and ensemble.atoms.n_members == 1 and ensemble.network is None:
        n_clusters = n_atoms
    if n_clusters is not None and (n_clusters == 1 or n_clusters >= n_atoms):
        labels = np.arange(n_atoms) % n_clusters
        return Solution(labels, objective=method.evaluate(ensemble, labels))
    return method.solve(ensemble, n_clusters, rng)


def _best_of(results: list[ConsensusResult], measure: Measure) -> ConsensusResult:
    names = ["/".join(filter(None, [result.method, result.partitioner])) for result in results]
    scores = pd.Series([result.score(measure) for result in results], index=names, name="score")
    return replace(results[scores.argmin() if measure.is_distance else scores.argmax()], method_scores=scores)
