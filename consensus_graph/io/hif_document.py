"""The records of a file in the Hypergraph Interchange Format, checked as they are parsed."""

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from ..support.arrays import Floats
from ..support.files import FilePath
from ..support.memory import require_memory

Record = dict[str, Any]
# Products of two weights must stay finite.
_TOO_HEAVY = 2.0**500
Weight = Annotated[float, msgspec.Meta(ge=0, lt=_TOO_HEAVY)]
# The memory that parsing takes for each byte of the file.
_BYTES_AS_STRUCTS, _BYTES_AS_DICTS = 8, 16


class Pin(msgspec.Struct, gc=False):
    """An incidence: one node in one edge."""

    edge: int | str
    node: int | str
    weight: Weight = 1.0


class Node(msgspec.Struct, gc=False, rename={"id": "node"}):
    id: int | str
    attrs: Record = {}
    weight: Any = msgspec.UNSET


class Edge(Node, rename={"id": "edge"}):
    id: int | str


class Document(msgspec.Struct, rename="kebab"):
    incidences: Annotated[list[Pin], msgspec.Meta(min_length=1)]
    nodes: list[Node] = []
    edges: list[Edge] = []
    metadata: Record = {}
    network_type: Any = None


def read_document(path: FilePath) -> Document:
    """Parse the whole file, or raise a `ValueError` that names its fault."""
    size, way_out = Path(path).stat().st_size, "Exchange the label table (.csv) instead."
    require_memory(_BYTES_AS_STRUCTS * size, f"Reading {path}", way_out)
    content = Path(path).read_bytes()
    try:
        return msgspec.json.decode(content, type=Document)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        require_memory(_BYTES_AS_DICTS * size, f"Reading {path}", way_out)
    # Python's parser is slower, but takes UTF-16 and the NaN that XGI writes, and keeps any faulty value.
    try:
        parsed = json.loads(content)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is no HIF file, because it is not valid JSON: {error}.") from None
    _refuse_faults(parsed)
    return msgspec.convert(parsed, Document)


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
