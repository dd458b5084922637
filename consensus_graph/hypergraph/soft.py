"""Check soft partitions, and harden them."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..support.arrays import Floats, frozen, ratio
from ..support.lazy import refuse_lazy
from .coercion import as_names
from .encoding import Encoded, NamedTable
from .partitions import named_items

_ROUNDING = 0.03


def table_from_memberships(memberships: Any) -> tuple[NamedTable, tuple[Floats, ...]]:
    """The hardened labels, and the matrices with rows that sum to 1, or to 0 where there is no label."""
    names, items = named_items(memberships)
    frames = [item for item in items if isinstance(item, pd.DataFrame)]
    if len(frames) == len(items) and not all(frame.index.equals(frames[0].index) for frame in frames):
        union = frames[0].index.append([frame.index for frame in frames[1:]]).unique()
        items = frames = [frame.reindex(union) for frame in frames]
    elif not all(frame.index.equals(frames[0].index) for frame in frames):
        raise ValueError(
            "Some membership tables name their samples and others do not. Pass all as data frames."
        )
    matrices = tuple(_checked(item, name) for name, item in zip(names, items, strict=True))
    if len(lengths := {len(matrix) for matrix in matrices}) > 1:
        raise ValueError(
            f"The memberships are ragged, with {sorted(lengths)} rows. Give each one row per sample."
        )

    codes = np.column_stack([np.where(matrix.any(axis=1), matrix.argmax(axis=1), -1) for matrix in matrices])
    categories = [
        as_names(getattr(item, "columns", range(matrix.shape[1])))
        for item, matrix in zip(items, matrices, strict=True)
    ]
    sample_names = frames[0].index if frames else pd.RangeIndex(len(codes))
    return NamedTable(Encoded(codes, categories), sample_names, names), matrices


def _checked(item: Any, name: Hashable) -> Floats:
    refuse_lazy(item)
    if isinstance(item, pd.DataFrame) and item.columns.has_duplicates:
        raise ValueError(f"Partition {name!r} has two clusters of the same name. Rename its columns.")
    matrix = np.array(item, dtype=float)
    if matrix.ndim != 2 or matrix.size == 0:
        raise ValueError(
            f"Partition {name!r} has shape {matrix.shape}. Pass a list of matrices, each (n_samples, "
            "n_clusters)."
        )
    matrix[np.isnan(matrix).all(axis=1)] = 0
    if not np.isfinite(matrix).all() or matrix.min() < 0:
        raise ValueError(
            f"Partition {name!r} holds a negative or non-finite membership. Mark an unlabelled sample "
            "with a whole row of NaN or zeros."
        )
    sums = matrix.sum(axis=1, keepdims=True)
    if len(odd := np.flatnonzero((sums > 0) & (np.abs(sums - 1) > _ROUNDING))):
        is_transposed = np.allclose(matrix.sum(axis=0), 1, atol=_ROUNDING)
        way_out = (
            "It looks transposed: rows must be samples." if is_transposed else "Divide each row by its sum."
        )
        raise ValueError(f"Row {odd[0]} of partition {name!r} sums to {sums[odd[0], 0]:g}, not 1. {way_out}")
    return frozen(ratio(matrix, sums))
