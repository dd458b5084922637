"""Quadratic mutual information."""

from dataclasses import dataclass
from typing import ClassVar

from ..hypergraph import Atoms
from ..support.arrays import Floats
from .alternating import KMeansMethod


@dataclass(frozen=True, kw_only=True)
class QMI(KMeansMethod):
    """Maximise the mean category utility, which is k-means on the rows of the incidence matrix.

    A member that does not label a sample adds nothing to its distances.

    Parameters
    ----------
    n_init : int, optional
        The number of starts, the first being the spectral cut. By default 3 to 10, by the problem's size.
    max_iter : int
        The most steps from one start.
    tol : float
        The relative gain in the objective below which a start ends.

    References
    ----------
    A. Topchy, A. K. Jain and W. Punch, "Combining multiple weak clusterings", ICDM 2003.
    """

    name: ClassVar[str] = "qmi"

    def closeness(self, atoms: Atoms, model: Floats) -> Floats:
        lengths = atoms.member_sums(model**2)[atoms.member_of_hyperedge]
        return atoms.hyperedge_weight[:, None] * (2 * model - lengths)

    def utility(self, atoms: Atoms, closeness: float) -> float:
        by_chance = (atoms.hyperedge_weight * atoms.hyperedge_mass * atoms.label_share).sum()
        return float((closeness - by_chance) / atoms.mass.sum() / atoms.n_members)
