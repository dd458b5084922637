"""`compare`: run a grid of methods, partitioners, numbers of clusters and seeds on one ensemble."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ... import metrics
from ...generation import generate_ensemble
from ...graphs import WeightedGraph
from ...graphs.networks import NetworkLike, as_network, is_graph, without_loops
from ...hypergraph import EnsembleLike, Hypergraph, LabelsLike, as_hypergraph
from ...methods import consensus
from ...methods.auto import Auto
from ...methods.dispatch import with_network
from ...methods.screening import screen
from ...support.advice import option
from ...support.arrays import Floats, Ints
from ...support.checks import as_counts, check_count
from ...support.seeds import Seed, as_generator, draw_seed
from ...support.threads import threads
from .accuracy import Measures, check_measures, named_measures, scored, truth_codes
from .execution import check_isolation, outcomes
from .grid import Entry, Methods, Partitioners, grid
from .runs import Run, perform, with_graph
from .table import RUN, SETTING, Comparison, run_name, run_scores


def compare(
    ensemble: EnsembleLike | NetworkLike,
    n_clusters: int | Iterable[int] | None = None,
    *,
    network: NetworkLike | None = None,
    methods: Methods | None = None,
    partitioners: Partitioners | None = None,
    truth: LabelsLike | None = None,
    measures: Measures | None = None,
    n_seeds: int = 3,
    random_state: Seed = None,
    n_jobs: int | None = None,
    isolate: bool = True,
    progress: bool = True,
) -> Comparison:
    """Run every method with every partitioner, number of clusters and seed. Each graph is built once.

    Parameters
    ----------
    ensemble : Hypergraph, any input that `consensus` takes, or a network
        From a network, each run makes its own members, as `ConsensusClustering` does.
    n_clusters : int, or a range or list, optional
        Each is run. By default one is chosen, once, for all that cannot find their own.
    network : network, optional
        The samples' network, for the methods that can use one.
    methods : list, or dict by the names to show, optional
        Names, instances or your own functions, as for `consensus`. By default "auto" and the graph methods
        without the baselines; with a network, those that use it.
    partitioners : list, or dict by the names to show, optional
        By default each method's own. A method that takes none, or was given one, is run as it is.
    truth : labels, optional
        Known classes. A Series is aligned by sample name.
    measures : list, or dict by the names to show, default: "ari" and "nmi"
        What scores a run against the truth: names, or functions ``f(labels, truth)``.
    n_seeds : int, default: 3
        The runs of each method, partitioner and number of clusters.
    random_state : int or Generator, optional
        An integer S gives the seeds S, S + 1, and so on.
    n_jobs : int, optional
        Worker processes, through joblib; -1 is all cores. Each run has one core, and the same labels.
    isolate : bool, default: True
        Even with one job, run your own code in a worker process, so that a crash ends only its run.
        Turn it off to debug that code, or if it must change this process's variables.
    progress : bool, default: True
        Show a bar on standard error once the work has taken two seconds.

    Returns
    -------
    Comparison
        A data frame with a row per run, which also holds each run's labels.

    Examples
    --------
    >>> labels = {"a": [0, 0, 0, 1, 1, 1], "b": [0, 0, 1, 1, 2, 2], "c": [0, 0, 0, 1, 1, 2]}
    >>> table = compare(labels, 2, methods=["cspa"], partitioners=["spectral", "linkage"], random_state=0)
    >>> table.summary()[["partitioner", "n_clusters", "stability"]]
      partitioner  n_clusters  stability
    0    spectral         2.0        1.0
    1     linkage         2.0        1.0
    """
    source = as_network(ensemble) if is_graph(ensemble) else None
    if source is not None and network is not None:
        raise ValueError(
            "The network is given twice. Pass labels first, or leave out " + option("network") + "."
        )
    has_network = source is not None or network is not None
    entries, first = grid(methods, partitioners, has_network), first_seed(random_state)
    check_count("n_seeds", n_seeds)
    seeds = range(first, first + n_seeds)
    ks = None if n_clusters is None else as_counts(n_clusters)
    if truth is None and measures is not None:
        raise ValueError("measures score the runs against known classes. Pass truth too, or leave them out.")
    named = {} if truth is None else named_measures(measures)
    check_isolation(isolate, n_jobs)
    with threads(n_jobs):
        ensemble = _checked(ensemble, network) if source is None else _default_members(source, first, n_jobs)
        classes = None if truth is None else truth_codes(truth, ensemble)
        if classes is not None:
            check_measures(named, ensemble, classes)
        runs = plan(entries, ensemble, ks, seeds, n_jobs, makes_members=source is not None)
        title = "Comparing" if progress else None
        done = dict(
            outcomes(perform, runs, ensemble, entries=entries, n_jobs=n_jobs, isolate=isolate, progress=title)
        )
        labels = [done[key].labels for key in runs]
        table = pd.DataFrame(list(runs), columns=RUN).astype({"k": "Int64"})
        rows_by_run = {key: scored(done[key], classes, named) for key in runs}
        scores = run_scores(list(rows_by_run.values()), named)
        for rows in table.groupby(SETTING, dropna=False).indices.values():
            if len(finished := {row: found for row in rows if (found := labels[row]) is not None}) > 1:
                scores.loc[list(finished), "stability"] = _stability(list(finished.values()))

    comparison = Comparison(table.join(scores))
    comparison._run_labels = {run_name(*key): each for key, each in zip(runs, labels, strict=True)}
    comparison._failures = {key[:3]: row["error"] for key, row in rows_by_run.items() if "error" in row}
    comparison._sample_names = ensemble.sample_names
    return comparison


def _checked(labels: Any, network: NetworkLike | None) -> Hypergraph:
    ensemble = as_hypergraph(labels)
    screen(labels, ensemble)
    return with_network(ensemble, labels, network)


def _default_members(network: WeightedGraph, seed: int, n_jobs: int | None) -> Hypergraph:
    """They name the samples, and choose k for the methods that need one."""
    members = generate_ensemble(network, random_state=seed, n_jobs=n_jobs, progress=False)
    return replace(members, network=without_loops(network))


def first_seed(random_state: Seed) -> int:
    """An integer stands for itself, so that a study's table names the seed that the user gave."""
    rng = as_generator(random_state)
    return int(random_state) if isinstance(random_state, Integral) else draw_seed(rng)


