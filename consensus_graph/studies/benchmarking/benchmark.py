"""`benchmark`: the grid of `compare`, on ensembles drawn from the pools of many data sets."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import Any, Literal
from uuid import UUID, uuid4

import numpy as np
import pandas as pd

from ...hypergraph import EnsembleLike, Hypergraph, LabelsLike
from ...metrics import Measure
from ...support.arrays import Ints
from ...support.checks import as_list, check_count, warn
from ...support.files import FilePath
from ...support.seeds import Seed
from ...support.threads import threads
from ..comparison.accuracy import DRAW, Measures, named_measures, scored
from ..comparison.compare import first_seed, plan
from ..comparison.execution import check_isolation, outcomes
from ..comparison.grid import Entry, Methods, Partitioners, grid
from ..comparison.runs import Outcome, Run, perform, reason
from ..comparison.table import pair_name, run_scores
from .draws import Draw, Pool, as_pools, draw
from .fingerprints import fingerprint
from .journal import Journal
from .result import Benchmark


@dataclass(frozen=True)
class _Trial:
    """One method on one draw. Its partitioners share it, and its copies in a worker are equal to it."""

    draw: Draw = field(compare=False)
    entry: Entry = field(compare=False)
    k: int | None
    shuffle: bool
    identity: UUID = field(default_factory=uuid4)


def benchmark(
    datasets: Mapping[Any, tuple[EnsembleLike, LabelsLike]],
    *,
    methods: Methods | None = None,
    partitioners: Partitioners | None = None,
    sizes: int | Iterable[int] = 10,
    n_draws: int = 20,
    n_clusters: int | Literal["truth"] | None = "truth",
    measures: Measures | None = None,
    shuffle: bool = False,
    output: FilePath | None = None,
    random_state: Seed = None,
    n_jobs: int | None = None,
    isolate: bool = True,
    progress: bool = True,
) -> Benchmark:
    """Run every method with every partitioner on the same ensembles, drawn from each data set's pool.

    Parameters
    ----------
    datasets : dict from name to (pool, truth)
        A pool is any input that `consensus` takes. A truth that is a Series is aligned by sample name.
    methods, partitioners, measures : list or dict, optional
        As for `compare`. The first measure is the one that the result shows unless asked for another.
    sizes : int or list of int, default: 10
        How many members an ensemble has. They are drawn without replacement.
    n_draws : int, default: 20
        The ensembles of each size and data set.
    n_clusters : "truth", int or None, default: "truth"
        By default the number of true classes. With None it is chosen for each draw, as in `compare`.
    shuffle : bool, default: False
        Give each draw its samples in a random order, so that no method gains from rows sorted by class.
    output : path of a folder, optional
        Each run is saved there as it ends, and the same call then runs only what is missing or failed.
        A folder that holds other settings or data is refused.
    random_state : int or Generator, optional
        With a data set's name, it fixes the draws and seeds, whatever the rest of the grid.
        By default that of the output folder, or else a fresh one.
    n_jobs, isolate, progress : optional
        As for `compare`. They never change a score.

    Returns
    -------
    Benchmark
        The runs, with tables and rank tests over the data sets.

    Examples
    --------
    >>> pool = {"a": [0, 0, 0, 1, 1, 1], "b": [0, 0, 1, 2, 2, 2], "c": [0, 0, 0, 1, 1, 2]}
    >>> study = benchmark({"toy": (pool, list("xxxyyy"))}, methods=["eac", "lwea"], sizes=2, n_draws=3)
    >>> study.means().loc["toy"].to_dict()
    {'eac/linkage': 1.0, 'lwea/linkage': 1.0}
    """
    entries, named, sizes = grid(methods, partitioners), named_measures(measures), _sizes(sizes)
    check_count("n_draws", n_draws)
    check_isolation(isolate, n_jobs)
    if n_clusters is not None and not (isinstance(n_clusters, str) and n_clusters == "truth"):
        check_count("n_clusters, unless it is 'truth' or None,", n_clusters)
        n_clusters = int(n_clusters)
    journal = None if output is None else Journal(output)
    if random_state is None and journal:
        random_state = journal.settings.get("random_state")
    seed = first_seed(random_state)

    with threads(n_jobs):
        pools = as_pools(datasets, max(sizes), named)
        draws = {
            (name, size, number): draw(pools[name], name, size, number, seed)
            for name, size, number in product(pools, sizes, range(n_draws))
        }
        tasks: dict[tuple, tuple[_Trial, str]] = {}
        for (key, each), entry in product(draws.items(), entries):
            trial = _Trial(each, entry, each.pool.n_classes if n_clusters == "truth" else n_clusters, shuffle)
            tasks |= {(*key, entry.name, partitioner): (trial, partitioner) for partitioner in entry.variants}
        if journal:
            settings = {"sizes": sorted(sizes), "n_draws": int(n_draws), "n_clusters": n_clusters}
            settings |= {"shuffle": bool(shuffle), "random_state": seed}
            journal.begin(_fingerprints(pools, entries, named) | settings)
        rows = journal.finished() if journal else {}
        left = {key: task for key, task in tasks.items() if key not in rows}
        title = "Benchmarking" if progress else None
        for run, outcome in outcomes(
            _perform, left, named, entries=entries, n_jobs=n_jobs, isolate=isolate, progress=title
        ):
            rows[run] = outcome.row
            if journal:
                journal.add(run, outcome.row)
        _planned.cache_clear()

    runs = _table({key: trial for key, (trial, _) in tasks.items()}, rows, named)
    if len(errors := runs["error"][runs["error"] != ""]):
        warn(f"{len(errors):,} of {len(runs):,} runs failed; see the result's failures. {errors.iloc[0]}")
    members = {key: each.pool.labels.columns[each.members].tolist() for key, each in draws.items()}
    return Benchmark(runs, {name: each.is_distance for name, each in named.items()}, members, seed)


def _sizes(sizes: int | Iterable[int]) -> list[int]:
    if not (sizes := as_list(sizes)):
        raise ValueError("sizes is empty. Pass the number of members to draw, such as 10 or [10, 20].")
    for size in sizes:
        check_count("Each of sizes", size)
    return list(dict.fromkeys(map(int, sizes)))


def _fingerprints(
    pools: dict[str, Pool], entries: list[Entry], measures: dict[str, Measure]
) -> dict[str, Any]:
    return {
        "datasets": {name: fingerprint(pool.contents) for name, pool in pools.items()},
        "methods": {
            pair_name(name, partitioner): fingerprint(method)
            for name, variants in entries
            for partitioner, method in variants.items()
        },
        "measures": {name: fingerprint(measure) for name, measure in measures.items()},
    }


@lru_cache(maxsize=1)
def _planned(trial: _Trial) -> tuple[Hypergraph, Ints, dict[str, Run]]:
    """The ensemble, the pool's row of each sample, and each partitioner's run.

    The runs of a trial follow each other, so its graph is built once.
    """
    ensemble, rows = trial.draw.ensemble(trial.shuffle)
    runs = plan([trial.entry], ensemble, None if trial.k is None else [trial.k], [trial.draw.seed], n_jobs=1)
    return ensemble, rows, {partitioner: run for (_, partitioner, _, _), run in runs.items()}


def _perform(task: tuple[_Trial, str], measures: dict[str, Measure]) -> Outcome:
    trial, partitioner = task
    try:
        ensemble, rows, runs = _planned(trial)
    except Exception as error:
        return Outcome({"error": reason(error)})
    outcome = perform(runs[partitioner], ensemble)
    if outcome.labels is not None:
        outcome = outcome._replace(labels=outcome.labels[np.argsort(rows)])
    row = scored(outcome, trial.draw.pool.classes, measures)
    if "error" not in row and any(np.isnan(row[name]) for name in measures):
        row = {"error": "The truth labels none of the samples that these members label."}
    return Outcome(row | {"k": runs[partitioner].k})


def _table(trials: Mapping[Any, _Trial], rows: dict[tuple, dict], measures: Iterable[str]) -> pd.DataFrame:
    table = pd.DataFrame(list(trials), columns=[*DRAW, "method", "partitioner"])
    table["k"] = pd.array([rows[key].get("k", trial.k) for key, trial in trials.items()], dtype="Int64")
    table["seed"] = [trial.draw.seed for trial in trials.values()]
    return table.join(run_scores([rows[key] for key in trials], measures).drop(columns="stability"))
