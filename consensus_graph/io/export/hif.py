"""Write an ensemble in the Hypergraph Interchange Format."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ...drawing.annotation import ResultLike, by_sample, homes
from ...drawing.colours import cluster_colours
from ...hypergraph import Hypergraph, indicator
from ...support.arrays import Ints, totals
from .text import Field, as_json, json_fields, records


def hif(ensemble: Hypergraph, result: ResultLike | None, atoms: bool) -> Iterator[str]:
    """Samples are nodes and clusters are edges. Soft memberships are the weights of incidences."""
    incidence, edges = _clusters(ensemble)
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

    cells = incidence.tocoo()
    table = pd.DataFrame({"edge": edge_ids[cells.col], "node": node_ids[cells.row]}, dtype=object)
    if ensemble.memberships is not None:
        table["weight"] = cells.data
    yield '"incidences": [\n'
    yield from records(table, [Field('{"edge": ', "edge"), *json_fields(table.columns[1:]), "}"], str, ",\n")
    yield "\n]}\n"


def _clusters(ensemble: Hypergraph) -> tuple[sparse.csr_array, pd.DataFrame]:
    """The incidence of samples and clusters, and a row about each cluster."""
    if ensemble.memberships is None:
        incidence, labels = ensemble.incidence, [names.tolist() for names in ensemble.cluster_names]
    else:
        incidence = sparse.hstack(list(map(sparse.csr_array, ensemble.memberships)), format="csr")
        labels = [_column_names(ensemble, member) for member in range(ensemble.n_partitions)]
    member: Ints = np.repeat(np.arange(ensemble.n_partitions), list(map(len, labels)))
    partition = pd.Series(ensemble.partition_names.to_flat_index()[member])
    label = pd.Series([label for names in labels for label in names], dtype=object)
    columns = {
        "kind": "cluster",
        "name": pd.Series(map("{}:{}".format, partition, label), dtype=object),
        "partition": partition,
        "member": member,
        "label": label,
        "size": np.bincount(incidence.indices, minlength=len(label)),
        "weight": ensemble.partition_weight[member],
    }
    return incidence, pd.DataFrame(columns)


def _column_names(ensemble: Hypergraph, member: int) -> list[Any]:
    """The name of each column of a soft partition. The ensemble knows those that win some sample."""
    matrix, hard = ensemble.memberships[member], ensemble.partitions[member]  # type: ignore[index]
    labelled = hard.labels >= 0
    winner = np.full(matrix.shape[1], -1)
    winner[matrix[labelled].argmax(axis=1)] = hard.labels[labelled]
    names = hard.cluster_names.tolist()
    return [names[code] if code >= 0 else f"column {column}" for column, code in enumerate(winner)]


def _ids(names: pd.Series) -> np.ndarray:
    """The names as JSON, where the format allows them as ids, and otherwise the positions."""
    are_usable = pd.api.types.infer_dtype(names) in ("string", "integer") and not names.hasnans
    ids = names.tolist() if are_usable and names.is_unique else range(len(names))
    return np.array(list(map(as_json, ids)), dtype=object)


def _listed(key: str, table: pd.DataFrame, ids: np.ndarray) -> Iterator[str]:
    # The weight is repeated among the attributes, because XGI reads it nowhere else.
    first, *others = table.columns
    opening = [
        Field(f'{{"{key}": ', "id"),
        *json_fields(["weight"]),
        Field(f', "attrs": {{"{first}": ', first),
    ]
    spelled = {
        name: column.astype(object).map(as_json, na_action="ignore")
        for name, column in table.items()
        if column.dtype.kind not in "iu" and name not in ("weight", "confidence")
    }
    yield f'"{key}s": [\n'
    yield from records(table.assign(id=ids, **spelled), [*opening, *json_fields(others), "}}"], str, ",\n")
    yield "\n],\n"
