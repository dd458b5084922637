"""Find each row's best group without forming the table of all its scores."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.jit import kernel
from ..support.threads import over_blocks
from ..support.vectors import SINGLES, add, load, pack, peak, times
from .kernels import TILE, Rows, entry
from .matrices import DENSE_ENTRIES

# A hyperedge in more groups than the first puts forward only as many as the second, though it adds to
# the score of all. That keeps the time linear.
_WIDE, _LEADING = 256, 8
# Row i rules out the group in place i of a vector.
_VETO = frozen(np.diag(np.full(SINGLES, -np.inf, np.float32)))


class _Contest(NamedTuple):
    """By row: a group to `avoid` (empty if there is none), the `best` group, and its `top` score."""

    avoid: Ints
    best: Ints
    top: Floats


def best_group(
    rows: Rows, visited: Ints, table: sparse.csr_array | Floats, bias: Floats | None, avoid: Ints | None
) -> tuple[Ints, Floats]:
    """See `Incidence.best`. `visited` holds the columns of some typical entries."""
    (n_groups, n_columns), n_rows = table.shape, len(rows.indptr) - 1
    bias = np.zeros(n_groups) if bias is None else bias
    avoid = frozen(np.empty(0) if avoid is None else avoid, np.int64)
    contest = _Contest(avoid, np.zeros(n_rows, np.int64), np.zeros(n_rows))
    dense_steps = 1 + n_groups / SINGLES
    if not isinstance(table, np.ndarray):
        width = np.bincount(table.indices, minlength=n_columns)
        hits = np.minimum(width, _WIDE)[visited].sum() / max(1, len(visited))
        if 2 * hits < dense_steps - 2 or n_groups * n_columns > 4 * DENSE_ENTRIES:
            task = partial(
                _best_of_sparse, rows, *_leading_and_rest(table, width, bias), frozen(bias, float), contest
            )
            over_blocks(task, n_rows, len(rows.indices) * (1 + hits))
            return contest.best, contest.top
        table = table.astype(np.float32).toarray()
    packed = pack(table.T, np.float32), pack(bias[None], np.float32, fill=-np.inf)
    over_blocks(
        partial(_best_of_dense, rows, *packed, _VETO, contest), n_rows, len(rows.indices) * dense_steps
    )
    return contest.best, contest.top


def _leading_and_rest(table: sparse.csr_array, width: Ints, bias: Floats) -> tuple[Rows, Rows]:
    """The table by column, with only the leading groups of its wide columns, and the rest by group."""
    entries, is_rest = table.tocoo(), np.zeros(table.nnz, bool)
    group, column, value = entries.row, entries.col, entries.data
    wide = np.flatnonzero(width[column] > _WIDE)
    wide = wide[np.lexsort((-value[wide] - bias[group[wide]], column[wide]))]
    is_rest[wide] = np.arange(len(wide)) - np.searchsorted(column[wide], column[wide]) >= _LEADING
    leading, rest = (
        sparse.coo_array((value[part], (group[part], column[part])), table.shape)
        for part in (~is_rest, is_rest)
    )
    return Rows.of(leading.T), Rows.of(rest)


@kernel
def _best_of_dense(
    rows: Rows, packed: Floats, bias: Floats, veto: Floats, contest: _Contest, start: int, stop: int
) -> None:
    n_blocks, n_columns, _ = packed.shape
    avoid, best, top = contest
    for tile in range(start, stop, TILE):
        for block in range(n_blocks):
            for row in range(tile, min(tile + TILE, stop)):
                total = load(bias, block)
                if len(avoid) and avoid[row] // SINGLES == block:
                    total = add(total, load(veto, avoid[row] % SINGLES))
                for at in range(rows.indptr[row], rows.indptr[row + 1]):
                    line = load(packed, block * n_columns + rows.indices[at])
                    total = add(total, times(line, entry(rows.values, at)))
                place, score = peak(total)
                is_better = block == 0 or score > top[row]
                best[row] = block * SINGLES + place if is_better else best[row]
                top[row] = score if is_better else top[row]


@kernel
def _best_of_sparse(
    rows: Rows, table: Rows, rest: Rows, bias: Floats, contest: _Contest, start: int, stop: int
) -> None:
    """As `_best_of_dense`, for a table without negative entries: only groups that score are visited.

    `table` is by column. `rest` is by group, and counts only for groups that score in `table`.
    """
    avoid, best, top = contest
    scores, touched = np.zeros(len(bias)), np.empty(len(bias) + 1, np.uint32)
    fallback, line = np.argmax(bias), np.zeros(len(table.indptr) if len(rest.indices) else 0)
    for row in range(start, stop):
        n_touched = 0
        for at in range(rows.indptr[row], rows.indptr[row + 1]):
            column, value = rows.indices[at], entry(rows.values, at)
            for place in range(table.indptr[column], table.indptr[column + 1]):
                group = table.indices[place]
                touched[n_touched] = group
                before = scores[group]
                scores[group] += value * entry(table.values, place)
                n_touched += before == 0 and scores[group] > 0
        if len(line):
            for at in range(rows.indptr[row], rows.indptr[row + 1]):
                line[rows.indices[at]] = entry(rows.values, at)
            for group in touched[:n_touched]:
                for place in range(rest.indptr[group], rest.indptr[group + 1]):
                    scores[group] += line[rest.indices[place]] * entry(rest.values, place)
            for at in range(rows.indptr[row], rows.indptr[row + 1]):
                line[rows.indices[at]] = 0.0
        avoided = avoid[row] if len(avoid) else -1
        best[row], top[row] = fallback, bias[fallback] if fallback != avoided else -np.inf
        for group in touched[:n_touched]:
            score, scores[group] = scores[group] + bias[group], 0.0
            if group != avoided and (score > top[row] or (score == top[row] and group < best[row])):
                best[row], top[row] = group, score
