"""Which columns of a table describe the same structure."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from ..support.arrays import Floats, Ints
from .coded import CodedTable, compacted, scattered
from .pairs import Pairs, cluster_sizes

_ROWS = 300
_TINY_CLUSTERS = 100
_MAX_REFERENCES = 20
_ENOUGH_PAIRS = 80


class ColumnAgreement:
    """Agreement between a table's columns, on a few hundred rows that are drawn when first needed."""

    def __init__(self, table: CodedTable) -> None:
        self._table = table

    def between(self, column: int, others: list[int]) -> Floats:
        """From about 0 for an unrelated column to 1 for one that refines this one, or is refined by it."""
        return Pairs.between(self._codes[column], self._codes[others]).nesting()

    def grown(self, group: Collection[int], candidates: Collection[int], least: float) -> list[int]:
        """A group, and the candidates that a chain of agreements of at least `least` leads to."""
        found = list(group)
        left = [column for column in candidates if column not in group]
        for position in range(_MAX_REFERENCES):
            if not left or position == len(found):
                break
            joins = self.between(found[position], left) >= least
            found += [column for column, joined in zip(left, joins, strict=True) if joined]
            left = [column for column, joined in zip(left, joins, strict=True) if not joined]
        return found

    def largest_group(self, candidates: list[int], faintest: float) -> list[int]:
        """The most columns that hang together nearly as well as two neighbours do; none if no two do."""
        best: list[int] = []
        while len(candidates) > max(1, len(best)):
            n = len(candidates)
            turns = np.arange(min(n * (n - 1) // 2, _MAX_REFERENCES))
            first, second = np.take(candidates, [turns, turns + 1 + turns // n], mode="wrap")
            values = Pairs.between(self._codes[first], self._codes[second]).nesting()
            if values.max() < faintest:
                break
            pair = [int(side[values.argmax()]) for side in (first, second)]
            group = self.grown(pair, candidates, max(faintest, values.max() / 2))
            best = max(best, group, key=len)
            candidates = [column for column in candidates if column not in group]
        return best

    def strength(self, group: list[int]) -> float:
        """How well a typical column of a group agrees with its closest fellow."""
        references = group[:_MAX_REFERENCES]
        closest = [
            self.between(at, [*set(references) - {at}]).max() for at in references[:5] if len(references) > 1
        ]
        return float(np.median(closest)) if closest else 1.0

    def can_agree(self, column: int) -> bool:
        """Whether a column joins enough pairs, beside those of its largest cluster, to show agreement."""
        sizes = self._sizes(column)[:-1]
        return bool(sizes @ (sizes - 1) / 2 >= _ENOUGH_PAIRS)

    def largest_share(self, column: int) -> float:
        """The share of a column's labels that its largest cluster has."""
        sizes = self._sizes(column)
        return float(sizes[-1] / max(1, sizes.sum()))

    def _sizes(self, column: int) -> Ints:
        return np.sort(cluster_sizes(self._codes[[column]])[0])

    @cached_property
    def _codes(self) -> Ints:
        table, rows = self._table, scattered(self._table.n_rows, _ROWS)
        # Rows drawn at random would hardly ever share a tiny cluster, so such pairs are added.
        fine = [at for at, values in enumerate(table.values) if len(values) > _ROWS]
        for column in fine[:: 1 + len(fine) // 4]:
            rows = np.union1d(rows, _rows_in_pairs(table.column(column)))
        return compacted(table.codes(range(table.n_columns), rows))


def _rows_in_pairs(codes: Ints) -> Ints:
    """Two rows from each of some clusters."""
    is_shared = np.bincount(codes + 1)[1:] > 1
    shared = np.flatnonzero(is_shared)
    rows = np.flatnonzero(np.isin(codes, shared[scattered(len(shared), _TINY_CLUSTERS)], kind="table"))
    rows = rows[np.argsort(codes[rows], kind="stable")]
    firsts = np.unique(codes[rows], return_index=True)[1]
    return rows[np.append(firsts, firsts + 1)]
