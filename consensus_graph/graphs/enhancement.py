"""Smooth a similarity matrix along the pairs that most members join."""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats

# Single precision halves the time, and is far finer than any useful tolerance. Below this, its values
# are rounding error, and arithmetic on the very smallest is slow.
_NEGLIGIBLE = 1e-7


class Enhanced(NamedTuple):
    similarity: Floats
    converged: bool


def enhance(
    similarity: Floats, confident: Floats, mass: Floats, fidelity: float, max_iter: int, tol: float
) -> Enhanced:
    """Minimise tr(Cᵀ·L·C) + fidelity / 2 · ‖E‖² by ADMM, with both penalties 1.

    L is the Laplacian of `confident`, and E = similarity − C is zero at its edges. C is symmetric and
    within [0, 1]. Row i stands for `mass[i]` identical samples.
    """
    links = confident * mass
    inverse = np.linalg.inv(2 * (np.diag(links.sum(axis=1) + 1) - links))
    smoother = np.where(inverse > _NEGLIGIBLE**2, inverse, 0).astype(np.float32)
    target, weight = similarity.astype(np.float32), mass.astype(np.float32)
    shrinkage = (confident == 0) / np.float32(1 + fidelity)

    def norm(matrix: np.ndarray) -> float:
        return float(np.sqrt(weight @ np.square(matrix) @ weight))

    noise = 10 * _NEGLIGIBLE * norm(target)
    smooth = error = bounded = bound_price = np.zeros_like(target)
    error_price = target
    for _ in range(max_iter):
        before = bound_price, error_price, smooth, error, bounded
        smooth = smoother @ (target - error + error_price + bounded - bound_price)
        error = shrinkage * (target - smooth + error_price)
        shifted = smooth + bound_price
        bounded = np.clip((shifted + shifted.T) / 2, 0, 1)
        error_price, bound_price = error_price + target - smooth - error, shifted - bounded
        after = bound_price, error_price, smooth, error, bounded
        if all(norm(new - old) <= tol * norm(old) + noise for old, new in zip(before, after, strict=True)):
            return Enhanced(bounded.astype(float), True)
    return Enhanced(bounded.astype(float), False)
