"""Graphs that are held as an incidence matrix, in memory linear in the samples."""

import math
from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from ..hypergraph import Atoms, Incidence, row_links, strongest_group
from ..support.arrays import Floats, Ints, ratio, totals
from ..support.memory import available_bytes, require_memory
from .base import SMALLER_GRAPHS, HyperedgeMatrix, WeightedGraph
from .explicit import contracted

# Both directions of an edge, with their indices, and a working copy.
_BYTES_PER_EDGE = 48


@dataclass(frozen=True, eq=False, repr=False)
class IncidenceGraph(WeightedGraph):
    """A graph made from B = diag(scale)·F and one weight per hyperedge, where F is `incidence`."""

    incidence: Incidence
    scale: Floats
    weight: Floats

    @property
    def n_rows(self) -> int:
        return self.incidence.n_rows

    @property
    def n_entries(self) -> int:
        return self.incidence.n_entries

    @cached_property
    def volume(self) -> Floats:
        """The column sums of B."""
        return self.incidence.transposed_dot(self.scale)

    @abstractmethod
    def row_side(self) -> FactoredGraph: ...

    @abstractmethod
    def merge_rows(self, groups: Ints) -> IncidenceGraph:
        """Contract the leading vertices, and leave any others as they are."""

    def _merged_incidence(self, groups: Ints) -> Incidence:
        return Incidence.from_sparse(self.incidence.count(groups, self.scale))


