"""The members that are made when the user leaves the choice open."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .features import Features
from .landmarks import landmark_count, spectrum

N_PARTITIONS = 30
N_NETWORK_PARTITIONS = 16
# Wider features are reduced to this many principal components, once for all members.
N_COMPONENTS = 50

_MOST_CLUSTERS = 60
_ROWS_PER_CLUSTER = 50
_FEW_ROWS = 250
_PILOT_GRAPHS = 3
# Along one unbroken line, each eigenvalue is up to four times the last. A gap must be wider.
_CLEAR_GAP = 4.0
# Eigenvalues below this are as good as zero.
_DISCONNECTED = 2e-4


def cluster_counts(n_rows: int, wanted: Sequence[int]) -> list[int]:
    """The members' numbers of clusters, for a consensus that is to have one of those `wanted`.

    Members that are finer than the consensus can follow classes of any shape, but clusters of a few
    samples are mostly noise.
    """
    fewest, most = 2, max(min(math.isqrt(n_rows), _MOST_CLUSTERS), 3)
    if wanted:
        finest = min(6 * max(wanted), n_rows // _ROWS_PER_CLUSTER, _MOST_CLUSTERS)
        fewest, most = min(wanted), max(finest, math.ceil(4 * max(wanted) / 3))
    return np.minimum(np.linspace(fewest, most, N_PARTITIONS).round(), n_rows).astype(int).tolist()


def landmark_counts(
    features: Features, n_rows: int, wanted: Sequence[int], rng: np.random.Generator
) -> list[int]:
    """`cluster_counts` for landmark-spectral members, which can tell when groups are clearly separate.

    Finer members would drown a split into clearly separate groups, above all into unequal ones. So
    if a few trial graphs show such groups, some members look for them, and all do if they may be the answer.
    """
    counts = cluster_counts(n_rows, wanted)
    if n_groups := _separate_groups(features, max(counts[-1], cluster_counts(n_rows, ())[-1]), rng):
        is_answer = not wanted or n_groups in wanted
        counts = [n_groups] if is_answer else [n_groups] * (len(counts) // 3) + counts
    return counts


def landmark_parameters(n_rows: int, most_clusters: int) -> dict[str, Any]:
    """Many landmarks and few neighbours follow thin classes, and the opposite smooths over noise."""
    n_landmarks = [landmark_count(wish, most_clusters) for wish in (n_rows // 2, n_rows)]
    return {"n_landmarks": n_landmarks, "n_neighbors": [5, 8, 12] if n_rows < _FEW_ROWS else [3, 5, 8]}


def _separate_groups(features: Features, most: int, rng: np.random.Generator) -> int | None:
    """The number of eigenvalues before the widest gap in the spectrum, if that gap is clear."""
    spectra = [spectrum(features, most + 1, rng) for _ in range(_PILOT_GRAPHS)]
    length = min(map(len, spectra))
    values = np.median([each[:length] for each in spectra], axis=0) + _DISCONNECTED
    gaps = values[2:] / values[1:-1]
    return int(gaps.argmax()) + 2 if gaps.max(initial=0) > _CLEAR_GAP else None
