"""Quadratic mutual information.

A. Topchy, A. K. Jain and W. Punch, "Combining multiple weak clusterings", ICDM 2003.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..hypergraph import Atoms, Hypergraph
from ..support.arrays import Floats
from .alternating import AlternatingMethod, label_shares
from .base import Solution


@dataclass(frozen=True, kw_only=True)
class QMI(AlternatingMethod):
    """Maximise the mean category utility, which is k-means on the rows of the incidence matrix.

    A member that does not label a sample adds nothing to its distances. The options are those of
    `AlternatingMethod`.
    """

    name: ClassVar[str] = "qmi"

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        return super().solve(ensemble, n_clusters, rng)._replace(membership=None)

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        return label_shares(atoms, atoms.incidence.transposed_dot(atoms.mass[:, None] * affinity))

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        weight, lengths = atoms.cluster_weight, atoms.member_sums(model**2)[atoms.member_of_cluster]
        scores = atoms.incidence.dot(weight[:, None] * (2 * model - lengths))
        labels = scores.argmax(axis=1)
        by_chance = (weight * atoms.cluster_size * atoms.label_share).sum()
        utility = (atoms.mass * scores[np.arange(len(labels)), labels]).sum() - by_chance
        return float(utility / atoms.mass.sum() / atoms.n_members), np.eye(model.shape[1])[labels]
