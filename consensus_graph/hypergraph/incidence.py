"""A sparse matrix of rows by hyperedges, with the products that every method is made of.

Our own loops are those that SciPy is slow at: with it for `count` or `best`, the default method takes over
1.5 times as long, and for `gram`, `hbgf` over ten times. All else is left to SciPy.
"""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen
from ..support.memory import require_dense
from ..support.threads import over_blocks, summed_over_blocks
from . import kernels
from .best_group import best_group
from .kernels import Rows
from .matrices import DENSE_ENTRIES, compressed, indicator


@dataclass(frozen=True, eq=False)
class Incidence:
    """The matrix F whose entry (i, e) says how much of row i lies in hyperedge e.

    Tables by group have shape (n_groups, n_columns). Every product is linear in the entries of F.
    """

    rows: Rows
    n_columns: int

    @classmethod
    def from_table(cls, table: Ints, n_columns: int) -> Incidence:
        """From int32 hyperedge numbers that rise along each row, with -1 for none."""
        n_rows, width = table.shape
        if table.size and table.min() < 0:
            labelled = table >= 0
            indptr, indices = np.append(0, np.cumsum(labelled.sum(axis=1))), table[labelled]
        else:
            indptr, indices = np.arange(n_rows + 1) * width, table.ravel()
        return cls(Rows(frozen(indptr.view(np.uint64)), frozen(indices.view(np.uint32)), None), n_columns)

    @classmethod
    def from_sparse(cls, matrix: sparse.sparray | Floats) -> Incidence:
        """From any sparse or dense matrix."""
        return cls(Rows.of(matrix), matrix.shape[1])

    @property
    def n_rows(self) -> int:
        return len(self.rows.indptr) - 1

    @property
    def n_entries(self) -> int:
        return len(self.rows.indices)

    @cached_property
    def row_lengths(self) -> Ints:
        return np.diff(self.rows.indptr).view(np.int64)

    @cached_property
    def column_lengths(self) -> Floats:
        pattern = Incidence(self.rows._replace(values=None), self.n_columns)
        return pattern.transposed_dot(np.ones(self.n_rows))

    @property
    def n_pairs(self) -> float:
        """The steps that `gram` takes."""
        return float(np.square(self.row_lengths).sum()) / 2

    @property
    def typical_columns(self) -> Ints:
        """The columns of some entries, by which `best` chooses its loop."""
        return self.rows.indices[:: 1 + self.n_entries // 4099]

    def to_sparse(self) -> sparse.csr_array:
        """A copy in SciPy's format."""
        return self._copied(0, self.n_rows)

    def take(self, rows: Ints) -> Incidence:
        """The given rows, with an empty one for -1."""
        lengths = np.where(rows >= 0, self.row_lengths[rows], 0)
        indptr = np.append(0, np.cumsum(lengths))
        source = np.repeat(self.rows.indptr.view(np.int64)[rows] - indptr[:-1], lengths)
        source += np.arange(indptr[-1])
        values = None if self.rows.values is None else frozen(self.rows.values[source])
        taken = Rows(frozen(indptr.view(np.uint64)), frozen(self.rows.indices[source]), values)
        return Incidence(taken, self.n_columns)

    def dot(self, table: Floats) -> Floats:
        """F @ table: for each row, the sum of its hyperedges' entries or rows."""
        if table.ndim == 1:
            return self._own_of_dense(table[None], np.zeros(self.n_rows, np.int64))
        require_dense(self.n_rows, table.shape[1], "A table by sample", "Ask for fewer clusters.")
        sums, table = np.empty((self.n_rows, table.shape[1])), frozen(table, float)

        def multiply(start: int, stop: int) -> None:
            sums[start:stop] = self._block(start, stop) @ table

        over_blocks(multiply, self.n_rows, self.n_entries * 2)
        return sums

    def transposed_dot(self, table: Floats) -> Floats:
        """Fᵀ @ table: for each hyperedge, the sum of its rows' entries or rows."""
        if table.ndim == 1:
            return self._dense_counts(np.zeros(self.n_rows, np.int64), table, 1)[0]

        def multiply(sums: Floats, start: int, stop: int) -> None:
            sums += self._block(start, stop).T @ table[start:stop]

        return summed_over_blocks(multiply, self.n_rows, self.n_entries * 2, (self.n_columns, table.shape[1]))

    def count(self, groups: Ints, mass: Floats, n_groups: int | None = None) -> sparse.csr_array:
        """How much of each group lies in each hyperedge. Rows of group -1 are left out."""
        n_groups = int(groups.max()) + 1 if n_groups is None else n_groups
        if n_groups * self.n_columns <= max(self.n_entries, 2**16):
            return compressed(self._dense_counts(groups, mass, n_groups))
        return indicator(groups, mass, n_groups) @ self.to_sparse()

    def gram(self, mass: Floats) -> Floats:
        """Fᵀ·diag(mass)·F as a dense matrix: with the rows' weights, all contingency tables at once."""
        size, count = self.n_columns, partial(kernels.count_pairs, self.rows, frozen(mass, float))
        require_dense(size, size, "The overlap of all clusters", "Use fewer members.", copies=3)
        upper = summed_over_blocks(count, self.n_rows, self.n_pairs, (size, size))
        whole = upper + upper.T
        np.fill_diagonal(whole, upper.diagonal())
        return whole

    def best(
        self, table: sparse.csr_array | Floats, bias: Floats | None = None, avoid: Ints | None = None
    ) -> tuple[Ints, Floats]:
        """For each row, the first group with the highest F @ table.T + bias, and that score.

        A sparse table has no negative entries. `avoid` names a group that each row may not choose.
        Scores have single precision.
        """
        return best_group(self.rows, self.typical_columns, table, bias, avoid)

    def own(self, table: sparse.csr_array, groups: Ints) -> Floats:
        """For each row, the entry of F @ table.T at its own group."""
        if table.shape[0] * self.n_columns <= DENSE_ENTRIES:
            return self._own_of_dense(table.toarray(), groups)
        scored = self.to_sparse()
        scored.data *= table.sorted_indices()[np.repeat(groups, self.row_lengths), scored.indices]
        return scored.sum(axis=1)

    def _block(self, start: int, stop: int) -> sparse.csr_array:
        """Some rows for a product. A matrix that is one block is converted once."""
        return self._whole if stop - start == self.n_rows else self._copied(start, stop)

    @cached_property
    def _whole(self) -> sparse.csr_array:
        return self.to_sparse()

    def _copied(self, start: int, stop: int) -> sparse.csr_array:
        indptr, indices, values = self.rows
        first, last = int(indptr[start]), int(indptr[stop])
        index_type = np.int32 if last - first < 2**31 else np.int64
        data = np.ones(last - first) if values is None else values[first:last].copy()
        starts = (indptr[start : stop + 1] - first).astype(index_type)
        shape = stop - start, self.n_columns
        return sparse.csr_array((data, indices[first:last].astype(index_type), starts), shape=shape)

    def _own_of_dense(self, table: Floats, groups: Ints) -> Floats:
        sums, inputs = np.empty(self.n_rows), (frozen(table, float), frozen(groups, np.int64))
        over_blocks(partial(kernels.sum_own_entries, self.rows, *inputs, sums), self.n_rows, self.n_entries)
        return sums

    def _dense_counts(self, groups: Ints, mass: Floats, n_groups: int) -> Floats:
        count = partial(kernels.count_by_group, self.rows, frozen(groups, np.int64), frozen(mass, float))
        return summed_over_blocks(count, self.n_rows, self.n_entries, (n_groups, self.n_columns))
