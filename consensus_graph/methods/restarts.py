"""Starting points for the iterative methods, and the work that they may spend on them."""

from collections.abc import Iterator

import numpy as np

from ..graphs.coarsening import weighted_subset
from ..graphs.factored import atom_graph
from ..hypergraph import Atoms, Incidence
from ..kmeans.spherical import nearest_centre, spread_rows
from ..partitioners import Spectral
from ..support.arrays import Floats, Ints, ratio
from ..support.memory import TooLargeError, require_dense

MAX_DENSE_STEPS = 5e9
MAX_DENSE_TABLE = 2e7


def subset_size(n_clusters: int) -> int:
    """How many atoms the starts are compared on. The best start is then finished on all of them."""
    return max(4000, 40 * n_clusters)


def subset_of(atoms: Atoms, size: int, rng: np.random.Generator) -> Atoms:
    """The atoms themselves, or a weighted subset of about `size` if there are more."""
    if atoms.n_atoms <= size:
        return atoms
    rows, factor = weighted_subset(atoms.incidence, atoms.mass, size, rng)
    return atoms.take(rows, atoms.mass[rows] * factor)


def affordable_starts(incidence: Incidence, n_clusters: int, most: int) -> int:
    """The number of starts that fit into a fixed amount of work."""
    steps = (incidence.n_entries / 4 + 4 * incidence.n_rows + 20 * incidence.n_columns) * n_clusters
    return int(np.clip(6e6 / steps, 3, most))


def require_dense_steps(method: str, incidence: Incidence, n_clusters: int) -> None:
    """Refuse a problem that is too large for a method that weighs every label against every cluster."""
    way_out = "Ask for fewer clusters, or use the default method."
    if (
        incidence.n_entries * n_clusters > MAX_DENSE_STEPS
        or incidence.n_columns * n_clusters > MAX_DENSE_TABLE
    ):
        raise TooLargeError(
            f"{n_clusters:,} clusters from {incidence.n_entries:,} labels in {incidence.n_columns:,} input "
            f"clusters are past the limit of {method!r}: k × labels up to {MAX_DENSE_STEPS:,.0f}, and k × "
            f"input clusters up to {MAX_DENSE_TABLE:,.0f}. {way_out}"
        )
    require_dense(incidence.n_rows, n_clusters, f"The membership matrix of {method!r}", way_out, copies=5)


def seeded_labels(
    incidence: Incidence, mass: Floats, weight: Floats, n_clusters: int, rng: np.random.Generator
) -> Ints:
    """Each row's nearest of `n_clusters` seed rows that lie far apart."""
    seeds = spread_rows(incidence, mass, weight, n_clusters, rng)
    labels = np.maximum(nearest_centre(incidence, incidence.take(seeds).to_sparse(), weight), 0)
    labels[seeds] = np.arange(len(seeds))
    return labels


def starting_labels(
    atoms: Atoms, n_clusters: int, n_init: int | None, rng: np.random.Generator
) -> Iterator[Ints]:
    """The spectral cut, and then seeded partitions."""
    weight = ratio(atoms.hyperedge_weight, atoms.hyperedge_mass)
    yield (Spectral().cut(atom_graph(atoms, weight), n_clusters, rng).labels)
    for _ in range((n_init or affordable_starts(atoms.incidence, n_clusters, most=10)) - 1):
        yield seeded_labels(atoms.incidence, atoms.mass, atoms.hyperedge_weight, n_clusters, rng)
