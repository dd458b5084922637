"""Write an ensemble as the table that `read_labels` reads."""

import numpy as np
import pandas as pd

from ...hypergraph import Hypergraph
from ...support.checks import warn
from ..cells import Column
from ..files import FilePath
from ..values import to_labels
from ..writing import write_table


def write_label_table(ensemble: Hypergraph, path: FilePath) -> None:
    """A row per sample and a column per partition. Labels that would not come back are refused."""
    for partition, labels in zip(ensemble.partition_names, ensemble.cluster_names, strict=True):
        if len(lost := labels[_would_be_lost(labels)]):
            raise ValueError(
                f"Read from a table, the label {lost.tolist()[0]!r} of partition {partition!r} would count "
                "as missing, or as another label. Rename it, or write the ensemble as .hif."
            )
    is_weighted = np.ptp(ensemble.partition_weight) or np.ptp(ensemble.sample_weight)
    if is_weighted or ensemble.memberships is not None:
        warn("A label table holds neither weights nor soft memberships. A .hif file holds both.")
    frame = ensemble.to_frame()
    write_table(frame.set_axis(frame.index.to_flat_index()), path)


def _would_be_lost(labels: pd.Index) -> np.ndarray:
    if labels.dtype.kind in "iu":
        return np.asarray(labels == -1)
    texts = np.array([str(label).strip() for label in labels], dtype=object)
    read = to_labels(Column(np.arange(len(texts)), texts), None)
    return read.isna() | read.duplicated() | np.asarray(read == -1)
