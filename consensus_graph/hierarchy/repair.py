"""Make a labelling of the atoms whole, and give it the wanted number of clusters."""

import numpy as np

from ..hypergraph import Atoms
from ..kmeans.spherical import nearest_centre
from ..support.arrays import Ints, renumber, size_ranks, totals


def filled(atoms: Atoms, labels: Ints) -> Ints:
    """Give each atom labelled -1 the cluster that it most resembles, or the largest if it resembles none."""
    labels = labels.copy()
    if (labels < 0).all():
        return np.zeros_like(labels)
    # Each round reaches atoms that share a hyperedge with those placed before.
    for _ in range(3):
        if len(rows := np.flatnonzero(labels < 0)):
            centres = atoms.incidence.count(labels, atoms.mass)
            labels[rows] = nearest_centre(atoms.incidence.take(rows), centres, atoms.hyperedge_weight)
    labels[labels < 0] = totals(labels, atoms.mass).argmax()
    return renumber(labels)


def with_k(atoms: Atoms, labels: Ints, n_clusters: int | None, rng: np.random.Generator) -> Ints:
    """Dissolve the smallest clusters, or split random atoms off, until there are `n_clusters`."""
    labels = renumber(labels)
    n_found = labels.max() + 1
    if n_clusters is None or n_found == n_clusters:
        return labels
    if n_found > n_clusters:
        return filled(atoms, np.where(size_ranks(labels, atoms.mass)[labels] < n_clusters, labels, -1))
    return split_off(labels, rng.permutation(len(labels)), n_clusters)


def split_off(labels: Ints, order: Ints, n_clusters: int) -> Ints:
    """Give atoms clusters of their own, in the given order, until there are `n_clusters`. None is emptied."""
    n_found, last_first = labels.max() + 1, order[::-1]
    spare = np.delete(last_first, np.unique(labels[last_first], return_index=True)[1])[::-1][
        : n_clusters - n_found
    ]
    labels = labels.copy()
    labels[spare] = n_found + np.arange(len(spare))
    return labels
