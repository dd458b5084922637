"""The median partition by simulated annealing."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .objectives import Position
from .search import Search, SearchMethod

_SWEEPS_PER_COOLING = 60
_MAX_MOVERS = 20_000


@dataclass(frozen=True, kw_only=True)
class Annealing(SearchMethod):
    """Seek the median partition by simulated annealing. k is free unless it is given.

    Each move is drawn with odds exp(gain / temperature), from a temperature of about a move's typical
    loss. After cooling it climbs, and heats up again.

    Parameters
    ----------
    measure, init, max_sweeps
        As for `HillClimbing`.

    References
    ----------
    V. Filkov and S. Skiena, "Integrating microarray data by consensus clustering", International
    Journal on Artificial Intelligence Tools 13, 2004.
    """

    name: ClassVar[str] = "annealing"

    def explore(self, search: Search, starts: list[Position]) -> None:
        search.climb(starts[0])
        rng, n_atoms = search.rng, search.atoms.n_atoms
        n_movers = min(-(-n_atoms // 4), _MAX_MOVERS)
        while search.has_budget:
            position, heat = search.best, 0.0
            n_steps = min(_SWEEPS_PER_COOLING, (search.max_sweeps - search.n_sweeps + 1) // 2)
            for cooling in np.geomspace(rng.uniform(0.2, 2), 0.03, n_steps):
                rows, groups = rng.choice(n_atoms, n_movers, replace=False), search.targets(position)
                gains = search.objective.gains(position, rows, groups)
                heat = heat or float(np.abs(gains).mean())
                drawn = groups[np.argmax(gains + heat * cooling * rng.gumbel(size=gains.shape), axis=1)]
                position = search.visit(search.moved(position, rows, drawn))
            search.climb(position)
