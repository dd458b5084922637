"""The finite mixture model."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats
from .alternating import SHARE_FLOOR, AlternatingMethod, label_shares


@dataclass(frozen=True, kw_only=True)
class Mixture(AlternatingMethod):
    """Fit by EM a mixture in which each cluster draws each member's label independently.

    Missing labels drop out of the likelihood, and a member's weight is the power of its factor.
    The objective is the mean log-likelihood.

    Parameters
    ----------
    n_init, max_iter, tol
        As for `QMI`.

    References
    ----------
    A. Topchy, A. K. Jain and W. Punch, "A mixture model for clustering ensembles", SDM 2004.
    """

    name: ClassVar[str] = "mixture"

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        """The label probabilities, with the mixing proportions as a last row.

        :meta private:
        """
        weighted = atoms.mass[:, None] * affinity
        shares = label_shares(atoms, atoms.incidence.transposed_dot(weighted))
        return np.vstack([shares, np.einsum("ij->j", weighted) / atoms.mass.sum()])

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        logs = atoms.incidence.dot(atoms.hyperedge_weight[:, None] * np.log(model[:-1] + SHARE_FLOOR))
        logs = logs + np.log(model[-1] + 1e-300)
        top = logs[np.arange(len(logs)), logs.argmax(axis=1)]
        logs -= top[:, None]
        posterior = np.exp(np.maximum(logs, -600, out=logs), out=logs)
        total = np.einsum("ij->i", posterior)
        posterior /= total[:, None]
        return float(np.average(top + np.log(total), weights=atoms.mass)), posterior
