"""What else is known of the samples, in their order: annotations and coordinates."""

import re
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...hypergraph.coercion import as_names, is_anndata, rows_in_order
from ...hypergraph.encoding import as_column
from ...methods import ConsensusResult
from ...studies.selection.monti import ResamplingConsensus
from ...support.lazy import refuse_lazy
from .blocks import as_result

_FEW_VALUES = 10
_MAX_CROSSED = 100


def annotations(result: ConsensusResult | ResamplingConsensus, annotations: Any) -> pd.DataFrame:
    """A row for each sample, and a column of categories or of floats for each annotation.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
    annotations : DataFrame, dict of columns, or one column
        A data frame, a Series or a dict of samples is matched by name, and may lack some samples or hold
        more. Whole numbers are classes if there are at most ten, or if they count classes from 0 or 1.
    """
    names = as_result(result).ensemble.sample_names
    if isinstance(annotations, pd.DataFrame) or _holds_columns(annotations):
        pairs = list(annotations.items())
    else:
        pairs = [(_name_of(annotations), annotations)]
    columns = [_typed(_aligned(values, names, name)) for name, values in pairs]
    table = pd.DataFrame(dict(enumerate(columns)), names)
    return table.set_axis(pd.Index([name for name, _ in pairs], dtype=object, tupleize_cols=False), axis=1)


def one_annotation(result: ConsensusResult | ResamplingConsensus, annotation: Any) -> pd.Series:
    """The only column of `annotations`."""
    if (table := annotations(result, annotation)).shape[1] != 1:
        raise ValueError(f"This takes one annotation, and got {table.shape[1]}. Pass a single column.")
    return table.iloc[:, 0]


def crosstab(result: ConsensusResult | ResamplingConsensus, annotation: Any) -> pd.DataFrame:
    """The number of samples of each class (row) in each cluster (column), of those that have both.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
    annotation : one column
        See `annotations`. Numbers are divided at their quartiles. Classes past the 100 largest share a row.
    """
    result = as_result(result)
    column = one_annotation(result, annotation)
    classes = with_few_classes(as_classes(column), _MAX_CROSSED)
    both, shape = (classes.codes >= 0) & (result.labels >= 0), (len(classes.categories), result.n_clusters)
    cells = np.ravel_multi_index((classes.codes[both], result.labels[both]), shape)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    rows = pd.CategoricalIndex(classes.categories, classes.categories, classes.ordered, name=column.name)
    return pd.DataFrame(counts, rows).rename_axis(columns="cluster")


def embedding(result: ConsensusResult | ResamplingConsensus, coordinates: Any) -> pd.DataFrame:
    """Each sample's `x`, `y`, `label` and `confidence`. A sample without a place has NaN for the first two.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
    coordinates : array or DataFrame of shape (n_samples, 2 or more)
        The first two columns are used. A data frame is matched by name.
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


def _holds_columns(annotations: Any) -> bool:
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


def _typed(column: pd.Series) -> Any:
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
    return bool(is_numbering and len(distinct) <= min(n_samples / 2, 50))


def _natural(label: Any) -> list[Any]:
    """A key by which ``day 2`` comes before ``day 10``."""
    parts = re.split(r"(\d+)", str(label).casefold())
    return [part.zfill(30) if at % 2 else part for at, part in enumerate(parts)]
