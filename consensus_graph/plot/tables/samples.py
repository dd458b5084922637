"""What else is known of the samples, in their order: annotations and coordinates."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from ...hypergraph import LabelsLike
from ...hypergraph.coercion import as_names, is_anndata, rows_in_order
from ...hypergraph.encoding import as_column
from ...support.lazy import refuse_lazy
from .arguments import AnnotationsLike, Clustering, CoordinatesLike, as_result
from .classes import as_classes, as_classes_or_floats, with_few_classes

_MAX_CROSSED = 100


def annotations(result: Clustering, annotations: AnnotationsLike) -> pd.DataFrame:
    """What else is known of the samples, in their order.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    annotations : DataFrame, dict of columns, or one column
        A data frame, a Series or a dict of samples is matched by name, and may lack some samples or hold
        more. Whole numbers are classes if there are at most ten values, or at most 50 that count from 0 or
        1.

    Returns
    -------
    DataFrame
        A row for each sample, and a column of categories or of floats for each annotation.
    """
    names = as_result(result).ensemble.sample_names
    if _holds_columns(annotations):
        pairs = list(annotations.items())
    else:
        pairs = [(_name_of(annotations), annotations)]
    columns = [as_classes_or_floats(_aligned(values, names, name)) for name, values in pairs]
    table = pd.DataFrame(dict(enumerate(columns)), names)
    return table.set_axis(pd.Index([name for name, _ in pairs], dtype=object, tupleize_cols=False), axis=1)


def one_annotation(result: Clustering, annotation: LabelsLike) -> pd.Series:
    """The only column of `annotations`."""
    if (table := annotations(result, annotation)).shape[1] != 1:
        raise ValueError(f"This takes one annotation, and got {table.shape[1]}. Pass a single column.")
    return table.iloc[:, 0]


def crosstab(result: Clustering, annotation: LabelsLike) -> pd.DataFrame:
    """The number of samples of each class in each cluster, of those that have both.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    annotation : Series, dict or sequence
        A value for each sample, matched by name if it has names. Numbers are divided at their quartiles.

    Returns
    -------
    DataFrame
        Classes by clusters. Classes past the 100 largest share a row.
    """
    result = as_result(result)
    column = one_annotation(result, annotation)
    classes = with_few_classes(as_classes(column), _MAX_CROSSED)
    both, shape = (classes.codes >= 0) & (result.labels >= 0), (len(classes.categories), result.n_clusters)
    pairs = np.ravel_multi_index((classes.codes[both], result.labels[both]), shape)
    counts = np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)
    rows = pd.CategoricalIndex(classes.categories, classes.categories, classes.ordered, name=column.name)
    return pd.DataFrame(counts, rows).rename_axis(columns="cluster")


def embedding(result: Clustering, coordinates: CoordinatesLike) -> pd.DataFrame:
    """The samples at their places.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.
    coordinates : array or DataFrame of shape (n_samples, 2 or more)
        Such as ``adata.obsm["X_umap"]``. The first two columns are used. A data frame is matched by name.

    Returns
    -------
    DataFrame
        Each sample's `x`, `y`, `label` and `confidence`. A sample without a place has NaN for the first
        two.
    """
    result = as_result(result)
    refuse_lazy(coordinates)
    if is_anndata(coordinates) or isinstance(coordinates, str) or len(np.shape(coordinates)) != 2:
        raise TypeError("The coordinates must be a table of two columns, such as adata.obsm['X_umap'].")
    frame = coordinates if isinstance(coordinates, pd.DataFrame) else pd.DataFrame(np.asarray(coordinates))
    if frame.shape[1] < 2 or not all(map(pd.api.types.is_numeric_dtype, frame.dtypes.iloc[:2])):
        raise ValueError("The coordinates need two columns of numbers first. Pass only x and y.")
    rows = rows_in_order(
        coordinates if frame is coordinates else frame.index, result.ensemble.sample_names, "The coordinates"
    )
    places = frame.iloc[:, :2].to_numpy(float, na_value=np.nan)[rows]
    places[(rows < 0) | ~np.isfinite(places).all(axis=1)] = np.nan
    if np.isnan(places).all():
        raise ValueError("The coordinates place none of the samples. Check their names and values.")
    return result.to_frame().assign(x=places[:, 0], y=places[:, 1])[["x", "y", "label", "confidence"]]


def _holds_columns(annotations: object) -> TypeGuard[Mapping[Hashable, Any]]:
    if isinstance(annotations, pd.DataFrame):
        return True
    return isinstance(annotations, Mapping) and all(map(pd.api.types.is_list_like, annotations.values()))


def _name_of(column: Any) -> Hashable:
    return column.name if isinstance(column, pd.Series) and column.name is not None else "Annotation"


def _aligned(values: Any, names: pd.Index, name: Hashable) -> pd.Series:
    if is_anndata(values) or not pd.api.types.is_list_like(values) or getattr(values, "ndim", 1) != 1:
        raise TypeError(
            f"An annotation must hold one value for each sample, and this {type(values).__name__} does not. "
            "Pass the values, as in adata.obs['batch'], or a data frame of several."
        )
    if isinstance(values, Mapping):
        values = pd.Series(as_column(values.values()), as_names(values))
    is_named = isinstance(values, pd.Series)
    column = pd.Series(values if is_named or hasattr(values, "dtype") else as_column(values))
    rows = rows_in_order(column if is_named else column.index, names, f"The values of {name!r}")
    return column.reset_index(drop=True).reindex(rows).infer_objects()
