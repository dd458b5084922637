"""Bring a user's names, labels and weights into the order of the samples, and refuse what has none."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..screening.frames import NETWORK
from ..support.arrays import Floats, Ints, frozen
from ..support.lazy import refuse_lazy
from .encoding import as_column

# Those of networkx and igraph, and of WeightedGraph.
_GRAPH_METHODS = ("is_directed", "to_networkx")


def as_names(names: Iterable[Hashable]) -> pd.Index:
    """An index in which a tuple stays one name."""
    return pd.Index(names if isinstance(names, range | pd.Index) else list(names), tupleize_cols=False)


def as_series(labels: Mapping[Any, Any]) -> pd.Series:
    """A mapping's values by its keys, with neither converted."""
    return pd.Series(as_column(labels.values()), index=as_names(labels), dtype=object)


def comparable(first: pd.Index, second: pd.Index) -> tuple[pd.Index, pd.Index]:
    """Both as text if only one has whole numbers, since names that were read from a file are text."""
    codes = first.dtype.kind + second.dtype.kind
    if "f" in codes or (codes[0] in "iu") == (codes[1] in "iu"):
        return first, second
    return first.map(str), second.map(str)


def in_order(labels: Any, names: pd.Index, what: str) -> np.ndarray:
    """One label per name. A mapping or Series is matched by name, and may name only some, or more."""
    if is_anndata(labels):
        raise TypeError(f"{what} are an AnnData object. Pass a column of adata.obs.")
    if isinstance(labels, Mapping):
        labels = as_series(labels)
    if isinstance(labels, pd.Series) and not labels.index.equals(names):
        is_unnamed = any(index.equals(pd.RangeIndex(len(names))) for index in (names, labels.index))
        if not labels.index.isin(names).any():
            given, names = comparable(labels.index, names)
            labels = labels.set_axis(given)
        is_known, is_given = labels.index.isin(names), names.isin(labels.index)
        if is_known.all() or is_given.all():
            labels = labels.astype(object).reindex(names)
        elif is_known.any() or not is_unnamed:
            raise ValueError(
                f"{what} name {labels.index[~is_known].tolist()[0]!r}, which is unknown, and leave out "
                f"{names[~is_given].tolist()[0]!r}. Use the same names, or pass a plain array in the same "
                "order."
            )
    column = as_column(labels) if np.iterable(labels) else np.array(labels)
    if column.shape != (len(names),):
        raise ValueError(f"{what} have shape {column.shape}, but {len(names):,} labels are needed.")
    return column


def rows_in_order(table: Any, names: pd.Index, what: str) -> Ints:
    """The row of a table that belongs to each name, or -1. A frame or Series is matched like `in_order`."""
    rows: Any = np.arange(len(table))
    if isinstance(table, pd.DataFrame | pd.Series) and not table.index.equals(names):
        if table.index.has_duplicates:
            raise ValueError(
                f"{what} name {table.index[table.index.duplicated()].tolist()[0]!r} twice, so they cannot be "
                "matched by name. Make the names unique."
            )
        rows = pd.Series(rows, table.index)
    found = np.nan_to_num(in_order(rows, names, what).astype(float), nan=-1).astype(np.int64)
    positions = pd.RangeIndex(len(names))
    is_shuffled = len(rows) == len(found) and found.min(initial=0) >= 0 and (found != positions).any()
    if is_shuffled and any(index.equals(positions) for index in (names, rows.index)):
        raise ValueError(
            f"{what} could be matched by number or by position: one side has no names, and the other is "
            "numbered out of order. Cluster a data frame that has the same index, or sort both alike."
        )
    return found


def as_weights(weights: Any, names: pd.Index, argument: str, n_across: int) -> Floats:
    """Weights in the order of `names`; a dict or Series is matched by name."""
    if weights is None:
        return frozen(np.ones(len(names)))
    refuse_lazy(weights)
    if isinstance(weights, Mapping):
        weights = pd.Series(list(weights.values()), index=as_names(weights))
    if isinstance(weights, pd.Series) and not weights.index.equals(names):
        if len(absent := names.difference(weights.index, sort=False)):
            raise ValueError(
                f"{argument} has no weight for {absent[0]!r}. Name them all, or pass a plain array."
            )
        weights = weights.reindex(names)
    try:
        values = np.array(weights, dtype=float)
    except TypeError, ValueError:
        raise ValueError(f"{argument} must be a list of numbers.") from None
    if values.shape != (len(names),):
        hint = " The table looks transposed: rows must be samples." if values.shape == (n_across,) else ""
        raise ValueError(f"{argument} has shape {values.shape}, but {len(names):,} weights are needed.{hint}")
    if len(bad := values[~np.isfinite(values) | (values < 0)]):
        raise ValueError(f"{argument} holds {bad[0]:g}. Weights must be finite and not negative.")
    if not values.any():
        raise ValueError(f"{argument} is all zero. At least one weight must be positive.")
    return frozen(values)


def refuse_network(labels: Any) -> None:
    """Raise for a graph or an AnnData object, which would otherwise pass for a list of its nodes or cells."""
    refuse_lazy(labels)
    if is_anndata(labels):
        raise TypeError(
            "Expected labels, not an AnnData object. Call cg.tl.consensus(adata, keys='leiden_*') with the "
            "names of its clusterings, or pass those columns of adata.obs."
        )
    if not isinstance(labels, pd.DataFrame | pd.Series) and any(
        hasattr(labels, name) for name in _GRAPH_METHODS
    ):
        raise TypeError(f"Expected labels, but a {type(labels).__name__} is a network. {NETWORK}")


def refuse_empty(n_samples: int, n_partitions: int) -> None:
    """Raise for an ensemble without a sample or without a partition."""
    if n_samples == 0 or n_partitions == 0:
        raise ValueError(
            f"The ensemble is empty: it has {n_samples} samples and {n_partitions} partitions. "
            "Pass at least one of each."
        )


def is_anndata(data: Any) -> bool:
    """Whether an object is an AnnData. Each of its items is one too, so NumPy would unpack it for ever."""
    return hasattr(type(data), "obs_names") and hasattr(type(data), "obsm")
