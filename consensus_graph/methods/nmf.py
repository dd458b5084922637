"""Non-negative matrix factorisation."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from ..hypergraph import Atoms, Hypergraph
from ..support.arrays import Floats, frozen, ratio
from ..support.jit import kernel
from ..support.memory import TooLargeError
from ..support.threads import over_blocks
from .alternating import AlternatingMethod
from .base import Solution

MAX_STEPS = 1e9
_SWEEPS, _TILE = 3, 128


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
        by_hyperedge, gram = atoms.incidence.transposed_dot(weighted), affinity.T @ weighted
        weight = atoms.hyperedge_weight / atoms.n_members
        captured, squares = weight @ by_hyperedge**2, np.square(gram)
        # Without this, the alternating steps would swing between too large and too small.
        scale = np.ones(len(gram))
        for _ in range(20):
            scale *= ratio(captured, squares @ scale**2) ** 0.25
        return np.vstack([weight[:, None] * by_hyperedge * scale, gram * np.outer(scale, scale)])

    def assign(self, atoms: Atoms, model: Floats) -> tuple[float, Floats]:
        table, gram = np.split(model, [atoms.n_hyperedges])
        factor, explained = atoms.incidence.dot(table), np.zeros(atoms.n_atoms)
        fit = partial(
            _least_squares, frozen(gram), frozen(np.linalg.pinv(gram, hermitian=True)), factor, explained
        )
        over_blocks(fit, atoms.n_atoms, factor.size * len(gram))
        return float(np.average(explained, weights=atoms.mass)), factor


@kernel
def _least_squares(
    gram: Floats, inverse: Floats, rows: Floats, explained: Floats, start: int, stop: int
) -> None:
    """Replace each row t by about the u ≥ 0 that maximises 2·u·t − u·gram·u, which is what it `explained`.

    The free optimum is clipped, and then improved one entry at a time. The innermost loops run over a
    tile of rows, which lets the compiler vectorise them.
    """
    width = len(gram)
    target, factor, rest = np.zeros((width, _TILE)), np.zeros((width, _TILE)), np.zeros(_TILE)
    for first in range(start, stop, _TILE):
        size = min(_TILE, stop - first)
        for row in range(size):
            for column in range(width):
                target[column, row] = rows[first + row, column]
        for column in range(width):
            _combine(inverse[column], target, rest)
            for row in range(_TILE):
                factor[column, row] = max(rest[row], 0.0)
        for _ in range(_SWEEPS):
            for column in range(width):
                _combine(gram[column], factor, rest)
                step = 1 / gram[column, column] if gram[column, column] else 0.0
                for row in range(_TILE):
                    factor[column, row] = max(
                        factor[column, row] + step * (target[column, row] - rest[row]), 0.0
                    )
        for column in range(width):
            _combine(gram[column], factor, rest)
            for row in range(size):
                explained[first + row] += (2 * target[column, row] - rest[row]) * factor[column, row]
                rows[first + row, column] = factor[column, row]


@kernel
def _combine(weights: Floats, table: Floats, out: Floats) -> None:
    """out = weights @ table."""
    for row in range(_TILE):
        out[row] = 0.0
    for column in range(len(weights)):
        weight = weights[column]
        for row in range(_TILE):
            out[row] += weight * table[column, row]
