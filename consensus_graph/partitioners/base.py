"""The partitioner protocol, and the steps that all built-in backends share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import numpy as np

from ..graphs import WeightedGraph
from ..graphs.coarsening import coarsened
from ..graphs.refinement import refine
from ..hypergraph import LabelsLike
from ..support.advice import option
from ..support.arrays import Ints, renumber, size_ranks
from ..support.checks import check_count, check_limit, warn
from ..support.seeds import Seed, detached_generator
from ..support.threads import threads


class Partitioner(Protocol):
    """Anything that labels a graph's vertices. A plain function like `partition` will do too.

    If it has a `random_state` parameter, that receives an integer. The graph has a vertex per sample,
    unless an attribute asks for less: ``takes_vertex_weights = True`` for the graph on atoms, or
    ``max_edges`` for a smaller graph only past that size.
    """

    def partition(self, graph: WeightedGraph, n_clusters: int, /) -> LabelsLike:
        """Label the vertices.

        Parameters
        ----------
        graph : WeightedGraph
            The graph to cut.
        n_clusters : int
            The number of clusters.

        Returns
        -------
        array, dict or Series
            One label per vertex. A dict or Series is matched to the names in `graph.vertices`.
        """


class SeededPartitioner(Protocol):
    """A `Partitioner` that must be given its seed."""

    def partition(self, graph: WeightedGraph, n_clusters: int, /, *, random_state: int) -> LabelsLike: ...


class Coarsening(NamedTuple):
    """How a graph past a partitioner's `max_edges` was shrunk before it was cut.

    Attributes
    ----------
    n_atoms, n_groups : int
        The number of distinct label rows, and of the groups of similar ones that stood for them.
    refined : bool
        Whether single atoms were moved afterwards.
    """

    n_atoms: int
    n_groups: int
    refined: bool

    def __str__(self) -> str:
        return f"{self.n_atoms:,} atoms to {self.n_groups:,} groups{', refined' if self.refined else ''}"


class Cut(NamedTuple):
    """The labels of a graph's vertices, and how it was shrunk, if it was."""

    labels: Ints
    coarsening: Coarsening | None = None


@dataclass(frozen=True)
class Backend(ABC):
    """A built-in partitioner. A subclass holds its options and implements `_split`."""

    name: ClassVar[str]
    needs_k: ClassVar[bool] = True

    def partition(
        self,
        graph: WeightedGraph,
        n_clusters: int | None = None,
        *,
        random_state: Seed = None,
        n_jobs: int | None = -1,
    ) -> Ints:
        """Label the vertices of a graph.

        Parameters
        ----------
        graph : WeightedGraph
            The graph to cut.
        n_clusters : int
            The number of clusters. Only `Leiden` can do without.
        random_state : int or Generator, optional
            Makes the answer repeatable.
        n_jobs : int or None
            Threads for large graphs; -1 is all cores. It never changes the answer.

        Returns
        -------
        (n_vertices,) ndarray
            Clusters from 0, the largest first. Vertices that `WeightedGraph.at_atoms` drops get -1.
        """
        if not isinstance(graph, WeightedGraph):
            raise TypeError(
                f"Expected a WeightedGraph, not {type(graph).__name__}. Use WeightedGraph.from_adjacency."
            )
        if n_clusters is not None or self.needs_k:
            check_count("n_clusters", n_clusters)
        if n_clusters is not None and n_clusters > graph.n_rows:
            raise ValueError(
                option("n_clusters", int(n_clusters))
                + f" is more than the {graph.n_rows:,} vertices to be clustered."
            )
        compact = graph.at_atoms()
        with threads(n_jobs):
            labels = renumber(self.cut(compact, n_clusters, detached_generator(random_state)).labels)
        labels = size_ranks(labels, compact.vertex_weight * (np.arange(len(labels)) < compact.n_rows))[labels]
        if n_clusters is not None and (found := labels[: compact.n_rows].max() + 1) < n_clusters:
            warn(f"{self.name} found {found}, fewer than the {n_clusters} clusters asked for.")
        return graph.vertex_labels(labels)

    def cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        """Label the vertices of the graph exactly as it is given, and say what was done.

        :meta private:
        """
        if n_clusters is not None and (n_clusters == 1 or n_clusters >= graph.n_rows):
            return Cut(graph.complete(np.arange(graph.n_rows) % n_clusters))
        return self._cut(graph, n_clusters, rng)

    @property
    def imbalance_limit(self) -> float | None:
        """The excess over an equal share that refinement must keep to, if any.

        :meta private:
        """
        return None

    def _cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        return Cut(self._split(graph, n_clusters, rng))

    @abstractmethod
    def _split(self, graph: WeightedGraph, n_clusters: Any, rng: np.random.Generator) -> Ints:
        """Label all vertices, with `n_clusters` between 1 and their number; None unless it `needs_k`."""


@dataclass(frozen=True, kw_only=True)
class EdgeBackend(Backend):
    """A backend that needs explicit edges.

    A factored graph past `max_edges` is coarsened: similar samples are grouped, the contracted graph is
    partitioned, the labels are projected back, and single vertices are moved unless `refine` is false.
    """

    max_edges: float = 3_000_000
    refine: bool | None = None

    def __post_init__(self) -> None:
        check_limit("max_edges", self.max_edges)

    @property
    def has_own_budget(self) -> bool:
        """Whether the user has said when to coarsen or to refine.

        :meta private:
        """
        return self.max_edges != type(self).max_edges or self.refine is not None

    def fits(self, graph: WeightedGraph) -> bool:
        """Whether the graph is within `max_edges`.

        :meta private:
        """
        n_pairs = graph.n_vertices * (graph.n_vertices - 1) / 2
        return n_pairs <= self.max_edges or graph.count_edges(self.max_edges) <= self.max_edges

    def _cut(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Cut:
        coarse, groups = self._coarsen(graph, n_clusters, rng)
        is_refined = groups is not None if self.refine is None else self.refine
        labels = self._split_coarse(coarse, n_clusters, rng)
        if groups is None and not is_refined:
            return Cut(labels)
        labels = labels[: graph.n_rows] if groups is None else labels[groups]
        if is_refined:
            labels = refine(graph.row_side(), labels, self.imbalance_limit)
        coarsening = None if groups is None else Coarsening(graph.n_rows, coarse.n_rows, is_refined)
        return Cut(graph.complete(labels), coarsening)

    def _split_coarse(self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator) -> Ints:
        if n_clusters is not None and n_clusters >= graph.n_rows:
            return graph.complete(np.arange(graph.n_rows))
        return self._split(graph, n_clusters, rng)

    def _coarsen(
        self, graph: WeightedGraph, n_clusters: int | None, rng: np.random.Generator
    ) -> tuple[WeightedGraph, Ints | None]:
        if self.fits(graph):
            return graph, None
        return coarsened(graph, self._n_groups, 6 * (n_clusters or 1), rng)

    @property
    def _n_groups(self) -> int:
        return int(np.sqrt(min(self.max_edges, 1e12) / 3))


@dataclass(frozen=True, kw_only=True)
class MultilevelBackend(EdgeBackend):
    """A backend that shrinks a graph by merging neighbours.

    In a bipartite graph no two samples are neighbours, so that goes slowly and badly. Where there are
    more groups than hyperedges, coarsening loses next to nothing, and starts at a tenth of the budget.
    """

    def fits(self, graph: WeightedGraph) -> bool:
        if 0 < graph.n_vertices - graph.n_rows <= self._n_groups:
            return graph.count_edges() <= self.max_edges / 10
        return super().fits(graph)
