"""The working form of an ensemble: distinct label rows of distinct members."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen, ratio, spread, totals
from ..support.memory import TooLargeError
from ..support.threads import over_blocks
from . import hashing
from .components import row_components
from .incidence import Incidence
from .matrices import DENSE_ENTRIES, compressed, indicator

MAX_OVERLAPS = 200_000_000


@dataclass(frozen=True, eq=False)
class Atoms:
    """An ensemble in which samples with equal labels are one atom, and equal partitions one member.

    Atoms, members and each member's hyperedges are numbered as they first appear, so nothing here
    depends on what the labels were called.

    Attributes
    ----------
    table : (n_atoms, n_members) array
        The hyperedge that each member puts each atom in, numbered across all members; -1 for none.
    offsets : (n_members + 1,) array
        Member j has the hyperedges from ``offsets[j]`` up to ``offsets[j + 1]``.
    mass, member_weight : arrays
        The summed weights of each atom and member. Samples and members weigh 1 on average.
    of_sample, of_partition : arrays
        Each sample's atom, and each partition's member; -1 for those left out.
    sample_mass : (n_samples,) array
        The samples' share in `mass`.
    first_sample : (n_hyperedges,) array
        A sample in each hyperedge.
    sample_count : (n_samples,) array or None
        Only in a summary of a larger ensemble: how often each sample's row occurs there. Its mass is
        higher than that if it also stands in for rows that were not drawn.
    """

    table: Ints
    offsets: Ints
    mass: Floats
    member_weight: Floats
    of_sample: Ints
    of_partition: Ints
    sample_mass: Floats
    first_sample: Ints
    sample_count: Ints | None = None

    @classmethod
    def from_codes(
        cls,
        codes: Ints,
        bounds: Ints,
        partition_weight: Floats,
        sample_mass: Floats,
        leading: Ints | None = None,
    ) -> Atoms:
        """From label codes that lie from -1 up to each column's bound. Weightless partitions are left out.

        Hyperedges are numbered as they appear in the `leading` samples, and then in the others.
        """
        used = np.flatnonzero(partition_weight > 0)
        codes = frozen(codes if len(used) == codes.shape[1] else codes[:, used])
        of_sample, samples = hashing.distinct_rows(codes)
        rows = samples if leading is None else np.append(leading, samples)

        def numbered(columns: Ints | slice) -> tuple[Ints, Ints, Ints]:
            table, offsets, first = hashing.number_hyperedges(codes[:, columns], rows, bounds[used][columns])
            return table[len(rows) - len(samples) :], offsets, rows[first]

        table, offsets, first_sample = numbered(slice(None))
        members, member_of_used = np.unique(
            _first_identical(table, offsets, first_sample), return_inverse=True
        )
        if len(members) < len(used):
            table, offsets, first_sample = numbered(members)
        of_partition = np.full(len(partition_weight), -1)
        of_partition[used] = member_of_used
        weight = np.bincount(
            member_of_used, partition_weight[used] / 2.0 ** np.frexp(partition_weight.max())[1].clip(max=1023)
        )
        mass = totals(of_sample, sample_mass)
        parts = (
            table,
            offsets,
            mass,
            weight / weight.mean(),
            of_sample,
            of_partition,
            sample_mass,
            first_sample,
        )
        return cls(*map(frozen, parts))

    @property
    def n_atoms(self) -> int:
        return len(self.table)

    @property
    def n_members(self) -> int:
        return len(self.member_weight)

    @property
    def n_hyperedges(self) -> int:
        """The number of hyperedges in all members together."""
        return int(self.offsets[-1])

    @cached_property
    def incidence(self) -> Incidence:
        """The incidence of atoms and hyperedges."""
        return Incidence.from_table(self.table, self.n_hyperedges)

    @cached_property
    def member_incidence(self) -> Incidence:
        """Which members label each atom."""
        members = self.member_of_hyperedge.astype(np.uint32)[self.incidence.rows.indices]
        return Incidence(self.incidence.rows._replace(indices=frozen(members)), self.n_members)

    @property
    def is_complete(self) -> bool:
        """Whether every member labels every atom."""
        return self.incidence.n_entries == self.table.size

    @cached_property
    def member_of_hyperedge(self) -> Ints:
        return frozen(np.repeat(np.arange(self.n_members), np.diff(self.offsets)))

    @cached_property
    def hyperedge_weight(self) -> Floats:
        """The weight of each hyperedge's member."""
        return frozen(self.member_weight[self.member_of_hyperedge])

    @cached_property
    def hyperedge_mass(self) -> Floats:
        """The mass in each hyperedge."""
        return frozen(self.incidence.transposed_dot(self.mass))

    @cached_property
    def label_share(self) -> Floats:
        """Each hyperedge's share of the mass that its member labels."""
        return frozen(
            ratio(self.hyperedge_mass, self.member_sums(self.hyperedge_mass)[self.member_of_hyperedge])
        )

    @cached_property
    def count(self) -> Ints:
        """The number of samples in each atom."""
        return frozen(np.bincount(self.of_sample + 1, self.sample_count)[1:], np.int64)

    @property
    def factor(self) -> Floats:
        """How many samples each one in an atom stands for: 1, except in a summary."""
        return np.broadcast_to(1.0, self.n_atoms) if self.sample_count is None else self.mass / self.count

    @cached_property
    def hyperedge_count(self) -> Floats:
        """The number of samples in each hyperedge."""
        if np.array_equal(self.mass, self.count):
            return self.hyperedge_mass
        return frozen(self.incidence.transposed_dot(self.count.astype(float)))

    @cached_property
    def square_mass(self) -> Floats:
        """For each atom, the weight of the pairs that its samples form with themselves."""
        squares = self.sample_mass**2
        return totals(self.of_sample, squares if self.sample_count is None else squares / self.sample_count)

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.sample_mass != 1).any())

    @cached_property
    def sample(self) -> Ints:
        """The first sample of each atom."""
        return frozen(np.flatnonzero(np.diff(np.maximum.accumulate(self.of_sample), prepend=-1)))

    @cached_property
    def component(self) -> Ints:
        """The component of each atom."""
        return frozen(row_components(self.incidence))

    def labels_of(self, member: int) -> Ints:
        """One member's labels of the atoms, from 0, with -1 for none."""
        return np.maximum(self.table[:, member].astype(np.int64) - self.offsets[member], -1)

    def by_member(self, table: sparse.csr_array) -> sparse.csr_array:
        """Add up a table's columns, one per hyperedge, into one per member."""
        return table @ indicator(self.member_of_hyperedge, n_groups=self.n_members).T

    def member_sums(self, table: Floats) -> Floats:
        """Add up a dense table's rows, one per hyperedge, into one per member."""
        sums, has_any = np.zeros((self.n_members, *table.shape[1:])), np.diff(self.offsets) > 0
        sums[has_any] = np.add.reduceat(table, self.offsets[:-1][has_any])
        return sums

    def to_samples(self, values: np.ndarray, fill: float = -1) -> np.ndarray:
        """Values by atom as values by sample, with `fill` for samples that no member labels."""
        return spread(values, self.of_sample, fill)

    def unmerged(self) -> Atoms:
        """The same ensemble with every labelled sample as an atom of its own."""
        labelled = self.of_sample >= 0
        return replace(
            self,
            table=frozen(self.table[self.of_sample[labelled]]),
            mass=frozen(self.sample_mass[labelled]),
            of_sample=frozen(np.where(labelled, np.cumsum(labelled) - 1, -1)),
        )

    def take(self, atoms: Ints, mass: Floats) -> Atoms:
        """An ensemble whose samples are the given atoms, with the same hyperedges. Some may be empty."""
        return replace(self, table=frozen(self.table[atoms])).with_mass(mass)

    def with_mass(self, mass: Floats) -> Atoms:
        """An ensemble whose samples are these atoms, with other masses."""
        mass, own = frozen(mass, float), frozen(np.arange(self.n_atoms))
        return replace(self, mass=mass, of_sample=own, sample_mass=mass, sample_count=None)

    def of_members(self, is_kept: np.ndarray) -> Atoms:
        """The ensemble of the same samples under some of the members."""
        codes = self.to_samples(np.maximum(self.table - self.offsets[:-1].astype(np.int32), -1))
        kept = Atoms.from_codes(codes, np.diff(self.offsets), self.member_weight * is_kept, self.sample_mass)
        return replace(kept, sample_count=self.sample_count)

    @property
    def has_small_overlap(self) -> bool:
        """Whether HᵀH is best held as one dense matrix."""
        return self.n_hyperedges**2 <= min(DENSE_ENTRIES, 4 * self.incidence.n_pairs + 2**16)

    def overlaps(self) -> Iterator[tuple[Ints, sparse.csr_array]]:
        """HᵀH, which holds every contingency table, in bands: some members, and their hyperedges' rows."""
        members = np.arange(self.n_members)
        if self.has_small_overlap:
            yield members, compressed(self.incidence.gram(self.mass))
            return
        # A member's band has no more entries than the incidence matrix, nor than its dense form.
        sizes = np.minimum(np.diff(self.offsets) * self.n_hyperedges, self.incidence.n_entries)
        if sizes.sum() > MAX_OVERLAPS:
            raise TooLargeError(
                f"The {self.n_hyperedges:,} clusters of {self.n_members:,} members may overlap in "
                f"{sizes.sum():,} ways, past the limit of {MAX_OVERLAPS:,}. Use fewer members; "
                "metrics.against and the default method have no such limit."
            )
        matrix = self.incidence.to_sparse()
        by_hyperedge = (sparse.diags_array(self.mass) @ matrix).T.tocsr()
        for batch in np.split(members, np.flatnonzero(np.diff(np.cumsum(sizes) // DENSE_ENTRIES)) + 1):
            yield batch, by_hyperedge[self.offsets[batch[0]] : self.offsets[batch[-1] + 1]] @ matrix


def _first_identical(table: Ints, offsets: Ints, first_sample: Ints) -> Ints:
    """For each column, the first column that is the same partition."""
    n_atoms, n_columns = table.shape
    original = np.arange(n_columns)
    probe = np.maximum(table[:: 1 + n_atoms // 512] - offsets[:-1], -1).T
    candidates: dict[bytes, list[int]] = {}
    for column in range(n_columns):
        key = first_sample[offsets[column] : offsets[column + 1]].tobytes() + probe[column].tobytes()
        for other in candidates.setdefault(key, []):
            compare = partial(
                hashing.same_partition, frozen(table), column, other, offsets[column] - offsets[other]
            )
            if all(over_blocks(compare, n_atoms, n_atoms)):
                original[column] = other
                break
        else:
            candidates[key].append(column)
    return original
