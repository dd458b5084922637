"""A sparse matrix of rows by clusters, with the few products that every method is made of."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, frozen, renumber
from ..support.lanes import DOUBLES, SINGLES, pack, unpack
from ..support.memory import require_dense
from ..support.threads import over_blocks
from . import kernels
from .kernels import Rows

# A table of up to this many cells is cheaper to hold dense than to index.
DENSE_CELLS = 2**24
WIDE, _LEADING = 256, 8


def indicator(groups: Ints, weight: Floats | None = None, n_groups: int | None = None) -> sparse.csr_array:
    """The (n_groups, n_items) matrix with each item's weight in its group's row. -1 is in none."""
    items = np.flatnonzero(groups >= 0)
    values = np.ones(len(items)) if weight is None else weight[items]
    shape = (int(groups.max()) + 1 if n_groups is None else n_groups, len(groups))
    return sparse.csr_array((values, (groups[items].astype(np.int32), items.astype(np.int32))), shape=shape)


def compressed(matrix: Floats) -> sparse.csr_array:
    """A dense matrix in CSR form. SciPy's own conversion takes several times as long."""
    is_entry = matrix != 0
    indptr = np.zeros(len(matrix) + 1, np.int32)
    np.cumsum(is_entry.sum(axis=1), out=indptr[1:])
    columns = np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape)
    return sparse.csr_array((matrix[is_entry], columns[is_entry], indptr), shape=matrix.shape)


