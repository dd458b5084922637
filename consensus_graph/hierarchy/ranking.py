"""Which other levels of a hierarchy are worth a look."""

from collections.abc import Iterator

import numpy as np

from ..support.arrays import Floats
from .constants import SLACK, STEEPNESS
from .levels import Hierarchy


def scores(hierarchy: Hierarchy, n_clusters: int) -> Floats:
    """For each level from 1, how well it would serve in place of the given one, which scores 1."""
    matches = _matches(hierarchy)
    gain = _gain(hierarchy, matches, matches[n_clusters - 1])
    by_level = (gain + _gaps(hierarchy) ** 2 + SLACK * hierarchy.likeness(n_clusters)) / (2 + SLACK)
    by_level[n_clusters - 1] = 1
    return by_level


def alternatives(hierarchy: Hierarchy, n_clusters: int) -> Iterator[int]:
    """The given level, and then coarser and finer ones in turn.

    A level earns its place by matching members that no level before it matches, or by a gap in the
    votes. Failing those, it is a short step from the levels before it.
    """
    yield n_clusters
    atoms, level = hierarchy.overlap.atoms, np.arange(1, hierarchy.tree.n_leaves + 1)
    finest = max(3 * n_clusters, np.diff(atoms.offsets).max())
    is_backed = (level >= hierarchy.n_components) & (level <= finest) & (np.append(0, hierarchy.votes) > 0)
    side, gaps = np.sign(level - n_clusters) * is_backed, _gaps(hierarchy)
    matches = _matches(hierarchy)
    nearest, matched = hierarchy.likeness(n_clusters), matches[min(n_clusters, len(level)) - 1]
    last_side = 0
    while True:
        merit = _gain(hierarchy, matches, matched)
        merit = (side != 0) * (merit + (1 - nearest) * (gaps**2 + nearest**STEEPNESS / 2))
        if not merit.any():
            return
        opposite = merit * (side != last_side)
        best = int((opposite if opposite.any() else merit).argmax())
        yield best + 1
        nearest, matched = (
            np.maximum(nearest, hierarchy.likeness(best + 1)),
            np.maximum(matched, matches[best]),
        )
        last_side = side[best]


def _gaps(hierarchy: Hierarchy) -> Floats:
    """How far the weakest vote among each level's splits is above the vote for the next split."""
    votes = hierarchy.votes
    return np.maximum(np.append(0, np.minimum.accumulate(votes)) - np.append(votes, 0), 0)


def _gain(hierarchy: Hierarchy, matches: Floats, matched: Floats) -> Floats:
    """By how much each level matches the average member better than it is matched already."""
    return np.average(np.maximum(matches - matched, 0), axis=1, weights=hierarchy.overlap.atoms.member_weight)


def _matches(hierarchy: Hierarchy) -> Floats:
    """The Dice overlap between the pairs that each level (row) and each member (column) join, steepened."""
    overlap, tree = hierarchy.overlap, hierarchy.tree
    met, own = tree.meetings(overlap.table), overlap.atoms.member_sums(np.square(overlap.table.sum(axis=0)))
    parted = tree.by_split_and_member(met, 2 * met.left * met.right, overlap.atoms)[hierarchy.order]
    both = own - np.cumsum(np.vstack([np.zeros(len(own)), parted]), axis=0)
    return (2 * both / (own + hierarchy.joined_pairs[:, None])) ** STEEPNESS
