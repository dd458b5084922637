"""Distances between samples, for the bases that work on those alone."""

from typing import Any, NamedTuple

import numpy as np

from ..support.advice import either, option
from ..support.arrays import Floats, Ints
from ..support.blas import one_blas_thread
from ..support.checks import check_choice
from ..support.memory import require_dense
from .features import Features, dense
from .pairs import is_symmetric

CORRELATIONS = ("pearson", "spearman")
METRICS = ("euclidean", "manhattan", "cosine", *CORRELATIONS, "precomputed")
_ENTRIES_PER_BLOCK = 2**22


def distance_matrix(features: Features, metric: str) -> Floats:
    """The distances between all rows. Those of a correlation or the cosine are 1 minus it, as in R."""
    from scipy.spatial.distance import pdist, squareform

    check_choice("metric", metric, METRICS)
    if metric == "precomputed":
        return _checked(features)
    n_rows = features.shape[0]
    way_out = "Pass a smaller " + either("subsample", "--subsample") + "."
    require_dense(n_rows, n_rows, "The matrix of distances", way_out, copies=3)
    rows = _prepared(features, metric)
    if metric in ("euclidean", "manhattan"):
        return squareform(pdist(rows, _scipy_name(metric)))
    with one_blas_thread():
        distances = np.clip(1 - rows @ rows.T, 0, 2)
    np.fill_diagonal(distances, 0)
    return distances


class Exemplars(NamedTuple):
    """A fitted base that gives a new row the label of the nearest among some of its samples.

    Precomputed distances need no `features`: their `rows` are the columns to look at.
    """

    labels_: Ints
    rows: Any
    metric: str
    features: Features | None
    tree: Floats | None = None

    def predict(self, features: Features) -> Ints:
        from scipy.spatial.distance import cdist

        labels = self.labels_[self.rows]
        if self.features is None:
            return labels[dense(features)[:, self.rows].argmin(axis=1)]
        fitted, step = _prepared(self.features, self.metric), 1 + _ENTRIES_PER_BLOCK // len(labels)
        blocks = (features[start : start + step] for start in range(0, features.shape[0], step))
        distances = (cdist(_prepared(rows, self.metric), fitted, _scipy_name(self.metric)) for rows in blocks)
        return labels[np.concatenate([block.argmin(axis=1) for block in distances])]


def exemplars(features: Features, labels: Ints, rows: Ints, metric: str) -> Exemplars:
    """The model of a base whose clusters are represented by the given rows."""
    return Exemplars(labels, rows, metric, None if metric == "precomputed" else features[rows])


def _scipy_name(metric: str) -> str:
    """Between rows of length 1, the Euclidean distance has the order of the cosine's."""
    return "cityblock" if metric == "manhattan" else "euclidean"


def _prepared(features: Features, metric: str) -> Floats:
    """For a correlation or the cosine, rows whose products are that measure."""
    rows = dense(features)
    if metric in ("euclidean", "manhattan"):
        return rows
    is_void = np.ptp(rows, axis=1) == 0 if metric in CORRELATIONS else ~rows.any(axis=1)
    if is_void.any():
        raise ValueError(
            f"The {metric} distance is undefined for a sample whose features are all "
            f"{rows[is_void][0, 0]:g}. Leave out such samples, or pass " + option("metric", "euclidean") + "."
        )
    if metric == "spearman":
        from scipy.stats import rankdata

        rows = rankdata(rows, axis=1)
    if metric in CORRELATIONS:
        rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _checked(distances: Features) -> Floats:
    """Every member checks its own matrix, so one without rounding errors passes without a copy."""
    from scipy.linalg import issymmetric

    if isinstance(distances, np.ndarray) and distances.shape[0] == distances.shape[1]:
        if issymmetric(distances) and distances.min() == 0 and not distances.diagonal().any():
            return distances.T if distances.flags.f_contiguous else distances
        rounding = 1e-6 * distances.max()
        if is_symmetric(distances) and max(-distances.min(), distances.diagonal().max()) <= rounding:
            return np.maximum(distances, 0)
    raise ValueError(
        "Precomputed distances must be a dense, symmetric matrix with 0 on its diagonal and nothing "
        "below 0. Of correlations, pass 1 minus the matrix."
    )
