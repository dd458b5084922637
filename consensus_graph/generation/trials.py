"""Trial runs of Leiden on a network, and the merit of what they find."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs.leiden import Links, leiden
from ..support.arrays import Floats, Ints
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from .blocks import Blocks
from .chance import Significance, against_chance, effective_edges

# Communities that explain this many times their cost need no test. A random tree's explain about their cost.
CLEAR = 1.2
# They must do so by these nats, since a single heavy edge can earn a few dozen.
MARGIN = 100.0

# At this resolution, Leiden parts only what few edges join.
_COARSE = 0.2
_LOWEST = 0.5
_STEP = np.sqrt(2)
_MOST_TRIALS = 60


class Trial(NamedTuple):
    """One partition, and the nats that it explains and costs in each connected component."""

    resolution: float
    labels: Ints
    fit: Floats
    cost: Floats
    next_resolution: float

    @classmethod
    def of(cls, labels: Ints, resolution: float, components: Blocks) -> Trial:
        found = replace(components, labels=labels)
        if (fit := found.fit(components)).sum() <= 0:
            return cls(resolution, labels, np.zeros_like(fit), np.zeros_like(fit), 0.0)
        return cls(resolution, labels, fit, found.cost(components), found.resolution)

    @property
    def is_clear(self) -> bool:
        return (self.fit - CLEAR * self.cost).clip(0).sum() > MARGIN


def merits(trials: list[Trial], charged: float = 1.0) -> Floats:
    """The nats saved if a share of the cost is `charged`. Where none are, the share of its cost a run earns.

    Beside clear communities, components that lose do not count, or a large random one would set the scale.
    """
    if any(trial.is_clear for trial in trials):
        return np.array([(trial.fit - trial.cost).clip(0).sum() for trial in trials])
    fit, cost = np.array([(trial.fit.sum(), charged * trial.cost.sum()) for trial in trials]).T
    return fit - cost if (fit > cost).any() else fit / np.maximum(cost, 1)


@dataclass(frozen=True, eq=False)
class ScaleSearch:
    """Makes the trials on one network, which has no loops."""

    adjacency: sparse.csr_array
    rng: np.random.Generator
    n_jobs: int | None

    @cached_property
    def links(self) -> Links:
        return Links.by_degree(self.adjacency)

    @cached_property
    def components(self) -> Blocks:
        labels = connected_components(self.adjacency, connection="strong")[1]
        return Blocks(self.links, labels, effective_edges(self.adjacency) if self.adjacency.nnz else 0)

    @cached_property
    def coarse(self) -> Trial:
        return self.run([_COARSE])[0]

    def blocks(self, labels: Ints) -> Blocks:
        return replace(self.components, labels=labels)

    def among(self, is_kept: np.ndarray) -> ScaleSearch:
        """The search on some of the nodes, as a network of their own."""
        return self if is_kept.all() else replace(self, adjacency=self.adjacency[is_kept][:, is_kept])

    def run(self, resolutions: list[float]) -> list[Trial]:
        tasks = [(float(resolution), draw_seed(self.rng)) for resolution in resolutions]
        return parallel_map(_trial, tasks, self.components, n_jobs=self.n_jobs, prefer_threads=True)

    @cached_property
    def trials(self) -> list[Trial]:
        """Raise the resolution until two runs are worse than one before. Where the best is far, leap."""
        trials = [self.coarse] if self.coarse.is_clear else []
        resolution = max([_LOWEST, *(trial.next_resolution / 2 for trial in trials)])
        while len(trials) < _MOST_TRIALS:
            trials += self.run([resolution, _STEP * resolution])
            merit = merits(trials)
            is_shattered = trials[-1].labels.max() + 1 == len(self.links.size)
            if is_shattered or (resolution >= 2 and merit[-2:].max() < merit.max()):
                break
            resolution = max(2 * resolution, trials[-1].next_resolution / 2)
        return trials

    def raised(self, resolution: float, n_wanted: int, n_runs: int) -> float:
        """The first resolution from the given one at which several runs all have that many communities."""
        for _ in range(_MOST_TRIALS):
            found = min(trial.labels.max() + 1 for trial in self.run([resolution] * n_runs))
            if found >= min(n_wanted, len(self.links.size)):
                break
            resolution *= np.clip(np.sqrt(n_wanted / (found + 1)), 1.1, 4)
        return resolution

    def against_chance(self, resolution: float) -> Significance:
        return against_chance(self.adjacency, resolution, self.rng, self.n_jobs)


def _trial(task: tuple[float, int], components: Blocks) -> Trial:
    (resolution, seed), links = task, components.network
    labels = leiden(links, resolution / links.size.sum(), np.random.default_rng(seed))
    return Trial.of(labels, resolution, components)
