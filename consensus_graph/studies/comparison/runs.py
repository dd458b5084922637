"""One run of a comparison, which reports its failure and never raises it."""

import copy
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from ...graphs import WeightedGraph
from ...hypergraph import Hypergraph
from ...methods import METHODS, ConsensusResult, GraphMethod, Method, consensus
from ...methods.dispatch import with_network
from ...methods.registry import as_method
from ...partitioners import PARTITIONERS
from ...partitioners.levelling import levelled
from ...support.advice import message_of
from ...support.arrays import Ints, frozen


class Run(NamedTuple):
    """What to run. `error` is set if its graph could not be built.

    A run that `makes_members` takes only the ensemble's network.
    """

    method: Method
    k: int | None
    seed: int
    graph_seconds: float = 0.0
    error: str = ""
    makes_members: bool = False


class Outcome(NamedTuple):
    row: dict[str, Any]
    labels: Ints | None = None


def with_graph(variants: list[Method], ensemble: Hypergraph) -> tuple[list[Method], float, str]:
    """The variants of one method, set to cut one graph of this ensemble alike; its time; and any error."""
    first = variants[0]
    if not isinstance(first, GraphMethod):
        return variants, 0.0, ""
    _warm_up(first.name if type(first) in METHODS.values() else None, "spectral")
    start = time.perf_counter()
    try:
        weighted = with_network(ensemble, ensemble, _network_for(first, ensemble)).without_weightless()
        graph = first.merged_graph(weighted.unmerged() if first.parts_atoms(weighted) else weighted)
    except Exception as error:
        return variants, 0.0, reason(error)
    seconds = time.perf_counter() - start
    backends = levelled([each.backend for each in variants if each.backend is not None], graph)
    return [_cutting(graph, replace(first, partitioner=backend)) for backend in backends], seconds, ""


def _cutting(graph: WeightedGraph, method: GraphMethod) -> Method:
    """A copy that builds no graph. This is no option of a method, as it holds for one ensemble only."""
    fixed = copy.copy(method)
    object.__setattr__(fixed, "graph", partial(_given, graph))
    return fixed


def _given(graph: WeightedGraph, ensemble: Hypergraph) -> WeightedGraph:
    return graph


def perform(run: Run, ensemble: Hypergraph) -> Outcome:
    """Run and score one consensus."""
    if run.error:
        return Outcome({"error": run.error})
    method, backend = run.method, run.method.backend
    _warm_up(
        method.name if type(method) in METHODS.values() else None,
        backend.name if backend is not None and backend.name in PARTITIONERS else None,
    )
    if ensemble.network is not None:
        _warm_up_networks()
    try:
        with _recorded_warnings() as caught:
            start = time.perf_counter()
            result = _result(run, ensemble)
            seconds = time.perf_counter() - start
        sizes = np.bincount(result.solution.labels, result.ensemble.atoms.mass)
        notes = [str(each.message) for each in caught]
        if result.converged is False:
            notes.append("The method did not converge.")
        if n_unlabelled := np.count_nonzero(result.labels < 0):
            notes.append(f"No member labels {n_unlabelled:,} of the samples, which are not scored.")
        row = {
            "n_clusters": result.n_clusters,
            "anmi": result.anmi,
            "balance": sizes.min() / sizes.max(),
            "seconds": seconds + run.graph_seconds,
            "coarsening": str(result.coarsening or ""),
            "warning": " ".join(dict.fromkeys(notes)),
        }
    except (Exception, SystemExit) as error:
        return Outcome({"error": reason(error)})
    return Outcome(row, frozen(result.labels, np.min_scalar_type(-result.n_clusters)))


def _result(run: Run, ensemble: Hypergraph) -> ConsensusResult:
    options: dict[str, Any] = {"method": run.method, "random_state": run.seed, "n_jobs": 1}
    if not run.makes_members:
        return consensus(ensemble, run.k, network=_network_for(run.method, ensemble), **options)
    from ...estimators import ConsensusClustering

    network = WeightedGraph.from_adjacency(ensemble.network)
    return ConsensusClustering(run.k, progress=False, **options).fit(network).result_


def _network_for(method: Method, ensemble: Hypergraph) -> Any:
    return ensemble.network if method.takes_network else None


def reason(error: BaseException) -> str:
    """What the column `error` says of an exception."""
    return f"{type(error).__name__}: " + message_of(error)


@contextmanager
def _recorded_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Python keeps one record of warnings per process, so other threads let theirs pass."""
    if threading.current_thread() is not threading.main_thread():
        yield []
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught


@cache
def _warm_up(method: str | None, partitioner: Any) -> None:
    """Load built-in code before the clock starts, or the first run in a process would pay for it."""
    labels = np.arange(12)[:, None] // [3, 4, 5]
    with suppress(Exception), _recorded_warnings():
        consensus(labels, 2, method=as_method(method or "cspa", partitioner), random_state=0, n_jobs=1)


@cache
def _warm_up_networks() -> None:
    from ...estimators import ConsensusClustering

    cliques = WeightedGraph.from_adjacency(np.kron(np.eye(3), np.ones((8, 8))))
    for method in ("auto", "ecg"):
        ConsensusClustering(method=method, random_state=0, n_jobs=1).fit(cliques)
