"""The mixture model of an ensemble: given a sample's cluster, the members label it independently."""

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints


def log_odds(atoms: Atoms, counts: sparse.csr_array, smoothing: float = 0.01) -> sparse.csr_array:
    """The evidence that each cluster gives for each group, from the table of groups by clusters."""
    cells = counts.tocoo()
    member = atoms.member_of_cluster
    labelled = atoms.by_member(counts).sorted_indices()[cells.row, member[cells.col]]
    size = counts.sum(axis=0)
    overall = size[cells.col] / np.bincount(member, size)[member[cells.col]]
    table = counts.copy()
    table.data = atoms.cluster_weight[cells.col] * np.log1p(cells.data / labelled / overall / smoothing)
    return table


def classifier(atoms: Atoms, labels: Ints) -> tuple[sparse.csr_array, Floats]:
    return log_odds(atoms, atoms.incidence.count(labels, atoms.mass)), np.log(np.bincount(labels, atoms.mass))
