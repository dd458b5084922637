"""What follows from the counts of a consensus, whether its samples are in memory or in chunks."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from ..hierarchy import alternatives
from ..hierarchy.overlap import Overlap
from ..hypergraph import Atoms, strongest_group
from ..metrics.ensembles import member_mean
from ..metrics.formulas import MeasureLike, as_measure
from ..metrics.sums import Sums, sums_against
from ..partitioners import Coarsening
from ..support.arrays import Floats, Ints, ratio

if TYPE_CHECKING:
    from .result import ConsensusResult

MAX_LEVELS = 7


class Findings(ABC):
    """The part of a result that needs no value by sample. A subclass supplies the counts."""

    @abstractmethod
    def cut(self, n_clusters: int, *, warn: bool = True) -> Findings:
        """The level with `n_clusters`, as a result."""

    @cached_property
    def n_clusters(self) -> int:
        """The number of clusters that were found."""
        return int(self._fitted.solution.labels.max()) + 1

    @property
    def method(self) -> str:
        """The name of the method."""
        return self._fitted.settings.name

    @property
    def partitioner(self) -> str | None:
        """The name of the backend, if the method uses one."""
        backend = self._fitted.settings.backend
        return None if backend is None else backend.name

    @property
    def coarsening(self) -> Coarsening | None:
        """How the graph was shrunk before it was cut, if it was."""
        return self._fitted.solution.coarsening

    @property
    def converged(self) -> bool | None:
        """Whether the iteration settled before its budget ran out; None if nothing was iterated."""
        return self._fitted.solution.converged

    @cached_property
    def k_scores(self) -> pd.Series | None:
        """If the number of clusters was chosen, the score of each that was considered."""
        choice, considered = self._fitted.choice, self._fitted.considered
        return None if choice is None or considered is None else choice.scores(considered or None)

    @cached_property
    def levels(self) -> pd.DataFrame:
        """The numbers of clusters worth a `cut`, best first. The first row is this result.

        `support` is the mean of the clusters' support over the samples, and `smallest` and `largest`
        are cluster sizes.
        """
        counts = list(islice(alternatives(self._fitted.hierarchy, self.n_clusters), MAX_LEVELS))
        rows = [self.cut(count, warn=False)._outline() for count in counts]
        return pd.DataFrame(rows, pd.Index(counts, name="n_clusters"))

    @cached_property
    def anmi(self) -> float:
        """The average normalised mutual information with the members."""
        return self.score("nmi")

    def score(self, measure: MeasureLike) -> float:
        """The mean of a measure over the members, each by its weight and the samples that it labels.

        Parameters
        ----------
        measure : name, `metrics.Measure` or function of two label arrays
            What compares the labels with each member.

        Returns
        -------
        float
        """
        return float(member_mean(as_measure(measure), self._sums, self._atoms))

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's size, support, cohesion and mean confidence.

        `support` is how far the members draw the cluster: its mean Jaccard similarity with each
        member's closest one. `cohesion` is how often the members join its pairs.
        """
        atoms = self._atoms
        own = self._self_overlap @ atoms.hyperedge_weight
        joined = self._overlap.power(2) @ atoms.hyperedge_weight - own
        seen = atoms.by_member(self._overlap).power(2) @ atoms.member_weight - own
        cohesion = ratio(joined, np.where(seen > 1e-12 * own, seen, 0), 1)
        columns = {
            "size": self._size,
            "cohesion": cohesion.clip(0, 1),
            "confidence": self._total_confidence / self._size,
            "support": self._support,
        }
        return pd.DataFrame(columns).rename_axis("cluster")

    @cached_property
    def composition(self) -> pd.DataFrame:
        """One row per hyperedge, under the cluster that holds most of it.

        `purity` is the share of the hyperedge that lies there, and `coverage` the share of the cluster
        that it makes up.
        """
        ensemble, (columns, sizes) = self._fitted.ensemble, self._hyperedges
        home = strongest_group(self._overlap)
        shared = self._overlap.sorted_indices()[home, np.arange(len(home))]
        used, is_used = np.flatnonzero(ensemble.partition_weight), columns >= 0
        edges = columns[is_used]
        table = {
            "cluster": home[edges],
            "partition": ensemble.partition_names.to_flat_index()[ensemble.numbering.partition[is_used]],
            "label": pd.Series([label for at in used for label in ensemble.cluster_names[at]], dtype=object),
            "size": sizes[is_used].astype(np.int64),
            "purity": (shared / self._overlap.sum(axis=0))[edges],
            "coverage": (shared / self._mass[home])[edges],
        }
        return pd.DataFrame(table).sort_values(
            ["cluster", "coverage"], ascending=[True, False], ignore_index=True
        )

    def _outline(self) -> dict[str, float]:
        support = np.average(self._support, weights=(size := self._size))
        return {
            "support": support,
            "anmi": self.anmi,
            "smallest": int(size.min()),
            "largest": int(size.max()),
        }

    @cached_property
    def _support(self) -> Floats:
        return Overlap(self._atoms, self._overlap, self._mass).support()

    @cached_property
    def _sums(self) -> Sums:
        return sums_against(self._overlap, self._atoms)

    @cached_property
    def _votes(self) -> sparse.csr_array:
        """Each hyperedge splits its vote by precision times recall, which is fair to small clusters."""
        fit = sparse.diags_array(1 / self._mass) @ self._overlap.power(2)
        return sparse.csr_array(
            fit @ sparse.diags_array(ratio(self._atoms.hyperedge_weight, fit.sum(axis=0)))
        )

    def __repr__(self) -> str:
        how = "/".join(filter(None, [self.method, self.partitioner]))
        sizes = f"{self._n_samples:,} samples, {self.n_clusters:,} clusters"
        return f"{type(self).__name__}({sizes}, {how}, ANMI {self.anmi:.3f})"

    @property
    @abstractmethod
    def _fitted(self) -> ConsensusResult:
        """The result on the ensemble that the method saw."""

    @property
    @abstractmethod
    def _atoms(self) -> Atoms:
        """The members and their hyperedges, which are the columns of `_overlap`."""

    @property
    @abstractmethod
    def _n_samples(self) -> int: ...

    @property
    @abstractmethod
    def _overlap(self) -> sparse.csr_array:
        """The mass that each cluster (row) shares with each hyperedge."""

    @property
    @abstractmethod
    def _self_overlap(self) -> sparse.csr_array:
        """The same for the pairs that samples form with themselves."""

    @property
    @abstractmethod
    def _mass(self) -> Floats: ...

    @property
    @abstractmethod
    def _size(self) -> Ints: ...

    @property
    @abstractmethod
    def _total_confidence(self) -> Floats: ...

    @property
    @abstractmethod
    def _hyperedges(self) -> tuple[Ints, Floats]:
        """Each hyperedge's column in `_overlap`, or -1, and its number of samples."""
