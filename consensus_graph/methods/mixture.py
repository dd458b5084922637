"""The finite mixture model."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats
from ..support.threads import over_blocks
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
        posterior = atoms.incidence.dot(atoms.hyperedge_weight[:, None] * np.log(model[:-1] + SHARE_FLOOR))
        log_likelihood = np.empty(atoms.n_atoms)
        normalise = partial(_normalise, np.log(model[-1] + 1e-300), posterior, log_likelihood)
        over_blocks(normalise, atoms.n_atoms, 8 * posterior.size)
        return float(np.average(log_likelihood, weights=atoms.mass)), posterior


def _normalise(log_prior: Floats, rows: Floats, log_total: Floats, start: int, stop: int) -> None:
    """Turn some rows of log-likelihoods into posteriors, in place."""
    # With clusters as rows, NumPy's inner loops are long.
    logs = np.add(rows[start:stop].T, log_prior[:, None], order="C")
    logs -= (top := logs.max(axis=0))
    posterior = np.exp(np.maximum(logs, -600, out=logs), out=logs)
    posterior /= (total := posterior.sum(axis=0))
    rows[start:stop], log_total[start:stop] = posterior.T, top + np.log(total)
