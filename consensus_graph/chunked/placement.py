"""Give each row of the table an atom of the subset whose labels it shares."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..hierarchy.extension import Extension
from ..hierarchy.survey import Survey
from ..hypergraph import Incidence, indicator
from ..methods.confidence import Ballots
from ..support.arrays import Floats, Ints, frozen, spread
from .lookup import Lookup
from .subset import WeightedSubset
from .vocabulary import Block, Vocabulary

RECORD = np.dtype([("label", np.int64), ("confidence", np.float64)])


class Placed(NamedTuple):
    """Each row's `atom`, or -1 if it has no label. `undrawn` lists the rows that the subset lacks."""

    atom: Ints
    undrawn: Ints
    rows: Incidence
    group: Ints


@dataclass(frozen=True, eq=False)
class _Steady(Incidence):
    """The loops of `best` round differently, so the subset chooses between them, and not each block."""

    typical: Ints

    @property
    def typical_columns(self) -> Ints:
        return self.typical


class _Related(NamedTuple):
    """The members that the survey kept: their `columns`, and how their hyperedges' numbers `shift`."""

    columns: Ints
    shift: Ints
    n_hyperedges: int
    typical: Ints

    @classmethod
    def of(cls, subset: WeightedSubset, survey: Survey) -> _Related:
        member = subset.ensemble.atoms.of_partition
        if survey.atoms is not subset.ensemble.atoms:
            member = survey.atoms.of_partition[member]
        members, columns = np.unique(member, return_index=True)
        columns = columns[members >= 0]
        shift = survey.atoms.offsets[:-1] - subset.vocabulary.offsets[columns]
        typical = survey.atoms.incidence.typical_columns.copy()
        return cls(columns, shift.astype(np.int32), survey.atoms.n_hyperedges, typical)

    def rows(self, table: Ints, rows: Incidence) -> Incidence:
        """Their part of some rows, which are given in both forms."""
        if len(self.columns) < table.shape[1]:
            own = table[:, self.columns]
            own = frozen(np.where(own >= 0, own + self.shift, -1), np.int32)
            rows = Incidence.from_table(own, self.n_hyperedges)
        return _Steady(rows.rows, rows.n_columns, self.typical)


@dataclass(frozen=True, eq=False)
class Placement:
    """A row that the subset holds is its own atom. Any other falls into a group, which has a `stand_in`.

    A group is the part of a cluster that lies in one component, or if there are `leaves`, in one leaf of the
    hierarchy. `groups` holds ``label * width + part`` in rising order, and `fallback` each cluster's
    heaviest group, for a row in a part that the subset does not show there.
    """

    vocabulary: Vocabulary
    lookup: Lookup
    related: _Related
    components: sparse.csr_array
    clusters: Extension
    leaves: Extension | None
    width: int
    groups: Ints
    stand_in: Ints
    fallback: Ints

    @classmethod
    def of(cls, subset: WeightedSubset, survey: Survey, labels: Ints, *, by_leaf: bool) -> Placement:
        """From the labels of the subset's atoms, which are the subset of the survey."""
        drawn, part = survey.subset, survey.groups if by_leaf else survey.subset.component
        width, heaviest = int(part.max()) + 1, np.argsort(-drawn.atoms.mass, kind="stable")
        key = labels.astype(np.int64) * width + part
        groups, first = np.unique(key[heaviest], return_index=True)
        fallback = np.searchsorted(groups, key[heaviest[np.unique(labels[heaviest], return_index=True)[1]]])
        component = np.zeros(survey.atoms.n_hyperedges + 1, np.int64)
        component[survey.atoms.table] = survey.atoms.component[:, None]
        return cls(
            *(subset.vocabulary, subset.lookup, _Related.of(subset, survey), indicator(component[:-1])),
            clusters=survey.extension(labels),
            leaves=survey.extension(survey.groups) if by_leaf else None,
            width=width,
            groups=groups,
            stand_in=heaviest[first],
            fallback=fallback,
        )

    def place(self, block: Block) -> Placed:
        atom, n_hyperedges = self.lookup.find(block), len(self.vocabulary.size)
        undrawn = np.flatnonzero(atom < 0)
        table = block.table(undrawn)
        rows = Incidence.from_table(table, n_hyperedges)
        if not (has_label := rows.row_lengths > 0).all():
            undrawn, table = undrawn[has_label], frozen(table[has_label])
            rows = Incidence.from_table(table, n_hyperedges)
        if not len(undrawn):
            return Placed(atom, undrawn, rows, undrawn)
        group = self._groups(self.related.rows(table, rows))
        atom[undrawn] = self.stand_in[group]
        return Placed(atom, undrawn, rows, group)

    def count(self, block: Any, start: int) -> tuple[sparse.csr_array, Ints]:
        """The undrawn rows of a block: how many each group shares with each hyperedge, and its size."""
        _, undrawn, rows, group = self.place(self.vocabulary.read(block))
        n_groups = len(self.groups)
        return rows.count(group, np.ones(len(undrawn)), n_groups), np.bincount(group, minlength=n_groups)

    def _groups(self, rows: Incidence) -> Ints:
        component = (
            rows.best(self.components)[0] if self.components.shape[0] > 1 else np.zeros(rows.n_rows, np.int64)
        )
        label = self.clusters.labels(rows, component)
        if len(self.groups) == len(self.fallback):
            return label
        key = label * self.width + (component if self.leaves is None else self.leaves.labels(rows, component))
        group = np.searchsorted(self.groups, key).clip(max=len(self.groups) - 1)
        return np.where(self.groups[group] == key, group, self.fallback[label])


@dataclass(frozen=True, eq=False)
class Labeller:
    """Turns blocks into records. `labels`, `confidence` and `unity` are those of the subset's atoms."""

    placement: Placement
    labels: Ints
    confidence: Floats
    unity: Floats | float
    ballots: Ballots

    def __call__(self, block: Any) -> np.ndarray:
        return self.records(self.placement.vocabulary.read(block))

    def records(self, block: Block) -> np.ndarray:
        """The label and confidence of rows that the vocabulary has numbered."""
        atom, undrawn, rows, _ = self.placement.place(block)
        labels, confidence = spread(self.labels, atom, -1), spread(self.confidence, atom, 0)
        if len(undrawn):
            unity = self.unity[atom[undrawn]] if isinstance(self.unity, np.ndarray) else self.unity
            confidence[undrawn] = self.ballots.confidence(rows, labels[undrawn], unity)
        records = np.empty(len(atom), RECORD)
        records["label"], records["confidence"] = labels, confidence
        return records
