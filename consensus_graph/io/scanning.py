"""Splitting regular delimited text into columns, without making a string for each cell.

Each cell is reduced to a 64-bit key, eight bytes at a time, and only the distinct ones are decoded.
pandas cannot do this job: it is several times slower on text, pads short rows without a word, and from
version 3.1 merges ``1.1`` with ``1.10`` in categories.
"""

import csv
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..support.jit import kernel
from ..support.threads import over_blocks
from .cells import Column

Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]
Numbers = NDArray[np.integer]

_NEWLINE, _RETURN, _SPACE, _QUOTE = b'\n\r "'
_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_PROBES = 4
_COLUMN, _KEY, _START, _END = range(4)


class Block(NamedTuple):
    """Some lines of text, in which cell ``(row, column)`` is ``entries[column][codes[column, row]]``."""

    codes: Numbers
    entries: list[Numbers]


def scan_columns(data: bytes, start: int, delimiter: str, wanted: list[bool]) -> dict[int, Column] | None:
    """Read the wanted columns from byte `start` on, or return None unless every line is one full row.

    The text must be UTF-8 without NUL, of at least eight bytes, and end in a line break.
    """
    task = partial(_scan_block, data, start, ord(delimiter), np.array(wanted))
    size = len(data) - start
    blocks = over_blocks(task, size, size / (4 * max(1, len(wanted) / 50)))
    regular = [block for block in blocks if block is not None]
    if len(regular) < len(blocks):
        return None
    columns = {at: _merge(data, regular, at, delimiter) for at in np.flatnonzero(wanted).tolist()}
    complete = {at: column for at, column in columns.items() if column is not None}
    return complete if len(complete) == len(columns) else None


def _scan_block(
    data: bytes, offset: int, delimiter: int, wanted: NDArray[np.bool_], *ends: int
) -> Block | None:
    start, stop = (data.index(b"\n", offset + end - 1) + 1 if end else offset for end in ends)
    text = np.frombuffer(data, np.uint8)
    words: Words = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    n_rows = np.count_nonzero(text[start:stop] == _NEWLINE)
    codes = np.empty((len(wanted), n_rows), np.int32)
    entries = np.empty((codes.size, 4), np.int64)
    counts = np.zeros(len(wanted), np.int32)
    if not _scan(text, words, start, delimiter, wanted, codes, entries, counts):
        return None
    entries = entries[: counts.sum()]
    by_column = entries.take(np.argsort(entries[:, _COLUMN], kind="stable"), axis=0)
    return Block(codes, np.split(by_column, np.cumsum(counts)[:-1]))


def _merge(data: bytes, blocks: list[Block], position: int, delimiter: str) -> Column | None:
    """Join the blocks' own numberings of one column."""
    entries = np.concatenate([block.entries[position] for block in blocks])
    n_rows = sum(block.codes.shape[1] for block in blocks)
    if len(entries) == n_rows and np.diff(np.sort(entries[:, _KEY])).all():
        codes = np.arange(n_rows)
    else:
        numbers, distinct = pd.factorize(entries[:, _KEY])
        codes = np.empty(n_rows, np.int8 if len(distinct) < 128 else np.int32)
        row = entry = 0
        for block in blocks:
            _translate(block.codes[position], numbers[entry:], codes[row:])
            row, entry = row + block.codes.shape[1], entry + len(block.entries[position])
        examples = np.empty(len(distinct), np.intp)
        examples[numbers] = np.arange(len(numbers))
        entries = entries[examples]
    return _decoded(codes, _gather(np.frombuffer(data, np.uint8), entries), delimiter)


def _decoded(codes: Numbers, lines: Bytes, delimiter: str) -> Column | None:
    text = str(lines.data[:-1], "utf-8")
    if "\r" in text:
        return None
    cells = text.split("\n")
    if '"' in text:
        unquoted = [
            next(csv.reader([cell], delimiter=delimiter))[0] if cell.startswith('"') else cell
            for cell in cells
        ]
        spelled = Column.from_cells(unquoted)
        return Column(spelled.codes[codes], spelled.values)
    values = np.fromiter(cells, object, len(cells))
    has_no_spaces = text.isascii() and np.count_nonzero(lines <= _SPACE) == len(cells)
    return Column(codes, values) if has_no_spaces else Column.from_codes(codes, values)


