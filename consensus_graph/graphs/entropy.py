"""How far the other members agree with each cluster."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ..hypergraph import Atoms, as_hypergraph
from ..support.arrays import Floats, Ints, ratio
from ..support.checks import check_positive

MAX_JUDGES = 256


def reliability(ensemble: Any, *, theta: float = 0.4) -> Floats:
    """The ensemble-driven cluster index of Huang, Wang and Lai (2018), for each vertex of `cluster_graph`.

    It is exp(−U / theta), where U is the mean entropy, in bits, of the labels that the members give
    to the cluster's samples. A member counts as far as it labels them. Takes O(n·r²) time; past 256
    members, 256 evenly spaced ones stand for the rest.
    """
    check_positive("theta", theta)
    # The floor keeps every sample attached, however small theta is.
    return np.maximum(np.exp(-uncertainty(as_hypergraph(ensemble).atoms, MAX_JUDGES) / theta), 1e-30)


def uncertainty(atoms: Atoms, max_judges: int) -> Floats:
    """The mean entropy of each cluster, in bits, under the members or an evenly spaced part of them."""
    judges = None if atoms.n_members <= max_judges else _spaced_by_weight(atoms.member_weight, max_judges)
    voice = atoms.member_weight if judges is None else np.bincount(judges, minlength=atoms.n_members)
    entropy, seen = np.zeros(atoms.n_clusters), np.zeros(atoms.n_clusters)
    for members, overlap in atoms.overlaps(None if judges is None else np.unique(judges)):
        member_of_row = np.repeat(np.arange(len(members)), np.diff(atoms.offsets)[members])
        cells = overlap.tocoo()
        shape = (len(members), atoms.n_clusters)
        labelled = sparse.csr_array((cells.data, (member_of_row[cells.row], cells.col)), shape=shape)
        weight = voice[members]
        seen += weight @ labelled
        labelled.data = xlogy(labelled.data, labelled.data)
        parts = weight[member_of_row[cells.row]] * xlogy(cells.data, cells.data)
        entropy += weight @ labelled - np.bincount(cells.col, parts, atoms.n_clusters)
    return np.maximum(ratio(entropy, seen), 0) / np.log(2)


def _spaced_by_weight(weight: Floats, count: int) -> Ints:
    return np.searchsorted(np.cumsum(weight), (np.arange(count) + 0.5) / count * weight.sum())
