"""Recognise tables that do not have a row for each sample and a column for each partition."""

from collections.abc import Callable, Hashable, Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from ..support.arrays import Ints
from .coded import CodedTable, compacted, scattered
from .names import Role, is_cell_id, may_be_sample_id, names_algorithm, names_edge, names_sample, roles
from .pairs import Pairs

MAX_LONG_COLUMNS = 12
# No repeat, where chance would give this many, is by design.
_TELLING_REPEATS = 10
_FEW = 10
_HEAD = 5000
_CORNER = 200
_MAX_TALLNESS, _MAX_WIDENESS = 30, 100


def is_transposed(table: CodedTable, row_names: Sequence[Hashable] | pd.Index) -> bool:
    """Whether the names say so, or the rows are more like each other, as partitions, than the columns are."""
    tallness = table.n_rows / table.n_columns
    if table.n_rows < 2 or _mostly(names_algorithm, table.names) or _mostly(is_cell_id, row_names):
        return False
    signs = _mostly(names_algorithm, row_names), _mostly(may_be_sample_id, table.names)
    if all(signs) or _mostly(is_cell_id, table.names):
        return True
    if tallness > _MAX_TALLNESS:
        return False
    are_named = any(signs)
    if not are_named and (table.n_rows < 3 or table.n_columns < 2 * _FEW):
        return False
    columns, values = table.block(
        scattered(table.n_columns, _CORNER).tolist(), scattered(table.n_rows, _CORNER)
    )
    # Copies of one member make any rows look alike. Among many columns, they are rather a class of samples.
    if not are_named and table.n_columns <= _CORNER:
        n_copies = np.unique(columns, axis=0, return_counts=True)[1]
        if n_copies.max() > len(columns) / 2:
            return False
    rows = columns.T
    across, down = _likeness(rows), max(0, _likeness(columns))
    if are_named or across < 8 / len(columns):  # So little may be luck.
        return are_named and across > down
    # The samples of one cluster agree too, but by having the same labels, which members need not have.
    same = np.mean((rows == np.roll(rows, 1, axis=0))[rows >= 0])
    margin = 0.15 + 0.2 * np.log10(tallness)
    # Members number their clusters without gaps. If only the rows do so, width is a sign in itself.
    if tallness < 1 / _MAX_WIDENESS or _filled(rows, values) > _filled(columns, values) + 0.05:
        return bool(across - (same + down) / 2 > margin)
    return bool(across - down > 0.1 + max(0, margin))


def is_adjacency(table: CodedTable, row_names: Sequence[Hashable] | pd.Index) -> bool:
    """Whether a table is square, and symmetric or named alike along both sides."""
    if table.n_rows != table.n_columns or table.n_rows < _FEW // 2:
        return False
    names = list(map(str, table.names))
    if names == list(map(str, row_names)) and not names[0].isdigit():
        return True
    for size in (_FEW, 1000):
        nodes = scattered(table.n_rows, size)
        if not np.array_equal(block := table.block(nodes.tolist(), nodes)[0], block.T):
            return False
    return bool(np.ptp(block[np.triu_indices(len(block), 1)]))


