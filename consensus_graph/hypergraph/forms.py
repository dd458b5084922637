"""The forms in which users pass labels, ensembles and weights."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

# One partition: a label per sample, a mapping from sample to label, or sets of samples.
LabelsLike: TypeAlias = ArrayLike | pd.Series | Mapping[Any, Hashable] | Iterable[object]
# Rows are samples, and columns are partitions.
TableLike: TypeAlias = ArrayLike | pd.DataFrame | Iterable[Iterable[Hashable]]
PartitionsLike: TypeAlias = Mapping[Any, LabelsLike] | Iterable[LabelsLike] | pd.DataFrame
# Soft partitions, each of shape (n_samples, n_clusters).
MembershipsLike: TypeAlias = Mapping[Any, TableLike] | Iterable[TableLike]
Names: TypeAlias = Collection[Hashable] | pd.Index
Weights: TypeAlias = ArrayLike | pd.Series | Mapping[Any, float] | None
# The label, or the labels, that mean "no label here".
Missing: TypeAlias = Hashable | Collection[Hashable]


class DaskLike(Protocol):
    """A Dask array, series or data frame."""

    def __dask_graph__(self) -> object: ...
