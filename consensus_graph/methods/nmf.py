"""Non-negative matrix factorisation."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..hypergraph import Atoms, Hypergraph
from ..support.arrays import Floats, ratio
from ..support.memory import TooLargeError
from .alternating import AlternatingMethod
from .base import Solution

MAX_STEPS = 1e9
_SWEEPS = 3


@dataclass(frozen=True, kw_only=True)
class NMF(AlternatingMethod):
    """Approximate the co-association S by U·Uᵀ with U ≥ 0, and label each sample by its largest entry.

    S is never formed. Where the paper has multiplicative updates, this alternates non-negative least
    squares, which needs far fewer steps. The objective is the mean square of S that the fit explains.

    Parameters
    ----------
    n_init, max_iter, tol
        As for `QMI`.

    References
    ----------
    T. Li, C. Ding and M. I. Jordan, "Solving consensus and semi-supervised clustering problems using
    nonnegative matrix factorization", ICDM 2007.
    """

    name: ClassVar[str] = "nmf"

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        if ensemble.n_atoms * n_clusters**2 > MAX_STEPS:
            raise TooLargeError(
                f"{n_clusters:,} clusters of {ensemble.n_atoms:,} atoms are past the limit of 'nmf': atoms "
                f"× k² up to {MAX_STEPS:,.0f}. Ask for fewer clusters, or use the default method."
            )
        return super().solve(ensemble, n_clusters, rng)

    def fit_model(self, atoms: Atoms, affinity: Floats) -> Floats:
        """S·U in factored form, stacked on UᵀU, after each column is scaled to fit S best.

        :meta private:
        """
        weighted = affinity * (atoms.mass / atoms.mass.sum())[:, None]
        by_cluster, gram = atoms.incidence.transposed_dot(weighted), affinity.T @ weighted
        weight = atoms.hyperedge_weight / atoms.n_members
        captured, squares = weight @ by_cluster**2, np.square(gram)
        # Without this, the alternating steps would swing between too large and too small.
        scale = np.ones(len(gram))
        for _ in range(20):
            scale *= ratio(captured, squares @ scale**2) ** 0.25
        return np.vstack([weight[:, None] * by_cluster * scale, gram * np.outer(scale, scale)])

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        table, gram = np.split(model, [atoms.n_hyperedges])
        target = np.ascontiguousarray(atoms.incidence.dot(table).T)
        factor = np.maximum(np.linalg.pinv(gram, hermitian=True) @ target, 0)
        for column in np.tile(np.flatnonzero(gram.diagonal()), _SWEEPS):
            factor[column] += (target[column] - gram[column] @ factor) / gram[column, column]
            np.maximum(factor[column], 0, out=factor[column])
        explained = np.einsum("ij,ij->j", 2 * target - gram @ factor, factor)
        return float(np.average(explained, weights=atoms.mass)), factor.T
