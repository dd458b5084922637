"""Copies of a sample, which count once.

Every subsample would hold some of them, so that any partition would look steady, and each sample with
its copies would look like a cluster.
"""

import numpy as np

from ...generation.equal_rows import FEW_ROWS, EqualRows
from ...generation.features import Features
from ...support.arrays import Ints


def originals(table: Features, fewest: float) -> tuple[Ints, Ints] | None:
    """The rows that are no copy of an earlier one, and each sample's place among them.

    None if there are no copies, or no more than `fewest` distinct rows. Rows that are equal through
    rounding are no copies, since they show where the samples crowd.
    """
    if not isinstance(table, np.ndarray):
        return None
    _, first, set_of, size = equal = EqualRows.among(table)
    # A row is a cluster if the samples that have it are many, both in number and as a share.
    is_copied = (size > 1) & (size <= max(FEW_ROWS, len(table) / FEW_ROWS))
    if len(first) <= fewest or not equal.are_copies(is_copied):
        return None
    return np.unique(np.where(is_copied[set_of], first[set_of], np.arange(len(table))), return_inverse=True)
