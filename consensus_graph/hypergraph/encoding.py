"""Turn columns of labels of any kind into small integer codes."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..screening.contents import doubtful_codes
from ..support.advice import either, option
from ..support.arrays import Ints
from ..support.checks import as_list
from ..support.lazy import refuse_lazy

DEFAULT_MISSING = (-1, "-1", "")

# For labels that are looked up among known ones, and so need no checks.
AS_GIVEN = (None,)

_FOR_FEATURES = either(
    "Use ConsensusClustering for features and Hypergraph.from_memberships for soft partitions, or convert "
    "the values to strings if they really are labels.",
    "Use the command 'cluster' for features, or write the labels as text or whole numbers.",
)


class Encoded(NamedTuple):
    """Codes of shape (n_samples, n_partitions), with -1 for no label, and the label behind each code."""

    codes: Ints
    categories: list[pd.Index]


class NamedTable(NamedTuple):
    encoded: Encoded
    sample_names: pd.Index
    partition_names: pd.Index


def encode_array(table: np.ndarray, names: Sequence[Hashable], missing: Any) -> Encoded:
    """Encode a 2-D array. Small whole numbers are their own codes, which costs no copy."""
    table = in_native_order(table)
    if (
        missing is DEFAULT_MISSING
        and table.dtype.kind in "iuf"
        and (whole := _as_small_integers(table)) is not None
    ):
        low, high = int(whole.min()), int(whole.max())
        if (
            low >= -1
            and high < max(len(table), 256)
            and (high + 1) * table.shape[1] <= max(table.size // 8, 2**16)
        ):
            if low == -1:
                _refuse_signs_in_table(whole, names)
            return Encoded(whole, [pd.RangeIndex(high + 1)] * table.shape[1])
    return encode_columns(table.T, names, missing)


def encode_columns(columns: Iterable[Any], names: Sequence[Hashable], missing: Any) -> Encoded:
    """Encode equally long columns, each an array or a Series."""
    codes, categories = [], []
    for column, name in zip(columns, names, strict=True):
        column_codes, labels = encode_column(column, name, missing)
        codes.append(column_codes.astype(np.int16 if len(labels) < 2**15 else np.int32))
        categories.append(labels)
    if missing is DEFAULT_MISSING:
        _refuse_doubtful_codes(categories, names)
    return Encoded(np.ascontiguousarray(np.array(codes).T), categories)


def encode_column(column: Any, name: Hashable, missing: Any) -> tuple[Ints, pd.Index]:
    """One partition's codes, and the label behind each code."""
    if isinstance(getattr(column, "dtype", None), pd.CategoricalDtype):
        categorical = pd.Categorical(column)
        codes, labels = categorical.codes, categorical.categories
    else:
        codes, labels = _factorize(column, name)
        if missing is not AS_GIVEN:
            refuse_measurements(labels, int((codes >= 0).sum()), name)
    absent, labels = as_list(missing), without_arrow(labels)
    if labels.dtype.kind in "iuf":
        is_missing = labels.isin([value for value in absent if isinstance(value, int | float | np.number)])
    else:
        is_missing = labels.isin(absent)
    if is_missing.any():
        if missing is DEFAULT_MISSING:
            in_use = labels[np.bincount(codes.astype(np.int64) + 1, minlength=len(labels) + 1)[1:] > 0]
            if len(in_use) <= 3 and set(in_use) - {""} in ({-1, 1}, {"-1", "1"}, {"-1", "+1"}):
                raise _signs_error(name)
        codes = np.append(np.where(is_missing, -1, np.arange(len(labels))), -1)[codes]
    return codes, labels


def as_column(labels: Iterable[Any]) -> np.ndarray:
    """A 1-D array in which 1 and "1" stay apart, and a tuple stays one label."""
    refuse_lazy(labels)
    if isinstance(labels, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(labels), np.array(None), labels.data.astype(object))
    if hasattr(labels, "__array__"):
        return np.asarray(labels)
    if isinstance(labels, list) and labels and set(map(type, labels)) == {int}:
        with suppress(OverflowError):
            return np.fromiter(labels, np.int64, len(labels))
    return np.fromiter(labels, dtype=object)


