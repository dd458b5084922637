"""The passes that count the rows which a subset lacks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..methods.result import ConsensusResult
from ..support.arrays import Ints
from ..support.threads import threads
from .chunks import added
from .placement import Placement
from .subset import WeightedSubset


@dataclass(frozen=True, eq=False)
class Undrawn:
    """The rows that the subset lacks, by the groups of a placement."""

    placement: Placement
    overlap: sparse.csr_array
    size: Ints


@dataclass(frozen=True, eq=False)
class SubsetFit:
    """What a result shares with its cuts: the fit to the subset, and the two counts of the other rows."""

    subset: WeightedSubset
    fitted: ConsensusResult

    @cached_property
    def by_cluster(self) -> Undrawn:
        return self._count(by_leaf=False)

    @cached_property
    def by_leaf(self) -> Undrawn:
        return self._count(by_leaf=True)

    def _count(self, *, by_leaf: bool) -> Undrawn:
        subset, labels = self.subset, self.fitted.solution.labels
        with threads(None):
            survey = self.fitted._found.survey_of(subset.ensemble.atoms, labels)
            placement = Placement.of(subset, survey, labels, by_leaf=by_leaf)
        if subset.is_complete:
            shape = len(placement.groups), subset.atoms.n_hyperedges
            return Undrawn(placement, sparse.csr_array(shape), np.zeros(shape[0], np.int64))
        title = "Counting levels" if by_leaf else "Counting clusters"
        return Undrawn(placement, *subset.chunks.reduce_blocks(placement.count, added, title))
