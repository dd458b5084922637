"""Long tables, which have a row for each label."""

from collections.abc import Sequence

import numpy as np

from ..support.memory import require_dense
from .cells import Column, Sheet, stacked


def widened(sheet: Sheet, long: Sequence[str], truth: str | None) -> Sheet:
    """Give each sample a row and each partition a column, in order of first appearance."""
    samples, partitions, labels = (sheet.columns[sheet.find(name)] for name in long)
    if (empty := samples.is_empty | partitions.is_empty).any():
        raise ValueError(f"The {long[0]!r} or {long[1]!r} in {sheet.place(empty)} is empty. Fill it in.")
    (sample, ids), (partition, names) = samples.coded, partitions.coded
    require_dense(len(ids), len(names), "The table", "Name the sample, partition and label, in that order.")
    rows, first = np.zeros((len(names), len(ids)), int), np.unique(sample, return_index=True)[1]
    rows[partition, sample] = numbers = np.arange(len(sample)) + 1
    if (is_lost := rows[partition, sample] != numbers).any():
        at = np.argmax(is_lost)
        raise ValueError(
            f"{names[partition[at]]!r} labels {ids[sample[at]]!r} in {sheet.place(is_lost)} and again in "
            f"{sheet.place(numbers == rows[partition[at], sample[at]])}. Delete one, or rename that run."
        )
    padded = stacked([Column.of([""]), labels]).cells.combine_chunks()
    wide = {name: Column.of(padded.take(own)) for name, own in zip(names, rows, strict=True)}
    if truth is not None and truth in sheet.names and truth not in wide:
        classes = sheet.columns[sheet.find(truth)]
        if (differs := classes.coded[0] != classes.coded[0][first][sample]).any():
            raise ValueError(f"The sample in {sheet.place(differs)} had another {truth!r} before. Mend it.")
        wide[truth] = classes.take(first)
    layout = [*sheet.layout, f"long, with ids from column {long[0]!r}"]
    return Sheet([*wide], [*wide.values()], sheet.lines[first], sheet.unit, layout, ids)
