"""The records of a file in the Hypergraph Interchange Format, checked as they are parsed."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np

from ..support.arrays import Floats, Ints
from ..support.files import FilePath
from ..support.memory import require_memory

type Record = dict[str, Any]
# Products of two weights must stay finite.
_TOO_HEAVY = 2.0**500
_BLOCK_BYTES = 2**17
_BETWEEN_RECORDS = re.compile(rb"\}\s*(,)\s*\{")
# The memory that parsing takes for each byte of the file.
_BYTES_AS_STRUCTS, _BYTES_AS_DICTS = 8, 16


class Items(NamedTuple):
    """The nodes or the edges in order of first appearance, and which of them each incidence names."""

    ids: list[int | str]
    attrs: list[Record]
    weight: Floats
    of_incidence: Ints


class Document(NamedTuple):
    """`shares` are the weights of the incidences."""

    nodes: Items
    edges: Items
    shares: Floats
    metadata: Record
    is_directed: bool


class _Pin(msgspec.Struct, gc=False):
    edge: int | str
    node: int | str
    weight: Annotated[float, msgspec.Meta(ge=0, lt=_TOO_HEAVY)] = 1.0


class _Node(msgspec.Struct, gc=False, rename={"id": "node"}):
    id: int | str
    attrs: Record = {}
    weight: Any = msgspec.UNSET


class _Edge(_Node, rename={"id": "edge"}):
    id: int | str


class _File[Pins](msgspec.Struct, rename="kebab"):
    incidences: Pins
    nodes: list[_Node] = []
    edges: list[_Edge] = []
    metadata: Record = {}
    network_type: Any = None


_PinList = Annotated[list[_Pin], msgspec.Meta(min_length=1)]


def read_document(path: FilePath) -> Document:
    """Parse the whole file, or raise a `ValueError` that names its fault."""
    size, way_out = Path(path).stat().st_size, "Exchange the label table (.csv) instead."
    require_memory(_BYTES_AS_STRUCTS * size, f"Reading {path}", way_out)
    content = Path(path).read_bytes()
    try:
        file = msgspec.json.decode(content, type=_File[msgspec.Raw])
        return _document(file, _in_blocks(memoryview(file.incidences)))
    except msgspec.DecodeError, UnicodeDecodeError, RecursionError:
        require_memory(_BYTES_AS_DICTS * size, f"Reading {path}", way_out)
    # Python's parser is slower, but takes UTF-16 and the NaN that XGI writes, and keeps any faulty value.
    try:
        parsed = json.loads(content)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is no HIF file, because it is not valid JSON: {error}.") from None
    _refuse_faults(parsed)
    whole = msgspec.convert(parsed, _File[_PinList])
    return _document(whole, [whole.incidences])


def _in_blocks(text: memoryview) -> Iterator[list[_Pin]]:
    """A JSON list, a few thousand records at a time, so that their memory is reused.

    A cut anywhere but between two records leaves a string or a bracket open, and so is a `DecodeError`.
    """
    decode, start, opening = msgspec.json.Decoder(_PinList).decode, 0, b""
    while gap := _BETWEEN_RECORDS.search(text, start + _BLOCK_BYTES):
        yield decode(b"".join([opening, text[start : gap.start(1)], b"]"]))
        start, opening = gap.end(1), b"["
    yield decode(opening + text[start:])


def _document(file: _File[Any], blocks: Iterable[list[_Pin]]) -> Document:
    nodes, edges = _numbering(file.nodes), _numbering(file.edges)
    columns = [
        (
            np.fromiter([nodes[pin.node] for pin in pins], np.int64),
            np.fromiter([edges[pin.edge] for pin in pins], np.int64),
            np.fromiter([pin.weight for pin in pins], float),
        )
        for pins in blocks
    ]
    node, edge, shares = map(np.concatenate, zip(*columns, strict=True))
    items = _items(file.nodes, nodes, node, "One node"), _items(file.edges, edges, edge, "One edge")
    return Document(*items, shares, file.metadata, file.network_type == "directed")


def _numbering(listed: Sequence[_Node]) -> dict[int | str, int]:
    """Numbers for the listed ids. Any other gets the next when it is looked up."""
    ids = dict.fromkeys(item.id for item in listed)
    return defaultdict(count(len(ids)).__next__, zip(ids, count()))


def _items(listed: Sequence[_Node], numbers: dict[int | str, int], of_incidence: Ints, owner: str) -> Items:
    """An id that is listed twice has the attributes of both."""
    attrs: list[Record] = [{}] * len(numbers)
    for item in listed:
        if item.weight is not msgspec.UNSET:
            item.attrs["weight"] = item.weight
        earlier = attrs[number := numbers[item.id]]
        attrs[number] = earlier | item.attrs if earlier else item.attrs
    weight = checked_weights([each.get("weight", 1) for each in attrs], owner)
    return Items(list(numbers), attrs, weight, of_incidence)


def _refuse_faults(parsed: Any) -> None:
    if not isinstance(parsed, dict) or not (incidences := records_in(parsed, "incidences")):
        raise ValueError("A HIF file needs a list of 'incidences', each with an 'edge' and a 'node'.")
    for key in ("node", "edge"):
        listed = records_in(parsed, f"{key}s")
        for record in (*listed, *incidences):
            if type(id := record.get(key)) not in (str, int):
                raise ValueError(f"Each '{key}' must be a string or a whole number, but one is {id!r:.40}.")
        for record in listed:
            record_in(record, "attrs")
    checked_weights([incidence.get("weight", 1) for incidence in incidences], "An incidence")
    record_in(parsed, "metadata")


def records_in(parent: Record, key: str) -> list[Record]:
    """The list of objects under a key, which may be absent."""
    records = parent.get(key, [])
    if not isinstance(records, list) or not set(map(type, records)) <= {dict}:
        raise ValueError(f"In a HIF file, {key!r} must be a list of objects.")
    return records


def record_in(parent: Record, key: str) -> Record:
    """The object under a key, which may be absent."""
    if not isinstance(value := parent.get(key, {}), dict):
        raise ValueError(f"In a HIF file, {key!r} must be an object, not {value!r:.40}.")
    return value


def checked_weights(values: list[Any], owner: str) -> Floats:
    """The values as an array, or an error that begins with `owner`."""

    def is_weight(value: Any) -> bool:
        return type(value) in (int, float) and 0 <= value < _TOO_HEAVY

    # There may be millions of weights, but seldom many different ones.
    if not set(map(type, values)) <= {int, float} or not all(map(is_weight, set(values))):
        odd = next(value for value in values if not is_weight(value))
        raise ValueError(f"{owner} has the weight {odd!r:.40}. Weights are finite numbers from 0.")
    return np.array(values, dtype=float)
