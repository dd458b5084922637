"""Score label rows against clusters, as if each member labelled a cluster's samples independently."""

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, totals

# The chance that a member ignores the cluster, and draws from its overall label shares.
_STRAY = 0.01
_POLISHING_STEPS = 3


def classifier(atoms: Atoms, labels: Ints) -> tuple[sparse.csr_array, Floats]:
    """Each input cluster's log odds for each group, and the groups' log sizes, for `Incidence.best`."""
    table = atoms.incidence.count(labels, atoms.mass)
    cells = table.tocoo()
    labelled = atoms.by_member(table).sorted_indices()[cells.row, atoms.member_of_cluster[cells.col]]
    lift = cells.data / labelled / atoms.label_share[cells.col]
    table.data = atoms.cluster_weight[cells.col] * np.log1p(lift * (1 - _STRAY) / _STRAY)
    return table, np.log(totals(labels, atoms.mass))


def polished(atoms: Atoms, labels: Ints) -> Ints:
    """Move each atom to its likeliest group, a few times over. A group that would vanish keeps its atoms."""
    for _ in range(_POLISHING_STEPS):
        moved = atoms.incidence.best(*classifier(atoms, labels))[0]
        while not (is_alive := np.bincount(moved, minlength=labels.max() + 1) > 0).all():
            moved = np.where(is_alive[labels], moved, labels)
        labels, n_moved = moved, np.count_nonzero(moved != labels)
        if n_moved <= 1e-3 * len(labels):
            break
    return labels


def surprise(atoms: Atoms, labels: Ints) -> Floats:
    """The log-likelihood that each atom would gain as a cluster of its own."""
    table, log_sizes = classifier(atoms, labels)
    by_chance = atoms.incidence.dot(atoms.cluster_weight * np.log(_STRAY * atoms.label_share))
    return atoms.mass * (
        np.log(atoms.mass) - log_sizes[labels] - atoms.incidence.own(table, labels) - by_chance
    )
