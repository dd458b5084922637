"""`benchmark`: the grid of `compare`, on ensembles drawn from the pools of many data sets."""

import os
from collections.abc import Iterable, Mapping
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...metrics import Measure
from ...support.checks import as_list, check_count, warn
from ...support.seeds import Seed, as_generator, draw_seed
from ...support.threads import threads
from ..comparison.accuracy import DRAW, named_measures, scored
from ..comparison.compare import plan
from ..comparison.execution import check_isolation, outcomes
from ..comparison.grid import Entry, grid
from ..comparison.runs import Outcome, perform
from ..comparison.table import pair_name, run_scores
from .draws import Draw, as_pools, draw
from .fingerprints import fingerprint
from .journal import Journal
from .result import Benchmark


class _Cell(NamedTuple):
    draw: Draw
    entry: Entry
    partitioner: str
    k: int | None


def benchmark(
    datasets: Mapping[Any, tuple[Any, Any]],
    *,
    methods: Any = None,
    partitioners: Any = None,
    sizes: int | Iterable[int] = 10,
    n_draws: int = 20,
    n_clusters: int | str | None = "truth",
    measures: Any = None,
    shuffle: bool = False,
    output: str | os.PathLike[str] | None = None,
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
    methods, partitioners, measures
        As for `compare`. The first measure is the one that the result shows unless asked for another.
    sizes : int or list of int
        How many members an ensemble has. They are drawn without replacement.
    n_draws : int
        The ensembles of each size and data set.
    n_clusters : "truth", int or None
        By default the number of true classes. With None it is chosen for each draw, as in `compare`.
    shuffle : bool
        Give each draw its samples in a random order, so that no method gains from rows sorted by class.
    output : folder, optional
        Each run is saved there as it ends, and the same call then runs only what is missing or failed.
        A folder that holds other settings or data is refused.
    random_state : int or Generator, optional
        By default that of the output folder, or else a fresh one.
    n_jobs, isolate, progress
        As for `compare`. They never change a score.

    Examples
    --------
    >>> pool = {"a": [0, 0, 0, 1, 1, 1], "b": [0, 0, 1, 2, 2, 2], "c": [0, 0, 0, 1, 1, 2]}
    >>> study = benchmark({"toy": (pool, list("xxxyyy"))}, methods=["eac", "lwea"], sizes=2, n_draws=3)
    >>> study.means().loc["toy"].to_dict()
    {'eac/linkage': 1.0, 'lwea/linkage': 1.0}
    """
    entries, measures, sizes = grid(methods, partitioners), named_measures(measures), _sizes(sizes)
    check_count("n_draws", n_draws)
    check_isolation(isolate, n_jobs)
    if n_clusters is not None and not (isinstance(n_clusters, str) and n_clusters == "truth"):
        check_count("n_clusters, unless it is 'truth' or None,", n_clusters)
        n_clusters = int(n_clusters)
    journal = None if output is None else Journal(output)
    seed = _seed(random_state, journal)
    pairs = [(entry, partitioner) for entry in entries for partitioner in entry.variants]

    with threads(n_jobs):
        pools = as_pools(datasets, max(sizes), measures)
        draws = {
            (name, size, number): draw(pools[name], name, size, number, seed)
            for name, size, number in product(pools, sizes, range(n_draws))
        }
        ks: dict[str, Any] = {
            name: pool.n_classes if n_clusters == "truth" else n_clusters for name, pool in pools.items()
        }
        cells = {
            (*key, entry.name, partitioner): _Cell(draws[key], entry, partitioner, ks[key[0]])
            for key, (entry, partitioner) in product(draws, pairs)
        }
        if journal:
            settings = {
                "datasets": {name: fingerprint(pool.contents) for name, pool in pools.items()},
                "methods": {pair_name(each.name, by): fingerprint(each.variants[by]) for each, by in pairs},
                "measures": {name: fingerprint(measure) for name, measure in measures.items()},
                "sizes": sorted(sizes),
                "n_draws": int(n_draws),
                "n_clusters": n_clusters,
                "shuffle": bool(shuffle),
                "random_state": seed,
            }
            journal.begin(settings)
        rows = journal.finished() if journal else {}
        left = {key: cell for key, cell in cells.items() if key not in rows}
        title = "Benchmarking" if progress else None
        for key, outcome in outcomes(
            _perform, left, measures, shuffle, entries=entries, n_jobs=n_jobs, isolate=isolate, progress=title
        ):
            rows[key] = outcome.row
            if journal:
                journal.add(key, outcome.row)

    runs = _table(cells, rows, measures)
    if len(errors := runs["error"][runs["error"] != ""]):
        warn(f"{len(errors):,} of {len(runs):,} runs failed; see the result's failures. {errors.iloc[0]}")
    members = {key: pools[key[0]].labels.columns[each.members].tolist() for key, each in draws.items()}
    return Benchmark(runs, {name: each.is_distance for name, each in measures.items()}, members, seed)


def _sizes(sizes: Any) -> list[int]:
    if not (sizes := as_list(sizes)):
        raise ValueError("sizes is empty. Pass the number of members to draw, such as 10 or [10, 20].")
    for size in sizes:
        check_count("Each of sizes", size)
    return list(dict.fromkeys(map(int, sizes)))


def _seed(random_state: Seed, journal: Journal | None) -> int:
    if random_state is None and journal and journal.settings:
        return journal.settings["random_state"]
    rng = as_generator(random_state)
    return int(random_state) if isinstance(random_state, Integral) else draw_seed(rng)


def _perform(cell: _Cell, measures: dict[str, Measure], shuffle: bool) -> Outcome:
    """One run, planned with its method's other partitioners so that it gets the graph that they get."""
    seeds = range(cell.draw.seed, cell.draw.seed + 1)
    try:
        ensemble, rows = cell.draw.ensemble(shuffle)
        runs = plan([cell.entry], ensemble, None if cell.k is None else [cell.k], seeds, n_jobs=1)
    except Exception as error:
        return Outcome({"error": f"{type(error).__name__}: {error}"})
    (run,) = (run for key, run in runs.items() if key[1] == cell.partitioner)
    outcome = perform(run, ensemble)
    if outcome.labels is not None:
        outcome = outcome._replace(labels=outcome.labels[np.argsort(rows)])
    row = scored(outcome, cell.draw.pool.classes, measures)
    if "error" not in row and any(np.isnan(row[name]) for name in measures):
        row = {"error": "The truth labels none of the samples that these members label."}
    return Outcome(row | {"k": run.k})


def _table(cells: Mapping[Any, _Cell], rows: dict[tuple, dict], measures: Iterable[str]) -> pd.DataFrame:
    table = pd.DataFrame(list(cells), columns=[*DRAW, "method", "partitioner"])
    table["k"] = pd.array([rows[key].get("k", cell.k) for key, cell in cells.items()], dtype="Int64")
    table["seed"] = [cell.draw.seed for cell in cells.values()]
    return table.join(run_scores([rows[key] for key in cells], measures).drop(columns="stability"))
