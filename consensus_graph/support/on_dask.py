"""Map a function on a Dask cluster, so that a lost worker costs time but never hangs the call."""

import pickle
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

CAUSES = "Native code failed, or memory ran out."

_POLL_SECONDS = 0.5
# In units of joblib's wait for a first worker. One that replaces another must first be missed.
_PATIENCE = 3


class Crash(NamedTuple):
    """Stands for the result of a task whose process ended, or that no process could load."""

    reason: str

    def __str__(self) -> str:
        return self.reason


_KILLED = Crash(f"Crash: it ended every Dask worker that ran it. {CAUSES}")


def map_on_cluster(
    backend: Any, function: Callable[..., Any], tasks: list[Any], shared: tuple[Any, ...]
) -> Generator[tuple[int, Any]]:
    """Each task's position, with `function(task, *shared)` or a `Crash`, as they finish.

    `backend` is joblib's for Dask. Its own way to submit waits for ever for a task that kills workers, and
    scatters the shared data, which is then lost with its worker.
    """
    import cloudpickle

    # As bytes, the user's code is opened by the workers alone, where a failure has a clear cause.
    data = cloudpickle.dumps(shared)
    left = {position: cloudpickle.dumps((function, task)) for position, task in enumerate(tasks)}
    suspect = None
    with backend.retrieval_context():
        while left:
            calls, suspect = left.copy() if suspect is None else {suspect: left[suspect]}, None
            with closing(_attempt(backend, calls, data)) as outcomes:
                for position, outcome in outcomes:
                    # Dask blames every task that a dying worker held, so this one is tried again, alone.
                    if outcome is _KILLED and len(calls) > 1:
                        suspect = position
                        break
                    del left[position]
                    yield position, outcome


@contextmanager
def large_graphs() -> Iterator[None]:
    """Dask advises to scatter large data. But only what is in the graph outlives its worker."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


def _attempt(backend: Any, calls: dict[int, bytes], data: bytes) -> Generator[tuple[int, Any]]:
    client, options = backend.client, {"pure": False, **backend.submit_kwargs}
    with large_graphs():
        shared = client.submit(_opened, data, **options)
        arguments = list(calls.values()), [shared] * len(calls)
        pending = dict(zip(client.map(_call, *arguments, **options), calls, strict=True))
    try:
        yield from _as_finished(client, pending, _PATIENCE * backend.wait_for_workers_timeout or None)
    finally:
        client.cancel([shared, *pending])


def _as_finished(client: Any, pending: dict[Any, int], patience: float | None) -> Iterator[tuple[int, Any]]:
    """Take each future out of `pending` as it ends, or once there has been no worker for too long."""
    from distributed import KilledWorker, wait

    last_seen = time.monotonic()
    while pending:
        try:
            done = wait(list(pending), _POLL_SECONDS, return_when="FIRST_COMPLETED").done
        except TimeoutError:
            done = ()
        if done or client.nthreads():
            last_seen = time.monotonic()
        elif patience and time.monotonic() - last_seen > patience:
            yield from _deserted(client, pending, patience)
            return
        for future in done:
            try:
                # The worker may be lost between finishing a task and handing over its result.
                outcome = future.result(patience)
            except KilledWorker:
                outcome = _KILLED
            except TimeoutError:
                if future.status == "error":
                    raise
                if future.status != "finished":
                    break
                outcome = future.result()  # It is not lost, only slow to arrive.
            yield pending.pop(future), outcome


def _deserted(client: Any, pending: dict[Any, int], seconds: float) -> Iterator[tuple[int, Crash]]:
    """With no worker left, the tasks that saw the most of them die come first."""
    keys = [future.key for future in pending]
    deaths = client.run_on_scheduler(
        lambda dask_scheduler: [dask_scheduler.tasks[key].suspicious for key in keys]
    )
    waited = (
        f"The Dask cluster has had no workers for {seconds:g} seconds. If they take longer to start, raise "
        "wait_for_workers_timeout in joblib.parallel_config."
    )
    if not any(deaths):
        raise TimeoutError(waited)
    for n_deaths, position in sorted(zip(deaths, pending.values(), strict=True), key=lambda pair: -pair[0]):
        cause = (
            f"{n_deaths} of the workers died while they held it. {CAUSES}" if n_deaths else "it never ran."
        )
        yield position, Crash(f"Crash: {cause} {waited}")


def _opened(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except (ImportError, AttributeError) as error:
        raise ImportError(
            f"A Dask worker cannot load what it was sent: {error}. Install that module on every worker, "
            "in the same version, or send it with client.upload_file."
        ) from error


def _call(call: bytes, shared: tuple[Any, ...]) -> Any:
    try:
        function, task = _opened(call)
    except ImportError as error:
        return Crash(f"ImportError: {error}")
    return function(task, *shared)
