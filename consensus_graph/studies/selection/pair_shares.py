"""Entries of Monti's consensus matrix, one by one: times together over times drawn together.

The labels are held as bit planes, so that one machine word compares two samples in 64 resamples.
"""

import numpy as np

from ...support.arrays import Floats, Ints, frozen
from ...support.jit import kernel

# Masks that repeat along a word: 0101…, 0011…, 00001111… and 00000001….
_ONE_OF_TWO, _TWO_OF_FOUR, _FOUR_OF_EIGHT, _ONE_OF_EIGHT = (np.uint64(2**64 // n) for n in (3, 5, 17, 255))


class PairShares:
    """The consensus matrix of (n_samples, n_resamples) labels from 0, with -1 for "not drawn".

    A pair that was never drawn together has the share 0.
    """

    def __init__(self, labels: Ints) -> None:
        n_bits = int(labels.max(initial=0)).bit_length()
        planes = [labels >= 0, *((labels & (1 << bit)) != 0 for bit in range(n_bits))]
        self._bits = frozen(np.stack([_words(plane) for plane in planes], axis=2))

    def between(self, rows: Ints, columns: Ints) -> Floats:
        """The block of the given rows and columns."""
        return _block(frozen(self._bits[rows]), frozen(self._bits[columns].transpose(1, 2, 0)))

    def of_pairs(self, first: Ints, second: Ints) -> Floats:
        """The entries at (first[i], second[i])."""
        return _pairs(self._bits, first, second)


def _words(plane: np.ndarray) -> Ints:
    packed = np.packbits(plane, axis=1)
    return np.ascontiguousarray(np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))).view(np.uint64)


@kernel
def _count_ones(word: np.uint64) -> int:
    """The usual sum of ever wider fields, which the compiler turns into one instruction."""
    word -= (word >> np.uint64(1)) & _ONE_OF_TWO
    word = (word & _TWO_OF_FOUR) + ((word >> np.uint64(2)) & _TWO_OF_FOUR)
    word = (word + (word >> np.uint64(4))) & _FOUR_OF_EIGHT
    return int(np.int64((word * _ONE_OF_EIGHT) >> np.uint64(56)))


@kernel
def _block(rows: Ints, columns: Ints) -> Floats:
    """The columns' samples lie along the last axis, so that every inner loop runs in vector registers."""
    n_words, n_planes, width = columns.shape
    shares, same = np.zeros((len(rows), width)), np.empty(width, np.uint64)
    drawn, together = np.empty(width, np.int64), np.empty(width, np.int64)
    for i in range(len(rows)):
        drawn[:], together[:] = 0, 0
        for word in range(n_words):
            own, others = rows[i, word, 0], columns[word, 0]
            for j in range(width):
                same[j] = own & others[j]
                drawn[j] += _count_ones(same[j])
            for plane in range(1, n_planes):
                own, others = rows[i, word, plane], columns[word, plane]
                for j in range(width):
                    same[j] &= ~(own ^ others[j])
            for j in range(width):
                together[j] += _count_ones(same[j])
        for j in range(width):
            shares[i, j] = together[j] / max(drawn[j], 1)
    return shares


@kernel
def _pairs(bits: Ints, first: Ints, second: Ints) -> Floats:
    shares = np.empty(len(first))
    for pair in range(len(first)):
        i, j, drawn, together = first[pair], second[pair], 0, 0
        for word in range(bits.shape[1]):
            both = same = bits[i, word, 0] & bits[j, word, 0]
            for plane in range(1, bits.shape[2]):
                same &= ~(bits[i, word, plane] ^ bits[j, word, plane])
            drawn, together = drawn + _count_ones(both), together + _count_ones(same)
        shares[pair] = together / max(drawn, 1)
    return shares
