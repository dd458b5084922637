"""The members' membership matrices side by side, and the two steps of the least-squares consensus.

A *matching* has one row per hyperedge, with its member's weight in the consensus column that it
is matched to. An *overlap* has the same shape, and holds the mass that the two share.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..graphs.coarsening import weighted_subset
from ..hypergraph import Hypergraph, Incidence
from ..metrics.matching import match_clusters
from ..support.arrays import Floats, Ints

_MAX_STEPS = 100
_MAX_GRAM_HYPEREDGES = 1000


class Fit(NamedTuple):
    distance: float
    matching: Floats
    converged: bool = False


@dataclass(frozen=True)
class MemberMatrices:
    incidence: Incidence
    mass: Floats
    offsets: Ints
    weight: Floats

    @classmethod
    def of(cls, ensemble: Hypergraph) -> MemberMatrices:
        """The soft partitions if the ensemble has any, and otherwise its atoms."""
        atoms = ensemble.atoms
        if ensemble.memberships is None:
            return cls(atoms.incidence, atoms.mass, atoms.offsets, atoms.member_weight / atoms.n_members)
        used = np.flatnonzero(ensemble.partition_weight)
        matrices = [ensemble.memberships[at][atoms.sample] for at in used]
        weight = ensemble.partition_weight[used]
        offsets = np.cumsum([0, *(matrix.shape[1] for matrix in matrices)])
        return cls(Incidence.from_sparse(np.hstack(matrices)), atoms.mass, offsets, weight / weight.sum())

    def subset(self, size: int, rng: np.random.Generator) -> MemberMatrices:
        """A weighted subset of about `size` rows, if there are more."""
        if self.incidence.n_rows <= size:
            return self
        rows, factor = weighted_subset(self.incidence, self.mass, size, rng)
        return replace(self, incidence=self.incidence.take(rows), mass=self.mass[rows] * factor)

    @cached_property
    def hyperedge_weight(self) -> Floats:
        return np.repeat(self.weight, np.diff(self.offsets))

    @cached_property
    def gram(self) -> Floats | None:
        """Fᵀ·diag(mass / votes)·F, if it is small."""
        is_small = self.incidence.n_columns <= _MAX_GRAM_HYPEREDGES
        return self.incidence.gram(self.mass / self._n_votes) if is_small else None

    def overlap(self, membership: Floats) -> Floats:
        return self.incidence.transposed_dot(self.mass[:, None] * membership)

    def match(self, overlap: Floats) -> Floats:
        """Each member's best column order."""
        partner = np.concatenate(
            [match_clusters(overlap[start:stop]) for start, stop in pairwise(self.offsets)]
        )
        return self.hyperedge_weight[:, None] * (partner[:, None] == np.arange(overlap.shape[1]))

    def average(self, matching: Floats, hard: bool) -> Floats:
        """The nearest membership matrix. The votes of unmatched hyperedges are shared out evenly."""
        if hard:
            return np.eye(matching.shape[1])[self.incidence.best(matching.T)[0]]
        return self.incidence.dot(self._shares(matching)) / self._n_votes[:, None]

    def distance_to(self, labels: Ints) -> float:
        """The weighted mean of the squared distances from a hard partition."""
        counts = self.incidence.count(labels, self.mass).T.tocsr()
        shared = 0.0
        for weight, (start, stop) in zip(self.weight, pairwise(self.offsets), strict=True):
            entries = counts[start:stop].tocoo()
            shared += weight * entries.data[match_clusters(entries)[entries.row] == entries.col].sum()
        return max(0.0, float((self.mass * self._n_votes).sum() - 2 * shared + self._squares))

    def descend(self, matching: Floats, hard: bool) -> Fit:
        """Average and match in turn, until nothing changes."""
        best = Fit(np.inf, matching)
        for _ in range(_MAX_STEPS):
            distance, overlap = self._score(matching, hard)
            if distance >= best.distance:
                return best._replace(converged=True)
            best, matching = Fit(distance, matching), self.match(overlap)
            if np.array_equal(matching, best.matching):
                return best._replace(converged=True)
        return best

    def _score(self, matching: Floats, hard: bool) -> tuple[float, Floats]:
        """The distance and the overlap of the matching's average."""
        shares = self._shares(matching)
        overlap = (
            self.overlap(self.average(matching, hard)) if hard or self.gram is None else self.gram @ shares
        )
        lengths = self.hyperedge_weight @ overlap.sum(axis=1) if hard else (overlap * shares).sum()
        return max(0.0, float(lengths - 2 * (overlap * matching).sum() + self._squares)), overlap

    def _shares(self, matching: Floats) -> Floats:
        return matching + (self.hyperedge_weight - matching.sum(axis=1))[:, None] / matching.shape[1]

    @cached_property
    def _n_votes(self) -> Floats:
        return self.incidence.dot(self.hyperedge_weight)

    @cached_property
    def _squares(self) -> float:
        """The members' own mean squared length."""
        rows = self.incidence.rows
        squared = replace(
            self.incidence, rows=rows._replace(values=None if rows.values is None else rows.values**2)
        )
        return float((self.mass * squared.dot(self.hyperedge_weight)).sum())
