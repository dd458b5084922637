"""``combine`` from Parquet to Parquet, which never holds the table in memory."""

from __future__ import annotations

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consensus_graph as cg

from ..support.advice import message_of
from ..support.checks import require_module
from ..support.memory import require_memory
from .inputs import Inputs
from .messages import say
from .outputs import CONFIDENCE_DECIMALS, best_levels, names_parquet, say_consensus

if TYPE_CHECKING:
    import numpy as np

_STREAMED_OPTIONS = {"columns", "truth", "id_column", "missing"}
_BYTES_PER_LABEL = 20
_HOW = "FILES that are Parquet, an output such as -o labels.parquet, and no --network, --long or --transpose"


def is_streamed(inputs: Inputs, scheduler: str | None, is_folder: bool) -> bool:
    """Whether to stream. If not, raise for what only streaming can do."""
    from ..io.streaming.files import is_parquet

    are_parquet = bool(inputs.files) and all(name != "-" and is_parquet(name) for name in inputs.files)
    is_plain = inputs.network is None and inputs.given <= _STREAMED_OPTIONS
    if are_parquet and is_plain and (is_folder or names_parquet(inputs.output)):
        return True
    _refuse_without_streaming(inputs, scheduler, is_folder, f"It takes {_HOW}.")
    return False


def stream(inputs: Inputs, scheduler: str | None, is_folder: bool, levels: int | None, settings: Any) -> bool:
    """Combine and write. Returns false, with nothing done, if the files can only be joined in memory."""
    from ..io.streaming.layout import UnalignedError
    from ..io.streaming.table import ParquetTable
    from ..io.streaming.writing import check_target, write_parts

    assert inputs.output is not None
    require_module("dask", "Streaming Parquet", "dask")
    try:
        table = ParquetTable.open(inputs.files, inputs.options, progress=True)  # type: ignore[arg-type]
    except UnalignedError as error:
        _refuse_without_streaming(inputs, scheduler, is_folder, message_of(error))
        return False
    table = replace(table, n_jobs=settings["n_jobs"])
    check_target(inputs.output, table, is_folder=is_folder)
    say(table.summary)
    with _ending_tidily(), _connected(scheduler):
        result: Any = cg.consensus(table, partition_weight=table.weights, **settings)
        counts = best_levels(result, levels)
        cuts = {f"level_{k}": result.cut(k).labeller for k in counts}
        write_parts(table, partial(_columns, result.labeller, cuts), inputs.output, is_folder=is_folder)
        say_consensus(result, levels, f"by {result.method}")
        if not table.weights.all():
            truth = int(table.weights.argmin())
            ari, nmi = (result.against(measure).iloc[truth] for measure in ("adjusted_rand", "nmi"))
            say(f"Against {table.names[truth]!r}: ARI {ari:.3f}, NMI {nmi:.3f}.")
    return True


def _columns(labeller: Any, levels: dict[str, Any], block: Any) -> dict[str, np.ndarray]:
    rows = labeller.placement.vocabulary.read(block)
    own = labeller.records(rows)
    cuts = {name: (own if each is labeller else each.records(rows))["label"] for name, each in levels.items()}
    return {"label": own["label"], "confidence": own["confidence"].round(CONFIDENCE_DECIMALS), **cuts}


def _refuse_without_streaming(inputs: Inputs, scheduler: str | None, is_folder: bool, why_not: str) -> None:
    from ..io.streaming.files import files_in, is_parquet

    reasons = {
        "--scheduler": scheduler is not None,
        "Writing to a folder": is_folder,
        **{f"{name}: Reading a folder": Path(name).is_dir() for name in inputs.files},
    }
    for what in (what for what, applies in reasons.items() if applies):
        raise ValueError(f"{what} needs streaming. " + why_not)
    files = [file for name in inputs.files if name != "-" and is_parquet(name) for file in files_in(name)]
    n_bytes = _BYTES_PER_LABEL * sum(file.n_rows * len(file.types) for file in files)
    require_memory(n_bytes, "Reading the table whole", "Streaming needs little. " + why_not)


@contextmanager
def _connected(scheduler: str | None) -> Iterator[None]:
    if scheduler is None:
        yield
        return
    distributed = require_module("distributed", "--scheduler", "dask")
    with distributed.Client(scheduler) as client:
        if not client.nthreads():
            say(f"Waiting for a worker to join {scheduler}.")
        try:
            yield
        except distributed.KilledWorker as error:
            raise MemoryError(
                f"One part of the table ended {error.allowed_failures + 1} workers, the last at "
                f"{error.last_worker.address}. See its log, and give the workers more memory."
            ) from None


@contextmanager
def _ending_tidily() -> Iterator[None]:
    """A job queue ends a run with SIGTERM, which would leave the draft behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Stream Parquet on this Dask cluster.  [default: this machine]"
)
