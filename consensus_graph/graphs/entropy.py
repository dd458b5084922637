"""How far the other members agree with each cluster."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ..hypergraph import Atoms, as_hypergraph
from ..support.arrays import Floats, Ints, ratio
from ..support.checks import check_positive


def reliability(ensemble: Any, *, theta: float = 0.4) -> Floats:
    """The ensemble-driven cluster index of Huang, Wang and Lai (2018), for each vertex of `cluster_graph`.

    It is exp(−U / theta), where U is the mean entropy, in bits, of the labels that the members give
    to the cluster's samples. A member counts as far as it labels them. Takes O(n·r²) time.
    """
    check_positive("theta", theta)
    # The floor keeps every sample attached, however small theta is.
    return np.maximum(np.exp(-uncertainty(as_hypergraph(ensemble).atoms) / theta), 1e-30)


def uncertainty(atoms: Atoms, judges: Ints | None = None) -> Floats:
    """The mean entropy of each cluster, in bits, under all members or the given ones."""
    entropy, seen = np.zeros(atoms.n_clusters), np.zeros(atoms.n_clusters)
    for members, overlap in atoms.overlaps(judges):
        member_of_row = np.repeat(np.arange(len(members)), np.diff(atoms.offsets)[members])
        cells = overlap.tocoo()
        shape = (len(members), atoms.n_clusters)
        labelled = sparse.csr_array((cells.data, (member_of_row[cells.row], cells.col)), shape=shape)
        weight = atoms.member_weight[members]
        seen += weight @ labelled
        labelled.data = xlogy(labelled.data, labelled.data)
        parts = weight[member_of_row[cells.row]] * xlogy(cells.data, cells.data)
        entropy += weight @ labelled - np.bincount(cells.col, parts, atoms.n_clusters)
    return np.maximum(ratio(entropy, seen), 0) / np.log(2)
