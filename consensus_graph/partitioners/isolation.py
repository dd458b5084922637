"""Call the libraries that take over process-wide state in a helper process.

igraph is seeded only by replacing its one generator, which cannot be read and so cannot be put back.
METIS reseeds C's generator, and takes SIGTERM for its own error signal. multiprocessing and loky will
not do, since the workers of a pool or of Dask may not start their processes.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..support.advice import either
from . import native

_idle: list[_Helper] = []
_LOCK = threading.Lock()


@contextmanager
def isolated(function: Callable[..., Any], *graph: Any) -> Iterator[Callable[..., Any]]:
    """What `function(*graph)` returns, for a function of `native`. Helpers are kept for later calls."""
    if not (Path(sys.executable or "").name.lower().startswith("python") and Path(native.__file__).is_file()):
        with _LOCK:  # A frozen or embedding program has no interpreter to start.
            yield function(*graph)
        return
    helper = _take_helper()
    try:
        helper.ask((list(map(os.path.abspath, sys.path)), function.__name__, graph))
        yield lambda *arguments: helper.ask(arguments)
        helper.ask(None)
    except BaseException:
        helper.stop()
        raise
    _idle.append(helper)


class _Helper:
    """A process that runs `native`, and serves one caller at a time."""

    process: Any

    def __init__(self) -> None:
        pipe, command = subprocess.PIPE, [sys.executable, "-P", native.__file__]
        # It outlives the call, so it holds on to neither the working folder nor standard error.
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=os.sep
        )
        self._skip_greetings()

    def _skip_greetings(self) -> None:
        """A site's start-up files may print before the helper is ready."""
        for line in self.process.stdout:
            if line.endswith(native.READY):
                break

    def ask(self, request: Any) -> Any:
        try:
            native.send(request, self.process.stdin)
            answer = pickle.load(self.process.stdout)
        except BrokenPipeError, EOFError, pickle.UnpicklingError:
            raise RuntimeError(
                f"The partitioner's process ended with status {self.process.wait()}. "
                + either("If it ran out of memory, lower max_edges; otherwise use", "Use")
                + " another partitioner, such as 'spectral'."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        with suppress(BrokenPipeError), self.process:
            self.process.kill()
        self.process.wait()


def _take_helper() -> _Helper:
    with suppress(IndexError):
        # After a fork the parent's helpers are no children of this process, so they count as ended.
        while (helper := _idle.pop()).process.poll() is not None:
            helper.stop()
        return helper
    return _Helper()


@atexit.register
def _stop_helpers() -> None:
    while _idle:
        _idle.pop().stop()
