"""The resolutions at which a network has communities. docs/networks.md gives the reasons."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs.leiden import Links, leiden
from ..graphs.rewiring import rewired
from ..metrics import adjusted_rand
from ..support.arrays import Floats, Ints
from ..support.checks import warn
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from .blocks import Blocks

# Resolutions serve if they have this share of the best merit.
NEAR = 0.97
# Runs at two resolutions have found the same communities if their ARI is this.
SAME = 0.98
# From this crowding on, communities are arbitrary parts of a continuum.
CROWDED = 2.0
# The resolutions for a continuum, which has no scale of its own: modularity's, and somewhat below.
PLAIN = 0.5, 1.1

_LOWEST = 0.5
_STEP = np.sqrt(2)
_MOST_TRIALS = 60
# At this resolution, Leiden finds the connected components.
_NO_RESOLUTION = 1e-12
# A random network passes for more about once in 500 times: Student's t with 7 degrees of freedom.
_N_REWIRED, _STANDARD_ERRORS = 8, 4.5


class Trial(NamedTuple):
    """One Leiden run, and what it explains and costs beyond the connected components."""

    resolution: float
    labels: Ints
    fit: float
    cost: float
    next_resolution: float


def find_resolutions(
    adjacency: sparse.csr_array, n_members: int, n_wanted: int, rng: np.random.Generator, n_jobs: int | None
) -> list[float]:
    """A resolution for each member, high enough for `n_wanted` communities. The network has no loops."""
    if adjacency.nnz == 0:
        return [1.0] * n_members
    search = Search(adjacency, rng, n_jobs)
    trials = search.climb()
    if max(trial.fit - trial.cost for trial in trials) > 0 or search.beats_chance():
        resolutions = _resolutions(trials, n_members, search.blocks)
    else:
        if search.components.fit <= search.components.cost:
            warn(
                "The network has no communities: it divides no better than a random network with the same "
                "degrees. Only its connected components are real."
            )
        needs_more = n_wanted > search.components.labels.max() + 1
        resolutions = np.full(n_members, 1.0 if needs_more else _NO_RESOLUTION)
    if n_wanted > 1:
        resolutions *= search.raised(float(np.median(resolutions)), n_wanted) / np.median(resolutions)
    return [float(f"{resolution:.3g}") for resolution in resolutions]


def _resolutions(trials: list[Trial], n_members: int, blocks: Callable[[Ints], Blocks]) -> Floats:
    """Spread over those near the best, unless the communities there are parts of a continuum."""
    merit, tried = _merit(trials), np.log([trial.resolution for trial in trials])
    grid = np.union1d(tried, np.linspace(tried[0], tried[-1], 200))
    span = grid[np.interp(grid, tried, merit) >= NEAR * merit.max()]
    if blocks(trials[merit.argmax()].labels).crowding() > CROWDED:
        near = np.flatnonzero(merit >= NEAR * merit.max())
        steady = [
            at for at, then in pairwise(near) if adjusted_rand(trials[at].labels, trials[then].labels) >= SAME
        ]
        span = tried[[steady[-1], steady[-1] + 1]] if steady else np.log(PLAIN)
    return np.exp(np.quantile(span, (np.arange(n_members) + 0.5) / n_members))


def _merit(trials: list[Trial]) -> Floats:
    """The nats saved or, where no run saves any, the share of its cost that a run earns."""
    fit, cost = np.array([(trial.fit, trial.cost) for trial in trials]).T
    return fit - cost if (fit > cost).any() else np.maximum(fit, 0) / np.maximum(cost, 1)


@dataclass(frozen=True, eq=False)
class Search:
    """Trial runs on one network."""

    adjacency: sparse.csr_array
    rng: np.random.Generator
    n_jobs: int | None

    @cached_property
    def links(self) -> Links:
        return Links.by_degree(self.adjacency)

    @cached_property
    def n_edges(self) -> float:
        """As many equal edges would be as much evidence."""
        weight = self.adjacency.data
        return float(weight.sum() ** 2 / np.square(weight).sum() / 2)

    @cached_property
    def components(self) -> Blocks:
        return self.blocks(connected_components(self.adjacency, connection="strong")[1])

    def blocks(self, labels: Ints) -> Blocks:
        return Blocks(self.links, labels, self.n_edges)

    def climb(self) -> list[Trial]:
        """Raise the resolution until two runs are worse than one before. Where the best is far, leap."""
        trials: list[Trial] = []
        resolution, baseline = _LOWEST, (self.components.fit, self.components.cost)
        while len(trials) < _MOST_TRIALS:
            trials += self._map(self._trial, [resolution, _STEP * resolution], *baseline)
            merit = _merit(trials)
            is_shattered = trials[-1].labels.max() + 1 == len(self.links.size)
            if is_shattered or (resolution >= 2 and merit[-2:].max() < merit.max()):
                break
            resolution = max(2 * resolution, trials[-1].next_resolution / 2)
        return trials

    def beats_chance(self) -> bool:
        """Whether the largest component has a higher modularity than rewired copies of it."""
        largest = np.flatnonzero(self.components.labels == self.components.between.size.argmax())
        scores = self._map(
            _modularity, [False] * 2 + [True] * _N_REWIRED, self.adjacency[largest][:, largest]
        )
        own, others = np.mean(scores[:2]), scores[2:]
        return bool(own > np.mean(others) + _STANDARD_ERRORS * np.std(others, ddof=1) + 1e-9)

    def raised(self, resolution: float, n_wanted: int) -> float:
        """The first resolution from the given one at which a run has that many communities."""
        for _ in range(_MOST_TRIALS):
            found = leiden(self.links, resolution / self.links.size.sum(), self.rng).max() + 1
            if found >= min(n_wanted, len(self.links.size)):
                break
            resolution *= np.clip(np.sqrt(n_wanted / found), 1.15, 4)
        return resolution

    def _trial(self, resolution: float, rng: np.random.Generator, fit: float, cost: float) -> Trial:
        found = self.blocks(leiden(self.links, resolution / self.links.size.sum(), rng))
        if found.labels.max() == self.components.labels.max():
            return Trial(resolution, found.labels, 0.0, 0.0, 0.0)
        return Trial(resolution, found.labels, found.fit - fit, found.cost - cost, found.resolution)

    def _map(self, function: Callable[..., Any], values: list[Any], *shared: Any) -> list[Any]:
        tasks = [(value, draw_seed(self.rng)) for value in values]
        return parallel_map(_seeded, tasks, function, *shared, n_jobs=self.n_jobs, prefer_threads=True)


def _seeded(task: tuple[Any, int], function: Callable[..., Any], *shared: Any) -> Any:
    return function(task[0], np.random.default_rng(task[1]), *shared)


def _modularity(is_rewired: bool, rng: np.random.Generator, adjacency: sparse.csr_array) -> float:
    links = Links.by_degree(rewired(adjacency, rng) if is_rewired else adjacency)
    return Blocks(links, leiden(links, 1 / links.size.sum(), rng), 1).modularity
