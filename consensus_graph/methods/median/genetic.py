"""The median partition by a genetic algorithm."""

import heapq
from dataclasses import dataclass
from operator import attrgetter
from typing import ClassVar

import numpy as np

from ...support.checks import check_count
from .objectives import Position
from .search import Search, SearchMethod, is_better

_PATIENCE = 150


@dataclass(frozen=True, kw_only=True)
class Genetic(SearchMethod):
    """Seek the median partition by a genetic algorithm. k is free unless it is given.

    Unlike the paper's, a child takes some whole clusters from one parent and the rest from another. Every
    other child mutates. Each climbs to a local optimum, and replaces the worst if it is better and new.

    Parameters
    ----------
    measure, init, max_sweeps
        As for `HillClimbing`.
    population : int
        How many partitions are kept.

    References
    ----------
    D. Cristofor and D. Simovici, "Finding median partitions using information-theoretical-based genetic
    algorithms", Journal of Universal Computer Science 8, 2002.
    """

    name: ClassVar[str] = "genetic"
    population: int = 12

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("population", self.population, least=2)

    def explore(self, search: Search, starts: list[Position]) -> None:
        rng, n_failures = search.rng, 0
        population = [search.climb(start) for start in starts[: self.population]]
        while search.has_budget and n_failures < min(_PATIENCE, search.max_sweeps / 10):
            mother, father = (population[parent].labels for parent in rng.integers(len(population), size=2))
            is_inherited = rng.random(mother.max() + 1) < 0.5
            labels = search.repaired(np.where(is_inherited[mother], mother, mother.max() + 1 + father))
            record = search.best
            child = search.climb(search.visit(search.shaken(labels) if rng.random() < 0.5 else labels))
            n_failures = 0 if is_better(child, record) else n_failures + 1
            if all(child.value != other.value for other in population):
                population = heapq.nlargest(self.population, [*population, child], key=attrgetter("value"))
