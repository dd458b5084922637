"""What the searches share: their options, their starting points, their budget and the local climb."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ...graphs.agglomeration import agglomerate
from ...graphs.coarsening import similar_groups
from ...graphs.factored import atom_graph
from ...hierarchy import choose
from ...hierarchy.repair import filled, with_k
from ...hypergraph import Hypergraph, LabelsLike
from ...metrics.ensembles import codes_for
from ...metrics.formulas import MeasureLike, as_measure
from ...support.arrays import Ints, renumber, totals
from ...support.checks import check_count
from ...support.memory import TooLargeError
from ..base import Method, Solution
from ..restarts import subset_of
from .objectives import MirkinObjective, Objective, Position, objective_for

# In the nanoseconds of `Objective.steps_per_group`.
_STEPS_PER_SWEEP = 3e8
_STEPS_PER_SEARCH = 1.5e9
MAX_STEPS_PER_SWEEP = 3e10
_MEMBER_STARTS = 20
_SUBSET, _ATOMS_PER_CLUSTER = 16_000, 200


@dataclass(frozen=True, kw_only=True)
class MedianMethod(Method):
    """A method that optimises the mean of a measure over the members. k is free unless it is given."""

    measure: MeasureLike = "mirkin"

    def __post_init__(self) -> None:
        as_measure(self.measure)

    @property
    def needs_k(self) -> bool:
        """False, since the measure decides the number of clusters."""
        return False

    def evaluate(self, ensemble: Hypergraph, labels: Ints) -> float:
        objective = objective_for(ensemble.atoms, self.measure)
        return objective.measured(objective.at(labels))


@dataclass(frozen=True, kw_only=True)
class SearchMethod(MedianMethod):
    """A search for the median partition, from `init` or else several starts, within `max_sweeps`."""

    init: LabelsLike | None = field(default=None, compare=False)
    max_sweeps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("max_sweeps", 1 if self.max_sweeps is None else self.max_sweeps)

    @abstractmethod
    def explore(self, search: Search, starts: list[Position]) -> None:
        """Spend the search's budget, from starts that are sorted best first.

        :meta private:
        """

    def solve(self, ensemble: Hypergraph, n_clusters: int | None, rng: np.random.Generator) -> Solution:
        atoms = ensemble.atoms
        search = Search(objective_for(atoms, self.measure), n_clusters, self.max_sweeps, rng)
        size = max(_SUBSET, _ATOMS_PER_CLUSTER * max(n_clusters or 0, np.diff(atoms.offsets).max()))
        if self.init is not None:
            self._run(search, [filled(atoms, codes_for(self.init, ensemble).astype(np.int64)[atoms.sample])])
        elif isinstance(search.objective, MirkinObjective) and atoms.n_atoms > 2 * size:
            # Other measures have no quick way to place the atoms that the subset leaves out.
            trial = Search(
                objective_for(subset_of(atoms, size, rng), self.measure), n_clusters, search.max_sweeps, rng
            )
            self._run(trial, trial.starts())
            search.climb(search.visit(search.repaired(search.objective.extended(trial.best))))
        else:
            self._run(search, search.starts())
        objective = search.objective.measured(search.best)
        return Solution(search.best.labels, objective=objective, converged=search.converged)

    def _run(self, search: Search, starts: Iterable[Ints]) -> None:
        positions = [search.visit(search.repaired(labels)) for labels in starts]
        search.n_sweeps = 0
        self.explore(search, sorted(positions, key=lambda position: -position.value))


class Search:
    """The state of one search: the best position so far, and the sweeps spent."""

    def __init__(
        self, objective: Objective, n_clusters: int | None, max_sweeps: int | None, rng: np.random.Generator
    ) -> None:
        self.objective, self.n_clusters, self.rng, self.atoms = objective, n_clusters, rng, objective.atoms
        typical_k = n_clusters or int(np.median(np.diff(self.atoms.offsets))) + 1
        #: Past this many groups, only the largest are tried as targets.
        self.max_targets = int(max(_STEPS_PER_SWEEP / objective.steps_per_group, min(typical_k, 32)))
        steps = objective.steps_per_group * min(typical_k, self.max_targets)
        if steps > MAX_STEPS_PER_SWEEP:
            raise TooLargeError(
                f"With this measure, one sweep over {self.atoms.n_atoms:,} atoms is past the limit of about "
                "half a minute. Use 'mirkin', which has no such limit, or the method 'best_of_k'."
            )
        affordable = _STEPS_PER_SEARCH / (steps + 5 * self.atoms.table.size + 100 * self.atoms.n_atoms)
        least = 30 if steps <= _STEPS_PER_SWEEP else 6
        self.max_sweeps = max_sweeps or int(np.clip(affordable, least, 1500))
        self.n_sweeps = 0
        self._best: Position | None = None
        self._highest_summit: Position | None = None

    @property
    def best(self) -> Position:
        assert self._best is not None
        return self._best

    @property
    def converged(self) -> bool:
        """Whether the best position is where a climb ended for want of a gainful move."""
        return self._highest_summit is not None and not is_better(self.best, self._highest_summit)

    @property
    def has_budget(self) -> bool:
        return self.n_sweeps < self.max_sweeps

    def starts(self) -> Iterator[Ints]:
        """The labels of the default method, of average linkage, and of some members."""
        atoms, n_clusters, rng = self.atoms, self.n_clusters, self.rng
        choice = choose(atoms, rng)
        yield choice.labels(n_clusters or choice.n_clusters)
        graph = atom_graph(atoms, atoms.hyperedge_weight)
        groups = np.arange(atoms.n_atoms) if atoms.n_atoms <= 1000 else similar_groups(graph, 256, rng)
        coarse = graph.merge_rows(groups)
        merges = agglomerate(coarse.to_sparse(), coarse.vertex_weight)
        # Joining two groups lowers Mirkin's distance as long as most members join their pairs.
        yield merges.cut(n_clusters or int((merges.similarity <= atoms.n_members / 2).sum()) + 1)[groups]
        for member in rng.permutation(atoms.n_members)[: min(_MEMBER_STARTS, self.max_sweeps // 30)]:
            yield filled(atoms, atoms.labels_of(member))

    def visit(self, labels: Ints) -> Position:
        position = self.objective.at(labels)
        self.n_sweeps += 1
        if self._best is None or is_better(position, self._best):
            self._best = position
        return position

    def repaired(self, labels: Ints) -> Ints:
        return with_k(self.atoms, labels, self.n_clusters, self.rng)

    def targets(self, position: Position) -> Ints:
        """The groups that an atom may move to, with a new one if k is free."""
        largest = np.argsort(-totals(position.labels, self.atoms.mass), kind="stable")[: self.max_targets]
        return largest if self.n_clusters else np.append(largest, position.new_group)

    def moved(self, position: Position, rows: Ints, targets: Ints) -> Ints:
        """The labels after the given moves. Each move to the new group opens a group of its own."""
        labels, is_new = position.labels.copy(), targets == position.new_group
        labels[rows] = np.where(is_new, position.new_group + np.cumsum(is_new) - 1, targets)
        while self.n_clusters and not (sizes := np.bincount(labels, minlength=self.n_clusters)).all():
            stays = rows[position.labels[rows] == sizes.argmin()][-1]
            labels[stays] = position.labels[stays]
        return renumber(labels)

    def climb(self, position: Position) -> Position:
        """Make all gainful moves at once, or the better half if they clash, until there is none."""
        while self.has_budget:
            targets, gains = self.objective.best_moves(position, self.targets(position))
            may_leave = np.bincount(position.labels)[position.labels] > 1 if self.n_clusters else True
            rows = np.flatnonzero((gains > 1e-12 * abs(position.value)) & may_leave)
            rows = rows[np.argsort(-gains[rows], kind="stable")]
            while len(rows) and not is_better(
                trial := self.visit(self.moved(position, rows, targets[rows])), position
            ):
                rows = rows[: len(rows) // 2 if self.has_budget else 0]
            if len(rows) == 0:
                if self.has_budget and not is_better(self._highest_summit or position, position):
                    self._highest_summit = position
                break
            position = trial
        return position

    def shaken(self, labels: Ints) -> Ints:
        """Join two groups, split one along a hyperedge, or scatter some atoms."""
        rng, atoms, n_groups = self.rng, self.atoms, labels.max() + 1
        labels, atom = labels.copy(), rng.integers(len(labels))
        move = rng.integers(4)
        if move in (0, 1):
            labels[labels == labels[atom]] = rng.integers(n_groups)
        if move in (1, 2):
            column, atom = atoms.table[:, rng.integers(atoms.n_members)], rng.integers(len(labels))
            labels[column == column[atom]] = n_groups
        if move == 3:
            rows = np.flatnonzero(rng.random(len(labels)) < rng.uniform(0.2, 1))
            labels[rows] = rng.integers(n_groups + 1, size=len(rows))
        return self.repaired(labels)


def is_better(position: Position, other: Position) -> bool:
    return position.value > other.value + 1e-13 * abs(other.value)