def plan(
    entries: list[Entry],
    ensemble: Hypergraph,
    ks: list[int] | None,
    seeds: Sequence[int],
    n_jobs: int | None,
    *,
    makes_members: bool = False,
) -> dict[tuple[str, str, int | None, int], Run]:
    """The runs on one ensemble, by method, partitioner, k and seed, with their graphs built."""
    chosen = None
    if ks is None and any(method.needs_k for entry in entries for method in entry.variants.values()):
        chosen = consensus(
            ensemble, network=ensemble.network, random_state=seeds[0], n_jobs=n_jobs
        ).n_clusters
    runs = {}
    for name, variants in entries:
        methods, seconds, error = list(variants.values()), 0.0, ""
        if not makes_members:
            methods, seconds, error = with_graph(methods, ensemble)
        for partitioner, method in zip(variants, methods, strict=True):
            # The default's own k is part of what varies with the members.
            own = [chosen if method.needs_k and not (makes_members and type(method) is Auto) else None]
            for k, seed in product(own if ks is None else ks, seeds):
                runs[name, partitioner, k, seed] = Run(method, k, seed, seconds, error, makes_members)
    return runs


def _stability(runs: list[Ints]) -> Floats:
    """How each run agrees with those of the other seeds."""
    ari = metrics.pairwise(Hypergraph.from_partitions(runs, missing=-1), "adjusted_rand").to_numpy()
    return ari.mean(axis=1, where=~np.eye(len(runs), dtype=bool))
