"""Spell tables as XML or JSON records, a block of rows at a time."""

import json
import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

_ROWS_PER_BLOCK = 100_000

# XML cannot hold control characters at all, so they become their visible symbols, such as ␀.
_XML = {
    **{code: 0x2400 + code for code in range(32)},
    **dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD),
    **{ord(mark): f"&#{ord(mark)};" for mark in "\t\n\r'"},
    ord("&"): "&amp;",
    ord("<"): "&lt;",
    ord(">"): "&gt;",
    ord('"'): "&quot;",
}


class Field(NamedTuple):
    """A column's value between two pieces of text. All three are left out where the value is missing."""

    before: str
    column: str
    after: str = ""


def as_xml(value: Any) -> str:
    """Text that is safe in an XML element or attribute."""
    return str(value).translate(_XML)


def as_json(value: Any) -> str:
    """Strict JSON. What JSON has no type for becomes its text."""
    return json.dumps(value if isinstance(value, str) else _plain(value))


def records(
    table: pd.DataFrame, template: list[str | Field], spell: Callable[[Any], str], between: str = ""
) -> Iterator[str]:
    """Fill in the template for each row. Numbers spell themselves, and `spell` does the rest."""
    parts = [between, *template]
    for start in range(0, len(table), _ROWS_PER_BLOCK):
        block = table.iloc[start : start + _ROWS_PER_BLOCK]
        pieces = [""] * (len(parts) * len(block))
        for position, part in enumerate(parts):
            cells = [part] * len(block) if isinstance(part, str) else _cells(block[part.column], part, spell)
            pieces[position :: len(parts)] = cells
        yield "".join(pieces if start else pieces[1:])


def json_fields(columns: Any) -> list[Field]:
    """Members of a JSON object, to follow one that is always there."""
    return [Field(f", {json.dumps(column)}: ", column) for column in columns]


def integer_lines(indptr: np.ndarray, values: np.ndarray, first: np.ndarray) -> Iterator[str]:
    """A line for each row of a sparse layout: its entry of `first`, then its values."""
    for lead, begin, end in zip(first.tolist(), indptr[:-1].tolist(), indptr[1:].tolist(), strict=True):
        yield " ".join(map(str, [lead, *values[begin:end].tolist()])) + "\n"


def with_text_names(nodes: pd.DataFrame) -> pd.DataFrame:
    """The table with its names as text, since viewers allow one type per attribute."""
    return nodes.assign(**{name: as_texts(nodes[name]) for name in ("name", "partition") if name in nodes})


def as_texts(column: pd.Series) -> pd.Series:
    """Each value as `str` spells it, or None where it is missing."""
    texts = np.array(list(map(str, column.tolist())), dtype=object)
    texts[column.isna().to_numpy()] = None
    return pd.Series(texts, index=column.index, dtype=object)


def _cells(column: pd.Series, field: Field, spell: Callable[[Any], str]) -> list[str]:
    before, _, after = field
    if column.dtype.kind in "iuf":
        codes, distinct = pd.factorize(column)
        texts = [f"{before}{value}{after}" for value in distinct.tolist()]
        return np.array([*texts, ""], dtype=object)[codes].tolist()
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if is_missing else f"{before}{spell(value)}{after}" for value, is_missing in pairs]


def _plain(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list | np.ndarray):
        return [_plain(item) for item in value]
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number or value is None or isinstance(value, str) else str(value)
