"""Compute on whichever Dask scheduler the user has set."""

import uuid
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..support.on_dask import large_graphs
from ..support.parallel import progress_bar
from ..support.threads import count_threads, threads


def compute(
    graph: dict[Hashable, Any], key: Any, steps: list[Hashable], *, n_jobs: int | None, progress: str | None
) -> Any:
    """One key of a graph. A bar titled `progress` counts the `steps`."""
    get, client = _scheduler()
    if client is None:
        with _locally(n_jobs, progress, steps) as options:
            return get(graph, key, **options)
    if progress is None:
        with large_graphs():
            return get(graph, key)
    from distributed import as_completed

    # Holding the steps' own futures would keep their results in the workers' memory.
    name = f"done-{uuid.uuid4().hex}"
    marks = {(name, at): (callable, step) for at, step in enumerate(steps)}
    with large_graphs():
        result, *futures = client.get(graph | marks, [key, *marks], sync=False)
    with progress_bar(progress, len(steps), as_completed(futures)) as finished:
        for future in finished:
            future.result()
    return result.result()


def persist(table: Any, fits: bool, *, n_jobs: int | None, progress: str | None) -> Any:
    """A collection with its chunks kept. A cluster spills to disk, so it keeps even what does not fit."""
    if _scheduler()[1] is not None:
        with large_graphs():
            return table.persist()
    if not fits:
        return table
    with _locally(n_jobs, progress, None) as options:
        return table.persist(**options)


def _scheduler() -> tuple[Any, Any]:
    """The function that computes a graph, and its client if it has one."""
    import dask.threaded
    from dask.base import get_scheduler

    get = get_scheduler() or dask.threaded.get
    return get, getattr(get, "__self__", None)


@contextmanager
def _locally(
    n_jobs: int | None, progress: str | None, steps: list[Hashable] | None
) -> Iterator[dict[str, int]]:
    """The options of a scheduler on this machine, and a bar that counts the `steps`, or else all tasks."""
    from dask.callbacks import Callback

    with ExitStack() as stack:
        stack.enter_context(threads(n_jobs))
        if progress is not None:
            bar, counted = stack.enter_context(progress_bar(progress, 0)), set(steps or ())

            def start(graph: Any, state: dict[str, Any]) -> None:
                counted.update(() if steps else [*state["ready"], *state["waiting"]])
                bar.total = len(counted)

            stack.enter_context(
                Callback(start_state=start, posttask=lambda key, *_: bar.update(key in counted))
            )
        yield {} if n_jobs in (None, -1) else {"num_workers": count_threads()}
