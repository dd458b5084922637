"""Write an ensemble in the Hypergraph Interchange Format."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from scipy import sparse

from ...drawing.annotation import ResultLike, by_sample, homes
from ...drawing.colours import cluster_colours
from ...hypergraph import Hypergraph, Partition, indicator
from ...support.arrays import Floats, Ints, totals
from .text import Field, as_json, json_fields, records

_PINS_PER_BLOCK = 100_000


def hif(ensemble: Hypergraph, result: ResultLike | None, atoms: bool) -> Iterator[str]:
    """Samples are nodes and clusters are edges. Soft memberships are the weights of incidences."""
    incidence, edges = _hyperedges(ensemble)
    names = ensemble.sample_names.to_flat_index()
    nodes = pd.DataFrame({"kind": "sample", "name": names, "size": 1, "weight": ensemble.sample_weight})
    if result is not None:
        labels, confidence = by_sample(result, ensemble)
        home, share = homes(indicator(labels, ensemble.atoms.sample_mass) @ incidence)
        nodes = nodes.assign(consensus=labels, confidence=confidence, color=cluster_colours(labels))
        edges = edges.assign(consensus=home, confidence=share, color=cluster_colours(home))
    if atoms:
        merged = ensemble.all_atoms
        weight = totals(merged.of_sample, ensemble.sample_weight)
        nodes = nodes.iloc[merged.sample].assign(kind="atom", size=merged.count, weight=weight)
        incidence = incidence[merged.sample]

    members = zip(ensemble.partition_names, ensemble.partition_weight, ensemble.provenance, strict=True)
    partitions = [{"name": name, "weight": weight, "provenance": made} for name, weight, made in members]
    yield f'{{"network-type": "undirected",\n"metadata": {as_json({"partitions": partitions})},\n'
    node_ids, edge_ids = _ids(nodes["name"]), _ids(edges["name"])
    yield from _listed("node", nodes, node_ids)
    yield from _listed("edge", edges, edge_ids)

    yield '"incidences": [\n'
    yield from _incidences(incidence.tocoo(), node_ids, edge_ids, is_soft=ensemble.memberships is not None)
    yield "\n]}\n"


def _incidences(
    pins: sparse.coo_array, node_ids: np.ndarray, edge_ids: np.ndarray, is_soft: bool
) -> Iterator[str]:
    """Each is joined from a text for its edge and one for its node, so that no id is spelled again."""
    openings, endings = (
        ',\n{"edge": ' + edge_ids + ', "node": ',
        node_ids + (', "weight": ' if is_soft else "}"),
    )
    for start in range(0, pins.nnz, _PINS_PER_BLOCK):
        block = slice(start, start + _PINS_PER_BLOCK)
        columns = [openings[pins.col[block]], endings[pins.row[block]]]
        if is_soft:
            shares = msgspec.json.encode(pins.data[block].tolist())[1:-1].decode()
            columns.append(np.array(f"{shares}}}".replace(",", "},").split(","), dtype=object))
        text = "".join(np.column_stack(columns).ravel().tolist())
        yield text if start else text.removeprefix(",\n")


def _hyperedges(ensemble: Hypergraph) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The incidence of samples and hyperedges, and a row about each hyperedge."""
    if ensemble.memberships is None:
        incidence, labels = ensemble.incidence, [names.tolist() for names in ensemble.cluster_names]
    else:
        incidence = sparse.hstack(list(map(sparse.csr_array, ensemble.memberships)), format="csr")
        labels = list(map(_column_names, ensemble.memberships, ensemble.partitions, strict=True))
    member: Ints = np.repeat(np.arange(ensemble.n_partitions), list(map(len, labels)))
    partition = pd.Series(ensemble.partition_names.to_flat_index()[member])
    label = pd.Series([label for names in labels for label in names], dtype=object)
    columns = {
        "kind": "cluster",
        "name": pd.Series(map("{}:{}".format, partition, label, strict=True), dtype=object),
        "partition": partition,
        "member": member,
        "label": label,
        "size": np.bincount(incidence.indices, minlength=len(label)),
        "weight": ensemble.partition_weight[member],
    }
    return incidence, pd.DataFrame(columns)


def _column_names(matrix: Floats, hard: Partition) -> list[Any]:
    """The name of each column of a soft partition. The ensemble knows those that win some sample."""
    labelled = hard.labels >= 0
    winner = np.full(matrix.shape[1], -1)
    winner[matrix[labelled].argmax(axis=1)] = hard.labels[labelled]
    names = hard.cluster_names.tolist()
    return [names[code] if code >= 0 else f"column {column}" for column, code in enumerate(winner)]


def _ids(names: pd.Series) -> np.ndarray:
    """The names as JSON, where the format allows them as ids, and otherwise the positions."""
    are_usable = pd.api.types.infer_dtype(names) in ("string", "integer") and not names.hasnans
    return _as_json(names if are_usable and names.is_unique else pd.Series(range(len(names))))


def _as_json(column: pd.Series) -> np.ndarray:
    """Each value as JSON, unless it is missing."""
    if column.hasnans or pd.api.types.infer_dtype(column) not in ("string", "integer"):
        return column.astype(object).map(as_json, na_action="ignore").to_numpy(object)
    # One call spells them all. A line break within a text is escaped, so it can part them.
    return np.array(json.dumps(column.tolist(), separators=("\n", ""), default=int)[1:-1].split("\n"), object)


def _listed(key: str, table: pd.DataFrame, ids: np.ndarray) -> Iterator[str]:
    # The weight is repeated among the attributes, because XGI reads it nowhere else.
    first, *others = table.columns
    opening = [
        Field(f'{{"{key}": ', "id"),
        *json_fields(["weight"]),
        Field(f', "attrs": {{"{first}": ', first),
    ]
    spelled = {
        name: _as_json(column)
        for name, column in table.items()
        if column.dtype.kind not in "iu" and name not in ("weight", "confidence")
    }
    yield f'"{key}s": [\n'
    yield from records(table.assign(id=ids, **spelled), [*opening, *json_fields(others), "}}"], str, ",\n")
    yield "\n],\n"