def in_native_order(table: np.ndarray) -> np.ndarray:
    """Neither numba nor pandas takes the other byte order."""
    return table if table.dtype.isnative else table.astype(table.dtype.newbyteorder("="))


def without_arrow(values: pd.Index) -> pd.Index:
    """An index of Arrow's types raises an error when it is compared with values of another type."""
    is_arrow = isinstance(values.dtype, pd.ArrowDtype)
    return pd.Index(values.tolist(), name=values.name, tupleize_cols=False) if is_arrow else values


def _factorize(column: Any, name: Hashable) -> tuple[Ints, pd.Index]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "UST":
        column = column.astype(object)
    elif column.dtype == np.float16:
        column = column.astype(float)
    try:
        codes, labels = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Partition {name!r} holds a value that cannot be a label ({error}). Use numbers, strings or "
            "tuples."
        ) from None
    return codes, pd.Index(labels, dtype=object if labels.dtype == object else None, tupleize_cols=False)


def _as_small_integers(table: np.ndarray) -> Ints | None:
    if table.dtype.kind == "i":
        return table
    filled = np.where(np.isnan(table), -1, table) if table.dtype.kind == "f" else table
    if filled.max() >= 2**15 or filled.min() < -1:
        return None
    whole = filled.astype(np.int16)
    # Beside NaN, a literal -1 needs the column-by-column test for signs.
    return whole if np.array_equal(whole, filled) and not _could_be_signs(whole).any() else None


def _could_be_signs(codes: Ints) -> np.ndarray:
    head = (np.abs(codes[:64]) == 1).all(axis=0)
    head[head] = (np.abs(codes[:, head]) == 1).all(axis=0)
    return head


def _refuse_signs_in_table(codes: Ints, names: Sequence[Hashable]) -> None:
    for column in np.flatnonzero(_could_be_signs(codes)).tolist():
        if np.ptp(codes[:, column]) == 2:
            raise _signs_error(names[column])


def _signs_error(name: Hashable) -> ValueError:
    return ValueError(
        f"Partition {name!r} holds only -1 and 1, so -1 could be a cluster or mean 'no label'. "
        "Pass "
        + option("missing", [])
        + " if it is a cluster, or "
        + option("missing", -1)
        + " if it is not."
    )


def _refuse_doubtful_codes(columns: list[pd.Index], names: Sequence[Hashable]) -> None:
    found = {
        name: codes for name, labels in zip(names, columns, strict=True) if (codes := doubtful_codes(labels))
    }
    if not found:
        return
    name, codes = next(iter(found)), sorted({-1}.union(*found.values()), reverse=True)
    has_text = any(labels.inferred_type == "string" for labels in columns)
    as_none, as_cluster = ([*each, *map(str, each), ""] if has_text else each for each in (codes, [-1]))
    raise ValueError(
        f"Partition {name!r} holds {found[name][0]}, which could be a cluster or mean 'no label'. "
        "Pass "
        + option("missing", as_none)
        + " if it means that, or "
        + option("missing", as_cluster)
        + " if it is a cluster."
    )


def refuse_measurements(labels: pd.Index, n_labelled: int, name: Hashable) -> None:
    """Raise if the distinct values of a column are those of a feature."""
    if labels.inferred_type not in ("floating", "mixed-integer-float"):
        return
    values = labels.to_numpy(dtype=float)
    fractions = values[values != np.round(values)]
    if len(fractions) and len(labels) > min(n_labelled / 2, max(10, np.sqrt(n_labelled))):
        raise ValueError(
            f"Partition {name!r} holds {len(labels):,} different real numbers, such as {fractions[0]:g}: "
            "these look like features, not labels. " + _FOR_FEATURES
        )
