"""The fields of an AnnData object that hold a consensus."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from ..hypergraph.coercion import rows_in_order
from ..io.own_columns import MARK, WRITER, is_record, own_columns
from ..methods import ConsensusResult
from ..support.arrays import Ints, spread

if TYPE_CHECKING:
    from anndata import AnnData

# What scanpy keeps in `uns` about a column, and would go on using for its new labels.
_DERIVED = ("{}_colors", "{}_sizes", "dendrogram_{}")


def check_key(adata: AnnData, key: Any) -> None:
    """Refuse a name that could not be saved, or whose place in `uns` is another tool's."""
    if not isinstance(key, str) or not key.strip(".") or "/" in key or key == "_index":
        raise ValueError(
            f"key_added={key!r} could not be saved. Pass a name without '/', such as 'consensus'."
        )
    if key in adata.uns and key not in adata.obs and not is_record(adata.uns[key]):
        raise ValueError(f"adata.uns[{key!r}] holds something else, which would be lost. Change key_added.")


def store(adata: AnnData, result: ConsensusResult, key: str, n_levels: int, params: dict[str, Any]) -> None:
    """Replace the fields under `key`. Nothing changes until all of them are ready."""
    rows = rows_in_order(result.to_frame(), adata.obs_names, "The result's samples")
    labels = spread(result.labels, rows, -1)
    columns = {
        key: _categories(labels),
        f"{key}_confidence": np.where(labels < 0, np.nan, result.confidence[rows]),
    }
    for count in sorted(result.levels.index[1 : 1 + n_levels]):
        columns[f"{key}_level_{count}"] = _categories(spread(result.cut(count, warn=False).labels, rows, -1))
    settings = {"method": result.method, "partitioner": result.partitioner}
    record = {
        MARK: WRITER,
        "params": _storable(params | {name: value for name, value in settings.items() if name not in params}),
        "obs_keys": list(columns),
        "members": list(map(str, result.ensemble.partition_names)),
        "n_clusters": result.n_clusters,
        "anmi": result.anmi,
        "levels": result.levels.reset_index().to_dict("list"),
    }
    stale = own_columns(adata.obs, adata.uns, key)
    derived = {form.format(name) for name in [*stale, *columns] for form in _DERIVED}
    obs = cast(pd.DataFrame, adata.obs).drop(columns=[name for name in stale if name not in columns])
    for name, values in columns.items():
        obs[name] = values
    # Assigning whole attributes makes a view an object of its own, and leaves its parent alone.
    adata.obs = obs
    adata.uns = {name: value for name, value in adata.uns.items() if name not in derived} | {key: record}


def _categories(labels: Ints) -> pd.Categorical:
    names = np.arange(labels.max() + 1).astype(str)
    return pd.Categorical.from_codes(labels, names).remove_unused_categories()


def _storable(settings: dict[str, Any]) -> dict[str, Any]:
    """Numbers, text and lists of either as they are, and all else as its description."""

    def plain(value: Any) -> Any:
        is_list = isinstance(value, list | tuple | range) and {*map(type, value)} in ({int}, {float}, {str})
        if is_list or isinstance(value, str | int | float | np.number):
            return list(value) if is_list else value
        return repr(value)

    return {name: plain(value) for name, value in settings.items() if value is not None}
