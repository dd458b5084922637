"""The result of `consensus`, and what can be learnt from it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .. import metrics
from ..graphs import WeightedGraph, coassociation_graph
from ..graphs.attachment import attached
from ..graphs.base import strongest_group
from ..hierarchy import Choice, Hierarchy, alternatives, choose_for
from ..hierarchy.cells import Cells
from ..hypergraph import Hypergraph
from ..metrics.ensembles import member_mean
from ..metrics.formulas import MeasureLike, as_measure
from ..metrics.functions import mean_against
from ..metrics.sums import Sums, sums_against
from ..partitioners import Coarsening
from ..support.arrays import Floats, Ints, crossed, ratio, totals
from ..support.checks import check_count
from ..support.memory import require_dense
from ..support.threads import threads
from .base import Method, Solution
from .prediction import predict

MAX_LEVELS = 7


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusResult:
    """A consensus partition. Everything but the labels is computed when it is first asked for.

    Attributes
    ----------
    ensemble : Hypergraph
    settings : Method
        The method with all its options.
    solution : Solution
        The answer by atom.
    choice : Choice or None
        What the default method found, if it was asked.
    considered : list of int or None
        If the number of clusters was chosen, those that were allowed; empty if all were.
    method_scores : pandas.Series or None
        If several methods were given, the score of each.
    cut_from : ConsensusResult or None
        The result of which this is a `cut`.
    """

    ensemble: Hypergraph
    settings: Method
    solution: Solution
    choice: Choice | None = None
    considered: list[int] | None = None
    method_scores: pd.Series | None = None
    cut_from: ConsensusResult | None = None

    @cached_property
    def labels(self) -> Ints:
        """Each sample's cluster, from 0 with the largest first; -1 if no member labels it."""
        return self.ensemble.atoms.to_samples(self.solution.labels)

    @cached_property
    def n_clusters(self) -> int:
        return int(self.solution.labels.max()) + 1

    @property
    def method(self) -> str:
        return self.settings.name

    @property
    def partitioner(self) -> str | None:
        """The name of the backend, if the method uses one."""
        backend = self.settings.backend
        return None if backend is None else backend.name

    @property
    def coarsening(self) -> Coarsening | None:
        """How the graph was shrunk before it was cut, if it was."""
        return self.solution.coarsening

    @property
    def objective(self) -> float | None:
        """The value of the criterion that the method optimises, if it has one."""
        return self.solution.objective

    @property
    def converged(self) -> bool | None:
        """Whether the iteration settled before its budget ran out; None if nothing was iterated."""
        return self.solution.converged

    @cached_property
    def k_scores(self) -> pd.Series | None:
        """If the number of clusters was chosen, the score of each that was considered."""
        if self.choice is None or self.considered is None:
            return None
        return self.choice.scores(self.considered or None)

    @cached_property
    def levels(self) -> pd.DataFrame:
        """The numbers of clusters worth a `cut`, best first. The first row is this result.

        `support` is the mean of the clusters' support over the samples, and `smallest` and `largest`
        are cluster sizes.
        """
        counts = list(islice(alternatives(self.hierarchy, self.n_clusters), MAX_LEVELS))
        rows = [self.cut(count, warn=False)._outline() for count in counts]
        return pd.DataFrame(rows, pd.Index(counts, name="n_clusters"))

    def cut(self, n_clusters: int, *, warn: bool = True) -> ConsensusResult:
        """The level with `n_clusters`, as a result. All cuts of one result are nested with it and each other.

        It warns if the level joins groups that no member joins, unless `warn` is false.

        Examples
        --------
        >>> from consensus_graph import consensus
        >>> fine, coarse = [0, 0, 1, 1, 2, 2, 3, 3], [0, 0, 0, 0, 1, 1, 1, 1]
        >>> result = consensus({"a": fine, "b": fine, "c": coarse})
        >>> result.levels.index[:2].tolist(), result.cut(2).labels
        ([4, 2], array([0, 0, 0, 0, 1, 1, 1, 1]))
        """
        check_count("n_clusters", n_clusters)
        if n_clusters > (n_atoms := self.ensemble.n_atoms):
            raise ValueError(
                f"The ensemble tells only {n_atoms:,} kinds of sample apart, so there is no level with "
                f"{n_clusters:,} clusters. Ask for at most {n_atoms:,}."
            )
        source = self.cut_from or self
        if n_clusters == source.n_clusters:
            return source
        if warn and n_clusters < source.n_clusters:
            source._found.warn_if_forced(n_clusters)
        solution = Solution(source.hierarchy.cut(int(n_clusters))).largest_first(self.ensemble.atoms.mass)
        return ConsensusResult(self.ensemble, self.settings, solution, cut_from=source)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The tree behind `levels` and `cut`."""
        if self.cut_from is not None:
            return self.cut_from.hierarchy
        with threads(None):
            return self._found.hierarchy_through(self.ensemble.atoms, self.solution.labels)

    @cached_property
    def graph(self) -> WeightedGraph:
        """The graph that was cut; the co-association for methods that cut none.

        With a network, it is that network, with the members' agreement as the weight of each edge.
        """
        if self.ensemble.network is not None:
            return coassociation_graph(self.ensemble, on=self.ensemble.network)
        return attached(self.settings.graph(self.ensemble), self.ensemble).at_samples()

    @cached_property
    def confidence(self) -> Floats:
        """The share of its members' votes that each sample's own cluster gets, from 0 to 1.

        It shrinks where few members label the sample, to about a half for one of many, and where
        the cluster is made of groups that no member joins, by the square of the sample's group's share.
        """
        atoms, labels = self.ensemble.atoms, self.solution.labels
        n_votes = atoms.incidence.dot(atoms.cluster_weight)
        if self.solution.membership is None:
            support: Floats = atoms.incidence.own(self._votes, labels) / n_votes
        else:
            support = self.solution.membership[np.arange(atoms.n_atoms), labels]
        n_voters = atoms.member_weight[np.diff(atoms.offsets) > 0].sum()
        evidence = n_votes / (n_votes + 1) * (n_voters + 1) / n_voters
        if atoms.piece.any():
            part = crossed(labels, atoms.piece)
            evidence *= np.square(totals(part, atoms.mass)[part] / totals(labels, atoms.mass)[labels])
        return atoms.to_samples(np.clip(support * evidence, 0, 1).round(12), fill=0)

    @cached_property
    def membership(self) -> Floats:
        """The (n_samples, n_clusters) degrees of membership. A row sums to 1, and is largest at its label.

        They are the method's own if it has any, and otherwise the shares of the members' votes.
        The row of a sample without any label is zero.
        """
        atoms, shares = self.ensemble.atoms, self.solution.membership
        require = "The membership matrix", "Use labels and confidence, which need no such matrix."
        require_dense(max(self.ensemble.n_samples, atoms.n_clusters), self.n_clusters, *require, copies=3)
        shares = atoms.incidence.dot(self._votes.T.toarray()) if shares is None else shares.copy()
        # A method may overrule the votes, for the sake of balance or of a small cluster.
        rows = np.flatnonzero(shares.argmax(axis=1) != self.solution.labels)
        shares[rows, self.solution.labels[rows]] = shares[rows].max(axis=1) * (1 + 1e-12)
        return atoms.to_samples(ratio(shares, shares.sum(axis=1, keepdims=True)), fill=0)

    @cached_property
    def anmi(self) -> float:
        """The average normalised mutual information with the members."""
        return self.score("nmi")

    @cached_property
    def agreement(self) -> pd.Series:
        """The NMI with each member, on the samples that it labels."""
        ensemble = self.ensemble
        if not ensemble.partition_weight.all():
            return metrics.against(self.labels, ensemble).rename("agreement")
        values = as_measure("nmi")(self._sums)[ensemble.atoms.of_partition]
        return pd.Series(values, index=ensemble.partition_names, name="agreement")

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's size, support, cohesion and mean confidence.

        `support` is how far the members draw the cluster: its mean Jaccard similarity with each
        member's closest one. `cohesion` is how often the members join its pairs.
        """
        atoms, labelled = self.ensemble.atoms, self.labels >= 0

        own = atoms.incidence.count(self.solution.labels, atoms.square_mass) @ atoms.cluster_weight
        joined = self._overlap.power(2) @ atoms.cluster_weight - own
        seen = atoms.by_member(self._overlap).power(2) @ atoms.member_weight - own
        cohesion = ratio(joined, np.where(seen > 1e-12 * own, seen, 0), 1)
        size = np.bincount(self.labels[labelled])
        confidence = np.bincount(self.labels[labelled], self.confidence[labelled]) / size
        columns = {
            "size": size,
            "cohesion": cohesion.clip(0, 1),
            "confidence": confidence,
            "support": self._support,
        }
        return pd.DataFrame(columns).rename_axis("cluster")

    @cached_property
    def composition(self) -> pd.DataFrame:
        """One row per input cluster, under the consensus cluster that holds most of it.

        `purity` is the share of the input cluster that lies there, and `coverage` the share of the
        consensus cluster that it makes up.
        """
        ensemble, atoms = self.ensemble, self.ensemble.atoms
        home = strongest_group(self._overlap)
        shared = self._overlap.sorted_indices()[home, np.arange(atoms.n_clusters)]
        used = np.flatnonzero(atoms.of_partition >= 0)
        is_used = ensemble.numbering.cluster >= 0
        edges, partition = ensemble.numbering.cluster[is_used], ensemble.numbering.partition[is_used]
        table = {
            "cluster": home[edges],
            "partition": ensemble.partition_names.to_flat_index()[partition],
            "label": pd.Series([label for at in used for label in ensemble.cluster_names[at]], dtype=object),
            "size": atoms.cluster_count[edges].astype(np.int64),
            "purity": (shared / atoms.cluster_size)[edges],
            "coverage": (shared / totals(self.solution.labels, atoms.mass)[home])[edges],
        }
        return pd.DataFrame(table).sort_values(
            ["cluster", "coverage"], ascending=[True, False], ignore_index=True
        )

    @cached_property
    def overlap(self) -> sparse.csr_array:
        """The mass that each consensus cluster (row) shares with each hyperedge (column)."""
        return self.ensemble.overlap(self.labels)

    def score(self, measure: MeasureLike) -> float:
        """The mean of a measure over the members, each by its weight and the samples that it labels."""
        if (measure := as_measure(measure)).reads == "labels":
            return mean_against(measure, self.labels, self.ensemble.atoms)
        return float(member_mean(measure, self._sums, self.ensemble.atoms))

    def predict(self, labels: Any) -> Ints:
        """Assign new label rows, of shape (n_new, n_partitions), to the consensus clusters.

        Columns of a data frame are matched by name. Missing and unseen labels cast no vote, and a
        row with nothing else gets -1. A row that the ensemble holds gets the label that it has there.
        """
        return predict(self.ensemble, self.solution.labels, labels)

    def to_frame(self) -> pd.DataFrame:
        """The label and confidence of each sample, by name."""
        return pd.DataFrame(
            {"label": self.labels, "confidence": self.confidence}, index=self.ensemble.sample_names
        )

    @cached_property
    def _found(self) -> Choice:
        # A fixed seed, so that the levels depend on nothing but the result.
        with threads(None):
            return self.choice or choose_for(self.ensemble.without_weightless(), np.random.default_rng(0))

    def _outline(self) -> dict[str, float]:
        size = np.bincount(self.solution.labels, self.ensemble.atoms.count).astype(np.int64)
        support = np.average(self._support, weights=size)
        return {"support": support, "anmi": self.anmi, "smallest": size.min(), "largest": size.max()}

    @cached_property
    def _overlap(self) -> sparse.csr_array:
        atoms = self.ensemble.atoms
        return atoms.incidence.count(self.solution.labels, atoms.mass)

    @cached_property
    def _support(self) -> Floats:
        atoms = self.ensemble.atoms
        return Cells(atoms, self._overlap, totals(self.solution.labels, atoms.mass)).support()

    @cached_property
    def _sums(self) -> Sums:
        return sums_against(self._overlap, self.ensemble.atoms)

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Each input cluster splits its vote by precision times recall, which is fair to small clusters."""
        if self.solution.votes is not None:
            return self.solution.votes
        atoms = self.ensemble.atoms
        fit = sparse.diags_array(1 / totals(self.solution.labels, atoms.mass)) @ self._overlap.power(2)
        return sparse.csr_array(fit @ sparse.diags_array(ratio(atoms.cluster_weight, fit.sum(axis=0))))

    def __repr__(self) -> str:
        how = "/".join(filter(None, [self.method, self.partitioner]))
        sizes = f"{self.ensemble.n_samples:,} samples, {self.n_clusters:,} clusters"
        return f"ConsensusResult({sizes}, {how}, ANMI {self.anmi:.3f})"
