"""How several Parquet files make one table, and which of its columns holds the ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...io.cells import Sheet, listed, typed_column
from ...io.formats import naming_source
from ...io.ids import checked_ids, find_ids, is_row_number
from ...io.options import ReadOptions
from ...metrics import adjusted_rand
from .files import RANGE, File, files_in, natural_order

_HEAD = 20_000
_BATCH = 2**18
_PROBES, _FEWEST_PROBES = 50_000, 20
# Parts of one table have other samples in their first rows, on which two members agree only by chance.
_ALIKE = 0.05


class UnalignedError(ValueError):
    """The files must be joined by id, and do not list their samples in the same order."""


@dataclass(frozen=True)
class Stack:
    """Files with the same columns, one below the other. `ids` is the column of ids, if there is one."""

    name: str
    files: list[File]
    ids: str | None
    columns: list[str]

    @classmethod
    def of(cls, name: str, files: list[File], options: ReadOptions) -> Stack:
        if not (files := [file for file in files if file.n_rows]):
            raise ValueError(f"{name}: There is no table in it: it is empty.")
        for file in files[1:]:
            if odd := set(file.types) ^ set(files[0].types):
                raise ValueError(
                    f"{files[0].path} and {file.path} are parts of one table, but only one has "
                    f"{listed(sorted(odd))}. Give all parts the same columns."
                )
        ranges = [file.index for file in files]
        is_telling = all(ranges) and (
            files[0].index_name or any(rows != range(len(rows or ())) for rows in ranges)
        )
        columns = [RANGE] * bool(is_telling) + [*files[0].types]
        with naming_source(name):
            ids, others = _find_ids(files, columns, options)
        return cls(name, files, ids, [column for column in columns if column not in others])

    @property
    def headings(self) -> list[str]:
        return [self.files[0].heading(column) or str(at) for at, column in enumerate(self.columns, 1)]

    @property
    def ids_count_rows(self) -> bool:
        """Whether the ids are only the index that pandas or Dask gives to a table without any."""
        assert self.ids is not None
        return is_row_number(self.files[0].heading(self.ids), typed_column(self.head(self.ids).to_pandas()))

    @cached_property
    def starts(self) -> list[int]:
        """Where each file begins, and at last the number of rows."""
        return [0, *accumulate(file.n_rows for file in self.files)]

    @property
    def id_type(self) -> pa.DataType:
        """One type for the ids of all files, and for row numbers if there are no ids."""
        if self.ids in (None, RANGE):
            return pa.int64()
        types = {
            getattr(kind, "value_type", kind) for kind in (file.types[self.ids or ""] for file in self.files)
        }
        if len(types) == 1:
            return types.pop()
        return pa.int64() if all(map(pa.types.is_integer, types)) else pa.large_string()

    def head(self, column: str) -> pa.ChunkedArray:
        return _head(self.files[0], [column])[column]

    def id_batches(self) -> Iterator[pa.ChunkedArray]:
        assert self.ids is not None
        for file in self.files:
            yield from (table[self.ids] for table in file.tables([self.ids], 0, file.n_rows, _BATCH))

    @cached_property
    def repeated_id(self) -> object:
        """An id that occurs twice, or None. Files that overlap share the first rows of one of them."""
        if self.ids is None or len(self.files) == 1:
            return None
        size = max(_PROBES // len(self.files), _FEWEST_PROBES)
        heads = (_head(file, [self.ids], size)[self.ids].cast(self.id_type) for file in self.files)
        probes = pa.concat_arrays([head.combine_chunks() for head in heads]).drop_null()
        batches = (batch.cast(self.id_type).combine_chunks() for batch in self.id_batches())
        found = pc.value_counts(pa.concat_arrays([each.filter(pc.is_in(each, probes)) for each in batches]))
        repeated = found.field("values").filter(pc.greater(found.field("counts"), 1))
        return repeated[0].as_py() if len(repeated) else None

    def locate(self, position: int) -> tuple[File, int]:
        """The file that holds a row, and the row's position in it."""
        at = int(np.searchsorted(self.starts, position, side="right")) - 1
        return self.files[at], position - self.starts[at]


