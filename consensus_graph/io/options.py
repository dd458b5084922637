"""The options of the table readers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from ..support.advice import option

_FOR_SOME_FORMATS = {
    "sheet": "workbooks",
    "delimiter": "text",
    "encoding": "text that is not yet decoded",
    **dict.fromkeys(["header", "id_column", "long"], "tables that can have names"),
}


class ReadOptions(TypedDict, total=False):
    """How to read a table. `read_table` describes each option."""

    columns: str | Sequence[str] | None
    truth: str | None
    id_column: str | Literal[False] | None
    header: bool | None
    transpose: bool
    long: Sequence[str] | None
    missing: Hashable | Iterable[Hashable] | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    sheet: str | None


def check_options(options: ReadOptions, *, features: bool) -> None:
    """Refuse options that are unknown, malformed or without effect."""
    known, long = list(ReadOptions.__annotations__), options.get("long")
    if unknown := [name for name in options if name not in known]:
        raise TypeError(f"There is no reading option {unknown[0]!r}. The options are {', '.join(known)}.")
    if not isinstance(options.get("header"), bool | None):
        raise TypeError(f"header must be True, False or None, not {options['header']!r}.")
    for name in ("truth", "id_column", "sheet"):
        if not isinstance(value := options.get(name), str | None) and value is not False:
            raise TypeError(f"{name} must be a name, given as a string, not {value!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {options['decimal']!r}.")
    if options.get("decimal") and not features:
        raise ValueError(
            "Labels stay as typed, so " + option("decimal") + " has no effect on them. Leave it out."
        )
    if long is not None and (isinstance(long, str) or not len(long) == len(set(long)) == 3):
        raise ValueError(
            option("long") + f" takes three column names: sample, partition and label. It got {long!r}."
        )
    if long is not None and options.get("id_column") is not None:
        raise ValueError(
            "The first name in "
            + option("long")
            + " is that of the ids. Leave out "
            + option("id_column")
            + "."
        )


def refuse_unused(options: Mapping[str, Any], used: set[str]) -> None:
    """Refuse an option that is for other formats than those which were read."""
    for name, formats in _FOR_SOME_FORMATS.items():
        if options.get(name) and name not in used:
            raise ValueError(
                option(name) + f" is only for {formats}, so it would have no effect. Leave it out."
            )
