"""The part of a large ensemble that the default method is fitted to."""

from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, weighted_quantile
from ..support.sampling import WeightedRows, chances, draw
from .constants import LEAVES
from .limits import ATOMS_PER_LEAF


class Subset(NamedTuple):
    """Some `rows` of the ensemble's atoms, whose mass is raised by `factor` to stand in for the rest.

    `observed` is the number of independent samples behind each, and `component` its component in the whole.
    """

    atoms: Atoms
    rows: Ints
    factor: Floats
    observed: np.ndarray
    component: Ints

    @property
    def n_components(self) -> int:
        return int(self.component.max()) + 1


def subset_of(atoms: Atoms, rng: np.random.Generator) -> Subset:
    """Atoms drawn half by mass, and half so that all of a member's hyperedges have the same claim."""
    size = ATOMS_PER_LEAF * n_leaves(atoms)
    if atoms.n_atoms <= size:
        return Subset(atoms, np.arange(atoms.n_atoms), atoms.factor, atoms.count, atoms.component)
    by_hyperedge = atoms.hyperedge_weight / (fineness(atoms) * atoms.hyperedge_mass * atoms.n_members)
    chance = chances(atoms.mass * (atoms.incidence.dot(by_hyperedge) + 1 / atoms.mass.sum()) / 2, size)
    rows, factor = draw(chance, rng)
    if atoms.component.any():
        # A component that the draw missed is taken whole.
        missed = np.flatnonzero(~np.isin(atoms.component, atoms.component[rows], kind="table"))
        chance[missed] = 1
        rows, factor = WeightedRows.of(np.union1d(rows, missed), chance)
    observed = np.clip(chance[rows], 1, atoms.count[rows])
    drawn = atoms.take(rows, atoms.mass[rows] * factor)
    return Subset(drawn, rows, factor * atoms.factor[rows], observed, atoms.component[rows])


def n_leaves(atoms: Atoms) -> int:
    """Fewer on a small input, for speed, but always a few in each hyperedge of the median member."""
    return max(int(np.clip(atoms.n_atoms // 5, LEAVES // 2, LEAVES)), 3 * median_count(atoms))


def median_count(atoms: Atoms) -> int:
    """The number of clusters that the median member makes of these atoms."""
    return int(weighted_quantile(atoms.member_sums(np.sign(atoms.hyperedge_mass)), 0.5, atoms.member_weight))


def fineness(atoms: Atoms) -> Ints:
    """For each hyperedge, the number of them in its member."""
    return np.diff(atoms.offsets)[atoms.member_of_hyperedge]
