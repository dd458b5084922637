"""Check a table of features, with errors that say where the fault is."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..hypergraph.coercion import is_anndata
from ..screening.names import names_edge
from ..support.advice import option
from ..support.arrays import Floats, Ints
from ..support.checks import check_count
from ..support.lazy import refuse_lazy
from ..support.memory import require_dense
from .equal_rows import EqualRows

# What users pass, and what `check_features` makes of it.
type FeaturesLike = ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix
type Features = Floats | sparse.csr_array

# Squared distances must neither overflow nor vanish.
_LARGEST = 1e100
_ROWS_PER_BATCH = 50_000


def check_features(X: Any) -> Features:
    """An array, a data frame or a sparse matrix as finite doubles, of shape (n_samples, n_features)."""
    refuse_lazy(X)
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    is_ready = type(X) is np.ndarray and X.dtype.kind in "fiub" and X.ndim == 2 and X.size > 0
    features = np.ascontiguousarray(X, float) if is_ready else _converted(X)
    values = features if isinstance(features, np.ndarray) else features.data
    largest = np.maximum(-values.min(initial=0), values.max(initial=0))
    if not np.isfinite(largest):
        _refuse_non_finite(features, X)
    if largest and not 1 / _LARGEST < largest < _LARGEST:
        raise ValueError(
            f"The largest feature value is {largest:g}, too extreme for distances. Rescale them."
        )
    return features


def sample_names(X: Any) -> pd.Index | None:
    """A data frame's index."""
    return X.index if isinstance(X, pd.DataFrame) else None


def dense(features: Features) -> Floats:
    """The features as an array, for the algorithms that need one."""
    if isinstance(features, np.ndarray):
        return features
    n_rows, n_columns = features.shape
    require_dense(n_rows, n_columns, "A dense copy of the features", "Reduce them by PCA first.", copies=3)
    return features.toarray()


def dense_batches(features: Features) -> Iterator[tuple[slice, Floats]]:
    """Some rows at a time as an array, so that sparse features are never dense all at once."""
    for start in range(0, features.shape[0], _ROWS_PER_BATCH):
        rows = slice(start, start + _ROWS_PER_BATCH)
        yield rows, dense(features[rows])


def count_distinct_rows(features: Features, limit: int) -> int:
    """The number of distinct rows. Counting stops at `limit`."""
    n_rows, size = features.shape[0], 2 * limit
    while (found := _n_distinct(features[:size])) < limit and size < n_rows:
        size *= 8
    return min(found, limit)


def check_enough_rows(features: Features, n_clusters: int) -> None:
    """Refuse more clusters than there are distinct rows."""
    check_count("n_clusters", n_clusters)
    if (found := count_distinct_rows(features, n_clusters)) < n_clusters:
        raise ValueError(
            option("n_clusters", n_clusters) + f" is more than the {found:,} distinct rows among the "
            f"{features.shape[0]:,} samples. Ask for at most {found:,}."
        )


def _n_distinct(features: Features) -> int:
    if isinstance(features, np.ndarray):
        return len(EqualRows.among(features).first)
    rows = features.copy()
    rows.sum_duplicates()
    rows.eliminate_zeros()
    spans = map(slice, rows.indptr[:-1], rows.indptr[1:], strict=True)
    return len({(rows.indices[span].tobytes(), rows.data[span].tobytes()) for span in spans})


def _converted(X: Any) -> Features:
    from sklearn.utils import check_array

    if isinstance(X, str):
        raise TypeError("Expected a table of features, not a string. Use read_features for a file.")
    if is_anndata(X):
        _refuse_anndata(X)
    if isinstance(X, pd.DataFrame) and X.shape[1] > 1 and names_edge(*X.columns[:2]):
        raise ValueError(
            "The table looks like a network's edge list. Pass networkx.from_pandas_edgelist(X) to find its "
            "communities, or X.to_numpy() if each row is a sample."
        )
    if not sparse.issparse(X):
        _refuse_text(X)
    features = check_array(X, accept_sparse="csr", dtype=np.float64, order="C", ensure_all_finite=False)
    if not sparse.issparse(features):
        return features
    # scikit-learn's clusterers refuse 64-bit indices.
    index_type = np.int32 if max(features.nnz, *features.shape) < 2**31 else np.int64
    parts = features.data, features.indices.astype(index_type), features.indptr.astype(index_type)
    return sparse.csr_array(parts, shape=features.shape)


def _refuse_anndata(adata: Any) -> None:
    """Its matrix may hold raw counts, and only the user knows which embedding is meant."""
    if "X_pca" in adata.obsm:
        way_out = "Pass adata.obsm['X_pca'], or call cg.tl.consensus(adata)."
    else:
        way_out = (
            "Normalise it, run sc.pp.pca(adata) and pass adata.obsm['X_pca']. Or pass another embedding, "
            "or adata.X if that is ready to cluster."
        )
    raise TypeError(f"Expected a table of features, not an AnnData object. {way_out}")


def _refuse_text(X: Any) -> None:
    if not isinstance(X, pd.DataFrame) and (np.ndim(X := np.asarray(X)) != 2 or X.dtype.kind not in "OUS"):
        return
    for name, column in pd.DataFrame(X).select_dtypes(exclude=[np.number, bool]).items():
        is_odd = column.notna() & (pd.to_numeric(column.astype(object), errors="coerce").isna())
        odd = column[is_odd | (column.dtype.kind == "M")].tolist()
        if odd and isinstance(odd[0], str | bytes | pd.Timestamp):
            raise ValueError(
                f"Column {name!r} of the features holds text, such as {str(odd[0])!r}. "
                "Leave the column out, or encode it as numbers."
            )


def _refuse_non_finite(features: Features, X: Any) -> None:
    rows: Ints
    if isinstance(features, np.ndarray):
        rows, columns = np.nonzero(~np.isfinite(features))
    else:
        entries = features.tocoo()
        rows, columns = (axis[~np.isfinite(entries.data)] for axis in entries.coords)
    row, column = int(rows[0]), int(columns[0])
    kind = "NaN (a missing value)" if np.isnan(features[row, column]) else "infinity"
    if isinstance(X, pd.DataFrame):
        row, column = X.index.tolist()[row], X.columns.tolist()[column]
    raise ValueError(
        f"The features hold {kind} in row {row!r}, column {column!r}, and {len(rows):,} such entries in all. "
        "Fill them in, or leave out their rows or columns."
    )
