"""Parquet files as the chunks that `consensus` passes over."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ...hypergraph import Hypergraph
from ...io import values
from ...io.cells import typed_column
from ...io.choosing import choose
from ...io.joining import file_prefixes, joined_names
from ...io.options import ReadOptions
from ...io.summary import description
from ...screening.coded import CodedTable
from ...screening.files import check_labels, refuse_other_columns, refuse_other_rows
from ...support.advice import option
from ..chunks import Chunks, block_rows
from .files import File
from .layout import Stack, arrange, check_aligned

# Small row groups are read together, up to this many entries.
_ENTRIES_PER_PART = 2**24


class Side(NamedTuple):
    """Some `columns` of a file, from the row `start`."""

    file: File
    start: int
    columns: list[str]


@dataclass(frozen=True)
class Part:
    """Rows that lie in one file of each stack. It reads them, a block at a time, whenever it is iterated."""

    sides: list[Side]
    ids: Side | None
    n_rows: int

    def __iter__(self) -> Iterator[pd.DataFrame]:
        for tables in zip(*map(self._tables, self.sides), strict=True):
            pairs = zip(self.sides, tables, strict=True)
            columns = [_as_column(table[name]) for side, table in pairs for name in side.columns]
            yield pd.DataFrame(dict(enumerate(columns)), copy=False)

    def id_blocks(self, start: int) -> Iterator[Any]:
        """The ids of each block, or else its row numbers, counted from `start`."""
        if self.ids is not None:
            return (table[self.ids.columns[0]] for table in self._tables(self.ids))
        borders = [*range(start, start + self.n_rows, self._block_rows), start + self.n_rows]
        return (pa.array(np.arange(*pair)) for pair in pairwise(borders))

    @property
    def _block_rows(self) -> int:
        return block_rows(sum(len(side.columns) for side in self.sides))

    def _tables(self, side: Side) -> Iterator[pa.Table]:
        return side.file.tables(
            side.columns, side.start, side.start + self.n_rows, self._block_rows, coded=side is not self.ids
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class ParquetTable(Chunks):
    """Its columns are the partitions and any `truth`, whose `weights` are 1 and 0."""

    stacks: list[Stack] = field(repr=False)
    options: ReadOptions
    requests: set[str]
    weights: np.ndarray

    @classmethod
    def open(cls, sources: Sequence[str], options: ReadOptions, *, progress: bool) -> ParquetTable:
        """Read footers and first rows. Of files that stand side by side, the ids are read as well."""
        stacks = arrange(sources, options)
        origins, headings = [stack.name for stack in stacks], [stack.headings for stack in stacks]
        choice = choose(headings, file_prefixes(origins), options)
        check_aligned(stacks)
        places = sorted(choice.used + choice.truths[:1])

        def picked(by_stack: list[list[str]]) -> list[list[str]]:
            return [[each[at] for own, at in places if own == side] for side, each in enumerate(by_stack)]

        names, columns = joined_names(picked(headings), origins), picked([stack.columns for stack in stacks])
        parts = [_part(stacks, columns, *rows) for rows in pairwise(_borders(stacks, len(names)))]
        name = f"parquet-{uuid.uuid4().hex}"
        graph: dict[Any, Any] = {(name, at): part for at, part in enumerate(parts)}
        return cls(
            names=pd.Index(names),
            graph=graph,
            keys=list(graph),
            lengths=[part.n_rows for part in parts],
            progress=progress,
            stacks=stacks,
            options=options,
            requests=choice.requests,
            weights=np.array([float(place in choice.used) for place in places]),
        )

    @property
    def summary(self) -> str:
        """One line that says what is going to be read, and how."""
        first, used = self.stacks[0], self.names[self.weights > 0].tolist()
        notes = [f"{len(first.files):,} parts one below the other"] * (len(first.files) > 1)
        notes += [f"joined by {'id' if first.ids else 'row'}"] * (len(self.stacks) > 1)
        notes += [f"ids from column {first.files[0].heading(first.ids) or 1!r}" if first.ids else "no ids"]
        notes += [f"truth from {self.options.get('truth')!r}"] * (not self.weights.all())
        origin = first.name if len(self.stacks) == 1 else f"{len(self.stacks)} tables"
        return "Streaming " + description(first.starts[-1], used, "partition", origin, notes)

    def read_labels(self, found: pd.Index, count: np.ndarray, column: int) -> pd.Categorical:
        if not len(found):
            return pd.Categorical([])
        read = values.to_labels if self.weights[column] else values.to_classes
        return read(typed_column(found), values.missing_markers(self.options.get("missing")))

    def screen(self, drawn: Hypergraph) -> None:
        frame, has_ids = drawn.to_frame(), self.stacks[0].ids is not None
        is_chosen = self.options.get("columns") is not None
        if not (has_ids or is_chosen):
            refuse_other_rows(CodedTable.from_frame(frame), features=False)
        check_labels(frame, {**self.options, **({"id_column": False} if has_ids else {})}, self.requests)
        if not is_chosen:
            refuse_other_columns(frame, self.options)


def _borders(stacks: list[Stack], n_columns: int) -> list[int]:
    """Parts end with every file, and otherwise with a row group of the first stack."""
    ends = {start for stack in stacks for start in stack.starts}
    groups = {
        start + at
        for start, file in zip(stacks[0].starts, stacks[0].files, strict=False)
        for at in file.borders
    }
    borders = [0]
    for position in sorted(ends | groups)[1:]:
        if position in ends or (position - borders[-1]) * n_columns >= _ENTRIES_PER_PART:
            borders.append(position)
    return borders


def _part(stacks: list[Stack], columns: list[list[str]], start: int, stop: int) -> Part:
    sides = [Side(*stack.locate(start), own) for stack, own in zip(stacks, columns, strict=True)]
    ids = None if stacks[0].ids is None else sides[0]._replace(columns=[stacks[0].ids])
    return Part([side for side in sides if side.columns], ids, stop - start)


def _as_column(column: pa.ChunkedArray) -> Any:
    """Numbers as they are. All else is coded by Arrow, which is faster, and keeps large integers exact."""
    if pa.types.is_floating(column.type) or (pa.types.is_integer(column.type) and not column.null_count):
        return column.to_numpy()
    if pa.types.is_nested(column.type):
        raise ValueError(
            f"A column holds values of the type {column.type}. Pick the partitions with "
            + option("columns")
            + "."
        )
    if pa.types.is_null(column.type):
        return np.full(len(column), np.nan)
    return column.dictionary_encode().to_pandas().array
