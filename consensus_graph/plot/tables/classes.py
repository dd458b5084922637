"""Tell an annotation of classes from one of numbers, and keep its classes few enough to draw."""

import re
from typing import Any

import numpy as np
import pandas as pd

_FEW_VALUES = 10
_MAX_NUMBERED = 50


def has_classes(column: pd.Series) -> bool:
    """Whether a column of `annotations` holds classes, and not numbers."""
    return isinstance(column.dtype, pd.CategoricalDtype)


def as_classes(column: pd.Series) -> pd.Categorical:
    """A column's own classes, or the quarters of its numbers."""
    if has_classes(column):
        return pd.Categorical(column)
    quarter = np.searchsorted(column.quantile([0.25, 0.5, 0.75]), column.to_numpy())
    quarters = pd.Categorical(np.where(column.isna(), np.nan, quarter), ordered=True)
    spans = column.groupby(quarters, observed=True).agg(["min", "max"]).to_numpy()
    digits = next(
        count for count in range(3, 18) if len({f"{low:.{count}g}" for low, _ in spans}) == len(spans)
    )
    return quarters.rename_categories(
        [f"{short(low, digits)} to {short(high, digits)}" for low, high in spans]
    )


def with_few_classes(classes: pd.Categorical, limit: int) -> pd.Categorical:
    """Past `limit` classes, the smallest become one, which comes last."""
    if (n_classes := len(classes.categories)) <= limit:
        return classes
    sizes = np.bincount(classes.codes[classes.codes >= 0], minlength=n_classes)
    kept = np.sort(np.argsort(-sizes, kind="stable")[: limit - 1])
    code = np.append(np.full(n_classes, len(kept)), -1)
    code[kept] = np.arange(len(kept))
    names = pd.Index([*classes.categories[kept], Others(n_classes - len(kept))], tupleize_cols=False)
    return pd.Categorical.from_codes(code[classes.codes], names, classes.ordered)


class Others:
    """The name of the class that stands for the smallest ones."""

    def __init__(self, count: int) -> None:
        self.count = count

    def __repr__(self) -> str:
        return f"{self.count:,} others"


def short(number: float, digits: int = 3) -> str:
    """A number to a few digits, without an exponent unless it is extreme."""
    return f"{number:,.0f}" if 10**digits <= abs(number) < 1e9 else f"{number:,.{digits}g}"


def as_classes_or_floats(column: pd.Series) -> pd.Categorical | np.ndarray:
    """Floats with NaN for the unknown, or classes in their natural order."""
    if has_classes(column):
        return column.array.remove_unused_categories()
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        numbers = np.where(np.isfinite(numbers), numbers, np.nan)
        distinct = np.unique(numbers[~np.isnan(numbers)])
        if not _are_classes(distinct, len(numbers)):
            return numbers
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(distinct, numbers))
        return pd.Categorical.from_codes(codes, [int(value) for value in distinct])
    codes, labels = pd.factorize(column.mask(column.astype(object).isin([""])))
    order = sorted(range(len(labels)), key=[*map(_natural, labels)].__getitem__)
    return pd.Categorical.from_codes(np.append(np.argsort(order), -1)[codes].astype(int), labels[order])


def _are_classes(distinct: np.ndarray, n_samples: int) -> bool:
    if np.any(distinct % 1):
        return False
    if len(distinct) <= _FEW_VALUES:
        return True
    is_numbering = abs(distinct[0]) <= 1 and np.ptp(distinct) == len(distinct) - 1
    return bool(is_numbering and len(distinct) <= min(n_samples / 2, _MAX_NUMBERED))


def _natural(label: Any) -> list[Any]:
    """A key by which ``day 2`` comes before ``day 10``."""
    parts = re.split(r"(\d+)", str(label).casefold())
    return [part.zfill(30) if at % 2 else part for at, part in enumerate(parts)]
