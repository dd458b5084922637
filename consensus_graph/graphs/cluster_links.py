"""Similarities between hyperedges that share no sample, found through those that overlap both."""

import numpy as np

from ..hypergraph import Atoms, Hypergraph, row_links
from ..hypergraph.matrices import compressed
from ..support.arrays import Floats, ratio
from .base import WeightedGraph
from .dense import affinity_graph, require_affinity, require_square, require_steps, similarity_graph
from .explicit import ExplicitGraph
from .factored import BipartiteGraph
from .trajectories import TIE_BREAK, trajectory_similarity
from .transformations import cluster_graph, graph_of_clusters

MAX_TABLE_STEPS = 1e11


def propagated_cluster_graph(ensemble: Hypergraph, n_steps: int) -> WeightedGraph:
    """Join two hyperedges by the trajectory similarity of walks on `cluster_graph`."""
    return graph_of_clusters(ensemble, compressed(_propagated(ensemble, n_steps)), atoms=True)


def propagated_coassociation_graph(ensemble: Hypergraph, n_steps: int) -> ExplicitGraph:
    """Join two atoms by the mean trajectory similarity of their hyperedges in the members that label both."""
    atoms = ensemble.atoms
    require_square(atoms.n_atoms, "distinct label rows")
    work = float(atoms.n_atoms) * atoms.incidence.n_entries
    require_steps(work, MAX_TABLE_STEPS, f"Comparing {atoms.n_atoms:,} distinct label rows")
    table = _within_members(atoms, _propagated(ensemble, n_steps)) * atoms.hyperedge_weight
    votes = atoms.incidence.dot(atoms.incidence.dot(table).T)
    # Most hyperedges are somewhat alike, so a sum would mainly tell how many labels are missing.
    voters = (
        atoms.n_members
        if atoms.is_complete
        else row_links(atoms.member_incidence.to_sparse(), atoms.member_weight).toarray()
    )
    return similarity_graph(ensemble, ratio(votes, voters), atoms=True)


def connected_triple_graph(ensemble: Hypergraph, decay: float) -> BipartiteGraph:
    """Join an atom to its hyperedges by 1, and to their members' others by their connected triples."""
    atoms = ensemble.atoms
    require_affinity(atoms)
    jaccard = _jaccard(ensemble)
    work = float(atoms.n_hyperedges) * np.count_nonzero(jaccard)
    require_steps(work, MAX_TABLE_STEPS, f"Counting the triples of {atoms.n_hyperedges:,} clusters")
    triples = np.empty_like(jaccard)
    for hyperedge, links in enumerate(jaccard):
        via = np.flatnonzero(links)
        triples[hyperedge] = atoms.hyperedge_weight[via] @ np.minimum(links[via, None], jaccard[via])
    np.fill_diagonal(triples, 0)
    table = _within_members(atoms, decay * ratio(triples, triples.max()))
    affinity = atoms.incidence.dot(table)
    if not atoms.is_complete:
        # A gap counts as the member's average label, or the graph would mainly tell which labels are missing.
        affinity += (atoms.table < 0)[:, atoms.member_of_hyperedge] * (atoms.label_share @ table)
    return affinity_graph(ensemble, affinity, atoms=True)


def _jaccard(ensemble: Hypergraph) -> Floats:
    """The Jaccard similarities of the distinct members' hyperedges, with a zero diagonal."""
    require_square(ensemble.atoms.n_hyperedges, "input clusters")
    graph = cluster_graph(ensemble, atoms=True)
    return graph.to_dense() / np.outer(graph.vertex_weight, graph.vertex_weight)


def _propagated(ensemble: Hypergraph, n_steps: int) -> Floats:
    jaccard, weight = _jaccard(ensemble), ensemble.atoms.hyperedge_weight
    return trajectory_similarity(jaccard * weight, n_steps, copies=weight) + TIE_BREAK * jaccard


def _within_members(atoms: Atoms, similarity: Floats) -> Floats:
    """The similarities between hyperedges of the same member, with a diagonal of 1."""
    table = similarity * (atoms.member_of_hyperedge[:, None] == atoms.member_of_hyperedge)
    np.fill_diagonal(table, 1)
    return table
