"""How groups of atoms are spread over the hyperedges."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, totals
from .constants import SLACK


@dataclass(frozen=True, eq=False)
class Overlap:
    """The mass that each group (row) shares with each hyperedge (column). Arrays by entry follow its data."""

    atoms: Atoms
    table: sparse.csr_array
    mass: Floats

    @classmethod
    def count(cls, atoms: Atoms, groups: Ints) -> Overlap:
        return cls(atoms, atoms.incidence.count(groups, atoms.mass), totals(groups, atoms.mass))

    @cached_property
    def group(self) -> Ints:
        return np.repeat(np.arange(len(self.mass)), np.diff(self.table.indptr))

    @property
    def hyperedge(self) -> Ints:
        return self.table.indices

    @cached_property
    def slot(self) -> Ints:
        """Each entry's flat position in a table of groups by members."""
        return self.group * self.atoms.n_members + self.atoms.member_of_hyperedge[self.hyperedge]

    @cached_property
    def labelled(self) -> Floats:
        """The mass of each group (row) that each member (column) labels."""
        n_members = self.atoms.n_members
        return totals(self.slot, self.table.data, len(self.mass) * n_members).reshape(-1, n_members)

    @cached_property
    def share(self) -> Floats:
        """Each entry's part of what its member labels of its group."""
        return self.table.data / self.labelled.ravel()[self.slot]

    @cached_property
    def excess(self) -> Floats:
        """How far that is above the hyperedge's share of all samples. One that holds all keeps `SLACK`."""
        return np.maximum(self.share - (1 - SLACK) * self.atoms.label_share[self.hyperedge], 0)

    @cached_property
    def vote(self) -> Floats:
        """Each entry times the weight of its member."""
        return self.table.data * self.atoms.hyperedge_weight[self.hyperedge]

    @cached_property
    def disagreement(self) -> Floats:
        """For each group, the chance that a member gives two of its samples different labels."""
        return 1 - totals(self.group, self.vote * self.share) / totals(self.group, self.vote)

    def beyond_chance(self, noise_per_sample: Floats, own_noise: Floats | None = None) -> Overlap:
        """The entries less what chance would give and a standard error, scaled back to their totals.

        By group, `noise_per_sample` is the usual noise over the number of samples. Any `own_noise`
        beyond the usual is taken to spread evenly over the labels that the group has.
        """
        expected = self.atoms.label_share[self.hyperedge]
        error = np.sqrt(np.maximum(expected * (1 - expected), 0) * noise_per_sample[self.group])
        if own_noise is not None:
            error += own_noise[self.group] / np.bincount(self.slot)[self.slot]
        # Where no entry stands out, the excess alone decides.
        excess = np.maximum(self.excess - error, self.excess * 1e-6)
        scale = self.labelled.ravel()[self.slot] / np.bincount(self.slot, excess)[self.slot]
        return replace(self, table=self.holding(excess * scale))

    def support(self) -> Floats:
        """Each group's Jaccard similarity with each member's closest hyperedge, on what that labels.

        Members count by their weight and by how much of the group they label. Every atom must be in a group.
        """
        shared, labelled = self.table.data, self.labelled.ravel()
        union = labelled[self.slot] + self.table.sum(axis=0)[self.hyperedge] - shared
        closest = np.zeros(len(labelled))
        np.maximum.at(closest, self.slot, shared / union)
        weight = self.labelled * self.atoms.member_weight
        return np.minimum((closest.reshape(weight.shape) * weight).sum(axis=1) / weight.sum(axis=1), 1)

    def holding(self, values: Floats) -> sparse.csr_array:
        """The table with other values in its entries."""
        return sparse.csr_array((values, self.table.indices, self.table.indptr), shape=self.table.shape)
