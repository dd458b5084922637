"""The default method."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from ..graphs import WeightedGraph, coassociation_graph, reliability
from ..hypergraph import Hypergraph
from ..partitioners import Linkage
from .base import Method, Solution


@dataclass(frozen=True)
class Auto(Method):
    """Average linkage on the co-association, with each cluster weighted by reliability over size."""

    name: ClassVar[str] = "auto"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        weight = reliability(ensemble) / ensemble.atoms.cluster_size
        return coassociation_graph(ensemble, cluster_weight=weight, atoms=True)

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        cut = Linkage(refine=True).cut(self.graph(ensemble), n_clusters, rng)
        return Solution(cut.labels, coarsening=cut.coarsening)

    def choose(
        self, ensemble: Hypergraph, choices: list[int] | None, rng: np.random.Generator
    ) -> tuple[Solution, pd.Series]:
        """The solution whose number of clusters has the highest modularity, and the score of each."""
        graph = self.graph(ensemble)
        choices = choices or list(range(1, min(ensemble.n_atoms, np.diff(ensemble.atoms.offsets).max()) + 1))
        solutions = {k: self.solve(ensemble, k, rng) for k in choices}
        shares = {
            k: graph.contract(found.labels).to_dense() / graph.degrees.sum() for k, found in solutions.items()
        }
        scores = pd.Series(
            {k: np.trace(share) - np.square(share.sum(axis=0)).sum() for k, share in shares.items()}
        )
        return solutions[scores.idxmax()], scores
