"""The least-squares consensus.

K. Hornik, "A CLUE for CLUster Ensembles", Journal of Statistical Software 14, 2005.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from ..graphs.coarsening import coreset
from ..hypergraph import Hypergraph, Incidence
from ..metrics.matching import match_clusters
from ..support.arrays import Floats, Ints, renumber
from ..support.checks import check_count
from .base import Method, Solution
from .restarts import affordable_starts, core_size, require_dense_steps, seeded_labels

_MAX_STEPS = 100
# If this many starts all end alike, the problem is an easy one.
_AGREEING_STARTS = 5


@dataclass(frozen=True, kw_only=True)
class LeastSquares(Method):
    """The membership matrix nearest to the members', each with its columns in the best order.

    Matching and averaging alternate until nothing changes. Soft partitions are used as they are.
    The objective is the weighted mean of the squared Frobenius distances, over the labelled rows.

    Parameters
    ----------
    hard : bool
        Whether the consensus must be a hard partition (clue's "HE"), or may be soft ("SE").
    n_init : int, optional
        The number of starts. By default from 3 for large problems up to 200 for small, hard ones.
    """

    name: ClassVar[str] = "least_squares"
    hard: bool = False
    n_init: int | None = None

    def __post_init__(self) -> None:
        if self.n_init is not None:
            check_count("n_init", self.n_init)

    def parts_atoms(self, ensemble: Hypergraph) -> bool:
        return ensemble.memberships is not None

    def evaluate(self, ensemble: Hypergraph, labels: Ints) -> float | None:
        members = _Members.of(ensemble)
        if members.incidence.n_rows * (labels.max() + 1) > 2**22:
            return None
        membership = np.eye(labels.max() + 1)[labels]
        return members.distance(membership, members.incidence.dot(members.match(membership)))

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        members = _Members.of(ensemble)
        require_dense_steps(self.name, members.incidence, n_clusters)
        rows, factor = coreset(members.incidence, members.mass, core_size(n_clusters), rng)
        core = replace(members, incidence=members.incidence.take(rows), mass=members.mass[rows] * factor)

        fits: list[_Fit] = []
        n_starts = self.n_init or affordable_starts(core.incidence, n_clusters, most=200)
        for start in range(n_starts):
            best = min(fits, key=lambda fit: fit.distance, default=None)
            matching = core.starting_matching(start, n_clusters, best, rng)
            fits.append(core.descend(matching, self.hard)._replace(membership=np.empty(0)))
            distances = [fit.distance for fit in fits]
            is_easy = start == max(_AGREEING_STARTS, n_starts // 6) and np.ptp(distances) <= 1e-9 * max(
                distances
            )
            if is_easy and self.n_init is None:
                break
        fit = members.descend(min(fits, key=lambda fit: fit.distance).matching, self.hard)
        return Solution(
            fit.membership.argmax(axis=1), None if self.hard else fit.membership, objective=fit.distance
        )


class _Fit(NamedTuple):
    distance: float
    matching: Floats
    membership: Floats


@dataclass(frozen=True)
class _Members:
    """The members' membership matrices side by side.

    A *matching* has one row per input cluster, with its member's weight in the column that it is matched to.
    """

    incidence: Incidence
    mass: Floats
    offsets: Ints
    weight: Floats

    @classmethod
    def of(cls, ensemble: Hypergraph) -> _Members:
        atoms = ensemble.atoms
        if ensemble.memberships is None:
            return cls(atoms.incidence, atoms.mass, atoms.offsets, atoms.member_weight / atoms.n_members)
        used = np.flatnonzero(ensemble.partition_weight)
        matrices, weight = (
            [ensemble.memberships[at][atoms.sample] for at in used],
            ensemble.partition_weight[used],
        )
        offsets = np.cumsum([0, *(matrix.shape[1] for matrix in matrices)])
        return cls(Incidence.from_sparse(np.hstack(matrices)), atoms.mass, offsets, weight / weight.sum())

    @cached_property
    def cluster_weight(self) -> Floats:
        return np.repeat(self.weight, np.diff(self.offsets))

    @cached_property
    def n_votes(self) -> Floats:
        return self.incidence.dot(self.cluster_weight)

    @cached_property
    def own_squares(self) -> float:
        values = self.incidence.rows.values
        squared = Incidence(
            self.incidence.rows._replace(values=None if values is None else values**2),
            len(self.cluster_weight),
        )
        return float((self.mass * squared.dot(self.cluster_weight)).sum())

    def match(self, membership: Floats) -> Floats:
        """Each member's best column order."""
        overlap = self.incidence.transposed_dot(self.mass[:, None] * membership)
        partner = np.concatenate(
            [match_clusters(overlap[start:stop]) for start, stop in pairwise(self.offsets)]
        )
        return self.cluster_weight[:, None] * (partner[:, None] == np.arange(membership.shape[1]))

    def average(self, votes: Floats, hard: bool) -> Floats:
        """The nearest membership matrix. The votes of unmatched clusters are shared out evenly."""
        if hard:
            return np.eye(votes.shape[1])[votes.argmax(axis=1)]
        shares = votes / self.n_votes[:, None]
        shares += np.maximum(1 - np.einsum("ij->i", shares), 0)[:, None] / votes.shape[1]
        return shares

    def distance(self, membership: Floats, votes: Floats) -> float:
        by_row = self.n_votes * np.einsum("ij,ij->i", membership, membership) - 2 * np.einsum(
            "ij,ij->i", membership, votes
        )
        return max(0.0, float((self.mass * by_row).sum()) + self.own_squares)

    def descend(self, matching: Floats, hard: bool) -> _Fit:
        best = _Fit(np.inf, matching, matching)
        for _ in range(_MAX_STEPS):
            votes = self.incidence.dot(matching)
            membership = self.average(votes, hard)
            if (distance := self.distance(membership, votes)) >= best.distance:
                break
            best, matching = _Fit(distance, matching, membership), self.match(membership)
            if np.array_equal(matching, best.matching):
                break
        return best

    def starting_matching(
        self, start: int, n_clusters: int, best: _Fit | None, rng: np.random.Generator
    ) -> Floats:
        """Spread-out seeds, random memberships, or the best so far with noise added, in turn."""
        if start < 3 or start % 4 == 0:
            labels = seeded_labels(self.incidence, self.mass, self.cluster_weight, n_clusters, rng)
            return self.match(np.eye(n_clusters)[renumber(labels)])
        if best is None or start <= _AGREEING_STARTS or start % 4 == 1:
            return self.match(rng.dirichlet(np.ones(n_clusters), self.incidence.n_rows))
        membership = self.average(self.incidence.dot(best.matching), hard=False)
        noise = rng.dirichlet(np.full(n_clusters, 0.3), self.incidence.n_rows)
        share = rng.uniform(0.2, 0.7)
        return self.match((1 - share) * membership + share * noise)