@dataclass(frozen=True, eq=False, repr=False)
class FactoredGraph(IncidenceGraph):
    """The graph B·diag(weight)·Bᵀ / divisor, less `loop_excess` on its diagonal.

    The divisor is kept apart so that whole votes add up exactly. `net_weight` is the weight of each
    hyperedge as a whole, where that is not the weight that it gives to an edge.
    """

    divisor: float = 1.0
    loop_excess: Floats | None = None
    net_weight: Floats | None = None

    def row_side(self) -> FactoredGraph:
        return self

    def merge_rows(self, groups: Ints) -> FactoredGraph:
        return self._contract(groups, totals(groups, self.vertex_weight))

    def count_edges(self, limit: float = math.inf) -> int:
        incidence, sizes = self.incidence, self.incidence.column_lengths
        at_least = (sizes * (sizes - 1) / 2).sum() / incidence.row_lengths.max(initial=1)
        if at_least > limit:
            return int(np.ceil(at_least))
        pattern, n_ends = incidence.to_sparse().astype(bool), 0
        by_hyperedge, most_ends = pattern.T.tocsr(), np.minimum(pattern @ sizes, self.n_rows)
        for band in np.split(
            np.arange(self.n_rows), np.flatnonzero(np.diff(most_ends.cumsum() // 2**22)) + 1
        ):
            n_ends += (pattern[band] @ by_hyperedge).nnz - np.count_nonzero(incidence.row_lengths[band])
            if n_ends > 2 * limit:
                break
        return (n_ends + 1) // 2

    def to_sparse(self) -> sparse.csr_array:
        if self.n_rows > 2**11 and self.n_rows**2 / 2 > (room := available_bytes() / _BYTES_PER_EDGE):
            n_edges = self.count_edges(room)
            require_memory(
                n_edges * _BYTES_PER_EDGE, f"A graph of at least {n_edges:,} edges", SMALLER_GRAPHS
            )
        matrix = row_links(self.incidence.to_sparse(), self.weight)
        rows = np.repeat(np.arange(self.n_rows, dtype=np.int32), np.diff(matrix.indptr))
        if (self.scale != 1).any():
            matrix.data *= self.scale[rows] * self.scale[matrix.indices]
        matrix.data /= self.divisor
        if self.loop_excess is not None:
            loops = np.flatnonzero(rows == matrix.indices)
            matrix.data[loops] = self._less_excess(matrix.data[loops], rows[loops])
        matrix.eliminate_zeros()
        return matrix

    @property
    def widest_hyperedge(self) -> int:
        return int(self.incidence.column_lengths.max())

    def hyperedges(self) -> HyperedgeMatrix:
        weight = self.weight / self.divisor if self.net_weight is None else self.net_weight
        return HyperedgeMatrix(self.incidence.to_sparse().T.tocsr(), weight)

    def _dense(self) -> Floats:
        matrix = np.empty((self.n_rows, self.n_rows))
        half = self.incidence.to_sparse() @ sparse.diags_array(np.sqrt(self.weight))
        transposed = half.T.tocsr()
        for start in range(0, self.n_rows, 512):
            band = slice(start, start + 512)
            matrix[band] = (
                (half[band] @ transposed).toarray() * np.outer(self.scale[band], self.scale) / self.divisor
            )
        np.fill_diagonal(matrix, self._less_excess(matrix.diagonal(), np.arange(self.n_rows)))
        return matrix

    def _less_excess(self, loops: Floats, rows: Ints) -> Floats:
        if self.loop_excess is None:
            return loops
        rest = loops - self.loop_excess[rows]
        return np.where(rest > 1e-12 * loops, rest, 0.0)

    def _multiply(self, matrix: Floats) -> Floats:
        scale = self.scale[:, None]
        by_hyperedge = self.incidence.transposed_dot(scale * matrix) * self.weight[:, None]
        product = scale * self.incidence.dot(by_hyperedge) / self.divisor
        return product if self.loop_excess is None else product - self.loop_excess[:, None] * matrix

    def _contract(self, groups: Ints, vertex_weight: Floats) -> FactoredGraph:
        excess = None if self.loop_excess is None else totals(groups, self.loop_excess)
        incidence, scale = self._merged_incidence(groups), np.ones(len(vertex_weight))
        return replace(
            self,
            vertex_weight=vertex_weight,
            origin=None,
            incidence=incidence,
            scale=scale,
            loop_excess=excess,
        )


@dataclass(frozen=True, eq=False, repr=False)
class BipartiteGraph(IncidenceGraph):
    """The graph that joins rows to hyperedges by B·diag(weight). The rows come first."""

    def row_side(self) -> FactoredGraph:
        """Two steps of a random walk: from a sample to a hyperedge, and on to a sample."""
        weight = ratio(self.weight, self.volume)
        return FactoredGraph(self.vertex_weight[: self.n_rows], self.incidence, self.scale, weight)

    def complete(self, row_labels: Ints) -> Ints:
        """Each hyperedge joins the group that holds most of it."""
        return np.append(row_labels, strongest_group(self.incidence.count(row_labels, self.scale)))

    def merge_rows(self, groups: Ints) -> BipartiteGraph:
        rows, hyperedges = np.split(self.vertex_weight, [self.n_rows])
        merged = totals(groups, rows)
        return BipartiteGraph(
            np.append(merged, hyperedges), self._merged_incidence(groups), np.ones(len(merged)), self.weight
        )

    def count_edges(self, limit: float = math.inf) -> int:
        return self.incidence.n_entries

    def to_sparse(self) -> sparse.csr_array:
        n_edges = self.count_edges()
        require_memory(n_edges * _BYTES_PER_EDGE, f"A graph of {n_edges:,} edges", SMALLER_GRAPHS)
        block = self.incidence.to_sparse()
        block.data *= np.repeat(self.scale, self.incidence.row_lengths) * self.weight[block.indices]
        back = block.T.tocsr()
        data, indices = np.append(block.data, back.data), np.append(block.indices + self.n_rows, back.indices)
        indptr = np.append(block.indptr, back.indptr[1:].astype(np.int64) + n_edges)
        return sparse.csr_array((data, indices, indptr.astype(indices.dtype)), shape=(self.n_vertices,) * 2)

    def _multiply(self, matrix: Floats) -> Floats:
        rows, hyperedges = np.split(matrix, [self.n_rows])
        scale, weight = self.scale[:, None], self.weight[:, None]
        return np.vstack(
            [
                scale * self.incidence.dot(weight * hyperedges),
                weight * self.incidence.transposed_dot(scale * rows),
            ]
        )

    def _contract(self, groups: Ints, vertex_weight: Floats) -> WeightedGraph:
        # Merging the rows first keeps the explicit graph small.
        rows, hyperedges = np.split(groups, [self.n_rows])
        numbers, merged = np.unique(rows, return_inverse=True)
        return contracted(self.merge_rows(merged).to_sparse(), np.append(numbers, hyperedges), vertex_weight)


def atom_graph(atoms: Atoms, weight: Floats) -> FactoredGraph:
    """The co-association of the atoms with the given hyperedge weights, without names and unnormalised."""
    return FactoredGraph(atoms.mass, atoms.incidence, atoms.mass, weight)
