"""Refuse an allocation that would not fit, before making it."""

from pathlib import Path

_ALWAYS_FITS = 2**27


class TooLargeError(MemoryError, ValueError):
    """The input is past a documented limit. The message names the limit and a way out."""


def available_bytes() -> float:
    """Free memory, within the process's address-space limit and that of its container or job."""
    import proclimits
    import psutil

    process = psutil.Process()
    bounds = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        bounds.append(limit - process.memory_info().vms)
    if (budget := proclimits.get_memory_budget()) is not None:
        # A job that has read a large file twice is full of its cache, which the kernel drops on demand.
        cache = _active_file_cache(proclimits.describe().memory_limit_level)
        bounds += [budget.available + cache, budget.limit - process.memory_info().rss]
    return max(0, min(bounds))


def _active_file_cache(group: str | None) -> int:
    """The part of a cgroup's cache that proclimits counts as used."""
    if group is None:
        return 0
    try:
        counters = dict(map(str.split, Path(group, "memory.stat").read_text().splitlines()))
        return int(counters.get("total_active_file") or counters["active_file"])
    except OSError, KeyError, ValueError:
        return 0


def require_memory(n_bytes: float, what: str, way_out: str) -> None:
    """Raise `TooLargeError` unless `n_bytes` fit in the memory that is free now."""
    if n_bytes > _ALWAYS_FITS and n_bytes > (free := available_bytes()):
        raise TooLargeError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB, and the limit is the {free / 1e9:,.1f} GB of memory "
            "that is free. " + way_out
        )


def require_dense(n_rows: int, n_columns: int, what: str, way_out: str, copies: float = 1) -> None:
    """`require_memory` for a matrix of doubles, of which `copies` are alive at once."""
    require_memory(8.0 * copies * n_rows * n_columns, f"{what} ({n_rows:,} × {n_columns:,})", way_out)
