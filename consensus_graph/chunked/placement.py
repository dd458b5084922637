"""Give each row of the table an atom of the summary whose labels it shares."""

from __future__ import annotations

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
from .summary import Summary
from .vocabulary import Block, Vocabulary

RECORD = np.dtype([("label", np.int64), ("confidence", np.float64)])


class Placed(NamedTuple):
    """Each row's `atom`, or -1 if it has no label. The `strangers` are those that the summary lacks."""

    atom: Ints
    strangers: Ints
    rows: Incidence
    cell: Ints


@dataclass(frozen=True, eq=False)
class _Steady(Incidence):
    """The loops of `best` round differently, so the summary chooses between them, and not each block."""

    typical: Ints

    @property
    def typical_columns(self) -> Ints:
        return self.typical


class _Related(NamedTuple):
    """The members that the survey kept: their `columns`, and how their clusters' numbers `shift`."""

    columns: Ints
    shift: Ints
    n_clusters: int
    typical: Ints

    @classmethod
    def of(cls, summary: Summary, survey: Survey) -> _Related:
        member = summary.ensemble.atoms.of_partition
        if survey.atoms is not summary.ensemble.atoms:
            member = survey.atoms.of_partition[member]
        members, columns = np.unique(member, return_index=True)
        columns = columns[members >= 0]
        shift = survey.atoms.offsets[:-1] - summary.vocabulary.offsets[columns]
        typical = survey.atoms.incidence.typical_columns.copy()
        return cls(columns, shift.astype(np.int32), survey.atoms.n_hyperedges, typical)

    def rows(self, table: Ints, rows: Incidence) -> Incidence:
        """Their part of some rows, which are given in both forms."""
        if len(self.columns) < table.shape[1]:
            own = table[:, self.columns]
            own = frozen(np.where(own >= 0, own + self.shift, -1), np.int32)
            rows = Incidence.from_table(own, self.n_clusters)
        return _Steady(rows.rows, rows.n_columns, self.typical)


@dataclass(frozen=True, eq=False)
class Placement:
    """A row that the summary holds is its own atom. Any other falls into a *cell*, which has a `stand_in`.

    A cell is the part of a cluster that lies in one component, or if there are `groups`, in one leaf of the
    hierarchy. `cells` holds ``label * width + part`` in rising order, and `fallback` each cluster's
    heaviest cell, for a row in a part that the summary does not show there.
    """

    vocabulary: Vocabulary
    lookup: Lookup
    related: _Related
    components: sparse.csr_array
    clusters: Extension
    groups: Extension | None
    width: int
    cells: Ints
    stand_in: Ints
    fallback: Ints

    @classmethod
    def of(cls, summary: Summary, survey: Survey, labels: Ints, *, by_leaf: bool) -> Placement:
        """From the labels of the summary's atoms, which are the subset of the survey."""
        subset, part = survey.subset, survey.groups if by_leaf else survey.subset.component
        width, heaviest = int(part.max()) + 1, np.argsort(-subset.atoms.mass, kind="stable")
        key = labels.astype(np.int64) * width + part
        cells, first = np.unique(key[heaviest], return_index=True)
        fallback = np.searchsorted(cells, key[heaviest[np.unique(labels[heaviest], return_index=True)[1]]])
        component = np.zeros(survey.atoms.n_hyperedges + 1, np.int64)
        component[survey.atoms.table] = survey.atoms.component[:, None]
        return cls(
            *(summary.vocabulary, summary.lookup, _Related.of(summary, survey), indicator(component[:-1])),
            clusters=survey.extension(labels),
            groups=survey.extension(survey.groups) if by_leaf else None,
            width=width,
            cells=cells,
            stand_in=heaviest[first],
            fallback=fallback,
        )

    def place(self, block: Block) -> Placed:
        atom, n_clusters = self.lookup.find(block), len(self.vocabulary.size)
        strangers = np.flatnonzero(atom < 0)
        table = block.table(strangers)
        rows = Incidence.from_table(table, n_clusters)
        if not (has_label := rows.row_lengths > 0).all():
            strangers, table = strangers[has_label], frozen(table[has_label])
            rows = Incidence.from_table(table, n_clusters)
        if not len(strangers):
            return Placed(atom, strangers, rows, strangers)
        cell = self._cells(self.related.rows(table, rows))
        atom[strangers] = self.stand_in[cell]
        return Placed(atom, strangers, rows, cell)

    def count(self, block: Any, start: int) -> tuple[sparse.csr_array, Ints]:
        """The strangers of a block: how many each cell shares with each hyperedge, and how many it has."""
        _, strangers, rows, cell = self.place(self.vocabulary.read(block))
        n_cells = len(self.cells)
        return rows.count(cell, np.ones(len(strangers)), n_cells), np.bincount(cell, minlength=n_cells)

    def _cells(self, rows: Incidence) -> Ints:
        component = (
            rows.best(self.components)[0] if self.components.shape[0] > 1 else np.zeros(rows.n_rows, np.int64)
        )
        label = self.clusters.labels(rows, component)
        if len(self.cells) == len(self.fallback):
            return label
        key = label * self.width + (component if self.groups is None else self.groups.labels(rows, component))
        cell = np.searchsorted(self.cells, key).clip(max=len(self.cells) - 1)
        return np.where(self.cells[cell] == key, cell, self.fallback[label])


@dataclass(frozen=True, eq=False)
class Labeller:
    """Turns blocks into records. `labels`, `confidence` and `unity` are those of the summary's atoms."""

    placement: Placement
    labels: Ints
    confidence: Floats
    unity: Floats | float
    ballots: Ballots

    def __call__(self, block: Any) -> np.ndarray:
        return self.records(self.placement.vocabulary.read(block))

    def records(self, block: Block) -> np.ndarray:
        """The label and confidence of rows that the vocabulary has numbered."""
        atom, strangers, rows, _ = self.placement.place(block)
        labels, confidence = spread(self.labels, atom, -1), spread(self.confidence, atom, 0)
        if len(strangers):
            unity = self.unity[atom[strangers]] if isinstance(self.unity, np.ndarray) else self.unity
            confidence[strangers] = self.ballots.confidence(rows, labels[strangers], unity)
        records = np.empty(len(atom), RECORD)
        records["label"], records["confidence"] = labels, confidence
        return records
