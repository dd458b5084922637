"""Load an ensemble from the Hypergraph Interchange Format."""

import json
import math
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph import Hypergraph
from ..hypergraph.coercion import as_names
from ..support.advice import either
from ..support.arrays import Floats, Ints
from ..support.files import FilePath
from ..support.memory import require_dense, require_memory

Record = dict[str, Any]
_BYTES_PER_CHARACTER = 14


class _Items(NamedTuple):
    """The nodes or the edges, and which of them each incidence names."""

    ids: list[Any]
    attrs: list[Record]
    weight: Floats
    of_incidence: Ints

    def names(self, attribute: str) -> pd.Index:
        pairs = zip(self.attrs, self.ids, strict=True)
        return as_names(_hashable(attrs.get(attribute, id)) for attrs, id in pairs)


def read_hif(path: FilePath, *, partition: str = "partition") -> Hypergraph:
    """Read a HIF file, whose nodes are the samples and whose edges are the clusters.

    A file from `Hypergraph.write` comes back with its names, weights, soft memberships and provenance.

    Parameters
    ----------
    path : path
    partition : str
        The edge attribute that says which partition a cluster belongs to. If no edge has it, each
        in turn joins the first partition of its weight in which it overlaps no other.
    """
    size = Path(path).stat().st_size
    require_memory(_BYTES_PER_CHARACTER * size, f"Reading {path}", "Exchange the label table (.csv) instead.")
    try:
        return _ensemble(json.loads(Path(path).read_bytes()), partition)
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is no HIF file, because it is not valid JSON: {error}.") from None
    except UnicodeEncodeError as error:
        raise ValueError(f"{path} holds a name that is not valid Unicode: {error.object!r:.40}.") from None


def _ensemble(document: Any, attribute: str) -> Hypergraph:
    if not isinstance(document, dict) or not (incidences := _records(document, "incidences")):
        raise ValueError("A HIF file needs a list of 'incidences', each with an 'edge' and a 'node'.")
    if document.get("network-type") == "directed":
        raise ValueError("The hypergraph is directed, but clusters have no direction. Save it as undirected.")
    nodes, edges = _items(document, "node", incidences), _items(document, "edge", incidences)
    shares = _weights([incidence.get("weight", 1) for incidence in incidences], "An incidence")
    # A repeated incidence counts once.
    _, once = np.unique(edges.of_incidence * len(nodes.ids) + nodes.of_incidence, return_index=True)
    cells = (shares[once], (edges.of_incidence[once], nodes.of_incidence[once]))
    pins = sparse.csr_array(cells, shape=(len(edges.ids), len(nodes.ids)))

    member, partitions = _partitions(document, edges, attribute, pins)
    names = as_names(_hashable(each.get("name", position)) for position, each in enumerate(partitions))
    weight = _weights([each.get("weight", 1) for each in partitions], "A partition")
    if len(odd := np.flatnonzero(edges.weight != weight[member])):
        raise ValueError(
            f"Edge {edges.ids[odd[0]]!r} weighs {edges.weight[odd[0]]:g}, unlike the rest of its partition. "
            "Give all clusters of a partition the same weight."
        )
    require_dense(len(nodes.ids), len(names), "The label table", "Group the edges into fewer partitions.")
    labels, samples = edges.names("label"), nodes.names("name")
    clusters = np.split(
        np.argsort(member, kind="stable"), np.cumsum(np.bincount(member, minlength=len(names)))
    )
    tables = [(pins[own], _distinct(labels[own], edges, own)) for own in clusters[:-1]]

    weights = {"partition_weight": weight, "sample_weight": nodes.weight}
    if (shares != 1).any():
        require_dense(len(samples), len(labels), "The soft memberships", "Leave out the incidences' weights.")
        frames = [pd.DataFrame(own.T.toarray(), samples, columns) for own, columns in tables]
        ensemble = Hypergraph.from_memberships(frames, **weights)
    else:
        columns = [_hard_labels(*table, samples, name) for table, name in zip(tables, names, strict=True)]
        ensemble = Hypergraph.from_partitions(columns, missing=(), **weights)
    provenance = tuple(_object(each, "provenance") for each in partitions)
    return replace(ensemble, sample_names=samples, partition_names=names, provenance=provenance)


def _items(document: Record, key: str, incidences: list[Record]) -> _Items:
    listed = _records(document, f"{key}s")
    mentions = [record.get(key) for record in (*listed, *incidences)]
    if not set(map(type, mentions)) <= {str, int}:
        odd = next(id for id in mentions if type(id) not in (str, int))
        raise ValueError(f"Each '{key}' must be a string or a whole number, but one is {odd!r:.40}.")
    numbers = {id: number for number, id in enumerate(dict.fromkeys(mentions))}
    codes = np.fromiter(map(numbers.__getitem__, mentions), np.int64, len(mentions))
    attrs: list[Record] = [{} for _ in numbers]
    for code, record in zip(codes.tolist(), listed, strict=False):
        attrs[code] |= _object(record, "attrs") | ({"weight": record["weight"]} if "weight" in record else {})
    weight = _weights([each.get("weight", 1) for each in attrs], f"One {key}")
    return _Items(list(numbers), attrs, weight, codes[len(listed) :])


