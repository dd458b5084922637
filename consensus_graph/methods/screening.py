"""Refuse a table that is not what `consensus` takes it for."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..hypergraph import Hypergraph
from ..screening.coded import CodedTable
from ..screening.frames import AS_HYPERGRAPH, TRANSPOSED, is_chosen, refuse_table
from ..support.arrays import Ints

__all__ = ["TRANSPOSED", "screen"]


def screen(labels: Any, ensemble: Hypergraph, insist: str = AS_HYPERGRAPH) -> None:
    """Check the ensemble that was built from the user's `labels`.

    Only tables are checked: in a dict, a list or a Hypergraph, the user has named each partition as one.
    """
    if len(getattr(labels, "shape", ())) != 2 or is_chosen(labels):
        return
    weightless = ensemble.partition_names[ensemble.partition_weight == 0]
    refuse_table(
        _view(ensemble),
        ensemble.sample_names,
        is_frame=hasattr(labels, "columns"),
        weightless=weightless,
        insist=insist,
    )


def _view(ensemble: Hypergraph) -> CodedTable:
    atoms = ensemble.all_atoms

    def codes(columns: Sequence[int], rows: Any) -> Ints:
        members, of_row = atoms.of_partition[list(columns)], atoms.of_sample[rows]
        local = atoms.table[of_row, members[:, None]] - atoms.offsets[members, None]
        return np.where(of_row < 0, -1, np.maximum(local, -1))

    return CodedTable(ensemble.partition_names.tolist(), ensemble.cluster_names, ensemble.n_samples, codes)
