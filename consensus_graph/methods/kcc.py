"""K-means-based consensus clustering."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import xlogy

from ..hypergraph import Atoms
from ..support.arrays import Floats
from .alternating import SHARE_FLOOR, KMeansMethod


@dataclass(frozen=True, kw_only=True)
class KCC(KMeansMethod):
    """Maximise the entropy utility: k-means whose distance is the surprise at a sample's labels.

    The objective is the mean mutual information with the members, in bits. KCC with the category
    utility is `QMI`. A member that does not label a sample adds nothing to its distances.

    Parameters
    ----------
    n_init, max_iter, tol
        As for `QMI`.

    References
    ----------
    J. Wu, H. Liu, H. Xiong, J. Cao and J. Chen, "K-means-based consensus clustering: a unified view",
    IEEE Transactions on Knowledge and Data Engineering 27, 2015.
    """

    name: ClassVar[str] = "kcc"

    def closeness(self, atoms: Atoms, model: Floats) -> Floats:
        return atoms.hyperedge_weight[:, None] * np.log2(np.maximum(model, SHARE_FLOOR))

    def utility(self, atoms: Atoms, closeness: float) -> float:
        by_chance = atoms.hyperedge_weight @ xlogy(atoms.hyperedge_mass, atoms.label_share) / np.log(2)
        return float((closeness - by_chance) / atoms.mass.sum() / atoms.n_members)
