"""Parquet files by their footers, and ranges of their rows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from ...io.formats import is_parquet, naming_source, reading_parquet
from ...support.files import FilePath

# Stands for an index of pandas that is a range, and so is stored as no column.
RANGE = "__range_index__"
_UNNAMED = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class File:
    """`types` has the columns in the order of a table, the index first. `borders` part the row groups."""

    path: Path
    types: dict[str, pa.DataType]
    borders: tuple[int, ...]
    index: range | None
    index_name: str | None

    @classmethod
    def open(cls, path: Path) -> File:
        with _reading(path) as file:
            schema, footer = file.schema_arrow, file.metadata
        if len(set(schema.names)) < len(schema.names):
            raise ValueError(f"{path}: Two columns have the same name. Rename one.")
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        stored = [name for name in index if name in schema.names]
        types = {name: schema.field(name).type for name in dict.fromkeys([*stored, *schema.names])}
        sizes = [footer.row_group(at).num_rows for at in range(footer.num_row_groups)]
        borders = tuple(np.cumsum([0, *sizes]).tolist())
        for each in index:
            rows = range(each["start"], each["stop"], each["step"]) if isinstance(each, dict) else None
            if rows is not None and len(rows) == borders[-1]:
                return cls(path.resolve(), types, borders, rows, each["name"])
        return cls(path.resolve(), types, borders, None, None)

    @property
    def n_rows(self) -> int:
        return self.borders[-1]

    def heading(self, column: str) -> str:
        """The name by which the user knows a column; empty for an index without one."""
        if column == RANGE:
            return self.index_name or ""
        return "" if _UNNAMED.fullmatch(column) else column.strip()

    def tables(
        self, columns: list[str], start: int, stop: int, size: int, *, coded: bool = False
    ) -> Iterator[pa.Table]:
        """The rows from `start` to `stop`, exactly `size` at a time until the last.

        With `coded`, text stays in the codes of the file, which is much faster for labels.
        """
        held = None
        for batch in self._batches([name for name in columns if name != RANGE], start, stop, size, coded):
            held = batch if held is None else pa.concat_tables([held, batch])
            while held is not None and len(held) >= (n_rows := min(size, stop - start)):
                table, held = held.slice(0, n_rows), held.slice(n_rows) if len(held) > n_rows else None
                if RANGE in columns:
                    rows = (self.index or range(0))[start : start + n_rows]
                    table = table.append_column(RANGE, pa.array(np.arange(rows.start, rows.stop, rows.step)))
                yield table
                start += n_rows

    def _batches(
        self, columns: list[str], start: int, stop: int, size: int, coded: bool
    ) -> Iterator[pa.Table]:
        first = int(np.searchsorted(self.borders, start, side="right")) - 1
        groups, position = range(first, np.searchsorted(self.borders, stop)), self.borders[first]
        texts = [name for name in columns if coded and self.types[name] in (pa.string(), pa.large_string())]
        with _reading(self.path, texts) as file:
            if file.metadata.num_rows != self.n_rows:
                raise ValueError("It changed while it was read. Run again once it is complete.")
            # A table needs some column to have rows.
            for batch in file.iter_batches(size, groups, columns or [*self.types][:1], use_threads=False):
                low, high = max(start - position, 0), min(stop - position, len(batch))
                position += len(batch)
                if low < high:
                    yield pa.Table.from_batches([batch.slice(low, high - low)])
                if position >= stop:
                    return


def files_in(source: FilePath) -> list[File]:
    """A file, or those in a folder and below, with part 10 after part 9. Hidden ones are left out."""
    path = Path(source).expanduser()
    if not path.is_dir():
        return [File.open(path)]
    shown = (each for each in path.rglob("*") if each.is_file() and not _is_hidden(each.relative_to(path)))
    # A damaged part must be an error, and not be passed over.
    parts = (each for each in shown if each.suffix.lower() == ".parquet" or is_parquet(each))
    if not (paths := sorted(parts, key=natural_order)):
        raise ValueError(f"The folder {source} holds no Parquet file. Name one that does, or the files.")
    return list(map(File.open, paths))


def natural_order(path: FilePath) -> list[str | int]:
    """A key that sorts the numbers in a name by their value."""
    return [int(text) if at % 2 else text for at, text in enumerate(re.split(r"([0-9]+)", str(path)))]


def _is_hidden(path: Path) -> bool:
    return any(part.startswith((".", "_")) for part in path.parts)


@contextmanager
def _reading(path: Path, coded: list[str] | None = None) -> Iterator[parquet.ParquetFile]:
    # With a buffer, even a row group that is larger than memory is read page by page.
    options = {"buffer_size": 2**18, "pre_buffer": False, "read_dictionary": coded}
    with naming_source(str(path)), reading_parquet(), parquet.ParquetFile(path, **options) as file:
        yield file
