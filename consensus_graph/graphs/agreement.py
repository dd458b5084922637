"""The co-association on the edges of a network."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, frozen, ratio
from ..support.jit import kernel
from ..support.threads import over_blocks
from .explicit import ExplicitGraph


@dataclass(frozen=True, eq=False, repr=False)
class AgreementGraph(ExplicitGraph):
    """A network with agreement for weights. It keeps the edges that all members cut, as stored zeros.

    `network` has the same entries, with the network's own weights.
    """

    network: sparse.csr_array

    def count_edges(self, limit: float = math.inf) -> int:
        return self.adjacency.nnz // 2


def edge_agreement(
    atoms: Atoms, network: sparse.csr_array, factor: Floats | float = 1.0, *, per_pair: bool = False
) -> Floats:
    """For each entry of the samples' adjacency matrix, the share of members that join its ends.

    Each cluster counts by its `factor`. With `per_pair`, the share is of the members that label both ends.
    """
    joined = _shared_weight(atoms, atoms.table, atoms.hyperedge_weight * factor, network)
    if not per_pair:
        return joined / _in_order(atoms.member_weight)
    members = np.where(atoms.table >= 0, np.arange(atoms.n_members, dtype=atoms.table.dtype), -1)
    return ratio(joined, _shared_weight(atoms, members, atoms.member_weight, network))


def with_weights(network: sparse.csr_array, weight: Floats) -> sparse.csr_array:
    """The same entries with other values. The two matrices share their indices."""
    return sparse.csr_array((weight, network.indices, network.indptr), shape=network.shape)


def only_edges(network: sparse.csr_array, is_kept: np.ndarray) -> sparse.csr_array:
    """The matrix with some of its entries."""
    indptr = np.append(0, np.cumsum(is_kept, dtype=network.indptr.dtype))[network.indptr]
    return sparse.csr_array((network.data[is_kept], network.indices[is_kept], indptr), shape=network.shape)


def at_rows(network: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """The value of each entry's row."""
    return np.repeat(values, np.diff(network.indptr))


def _in_order(weight: Floats) -> float:
    """The sum as the kernel adds it up, so that full agreement is exactly 1."""
    return float(np.cumsum(weight)[-1])


def _shared_weight(atoms: Atoms, table: Ints, weight: Floats, network: sparse.csr_array) -> Floats:
    rows = frozen(network.indptr, np.int64), frozen(network.indices, np.int32)
    shared = np.zeros(network.nnz)
    task = partial(
        _add_shared, *rows, frozen(atoms.of_sample, np.int32), frozen(table), frozen(weight), shared
    )
    over_blocks(task, network.shape[0], network.nnz * table.shape[1])
    return shared


@kernel
def _add_shared(
    indptr: Ints,
    neighbours: Ints,
    row_of: Ints,
    table: Ints,
    weight: Floats,
    shared: Floats,
    start: int,
    stop: int,
) -> None:
    for sample in range(start, stop):
        for at in range(indptr[sample], indptr[sample + 1]):
            first, second, total = row_of[sample], row_of[neighbours[at]], 0.0
            for member in range(table.shape[1] if min(first, second) >= 0 else 0):
                cluster = table[first, member]
                total += weight[cluster] * ((cluster == table[second, member]) & (cluster >= 0))
            shared[at] = total
