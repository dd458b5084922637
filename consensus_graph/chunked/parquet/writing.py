"""Write labels as Parquet, part by part, so that nothing is at the target until all is."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ...support.files import atomic_write, check_writable
from ...support.parallel import with_progress
from ..chunks import chained
from .table import ParquetTable, Part

type Columns = Callable[[pd.DataFrame], Mapping[str, np.ndarray]]


def check_target(target: Path, table: ParquetTable, *, is_folder: bool) -> None:
    """Raise unless `target` can be written without harm to anything."""
    for stack in table.stacks:
        if Path(stack.name).is_dir() and target.resolve().is_relative_to(Path(stack.name).resolve()):
            raise ValueError(
                f"{target} is in the input folder, and would be read as a part. Put it elsewhere."
            )
    if not is_folder:
        check_writable(target, [file.path for stack in table.stacks for file in stack.files])
    elif not target.exists():
        check_writable(target)
    elif not target.is_dir() or any(target.iterdir()):
        raise FileExistsError(errno.EEXIST, "It exists, and is no empty folder; name a new one", str(target))


def write_parts(table: ParquetTable, columns: Columns, target: Path, *, is_folder: bool) -> None:
    """Write the ids and `columns(block)` for all rows, as one file or as a folder of parts.

    The workers write the parts into a hidden folder beside the target, so no rows pass through the client
    unless it has to make one file of them.
    """
    with _draft_beside(target) as draft:
        write = partial(_write_part, columns, table.stacks[0].id_type, draft)
        parts = [draft / name for name in table.reduce_chunks(write, chained, "Writing")]
        if not is_folder:
            _join(parts, target, "Joining" if table.progress else None)
            return
        # A lost worker may have left a part of its own, which stays behind.
        (complete := draft / "complete").mkdir()
        for number, part in enumerate(parts):
            part.rename(complete / f"part-{number:0{max(5, len(str(len(parts))))}}.parquet")
        complete.replace(target.resolve())


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    draft = target.resolve().with_name(f".{secrets.token_hex(8)}.part")
    draft.mkdir()
    try:
        yield draft
    finally:
        # Tasks may still be running, and can add nothing once the folder has another name.
        os.replace(draft, gone := draft.with_suffix(".gone"))
        shutil.rmtree(gone, ignore_errors=True)


def _write_part(
    columns: Columns, id_type: pa.DataType, draft: Path, part: Part, start: int, length: int | None
) -> list[str]:
    name = f"{start}-{secrets.token_hex(4)}.part"

    def tables() -> Iterator[pa.Table]:
        for ids, block in zip(part.id_blocks(start), part, strict=True):
            if not draft.is_dir():
                raise ValueError(
                    f"A worker cannot see {draft.parent}. Write to a folder that all workers share."
                )
            yield pa.table({"id": ids.cast(id_type), **columns(block)})

    _write(tables(), draft / name)
    return [name]


def _join(parts: list[Path], target: Path, progress: str | None) -> None:
    def tables() -> Iterator[pa.Table]:
        for part in with_progress(parts, len(parts), progress):
            with parquet.ParquetFile(part) as file:
                yield from map(file.read_row_group, range(file.num_row_groups))
            part.unlink()

    with atomic_write(target) as stream:
        _write(tables(), stream)


def _write(tables: Iterator[pa.Table], where: Any) -> None:
    first = next(tables)
    with parquet.ParquetWriter(where, first.schema, use_dictionary=first.schema.names[1:]) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
