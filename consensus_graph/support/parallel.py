"""Map a function over tasks through joblib, so that one call runs on threads, processes or Dask."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from contextvars import ContextVar
from functools import partial
from typing import Any

from .on_dask import Crash, map_on_cluster
from .threads import threads

QUIET_SECONDS = 2.0
_is_in_task: ContextVar[bool] = ContextVar("is_in_task", default=False)


def parallel_map[T](
    function: Callable[..., T],
    tasks: Iterable[Any],
    *shared: Any,
    n_jobs: int | None = None,
    progress: str | None = None,
    prefer_threads: bool = False,
    on_crash: Callable[[Any, Crash], T] | None = None,
) -> list[T]:
    """`[function(task, *shared) for task in tasks]`, on `n_jobs` workers.

    Draw a seed for each task beforehand, so that the number of workers changes no answer.

    Parameters
    ----------
    *shared
        Arguments of every call. Pass large data here and not in a closure: joblib then sends it once.
    progress : str, optional
        The title of a progress bar, shown on standard error once the work has taken two seconds.
        Maps inside a task show none.
    prefer_threads : bool
        Use threads unless a `joblib.parallel_config` names a backend. For work that releases the GIL.
    on_crash : function of a task and its `Crash`, optional
        Gives the result of a task that no Dask worker can run, or raises. By default a RuntimeError does.

    Examples
    --------
    >>> parallel_map(pow, [1, 2, 3], 2)
    [1, 4, 9]
    """
    tasks = list(tasks)
    with threads(n_jobs):
        results = stream(
            function, tasks, *shared, n_jobs=n_jobs, prefer_threads=prefer_threads, on_crash=on_crash
        )
        return list(with_progress(results, len(tasks), progress))


def stream[T](
    function: Callable[..., T],
    tasks: list[Any],
    *shared: Any,
    n_jobs: int | None,
    prefer_threads: bool = False,
    in_order: bool = True,
    on_crash: Callable[[Any, Crash], T] | None = None,
) -> Iterable[T]:
    """The results of `parallel_map`, each as soon as the backend can give it."""
    import joblib

    if _is_serial(n_jobs):
        return (_run(function, task, *shared) for task in tasks)
    backend = joblib.parallel.get_active_backend()[0]
    if hasattr(backend, "wait_for_workers_timeout"):
        return _on_dask(backend, as_task(function), tasks, shared, in_order, on_crash)
    can_stream = backend.supports_return_generator
    generator = "generator" if in_order else "generator_unordered"
    pool = joblib.Parallel(
        n_jobs, prefer="threads" if prefer_threads else None, return_as=generator if can_stream else "list"
    )
    call = joblib.delayed(as_task(function))
    return pool(call(task, *shared) for task in tasks)


def _on_dask[T](
    backend: Any, function: Callable[..., T], tasks: list[Any], shared: tuple, in_order: bool, on_crash: Any
) -> Iterator[T]:
    early: dict[int, T] = {}
    n_given = 0
    with closing(map_on_cluster(backend, function, tasks, shared)) as outcomes:
        for position, outcome in outcomes:
            if isinstance(outcome, Crash):
                if on_crash is None:
                    raise RuntimeError(f"Task {position + 1} of {len(tasks)} failed. {outcome.reason}")
                outcome = on_crash(tasks[position], outcome)
            early[position if in_order else n_given] = outcome
            while n_given in early:
                yield early.pop(n_given)
                n_given += 1


def count_workers(n_jobs: int | None) -> int:
    """How many tasks `stream` runs at a time."""
    import joblib

    return 1 if _is_serial(n_jobs) else joblib.effective_n_jobs(n_jobs)


def as_task[T](function: Callable[..., T]) -> Callable[..., T]:
    """The function as a worker calls it: on one core, and with the caller's configuration."""
    config = sklearn.get_config() if (sklearn := sys.modules.get("sklearn")) else None
    return partial(_run_configured, config, function)


def with_progress[T](results: Iterable[T], total: int, title: str | None) -> Iterator[T]:
    """The same results, counted in a bar if it has a title."""
    if title is None or _is_in_task.get():
        yield from results
        return
    with progress_bar(title, total, results) as bar:
        yield from bar


def progress_bar(title: str, total: int, items: Iterable[Any] | None = None) -> Any:
    """A bar on standard error, which appears once the work has taken a while."""
    from tqdm import tqdm

    return tqdm(items, title, total, leave=False, delay=QUIET_SECONDS, mininterval=0.5)


def _is_serial(n_jobs: int | None) -> bool:
    return n_jobs == 1 or (n_jobs is None and _is_in_task.get())


def _run_configured[T](config: dict[str, Any] | None, function: Callable[..., T], *args: Any) -> T:
    """scikit-learn keeps its configuration per thread. Its own `Parallel` would load it for every map."""
    if config is None:
        return _run(function, *args)
    from sklearn import config_context

    with config_context(**config):
        return _run(function, *args)


def _run[T](function: Callable[..., T], *args: Any) -> T:
    token = _is_in_task.set(True)
    try:
        with threads(1):
            return function(*args)
    finally:
        _is_in_task.reset(token)
