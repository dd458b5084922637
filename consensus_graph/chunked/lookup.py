"""Find label rows among the few that a subset holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..support.arrays import Ints, frozen
from ..support.jit import kernel
from .vocabulary import Block


@dataclass(frozen=True, eq=False)
class Lookup:
    """Distinct rows, known by their 64-bit hashes alone, so that the workers need not be sent the rows.

    A row's hash is the sum of a random key for each of its hyperedges. Among 10¹⁰ distinct rows, the chance
    that any is mistaken for one of 10⁵ is under 10⁻⁴.
    """

    keys: Ints
    hashes: Ints

    @classmethod
    def of(cls, table: Ints, n_hyperedges: int) -> Lookup:
        keys = np.random.default_rng(0).integers(2**64, size=n_hyperedges, dtype=np.uint64)
        return cls(keys, Block.of(table).sums(keys))

    def find(self, block: Block) -> Ints:
        """Each row's position among the known ones, or -1."""
        return _find(frozen(self.hashes), self._slots, block.sums(self.keys))

    def __reduce__(self) -> tuple[type, tuple[Ints, Ints]]:
        return type(self), (self.keys, self.hashes)

    @cached_property
    def _slots(self) -> Ints:
        # Mostly empty, so that an unknown row is seldom compared with any.
        return _fill(frozen(self.hashes), np.full(1 << (4 * len(self.hashes)).bit_length(), -1, np.int32))


@kernel
def _fill(hashes: Ints, slots: Ints) -> Ints:
    mask = np.uint64(len(slots) - 1)
    for row in range(len(hashes)):
        slot = (hashes[row] >> np.uint64(32)) & mask
        while slots[slot] >= 0:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = row
    return slots


@kernel
def _find(known: Ints, slots: Ints, hashes: Ints) -> Ints:
    mask, found = np.uint64(len(slots) - 1), np.empty(len(hashes), np.int32)
    # A loop without branches first, in which the processor fetches many slots at a time.
    for row in range(len(hashes)):
        found[row] = slots[(hashes[row] >> np.uint64(32)) & mask]
    for row in range(len(hashes)):
        slot = (hashes[row] >> np.uint64(32)) & mask
        while found[row] >= 0 and known[found[row]] != hashes[row]:
            slot = (slot + np.uint64(1)) & mask
            found[row] = slots[slot]
    return found
