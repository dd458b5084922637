"""The four ways in which an ensemble becomes a graph."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..hypergraph import Atoms, EnsembleLike, Hypergraph, Incidence, as_hypergraph, indicator, row_links
from ..support.arrays import Floats, Ints, ratio, spread
from ..support.memory import require_dense, require_memory
from .agreement import AgreementGraph, edge_agreement, only_edges, with_weights
from .base import WeightedGraph
from .explicit import ExplicitGraph, contracted, without_diagonal
from .factored import BipartiteGraph, FactoredGraph
from .networks import NetworkLike, is_unnamed, on_samples
from .origin import Origin

_BYTES_PER_OVERLAP = 100
_FEWER_CLUSTERS = "Use fewer members, or a method that needs no cluster graph, such as 'auto'."


def coassociation_graph(
    ensemble: EnsembleLike,
    *,
    on: NetworkLike | None = None,
    cluster_weight: ArrayLike | None = None,
    per_pair: bool = False,
    atoms: bool = False,
) -> WeightedGraph:
    """Join two samples by the share of the r partitions that put them together: S = H·Hᵀ / r.

    The graph stays factored, so it takes O(n·r) time and memory.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.
    on : networkx or igraph graph, WeightedGraph or symmetric matrix, optional
        Join only the samples that are neighbours in this network, in O(edges · r) time. Its weights play
        no part. Nodes are matched to samples by name, or by position if either have none.
    cluster_weight : (n_hyperedges,) array, optional
        A positive factor for each hyperedge, such as its `reliability`.
    per_pair : bool
        Divide by how often each pair was labelled together, and not by r: Monti's consensus matrix
        for subsampled ensembles. It does not factor, so it is refused unless n² values fit in memory.
    atoms : bool
        Whether to merge identical samples into one vertex, and count identical partitions as one.

    Returns
    -------
    WeightedGraph

    Examples
    --------
    >>> labels = np.array([[0, 0], [0, 1], [1, 1]])
    >>> coassociation_graph(labels).to_dense()
    array([[1. , 0.5, 0. ],
           [0.5, 1. , 0.5],
           [0. , 0.5, 1. ]])
    """
    labels, ensemble = ensemble, as_hypergraph(ensemble)
    factors = _checked_factors(ensemble, cluster_weight)
    if on is not None:
        network = on_samples(on, ensemble.sample_names, are_numbered=is_unnamed(labels))
        return _on_edges(network, factors, per_pair, ensemble.unmerged(), atoms=atoms)
    rows, columns = _rows(ensemble, atoms), _columns(ensemble, atoms, factors)
    build = partial(coassociation_graph, cluster_weight=factors, per_pair=per_pair)
    origin = Origin(ensemble, rows.unit, False, build)
    if per_pair and not (ensemble.atoms.is_complete and rows.incidence.row_lengths.all()):
        return ExplicitGraph(rows.mass, _share_of_shared_votes(rows, columns), origin=origin)
    n_votes = float(np.count_nonzero(columns.vote))
    return FactoredGraph(rows.mass, rows.incidence, rows.scale, columns.weight, n_votes, origin=origin)


def _on_edges(
    network: sparse.csr_array,
    factors: Floats | None,
    per_pair: bool,
    ensemble: Hypergraph,
    *,
    atoms: bool = False,
) -> WeightedGraph:
    """Samples with the same labels have different neighbours, so each is an atom of its own."""
    nodes = ensemble.atoms
    factor = 1.0 if factors is None else ensemble.numbering.by_merged(factors)
    agreement = with_weights(network, edge_agreement(nodes, network, factor, per_pair=per_pair))
    origin = Origin(ensemble, "samples", False, partial(_on_edges, network, factors, per_pair))
    if not atoms:
        return AgreementGraph(nodes.sample_mass, agreement, network, origin=origin)
    edges = only_edges(agreement, agreement.data > 0)
    if nodes.is_weighted or nodes.n_atoms < ensemble.n_samples:
        edges = contracted(edges, nodes.of_sample, nodes.mass, nodes.sample_mass).adjacency
    return ExplicitGraph(nodes.mass, edges, origin=origin.merged())


def clique_graph(ensemble: EnsembleLike, *, atoms: bool = False) -> WeightedGraph:
    """Replace each hyperedge by a clique whose edges weigh 1 / (size − 1).

    Taking one sample out of a hyperedge then cuts a weight of 1, as it does in the hypergraph. The
    graph stays factored, and its `hyperedges` are the ensemble's own.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.
    atoms : bool
        Whether to merge identical samples into one vertex, and count identical partitions as one.

    Returns
    -------
    WeightedGraph
    """
    ensemble = as_hypergraph(ensemble)
    compact, rows, columns = ensemble.atoms, _rows(ensemble, atoms), _columns(ensemble, atoms)
    count = compact.hyperedge_count
    weight = columns.weight * spread(ratio(count, (count - 1) * compact.hyperedge_mass), columns.merged, 0)
    squares = compact.square_mass if atoms else 1.0
    return FactoredGraph(
        *(rows.mass, rows.incidence, rows.scale, weight),
        loop_excess=squares * rows.incidence.dot(weight),
        net_weight=columns.weight,
        origin=Origin(ensemble, rows.unit, False, clique_graph),
    )


def cluster_graph(ensemble: EnsembleLike, *, atoms: bool = False) -> WeightedGraph:
    """Join two hyperedges by their Jaccard similarity: the meta-graph of Strehl and Ghosh (2002).

    With missing labels, the union counts only the samples that both partitions label. Edges are
    multiplied by the weights of both partitions. It takes O(n·r²) time for r partitions.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.
    atoms : bool
        Whether to count identical partitions as one.

    Returns
    -------
    WeightedGraph
    """
    ensemble = as_hypergraph(ensemble)
    graph = graph_of_clusters(ensemble, _jaccard(ensemble.atoms), atoms=atoms)
    origin = Origin(ensemble, None, True, cluster_graph, not atoms)
    return ExplicitGraph(graph.vertex_weight, without_diagonal(graph.adjacency), origin=origin)


def graph_of_clusters(
    ensemble: Hypergraph, similarity: sparse.csr_array, *, atoms: bool = False
) -> ExplicitGraph:
    """Join the hyperedges by a similarity of the merged ones, times the weights of both partitions.

    Its diagonal gives the loops, and the edges between a hyperedge's copies in identical partitions.
    """
    columns = _columns(ensemble, atoms)
    weight, copies = columns.weight, indicator(columns.merged)
    n_copies = np.diff(copies.indptr).astype(float)
    n_entries = np.repeat(n_copies, np.diff(similarity.indptr)) @ n_copies[similarity.indices]
    require_memory(_BYTES_PER_OVERLAP * n_entries, f"The graph of {len(weight):,} clusters", _FEWER_CLUSTERS)
    is_spread = len(weight) > similarity.shape[0]
    edges = sparse.csr_array(copies.T @ similarity @ copies) if is_spread else similarity.copy()
    edges.data *= np.repeat(weight, np.diff(edges.indptr)) * weight[edges.indices]
    origin = Origin(ensemble, None, True, partial(graph_of_clusters, similarity=similarity), not atoms)
    return ExplicitGraph(weight, sparse.csr_array(edges.maximum(edges.T)), origin=origin)


def bipartite_graph(
    ensemble: EnsembleLike, *, cluster_weight: ArrayLike | None = None, atoms: bool = False
) -> WeightedGraph:
    """Join each sample to each hyperedge that holds it, as Fern and Brodley (2004) do.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.
    cluster_weight : (n_hyperedges,) array, optional
        A positive factor for each hyperedge, such as its `reliability`.
    atoms : bool
        Whether to merge identical samples into one vertex, and count identical partitions as one.

    Returns
    -------
    WeightedGraph
        The samples are its first vertices, and the hyperedges follow.
    """
    ensemble = as_hypergraph(ensemble)
    factors = _checked_factors(ensemble, cluster_weight)
    rows, columns = _rows(ensemble, atoms), _columns(ensemble, atoms, factors)
    origin = Origin(ensemble, rows.unit, True, partial(bipartite_graph, cluster_weight=factors), not atoms)
    return BipartiteGraph(origin.mass(), rows.incidence, rows.scale, columns.weight, origin=origin)


class _RowVertices(NamedTuple):
    unit: Literal["samples", "atoms"]
    incidence: Incidence
    mass: Floats
    scale: Floats


class _Columns(NamedTuple):
    """Each column's merged hyperedge, its voter and its weight, and each voter's weight."""

    merged: Ints
    voter: Ints
    weight: Floats
    vote: Floats


def _rows(ensemble: Hypergraph, are_merged: bool) -> _RowVertices:
    atoms = ensemble.atoms
    if are_merged:
        return _RowVertices("atoms", atoms.incidence, atoms.mass, atoms.mass)
    return _RowVertices(
        "samples", ensemble.numbering.incidence(), atoms.sample_mass, np.ones(ensemble.n_samples)
    )


def _columns(ensemble: Hypergraph, are_merged: bool, factors: Floats | None = None) -> _Columns:
    atoms, numbering = ensemble.atoms, ensemble.numbering
    if are_merged:
        weight = atoms.hyperedge_weight * (1.0 if factors is None else numbering.by_merged(factors))
        return _Columns(np.arange(atoms.n_hyperedges), atoms.member_of_hyperedge, weight, atoms.member_weight)
    weight = numbering.weight * (1.0 if factors is None else factors)
    return _Columns(numbering.merged, numbering.partition, weight, numbering.vote)


def _checked_factors(ensemble: Hypergraph, factors: ArrayLike | None) -> Floats | None:
    if factors is None:
        return None
    values = np.array(factors, dtype=float)
    if values.shape != (ensemble.n_hyperedges,) or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(
            f"cluster_weight must be {ensemble.n_hyperedges:,} positive numbers, one per item of "
            "ensemble.hyperedges. Those of repeated and weightless partitions count too."
        )
    return values


def _jaccard(atoms: Atoms) -> sparse.csr_array:
    bands, n_entries, n_rows = [], 0, 0
    for _, band in atoms.overlaps():
        bands.append(band)
        n_entries, n_rows = n_entries + band.nnz, n_rows + band.shape[0]
        expected = n_entries * atoms.n_hyperedges / max(1, n_rows)
        require_memory(
            _BYTES_PER_OVERLAP * expected, f"The graph of {atoms.n_hyperedges:,} clusters", _FEWER_CLUSTERS
        )
    overlap = sparse.csr_array(sparse.vstack(bands))
    entries = overlap.tocoo()
    if atoms.is_complete:
        sizes = atoms.hyperedge_mass[entries.row] + atoms.hyperedge_mass[entries.col]
    else:
        seen_by, member = atoms.by_member(overlap).sorted_indices(), atoms.member_of_hyperedge
        sizes = seen_by[entries.row, member[entries.col]] + seen_by[entries.col, member[entries.row]]
    overlap.data = entries.data / (sizes - entries.data)
    return overlap


def _share_of_shared_votes(rows: _RowVertices, columns: _Columns) -> sparse.csr_array:
    n_rows = rows.incidence.n_rows
    require_dense(
        n_rows, n_rows, "The per-pair co-association", "Leave per_pair off, or pass fewer samples.", copies=6
    )
    votes = row_links(rows.incidence.to_sparse(), columns.weight)
    voters = indicator(columns.voter, np.sqrt(columns.vote)[columns.voter])
    labelled = (rows.incidence.to_sparse() @ voters.T).toarray()
    entries = votes.tocoo()
    shares = entries.data / (labelled @ labelled.T)[entries.row, entries.col]
    votes.data = shares * (rows.scale[entries.row] * rows.scale[entries.col])
    return votes
