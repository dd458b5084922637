"""The value of a partition, and the gain of moving one atom. Higher is always better."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from ...hypergraph import Atoms, Incidence
from ...metrics import Measure, Sums
from ...metrics.ensembles import member_mean
from ...metrics.formulas import MeasureLike, as_measure
from ...metrics.functions import mean_against
from ...metrics.sums import sums_against
from ...support.arrays import Floats, Ints, totals

_BATCH_ENTRIES = 2**18


class Position(NamedTuple):
    """A partition of the atoms, its value, and its table of groups by hyperedges, with an empty last row."""

    labels: Ints
    value: float
    counts: sparse.csr_array

    @property
    def new_group(self) -> int:
        return int(self.counts.shape[0]) - 1


@dataclass(frozen=True)
class Objective(ABC):
    """The mean of a measure over the members, times `sign`."""

    atoms: Atoms
    measure: Measure

    @property
    def sign(self) -> int:
        return -1 if self.measure.is_distance else 1

    def measured(self, position: Position) -> float:
        """The mean measure itself. Adding zero turns -0 into 0."""
        return self.sign * position.value + 0.0

    def at(self, labels: Ints) -> Position:
        counts = self.atoms.incidence.count(labels, self.atoms.mass, int(labels.max()) + 2)
        return Position(labels, self._value(labels, counts), counts)

    def gains(self, position: Position, rows: Ints, groups: Ints) -> Floats:
        """The change in value if one of the `rows`, alone, moved to one of the `groups`."""
        step = max(1, _BATCH_ENTRIES // (self.atoms.n_members * len(groups)))
        gains = np.vstack(
            [self._gains(position, rows[at : at + step], groups) for at in range(0, len(rows), step)]
        )
        gains[position.labels[rows, None] == groups] = 0
        return gains

    def best_moves(self, position: Position, groups: Ints) -> tuple[Ints, Floats]:
        """For each atom, the best of the `groups` to move to, and the gain."""
        gains = self.gains(position, np.arange(self.atoms.n_atoms), groups)
        return groups[gains.argmax(axis=1)], gains.max(axis=1)

    @property
    @abstractmethod
    def steps_per_group(self) -> float:
        """About how many nanoseconds `best_moves` takes for each group, which budgets are counted in."""

    @abstractmethod
    def _value(self, labels: Ints, counts: sparse.csr_array) -> float: ...

    def _gains(self, position: Position, rows: Ints, groups: Ints) -> Floats:
        """Without a formula for the change, each move is tried."""
        gains = np.empty((len(rows), len(groups)))
        for row, column in np.ndindex(gains.shape):
            labels = position.labels.copy()
            labels[rows[row]] = groups[column]
            gains[row, column] = self.at(labels).value - position.value
        return gains


@dataclass(frozen=True)
class FunctionObjective(Objective):
    """A user's similarity ``function(labels, member)``, called on the samples that the member labels."""

    @property
    def steps_per_group(self) -> float:
        return self.atoms.table.size * (2e5 + 100 * len(self.atoms.of_sample))

    def _value(self, labels: Ints, counts: sparse.csr_array) -> float:
        return self.sign * mean_against(self.measure, self.atoms.to_samples(labels), self.atoms)


@dataclass(frozen=True)
class TableObjective(Objective):
    """Any measure of the contingency tables. A move changes two entries of each table."""

    @property
    def steps_per_group(self) -> float:
        n_passes = 3 * self.atoms.n_members if self.measure.reads == "cells" else 1
        return self.atoms.n_atoms * (1.5e5 * n_passes + 100 * self.atoms.n_hyperedges)

    def _value(self, labels: Ints, counts: sparse.csr_array) -> float:
        return self.sign * float(member_mean(self.measure, sums_against(counts, self.atoms), self.atoms))

    def _gains(self, position: Position, rows: Ints, groups: Ints) -> Floats:
        gains, before = np.empty((len(rows), len(groups))), position.counts.toarray()
        for row, column in np.ndindex(gains.shape):
            hyperedges, mass, counts = self.atoms.table[rows[row]], self.atoms.mass[rows[row]], before.copy()
            counts[position.labels[rows[row]], hyperedges[hyperedges >= 0]] -= mass
            counts[groups[column], hyperedges[hyperedges >= 0]] += mass
            gains[row, column] = (
                self._value(position.labels, sparse.csr_array(counts.clip(0))) - position.value
            )
        return gains


