"""The median partition by hill climbing."""

from dataclasses import dataclass
from typing import ClassVar

from .objectives import Position
from .search import Search, SearchMethod, is_better

_PATIENCE = 60


@dataclass(frozen=True, kw_only=True)
class HillClimbing(SearchMethod):
    """Seek the median partition by moving samples while that helps. k is free unless it is given.

    It climbs from each start, and then from shaken copies of the best, until the budget is spent or up to
    60 climbs in a row bring nothing. Where the paper makes one move at a time, it makes many at once.
    With "mirkin", a large ensemble is searched on a weighted subset, and the best is climbed on the whole.

    Parameters
    ----------
    measure : name, `metrics.Measure` or function
        What is optimised, as a mean over the members. A function takes two label arrays and returns a
        similarity. It is called afresh for every move, which suits small inputs only.
    init : labels by sample, optional
        Where to start. By default, from the default method, average linkage and up to 20 members.
    max_sweeps : int, optional
        The budget, in passes over the labels. By default from 30 on large inputs to 1,500 on small ones.

    References
    ----------
    V. Filkov and S. Skiena, "Integrating microarray data by consensus clustering", International
    Journal on Artificial Intelligence Tools 13, 2004.
    """

    name: ClassVar[str] = "hill_climbing"

    def explore(self, search: Search, starts: list[Position]) -> None:
        current = max(map(search.climb, starts), key=lambda position: position.value)
        n_failures = 0
        while search.has_budget and n_failures < min(_PATIENCE, search.max_sweeps / 25):
            summit = search.climb(search.visit(search.shaken(current.labels)))
            n_failures = 0 if is_better(summit, current) else n_failures + 1
            # Walking across a plateau finds ways up that its first point does not have.
            current = current if is_better(current, summit) else summit
