"""Run a kernel over blocks of rows, in threads.

The blocks depend on the size of the work alone, so the number of threads never changes a sum.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from numbers import Integral

import numpy as np

from .advice import option
from .arrays import Floats
from .blas import one_blas_thread

_STEPS_PER_BLOCK = 1_000_000
_n_jobs: ContextVar[int | None] = ContextVar("n_jobs", default=None)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[None]:
    """Let the kernels called inside use `n_jobs` threads, counted as joblib does."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(
            option("n_jobs", n_jobs) + " is no number of workers. Pass 1 or more, or -1 for all cores."
        )
    token = _n_jobs.set(n_jobs)
    try:
        with one_blas_thread():
            yield
    finally:
        _n_jobs.reset(token)


def count_threads() -> int:
    """The threads that the current `threads` allows."""
    import joblib

    if (n_jobs := _n_jobs.get()) == 1:
        return 1
    n_cores = joblib.cpu_count()
    if n_jobs is None:
        n_jobs = joblib.parallel.get_active_backend()[1] or 1
    return min(n_jobs, n_cores) if n_jobs > 0 else max(1, n_cores + 1 + n_jobs)


def over_blocks[T](task: Callable[[int, int], T], n_rows: int, steps: float, output_size: int = 0) -> list[T]:
    """Call `task(start, stop)` on blocks of rows that take `steps` inner steps in all.

    Where each block returns a table of `output_size` entries, there are few enough blocks that
    those tables cost little beside the work.
    """
    most = 16 if output_size else 256
    n_blocks = int(min(steps / max(_STEPS_PER_BLOCK, 20 * output_size), n_rows, most))
    if n_blocks < 2:
        return [task(0, n_rows)]
    n_blocks = 1 << (n_blocks.bit_length() - 1)
    bounds = [n_rows * block // n_blocks for block in range(n_blocks + 1)]
    n_threads = count_threads()
    if n_threads == 1:
        return list(map(task, bounds[:-1], bounds[1:], strict=True))
    # A pool per call survives a fork, and Ctrl-C cancels the blocks that have not begun.
    with ThreadPoolExecutor(n_threads) as pool:
        return list(pool.map(task, bounds, bounds[1:]))


def summed_over_blocks(
    add_up: Callable[[Floats, int, int], None], n_rows: int, steps: float, shape: tuple[int, int]
) -> Floats:
    """The sum of what `add_up(table, start, stop)` adds to a table of zeros for each block."""

    def task(start: int, stop: int) -> Floats:
        table = np.zeros(shape)
        add_up(table, start, stop)
        return table

    return reduce(np.add, over_blocks(task, n_rows, steps, shape[0] * shape[1]))