@dataclass(frozen=True, eq=False)
class Incidence:
    """The matrix F whose entry (i, c) says how much of row i lies in cluster c.

    Tables by group have shape (n_groups, n_columns). Every product is linear in the entries of F.
    """

    rows: Rows
    n_columns: int

    @classmethod
    def from_table(cls, table: Ints, n_columns: int) -> Incidence:
        """From int32 cluster numbers that rise along each row, with -1 for none."""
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
        matrix = sparse.csr_array(matrix)
        matrix = matrix if matrix.has_sorted_indices else matrix.sorted_indices()
        rows = Rows(
            frozen(matrix.indptr, np.uint64), frozen(matrix.indices, np.uint32), frozen(matrix.data, float)
        )
        return cls(rows, matrix.shape[1])

    @property
    def n_rows(self) -> int:
        return len(self.rows.indptr) - 1

    @property
    def n_entries(self) -> int:
        return len(self.rows.indices)

    @cached_property
    def row_lengths(self) -> Ints:
        return np.diff(self.rows.indptr).view(np.int64)

    @property
    def n_pairs(self) -> float:
        """The steps that `gram` takes."""
        return float(np.square(self.row_lengths).sum()) / 2

    def to_sparse(self) -> sparse.csr_array:
        """A copy in SciPy's format."""
        indptr, indices, values = self.rows
        index_type = np.int32 if self.n_entries < 2**31 else np.int64
        data = np.ones(self.n_entries) if values is None else values.copy()
        parts = (data, indices.astype(index_type), indptr.astype(index_type))
        return sparse.csr_array(parts, shape=(self.n_rows, self.n_columns))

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
        """F @ table: for each row, the sum of its clusters' entries or rows."""
        if table.ndim == 1:
            sums = np.empty(self.n_rows)
            self._run(partial(kernels.sum_entries, self.rows, frozen(table, float), sums))
            return sums
        packed = pack(table, np.float64)
        require_dense(self.n_rows, table.shape[1], "A table by sample", "Ask for fewer clusters.")
        wide = np.zeros((self.n_rows, len(packed) * DOUBLES))
        self._run(partial(kernels.sum_table_rows, self.rows, packed, wide), len(packed))
        return wide[:, : table.shape[1]]

    def transposed_dot(self, table: Floats) -> Floats:
        """Fᵀ @ table: for each cluster, the sum of its rows' entries or rows."""
        if table.ndim == 1:
            return self._dense_counts(np.zeros(self.n_rows, np.int64), table, 1)[0]
        table = frozen(table, float)
        blank = np.broadcast_to(0.0, (self.n_columns, table.shape[1]))

        def scatter(start: int, stop: int) -> Floats:
            packed = pack(blank, np.float64)
            kernels.scatter_table_rows(self.rows, table, packed, start, stop)
            return packed

        steps = self.n_entries * (1 + table.shape[1] // DOUBLES)
        return unpack(reduce(np.add, over_blocks(scatter, self.n_rows, steps, blank.size)), table.shape[1])

    def count(self, groups: Ints, mass: Floats, n_groups: int | None = None) -> sparse.csr_array:
        """How much of each group lies in each cluster. Rows of group -1 are left out."""
        n_groups = int(groups.max()) + 1 if n_groups is None else n_groups
        if n_groups * self.n_columns <= max(self.n_entries, 2**16):
            return compressed(self._dense_counts(groups, mass, n_groups))
        return indicator(groups, mass, n_groups) @ self.to_sparse()

    def gram(self, mass: Floats) -> Floats:
        """Fᵀ·diag(mass)·F as a dense matrix: with the rows' weights, all contingency tables at once."""
        size, mass = self.n_columns, frozen(mass, float)
        require_dense(size, size, "The overlap of all clusters", "Use fewer members.", copies=3)

        def count(start: int, stop: int) -> Floats:
            upper = np.zeros((size, size))
            kernels.count_pairs(self.rows, mass, upper, start, stop)
            return upper

        upper = reduce(np.add, over_blocks(count, self.n_rows, self.n_pairs, size * size))
        whole = upper + upper.T
        np.fill_diagonal(whole, upper.diagonal())
        return whole

    def outer(self, weight: Floats) -> sparse.csr_array:
        """F·diag(weight)·Fᵀ, exactly symmetric."""
        half = self.to_sparse()
        half.data *= np.sqrt(weight)[half.indices]
        sparse_steps = np.square(self.column_lengths, dtype=float).sum()
        # BLAS makes about a hundred dense steps in the time of a sparse one.
        is_small = self.n_rows * max(self.n_rows, self.n_columns) <= 2 * DENSE_CELLS
        if is_small and self.n_rows**2 * (self.n_columns / 100 + 3) < sparse_steps:
            dense = half.toarray()
            return compressed(dense @ dense.T)
        return half @ half.T

    def count_linked_pairs(self, limit: float) -> int:
        """The pairs of rows that share a cluster; once that is past `limit`, any number past it."""
        lengths = self.column_lengths.astype(float)
        at_least = (lengths * (lengths - 1) / 2).sum() / max(1, self.row_lengths.max())
        if at_least > limit:
            return int(np.ceil(at_least))
        columns = Incidence.from_sparse(self.to_sparse().T).rows
        return (kernels.count_neighbours(self.rows, columns, 2.0 * limit) + 1) // 2

    def components(self) -> Ints:
        """Number the parts of the rows that no chain of clusters connects. Every row must have a cluster."""
        roots = kernels.join_columns(self.rows, self.n_columns)
        return renumber(roots[self.rows.indices[self.rows.indptr[:-1]]])

    def best(self, table: Any, bias: Floats | None = None, avoid: Ints | None = None) -> tuple[Ints, Floats]:
        """For each row, the first group with the highest F @ table.T + bias, and that score.

        A sparse table is in CSR form, without negative entries. `avoid` names a group that each row
        may not choose. Scores have single precision. A cluster in over `WIDE` groups adds to the score
        of each, but only puts forward its leading few, which keeps the time linear.
        """
        n_groups = table.shape[0]
        bias = np.zeros(n_groups) if bias is None else bias
        contest = kernels.Contest(
            frozen(np.empty(0) if avoid is None else avoid, np.int64),
            np.zeros(self.n_rows, np.int64),
            np.zeros(self.n_rows),
        )
        dense_steps = 1 + n_groups / SINGLES
        if sparse.issparse(table):
            visited = self.typical_columns
            width = np.bincount(table.indices, minlength=self.n_columns)
            hits = np.minimum(width, WIDE)[visited].sum() / max(1, len(visited))
            if 2 * hits < dense_steps - 2 or n_groups * self.n_columns > 4 * DENSE_CELLS:
                parts = _leading_and_rest(table, width, bias)
                self._run(
                    partial(kernels.best_of_sparse, self.rows, *parts, frozen(bias, float), contest), 1 + hits
                )
                return contest.best, contest.top
            table = table.astype(np.float32).toarray()
        packed, packed_bias = pack(table.T, np.float32), pack(bias[None], np.float32, fill=-np.inf)
        self._run(partial(kernels.best_of_dense, self.rows, packed, packed_bias, contest), dense_steps)
        return contest.best, contest.top

    def own(self, table: sparse.csr_array, groups: Ints) -> Floats:
        """For each row, the entry of F @ table.T at its own group."""
        if table.shape[0] * self.n_columns > DENSE_CELLS:
            scored = self.to_sparse()
            scored.data *= table.sorted_indices()[np.repeat(groups, self.row_lengths), scored.indices]
            return scored.sum(axis=1)
        sums = np.empty(self.n_rows)
        self._run(
            partial(
                kernels.sum_own_entries, self.rows, frozen(table.toarray()), frozen(groups, np.int64), sums
            )
        )
        return sums

    @property
    def typical_columns(self) -> Ints:
        """The columns of some entries, by which `best` chooses its loop."""
        return self.rows.indices[:: 1 + self.n_entries // 4099]

    @cached_property
    def column_lengths(self) -> Floats:
        pattern = Incidence(self.rows._replace(values=None), self.n_columns)
        return pattern.transposed_dot(np.ones(self.n_rows))

    def _run(self, task: partial[None], steps_per_entry: float = 1) -> None:
        over_blocks(task, self.n_rows, self.n_entries * steps_per_entry)

    def _dense_counts(self, groups: Ints, mass: Floats, n_groups: int) -> Floats:
        groups, mass = frozen(groups, np.int64), frozen(mass, float)

        def count(start: int, stop: int) -> Floats:
            counts = np.zeros((n_groups, self.n_columns))
            kernels.count_by_group(self.rows, groups, mass, counts, start, stop)
            return counts

        return reduce(np.add, over_blocks(count, self.n_rows, self.n_entries, n_groups * self.n_columns))


def _leading_and_rest(table: sparse.csr_array, width: Ints, bias: Floats) -> tuple[Rows, Rows]:
    """The table by column, with only the leading groups of its wide columns, and the rest by group."""
    cells, is_rest = table.tocoo(), np.zeros(table.nnz, bool)
    wide = np.flatnonzero(width[cells.col] > WIDE)
    wide = wide[np.lexsort((-cells.data[wide] - bias[cells.row[wide]], cells.col[wide]))]
    is_rest[wide] = np.arange(len(wide)) - np.searchsorted(cells.col[wide], cells.col[wide]) >= _LEADING
    leading, rest = (
        sparse.coo_array((cells.data[part], (cells.row[part], cells.col[part])), shape=table.shape)
        for part in (~is_rest, is_rest)
    )
    return Incidence.from_sparse(leading.T).rows, Incidence.from_sparse(rest).rows