@dataclass(frozen=True)
class SumObjective(TableObjective):
    """A measure of sums of squares or of x·log x, which a move changes in constant time per member."""

    @property
    def steps_per_group(self) -> float:
        return 100.0 * self.atoms.table.size

    def _gains(self, position: Position, rows: Ints, groups: Ints) -> Floats:
        atoms, sums = self.atoms, sums_against(position.counts, self.atoms)
        table, sources = atoms.table[rows], position.labels[rows]
        mass = (atoms.mass[rows, None] * (table >= 0))[:, None, :]
        term = np.square if self.measure.reads == "squares" else _x_log_x

        def change(counts: sparse.csr_array, columns: Ints) -> Floats:
            """Of shape (rows, groups, members)."""
            left = counts.sorted_indices()[sources.repeat(atoms.n_members), columns.ravel()].reshape(
                mass.shape
            )
            joined = counts[groups].toarray()[:, columns].transpose(1, 0, 2)
            return term(left - mass) - term(left) + term(joined + mass) - term(joined)

        entries = change(position.counts, np.maximum(table, 0))
        sizes = change(
            atoms.by_member(position.counts), np.broadcast_to(np.arange(atoms.n_members), table.shape)
        )
        if self.measure.reads == "squares":
            after: Sums = sums._replace(
                cell_squares=sums.cell_squares + entries, a_squares=sums.a_squares + sizes
            )
        else:
            after = sums._replace(cell_logs=sums.cell_logs + entries, a_logs=sums.a_logs + sizes)
        return self.sign * member_mean(self.measure, after, atoms) - position.value


@dataclass(frozen=True)
class MirkinObjective(TableObjective):
    """Mirkin's distance is a sum over pairs, so a gain is a difference of two sums of table rows."""

    @property
    def steps_per_group(self) -> float:
        return self.atoms.incidence.n_entries / 16 + 4 * self.atoms.n_hyperedges

    def _value(self, labels: Ints, counts: sparse.csr_array) -> float:
        atoms, weight = self.atoms, self.atoms.hyperedge_weight
        if atoms.is_complete:
            own_pairs = atoms.n_members * np.square(totals(labels, atoms.mass)).sum()
        else:
            labelled = atoms.by_member(counts)
            own_pairs = (labelled.data**2 * atoms.member_weight[labelled.indices]).sum()
        shared_pairs = (counts.data**2 * weight[counts.indices]).sum()
        return (
            float(2 * shared_pairs - own_pairs - (weight * atoms.hyperedge_mass**2).sum()) / atoms.n_members
        )

    def gains(self, position: Position, rows: Ints, groups: Ints) -> Floats:
        incidence = self.atoms.incidence.take(rows)
        pull = incidence.dot(self._pull_table(position, groups).T)
        gains = self._gain(
            pull, self._own_pull(position, incidence, rows)[:, None], self.atoms.mass[rows, None]
        )
        return np.where(position.labels[rows, None] == groups, 0, gains)

    def best_moves(self, position: Position, groups: Ints) -> tuple[Ints, Floats]:
        atoms = self.atoms
        slot = np.full(position.new_group + 1, -1)
        slot[groups] = np.arange(len(groups))
        best, pull = atoms.incidence.best(self._pull_table(position, groups), avoid=slot[position.labels])
        return groups[best], self._gain(
            pull, self._own_pull(position, atoms.incidence, slice(None)), atoms.mass
        )

    def extended(self, position: Position) -> Ints:
        """Each atom's best group in a position on a subset of the atoms."""
        return self.atoms.incidence.best(self._pull_table(position, np.arange(position.new_group)))[0]

    def _gain(self, pull: Floats, own_pull: Floats, mass: Floats) -> Floats:
        return 2 * mass * (pull - own_pull) / self.atoms.n_members

    def _pull_table(self, position: Position, groups: Ints) -> Floats:
        """By hyperedge: the mass of a group that it holds, less the labelled mass that it does not."""
        atoms, counts = self.atoms, position.counts[groups].toarray()
        return atoms.hyperedge_weight * (
            2 * counts - atoms.member_sums(counts.T)[atoms.member_of_hyperedge].T
        )

    def _own_pull(self, position: Position, incidence: Incidence, rows: Any) -> Floats:
        """The pull of each row's own group, without the row itself."""
        atoms, labels, counts = self.atoms, position.labels[rows], position.counts.copy()
        n_votes = incidence.dot(atoms.hyperedge_weight)
        counts.data *= atoms.hyperedge_weight[counts.indices]
        if atoms.is_complete:
            labelled = n_votes * totals(position.labels, atoms.mass)[labels]
        else:
            members = (
                atoms.member_incidence if incidence is atoms.incidence else atoms.member_incidence.take(rows)
            )
            labelled = members.own(atoms.by_member(counts), labels)
        return 2 * incidence.own(counts, labels) - labelled - n_votes * atoms.mass[rows]


def _x_log_x(values: Floats) -> Floats:
    return xlogy(values, np.maximum(values, 1e-300))


def objective_for(atoms: Atoms, measure: MeasureLike) -> Objective:
    """The fastest objective that the measure allows."""
    measure = as_measure(measure)
    if measure is as_measure("mirkin"):
        return MirkinObjective(atoms, measure)
    if measure.reads in ("squares", "logs"):
        return SumObjective(atoms, measure)
    return (FunctionObjective if measure.reads == "labels" else TableObjective)(atoms, measure)
