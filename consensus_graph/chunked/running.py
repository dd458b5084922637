"""Compute a graph on whichever Dask scheduler the user has set."""

import uuid
from collections.abc import Hashable
from typing import Any

from ..support.on_dask import large_graphs
from ..support.parallel import progress_bar
from ..support.threads import count_threads, threads


def compute(
    graph: dict[Hashable, Any],
    key: Any,
    steps: list[Hashable],
    *,
    n_jobs: int | None,
    progress: str | None,
) -> Any:
    """One key of a graph, on the current Dask scheduler. A bar titled `progress` counts the `steps`."""
    import dask.threaded
    from dask.base import get_scheduler
    from dask.callbacks import Callback

    get = get_scheduler() or dask.threaded.get
    client = getattr(get, "__self__", None)
    with threads(n_jobs), large_graphs():
        is_limited = client is None and n_jobs not in (None, -1)
        options = {"num_workers": count_threads()} if is_limited else {}
        if progress is None:
            return get(graph, key, **options)
        with progress_bar(progress, len(steps)) as bar:
            if client is None:
                counted = set(steps)
                with Callback(posttask=lambda done, *_: bar.update(done in counted)):
                    return get(graph, key, **options)
            from distributed import as_completed

            # Holding the steps' own futures would keep their results in the workers' memory.
            marks = {(f"done-{uuid.uuid4().hex}", 0): (callable, step) for step in steps}
            result, *futures = client.get(graph | marks, [key, *marks], sync=False)
            for future in as_completed(futures):
                future.result()
                bar.update()
            return result.result()
