"""The members that are made when the user leaves the choice open."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .dealing import Dealt, deal
from .landmarks import landmark_count
from .neighbours import Neighbours
from .subsets import SUBSET_ROWS

N_PARTITIONS = 30
N_NETWORK_PARTITIONS = 16
# Wider features are reduced to this many principal components, once for all members.
N_COMPONENTS = 50
# What the Leiden members of features spread over.
RESOLUTIONS = 0.7, 1.6
# Past this many rows the resolutions grow with their root, or modularity would merge rare classes.
PLAIN_ROWS = 1500
N_NEIGHBORS = 7, 10, 15, 25
DEPTHS = 0.35, 0.75
# If they find more clusters than are wanted, they keep their patches, whose overlaps show what to join.
FINE_RESOLUTIONS = 1.5, 8.0
FINE_NEIGHBORS = 5, 7, 10

_MOST_CLUSTERS = 60
_ROWS_PER_CLUSTER = 50
_FEW_ROWS = 250
_N_PILOTS = 5
# A group with this share of the mean size is at risk of being joined for its size alone.
_SMALL = 0.1
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def cluster_counts(n_rows: int, wanted: Sequence[int]) -> list[int]:
    """The members' numbers of clusters, for a consensus that is to have one of those `wanted`.

    FittedEnsemble that are finer than the consensus can follow classes of any shape, but clusters of a few
    samples are mostly noise.
    """
    fewest, most = 2, max(min(math.isqrt(n_rows), _MOST_CLUSTERS), 3)
    if wanted:
        finest = min(6 * max(wanted), n_rows // _ROWS_PER_CLUSTER, _MOST_CLUSTERS)
        fewest, most = min(wanted), max(finest, math.ceil(4 * max(wanted) / 3))
    return np.minimum(np.linspace(fewest, most, N_PARTITIONS).round(), n_rows).astype(int).tolist()


def for_wanted(neighbours: Neighbours, wanted: int, rng: np.random.Generator) -> tuple[list[str], bool]:
    """The bases that take turns if a k is wanted, and whether the Leiden members are to be fine."""
    found, components = _usual_count(neighbours, rng), neighbours.component_sizes(min(N_NEIGHBORS))
    has_small = (components < _SMALL * components.sum() / wanted).any()
    if found == wanted or (found < wanted and has_small):
        # With a majority, a small cluster is not given up for the halves of a large one.
        return ["leiden", "leiden", "landmark"], False
    # No graph can tell which of its separate components belong together.
    return ["leiden", "kmeans" if len(components) > wanted else "landmark"], found > wanted


def _usual_count(neighbours: Neighbours, rng: np.random.Generator) -> int:
    """The number of clusters that all but one of a few default Leiden members stay within."""
    values = _leiden_parameters(_N_PILOTS, len(neighbours.ranked), is_fine=False)
    settings = (dict(zip(values, each, strict=True)) for each in zip(*values.values(), strict=True))
    return sorted(int(neighbours.communities(rng, **each).labels.max()) + 1 for each in settings)[-2]


def completed(
    base: str, given: dict[str, Any], n_members: int, n_rows: int, is_fine: bool, rng: np.random.Generator
) -> dict[str, Any]:
    """The values of a default base's parameters, with those that were not given."""
    if base == "leiden":
        return _leiden_parameters(n_members, n_rows, is_fine) | given
    if base == "kmeans":
        return given
    counts = Dealt(deal("n_clusters", given["n_clusters"], n_members, rng))
    return _landmark_parameters(n_rows, max(counts, default=1)) | given | {"n_clusters": counts}


def _leiden_parameters(n_members: int, n_rows: int, is_fine: bool) -> dict[str, Any]:
    """An even cover of all three ranges. Shuffling them would make the answer depend more on the seed."""
    turns = np.arange(n_members) + 0.5
    span, n_neighbors = (FINE_RESOLUTIONS, FINE_NEIGHBORS) if is_fine else (RESOLUTIONS, N_NEIGHBORS)
    resolutions = np.exp(np.interp(turns, (0, n_members), np.log(span)))
    if not is_fine:
        resolutions *= math.sqrt(np.clip(n_rows, PLAIN_ROWS, SUBSET_ROWS) / PLAIN_ROWS)
    depths = np.interp(turns * _GOLDEN_RATIO % 1, (0, 1), DEPTHS)
    return {
        "resolution": Dealt(resolutions.round(3).tolist()),
        "n_neighbors": Dealt(np.resize(n_neighbors, n_members).tolist()),
        "min_depth": None if is_fine else Dealt(depths.round(3).tolist()),
    }


def _landmark_parameters(n_rows: int, most_clusters: int) -> dict[str, Any]:
    """Many landmarks and few neighbours follow thin classes, and the opposite smooths over noise."""
    n_landmarks = [landmark_count(wish, most_clusters) for wish in (n_rows // 2, n_rows)]
    return {"n_landmarks": n_landmarks, "n_neighbors": [5, 8, 12] if n_rows < _FEW_ROWS else [3, 5, 8]}
