"""A graph as two tables, of nodes and of edges. Every export and picture of a graph starts here."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from ..graphs import WeightedGraph
from ..graphs.agreement import AgreementGraph
from ..graphs.thinning import CLUSTER_LEVEL, per_pair, strongest_edges
from ..support.advice import option
from ..support.arrays import Floats, Ints
from ..support.checks import check_count, check_limit, check_positive
from ..support.lazy import refuse_lazy
from ..support.memory import TooLargeError
from ..support.seeds import Seed, as_generator
from ..support.threads import threads
from .annotation import ResultLike, consensus_columns
from .colours import cluster_colours
from .layout import layout, radii

MAX_EDGES = 5_000_000


@dataclass(frozen=True, eq=False)
class GraphTables:
    """A graph's nodes and edges, as `graph_tables` returns them.

    Attributes
    ----------
    nodes : DataFrame
        `name`, `kind`, `size`, and where they apply `partition`, `consensus`, `confidence`,
        `color`, `x`, `y` and `radius`.
    edges : DataFrame
        `source` and `target`, which are rows of `nodes`, and `weight`. Between atoms, `weight` is
        summed over their pairs of samples, and `similarity` is that of one pair. On a network,
        `weight` is the members' agreement, and `network_weight` the network's own.
    vertex_weight : array
        The mass of each node, as a partitioner sees it.
    """

    nodes: pd.DataFrame
    edges: pd.DataFrame
    vertex_weight: Floats


class TableOptions(TypedDict, total=False):
    """The options of `graph_tables`, which every export of a graph takes."""

    result: ResultLike | ArrayLike | None
    atoms: bool
    neighbours: int | None
    threshold: float | None
    positions: bool | ArrayLike
    colours: bool
    max_edges: float
    random_state: Seed
    n_jobs: int | None


def graph_tables(
    graph: WeightedGraph,
    *,
    result: ResultLike | ArrayLike | None = None,
    atoms: bool = False,
    neighbours: int | None = None,
    threshold: float | None = None,
    positions: bool | ArrayLike = False,
    colours: bool = True,
    max_edges: float = MAX_EDGES,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> GraphTables:
    """Describe a graph's nodes and edges. `write`, `to_networkx` and `to_igraph` take the same options.

    Parameters
    ----------
    graph : WeightedGraph
    result : ConsensusResult, or one label per vertex or per sample, optional
        Gives each node its consensus cluster and confidence. A hyperedge gets the consensus
        cluster that holds most of it, and that share as its confidence.
    atoms : bool
        Merge samples with identical labels into one node, named after the first, and
        likewise the clusters of identical partitions.
    neighbours : int, optional
        Keep only the edges that are among the strongest so many of either end. Past about 70,000
        distinct samples, each is compared only with those that a grouping by similarity puts near it.
    threshold : float, optional
        Keep only the edges of at least this weight, or between atoms this `similarity`.
    positions : bool, or array of shape (n_vertices, 2)
        True computes a layout, as `write` does by default for viewers. An array gives your own,
        such as a UMAP embedding.
    colours : bool
        Colour the nodes by consensus cluster, if there is a result.
    max_edges : float
        More edges are refused, never dropped. `math.inf` lifts the limit.
    random_state : int or Generator
        For the layout.
    n_jobs : int or None
        Threads for the search for strong edges.

    Returns
    -------
    GraphTables

    Examples
    --------
    >>> import consensus_graph as cg
    >>> graph = cg.coassociation_graph({"a": [0, 0, 1], "b": [0, 1, 1], "c": [0, 0, 1]})
    >>> graph_tables(graph, threshold=0.5).edges.round(2)
       source  target  weight
    0       0       1    0.67
    """
    rng, shown = as_generator(random_state), graph.at_atoms() if atoms else graph
    with threads(n_jobs):
        edges = _edges(shown, neighbours, threshold, max_edges)
        nodes = node_table(graph, shown, result, colours)
    if positions is not False:
        radius = _radii_by_kind(nodes)
        if positions is True:
            strongest = edges if neighbours or threshold else None
            nodes[["x", "y"]] = layout(shown, strongest, radius, rng).round(1)
        else:
            nodes[["x", "y"]] = _given_positions(positions, graph.n_vertices)[_representatives(graph, shown)]
        nodes["radius"] = radius.round(2)

    table = pd.DataFrame({"source": edges.row, "target": edges.col, "weight": edges.data})
    if shown.origin is not None and shown.origin.rows == "atoms":
        table["similarity"] = per_pair(edges, shown).data
    if isinstance(shown, AgreementGraph) and edges.nnz:
        table.insert(2, "network_weight", shown.network[edges.row, edges.col])
    return GraphTables(nodes, table, shown.vertex_weight)


def node_table(
    graph: WeightedGraph, shown: WeightedGraph, result: ResultLike | ArrayLike | None, colours: bool = True
) -> pd.DataFrame:
    """The vertices of `shown`, which is the graph or its atoms, with what the result says about them."""
    nodes = shown.vertices
    if nodes["partition"].isna().all():
        nodes = nodes.drop(columns="partition")
    if result is None:
        return nodes
    rows = _representatives(graph, shown)
    nodes = nodes.assign(**{name: values[rows] for name, values in consensus_columns(graph, result).items()})
    return nodes.assign(color=cluster_colours(nodes["consensus"])) if colours else nodes


def without_drawn_size(nodes: pd.DataFrame) -> pd.DataFrame:
    """The nodes with `size` as `n_samples`. Gephi, Graphology and igraph take `size` for the size to draw."""
    return nodes.rename(columns={"size": "n_samples"})


def _edges(
    graph: WeightedGraph, neighbours: int | None, threshold: float | None, limit: float
) -> sparse.coo_array:
    check_limit("max_edges", limit)
    if neighbours is not None:
        check_count("neighbours", neighbours)
    if threshold is not None and threshold != 0:
        check_positive("threshold", threshold)
    if neighbours or threshold:
        if (edges := strongest_edges(graph, neighbours, threshold, limit)).nnz <= limit:
            return edges
    elif graph.count_edges(limit) <= limit:
        edges = graph.edges()
        if not isinstance(graph, AgreementGraph):
            edges.eliminate_zeros()
        return edges.tocsr().tocoo()
    raise TooLargeError(
        f"The graph has more than {limit:,.0f} edges, the limit for an export. Merge identical samples ("
        + option("atoms", True)
        + "), keep each node's strongest edges ("
        + option("neighbours", 5)
        + ") or those from a weight up ("
        + option("threshold", 0.8)
        + "), "
        + CLUSTER_LEVEL
        + ", or raise the limit ("
        + option("max_edges")
        + ")."
    )


def _representatives(graph: WeightedGraph, shown: WeightedGraph) -> Ints | slice:
    """The vertex of `graph` behind each vertex of `shown`."""
    if shown is graph:
        return slice(None)
    merged, first = np.unique(graph.atom_vertices(), return_index=True)
    return first[merged >= 0]


def _given_positions(positions: ArrayLike, n_vertices: int) -> Floats:
    refuse_lazy(positions)
    points = np.asarray(positions, dtype=float)
    if points.shape != (n_vertices, 2) or not np.isfinite(points).all():
        raise ValueError(
            f"positions must be True, False or finite numbers of shape ({n_vertices}, 2), one row per "
            f"vertex. Its shape is {points.shape}."
        )
    return points


def _radii_by_kind(nodes: pd.DataFrame) -> Floats:
    """Beside samples, clusters are sized among themselves, or they would leave the samples invisible."""
    size, is_cluster = nodes["size"].to_numpy(float), (nodes["kind"] == "cluster").to_numpy(bool)
    if is_cluster.all() or not is_cluster.any():
        return radii(size)
    return np.append(0.7 * radii(size[~is_cluster]), 1.5 * radii(size[is_cluster]))
