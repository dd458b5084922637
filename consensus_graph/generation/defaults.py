"""The members that are made when the user leaves the choice open."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

N_PARTITIONS = 30
# Wider features are reduced to this many principal components, once for all members.
N_COMPONENTS = 50


def cluster_counts(n_rows: int, wanted: Sequence[int]) -> list[int]:
    """The members' numbers of clusters, for a consensus that is to have one of those `wanted`.

    Members that are finer than the consensus can follow classes of any shape.
    """
    fewest = min(wanted, default=2)
    most = max(min(math.isqrt(n_rows), 60), math.ceil(1.5 * max(wanted, default=2)))
    return list(range(min(fewest, n_rows), min(most, n_rows) + 1))


def feature_parameters() -> dict[str, Any]:
    """Few neighbours follow thin classes, and more of them smooth over noise."""
    return {"n_neighbors": [3, 4, 5, 6]}


def network_parameters() -> dict[str, Any]:
    """Leiden's resolutions."""
    return {"resolution": np.geomspace(1, 3, 10).round(2).tolist()}
