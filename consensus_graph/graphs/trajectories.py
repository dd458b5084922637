"""The similarity of vertices by where random walks from them go."""

import math

import numpy as np

from ..hypergraph import Atoms, Incidence, row_links
from ..hypergraph.matrices import compressed
from ..support.arrays import Floats, ratio
from .dense import require_square, require_steps

MAX_WALK_STEPS = 4e11
# The cap in the authors' demo.
_MOST_BY_DEFAULT = 20
# Walks that never meet leave ties at zero, which this share of the direct links decides.
TIE_BREAK = 1e-6


def trajectory_similarity(links: Floats, n_steps: int, copies: Floats | float = 1.0) -> Floats:
    """The cosine between two vertices' rows of P, P², … P^n_steps, where P is `links` with unit row sums.

    A vertex that stands for several `copies` counts as if the walk spread evenly over them.
    """
    side = len(links)
    work = 2.0 * n_steps * side * np.count_nonzero(links)
    require_steps(work, MAX_WALK_STEPS, f"A walk of length {n_steps:,} from each of {side:,} vertices")
    walk = Incidence.from_sparse(compressed(ratio(links, links.sum(axis=1, keepdims=True))))
    # Horner's rule for the sum of Pᵗ·(Pᵗ)ᵀ multiplies by the sparse P alone, never by a dense power.
    products: Floats = np.zeros((side, side))
    for _ in range(n_steps):
        products[np.diag_indices(side)] += 1 / copies
        products = walk.dot(walk.dot(products).T)
    scale = ratio(1, np.sqrt(products.diagonal()))
    cosine = products * np.outer(scale, scale)
    np.fill_diagonal(cosine, 1)
    return cosine


def atom_trajectories(atoms: Atoms, n_neighbours: int | None, n_steps: int | None) -> Floats:
    """The trajectory similarity of atoms, on the strongest links of their co-association."""
    require_square(atoms.n_atoms, "distinct label rows")
    default = min(max(math.isqrt(atoms.n_atoms) // 2, 1), _MOST_BY_DEFAULT)
    together = row_links(atoms.incidence.to_sparse(), atoms.hyperedge_weight / atoms.n_members).toarray()
    np.fill_diagonal(together, 0)
    rank = min(n_neighbours or default, atoms.n_atoms)
    # The margin keeps ties that rounding has parted.
    is_strong = together >= np.partition(together, -rank, axis=1)[:, [-rank]] * (1 - 1e-12)
    links = together * (is_strong | is_strong.T) * atoms.mass
    return trajectory_similarity(links, n_steps or default) + TIE_BREAK * together
