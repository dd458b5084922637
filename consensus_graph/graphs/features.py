"""Co-association rows as features."""

import numpy as np

from ..hypergraph import EnsembleLike, as_hypergraph
from ..support.arrays import Floats
from ..support.memory import TooLargeError, require_dense
from .transformations import coassociation_graph

MAX_FEATURES = 5000


def coassociation_features(ensemble: EnsembleLike) -> Floats:
    """Points with the same Euclidean distances as the rows of the co-association matrix.

    Kuncheva, Hadjitodorov and Todorova (2006) cluster those rows as if they were data. These
    points serve any clusterer that goes by Euclidean distance just as well.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.

    Returns
    -------
    (n_samples, n_features) ndarray
        It has no more columns than there are hyperedges or atoms. Over 5,000 are refused.

    Examples
    --------
    >>> points = coassociation_features(np.array([[0, 0], [0, 1], [1, 1]]))
    >>> float(np.square(points[0] - points[2]).sum().round(9))
    2.0
    """
    ensemble = as_hypergraph(ensemble)
    atoms = ensemble.atoms
    width = min(atoms.n_atoms, atoms.n_hyperedges)
    if width > MAX_FEATURES:
        raise TooLargeError(
            f"The co-association features would have {width:,} columns, past the limit of {MAX_FEATURES:,}. "
            "Use fewer members, or partition coassociation_graph."
        )
    require_dense(ensemble.n_samples, width, "The co-association features", "Use fewer members.", copies=2)
    if atoms.n_atoms == width:
        sums = coassociation_graph(ensemble, atoms=True).to_dense()
        return atoms.to_samples(sums / atoms.mass[:, None] / np.sqrt(atoms.mass), fill=0)
    weight = atoms.hyperedge_weight / atoms.n_members
    values, vectors = np.linalg.eigh(atoms.incidence.gram(atoms.mass))
    rank = np.flatnonzero(values > 1e-13 * values[-1])[::-1]
    return atoms.to_samples(
        atoms.incidence.dot(weight[:, None] * vectors[:, rank] * np.sqrt(values[rank])), fill=0
    )
