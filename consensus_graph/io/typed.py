"""Columns from the formats that store types, and not only text."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import Column, as_text


def typed_column(values: Any) -> Column:
    """Numbers as they are, and all else as it would stand in a text file."""
    if isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf":
        return Column(pa.chunked_array([np.asarray(values, float if values.dtype.kind == "f" else None)]))
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except TypeError:  # Lists and records have no hash, but are no reason to refuse the other columns.
        return Column.of(map(str, values))
    return Column.of(map(as_text, distinct.tolist())).take(codes)
