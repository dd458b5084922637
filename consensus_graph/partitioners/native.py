"""The calls into leidenalg and METIS, and the loop that serves them in a helper process.

This file runs as a script, and imports nothing of the package so that it starts quickly. Each
function takes a graph, and returns a function that labels its vertices.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable
from typing import IO, Any

READY = b"consensus_graph helper\n"


def leiden(ends: Any, weights: Any, sizes: Any, n_iterations: int) -> Callable[..., Any]:
    """leidenalg's Leiden, for the objectives that only it has."""
    import igraph
    import leidenalg

    network = igraph.Graph(len(sizes), zip(*(end.tolist() for end in ends), strict=True))
    return lambda objective, seed: (
        leidenalg.find_partition(
            network,
            getattr(leidenalg, objective),
            weights=None if weights is None else weights.tolist(),
            node_sizes=sizes.tolist(),
            n_iterations=n_iterations,
            seed=seed,
        ).membership
    )


def metis(
    n_parts: int, indptr: Any, indices: Any, weights: dict[str, Any], options: dict[str, int]
) -> Callable[..., Any]:
    """METIS, by recursive bisection or not."""
    import pymetis

    edges, settings = pymetis.CSRAdjacency(indptr, indices), pymetis.Options(**options)
    return lambda recursive: (
        pymetis.part_graph(n_parts, edges, recursive=recursive, options=settings, **weights).vertex_part
    )


def send(message: Any, pipe: IO[bytes]) -> None:
    """Write one message, in either direction."""
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """Take a graph, label it until None comes, and take the next. An error or a closed pipe ends it."""
    answers.write(READY)
    answers.flush()
    try:
        while True:
            sys.path[:], name, graph = pickle.load(requests)
            label = globals()[name](*graph)
            send(None, answers)
            while (arguments := pickle.load(requests)) is not None:
                send(label(*arguments), answers)
            del graph, label
            send(None, answers)
    except Exception as error:
        send(error, answers)


if __name__ == "__main__":
    # A signal to the whole job is for the program to answer, and the helper ends when that does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    # Nothing here draws or multiplies matrices, and igraph would load matplotlib.
    sys.modules["matplotlib"] = None  # type: ignore[assignment]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with os.fdopen(os.dup(1), "wb") as private_output:
        os.dup2(2, 1)  # What a library prints must not pass for an answer.
        _serve(sys.stdin.buffer, private_output)
