"""Find the distinct rows of a table of label codes, and number its hyperedges."""

from functools import partial, reduce
from typing import Any

import numpy as np

from ..support.arrays import Ints, frozen
from ..support.jit import kernel
from ..support.threads import over_blocks


def distinct_rows(codes: Ints) -> tuple[Ints, Ints]:
    """Each row's number among the distinct rows (-1 if it has no label), and the first row of each."""
    n_rows, n_columns = codes.shape
    # A fixed seed: the hash decides only where a row is looked up, never the answer.
    factors: Any = np.random.default_rng(0).integers(2**64, size=n_columns, dtype=np.uint64) | np.uint64(1)
    hashes = np.empty(n_rows, np.uint64)
    over_blocks(partial(_hash_rows, codes, factors, hashes), n_rows, codes.size)
    slots = np.zeros(1 << (2 * n_rows).bit_length(), np.uint32)
    of_row, first = np.zeros(n_rows, np.int64), np.empty(n_rows, np.int64)
    maybe_blank = np.flatnonzero(hashes == 0)
    of_row[maybe_blank[(codes[maybe_blank] < 0).all(axis=1)]] = -1
    n_distinct = _look_up_rows(codes, hashes, slots, of_row, first)
    return of_row, first[:n_distinct]


def number_hyperedges(codes: Ints, rows: Ints, bounds: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the hyperedges across all columns, within a column as they first appear in the given rows.

    Returns those rows renumbered, each column's first number, and each hyperedge's first position in `rows`.
    """
    codes, rows = frozen(codes), frozen(rows)
    # Each column's slots begin with one for the code -1.
    ends = np.cumsum(bounds + 1)
    zero_slot = ends - bounds
    steps = len(rows) * codes.shape[1]

    def find_first(start: int, stop: int) -> Ints:
        first = np.full(ends[-1], len(rows))
        _first_positions(codes, rows, zero_slot, first, start, stop)
        return first

    first = reduce(np.minimum, over_blocks(find_first, len(rows), steps, int(ends[-1])))
    first[zero_slot - 1] = len(rows)
    slots = np.flatnonzero(first < len(rows))
    columns = np.searchsorted(ends, slots, side="right")
    slots = slots[np.lexsort((first[slots], columns))]
    number = np.full(ends[-1], -1, np.int32)
    number[slots] = np.arange(len(slots))

    table = translated(codes, rows, zero_slot, number)
    return table, np.searchsorted(columns, np.arange(codes.shape[1] + 1)), first[slots]


def translated(codes: Ints, rows: Ints, zero_slot: Ints, number: Ints) -> Ints:
    """`number[zero_slot + codes[rows]]`, without the arrays in between."""
    table = np.empty((len(rows), codes.shape[1]), np.int32)
    over_blocks(partial(_translate, codes, frozen(rows), zero_slot, number, table), len(rows), table.size)
    return table


@kernel
def same_partition(table: Ints, left: int, right: int, shift: int, start: int, stop: int) -> bool:
    for row in range(start, stop):
        if table[row, left] != (table[row, right] + shift if table[row, right] >= 0 else -1):
            return False
    return True


@kernel
def _hash_rows(codes: Ints, factors: Ints, hashes: Ints, start: int, stop: int) -> None:
    for row in range(start, stop):
        total = np.uint64(0)
        for column in range(codes.shape[1]):
            total += np.uint64(codes[row, column] + 1) * factors[column]
        hashes[row] = (total ^ (total >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)


@kernel
def _look_up_rows(codes: Ints, hashes: Ints, slots: Ints, of_row: Ints, first: Ints) -> int:
    """Open addressing, for the rows that are not marked -1. A slot holds a distinct row's number plus one."""
    mask, n_distinct = np.uint64(len(slots) - 1), 0
    for row in range(len(codes)):
        if of_row[row] < 0:
            continue
        slot = (hashes[row] >> np.uint64(32)) & mask
        while slots[slot]:
            other = first[slots[slot] - 1]
            is_same = hashes[other] == hashes[row]
            for column in range(codes.shape[1] if is_same else 0):
                is_same &= codes[row, column] == codes[other, column]
            if is_same:
                break
            slot = (slot + np.uint64(1)) & mask
        else:
            first[n_distinct] = row
            n_distinct += 1
            slots[slot] = n_distinct
        of_row[row] = slots[slot] - 1
    return n_distinct


@kernel
def _first_positions(codes: Ints, rows: Ints, zero_slot: Ints, first: Ints, start: int, stop: int) -> None:
    for position in range(stop - 1, start - 1, -1):
        row = np.uint64(rows[position])
        for column in range(codes.shape[1]):
            first[np.uint64(zero_slot[column] + codes[row, column])] = position


@kernel
def _translate(
    codes: Ints, rows: Ints, zero_slot: Ints, number: Ints, table: Ints, start: int, stop: int
) -> None:
    for position in range(start, stop):
        row, target = np.uint64(rows[position]), np.uint64(position)
        for column in range(codes.shape[1]):
            table[target, column] = number[np.uint64(zero_slot[column] + codes[row, column])]
