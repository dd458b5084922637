"""The members that are made when the user leaves the choice open."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .dealing import Dealt, deal
from .landmarks import landmark_count
from .leiden import fit_leiden
from .neighbours import Located, Neighbours
from .subsets import SUBSET_ROWS

N_PARTITIONS = 30
N_NETWORK_PARTITIONS = 16
# Wider features are reduced to this many principal components, once for all members.
N_COMPONENTS = 50
# Past this many rows the resolutions grow with their root, or modularity would merge rare classes.
PLAIN_ROWS = 1500

_MOST_CLUSTERS = 60
_ROWS_PER_CLUSTER = 50
_FEW_ROWS = 250
_N_TRIALS, _USUAL_DEPTH, _DEEPEST = 5, 0.55, 1.5
# A group with this share of the mean size is at risk of being joined for its size alone.
_SMALL = 0.1
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Spread(NamedTuple):
    """What the Leiden members of features range over. Without `depths` they keep their patches."""

    resolutions: tuple[float, float]
    n_neighbors: tuple[int, ...]
    depths: tuple[float, float] | None


USUAL = Spread((0.7, 1.6), (7, 10, 15, 25), (0.35, 0.75))
# Thin clusters break into pieces, which only more neighbours hold together.
DENSE = USUAL._replace(n_neighbors=USUAL.n_neighbors[-1:])
# If the usual ones find more clusters than are wanted, deeper valleys may give fewer.
DEEP = USUAL._replace(depths=(0.35, _DEEPEST))
# If not, the overlaps of fine patches show what to join.
FINE = Spread((1.5, 8.0), (5, 7, 10), None)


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


def for_wanted(neighbours: Neighbours, wanted: int, rng: np.random.Generator) -> tuple[list[str], Spread]:
    """The bases that take turns if a k is wanted, and what the Leiden members range over."""
    # One run alone may find more by chance.
    found = _trial_counts(neighbours, wanted, rng)[-2]
    components = neighbours.component_sizes(min(USUAL.n_neighbors))
    has_small = (components < _SMALL * components.sum() / wanted).any()
    if found == wanted or (found < wanted and has_small):
        # With a majority, a small cluster is not given up for the halves of a large one.
        return ["leiden", "leiden", "landmark"], USUAL
    if len(components) > wanted and _count_clusters(neighbours, _USUAL_DEPTH, rng) == wanted:
        return ["leiden"], DENSE
    # No graph can tell which of its components belong together.
    bases = ["leiden", "kmeans" if len(components) > wanted else "landmark"]
    if found < wanted:
        return bases, USUAL
    return bases, DEEP if _count_clusters(neighbours, _DEEPEST, rng) <= wanted else FINE


def _count_clusters(neighbours: Neighbours, min_depth: float, rng: np.random.Generator) -> int:
    """In one run on the densest graph."""
    run = fit_leiden(_shared(neighbours), rng, n_neighbors=max(USUAL.n_neighbors), min_depth=min_depth)
    return int(run.labels.max()) + 1


def _trial_counts(neighbours: Neighbours, wanted: int, rng: np.random.Generator) -> list[int]:
    """The numbers of clusters that a few Leiden members find, in rising order."""
    values, shared = _leiden_parameters(_N_TRIALS, len(neighbours.ranked), USUAL), _shared(neighbours)
    settings = (dict(zip(values, each, strict=True)) for each in zip(*values.values(), strict=True))
    return sorted(fit_leiden(shared, rng, fallback_k=wanted, **each).labels.max() + 1 for each in settings)


def _shared(neighbours: Neighbours) -> Located:
    """Without rows to label, a run only clusters the subset."""
    return neighbours.locate(neighbours.subset.points[:0])


def completed(
    base: str, given: dict[str, Any], n_members: int, n_rows: int, spread: Spread, rng: np.random.Generator
) -> dict[str, Any]:
    """The values of a default base's parameters, with those that were not given."""
    if base == "leiden":
        return _leiden_parameters(n_members, n_rows, spread) | given
    if base == "kmeans":
        return given
    counts = Dealt(deal("n_clusters", given["n_clusters"], n_members, rng))
    return _landmark_parameters(n_rows, max(counts, default=1)) | given | {"n_clusters": counts}


def _leiden_parameters(n_members: int, n_rows: int, spread: Spread) -> dict[str, Any]:
    """An even cover of all three ranges. Shuffling them would make the answer depend more on the seed."""
    turns = np.arange(n_members) + 0.5
    resolutions, depths = np.exp(np.interp(turns, (0, n_members), np.log(spread.resolutions))), None
    if spread.depths is not None:
        resolutions *= math.sqrt(np.clip(n_rows, PLAIN_ROWS, SUBSET_ROWS) / PLAIN_ROWS)
        depths = Dealt(np.interp(turns * _GOLDEN_RATIO % 1, (0, 1), spread.depths).round(3).tolist())
    return {
        "resolution": Dealt(resolutions.round(3).tolist()),
        "n_neighbors": Dealt(np.resize(spread.n_neighbors, n_members).tolist()),
        "min_depth": depths,
    }


def _landmark_parameters(n_rows: int, most_clusters: int) -> dict[str, Any]:
    """Many landmarks and few neighbours follow thin classes, and the opposite smooths over noise."""
    n_landmarks = [landmark_count(wish, most_clusters) for wish in (n_rows // 2, n_rows)]
    return {"n_landmarks": n_landmarks, "n_neighbors": [5, 8, 12] if n_rows < _FEW_ROWS else [3, 5, 8]}
