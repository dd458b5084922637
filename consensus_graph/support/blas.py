"""Hold BLAS to one thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


class _BlasLimit:
    """BLAS has one setting for the whole process, so the first user sets it and the last restores it."""

    def __init__(self) -> None:
        self.lock, self.n_users = threading.Lock(), 0
        self.limiter: Any = None


_blas_limit = _BlasLimit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_blas_limit.__init__)  # type: ignore[misc]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Run linear algebra on one thread, so that its rounding is the same on every worker.

    The matrices here are small, and on a busy machine BLAS threads that wait for each other make
    them many times slower.
    """
    with _blas_limit.lock:
        if _blas_limit.n_users == 0:
            _blas_limit.limiter = _blas_libraries().limit(limits=1)
        _blas_limit.n_users += 1
    try:
        yield
    finally:
        with _blas_limit.lock:
            _blas_limit.n_users -= 1
            if _blas_limit.n_users == 0:
                _blas_limit.limiter.restore_original_limits()


@cache
def _blas_libraries() -> Any:
    import scipy.linalg  # noqa: F401  SciPy brings a BLAS of its own, which must be loaded to be found.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
