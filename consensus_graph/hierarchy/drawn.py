"""The groups that most members draw alike. Nothing else may overrule them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms, Incidence, indicator, strongest_group
from ..hypergraph.kernels import Rows
from ..support.arrays import Floats, Ints, renumber, totals
from ..support.jit import kernel
from .overlap import Overlap


class Drawn(NamedTuple):
    """`votes` has a row for each group, in which the hyperedges that draw it share a vote of 1.

    `weight` is that of their members together.
    """

    votes: sparse.csr_array
    weight: Floats

    @classmethod
    def find(cls, atoms: Atoms, alike: sparse.csr_array) -> Drawn:
        """From the hyperedges that are like each candidate. The best supported claim theirs first."""
        candidates = np.flatnonzero(alike.sum(axis=1) > 0.5)
        support = (alike > 0) @ atoms.hyperedge_weight
        candidates = candidates[np.argsort(-support[candidates], kind="stable")]
        group = np.full(atoms.n_hyperedges, -1)
        _claim(candidates, Rows.of(alike), group)
        weight = totals(group, atoms.hyperedge_weight)
        return cls(indicator(group, atoms.hyperedge_weight / np.append(weight, 1)[group]), weight)

    @property
    def n_groups(self) -> int:
        return int(self.votes.shape[0])

    @property
    def is_drawing(self) -> np.ndarray:
        """Whether each hyperedge is one of those that draw a group."""
        return self.votes.sum(axis=0) > 0

    def group_of(self, rows: Incidence, hyperedge_weight: Floats | None) -> Ints:
        """Each row's group, by most of the members that draw it or of those that label the row; or -1.

        `hyperedge_weight` may be None if no label is missing.
        """
        if not self.n_groups:
            return np.full(rows.n_rows, -1)
        group, share = rows.best(self.votes)
        is_inside = share > 0.5 + 1e-6
        if hyperedge_weight is not None:
            is_inside |= share * self.weight[group] > (0.5 - 1e-6) * rows.dot(hyperedge_weight)
        return np.where(is_inside, group, -1)

    def imposed(self, atoms: Atoms, labels: Ints, group: Ints) -> Ints:
        """The labels with each group as a cluster, where `group` is `group_of` the atoms.

        An atom on which a group's members are silent or divided goes where most of its cluster goes.
        """
        if not self.n_groups:
            return labels
        overlap = Overlap.count(atoms, labels)
        inside = self.votes @ overlap.holding(overlap.share).T
        is_heard = atoms.incidence.dot(atoms.hyperedge_weight) > atoms.n_members / 2
        is_outside = is_heard & (atoms.incidence.dot(1.0 * self.is_drawing) == 0)
        follows = (inside.sum(axis=0) > 0.5)[labels] & ~is_outside
        rest = np.where(follows, strongest_group(inside)[labels], self.n_groups + labels)
        return renumber(np.where(group >= 0, group, rest))


@kernel
def _claim(candidates: Ints, alike: Rows, group: Ints) -> None:
    """Give hyperedges their `group`. A candidate needs over half of the shares among those that have none."""
    indptr, hyperedges, shares = alike
    n_groups = 0
    for place in range(len(candidates)):
        entries, support = range(indptr[candidates[place]], indptr[candidates[place] + 1]), 0.0
        for at in entries:
            support += shares[at] * (group[hyperedges[at]] < 0)  # type: ignore[index]
        if support > 0.5 + 1e-12:
            for at in entries:
                if group[hyperedges[at]] < 0:
                    group[hyperedges[at]] = n_groups
            n_groups += 1
