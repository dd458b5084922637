"""The interface that every graph offers to partitioners, exports and users."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..hypergraph import indicator, strongest_group
from ..hypergraph.forms import Names, Weights
from ..support.advice import either
from ..support.arrays import Floats, Ints, spread, totals
from ..support.files import FilePath
from ..support.memory import require_dense
from .origin import Origin

if TYPE_CHECKING:
    import igraph
    import networkx

    from ..drawing.tables import TableOptions
    from ..io.export.files import GraphFormat

SMALLER_GRAPHS = either(
    "Work on the graph as it is, or on a smaller one: at_atoms(), contract(groups) or cluster_graph.",
    "Use fewer samples, or a method with a smaller graph, such as 'mcla'.",
)


class HyperedgeMatrix(NamedTuple):
    """What `WeightedGraph.hyperedges` returns.

    Attributes
    ----------
    pins : scipy.sparse.csr_array
        One row per hyperedge, non-zero at its vertices.
    weight : ndarray
        The weight of each hyperedge.
    """

    pins: sparse.csr_array
    weight: Floats


@dataclass(frozen=True, eq=False, repr=False)
class WeightedGraph(ABC):
    """An undirected graph with weights on edges and vertices, held as edges or as a product of factors.

    A *factored* graph holds the ensemble's incidence matrix and no edges, yet gives `degrees`,
    `graph @ vectors` and `contract` in linear time. The adjacency matrix may have a diagonal: a
    co-association does, and contraction puts the weight inside each group there. Exports and edge
    counts leave it out.

    Attributes
    ----------
    vertex_weight : (n_vertices,) ndarray
        The mass that each vertex stands for.
    names : pandas.Index or None
        The names given to `from_adjacency`.
    converged : bool or None
        If an iteration made the weights, whether it settled.
    """

    vertex_weight: Floats
    # The ensemble behind the vertices, if there is one.
    origin: Origin | None = field(default=None, kw_only=True)
    names: pd.Index | None = field(default=None, kw_only=True)
    converged: bool | None = field(default=None, kw_only=True)

    @staticmethod
    def from_adjacency(
        adjacency: ArrayLike | pd.DataFrame | sparse.sparray | sparse.spmatrix,
        *,
        vertex_weight: Weights = None,
        names: Names | None = None,
    ) -> WeightedGraph:
        """Build a graph from a matrix of your own.

        Parameters
        ----------
        adjacency : array, data frame or sparse matrix, of shape (n_vertices, n_vertices)
            Symmetric and not negative.
        vertex_weight : array, or dict or Series by name, optional
            Positive. By default 1.
        names : sequence, optional
            The vertices' names. By default a data frame's index.

        Returns
        -------
        WeightedGraph
        """
        from .explicit import from_adjacency

        return from_adjacency(adjacency, vertex_weight, names)

    @property
    def n_vertices(self) -> int:
        """The number of vertices."""
        return len(self.vertex_weight)

    @property
    def degrees(self) -> Floats:
        """The row sums of the adjacency matrix."""
        return self @ np.ones(self.n_vertices)

    @property
    def vertices(self) -> pd.DataFrame:
        """One row per vertex, with its name, kind, size in samples and source partition."""
        if self.origin is not None:
            return self.origin.vertices()
        columns = {
            "name": np.arange(self.n_vertices) if self.names is None else self.names,
            "kind": "vertex",
            "size": self.vertex_weight,
            "partition": None,
        }
        return pd.DataFrame(columns)

    def __matmul__(self, vectors: ArrayLike) -> Floats:
        """The adjacency matrix times a vector or a matrix, without forming it."""
        array = np.asarray(vectors, dtype=float)
        if array.ndim not in (1, 2) or len(array) != self.n_vertices:
            raise ValueError(f"Expected {self.n_vertices:,} rows, one per vertex, not shape {array.shape}.")
        return self._multiply(array.reshape(len(array), -1)).reshape(array.shape)

    def contract(self, groups: ArrayLike) -> WeightedGraph:
        """Merge the vertices of each group, adding up all weights.

        Parameters
        ----------
        groups : (n_vertices,) array of int
            Each vertex's group, from 0. Vertices of group -1 are dropped.

        Returns
        -------
        WeightedGraph
            A graph with one vertex per group.
        """
        numbers = self._as_groups(groups, "groups")
        return self._contract(numbers, totals(numbers, self.vertex_weight))

    def to_dense(self) -> Floats:
        """The adjacency matrix as an array. Refused if it would not fit in memory.

        Returns
        -------
        (n_vertices, n_vertices) ndarray
        """
        require_dense(self.n_vertices, self.n_vertices, "The dense adjacency matrix", SMALLER_GRAPHS)
        return self._dense()

    @abstractmethod
    def to_sparse(self) -> sparse.csr_array:
        """The adjacency matrix in CSR form. Refused if it would not fit in memory.

        Returns
        -------
        scipy.sparse.csr_array
        """

    @abstractmethod
    def count_edges(self, limit: float = math.inf) -> int:
        """Count the edges without forming them.

        Parameters
        ----------
        limit : float, optional
            Counting may stop early, at some number past this.

        Returns
        -------
        int
        """

    def edges(self) -> sparse.coo_array:
        """Each edge once, as the part of the adjacency matrix above its diagonal.

        Returns
        -------
        scipy.sparse.coo_array
        """
        return sparse.coo_array(sparse.triu(self.to_sparse(), 1))

    def to_networkx(self, **options: Unpack[TableOptions]) -> networkx.Graph:
        """The graph for networkx, with the attributes of `GraphTables`.

        Parameters
        ----------
        **options
            Those of `graph_tables`, such as `result`, `atoms` and `neighbours`.

        Returns
        -------
        networkx.Graph
            Its nodes are the names, or the positions if names repeat.
        """
        from ..drawing.tables import graph_tables
        from ..io.export import objects

        return objects.to_networkx(graph_tables(self, **options))

    def to_igraph(self, **options: Unpack[TableOptions]) -> igraph.Graph:
        """The graph for igraph, with the attributes of `GraphTables`.

        Parameters
        ----------
        **options
            Those of `graph_tables`, such as `result`, `atoms` and `neighbours`.

        Returns
        -------
        igraph.Graph
            Its names are text.
        """
        from ..drawing.tables import graph_tables
        from ..io.export import objects

        return objects.to_igraph(graph_tables(self, **options))

    def write(
        self, path: FilePath, format: GraphFormat | None = None, **options: Unpack[TableOptions]
    ) -> None:
        """Write the graph for another program. A file is replaced only once the new one is complete.

        Parameters
        ----------
        path : str or path
            Ending in .graphml, .gexf or .cyjs (Cytoscape), which get positions by default, or in .csv (edge
            list) or .graph (METIS), which get a ``.nodes.csv`` table beside them.
        format : {"graphml", "gexf", "cytoscape", "edges", "metis"}, optional
            For a name that tells none.
        **options
            Those of `graph_tables`, such as `result`, `atoms` and `neighbours`.
        """
        from ..io.export.files import write_graph

        write_graph(self, path, format, options)

    def hyperedges(self) -> HyperedgeMatrix:
        """The graph as a hypergraph: a factored graph's own hyperedges, or any other graph's edges.

        Returns
        -------
        HyperedgeMatrix
        """
        edges = self.edges()
        ends = np.column_stack([edges.row, edges.col]).ravel()
        parts = (np.ones(len(ends)), ends, np.arange(0, len(ends) + 1, 2))
        return HyperedgeMatrix(sparse.csr_array(parts, shape=(edges.nnz, self.n_vertices)), edges.data)

    @property
    def n_entries(self) -> int:
        """How much the graph holds: a factored graph's incidences, or another graph's edges.

        :meta private:
        """
        return self.count_edges()

    @property
    def widest_hyperedge(self) -> int:
        """The most vertices in any of the `hyperedges`.

        :meta private:
        """
        return 2

    def at_atoms(self) -> WeightedGraph:
        """The same graph with identical samples merged, and identical partitions too.

        Unlabelled samples and weightless partitions are dropped. Partitions weigh 1 on average in
        either form, so where some are identical, the weights change by a common factor.

        Returns
        -------
        WeightedGraph
            The graph that the built-in partitioners cut.
        """
        origin = self.origin
        return origin.build(origin.ensemble, atoms=True) if origin and not origin.is_merged else self

    def at_samples(self) -> WeightedGraph:
        """The same graph with every sample and every hyperedge, in place of merged ones.

        Returns
        -------
        WeightedGraph
        """
        origin = self.origin
        return origin.build(origin.ensemble) if origin and origin.is_merged else self

    def atom_vertices(self) -> Ints:
        """For each vertex, its vertex in `at_atoms()`, or -1.

        :meta private:
        """
        if self.origin is None or self.origin.is_merged:
            return np.arange(self.n_vertices)
        return self.origin.atom_vertices()

    def merged_labels(self, labels: Ints) -> Ints:
        """Labels of the vertices as labels of those of `at_atoms()`: the one that most of each have.

        :meta private:
        """
        return strongest_group(indicator(labels) @ indicator(self.atom_vertices()).T)

    def vertex_labels(self, merged_labels: Ints) -> Ints:
        """The reverse of `merged_labels`, with -1 for the vertices that `at_atoms()` drops.

        :meta private:
        """
        return spread(merged_labels, self.atom_vertices(), -1)

    def sample_labels(self, labels: ArrayLike) -> Ints:
        """Carry labels of the vertices back to the samples.

        In a graph of hyperedges, a sample joins the group in which the largest share of them holds it.

        Parameters
        ----------
        labels : (n_vertices,) array of int
            Each vertex's group, from 0.

        Returns
        -------
        (n_samples,) ndarray
            With -1 for a sample that no member labels.

        Examples
        --------
        >>> from consensus_graph import cluster_graph
        >>> cluster_graph({"a": [0, 0, 1], "b": [0, 1, 1]}).sample_labels([0, 1, 0, 0])
        array([0, 0, 1])
        """
        given = self._as_groups(labels, "labels")
        if self.origin is None or self.origin.rows == "samples":
            return given if self.origin is None else given[: self.origin.ensemble.n_samples]
        if (given[self.atom_vertices() >= 0] < 0).any():
            raise ValueError("labels holds a negative number. Give every vertex a label from 0.")
        return self.origin.ensemble.atoms.to_samples(self.origin.atom_labels(self.merged_labels(given)))

    # A bipartite graph lists its samples first, and only those are to be clustered. These three
    # let a partitioner treat it like any other graph.

    @property
    def n_rows(self) -> int:
        """The number of leading vertices that are to be clustered.

        :meta private:
        """
        return self.n_vertices

    def row_side(self) -> WeightedGraph:
        """The graph between those vertices alone.

        :meta private:
        """
        return self

    def complete(self, row_labels: Ints) -> Ints:
        """Labels for all vertices, given those of the leading ones.

        :meta private:
        """
        return row_labels

    @abstractmethod
    def _multiply(self, matrix: Floats) -> Floats: ...

    @abstractmethod
    def _contract(self, groups: Ints, vertex_weight: Floats) -> WeightedGraph: ...

    def _as_groups(self, groups: ArrayLike, argument: str) -> Ints:
        numbers = np.asarray(groups)
        if numbers.shape != (self.n_vertices,) or numbers.dtype.kind not in "iu" or numbers.max() < 0:
            raise ValueError(f"{argument} must be {self.n_vertices:,} whole numbers from 0, one per vertex.")
        return np.maximum(numbers.astype(np.int64), -1)

    def _dense(self) -> Floats:
        return self.to_sparse().toarray()

    def __repr__(self) -> str:
        what = "" if self.origin is None else f": {self.origin.description}"
        return f"{type(self).__name__}({self.n_vertices:,} vertices{what})"
