"""The leading eigenvectors of a graph's normalised adjacency matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Floats, ratio
from ..support.memory import TooLargeError
from .base import WeightedGraph
from .factored import FactoredGraph

MAX_EIGENVECTOR_VALUES = 20_000_000
_DIRECT_SIZE = 160
_TOLERANCE = 1e-5
_LANCZOS_STEPS = 30


def cluster_embedding(graph: FactoredGraph, n_vectors: int, rng: np.random.Generator) -> Floats:
    """The table T for which F @ T has the directions of the graph's spectral embedding.

    This is the transfer cut: the n × n problem has the same spectrum as an m × m one, where m is
    the number of hyperedges. Each eigenvector comes scaled by the root of its eigenvalue.
    """
    incidence, root = graph.incidence, np.sqrt(graph.weight)[:, None]
    mass = ratio(graph.scale, incidence.dot(graph.weight * graph.volume))
    if incidence.n_columns <= 3000 and incidence.n_pairs < 100 * incidence.n_entries:
        multiply: Callable[[Floats], Floats] = partial(np.matmul, root * incidence.gram(mass) * root.T)
    else:

        def multiply(vectors: Floats) -> Floats:
            return root * incidence.transposed_dot(mass[:, None] * incidence.dot(root * vectors))

    return root * leading_eigenvectors(multiply, incidence.n_columns, n_vectors, rng)


def vertex_embedding(graph: WeightedGraph, n_vectors: int, rng: np.random.Generator) -> Floats:
    """The leading eigenvectors of the random walk on any graph."""
    degrees = graph.degrees[:, None]
    # A vertex without edges is a component of its own, as if it had a loop.
    is_alone = degrees <= 0
    scale = 1 / np.sqrt(np.where(is_alone, 1, degrees))

    def lazy_walk(vectors: Floats) -> Floats:
        return (vectors + scale * (graph @ (scale * vectors)) + is_alone * vectors) / 2

    return scale * leading_eigenvectors(lazy_walk, graph.n_vertices, n_vectors, rng)


def leading_eigenvectors(
    multiply: Callable[[Floats], Floats], size: int, n_vectors: int, rng: np.random.Generator
) -> Floats:
    """Eigenvectors of a symmetric matrix with its spectrum in [0, 1], largest eigenvalue first.

    Chebyshev-filtered subspace iteration. Lanczos would miss copies of a repeated eigenvalue, and
    every disconnected graph has those.
    """
    if size * n_vectors > MAX_EIGENVECTOR_VALUES:
        raise TooLargeError(
            f"{n_vectors:,} eigenvectors of length {size:,} are past the spectral limit of "
            f"{MAX_EIGENVECTOR_VALUES:,} values. Use the default method, or the 'linkage' partitioner."
        )
    width = 8 * (n_vectors * 5 // 32 + 2)
    if size <= max(_DIRECT_SIZE, 4 * width):
        return np.linalg.eigh(multiply(np.eye(size)))[1][:, : -n_vectors - 1 : -1]
    basis = multiply(rng.standard_normal((size, width)))
    floor = _spectrum_floor(multiply, basis[:, :1]) if width > 2 * _LANCZOS_STEPS else 0.0
    for _ in range(12):
        basis = np.linalg.qr(basis)[0]
        image = multiply(basis)
        values, rotation = np.linalg.eigh(basis.T @ image)
        basis, image = basis @ rotation, image @ rotation
        vectors = basis[:, : -n_vectors - 1 : -1]
        if (residual := np.linalg.norm((image - basis * values)[:, -n_vectors:], axis=0).max()) < _TOLERANCE:
            break
        cutoff = float(np.clip(values[0], 1e-6, 0.999))
        damped = _Interval(min(floor, 0.95 * cutoff), cutoff)
        needed = np.log(10 * residual / _TOLERANCE) / max(damped.growth(values[-n_vectors]), 1e-9)
        # The degree stops short of drowning the smaller eigenvalues in rounding error.
        degree = int(np.clip(min(needed + 1, 18 / damped.growth(1)), 1, 16))
        basis = _chebyshev(damped, degree, multiply, basis, image)
    return vectors


class _Interval(NamedTuple):
    """The eigenvalues that a Chebyshev filter keeps small."""

    low: float
    high: float

    def mapped(self, image: Any, vectors: Any = 1.0) -> Any:
        """`image`, the matrix times `vectors`, for the matrix that has this interval at [−1, 1]."""
        return (2 * image - (self.low + self.high) * vectors) / (self.high - self.low)

    def growth(self, eigenvalue: float) -> float:
        """The logarithm of the factor by which each degree of the filter lifts an eigenvalue."""
        return float(np.arccosh(max(self.mapped(eigenvalue), 1)))


def _chebyshev(
    damped: _Interval, degree: int, multiply: Callable[[Floats], Floats], basis: Floats, image: Floats
) -> Floats:
    previous, current = basis, damped.mapped(image, basis)
    for _ in range(degree - 1):
        previous, current = current, 2 * damped.mapped(multiply(current), current) - previous
    return current


def _spectrum_floor(multiply: Callable[[Floats], Floats], start: Floats) -> float:
    """A little less than the least eigenvalue, from a Krylov space. The higher, the sharper the filter."""
    basis = start / np.linalg.norm(start)
    for _ in range(_LANCZOS_STEPS):
        basis = np.linalg.qr(np.hstack([basis, multiply(basis[:, -1:])]))[0]
    return max(0.0, np.linalg.eigvalsh(basis.T @ multiply(basis))[0] - 0.01)