@kernel
def _scan(
    text: Bytes,
    words: Words,
    at: int,
    delimiter: int,
    wanted: NDArray[np.bool_],
    codes: Numbers,
    entries: Numbers,
    counts: Numbers,
) -> bool:
    """Fill in `codes`, with an entry for each cell not found in its column's small table of earlier cells.

    A full table only leads to repeated entries, which `_merge` joins.
    """
    width, n_rows = codes.shape
    slot_bits = 12 if width <= 256 else 9
    known_keys = np.zeros((width, (1 << slot_bits) + _PROBES), np.uint64)
    known_codes = np.full(known_keys.shape, -1, np.int32)
    n_entries = 0
    for row in range(n_rows):
        for column in range(width):
            while text[np.uint64(at)] == _SPACE:
                at += 1
            start = at
            closing = _closing_quote(text, at) if text[np.uint64(at)] == _QUOTE else at
            if closing < 0:
                return False
            end = _cell_end(words, closing, delimiter)
            at = end + 1
            if (text[np.uint64(end)] == _NEWLINE) != (column == width - 1):
                return False
            if not wanted[column]:
                continue
            if column == width - 1 and end > start and text[end - 1] == _RETURN:
                end -= 1
            if closing > start and closing == end - 1 and _next_quote(text, start + 1) == closing:
                start, end = start + 1, closing
            key = _key(words, start, end)
            slot = (key * _ODD) >> np.uint64(64 - slot_bits)
            last = slot + np.uint64(_PROBES)
            while slot < last and known_keys[column, slot] != key and known_codes[column, slot] >= 0:
                slot += np.uint64(1)
            if known_keys[column, slot] != key or known_codes[column, slot] < 0:
                known_keys[column, slot], known_codes[column, slot] = key, counts[column]
                entries[n_entries, _COLUMN], entries[n_entries, _KEY] = column, key
                entries[n_entries, _START], entries[n_entries, _END] = start, end
                counts[column] += 1
                n_entries += 1
            codes[column, row] = known_codes[column, slot]
    return True


@kernel
def _word(words: Words, at: int) -> np.uint64:
    """The eight bytes from `at`, with zeros past the end of the text."""
    if at < len(words):
        return words[np.uint64(at)]
    return words[len(words) - 1] >> np.uint64(8 * (at - len(words) + 1))


@kernel
def _cell_end(words: Words, at: int, delimiter: int) -> int:
    """Find the next delimiter or line break, by turning it into a zero byte and making that borrow."""
    while True:
        word = _word(words, at)
        marks, breaks = word ^ (_ONES * np.uint64(delimiter)), word ^ (_ONES * np.uint64(_NEWLINE))
        found = (((marks - _ONES) & ~marks) | ((breaks - _ONES) & ~breaks)) & _HIGH_BITS
        if found:
            return at + (np.int64(trailing_zeros(found)) >> 3)  # type: ignore[call-arg, return-value]
        at += 8


@kernel
def _key(words: Words, start: int, end: int) -> np.uint64:
    """The bytes themselves if there are fewer than eight, and otherwise a hash of them."""
    key = np.uint64(0)
    while end - start >= 8:
        key = (key ^ _word(words, start)) * _ODD
        key = (key ^ (key >> np.uint64(32))) * _ODD
        key ^= key >> np.uint64(29)
        start += 8
    return key ^ (_word(words, start) & ((np.uint64(1) << np.uint64(8 * (end - start))) - np.uint64(1)))


@kernel
def _next_quote(text: Bytes, at: int) -> int:
    """Find the next quotation mark on this line, or return -1."""
    while text[at] != _QUOTE:
        if text[at] == _NEWLINE:
            return -1
        at += 1
    return at


@kernel
def _closing_quote(text: Bytes, opening: int) -> int:
    at = _next_quote(text, opening + 1)
    while at >= 0 and text[at + 1] == _QUOTE:
        at = _next_quote(text, at + 2)
    return at


@kernel
def _translate(codes: Numbers, numbers: Numbers, translated: Numbers) -> None:
    for row in range(len(codes)):
        translated[row] = numbers[np.uint32(codes[row])]


@kernel
def _gather(text: Bytes, entries: Numbers) -> Bytes:
    """Copy out the entries' cells, one to a line."""
    size = 0
    for entry in entries:
        size += entry[_END] - entry[_START] + 1
    lines = np.empty(size, np.uint8)
    size = 0
    for entry in entries:
        for at in range(entry[_START], entry[_END]):
            lines[np.uint64(size)] = text[np.uint64(at)]
            size += 1
        lines[size] = _NEWLINE
        size += 1
    return lines
