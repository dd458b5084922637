"""The median partition by hill climbing."""

from dataclasses import dataclass
from typing import ClassVar

from .objectives import Position
from .search import Search, SearchMethod, is_better

_PATIENCE = 60


@dataclass(frozen=True, kw_only=True)
class HillClimbing(SearchMethod):
    """Move samples while that helps, from each start, and then from shaken copies of the best.

    It ends when the budget is spent, or up to 60 climbs in a row bring nothing.
    The options are those of `SearchMethod`.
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
