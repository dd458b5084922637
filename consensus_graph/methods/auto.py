"""The default method. Its steps are in `hierarchy/`, and docs/default-method.md states them in full."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..hierarchy import Choice, choose_for
from ..hypergraph import Hypergraph
from .base import Method, Solution


@dataclass(frozen=True)
class Auto(Method):
    """Keep what most members draw, and join the rest as the members suggest together.

    Unrelated members are left out, independent errors are averaged away, and one tree is pruned by
    modularity and by the members' votes. On a network, the clusters are then made connected.
    There are no options.
    """

    name: ClassVar[str] = "auto"
    takes_network: ClassVar[bool] = True
    reads_choice: ClassVar[bool] = True

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        return Solution(choose_for(ensemble, rng).labels(n_clusters))

    def answer(
        self, ensemble: Hypergraph, n_clusters: int, choice: Choice | None, rng: np.random.Generator
    ) -> Solution:
        assert choice is not None
        choice.warn_if_forced(n_clusters)
        return Solution(choice.labels(n_clusters))
