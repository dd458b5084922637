"""Spectral ensemble clustering via weighted k-means."""

from dataclasses import dataclass
from typing import ClassVar

from ..hypergraph import Atoms
from ..support.arrays import Floats, ratio
from .alternating import KMeansMethod


@dataclass(frozen=True, kw_only=True)
class SEC(KMeansMethod):
    """Minimise the normalised cut of the co-association by weighted k-means, without forming it.

    A sample's point is its row of the incidence matrix over its degree, and it weighs that degree.
    The objective is the normalised association: k less the cut.

    Parameters
    ----------
    n_init, max_iter, tol
        As for `QMI`.

    References
    ----------
    H. Liu, J. Wu, T. Liu, D. Tao and Y. Fu, "Spectral ensemble clustering via weighted k-means:
    theoretical and practical evidence", IEEE Transactions on Knowledge and Data Engineering 29, 2017.
    """

    name: ClassVar[str] = "sec"

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        return ratio(affinity, (atoms.hyperedge_weight * atoms.hyperedge_mass) @ affinity)

    def closeness(self, atoms: Atoms, model: Floats) -> Floats:
        weight = atoms.hyperedge_weight[:, None]
        lengths = atoms.hyperedge_weight @ model**2
        # A degree is the sum of its sample's hyperedge sizes, so one product gives both terms.
        return weight * (2 * model - atoms.hyperedge_mass[:, None] * lengths)

    def utility(self, atoms: Atoms, closeness: float) -> float:
        return closeness
