"""Input with a value for each pair of samples, for bases such as `DBSCAN(metric="precomputed")`.

Its columns are samples too, so a member that draws some rows sees only their columns.
"""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints
from .features import Features

# "values" may be either of the others.
type Pairs = Literal["distances", "similarities", "values"]

_PRECOMPUTED: dict[tuple[str, str], Pairs] = {
    ("metric", "precomputed"): "distances",
    ("dissimilarity", "precomputed"): "distances",
    ("affinity", "precomputed_nearest_neighbors"): "distances",
    ("affinity", "precomputed"): "similarities",
    ("kernel", "precomputed"): "similarities",
}


def steps_of(estimator: Any) -> list[Any]:
    """The working steps of a pipeline, nested ones included, or the estimator alone."""
    if not hasattr(estimator, "steps"):
        return [] if estimator is None or isinstance(estimator, str) else [estimator]
    return [inner for _, step in estimator.steps for inner in steps_of(step)]


def declared_pairs(step: Any) -> Pairs | None:
    """What an estimator says that it takes, or None for features.

    The `pairwise` tag does not tell which kind, and agglomerative clustering and OPTICS leave it unset.
    """
    from sklearn.base import BaseEstimator
    from sklearn.utils import get_tags

    for (name, value), pairs in _PRECOMPUTED.items():
        if isinstance(setting := getattr(step, name, None), str) and setting == value:
            return pairs
    return "values" if isinstance(step, BaseEstimator) and get_tags(step).input_tags.pairwise else None


def is_symmetric(matrix: Any) -> bool:
    """Whether a matrix is square and equals its transpose, up to rounding."""
    n_rows, n_columns = matrix.shape
    if not n_rows == n_columns > 1:
        return False
    matrix = matrix.copy() if sparse.issparse(matrix) else matrix  # SciPy would sort the entries in place.
    return bool(abs(matrix - matrix.T).max() <= 1e-6 * abs(matrix).max())


class NearestFitted(NamedTuple):
    """Gives a row the label of the closest fitted sample, or -1 if it has an edge to none."""

    labels: Ints
    sign: int
    offset: Floats

    def predict(self, to_fitted: Features) -> Ints:
        if isinstance(to_fitted, np.ndarray):
            nearest = (self.sign * to_fitted + self.offset).argmin(axis=1)
            return np.where(to_fitted.any(axis=1) | (self.sign > 0), self.labels[nearest], -1)
        entries = sparse.coo_array(to_fitted)
        order = np.lexsort((self.sign * entries.data + self.offset[entries.col], entries.row))
        rows, first = np.unique(entries.row[order], return_index=True)
        labels = np.full(to_fitted.shape[0], -1)
        labels[rows] = self.labels[entries.col[order[first]]]
        return labels


def predictor(model: Any, labels: Ints, fitted: Features, pairs: Pairs) -> Any:
    """What labels rows of values to the fitted samples: the model if it can, or else the closest sample.

    None if it is not known which values are close. Such rows are then compared as wholes.
    """
    try:
        model.predict(fitted[:1].copy())
    except AttributeError, ValueError:  # Affinity propagation has a `predict`, but only for features.
        if pairs == "distances":
            return NearestFitted(labels, 1, np.zeros(len(labels)))
        # Under a kernel K, half the squared distance from i to j is K[j, j] / 2 − K[i, j], plus a term in i.
        return NearestFitted(labels, -1, fitted.diagonal() / 2) if pairs == "similarities" else None
    return model


def coordinates(distances: Floats) -> Floats:
    """Points with these distances, or as nearly as Euclidean space allows (classical scaling)."""
    products = np.square(distances + distances.T) / -8
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(products)
    is_kept = values >= 1e-9 * values[-1]
    return (vectors[:, is_kept] * np.sqrt(values[is_kept]))[:, ::-1]