def arrange(sources: Sequence[str], options: ReadOptions) -> list[Stack]:
    """The stacks that stand side by side. A folder is one, and so are files that hold other samples."""
    found = [files_in(source) for source in sources]
    filled = [
        (name, files) for name, files in zip(sources, found, strict=True) if any(f.n_rows for f in files)
    ]
    if len(filled) > 1 and len({frozenset(file.types) for _, files in filled for file in files}) == 1:
        # A shell puts part 10 before part 2.
        is_globbed = list(sources) == sorted(sources)
        ordered = sorted(filled, key=lambda pair: natural_order(pair[0])) if is_globbed else filled
        if _are_parts(*(Stack.of(name, files, options) for name, files in ordered[:2])):
            whole = Stack.of(f"{len(sources)} files", [*chain(*(files for _, files in ordered))], options)
            if whole.repeated_id is None:
                return [whole]
    elif len(filled) == 1 and len({frozenset(file.types) for files in found for file in files}) == 1:
        return [Stack.of(*filled[0], options)]
    return [Stack.of(name, files, options) for name, files in zip(sources, found, strict=True)]


def check_aligned(stacks: list[Stack]) -> None:
    """Raise unless all stacks have the same samples in the same order, and each has them once."""
    for stack in stacks:
        if stack.repeated_id is not None:
            raise ValueError(
                f"{stack.name}: The id {stack.repeated_id!r} occurs twice. If its files are runs on the same "
                "samples, name them in place of the folder. Otherwise give each sample its own id."
            )
    for first, other in pairwise(stacks):
        is_aligned = first.starts[-1] == other.starts[-1] and (first.ids is None) == (other.ids is None)
        if not is_aligned or (
            first.ids is not None and not _are_equal(first.id_batches(), other.id_batches())
        ):
            raise UnalignedError(
                f"{first.name} and {other.name} do not list the same samples in the same order, so they can "
                "only be joined in memory. To stream them, give both the same rows, sorted by id."
            )


def _are_parts(first: Stack, second: Stack) -> bool:
    """Whether two tables with the same columns hold other samples, or other runs on the same samples."""
    if first.ids is not None and second.ids is not None:
        some = _as_text(first.head(first.ids))
        if not any(pc.any(pc.is_in(_as_text(batch), some)).as_py() for batch in second.id_batches()):
            return True
        if not first.ids_count_rows:
            return False
    if first.starts[-1] != second.starts[-1]:
        return True
    likeness = [_likeness(first.head(name), second.head(name)) for name in first.columns[:5]]
    if not np.median(likeness) > _ALIKE:
        return True
    if len(first.columns) > 1:
        raise ValueError(
            f"{first.name} and {second.name} have the same columns and no ids, so they could be parts of one "
            "table or runs on the same samples. Name their folder for the first, or give them ids."
        )
    return False


def _likeness(*heads: pa.ChunkedArray) -> float:
    """The adjusted Rand index. A sorted table may begin with a single cluster, which shows nothing."""
    a, b = (typed_column(head[: min(map(len, heads))].to_pandas()).coded[0] for head in heads)
    return adjusted_rand(a, b) if np.ptp(a) and np.ptp(b) else 0.0


def _find_ids(files: list[File], columns: list[str], options: ReadOptions) -> tuple[str | None, list[str]]:
    """The column of ids by the first rows, as the table reader finds it, and all that are no partitions."""
    head = _head(files[0], columns)
    names = list(map(files[0].heading, columns))
    values = [typed_column(head[column].to_pandas(integer_object_nulls=True)) for column in columns]
    sheet = Sheet(names, values, np.arange(len(head)) + 1, "row")
    found = find_ids(sheet, names, options, features=False)
    others = [column for at, column in enumerate(columns) if at in found or not names[at]]
    if not found:
        return None, others
    checked_ids(sheet, found[0], is_guess=not options.get("id_column"))
    ids = columns[found[0]]
    # Dask numbers the rows of each part anew.
    if len(files) > 1 and is_row_number(names[found[0]], values[found[0]]):
        again = pc.is_in(_as_text(_head(files[1], [ids])[ids]), _as_text(head[ids]))
        return None if pc.any(again).as_py() else ids, others
    return ids, others


def _head(file: File, columns: list[str], size: int = _HEAD) -> pa.Table:
    return next(file.tables(columns, 0, min(file.n_rows, size), size))


def _as_text(ids: pa.ChunkedArray) -> pa.Array:
    return ids.cast(pa.large_string()).combine_chunks()


def _are_equal(left: Iterator[pa.ChunkedArray], right: Iterator[pa.ChunkedArray]) -> bool:
    """Whether two equally long streams of ids are the same, however they are cut."""
    held = pa.chunked_array([], pa.int64())
    for batch in left:
        while len(batch):
            held = held if len(held) else next(right)
            pair = [each[: min(len(batch), len(held))] for each in (batch, held)]
            if not (pair[0].equals(pair[1]) or _as_text(pair[0]).equals(_as_text(pair[1]))):
                return False
            batch, held = batch[len(pair[0]) :], held[len(pair[0]) :]
    return True
