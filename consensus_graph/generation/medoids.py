"""Partitioning around medoids as a member of an ensemble, by the package kmedoids."""

from types import ModuleType

import numpy as np

from ..support.checks import check_count, require_module
from .distances import Exemplars, distance_matrix, exemplars
from .features import Features


def fit_pam(
    features: Features, rng: np.random.Generator, *, n_clusters: int, metric: str = "euclidean"
) -> Exemplars:
    """R's `pam`: a greedy start, and then the best swap until none helps (Kaufman and Rousseeuw, 1990).

    FastPAM1 (Schubert and Rousseeuw, 2021) makes the same swaps in less time. It takes time and
    memory in the square of the number of rows.
    """
    check_count("n_clusters", n_clusters)
    distances = distance_matrix(features, metric)
    found = require_kmedoids().fastpam1(distances, min(n_clusters, len(distances)), init="build")
    return exemplars(features, found.labels.astype(np.int64), found.medoids.astype(np.int64), metric)


def require_kmedoids() -> ModuleType:
    return require_module("kmedoids", "The base 'pam'", "pam")
