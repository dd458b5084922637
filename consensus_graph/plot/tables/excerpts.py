"""The meta-graph, the bipartite graph and the network, of as much of each as a picture can show."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ...drawing.colours import cluster_colours
from ...drawing.tables import GraphTables, graph_tables
from ...graphs import WeightedGraph, bipartite_graph, cluster_graph
from ...hypergraph import Hypergraph
from ...methods import ConsensusResult
from ...support.arrays import Ints
from ...support.checks import check_count
from ..canvas import evenly
from .arguments import check_result

# As much as a picture shows by default.
META_CLUSTERS, NEIGHBOURS = 1500, 6
SAMPLES, CLUSTERS = 1000, 400
NODES = 3000
_MAX_MEMBERS = 50
_MAX_COMMUNITIES = 30
_FAINTEST = 0.05


def meta_graph(
    result: ConsensusResult, *, neighbours: int = NEIGHBOURS, max_clusters: int = META_CLUSTERS
) -> GraphTables:
    """The nodes and edges of `cluster_graph`.

    Parameters
    ----------
    result : ConsensusResult
    neighbours : int
        How many of its strongest edges each cluster keeps.
    max_clusters : int
        Past this or 50 partitions, evenly spaced partitions stand for all. If even two have too many
        clusters, the largest are kept.

    Returns
    -------
    GraphTables
        With positions.
    """
    check_result(result)
    check_count("max_clusters", max_clusters)
    ensemble, members = result.ensemble, _members(result.ensemble, max_clusters, _MAX_MEMBERS)
    is_whole = len(members) == ensemble.n_partitions and ensemble.n_hyperedges <= max_clusters
    if not is_whole:
        ensemble = _excerpt(ensemble, slice(None), members, max_clusters)
    graph = cluster_graph(ensemble, atoms=True)
    return graph_tables(graph, result=result, neighbours=neighbours, positions=True)


def bipartite(
    result: ConsensusResult, *, max_samples: int = SAMPLES, max_clusters: int = CLUSTERS
) -> GraphTables:
    """The nodes and edges of `bipartite_graph`.

    A cluster's size and consensus are those of the samples drawn.

    Parameters
    ----------
    result : ConsensusResult
    max_samples : int
        Past this, samples are drawn so that small consensus clusters show.
    max_clusters : int
        Past this or 20 partitions, the clusters are chosen as in `meta_graph`.

    Returns
    -------
    GraphTables
        With positions.
    """
    check_result(result)
    check_count("max_samples", max_samples)
    check_count("max_clusters", max_clusters)
    members = _members(result.ensemble, max_clusters, 20)
    rows = _samples(result, members, max_samples)
    graph = bipartite_graph(_excerpt(result.ensemble, rows, members, max_clusters))
    clusters, labels = np.unique(result.labels[rows], return_inverse=True)
    shown = graph_tables(graph, result=labels, positions=True, colours=False)
    nodes = shown.nodes.assign(consensus=clusters[shown.nodes["consensus"]])
    nodes.loc[: len(rows) - 1, "confidence"] = result.confidence[rows]
    return replace(shown, nodes=nodes.assign(color=cluster_colours(nodes["consensus"])))


def communities(result: ConsensusResult, *, max_nodes: int = NODES) -> GraphTables:
    """The nodes and edges of the result's network, laid out by the members' agreement.

    Parameters
    ----------
    result : ConsensusResult
        One of a network. Past 100,000 edges, each node keeps its 30 strongest.
    max_nodes : int
        Past this, the best-connected nodes of the 30 largest communities stand for all.

    Returns
    -------
    GraphTables
        With positions.
    """
    check_result(result)
    check_count("max_nodes", max_nodes)
    if (network := result.ensemble.network) is None:
        raise ValueError("The result has no network. Pass one to consensus, as network=.")
    nodes = result.to_frame().reset_index(drop=True).assign(degree=network.sum(axis=1))
    if len(nodes) > max_nodes:
        nodes = nodes[nodes["label"].between(0, _MAX_COMMUNITIES - 1)]
        place = nodes.groupby("label")["degree"].rank(method="first", ascending=False, pct=True)
        nodes = nodes.loc[place.nsmallest(max_nodes).index].sort_index()
    rows = nodes.index.to_numpy()
    # An edge that all members cut still holds its ends near each other.
    agreement = result.graph.to_sparse() + _FAINTEST * network.astype(bool)
    graph = WeightedGraph.from_adjacency(agreement[rows][:, rows], names=result.ensemble.sample_names[rows])
    neighbours = 30 if graph.count_edges() > 100_000 else None
    shown = graph_tables(graph, result=nodes["label"].to_numpy(), neighbours=neighbours, positions=True)
    edges = shown.edges.assign(weight=(shown.edges["weight"] - _FAINTEST).clip(0, 1))
    return replace(shown, nodes=shown.nodes.assign(confidence=nodes["confidence"].to_numpy()), edges=edges)


def _members(ensemble: Hypergraph, max_clusters: int, most: int) -> Ints:
    """Evenly spaced partitions whose clusters fit, but at least the two with the fewest."""
    counts = np.array(list(map(len, ensemble.cluster_names)))
    usable = np.flatnonzero((ensemble.partition_weight > 0) & (counts > 0))
    modest = usable[counts[usable] <= max_clusters / 2]
    for members in (usable, *(modest[evenly(len(modest), count)] for count in range(most, 1, -1))):
        if 2 <= len(members) <= most and counts[members].sum() <= max_clusters:
            return members
    return np.sort(usable[np.argsort(counts[usable], kind="stable")[:2]])


def _samples(result: ConsensusResult, members: Ints, most: int) -> Ints:
    """Labelled samples in proportion to the root of each consensus cluster's size, so small ones show."""
    atoms = result.ensemble.atoms
    is_seen = atoms.table[:, atoms.of_partition[members]].max(axis=1) >= 0
    rows = np.flatnonzero(atoms.to_samples(is_seen, fill=False))
    if len(rows) <= most:
        return rows
    labels = result.labels[rows]
    waiting = np.random.default_rng(0).exponential(np.sqrt(np.bincount(labels))[labels])
    return np.sort(rows[np.argpartition(waiting, most)[:most]])


def _excerpt(ensemble: Hypergraph, rows: Ints | slice, members: Ints, max_clusters: int) -> Hypergraph:
    """Some samples and partitions. Past `max_clusters`, only each partition's largest keep their labels."""
    columns = [ensemble.partitions[member] for member in members]
    are_too_many = sum(each.n_clusters for each in columns) > max_clusters
    table = {}
    for position, each in enumerate(columns):
        codes = each.labels[rows]
        if are_too_many:
            sizes = np.bincount(codes + 1, minlength=1)[1:]
            largest = np.argsort(-sizes, kind="stable")[: max(1, max_clusters // len(columns))]
            codes = np.where(np.isin(codes, largest), codes, -1)
        table[position] = pd.Categorical.from_codes(codes, each.cluster_names)
    weight = ensemble.sample_weight[rows]
    return Hypergraph.from_labels(
        pd.DataFrame(table, index=ensemble.sample_names[rows]),
        partition_names=ensemble.partition_names[members],
        partition_weight=ensemble.partition_weight[members],
        sample_weight=weight if np.ptp(weight) else None,
        missing=(),
    )
