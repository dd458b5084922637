"""The passes that count the rows which a summary lacks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..methods.result import ConsensusResult
from ..support.arrays import Ints
from ..support.threads import threads
from .chunks import added
from .placement import Placement
from .summary import Summary


@dataclass(frozen=True, eq=False)
class Strangers:
    """The rows that the summary lacks, by the cells of a placement."""

    placement: Placement
    overlap: sparse.csr_array
    size: Ints


@dataclass(frozen=True, eq=False)
class Source:
    """What a result shares with its cuts: the fit to the summary, and the two counts of the other rows."""

    summary: Summary
    fitted: ConsensusResult

    @cached_property
    def by_cluster(self) -> Strangers:
        return self._count(by_leaf=False)

    @cached_property
    def by_leaf(self) -> Strangers:
        return self._count(by_leaf=True)

    def _count(self, *, by_leaf: bool) -> Strangers:
        summary, labels = self.summary, self.fitted.solution.labels
        with threads(None):
            survey = self.fitted._found.survey_of(summary.ensemble.atoms, labels)
            placement = Placement.of(summary, survey, labels, by_leaf=by_leaf)
        if summary.is_complete:
            shape = len(placement.cells), summary.atoms.n_hyperedges
            return Strangers(placement, sparse.csr_array(shape), np.zeros(shape[0], np.int64))
        title = "Counting levels" if by_leaf else "Counting clusters"
        return Strangers(placement, *summary.chunks.reduce_blocks(placement.count, added, title))
