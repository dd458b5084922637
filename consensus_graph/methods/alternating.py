"""What the k-means methods, the mixture model and NMF share: alternate two steps from several starts."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms, Hypergraph
from ..support.arrays import Floats, ratio
from ..support.checks import check_count, check_positive
from .base import Method, Solution
from .restarts import require_dense_steps, starting_labels, subset_of, subset_size

# Keeps a label that a cluster has not shown yet from ruling that cluster out for good.
SHARE_FLOOR = 1e-8


class Step(NamedTuple):
    """The objective (higher is better), each atom's affinity to each cluster, and the next model."""

    objective: float
    affinity: Floats
    model: Floats
    converged: bool


@dataclass(frozen=True, kw_only=True)
class AlternatingMethod(Method):
    """A method whose model is a table with one row per hyperedge and one column per consensus cluster.

    Parameters
    ----------
    n_init : int, optional
        The number of starts, the first being the spectral cut. By default 3 to 10, by the problem's size.
    max_iter : int
    tol : float
        The relative gain in the objective below which a start ends.
    """

    n_init: int | None = None
    max_iter: int = 100
    tol: float = 1e-5

    def __post_init__(self) -> None:
        check_count("n_init", 1 if self.n_init is None else self.n_init)
        check_count("max_iter", self.max_iter)
        check_positive("tol", self.tol)

    @abstractmethod
    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        """The model for the given affinities.

        :meta private:
        """

    @abstractmethod
    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        """The objective, and the affinities under the given model.

        :meta private:
        """

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        atoms = ensemble.atoms
        require_dense_steps(self.name, atoms.incidence, n_clusters)
        subset = subset_of(atoms, subset_size(n_clusters), rng)
        starts = (
            np.eye(n_clusters)[labels] for labels in starting_labels(subset, n_clusters, self.n_init, rng)
        )
        best = max(
            (self._iterate(subset, self.fit_model(subset, start)) for start in starts),
            key=lambda step: step.objective,
        )
        if subset is not atoms:
            best = self._iterate(atoms, best.model)
        membership = ratio(best.affinity, np.einsum("ij->i", best.affinity)[:, None], 1 / n_clusters)
        return Solution(
            membership.argmax(axis=1), membership, objective=best.objective, converged=best.converged
        )

    def _iterate(self, atoms: Atoms, model: Floats) -> Step:
        previous = -np.inf
        for _ in range(self.max_iter):
            objective, affinity = self.assign(atoms, model)
            if objective - previous <= self.tol * abs(objective):
                return Step(objective, affinity, model, True)
            previous, model = objective, self.fit_model(atoms, affinity)
        return Step(objective, affinity, model, False)


@dataclass(frozen=True, kw_only=True)
class KMeansMethod(AlternatingMethod):
    """A method that gives each atom to its closest centre: by default, each member's shares of labels."""

    @abstractmethod
    def closeness(self, atoms: Atoms, model: Floats) -> Floats:
        """Minus each atom's distance to each centre, up to a constant for the atom.

        :meta private:
        """

    @abstractmethod
    def utility(self, atoms: Atoms, closeness: Floats) -> float:
        """The objective, given each atom's closeness to its own centre.

        :meta private:
        """

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        return super().solve(ensemble, n_clusters, rng)._replace(membership=None)

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        return label_shares(atoms, atoms.incidence.transposed_dot(atoms.mass[:, None] * affinity))

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        scores = self.closeness(atoms, model)
        labels = scores.argmax(axis=1)
        return self.utility(atoms, scores[np.arange(len(labels)), labels]), np.eye(model.shape[1])[labels]


def label_shares(atoms: Atoms, counts: Floats) -> Floats:
    """From counts by hyperedge (rows), each one's share within its member, column by column."""
    return ratio(counts, atoms.member_sums(counts)[atoms.member_of_hyperedge])
