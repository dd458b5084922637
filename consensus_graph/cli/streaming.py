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

    from ..chunked.parquet.table import ParquetTable

_STREAMED_OPTIONS = {"columns", "truth", "id_column", "missing"}
_BYTES_PER_LABEL = 20
_HOW = "FILES that are Parquet, an output such as -o labels.parquet, and no --network, --long or --transpose"


def table_to_stream(
    inputs: Inputs, output: Path | None, scheduler: str | None, is_folder: bool
) -> ParquetTable | None:
    """The table, or None if it is to be read whole. Raises if that cannot be done, and nor can streaming."""
    from ..io.formats import is_parquet

    files, why_not = [name for name in inputs.files if name != "-" and is_parquet(name)], f"It takes {_HOW}."
    is_plain = inputs.network is None and inputs.given <= _STREAMED_OPTIONS
    if files and len(files) == len(inputs.files) and is_plain and (is_folder or names_parquet(output)):
        from ..chunked.parquet.layout import UnalignedError
        from ..chunked.parquet.table import ParquetTable

        require_module("dask", "Streaming Parquet", "dask")
        try:
            return ParquetTable.open(files, inputs.options, progress=True)  # type: ignore[arg-type]
        except UnalignedError as error:
            why_not = message_of(error)
    _check_reading_whole(files, scheduler, is_folder, why_not)
    return None


def stream(
    table: ParquetTable,
    output: Path | None,
    scheduler: str | None,
    is_folder: bool,
    levels: int | None,
    settings: Any,
) -> None:
    """Combine the table, and write the result part by part."""
    from ..chunked.parquet.writing import check_target, write_parts

    assert output is not None
    table = replace(table, n_jobs=settings["n_jobs"])
    check_target(output, table, is_folder=is_folder)
    say(table.summary)
    with _ending_tidily(), _connected(scheduler):
        result: Any = cg.consensus(table, partition_weight=table.weights, **settings)
        counts = best_levels(result, levels)
        cuts = {f"level_{k}": result.cut(k).labeller for k in counts}
        write_parts(table, partial(_columns, result.labeller, cuts), output, is_folder=is_folder)
        say_consensus(result, levels, f"by {result.method}")
        if not table.weights.all():
            truth = int(table.weights.argmin())
            ari, nmi = (result.against(measure).iloc[truth] for measure in ("adjusted_rand", "nmi"))
            say(f"Against {table.names[truth]!r}: ARI {ari:.3f}, NMI {nmi:.3f}.")


def _columns(labeller: Any, levels: dict[str, Any], block: Any) -> dict[str, np.ndarray]:
    rows = labeller.placement.vocabulary.read(block)
    own = labeller.records(rows)
    cuts = {name: (own if each is labeller else each.records(rows))["label"] for name, each in levels.items()}
    return {"label": own["label"], "confidence": own["confidence"].round(CONFIDENCE_DECIMALS), **cuts}


def _check_reading_whole(files: list[str], scheduler: str | None, is_folder: bool, why_not: str) -> None:
    """Raise for what only streaming can do. `files` are those that are Parquet."""
    reasons = {
        "--scheduler": scheduler is not None,
        "Writing to a folder": is_folder,
        **{f"{name}: Reading a folder": Path(name).is_dir() for name in files},
    }
    for what in filter(reasons.get, reasons):
        raise ValueError(f"{what} needs streaming. " + why_not)
    if files:
        from ..chunked.parquet.files import files_in

        n_labels = sum(file.n_rows * len(file.types) for name in files for file in files_in(name))
        require_memory(
            _BYTES_PER_LABEL * n_labels, "Reading the table whole", "Streaming needs little. " + why_not
        )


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
