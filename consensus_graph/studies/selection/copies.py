"""Copies of a sample, which count once.

Every subsample would hold some of them, so that any partition would look steady, and each sample with
its copies would look like a cluster.
"""

import numpy as np

from ...generation.features import Features
from ...kmeans.nearest import nearest_landmarks
from ...support.arrays import Floats, Ints

# So few distinct rows are the clusters themselves, and so is a row that one sample in so many has.
_FEW_ROWS = 10
_ROWS_PROBED, _SHARE_ON_GRID = 100, 0.25


def originals(table: Features, fewest: float) -> tuple[Ints, Ints] | None:
    """The rows that are no copy of an earlier one, and each sample's place among them.

    None if there are no copies, or no more than `fewest` distinct rows. Rows that are equal through
    rounding are no copies, since they show where the samples crowd.
    """
    if not isinstance(table, np.ndarray):
        return None
    as_bytes = np.ascontiguousarray(table).view(f"V{table.shape[1] * table.itemsize}").ravel()
    _, first, row, count = np.unique(as_bytes, return_index=True, return_inverse=True, return_counts=True)
    is_copied = (count > 1) & (count <= len(table) / _FEW_ROWS)
    if (
        len(first) <= max(_FEW_ROWS, fewest)
        or not is_copied.any()
        or _are_rounded(table[first[is_copied]], table[first])
    ):
        return None
    return np.unique(np.where(is_copied[row], first[row], np.arange(len(table))), return_inverse=True)


def _are_rounded(repeated: Floats, distinct: Floats) -> bool:
    """Where rounding makes rows equal, the next row often differs in one column, or two if one-hot."""
    probed = repeated[:: 1 + len(repeated) // _ROWS_PROBED]
    nearest = distinct[nearest_landmarks(probed, distinct, 2)[0]]
    n_different = (nearest != probed[:, None]).sum(axis=2).max(axis=1)
    return bool(np.mean(n_different <= (2 if distinct.shape[1] > 2 else 1)) > _SHARE_ON_GRID)
