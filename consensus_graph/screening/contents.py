"""What a column's distinct values say about its content."""

import re
from enum import Enum

import numpy as np
import pandas as pd

# Among fewer samples, a partition may well give each a label of its own.
FEW_SAMPLES = 5
_MANY_CLUSTERS = 200
_NUMBER = re.compile(r"[+\-−]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_NO_CLUSTER_CODES = frozenset({-2, -3, -9, -99, -999, -9999})


class Content(Enum):
    """The kinds of column that values tell apart."""

    CODES = "codes such as 3, B or bin_12"
    WORDS = "text"
    COUNTS = "counts"
    MEASUREMENTS = "measurements"
    IDS = "a different value for each sample"


def is_number(text: str) -> bool:
    """Tell whether text is a number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(text) is not None


def content(values: pd.Index, n_samples: int) -> Content:
    """What a column holds, by its distinct values."""
    if values.dtype.kind in "iu":
        numbers = np.asarray(values)
    else:
        # Sorted categories begin with the whole numbers.
        texts = [str(value) for value in values[:: 1 + len(values) // 100].tolist()]
        spelled = [text.replace(",", ".").replace("−", "-") for text in texts if is_number(text)]
        if len(spelled) <= len(texts) / 2:
            if len(values) == n_samples >= FEW_SAMPLES:
                return Content.IDS
            return Content.WORDS if _are_words(texts) else Content.CODES
        numbers = np.array(spelled, float)
        # Subclusters are numbered 1.1, 1.2 and so on, but there are only so many.
        if len(values) > min(2 * n_samples**0.5, _MANY_CLUSTERS) and np.mean(numbers % 1 != 0) > 0.5:
            return Content.MEASUREMENTS
    if len(values) == n_samples >= FEW_SAMPLES:
        return Content.IDS
    # Clusters are numbered from about 0, with few gaps unless the table is an excerpt.
    is_sparse = numbers.min() > 10 or numbers.max() > max(1.5 * len(values), _MANY_CLUSTERS)
    are_many = len(values) >= max(10, n_samples**0.5)
    return Content.COUNTS if is_sparse and are_many else Content.CODES


def highest_number(values: pd.Index) -> int | None:
    """How far a column's numbers go, if they could be drawn from clusters that are numbered from 0."""
    if values.dtype.kind not in "iu":
        return None
    low, high = max(0, int(values.min())), max(1, int(values.max()))
    chance_of_none_lower = (1 - low / (high + 1)) ** (len(values) - 1)
    return max(high, _MANY_CLUSTERS) if low <= 1 or chance_of_none_lower > 1e-3 else None


def doubtful_codes(values: pd.Index) -> list[int]:
    """The values such as -2 or -99 with which programs mark "no cluster", if no other is negative."""
    numbers = values if values.dtype.kind in "iuf" else pd.to_numeric(values[:1000].astype(str), "coerce")
    negative = set(np.asarray(numbers[numbers < -1]).tolist())
    return sorted(map(int, negative), reverse=True) if negative <= _NO_CLUSTER_CODES else []


def _are_words(texts: list[str]) -> bool:
    """Codes are short or differ only in their numbers. One word among them may stand for noise."""
    shortest = 2 if any(len(text) > 2 for text in texts) else 3
    shapes = {re.sub(r"[+\-−]?\d+|\b[IVX]+$", "0", text) for text in texts if len(text) >= shortest} - {"0"}
    return len(shapes) > 2 or len(shapes) == len(texts) == 1 or sum("0" not in shape for shape in shapes) >= 2