def is_edge_list(table: CodedTable, *, features: bool = False) -> bool:
    """Whether the first two columns name the same things, and pair them as a network's edges do."""
    if table.n_columns < 2:
        return False
    if names_edge(*table.names[:2]):
        return True
    sizes = sorted(map(len, table.values[:2]))
    if table.n_columns > 3 or table.n_rows < _FEW or sizes[0] ** 2 < table.n_rows or sizes[1] == table.n_rows:
        return False
    nodes = table.values[0].union(table.values[1], sort=False)
    n_shared = sum(sizes) - len(nodes)
    if n_shared < 0.3 * sizes[0] or _has_repeats(table, 0, 1, allowed=table.n_rows // 200):
        return False
    numbers = np.asarray(pd.to_numeric(nodes.astype(object), "coerce"), float)
    ends = [np.append(nodes.get_indexer(table.values[at]), -1)[table.column(at)] for at in (0, 1)]
    is_numbered = np.isnan(numbers).all() or (numbers.min() in (0, 1) and numbers.max() <= 1.1 * len(nodes))
    by_design = _chance_repeats(*ends) >= _TELLING_REPEATS and not _has_repeats(table, 0, 1)
    if (ends[0] == ends[1]).any():
        # Positions on a grid never repeat either, but they fill it.
        return bool(
            by_design and is_numbered and n_shared > 0.3 * sizes[1] and len(nodes) ** 2 > 20 * table.n_rows
        )
    is_ordered = len(np.unique(numbers[ends[0]] < numbers[ends[1]])) == 1 and not np.isnan(numbers).any()
    is_grouped = np.count_nonzero(np.diff(ends[0])) < len(table.values[0])
    return bool(by_design or (is_numbered and (features or is_ordered or is_grouped)))


def long_columns(table: CodedTable) -> tuple[Hashable, Hashable, Hashable] | None:
    """The sample, partition and label columns, if each row holds one label of one partition."""
    if not 3 <= table.n_columns <= MAX_LONG_COLUMNS:
        return None
    n_rows, sizes, role = table.n_rows, list(map(len, table.values)), roles(table.names)
    keys = []
    for sample, partition in permutations(range(table.n_columns), 2):
        n_cells = sizes[sample] * sizes[partition]
        can_be_key = sizes[partition] > 1 and _FEW // 2 <= sizes[sample] < n_rows <= n_cells <= 4 * n_rows
        if can_be_key and not _has_repeats(table, sample, partition):
            chance = _chance_repeats(table.column(sample), table.column(partition))
            if n_cells == n_rows or chance >= _TELLING_REPEATS:
                rank = names_sample(table.names[sample]), -n_cells, sizes[sample]
                keys.append((rank, sample, partition))
    if not keys:
        return None
    _, sample, partition = max(keys)
    rest = [at for at in range(table.n_columns) if at not in (sample, partition)]
    label = max(rest, key=lambda at: (1 < sizes[at] <= sizes[sample], role[at] is Role.PARTITION, at))
    return table.names[sample], table.names[partition], table.names[label]


def _mostly(test: Callable[[Hashable], bool], names: Sequence[Hashable] | pd.Index) -> bool:
    some = list(names[:_FEW])
    return sum(map(test, some)) > len(some) / 2


def _likeness(partitions: Ints) -> float:
    """The mean adjusted Rand index of two rows."""
    codes = compacted(partitions)
    return float(Pairs.between(codes, np.roll(codes, 1, axis=0)).adjusted_rand().mean())


def _filled(partitions: Ints, values: np.ndarray) -> float:
    """The share of the numbers up to its highest label that a row uses, on average. NaN for words."""
    numbers = np.asarray(pd.to_numeric(values, "coerce"), float)
    used = (numbers[np.unique(row[row >= 0])] - numbers.min() for row in partitions)
    return float(np.mean([len(own) / (own.max() + 1) for own in used if len(own)]))


def _has_repeats(table: CodedTable, first: int, second: int, allowed: int = 0) -> bool:
    """Whether rows repeat a pair of values. Most tables do so early."""
    for rows in (slice(_HEAD), slice(None)):
        codes = table.codes([first, second], rows) + 1
        keys = codes[0] * (len(table.values[second]) + 1) + codes[1]
        if len(keys) - len(pd.unique(keys)) > allowed:
            return True
    return False


def _chance_repeats(first: Ints, second: Ints) -> float:
    """The number of repeated pairs of values that two unrelated columns would have."""
    sizes = [np.bincount(codes + 1).astype(float) for codes in (first, second)]
    return float(np.prod([size @ (size - 1) for size in sizes]) / (2 * len(first) * (len(first) - 1)))
