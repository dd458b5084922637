"""Write an ensemble as the table that `read_labels` reads."""

import numpy as np
import pandas as pd
import pyarrow as pa

from ...hypergraph import Hypergraph
from ...support.checks import warn
from ...support.files import FilePath
from ..cells import Column
from ..formulas import all_escaped
from ..values import to_labels
from ..writing import write_table

_WAY_OUT = "Rename it, or write the ensemble as .hif."


def write_label_table(ensemble: Hypergraph, path: FilePath) -> None:
    """A row per sample and a column per partition. Names and labels that would not come back are refused."""
    samples = ensemble.sample_names.to_flat_index()
    _check_names(samples, "sample")
    _check_names(pd.Index(["id", *ensemble.partition_names], tupleize_cols=False), "partition")
    for partition, labels in zip(ensemble.partition_names, ensemble.cluster_names, strict=True):
        if len(lost := labels[_would_be_lost(labels)]):
            raise ValueError(
                f"Read from a table, the label {lost.tolist()[0]!r} of partition {partition!r} would count "
                f"as missing, or as another label. {_WAY_OUT}"
            )
    is_weighted = np.ptp(ensemble.partition_weight) or np.ptp(ensemble.sample_weight)
    if is_weighted or ensemble.memberships is not None:
        warn("A label table holds neither weights nor soft memberships. A .hif file holds both.")
    write_table(ensemble.to_frame().set_axis(samples), path)


def _check_names(names: pd.Index, kind: str) -> None:
    if names.dtype.kind in "iu" and names.is_unique:
        return
    texts = list(map(str, names.tolist()))
    read = _as_written(texts).texts()
    is_lost = (read != texts) | (read == "") | pd.Index(read).duplicated() | names.isna() | _has_nul(texts)
    if is_lost.any():
        raise ValueError(
            f"Read from a table, the {kind} name {texts[np.argmax(is_lost)]!r} would be empty, changed or "
            f"a duplicate. {_WAY_OUT}"
        )


def _would_be_lost(labels: pd.Index) -> np.ndarray:
    if labels.dtype.kind in "iu":
        return np.asarray(labels == -1)
    texts = list(map(str, labels))
    read = to_labels(_as_written(texts), None)
    return read.isna() | read.duplicated() | np.asarray(read == -1) | _has_nul(texts)


def _as_written(texts: list[str]) -> Column:
    return Column(pa.chunked_array([all_escaped(pa.array(texts, pa.string()))]))


def _has_nul(texts: list[str]) -> np.ndarray:
    """A file with that character is not taken for text."""
    return np.array(["\0" in text for text in texts], bool)
