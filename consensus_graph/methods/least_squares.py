"""The least-squares consensus."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..hypergraph import Hypergraph
from ..support.arrays import Floats, Ints
from ..support.checks import check_count
from .base import Method, Solution
from .member_matrices import MemberMatrices
from .restarts import affordable_starts, require_dense_steps, seeded_labels, subset_size

_LEAST_TRIAL, _MOST_STARTS = 6, 200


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
        The number of starts. By default up to 200, and only a few if they all end alike.

    References
    ----------
    K. Hornik, "A CLUE for CLUster Ensembles", Journal of Statistical Software 14, 2005.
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
        return MemberMatrices.of(ensemble).distance_to(labels)

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        members = MemberMatrices.of(ensemble)
        require_dense_steps(self.name, members.incidence, n_clusters)
        subset = members.subset(subset_size(n_clusters), rng)
        # With the small Gram matrix, a soft step on all samples costs nothing.
        is_cheap = not self.hard and members.gram is not None
        scored = members if is_cheap else subset
        n_starts = self.n_init or (
            _MOST_STARTS if is_cheap else affordable_starts(subset.incidence, n_clusters, _MOST_STARTS)
        )
        n_trial = max(_LEAST_TRIAL, affordable_starts(subset.incidence, n_clusters, _MOST_STARTS) // 6)

        best, worst = scored.descend(_fresh_start(subset, 0, n_clusters, rng), self.hard), 0.0
        for start in range(1, n_starts):
            # If the first starts all end alike, the problem is an easy one.
            if self.n_init is None and start == n_trial and worst <= best.distance * (1 + 1e-9):
                break
            if start < _LEAST_TRIAL or start % 4 == 0:
                matching = _fresh_start(subset, start, n_clusters, rng)
            else:
                matching = _nearby_start(subset, best.matching, rng)
            fit = scored.descend(matching, self.hard)
            worst = max(worst, best.distance, fit.distance)
            best = min(best, fit, key=lambda each: each.distance)
        if scored is not members:
            best = members.descend(best.matching, self.hard)
        membership = members.average(best.matching, self.hard)
        labels, soft = membership.argmax(axis=1), None if self.hard else membership
        return Solution(labels, soft, objective=best.distance, converged=best.converged)


def _fresh_start(members: MemberMatrices, start: int, n_clusters: int, rng: np.random.Generator) -> Floats:
    """Spread-out seeds, or random memberships."""
    if start % 3 == 2:
        return members.match(members.overlap(rng.dirichlet(np.ones(n_clusters), members.incidence.n_rows)))
    labels = seeded_labels(members.incidence, members.mass, members.hyperedge_weight, n_clusters, rng)
    return members.match(members.overlap(np.eye(n_clusters)[labels]))


def _nearby_start(members: MemberMatrices, matching: Floats, rng: np.random.Generator) -> Floats:
    """Add noise to the consensus, or rebuild one of its clusters around another hyperedge."""
    membership = members.average(matching, hard=False)
    n_rows, n_clusters = membership.shape
    if rng.random() < 0.25:
        noise = rng.standard_exponential((n_rows, n_clusters)) ** 2
        return members.match(members.overlap(membership + rng.uniform(0.2, 2) / n_clusters * noise))
    column, chosen = rng.integers(n_clusters), np.zeros(len(matching))
    inside = members.incidence.transposed_dot(members.mass * membership[:, column] ** 4)
    chosen[np.argmax(np.sqrt(inside) / rng.exponential(size=len(inside)))] = 1
    membership[:, column] = members.incidence.dot(chosen)
    return members.match(members.overlap(membership))
