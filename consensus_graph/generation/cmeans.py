"""Fuzzy c-means (Bezdek, 1981)."""

from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import Floats, Ints, frozen
from ..support.checks import check_count, check_positive
from ..support.jit import kernel
from .centres import starting_centres
from .equal_rows import merge_equal_rows
from .features import Features, dense


class FuzzyCentres(NamedTuple):
    """A fitted c-means. The objective is Σ wᵢ uᵢⱼᵐ ‖xᵢ − vⱼ‖²."""

    centres: Floats
    m: float
    objective: float
    n_iter: int

    def predict_proba(self, features: Features) -> Floats:
        return _memberships(frozen(dense(features), float), frozen(self.centres), self.m)

    def predict(self, features: Features) -> Ints:
        return self.predict_proba(features).argmax(axis=1)


def fit_cmeans(
    features: Features,
    rng: np.random.Generator,
    weight: Floats | None = None,
    *,
    n_clusters: int,
    m: float = 2.0,
    init: str | ArrayLike = "k-means++",
    n_init: int = 1,
    max_iter: int = 100,
    tol: float = 1e-8,
) -> FuzzyCentres:
    """The best of `n_init` runs. The options are those of `FuzzyCMeans`."""
    if not isinstance(m, Real) or not 1 < m < np.inf:
        raise ValueError(f"m must be a finite number above 1, not {m!r}. For m = 1, use k-means.")
    check_count("n_init", n_init)
    check_count("max_iter", max_iter)
    if tol != 0:
        check_positive("tol", tol)
    points, weight = map(frozen, merge_equal_rows(dense(features), weight))

    def run(centres: Floats) -> FuzzyCentres:
        objective, previous, n_iter = np.inf, np.inf, -1
        updated = centres
        while n_iter < 1 or (n_iter < max_iter and abs(previous - objective) > tol * previous):
            centres, previous, n_iter = updated, objective, n_iter + 1
            updated, objective = _step(points, weight, frozen(centres), float(m))
        return FuzzyCentres(centres, float(m), objective, n_iter)

    if not isinstance(init, str):
        return run(_given_centres(init, (n_clusters, points.shape[1])))
    fits = (run(starting_centres(points, weight, n_clusters, init, rng)) for _ in range(n_init))
    return min(fits, key=lambda fit: fit.objective)


def _given_centres(init: ArrayLike, shape: tuple[int, int]) -> Floats:
    centres = np.array(init, dtype=float)
    if centres.shape != shape or not np.isfinite(centres).all():
        raise ValueError(f"init must hold finite centres of shape {shape}, but has shape {centres.shape}.")
    return centres


@kernel
def _share_out(points: Floats, point: int, centres: Floats, m: float, shares: Floats) -> float:
    """Fill in one point's memberships, and return its part of the objective."""
    closest = np.inf
    for cluster in range(len(centres)):
        distance = 0.0
        for axis in range(points.shape[1]):
            distance += (points[point, axis] - centres[cluster, axis]) ** 2
        shares[cluster], closest = distance, min(closest, distance)
    # Distances are taken relative to the closest, so that no power overflows and 0/0 never arises.
    total = 0.0
    for cluster in range(len(centres)):
        share = 1.0 if shares[cluster] == closest else closest / shares[cluster]
        shares[cluster] = share if m == 2 else share ** (1 / (m - 1))
        total += shares[cluster]
    for cluster in range(len(centres)):
        shares[cluster] /= total
    return closest / (total if m == 2 else total ** (m - 1))


@kernel
def _memberships(points: Floats, centres: Floats, m: float) -> Floats:
    memberships = np.empty((len(points), len(centres)))
    for point in range(len(points)):
        _share_out(points, point, centres, m, memberships[point])
    return memberships


@kernel
def _step(points: Floats, weight: Floats, centres: Floats, m: float) -> tuple[Floats, float]:
    """The next centres, and the objective at the present ones."""
    sums, mass, shares = np.zeros(centres.shape), np.zeros(len(centres)), np.empty(len(centres))
    objective = 0.0
    for point in range(len(points)):
        objective += weight[point] * _share_out(points, point, centres, m, shares)
        for cluster in range(len(centres)):
            pull = weight[point] * (shares[cluster] ** 2 if m == 2 else shares[cluster] ** m)
            mass[cluster] += pull
            for axis in range(points.shape[1]):
                sums[cluster, axis] += pull * points[point, axis]
    for cluster in range(len(centres)):
        for axis in range(points.shape[1]):
            has_mass = mass[cluster] > 0
            sums[cluster, axis] = sums[cluster, axis] / mass[cluster] if has_mass else centres[cluster, axis]
    return sums, objective
