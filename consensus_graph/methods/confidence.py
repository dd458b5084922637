"""How sure each sample's label is."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms, Incidence
from ..support.arrays import Floats, Ints, crossed, totals


class Ballots(NamedTuple):
    """The `votes` that each hyperedge (column) gives to each cluster, of its `weight`."""

    votes: sparse.csr_array
    weight: Floats
    n_voters: float

    @classmethod
    def of(cls, atoms: Atoms, votes: sparse.csr_array) -> Ballots:
        return cls(votes, atoms.hyperedge_weight, atoms.member_weight[np.diff(atoms.offsets) > 0].sum())

    def confidence(
        self, rows: Incidence, labels: Ints, unity: Floats | float, support: Floats | None = None
    ) -> Floats:
        """Each row's `support`, by default its label's share of the votes, less where evidence is thin."""
        n_votes = rows.dot(self.weight)
        if support is None:
            support = rows.own(self.votes, labels) / n_votes
        evidence = n_votes / (n_votes + 1) * (self.n_voters + 1) / self.n_voters
        return np.clip(support * (evidence * unity), 0, 1).round(12)


def unity(atoms: Atoms, labels: Ints) -> Floats | float:
    """For each atom, the square of its component's share in its cluster."""
    if not atoms.component.any():
        return 1.0
    part = crossed(labels, atoms.component)
    return np.square(totals(part, atoms.mass)[part] / totals(labels, atoms.mass)[labels])
