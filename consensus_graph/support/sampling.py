"""Draw rows with unequal chances, and weigh them so that their sums estimate those of all rows."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints


class WeightedRows(NamedTuple):
    """A few rows, and the factor by which each stands in for those left out."""

    rows: Ints
    factor: Floats

    @classmethod
    def of(cls, rows: Ints, chance: Floats) -> WeightedRows:
        """Some rows, given the chances of all."""
        return cls(rows, 1 / np.minimum(chance[rows], 1))


def chances(claim: Floats, size: int) -> Floats:
    """What gives about `size` rows, for claims that sum to 1. A row with 1 or more is certain."""
    chance = size * claim
    # Rows that are certain to be drawn leave their surplus to the others.
    for _ in range(3):
        certain = chance >= 1
        if certain.any() and not certain.all():
            chance *= max(1, (size - certain.sum()) / max(chance.sum(where=~certain), 1e-30))
    return chance


def draw(chance: Floats, rng: np.random.Generator) -> WeightedRows:
    """Each row by its own chance."""
    return WeightedRows.of(np.flatnonzero(rng.random(len(chance)) < chance), chance)
