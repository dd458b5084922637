"""Map a function over tasks of which some may take their process down."""

import multiprocessing
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from functools import partial
from pickle import PicklingError
from typing import Any

from .on_dask import CAUSES, Crash
from .parallel import as_task, count_workers, stream, with_progress

_ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# A worker cannot tell that its program was killed, so it leaves once it has been idle for this long.
_IDLE_SECONDS = 30


def surviving_map[T, Key](
    function: Callable[..., T],
    tasks: Mapping[Key, Any],
    *shared: Any,
    n_jobs: int | None,
    isolate: bool,
    progress: str | None,
) -> Iterator[tuple[Key, T | Crash]]:
    """Yield each key with `function(task, *shared)` or a `Crash`, as the tasks finish.

    A single job runs in this process, which nothing can protect, unless `isolate` is set. Of joblib's
    backends, the default one and Dask report a crash.
    """
    results = _results(partial(_keyed, function), dict(tasks), shared, n_jobs, isolate)
    return with_progress(results, len(tasks), progress)


def _keyed[T, Key](function: Callable[..., T], item: tuple[Key, Any], *shared: Any) -> tuple[Key, T]:
    return item[0], function(item[1], *shared)


def _results(
    function: Callable[..., Any], left: dict[Any, Any], shared: tuple, n_jobs: int | None, isolate: bool
) -> Iterator[Any]:
    from joblib.externals.loky.process_executor import TerminatedWorkerError

    n_workers = count_workers(n_jobs)
    can_start_workers = not (multiprocessing.current_process().daemon or getattr(sys, "frozen", False))
    if n_workers > 1 or not (isolate and can_start_workers):
        # A crash breaks the whole of joblib's pool, which cannot say whose fault it was.
        with suppress(TerminatedWorkerError):
            options: dict[str, Any] = {"in_order": False, "on_crash": lambda item, crash: (item[0], crash)}
            for key, result in stream(function, list(left.items()), *shared, n_jobs=n_jobs, **options):
                del left[key]
                yield key, result
    yield from _each_in_own_pool(as_task(function), list(left.items()), shared, n_workers)


def _each_in_own_pool(
    function: Callable[..., Any], items: list[tuple[Any, Any]], shared: tuple, n_workers: int
) -> Iterator[Any]:
    """Pools of one worker, so that a crash has one culprit. They are not kept: the user's code may change."""
    from joblib.externals.loky.process_executor import ProcessPoolExecutor, TerminatedWorkerError

    new_pool = partial(ProcessPoolExecutor, 1, timeout=_IDLE_SECONDS, env=_ONE_CORE)
    pools: dict[int, Any] = {}
    running: dict[Future, tuple[int, tuple[Any, Any]]] = {}
    waiting, free = items[::-1], list(range(n_workers))
    try:
        while waiting or running:
            while waiting and free:
                slot, item = free.pop(), waiting.pop()
                pools[slot] = pools.get(slot) or new_pool()
                running[pools[slot].submit(function, item, *shared)] = slot, item
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (slot, item), error = running.pop(future), future.exception()
                free.append(slot)
                if isinstance(error, BrokenExecutor):
                    pools.pop(slot).shutdown(kill_workers=True)
                if isinstance(error, TerminatedWorkerError):
                    yield item[0], Crash(_reason(error))
                elif isinstance(error, PicklingError | BrokenExecutor):  # The task cannot be sent.
                    yield function(item, *shared)
                else:
                    yield future.result()
    finally:
        for pool in pools.values():
            pool.shutdown(kill_workers=bool(running))


def _reason(error: BaseException) -> str:
    status = re.search(r"exit codes of the workers are \{(.+?)\}", str(error))
    return f"Crash: the run's process ended{f' with {status[1]}' if status else ''}. {CAUSES}"
