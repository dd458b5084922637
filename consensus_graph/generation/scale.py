"""The resolutions at which a network has communities. docs/networks.md gives the reasons."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..graphs.leiden import Links, leiden, moved
from ..metrics import adjusted_rand
from ..support.arrays import Floats, Ints, renumber
from .bethe import spectral_groups
from .trials import ScaleSearch, Trial, merits

# Resolutions serve if they have this share of the best merit.
NEAR = 0.97
# Runs at two resolutions have found the same communities if their ARI is this.
SAME = 0.98
# From this crowding on, communities are arbitrary parts of a continuum.
CROWDED = 2.0
# The resolutions for a continuum, which has no scale of its own: modularity's, and somewhat below.
PLAIN = 0.5, 1.1

# A few large, faint communities show only in a narrow band of resolutions, which the climb may miss.
_FAINT = [0.6, 0.77, 0.84, 0.92]
# The share of nodes that a member puts in a random group, so that members differ where the edges leave doubt.
_SHAKEN = 0.2


class Scale(NamedTuple):
    """How members divide a network: by Leiden at one of the `resolutions`, or by moves from a `start`.

    Without communities, the resolutions are 0 and the start is the connected components. `made` holds the
    trials that serve as members, by resolution.
    """

    links: Links
    resolutions: Floats
    start: Ints | None = None
    made: dict[float, Ints] | None = None

    @property
    def divides(self) -> bool:
        return bool(self.resolutions.any())

    def member(self, resolution: float, rng: np.random.Generator, **options: int) -> Ints:
        if self.made and resolution in self.made and not options:
            return self.made[resolution]
        if self.start is None:
            return leiden(self.links, resolution / self.links.size.sum(), rng, **options)
        if not self.divides:
            return self.start
        is_shaken = (rng.random(len(self.start)) < _SHAKEN) & (self.links.size > 0)
        shaken = np.where(is_shaken, rng.permutation(self.start), self.start)
        return moved(self.links, shaken, resolution / self.links.size.sum(), rng).astype(np.int64)


def find_scale(search: ScaleSearch, n_members: int) -> Scale:
    """One scale for the whole of a network."""
    undivided = Scale(search.links, np.zeros(n_members), search.components.labels)
    if not search.adjacency.nnz:
        return undivided
    trials = search.trials
    if any(trial.is_clear for trial in trials):
        return _near_the_best(search, trials, merits(trials), n_members)

    trials = sorted(trials + search.run(_FAINT), key=lambda trial: trial.resolution)
    best = trials[merits(trials).argmax()]
    is_largest = search.components.labels == search.components.between.size.argmax()
    largest = search.among(is_largest)
    significance = largest.against_chance(best.resolution)
    is_modular = significance.is_modular and best.fit.any()
    if significance.least_eigenvalue is not None:
        groups = spectral_groups(largest.adjacency, significance.least_eigenvalue, search.rng)
        spectral = _polished(search, is_largest, groups)
        if not is_modular or merits([*trials, spectral], significance.earned).argmax() == len(trials):
            return Scale(search.links, np.ones(n_members), spectral.labels)
    if not is_modular:
        return undivided
    # The whole cost would merge faint communities, so only the share that chance earns back is charged.
    return _near_the_best(search, trials, merits(trials, significance.earned), n_members)


def with_at_least(n_wanted: int, scale: Scale, search: ScaleSearch) -> Scale:
    """The scale, made finer if members would have fewer communities than are wanted."""
    if scale.start is not None and (scale.start.max() + 1 >= n_wanted or not search.adjacency.nnz):
        return scale
    resolutions = scale.resolutions if scale.start is None else np.ones_like(scale.resolutions)
    median = float(np.median(resolutions))
    return Scale(scale.links, _rounded(resolutions * search.raised(median, n_wanted, 2) / median))


def _polished(search: ScaleSearch, is_grouped: np.ndarray, groups: Ints) -> Trial:
    """The components with one of them in groups, after single nodes have moved."""
    labels = search.components.labels.astype(np.int64)
    labels[is_grouped] = len(labels) + groups
    polished = moved(search.links, renumber(labels), 1 / search.links.size.sum(), search.rng)
    return Trial.of(polished.astype(np.int64), 1.0, search.components)


def _near_the_best(search: ScaleSearch, trials: list[Trial], merit: Floats, n_members: int) -> Scale:
    """Spread over the resolutions near the best, unless the communities there are parts of a continuum."""
    tried = np.log([trial.resolution for trial in trials])
    grid = np.union1d(tried, np.linspace(tried[0], tried[-1], 200))
    span = grid[np.interp(grid, tried, merit) >= NEAR * merit.max()]
    if search.blocks(trials[merit.argmax()].labels).crowding() > CROWDED:
        near = np.flatnonzero(merit >= NEAR * merit.max())
        steady = [
            at for at, then in pairwise(near) if adjusted_rand(trials[at].labels, trials[then].labels) >= SAME
        ]
        span = tried[[steady[-1], steady[-1] + 1]] if steady else np.log(PLAIN)
    resolutions = np.exp(np.quantile(span, (np.arange(n_members) + 0.5) / n_members))
    if resolutions[0] < 1:
        # Down there, one run may find faint communities and the next leave the network whole.
        n_components = search.components.labels.max() + 1
        resolutions = np.maximum(resolutions, search.raised(resolutions[0], n_components + 1, 4))
    return _reusing(trials, search.links, _rounded(resolutions))


def _reusing(trials: list[Trial], links: Links, resolutions: Floats) -> Scale:
    """Let each trial within the resolutions stand in for the nearest, which spares up to half of the runs."""
    made = {}
    for trial, tried in zip(trials, _rounded([trial.resolution for trial in trials]), strict=True):
        nearest = np.abs(np.log(resolutions / tried)).argmin()
        if resolutions[0] < tried < resolutions[-1] and resolutions[nearest] not in made:
            resolutions[nearest], made[tried] = tried, trial.labels
    # Members at one resolution must still be different runs.
    return Scale(links, resolutions, made={at: made[at] for at in made if (resolutions == at).sum() == 1})


def _rounded(resolutions: Iterable[float]) -> Floats:
    return np.array([float(f"{resolution:.3g}") for resolution in resolutions])
