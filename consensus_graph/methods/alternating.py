"""What the k-means methods, the mixture model and NMF share: alternate two steps from several starts."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms, Hypergraph
from ..support.arrays import Floats, Ints, ratio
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
            self.fit_model(subset, self._affinity(subset, labels, n_clusters))
            for labels in starting_labels(subset, n_clusters, self.n_init, rng)
        )
        best = max((self._iterate(subset, start) for start in starts), key=lambda step: step.objective)
        if subset is not atoms:
            best = self._iterate(atoms, best.model)
        return self._solution(atoms, best)._replace(objective=best.objective, converged=best.converged)

    def _affinity(self, atoms: Atoms, labels: Ints, n_clusters: int) -> Floats:
        return np.eye(n_clusters)[labels]

    def _solution(self, atoms: Atoms, step: Step) -> Solution:
        total = np.einsum("ij->i", step.affinity)[:, None]
        membership = ratio(step.affinity, total, 1 / step.affinity.shape[1])
        return Solution(membership.argmax(axis=1), membership)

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
    """A method that gives each atom to its closest centre: by default, each member's shares of labels.

    Its affinities are the mass of each hyperedge (row) in each cluster, so it holds no table by atom.
    """

    @abstractmethod
    def closeness(self, atoms: Atoms, model: Floats) -> Floats:
        """What each hyperedge takes off its atoms' distance to each centre.

        :meta private:
        """

    @abstractmethod
    def utility(self, atoms: Atoms, closeness: float) -> float:
        """The objective, given the summed closeness of all samples to their own centres.

        :meta private:
        """

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        return label_shares(atoms, affinity)

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        table = self.closeness(atoms, model)
        counts = self._affinity(atoms, _closest(atoms, table), model.shape[1])
        return self.utility(atoms, float((counts * table).sum())), counts

    def _affinity(self, atoms: Atoms, labels: Ints, n_clusters: int) -> Floats:
        return atoms.incidence.count(labels, atoms.mass, n_clusters).toarray().T

    def _solution(self, atoms: Atoms, step: Step) -> Solution:
        return Solution(_closest(atoms, self.closeness(atoms, step.model)))


def _closest(atoms: Atoms, table: Floats) -> Ints:
    """Only the differences between centres count, and they must fit single precision."""
    lead = table - table.max(axis=1, keepdims=True)
    return atoms.incidence.best(ratio(lead, -lead.min()).T)[0]


def label_shares(atoms: Atoms, counts: Floats) -> Floats:
    """From counts by hyperedge (rows), each one's share within its member, column by column."""
    return ratio(counts, atoms.member_sums(counts)[atoms.member_of_hyperedge])
