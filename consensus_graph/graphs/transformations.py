"""The four ways in which an ensemble becomes a graph."""

from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..hypergraph import Atoms, Incidence, as_hypergraph
from ..support.arrays import Floats, ratio
from ..support.memory import require_dense, require_memory
from .base import WeightedGraph
from .explicit import ExplicitGraph, without_diagonal
from .factored import BipartiteGraph, FactoredGraph
from .origin import Origin


def coassociation_graph(
    ensemble: Any, *, cluster_weight: ArrayLike | None = None, per_pair: bool = False, atoms: bool = False
) -> WeightedGraph:
    """Join two samples by the share of partitions that put them together: S = H·Hᵀ / r.

    The graph stays factored, so it takes O(n·r) time and memory.

    Parameters
    ----------
    ensemble : Hypergraph, or any input that `consensus` takes
    cluster_weight : array, optional
        A positive factor for each vertex of `cluster_graph`, such as `reliability`.
    per_pair : bool
        Divide by how often each pair was labelled together, and not by r: Monti's consensus matrix
        for subsampled ensembles. It does not factor, so it is refused unless n² values fit in memory.
    atoms : bool
        Contract identical samples into one vertex.

    Examples
    --------
    >>> labels = np.array([[0, 0], [0, 1], [1, 1]])
    >>> coassociation_graph(labels).to_dense()
    array([[1. , 0.5, 0. ],
           [0.5, 1. , 0.5],
           [0. , 0.5, 1. ]])
    """
    ensemble = as_hypergraph(ensemble)
    rows, weight = _rows(ensemble.atoms, atoms), _cluster_weight(ensemble.atoms, cluster_weight)
    build = partial(coassociation_graph, cluster_weight=cluster_weight, per_pair=per_pair)
    origin = Origin(ensemble, rows.level, False, build)
    if per_pair and not (ensemble.atoms.is_complete and rows.incidence.row_lengths.all()):
        return ExplicitGraph(rows.mass, _share_of_shared_votes(ensemble.atoms, rows, weight), origin=origin)
    n_votes = float(ensemble.atoms.n_members)
    return FactoredGraph(rows.mass, rows.incidence, rows.scale, weight, n_votes, origin=origin)


def clique_graph(ensemble: Any, *, atoms: bool = False) -> WeightedGraph:
    """Replace each hyperedge by a clique whose edges weigh 1 / (size − 1).

    Taking one sample out of a cluster then cuts a weight of 1, as it does in the hypergraph. The
    graph stays factored, and its `hyperedges` are the ensemble's own.
    """
    ensemble = as_hypergraph(ensemble)
    compact, rows = ensemble.atoms, _rows(ensemble.atoms, atoms)
    count = compact.cluster_count
    weight = compact.cluster_weight * ratio(count, (count - 1) * compact.cluster_size)
    squares = compact.square_mass if atoms else 1.0
    return FactoredGraph(
        *(rows.mass, rows.incidence, rows.scale, weight),
        loop_excess=squares * rows.incidence.dot(weight),
        net_weight=compact.cluster_weight,
        origin=Origin(ensemble, rows.level, False, clique_graph),
    )


def cluster_graph(ensemble: Any) -> WeightedGraph:
    """Join two clusters by their Jaccard similarity: the meta-graph of Strehl and Ghosh.

    With missing labels, the union counts only the samples that both partitions label. Edges are
    multiplied by the weights of both partitions. Takes O(n·r²) time.
    """
    ensemble = as_hypergraph(ensemble)
    atoms = ensemble.atoms
    bands, n_entries, n_rows = [], 0, 0
    for _, band in atoms.overlaps():
        bands.append(band)
        n_entries, n_rows = n_entries + band.nnz, n_rows + band.shape[0]
        expected = n_entries * atoms.n_clusters / max(1, n_rows)
        way_out = "Use fewer members, or a method that needs no cluster graph, such as 'auto'."
        require_memory(100 * expected, f"The graph of {atoms.n_clusters:,} clusters", way_out)
    overlap = sparse.csr_array(sparse.vstack(bands))
    cells = overlap.tocoo()
    if atoms.is_complete:
        sizes = atoms.cluster_size[cells.row] + atoms.cluster_size[cells.col]
    else:
        seen_by, member = atoms.by_member(overlap).sorted_indices(), atoms.member_of_cluster
        sizes = seen_by[cells.row, member[cells.col]] + seen_by[cells.col, member[cells.row]]
    weight = atoms.cluster_weight
    overlap.data = cells.data / (sizes - cells.data) * (weight[cells.row] * weight[cells.col])
    adjacency = without_diagonal(sparse.csr_array(overlap.maximum(overlap.T)))
    return ExplicitGraph(weight, adjacency, origin=Origin(ensemble, None, True, cluster_graph))


def bipartite_graph(
    ensemble: Any, *, cluster_weight: ArrayLike | None = None, atoms: bool = False
) -> WeightedGraph:
    """Join each sample to each of its clusters. The samples are the first vertices.

    The options are those of `coassociation_graph`.
    """
    ensemble = as_hypergraph(ensemble)
    rows, weight = _rows(ensemble.atoms, atoms), _cluster_weight(ensemble.atoms, cluster_weight)
    origin = Origin(ensemble, rows.level, True, partial(bipartite_graph, cluster_weight=cluster_weight))
    vertex_weight = np.append(rows.mass, ensemble.atoms.cluster_weight)
    return BipartiteGraph(vertex_weight, rows.incidence, rows.scale, weight, origin=origin)


class _Rows(NamedTuple):
    level: Literal["samples", "atoms"]
    incidence: Incidence
    mass: Floats
    scale: Floats


def _rows(atoms: Atoms, are_atoms: bool) -> _Rows:
    if are_atoms:
        return _Rows("atoms", atoms.incidence, atoms.mass, atoms.mass)
    incidence = Incidence.from_table(atoms.to_samples(atoms.table), atoms.n_clusters)
    return _Rows("samples", incidence, atoms.sample_mass, np.ones(incidence.n_rows))


def _cluster_weight(atoms: Atoms, factors: ArrayLike | None) -> Floats:
    if factors is None:
        return atoms.cluster_weight
    values = np.asarray(factors, dtype=float)
    if values.shape != (atoms.n_clusters,) or not (np.isfinite(values) & (values > 0)).all():
        raise ValueError(
            f"cluster_weight must be {atoms.n_clusters:,} positive numbers, one per cluster_graph vertex."
        )
    return atoms.cluster_weight * values


def _share_of_shared_votes(atoms: Atoms, rows: _Rows, weight: Floats) -> sparse.csr_array:
    n_rows = rows.incidence.n_rows
    require_dense(
        n_rows, n_rows, "The per-pair co-association", "Leave per_pair off, or pass fewer samples.", copies=6
    )
    votes = rows.incidence.outer(weight)
    labelled = atoms.by_member(rows.incidence.to_sparse()).toarray() * np.sqrt(atoms.member_weight)
    cells = votes.tocoo()
    votes.data = (
        cells.data
        / (labelled @ labelled.T)[cells.row, cells.col]
        * (rows.scale[cells.row] * rows.scale[cells.col])
    )
    return votes
