"""The default method on a network: its clusters become connected communities, at every level."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ..graphs.agglomeration import agglomerate
from ..graphs.agreement import at_rows, edge_agreement, only_edges, with_weights
from ..graphs.leiden import Links
from ..graphs.networks import tempered
from ..hypergraph import Atoms, Hypergraph, indicator, strongest_group
from ..support.arrays import Floats, Ints, by_group, frozen, totals
from ..support.checks import warn
from .choice import Choice, choose
from .constants import SLACK, STEEPNESS
from .criteria import ballot
from .levels import Hierarchy, stacked
from .overlap import Overlap
from .tree import Tree


def choose_for(ensemble: Hypergraph, rng: np.random.Generator) -> Choice:
    """What `choose` finds, made into communities if the ensemble has a network."""
    choice = choose(ensemble.atoms, rng)
    if ensemble.network is None:
        return choice
    labels, nodes = ensemble.atoms.to_samples(choice.labels(choice.n_clusters)), ensemble.atoms.unmerged()
    is_aligned = all(record.get("input") == "network" for record in ensemble.provenance)
    edges = Edges.between(nodes, ensemble.network)
    natural = edges.communities(labels[nodes.sample])
    return Communities(nodes, choice.survey, natural, ensemble.network, edges, is_aligned)


@dataclass(frozen=True, eq=False)
class Edges:
    """A network of atoms that are single samples, and the members' agreement on each entry."""

    atoms: Atoms
    network: sparse.csr_array
    agreement: Floats

    @classmethod
    def between(cls, atoms: Atoms, network: sparse.csr_array) -> Edges:
        agreement, network = edge_agreement(atoms, network), tempered(network)
        if atoms.n_atoms < network.shape[0]:
            is_kept = with_weights(network, np.arange(1.0, network.nnz + 1))[atoms.sample][:, atoms.sample]
            entries = is_kept.data.astype(np.int64) - 1
            network, agreement = with_weights(is_kept, network.data[entries]), agreement[entries]
        return cls(atoms, network, agreement)

    @cached_property
    def n_components(self) -> int:
        return int(_components(self.network).max()) + 1

    def communities(self, labels: Ints) -> Ints:
        """Cut the clusters into connected parts, and let each loose part join a neighbour.

        A part is loose if the members tie it more to one neighbour than to itself. One that is cut off
        from most of its cluster is also loose if the network's own edges do.
        """
        parts = self._connected(labels)
        is_main = np.zeros(parts.max() + 1, bool)
        is_main[strongest_group(indicator(parts) @ indicator(labels).T)] = True
        own, agreed = Links.by_degree(self.network), Links.by_degree(self._weighed(self.agreement))
        groups = parts
        while True:
            own, agreed = own.contract(groups), agreed.contract(groups)
            loose = np.flatnonzero(_is_drawn_away(agreed) | (_is_drawn_away(own) & ~is_main))
            if len(loose) == 0:
                return parts
            pull = agreed._replace(weight=agreed.weight + SLACK * own.weight).to_sparse()[loose]
            joins = np.ones(len(loose)), (loose, strongest_group(pull.T))
            groups = _components(sparse.csr_array(joins, shape=(len(is_main),) * 2))
            parts, is_main = groups[parts], totals(groups, is_main * 1.0) > 0

    def hierarchy(self, labels: Ints) -> Hierarchy:
        """A tree that joins only neighbours, those first whose agreed edges most exceed modularity's null."""
        leaves = self._connected(labels, self.agreement == 1)
        cluster, n_clusters = by_group(leaves, labels), int(labels.max()) + 1
        weighed = self._weighed(self.agreement + SLACK)
        fine = Links.of(weighed, np.maximum(self.network.sum(axis=1), 1e-100)).contract(leaves)
        coarse = fine.contract(cluster)
        inside = agglomerate(fine.to_sparse(), fine.size, within=cluster)
        merges = stacked(inside, agglomerate(coarse.to_sparse(), coarse.size), by_group(labels, leaves))

        tree, overlap = Tree(frozen(merges.children())), Overlap.count(self.atoms, leaves)
        vote, stake = ballot(tree, overlap)
        is_first = tree.top(n_clusters) | (merges.similarity == 0)
        urgency = tree.capped(np.where(is_first, np.inf, vote * stake ** (1 / STEEPNESS)))
        order = np.argsort(urgency, kind="stable")[::-1]
        return Hierarchy(overlap, leaves, tree, order, vote[order], self.n_components, tree.n_leaves)

    def _weighed(self, factor: Floats) -> sparse.csr_array:
        return with_weights(self.network, self.network.data * factor)

    def _connected(self, labels: Ints, is_open: np.ndarray | bool = True) -> Ints:
        is_inside = at_rows(self.network, labels) == labels[self.network.indices]
        return _components(only_edges(self.network, is_inside & is_open))


@dataclass(frozen=True, eq=False)
class Communities(Choice):
    """A `Choice` whose atoms are the nodes of the `network` that any member labels.

    It `is_aligned` if the members were made from a network, so that their rows cannot be out of order.
    """

    network: sparse.csr_array
    edges: Edges
    is_aligned: bool

    def warn_if_unrelated(self) -> None:
        super().warn_if_unrelated()
        atoms, agreement = self.atoms, self.edges.agreement
        by_chance = (
            np.square(atoms.hyperedge_mass / atoms.mass.sum()) @ atoms.hyperedge_weight / atoms.n_members
        )
        on_edges = np.average(agreement, weights=self.edges.network.data) if len(agreement) else 1.0
        if not self.is_aligned and on_edges - by_chance < SLACK * (1 - by_chance) - 1e-9:
            warn(
                "The members join the ends of the network's edges hardly more often than any two samples. "
                "Check that the rows are the network's nodes, and name them if their order differs."
            )

    def warn_if_forced(self, n_clusters: int) -> None:
        if n_clusters < self.n_clusters and 1 < n_clusters <= (n_components := self.edges.n_components):
            warn(
                f"The network has {n_components:,} components, isolated nodes included, so {n_clusters:,} "
                "clusters divide none of them. Ask for more, or pass the largest component alone."
            )
        elif n_clusters > 1:
            self._warn_if_tiny(totals(_components(self.edges.network), self.atoms.mass), n_clusters)

    def labels(self, n_clusters: int) -> Ints:
        if n_clusters == self.n_clusters:
            return self.natural
        return self.hierarchy.cut(min(n_clusters, self.atoms.n_atoms))

    def hierarchy_through(self, atoms: Atoms, labels: Ints) -> Hierarchy:
        return Edges.between(atoms, self.network).hierarchy(labels)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return self.edges.hierarchy(self.natural)


def _components(adjacency: sparse.csr_array) -> Ints:
    return connected_components(adjacency, directed=False)[1]


def _is_drawn_away(groups: Links) -> np.ndarray:
    """Whether each group, whose size is its degrees, has more weight to one neighbour than inside."""
    strongest = groups.to_sparse().max(axis=1).toarray().ravel()
    return (strongest > 0) & (strongest > groups.size - groups.outer)
