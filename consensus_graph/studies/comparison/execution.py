"""Where the runs of a study take place, so that a crash ends one run and not the study."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ...methods import Method
from ...methods.registry import ALL_METHODS
from ...partitioners import PARTITIONERS
from ...partitioners.leiden import Louvain
from ...support.crashes import Crash, surviving_map
from .grid import Entry
from .runs import Outcome


def check_isolation(isolate: bool, n_jobs: int | None) -> None:
    """Refuse to keep the runs in this process and to spread them over several."""
    if not isolate and n_jobs not in (None, 1):
        raise ValueError(f"isolate=False keeps the runs in this process, but n_jobs={n_jobs}. Leave one out.")


def outcomes[Key](
    function: Callable[..., Outcome],
    tasks: Mapping[Key, Any],
    *shared: Any,
    entries: list[Entry],
    n_jobs: int | None,
    isolate: bool,
    progress: str | None,
) -> Iterator[tuple[Key, Outcome]]:
    """Each task's outcome, as they finish. With one job, a worker is started only for code that may crash."""
    needs_worker = isolate and any(_may_crash(each) for entry in entries for each in entry.variants.values())
    for key, outcome in surviving_map(
        function, tasks, *shared, n_jobs=n_jobs if isolate else 1, isolate=needs_worker, progress=progress
    ):
        yield key, Outcome({"error": outcome.reason}) if isinstance(outcome, Crash) else outcome


def _may_crash(method: Method) -> bool:
    """Whether it runs foreign code in the calling process. METIS and leidenalg have a helper of their own."""
    backend = method.backend
    is_safe_backend = backend is None or (
        type(backend) in (*PARTITIONERS.values(), Louvain) and backend.name != "kahypar"
    )
    has_function = callable(getattr(method, "measure", None))
    return type(method) not in ALL_METHODS.values() or has_function or not is_safe_backend
