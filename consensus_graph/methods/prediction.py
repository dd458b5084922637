"""Assign new label rows to the clusters of a consensus."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..hierarchy.likelihood import classifier
from ..hypergraph import Hypergraph, Incidence
from ..hypergraph.encoding import AS_GIVEN, Encoded
from ..hypergraph.hashing import distinct_rows
from ..hypergraph.partitions import table_from_partitions
from ..hypergraph.rows import table_from_rows
from ..support.arrays import Ints, frozen, spread, totals


def predict(ensemble: Hypergraph, atom_labels: Ints, rows: Any) -> Ints:
    """A row that the ensemble holds keeps its cluster, and any other gets the likeliest one."""
    atoms = ensemble.atoms
    used = np.flatnonzero(atoms.of_partition >= 0)
    members = atoms.of_partition[used]
    table = _hyperedge_numbers(ensemble, rows, used)

    # Identical partitions share their member's vote, and may disagree on a new row.
    weight = ensemble.partition_weight[used]
    share = weight / totals(members, weight)[members]
    row, column = np.nonzero(table >= 0)
    votes = sparse.csr_array(
        (share[column], (row, table[row, column])), shape=(len(table), atoms.n_hyperedges)
    )
    labels = Incidence.from_sparse(votes).best(*classifier(atoms, atom_labels))[0]

    number, first = distinct_rows(frozen(np.vstack([atoms.table[:, members], table])))
    twin = spread(first, number[atoms.n_atoms :], -1)
    is_known = twin < atoms.n_atoms
    labels[is_known] = spread(atom_labels, twin[is_known], -1)
    return labels


def read_rows(rows: Any, expected: pd.Index) -> tuple[Encoded, Ints]:
    """New label rows in any form, and each expected partition's column in them, or -1."""
    if isinstance(rows, Hypergraph):
        rows = rows.to_frame()
    if isinstance(rows, dict) and all(value is None or np.isscalar(value) for value in rows.values()):
        rows = pd.Series(rows, dtype=object)
    if isinstance(rows, pd.Series):
        rows = rows.to_frame().T
    # Whatever the ensemble took for missing is simply not among its clusters.
    encoded, _, names = (table_from_partitions if isinstance(rows, dict) else table_from_rows)(rows, AS_GIVEN)
    return encoded, _columns(expected, names, isinstance(rows, dict | pd.DataFrame), encoded.codes.shape)


def _hyperedge_numbers(ensemble: Hypergraph, rows: Any, used: Ints) -> Ints:
    (codes, categories), columns = read_rows(rows, ensemble.partition_names)
    atoms = ensemble.atoms
    table = np.full((len(codes), len(used)), -1, np.int32)
    for position, partition in enumerate(used):
        if (column := columns[partition]) >= 0:
            first = atoms.offsets[atoms.of_partition[partition]]
            known = {label: first + number for number, label in enumerate(ensemble.cluster_names[partition])}
            # The same labels may have been read as numbers once, and as text another time.
            spelled = {str(label): number for label, number in known.items()}
            found = (known.get(label, spelled.get(str(label), -1)) for label in categories[column])
            numbers = np.fromiter(found, np.int32)
            table[:, position] = spread(numbers, codes[:, column], -1)
    return table


def _columns(expected: pd.Index, given: pd.Index, are_named: bool, shape: tuple[int, ...]) -> Ints:
    """For each partition, its column in the new rows, or -1."""
    is_by_name = are_named and not given.equals(expected) and given.is_unique
    if is_by_name and given.isin(expected).all():
        return given.get_indexer(expected)
    if is_by_name and not isinstance(expected, pd.RangeIndex) and not isinstance(given, pd.RangeIndex):
        unknown = given[~given.isin(expected)].tolist()[0]
        raise ValueError(
            f"The ensemble has no partition {unknown!r}. Pass columns from {expected[:5].tolist()} …."
        )
    if len(given) != len(expected):
        raise ValueError(
            f"The new rows have shape {shape}, but the ensemble has {len(expected)} partitions. "
            "Pass one row per new sample, with one label per partition."
        )
    return np.arange(len(expected))
