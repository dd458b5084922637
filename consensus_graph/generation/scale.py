"""The resolutions at which a network has communities. docs/networks.md gives the reasons."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs.leiden import Links, leiden
from ..metrics import adjusted_rand
from ..support.arrays import Floats, Ints
from ..support.checks import warn
from ..support.parallel import parallel_map
from ..support.seeds import draw_seed
from .blocks import Blocks
from .chance import EVIDENT, beats_chance, rewired

# Resolutions serve if they have this share of the best merit.
NEAR = 0.97
# Runs at two resolutions have found the same communities if their ARI is this.
SAME = 0.98
# Communities that explain this many times their cost need no test. A random tree's explain about their cost.
CLEAR = 1.2
# They must do so by these nats, since a single heavy edge can earn a few dozen.
MARGIN = 100.0
# From this crowding on, communities are arbitrary parts of a continuum.
CROWDED = 2.0
# The resolutions for a continuum, which has no scale of its own: modularity's, and somewhat below.
PLAIN = 0.5, 1.1

_LOWEST = 0.5
_STEP = np.sqrt(2)
_MOST_TRIALS = 60
# A few large, faint communities show only in a narrow band of resolutions, which the steps may miss.
_FAINT = [0.6, 0.77, 0.84, 0.92]
# At this resolution, Leiden finds the connected components.
_NO_RESOLUTION = 1e-12


class Trial(NamedTuple):
    """One Leiden run, and what it explains and costs in each connected component."""

    resolution: float
    labels: Ints
    fit: Floats
    cost: Floats
    next_resolution: float

    @property
    def is_clear(self) -> bool:
        return (self.fit - CLEAR * self.cost).clip(0).sum() > MARGIN


def find_resolutions(
    adjacency: sparse.csr_array, n_members: int, n_wanted: int, rng: np.random.Generator, n_jobs: int | None
) -> list[float]:
    """A resolution for each member, high enough for `n_wanted` communities. The network has no loops."""
    if adjacency.nnz == 0:
        return [1.0] * n_members
    search = Search(adjacency, rng, n_jobs)
    trials = search.climb()
    is_clear = any(trial.is_clear for trial in trials)
    if not is_clear:
        trials = sorted(trials + search.run(_FAINT), key=lambda trial: trial.resolution)
    if is_clear or _is_significant(search, trials[_merit(trials, is_clear).argmax()]):
        merit = _merit(trials if is_clear else _discounted(trials, search), is_clear)
        resolutions = _resolutions(trials, merit, n_members, search.blocks)
        if resolutions[0] < 1:
            # Down there, one run may find faint communities and the next leave the network whole.
            n_components = search.components.labels.max() + 1
            resolutions = np.maximum(resolutions, search.raised(resolutions[0], n_components + 1, 4))
    else:
        needs_more = n_wanted > search.components.labels.max() + 1
        resolutions = np.full(n_members, 1.0 if needs_more else _NO_RESOLUTION)
    if n_wanted > 1:
        resolutions *= search.raised(float(np.median(resolutions)), n_wanted, 2) / np.median(resolutions)
    return [float(f"{resolution:.3g}") for resolution in resolutions]


def _is_significant(search: Search, best: Trial) -> bool:
    """Whether both the network and its largest component beat chance. If not even components do, it warns."""
    test = partial(beats_chance, resolution=best.resolution, rng=search.rng, n_jobs=search.n_jobs)
    is_divided = test(search.adjacency)
    if (
        is_divided
        and best.fit.any()
        and (not search.components.labels.any() or test(search.largest_component()))
    ):
        return True
    if not is_divided or search.components.modularity < EVIDENT:
        warn(
            "The network has no communities: it divides no better than a random network with the same "
            "degrees. The clusters are its connected components."
        )
    return False


def _discounted(trials: list[Trial], search: Search) -> list[Trial]:
    """Charge only the share of the cost that chance earns back. The whole would merge faint communities."""
    by_chance = replace(search, adjacency=rewired(search.adjacency, search.rng)).run([1.0, 1.0])
    fit, cost = _totals(by_chance).sum(axis=1)
    return [trial._replace(cost=(fit / cost if fit else 1) * trial.cost) for trial in trials]


def _resolutions(
    trials: list[Trial], merit: Floats, n_members: int, blocks: Callable[[Ints], Blocks]
) -> Floats:
    """Spread over those near the best, unless the communities there are parts of a continuum."""
    tried = np.log([trial.resolution for trial in trials])
    grid = np.union1d(tried, np.linspace(tried[0], tried[-1], 200))
    span = grid[np.interp(grid, tried, merit) >= NEAR * merit.max()]
    if blocks(trials[merit.argmax()].labels).crowding() > CROWDED:
        near = np.flatnonzero(merit >= NEAR * merit.max())
        steady = [
            at for at, then in pairwise(near) if adjusted_rand(trials[at].labels, trials[then].labels) >= SAME
        ]
        span = tried[[steady[-1], steady[-1] + 1]] if steady else np.log(PLAIN)
    return np.exp(np.quantile(span, (np.arange(n_members) + 0.5) / n_members))


def _merit(trials: list[Trial], is_clear: bool) -> Floats:
    """The nats saved or, where no run saves any, the share of its cost that a run earns.

    Beside clear communities, components that lose do not count, or a large random one would set the scale.
    """
    if is_clear:
        return np.array([(trial.fit - trial.cost).clip(0).sum() for trial in trials])
    fit, cost = _totals(trials)
    return fit - cost if (fit > cost).any() else fit / np.maximum(cost, 1)


def _totals(trials: list[Trial]) -> Floats:
    return np.array([(trial.fit.sum(), trial.cost.sum()) for trial in trials]).T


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
        resolution = _LOWEST
        while len(trials) < _MOST_TRIALS:
            trials += self.run([resolution, _STEP * resolution])
            merit = _merit(trials, any(trial.is_clear for trial in trials))
            is_shattered = trials[-1].labels.max() + 1 == len(self.links.size)
            if is_shattered or (resolution >= 2 and merit[-2:].max() < merit.max()):
                break
            resolution = max(2 * resolution, trials[-1].next_resolution / 2)
        return trials

    def run(self, resolutions: list[float]) -> list[Trial]:
        tasks = [(float(resolution), draw_seed(self.rng)) for resolution in resolutions]
        return parallel_map(_trial, tasks, self.components, n_jobs=self.n_jobs, prefer_threads=True)

    def largest_component(self) -> sparse.csr_array:
        nodes = np.flatnonzero(self.components.labels == self.components.between.size.argmax())
        return self.adjacency[nodes][:, nodes]

    def raised(self, resolution: float, n_wanted: int, n_runs: int) -> float:
        """The first resolution from the given one at which several runs all have that many communities."""
        for _ in range(_MOST_TRIALS):
            found = min(trial.labels.max() + 1 for trial in self.run([resolution] * n_runs))
            if found >= min(n_wanted, len(self.links.size)):
                break
            resolution *= np.clip(np.sqrt(n_wanted / (found + 1)), 1.1, 4)
        return resolution


def _trial(task: tuple[float, int], components: Blocks) -> Trial:
    (resolution, seed), links = task, components.network
    labels = leiden(links, resolution / links.size.sum(), np.random.default_rng(seed))
    found = replace(components, labels=labels)
    if (fit := found.fit(components)).sum() <= 0:
        return Trial(resolution, labels, np.zeros(1), np.zeros(1), 0.0)
    return Trial(resolution, labels, fit, found.cost(components), found.resolution)
