"""Recognise data that is not in memory, without importing Dask."""

import sys
from collections.abc import Mapping
from typing import Any


def is_lazy(data: Any) -> bool:
    """Whether it is a Dask collection, or wraps one as xarray does."""
    if not hasattr(type(data), "__dask_graph__"):
        return False
    return "dask" in sys.modules and bool(sys.modules["dask"].is_dask_collection(data))


def holds_chunks(labels: Any) -> bool:
    """Whether a table, or any partition in a dict or list, comes in chunks."""
    if isinstance(labels, Mapping | list | tuple):
        return any(map(is_lazy, labels.values() if isinstance(labels, Mapping) else labels))
    return is_lazy(labels) or hasattr(type(labels), "reduce_blocks")


def refuse_lazy_result(result: object) -> None:
    """Raise for a `LazyResult`, which has levels to `cut` like any result, but no ensemble in memory."""
    if hasattr(type(result), "cut") and not hasattr(result, "ensemble"):
        raise TypeError(
            "This needs all samples in memory, and a LazyResult keeps them in chunks. Use its tables, such "
            "as clusters and agreement, or run consensus on labels.compute(), or on some of its rows."
        )


def refuse_lazy(data: Any) -> None:
    """Raise for a Dask collection, which NumPy would load whole without a word."""
    if is_lazy(data):
        raise TypeError(
            f"This needs its data in memory, but was given a Dask {type(data).__name__}. Only consensus and "
            "ConsensusClustering work chunk by chunk. If it fits in memory, pass its .compute(); if not, "
            "compute some of its rows."
        )
