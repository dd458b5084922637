"""The one place where numba's options are set."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, cast

import numba

from .code_cache import KernelCache

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the GIL, and keep the machine code on disk if possible.

    Each way of making an array is compiled too, so kernels that every call needs leave that to their callers.
    """
    compiled: Any = numba.njit(**_OPTIONS)(function)
    compiled.compile = _without_collections()(compiled.compile)
    with suppress(RuntimeError, OSError):  # No folder can be written, or the sources cannot be read.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """For a step of a hot loop, where a call would count references to all its arrays."""
    return cast(Function, numba.njit(inline="always")(function))


@contextmanager
def _without_collections() -> Iterator[None]:
    """The compiler makes millions of objects, among which Python would keep looking for cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
