"""A table as chunks of rows in a Dask graph, and passes over them."""

import uuid
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, batched, chain
from typing import Any

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph
from ..hypergraph.encoding import refuse_measurements
from ..support.advice import either
from ..support.arrays import Floats
from ..support.threads import threads
from .running import compute

# The entries that are worked on at once, whatever the size of a chunk.
BLOCK_ENTRIES = 2**22
_FAN_IN = 8

OR_IN_MEMORY = either(
    ", or pass labels.compute() if that fits in memory.",
    ", or write a .csv file if the table fits in memory.",
)
CHANGED = (
    "The table changed between two passes over it. Every pass must find the same rows in each chunk, so "
    "seed whatever is random in it, or write it to Parquet or Zarr first."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Chunks:
    """The `keys` of the `graph` give the chunks in order, each with all columns.

    A chunk is an array, a data frame, or an iterable of data frames. `lengths` are known after one pass.
    """

    names: pd.Index
    graph: dict[Hashable, Any] = field(repr=False)
    keys: list[Hashable] = field(repr=False)
    lengths: Sequence[int] | None = field(default=None, repr=False)
    n_jobs: int | None = -1
    progress: bool = False

    def reduce_blocks[T](self, step: Callable[[Any, int], T], merge: Callable[[list[T]], T], title: str) -> T:
        """`merge` what `step(block, its first row's position)` gives for all blocks, in their order."""
        return self.reduce_chunks(partial(fold_blocks, step, merge), merge, title)

    def reduce_chunks[T](
        self, task: Callable[[Any, int, int | None], T], merge: Callable[[list[T]], T], title: str
    ) -> T:
        """`merge` what `task(chunk, start, length)` gives. The workers merge, so one result comes back."""
        name, graph = f"{title.lower().replace(' ', '_')}-{uuid.uuid4().hex}", dict(self.graph)
        # As a node of its own, the task is sent once, and can be sent again if its worker is lost.
        graph[f"rule_for_{name}"] = task
        lengths: Sequence[int | None] = self.lengths or [None] * len(self.keys)
        starts = accumulate((length or 0 for length in lengths), initial=0)
        level: list[Hashable] = [(name, at) for at in range(len(self.keys))]
        for key, chunk, start, length in zip(level, self.keys, starts, lengths, strict=False):
            graph[key] = (on_one_core, f"rule_for_{name}", chunk, start, length)
        steps = level
        while len(level) > 1:
            groups = list(map(list, batched(level, _FAN_IN, strict=False)))
            level = [(f"merge_{name}", len(groups), at) for at in range(len(groups))]
            graph.update((key, (on_one_core, merge, group)) for key, group in zip(level, groups, strict=True))
        return compute(graph, level[0], steps, n_jobs=self.n_jobs, progress=title if self.progress else None)

    def read_labels(self, values: pd.Index, count: np.ndarray, column: int) -> pd.Categorical:
        """The labels that a column's distinct values stand for."""
        refuse_measurements(values, int(count.sum()), self.names[column])
        return pd.Categorical.from_codes(np.arange(len(values)), values)

    def screen(self, drawn: Hypergraph) -> None:
        """Raise if some rows of the table show that it is no ensemble."""

    def lazily(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> dict[str, Any]:
        """Each field of the records that `function(block)` gives, as a collection like the input."""
        raise NotImplementedError

    def as_frame(self, function: Callable[[Any], np.ndarray], dtype: np.dtype) -> Any:
        """The same as one Dask data frame."""
        raise NotImplementedError


def blocks_of(chunk: Any) -> Iterator[Any]:
    """A chunk in blocks of rows. One without rows is one empty block."""
    if not hasattr(chunk, "shape"):
        yield from chunk
        return
    rows, size = getattr(chunk, "iloc", chunk), block_rows(chunk.shape[1])
    n_blocks = max(1, -(-len(chunk) // size))
    for block in range(n_blocks):
        yield rows[len(chunk) * block // n_blocks : len(chunk) * (block + 1) // n_blocks]


def block_rows(n_columns: int) -> int:
    """The most rows in a block. Narrow ones have no more, since each row also costs a few numbers."""
    return max(64, BLOCK_ENTRIES // max(16, n_columns))


def fold_blocks[T](
    step: Callable[[Any, int], T], merge: Callable[[list[T]], T], chunk: Any, start: int, length: int | None
) -> T:
    """One chunk's part of `reduce_blocks`."""
    parts: list[T] = []
    position = start
    for block in blocks_of(chunk):
        parts = [merge(parts)] if len(parts) == _FAN_IN else parts
        parts.append(step(block, position))
        position += len(block)
    if length is not None and position - start != length:
        raise ValueError(CHANGED)
    return merge(parts) if len(parts) > 1 else parts[0]


def luck(seed: int, start: int, n_rows: int) -> Floats:
    """A uniform number for each row. It has its own place in one stream, whichever chunk it falls in."""
    return np.random.Generator(np.random.PCG64(seed).advance(start)).random(n_rows)


def on_one_core[T](function: Callable[..., T], *arguments: Any) -> T:
    """Dask keeps the cores busy, so a task starts no threads."""
    with threads(1):
        return function(*arguments)


def chained[T](parts: list[list[T]]) -> list[T]:
    """Some lists as one."""
    return list(chain.from_iterable(parts))


def added(parts: list[Any]) -> Any:
    """The sum of some tables, or of each field of some tuples of tables."""
    if isinstance(parts[0], tuple):
        return tuple(added(list(tables)) for tables in zip(*parts, strict=True))
    return sum(parts[1:], parts[0])
