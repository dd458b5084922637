"""The result of `consensus`, and what can be learnt from it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, overload

import numpy as np
import pandas as pd
from scipy import sparse

from .. import metrics
from ..graphs import WeightedGraph, coassociation_graph
from ..graphs.attachment import attached
from ..hierarchy import Choice, Hierarchy, choose_for
from ..hypergraph import Atoms, EnsembleLike, Hypergraph
from ..hypergraph.forms import DaskLike
from ..metrics.formulas import MeasureLike, as_measure
from ..metrics.functions import mean_against
from ..support.arrays import Floats, Ints, ratio, totals
from ..support.checks import check_count
from ..support.lazy import holds_chunks
from ..support.memory import require_dense
from ..support.threads import threads
from .base import Method, Solution
from .confidence import Ballots, unity
from .findings import Findings
from .prediction import predict


@dataclass(frozen=True, eq=False, repr=False)
class ConsensusResult(Findings):
    """A consensus partition. Everything but the labels is computed when it is first asked for.

    Attributes
    ----------
    ensemble : Hypergraph
        The partitions that were combined.
    settings : Method
        The method with all its options.
    method_scores : pandas.Series or None
        If several methods were given, the score of each.
    cut_from : ConsensusResult or None
        The result of which this is a `cut`.
    """

    ensemble: Hypergraph
    settings: Method
    solution: Solution  # by atom
    choice: Choice | None = None  # what the default method found, if it was asked
    # If the number of clusters was chosen, those that were allowed; empty if all were.
    considered: list[int] | None = None
    method_scores: pd.Series | None = None
    cut_from: ConsensusResult | None = None

    @cached_property
    def labels(self) -> Ints:
        """Each sample's cluster, from 0 with the largest first; -1 if no member labels it."""
        return self.ensemble.atoms.to_samples(self.solution.labels)

    @property
    def objective(self) -> float | None:
        """The value of the criterion that the method optimises, if it has one."""
        return self.solution.objective

    def cut(self, n_clusters: int, *, warn: bool = True) -> ConsensusResult:
        """The level with `n_clusters`, as a result. All cuts of one result are nested with it and each other.

        Parameters
        ----------
        n_clusters : int
            At most the number of distinct label rows. `levels` lists good ones.
        warn : bool
            Whether to warn if the level joins groups that no member joins.

        Returns
        -------
        ConsensusResult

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
                f"The ensemble has only {n_atoms:,} distinct label rows, so there is no level with "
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
        """The tree behind `levels` and `cut`.

        :meta private:
        """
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

        If only v of the r members label the sample, it is multiplied by v(r + 1) / (r(v + 1)). If the
        cluster is made of groups that no member joins, it is multiplied by the square of the share of
        the sample's own group. It ranks samples well, but is no probability of being right.
        """
        atoms, labels = self.ensemble.atoms, self.solution.labels
        membership = self.solution.membership
        own = None if membership is None else membership[np.arange(atoms.n_atoms), labels]
        by_atom = Ballots.of(atoms, self._votes).confidence(
            atoms.incidence, labels, unity(atoms, labels), own
        )
        return atoms.to_samples(by_atom, fill=0)

    @cached_property
    def membership(self) -> Floats:
        """The (n_samples, n_clusters) degrees of membership. A row sums to 1, and is largest at its label.

        They are the method's own if it has any, and otherwise the shares of the members' votes.
        Where a method overrules the votes, its label is lifted to a tie. The row of a sample without any
        label is zero.
        """
        atoms, shares = self.ensemble.atoms, self.solution.membership
        require = "The membership matrix", "Use labels and confidence, which need no such matrix."
        require_dense(max(self.ensemble.n_samples, atoms.n_hyperedges), self.n_clusters, *require, copies=3)
        shares = atoms.incidence.dot(self._votes.T.toarray()) if shares is None else shares.copy()
        # A method may overrule the votes, for the sake of balance or of a small cluster.
        rows = np.flatnonzero(shares.argmax(axis=1) != self.solution.labels)
        shares[rows, self.solution.labels[rows]] = shares[rows].max(axis=1) * (1 + 1e-12)
        return atoms.to_samples(ratio(shares, shares.sum(axis=1, keepdims=True)), fill=0)

    @cached_property
    def agreement(self) -> pd.Series:
        """The NMI with each member, on the samples that it labels."""
        ensemble = self.ensemble
        if not ensemble.partition_weight.all():
            return metrics.against(self.labels, ensemble).rename("agreement")
        values = as_measure("nmi")(self._sums)[ensemble.atoms.of_partition]
        return pd.Series(values, index=ensemble.partition_names, name="agreement")

    @cached_property
    def overlap(self) -> sparse.csr_array:
        """The mass that each consensus cluster (row) shares with each hyperedge (column)."""
        return self.ensemble.overlap(self.labels)

    def score(self, measure: MeasureLike) -> float:
        if (measure := as_measure(measure)).reads == "labels":
            return mean_against(measure, self.labels, self.ensemble.atoms)
        return super().score(measure)

    @overload
    def predict(self, labels: DaskLike) -> Any: ...
    @overload
    def predict(self, labels: EnsembleLike | Mapping[Any, Hashable]) -> Ints: ...
    def predict(self, labels: EnsembleLike | Mapping[Any, Hashable] | DaskLike) -> Ints:
        """Assign new label rows to the clusters.

        Missing and unseen labels cast no vote, and a row with nothing else gets -1. A row that the
        ensemble holds gets the label that it has there.

        Parameters
        ----------
        labels : array, data frame or dict, of shape (n_new, n_partitions)
            Columns of a data frame or dict are matched by name.

        Returns
        -------
        (n_new,) ndarray
            It is lazy for a Dask array or data frame.
        """
        assign = partial(predict, self.ensemble, self.solution.labels)
        if holds_chunks(labels):
            from ..chunked.collections import predict_lazily

            return predict_lazily(assign, labels)
        return assign(labels)

    def to_frame(self) -> pd.DataFrame:
        """The answer as a table.

        Returns
        -------
        pandas.DataFrame
            The columns `label` and `confidence`, indexed by the samples' names.
        """
        return pd.DataFrame(
            {"label": self.labels, "confidence": self.confidence}, index=self.ensemble.sample_names
        )

    @cached_property
    def _found(self) -> Choice:
        # A fixed seed, so that the levels depend on nothing but the result.
        with threads(None):
            return self.choice or choose_for(self.ensemble.without_weightless(), np.random.default_rng(0))

    @property
    def _fitted(self) -> ConsensusResult:
        return self

    @property
    def _atoms(self) -> Atoms:
        return self.ensemble.atoms

    @property
    def _n_samples(self) -> int:
        return self.ensemble.n_samples

    @cached_property
    def _overlap(self) -> sparse.csr_array:
        return self._atoms.incidence.count(self.solution.labels, self._atoms.mass)

    @property
    def _self_overlap(self) -> sparse.csr_array:
        return self._atoms.incidence.count(self.solution.labels, self._atoms.square_mass)

    @cached_property
    def _mass(self) -> Floats:
        return totals(self.solution.labels, self._atoms.mass)

    @cached_property
    def _size(self) -> Ints:
        return np.bincount(self.solution.labels, self._atoms.count).astype(np.int64)

    @property
    def _total_confidence(self) -> Floats:
        return totals(self.labels, self.confidence)

    @property
    def _hyperedges(self) -> tuple[Ints, Floats]:
        merged = self.ensemble.numbering.merged
        return merged, self._atoms.hyperedge_count[merged]

    @cached_property
    def _votes(self) -> sparse.csr_array:
        return super()._votes if self.solution.votes is None else self.solution.votes
