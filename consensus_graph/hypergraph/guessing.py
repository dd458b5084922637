"""Tell from the form of a user's ensemble which constructor reads it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..screening.coded import CodedTable
from ..screening.frames import is_chosen, refuse_table
from .coercion import refuse_network
from .core import Hypergraph
from .encoding import DEFAULT_MISSING
from .forms import PartitionsLike, TableLike

type EnsembleLike = Hypergraph | TableLike | PartitionsLike


def as_hypergraph(labels: Any, **options: Any) -> Hypergraph:
    """Any input form as a `Hypergraph`. The options are the weights and `missing`."""
    given = {
        name: value for name, value in options.items() if value is not None and value is not DEFAULT_MISSING
    }
    if "missing" in options and options["missing"] is None:
        given["missing"] = ()
    if isinstance(labels, Hypergraph):
        if given:
            raise ValueError(
                f"{', '.join(given)} cannot change a Hypergraph. Pass it when you build the Hypergraph."
            )
        return labels
    refuse_network(labels)
    if isinstance(labels, Mapping):
        return Hypergraph.from_partitions(labels, **given)
    if isinstance(labels, Iterable) and not isinstance(labels, str | bytes) and not hasattr(labels, "shape"):
        labels = list(labels)
    if isinstance(labels, list) and not all(item is None or np.isscalar(item) for item in labels):
        if all(isinstance(item, list | tuple) and not _holds_clusters(item) for item in labels):
            raise ValueError(
                "A list of lists could hold samples or partitions. Use Hypergraph.from_labels if each "
                "inner list is a sample's row, or Hypergraph.from_partitions if each is a partition."
            )
        return Hypergraph.from_partitions(labels, **given)
    try:
        return Hypergraph.from_labels(labels, **given)
    except ValueError, TypeError:
        # A column that cannot be encoded is often one of many that are no clustering.
        if isinstance(labels, pd.DataFrame) and labels.size and not is_chosen(labels):
            refuse_table(CodedTable.from_frame(labels), labels.index, is_frame=True)
        raise


def _holds_clusters(item: Sequence[Any]) -> bool:
    return len(item) > 0 and isinstance(item[0], set | frozenset | list | np.ndarray)
