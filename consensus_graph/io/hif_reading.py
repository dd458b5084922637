"""Load an ensemble from the Hypergraph Interchange Format."""

import json
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..hypergraph import Hypergraph
from ..hypergraph.coercion import as_names
from ..support.advice import either
from ..support.arrays import Floats, Ints
from ..support.files import FilePath
from ..support.memory import require_dense
from .hif_document import Document, Items, Record, checked_weights, read_document, record_in, records_in


def read_hif(path: FilePath, *, partition: str = "partition") -> Hypergraph:
    """Read a HIF file, whose nodes are the samples and whose edges are the clusters.

    A file from `Hypergraph.write` comes back with its names, weights, soft memberships and provenance.

    Parameters
    ----------
    path : str or path
        Any undirected hypergraph. Weights on its incidences are read as soft memberships.
    partition : str
        The edge attribute that says which partition a cluster belongs to. If no edge has it, each
        in turn joins the first partition of its weight in which it overlaps no other.

    Returns
    -------
    Hypergraph
    """
    try:
        return _ensemble(read_document(path), partition)
    except UnicodeEncodeError as error:
        raise ValueError(f"{path} holds a name that is not valid Unicode: {error.object!r:.40}.") from None


def _ensemble(document: Document, attribute: str) -> Hypergraph:
    if document.is_directed:
        raise ValueError("The hypergraph is directed, but clusters have no direction. Save it as undirected.")
    nodes, edges, shares = document.nodes, document.edges, document.shares
    pins = _pins(edges, nodes, shares)

    member, partitions = _partitions(document, edges, attribute, pins)
    names = as_names(_hashable(each.get("name", position)) for position, each in enumerate(partitions))
    weight = checked_weights([each.get("weight", 1) for each in partitions], "A partition")
    if len(odd := np.flatnonzero(edges.weight != weight[member])):
        raise ValueError(
            f"Edge {edges.ids[odd[0]]!r} weighs {edges.weight[odd[0]]:g}, unlike the rest of its partition. "
            "Give all clusters of a partition the same weight."
        )
    require_dense(len(nodes.ids), len(names), "The label table", "Group the edges into fewer partitions.")
    labels, samples = _names(edges, "label"), _names(nodes, "name")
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
    provenance = tuple(record_in(each, "provenance") for each in partitions)
    return replace(ensemble, sample_names=samples, partition_names=names, provenance=provenance)


def _pins(edges: Items, nodes: Items, shares: Floats) -> sparse.csr_array:
    """The share of each node (column) in each edge (row). Of a repeated incidence, the first counts."""
    shape, ends = (len(edges.ids), len(nodes.ids)), (edges.of_incidence, nodes.of_incidence)
    pins = sparse.csr_array((shares, ends), shape)
    if pins.nnz < len(shares):
        pins.data = shares[np.unique(np.ravel_multi_index(ends, shape), return_index=True)[1]]
    return pins


def _partitions(
    document: Document, edges: Items, attribute: str, pins: sparse.csr_array
) -> tuple[Ints, list[Record]]:
    """The partition of each edge, and each partition's name and weight."""
    declared = records_in(document.metadata, "partitions")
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


def _distinct(labels: pd.Index, edges: Items, own: Ints) -> pd.Index:
    """A partition's labels, or its edges' ids if the labels do not tell them apart."""
    labels = as_names(labels.tolist())
    return labels if labels.is_unique and not labels.hasnans else as_names(edges.ids[edge] for edge in own)


def _names(items: Items, attribute: str) -> pd.Index:
    pairs = zip(items.attrs, items.ids, strict=True)
    return as_names([_hashable(attrs.get(attribute, id)) for attrs, id in pairs])


def _hashable(value: Any) -> Hashable:
    if isinstance(value, str):
        return value.encode().decode()  # JSON can spell half a character, which pandas may refuse later.
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value) if isinstance(value, dict) else value
