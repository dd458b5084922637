"""The leading eigenvectors of a graph's normalised adjacency matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..support.arrays import Floats, ratio
from ..support.memory import TooLargeError
from .base import WeightedGraph
from .factored import FactoredGraph

MAX_EIGENVECTOR_VALUES = 20_000_000
_DIRECT_SIZE = 160
_TOLERANCE = 1e-5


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
    for _ in range(12):
        basis = np.linalg.qr(basis)[0]
        image = multiply(basis)
        values, rotation = np.linalg.eigh(basis.T @ image)
        basis, image = basis @ rotation, image @ rotation
        vectors = basis[:, : -n_vectors - 1 : -1]
        if np.linalg.norm((image - basis * values)[:, -n_vectors:], axis=0).max() < _TOLERANCE:
            break
        basis = _damp_below(float(np.clip(values[0], 1e-6, 0.999)), multiply, basis, image)
    return vectors


def _damp_below(cutoff: float, multiply: Callable[[Floats], Floats], basis: Floats, image: Floats) -> Floats:
    # The degree stops short of drowning the smaller eigenvalues in rounding error.
    degree = int(np.clip(18 / np.arccosh(2 / cutoff - 1), 1, 16))
    previous, current = basis, 2 / cutoff * image - basis
    for _ in range(degree - 1):
        previous, current = current, 4 / cutoff * multiply(current) - 2 * current - previous
    return current
