"""The options of the table readers."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Literal, TypedDict


class ReadOptions(TypedDict, total=False):
    """How to read a table. `read_table` describes each option."""

    columns: str | Sequence[str] | None
    truth: str | None
    id_column: str | Literal[False] | None
    header: bool | None
    transpose: bool
    missing: Hashable | Iterable[Hashable] | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    sheet: str | None
