"""The pass that counts how often each drawn row occurs, so that a common row's weight is exact."""

from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from ..hypergraph.hashing import distinct_rows
from ..support.arrays import Ints, frozen
from ..support.jit import kernel
from .chunks import CHANGED, Chunks
from .counting import NEVER
from .lookup import Lookup
from .vocabulary import Vocabulary

# If the draws are mostly repeats, the rows that they miss are added, as long as those are as few as this.
_FEW_DRAWN, _FEW_MISSED = 2**14, 2**16


class DistinctRows(NamedTuple):
    """Distinct rows, how often each occurs, and where first."""

    table: Ints
    n_rows: Ints
    first: Ints

    @classmethod
    def merged(cls, parts: list[DistinctRows]) -> DistinctRows:
        """Of rows that may repeat. Those without any label are left out."""
        table, n_rows, first = map(np.concatenate, zip(*parts, strict=True))
        number, distinct = distinct_rows(frozen(table))
        count, earliest = np.zeros(len(distinct) + 1, np.int64), np.full(len(distinct) + 1, NEVER)
        np.add.at(count, number, n_rows)
        np.minimum.at(earliest, number, first)
        return cls(table[distinct], count[:-1], earliest[:-1])


class _Repeats(NamedTuple):
    """How often each drawn row occurs and where first, and all other rows if they are few."""

    n_rows: Ints
    first: Ints
    missed: DistinctRows | None


def counted(chunks: Chunks, vocabulary: Vocabulary, drawn: Ints, n_samples: int) -> tuple[DistinctRows, bool]:
    """The subset's rows in the order of their first appearance, and whether they are all that there are."""
    if len(drawn) == n_samples:
        return DistinctRows.merged(
            [DistinctRows(drawn, np.ones(n_samples, np.int64), np.arange(n_samples))]
        ), True
    table = drawn[distinct_rows(drawn)[1]]
    count = partial(
        _count_repeats, vocabulary, Lookup.of(table, len(vocabulary.size)), len(table) <= _FEW_DRAWN
    )
    n_rows, first, missed = chunks.reduce_blocks(count, _merged_repeats, "Counting rows")
    if not n_rows.all():
        raise ValueError(CHANGED)
    rows = DistinctRows.merged([DistinctRows(table, n_rows, first), *([] if missed is None else [missed])])
    order = np.argsort(rows.first)
    return DistinctRows(*(frozen(each[order]) for each in rows)), missed is not None


def _count_repeats(
    vocabulary: Vocabulary, drawn: Lookup, keeps_missed: bool, block: Any, start: int
) -> _Repeats:
    rows, n_drawn = vocabulary.read(block), len(drawn.hashes)
    found, n_rows, first = drawn.find(rows), np.zeros(n_drawn, np.int64), np.full(n_drawn, NEVER)
    _count_found(found, start, n_rows, first)
    if not keeps_missed:
        return _Repeats(n_rows, first, None)
    missed = np.flatnonzero(found < 0)
    return _Repeats(
        n_rows, first, _if_few([DistinctRows(rows.table(missed), np.ones_like(missed), start + missed)])
    )


def _merged_repeats(parts: list[_Repeats]) -> _Repeats:
    n_rows, first, missed = zip(*parts, strict=True)
    return _Repeats(reduce(np.add, n_rows), reduce(np.minimum, first), _if_few(list(missed)))


def _if_few(parts: list[Any]) -> DistinctRows | None:
    if any(part is None for part in parts):
        return None
    rows = DistinctRows.merged(parts)
    return rows if len(rows.table) <= _FEW_MISSED else None


@kernel
def _count_found(found: Ints, start: int, n_rows: Ints, first: Ints) -> None:
    for row in range(len(found) - 1, -1, -1):
        if found[row] >= 0:
            n_rows[found[row]] += 1
            first[found[row]] = start + row
