"""The forms in which users pass labels, ensembles and weights."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, Protocol

import pandas as pd
from numpy.typing import ArrayLike

# One partition: a label per sample, a mapping from sample to label, or sets of samples.
type LabelsLike = ArrayLike | pd.Series | Mapping[Any, Hashable] | Iterable[object]
# Rows are samples, and columns are partitions.
type TableLike = ArrayLike | pd.DataFrame | Iterable[Iterable[Hashable]]
type PartitionsLike = Mapping[Any, LabelsLike] | Iterable[LabelsLike] | pd.DataFrame
# Soft partitions, each of shape (n_samples, n_clusters).
type MembershipsLike = Mapping[Any, TableLike] | Iterable[TableLike]
type Names = Collection[Hashable] | pd.Index
type Weights = ArrayLike | pd.Series | Mapping[Any, float] | None
# The label, or the labels, that mean "no label here".
type Missing = Hashable | Collection[Hashable]


class DaskLike(Protocol):
    """A Dask array, series or data frame."""

    def __dask_graph__(self) -> object: ...
