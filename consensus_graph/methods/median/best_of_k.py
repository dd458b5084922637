"""The best member of the ensemble."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ...graphs import coassociation_graph
from ...graphs.agglomeration import agglomerate
from ...hierarchy.repair import filled
from ...hypergraph import Hypergraph
from ...support.arrays import Ints
from ...support.memory import TooLargeError
from ..base import Solution
from .objectives import objective_for
from .search import MedianMethod

MAX_COMPARISONS = 3e10


@dataclass(frozen=True, kw_only=True)
class BestOfK(MedianMethod):
    """The member that is most like the others: the medoid.

    Samples that it leaves out join the cluster that they most resemble. Given k, the members with
    exactly k clusters compete; failing those, all do, merged down to k by average linkage.

    Parameters
    ----------
    measure : name, `metrics.Measure` or function
        As for `HillClimbing`.

    References
    ----------
    V. Filkov and S. Skiena, "Integrating microarray data by consensus clustering", International
    Journal on Artificial Intelligence Tools 13, 2004.
    """

    name: ClassVar[str] = "best_of_k"

    def solve(self, ensemble: Hypergraph, n_clusters: int | None, rng: np.random.Generator) -> Solution:
        atoms, objective = ensemble.atoms, objective_for(ensemble.atoms, self.measure)
        sizes = np.diff(atoms.offsets)
        members = np.flatnonzero(sizes == n_clusters if n_clusters in sizes else sizes).tolist()
        if len(members) * atoms.incidence.n_entries > MAX_COMPARISONS:
            raise TooLargeError(
                f"Comparing {len(members):,} members with {atoms.incidence.n_entries:,} labels each is past "
                f"the limit of {MAX_COMPARISONS:,.0f} steps. Use 'hill_climbing', or fewer members."
            )
        candidates = (
            _at_most(ensemble, filled(atoms, atoms.labels_of(member)), n_clusters) for member in members
        )
        best = max(map(objective.at, candidates), key=lambda position: position.value)
        return Solution(best.labels, objective=objective.measured(best))


def _at_most(ensemble: Hypergraph, labels: Ints, n_clusters: int | None) -> Ints:
    if n_clusters is None or labels.max() < n_clusters:
        return labels
    graph = coassociation_graph(ensemble, atoms=True).contract(labels)
    return agglomerate(graph.to_sparse(), graph.vertex_weight).cut(n_clusters)[labels]