def _partitions(
    document: Record, edges: _Items, attribute: str, pins: sparse.csr_array
) -> tuple[Ints, list[Record]]:
    """The partition of each edge, and each partition's name and weight."""
    declared = _records(_object(document, "metadata"), "partitions")
    numbers = [attrs.get("member") for attrs in edges.attrs]
    if attribute == "partition" and all(type(each) is int and 0 <= each < len(declared) for each in numbers):
        return np.array(numbers), declared

    is_named = [attribute in attrs for attrs in edges.attrs]
    if all(is_named):
        names: dict[Hashable, int] = {}
        member = np.array(
            [names.setdefault(_hashable(attrs[attribute]), len(names)) for attrs in edges.attrs]
        )
        titles: Any = list(names)
    elif any(is_named) or attribute != "partition":
        raise ValueError(
            f"Edge {edges.ids[is_named.index(False)]!r} has no attribute {attribute!r}. Give it to every "
            "edge" + either(", or name another with partition=.", ".")
        )
    else:
        member = _first_fit(pins, edges.weight)
        titles = range(member.max() + 1)
    weight = edges.weight[np.unique(member, return_index=True)[1]].tolist()
    return member, [{"name": name, "weight": each} for name, each in zip(titles, weight, strict=True)]


def _first_fit(pins: sparse.csr_array, weight: Floats) -> Ints:
    """Sets of partitions are the bits of an integer: those that label each node, or have each weight."""
    labelled_by = np.zeros(pins.shape[1], dtype=object)
    of_weight: dict[float, int] = {}
    member, n_partitions = np.empty(len(weight), np.int64), 0
    for edge, nodes in enumerate(np.split(pins.indices, pins.indptr[1:-1])):
        free = of_weight.get(weight[edge], 0) & ~np.bitwise_or.reduce(labelled_by[nodes], initial=0)
        if not free:
            free, n_partitions = 1 << n_partitions, n_partitions + 1
            of_weight[weight[edge]] = of_weight.get(weight[edge], 0) | free
            require_dense(len(labelled_by), n_partitions, "The label table", "The edges overlap too much.")
        lowest = free & -free
        labelled_by[nodes] |= np.array(lowest, dtype=object)
        member[edge] = lowest.bit_length() - 1
    return member


def _hard_labels(
    pins: sparse.csr_array, labels: pd.Index, samples: pd.Index, name: Hashable
) -> pd.Categorical:
    if len(twice := np.flatnonzero(np.bincount(pins.indices) > 1)):
        raise ValueError(
            f"Node {samples[twice[0]]!r} is in two edges of partition {name!r}. Put overlapping clusters "
            "in different partitions, or give the incidences weights that sum to 1."
        )
    codes = np.full(len(samples), -1)
    codes[pins.indices] = pins.tocoo().row
    return pd.Categorical.from_codes(codes, labels)


def _distinct(labels: pd.Index, edges: _Items, own: Ints) -> pd.Index:
    """A partition's labels, or its edges' ids if the labels do not tell them apart."""
    labels = as_names(labels.tolist())
    return labels if labels.is_unique and not labels.hasnans else as_names(edges.ids[edge] for edge in own)


def _records(parent: Record, key: str) -> list[Record]:
    records = parent.get(key, [])
    if not isinstance(records, list) or not set(map(type, records)) <= {dict}:
        raise ValueError(f"In a HIF file, {key!r} must be a list of objects.")
    return records


def _object(parent: Record, key: str) -> Record:
    if not isinstance(value := parent.get(key, {}), dict):
        raise ValueError(f"In a HIF file, {key!r} must be an object, not {value!r:.40}.")
    return value


def _weights(values: list[Any], owner: str) -> Floats:
    def is_weight(value: Any) -> bool:
        return type(value) in (int, float) and 0 <= value < math.ldexp(1, 500)

    # There are millions of weights, but few different ones.
    if not set(map(type, values)) <= {int, float} or not all(map(is_weight, set(values))):
        odd = next(value for value in values if not is_weight(value))
        raise ValueError(f"{owner} has the weight {odd!r:.40}. Weights are finite numbers from 0.")
    return np.array(values, dtype=float)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, str):
        return value.encode().decode()  # JSON can spell half a character, which pandas may refuse later.
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value) if isinstance(value, dict) else value
