"""`consensus`: check the request, read the ensemble, and hand both to the methods."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, overload

import numpy as np

from ..graphs.networks import NetworkLike, is_unnamed, on_samples
from ..hypergraph import DEFAULT_MISSING, EnsembleLike, Hypergraph, Missing, Weights, as_hypergraph
from ..hypergraph.forms import DaskLike
from ..metrics.formulas import MeasureLike, as_measure
from ..partitioners import PartitionerLike
from ..support.advice import option
from ..support.checks import as_counts
from ..support.lazy import holds_chunks
from ..support.seeds import Seed, detached_generator
from ..support.threads import threads
from .base import GraphMethod, Method
from .on_networks import NetworkMethod
from .registry import ALL_METHODS, MethodLike, as_method
from .result import ConsensusResult
from .running import combined
from .screening import TRANSPOSED, screen

if TYPE_CHECKING:
    from ..chunked import LazyResult

type ClusterCount = int | np.integer[Any] | Iterable[int | np.integer[Any]] | None
type _InChunks = DaskLike | Mapping[Any, DaskLike] | Sequence[DaskLike]


class _Keywords(TypedDict, total=False):
    network: NetworkLike | None
    method: MethodLike | Sequence[MethodLike]
    partitioner: PartitionerLike | None
    select_by: MeasureLike | None
    partition_weight: Weights
    sample_weight: Weights
    missing: Missing
    random_state: Seed
    n_jobs: int | None


# Without pandas-stubs a data frame is Any, and matches every overload. mypy then gives up on the result,
# unless the parameters are type variables: with those it takes the first.


@overload
def consensus[Ensemble: Hypergraph](  # type: ignore[overload-overlap, unused-ignore]
    labels: Ensemble, n_clusters: ClusterCount = None, **options: Unpack[_Keywords]
) -> ConsensusResult: ...
@overload
def consensus[Lazy: _InChunks](  # type: ignore[overload-overlap, unused-ignore]
    labels: Lazy, n_clusters: ClusterCount = None, **options: Unpack[_Keywords]
) -> LazyResult: ...
@overload
def consensus[InMemory: EnsembleLike](
    labels: InMemory, n_clusters: ClusterCount = None, **options: Unpack[_Keywords]
) -> ConsensusResult: ...
def consensus(
    labels: EnsembleLike | _InChunks,
    n_clusters: ClusterCount = None,
    *,
    network: NetworkLike | None = None,
    method: MethodLike | Sequence[MethodLike] = "auto",
    partitioner: PartitionerLike | None = None,
    select_by: MeasureLike | None = None,
    partition_weight: Weights = None,
    sample_weight: Weights = None,
    missing: Missing = DEFAULT_MISSING,
    random_state: Seed = None,
    n_jobs: int | None = -1,
) -> ConsensusResult | LazyResult:
    """Combine many partitions of the same samples into one.

    Parameters
    ----------
    labels : array or data frame of shape (n_samples, n_partitions), dict or list of partitions, or Hypergraph
        Labels are any hashable values. -1, NaN, None and the empty string mean "no label".
        A Dask array or data frame, or a dict or list of its columns, is read chunk by chunk and never
        held whole.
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
        As for `Hypergraph.from_labels`.
    random_state : int or Generator, optional
        Makes the answer repeatable.
    n_jobs : int or None
        Threads for large inputs; -1 is all cores. It never changes the answer.

    Returns
    -------
    ConsensusResult
        Or a `LazyResult`, if the labels are in chunks.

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
    combine = partial(combined, methods, measure if isinstance(method, list | tuple) else None, rng)
    options: dict[str, Any] = {
        "partition_weight": partition_weight,
        "sample_weight": sample_weight,
        "missing": missing,
    }
    with threads(n_jobs):
        if holds_chunks(labels):
            from ..chunked import LazyResult, as_chunks, check_request, draw_subset

            check_request(methods, measure, network, options.pop("sample_weight"))
            n_clusters = list(n_clusters) if isinstance(n_clusters, Iterator) else n_clusters
            _choices(n_clusters, math.inf, 0)  # A wrong k is found before the passes are paid for.
            # With a copy of the generator, a summary that holds all rows gives the in-memory answer.
            summary = draw_subset(as_chunks(labels, n_jobs), copy.deepcopy(rng), **options)
            choices = _choices(n_clusters, summary.n_samples, summary.ensemble.n_partitions)
            return LazyResult.of(summary, combine(summary.ensemble, choices))
        ensemble = as_hypergraph(labels, **options)
        choices = _choices(n_clusters, ensemble.n_samples, ensemble.n_partitions)
        screen(labels, ensemble)
        return combine(with_network(ensemble, labels, network), choices)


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
            takers = ", ".join(name for name, each in ALL_METHODS.items() if each.takes_network)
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
