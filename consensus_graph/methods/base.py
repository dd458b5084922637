"""What a consensus method is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..graphs import WeightedGraph, coassociation_graph
from ..graphs.attachment import attached
from ..hierarchy import Choice
from ..hierarchy.repair import filled
from ..hypergraph import Hypergraph
from ..hypergraph.coercion import in_order
from ..partitioners import Backend, Coarsening, PartitionerLike, as_backend
from ..support.arrays import Floats, Ints, renumber, size_ranks


class Solution(NamedTuple):
    """A method's answer, as `Method.solve` returns it.

    Attributes
    ----------
    labels : ndarray
        Clusters from 0, for each sample or for each distinct label row, in order of first appearance.
    membership : ndarray or None
        The degrees of membership, with a row for each label.
    votes : sparse array or None
        The same in factored form: the part of its member's weight that each hyperedge of the distinct
        members (column) gives to each cluster (row).
    objective : float or None
        The value of the criterion that was optimised.
    coarsening : Coarsening or None
        How a graph was shrunk before it was cut.
    converged : bool or None
        Whether an iteration settled.
    """

    labels: Ints
    membership: Floats | None = None
    votes: sparse.csr_array | None = None
    objective: float | None = None
    coarsening: Coarsening | None = None
    converged: bool | None = None

    def take(self, rows: Ints) -> Solution:
        """The answer for some of the rows.

        :meta private:
        """
        membership = None if self.membership is None else self.membership[rows]
        return self._replace(labels=np.asarray(self.labels)[rows], membership=membership)

    def largest_first(self, mass: Floats) -> Solution:
        """The same answer, with its clusters numbered from 0 by falling mass.

        :meta private:
        """
        labels = renumber(self.labels)
        ranks = size_ranks(labels, mass)
        order = np.flatnonzero(np.bincount(self.labels))[np.argsort(ranks)]
        return self._replace(
            labels=ranks[labels],
            membership=None if self.membership is None else self.membership[:, order],
            votes=None if self.votes is None else self.votes[order],
        )


@dataclass(frozen=True)
class Method(ABC):
    """A consensus function. A subclass is a frozen dataclass of its options, with a `name` and `solve`."""

    name: ClassVar[str]
    # Whether it uses `ensemble.network`, if there is one.
    takes_network: ClassVar[bool] = False
    # Whether `answer` needs the `Choice` of the number of clusters, even if that number is given.
    reads_choice: ClassVar[bool] = False

    @abstractmethod
    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        """Find the consensus. `consensus` calls this once it has checked its arguments.

        Parameters
        ----------
        ensemble : Hypergraph
            It has more distinct label rows than `n_clusters`.
        n_clusters : int
            The number of clusters. It may be None unless the method `needs_k`.
        rng : numpy.random.Generator
            The source of all that is random.

        Returns
        -------
        Solution
        """

    def answer(
        self, ensemble: Hypergraph, n_clusters: Any, choice: Choice | None, rng: np.random.Generator
    ) -> Solution:
        """What `solve` finds, unless only one answer is possible.

        :meta private:
        """
        n_atoms = ensemble.n_atoms
        if n_clusters is None and ensemble.atoms.n_members == 1 and ensemble.network is None:
            n_clusters = n_atoms
        if n_clusters is not None and (n_clusters == 1 or n_clusters >= n_atoms):
            labels = np.arange(n_atoms) % n_clusters
            return Solution(labels, objective=self.evaluate(ensemble, labels))
        return self.solve(ensemble, n_clusters, rng)

    @property
    def needs_k(self) -> bool:
        """False if `solve` also takes None, and then finds the number of clusters itself."""
        return True

    @property
    def backend(self) -> Backend | None:
        """The graph partitioner, if the method uses one.

        :meta private:
        """
        return None

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        """Build the graph that the method cuts; the co-association if it cuts none.

        Parameters
        ----------
        ensemble : Hypergraph
            The partitions.

        Returns
        -------
        WeightedGraph
            Its vertices are the samples, the hyperedges, or both in that order. Identical ones may be merged.
        """
        return coassociation_graph(ensemble, on=ensemble.network, atoms=True)

    def evaluate(self, ensemble: Hypergraph, labels: Ints) -> float | None:
        """The method's objective for the given labels of the atoms, if it has one.

        :meta private:
        """
        return None

    def parts_atoms(self, ensemble: Hypergraph) -> bool:
        """Whether samples with the same hard labels may end in different clusters.

        :meta private:
        """
        return ensemble.network is not None


@dataclass(frozen=True)
class GraphMethod(Method):
    """Build a graph, partition it, and carry the labels back to the samples. A subclass implements `graph`.

    Parameters
    ----------
    partitioner : name, backend, function or `Partitioner`
        What cuts the graph.
    """

    partitioner: PartitionerLike = "spectral"

    def __post_init__(self) -> None:
        as_backend(self.partitioner)

    @property
    def backend(self) -> Backend:
        """The partitioner, with a name or function wrapped.

        :meta private:
        """
        return as_backend(self.partitioner)

    @property
    def needs_k(self) -> bool:
        """Whether the partitioner must be given the number of clusters."""
        return self.backend.needs_k

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        graph = self.merged_graph(ensemble)
        assert graph.origin is not None
        cut = self.backend.cut(graph, n_clusters, rng)
        labels, source = graph.origin.atom_labels(cut.labels), graph.origin.ensemble
        if source.atoms is not ensemble.atoms:
            labels = _by_sample(labels, source, ensemble)
        return Solution(labels, coarsening=cut.coarsening, converged=graph.converged)

    def merged_graph(self, ensemble: Hypergraph) -> WeightedGraph:
        """The graph that the partitioner is given, which knows what its vertices stand for.

        :meta private:
        """
        return attached(self.graph(ensemble), ensemble).at_atoms()


def _by_sample(labels: Ints, source: Hypergraph, ensemble: Hypergraph) -> Ints:
    """Labels of another ensemble's atoms, such as a choice of members, as labels of this one's samples."""
    labels = source.atoms.to_samples(labels)
    if not source.sample_names.equals(ensemble.sample_names):
        named = in_order(pd.Series(labels, source.sample_names), ensemble.sample_names, "The graph's samples")
        labels = np.where(pd.isna(named), -1, named).astype(np.int64)
    if (labels[ensemble.atoms.of_sample >= 0] >= 0).all():
        return labels
    samples = ensemble.atoms.unmerged()
    return samples.to_samples(filled(samples, labels[samples.sample]))
