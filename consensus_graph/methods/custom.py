"""Adapt a user's consensus function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..hypergraph import Hypergraph
from ..partitioners.custom import checked_labels, name_of
from ..support.seeds import call_seeded
from .base import Method, Solution


@dataclass(frozen=True)
class CustomMethod(Method):
    """Wraps ``function(ensemble, n_clusters[, random_state])``, which returns one label per sample."""

    function: Callable[..., Any]

    @property
    def name(self) -> str:  # type: ignore[override]
        return name_of(self.function)

    def parts_atoms(self, ensemble: Hypergraph) -> bool:
        return True

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        answer = call_seeded(self.function, ensemble, n_clusters, rng=rng)
        answer = getattr(answer, "labels", answer)
        labels = checked_labels(answer, ensemble.sample_names, f"the method {self.name!r}")
        return Solution(labels[ensemble.atoms.sample])
