"""What the default method learns about an ensemble before it cuts anything."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, by_group, crossed, ratio
from .cells import Cells
from .constants import SLACK
from .core import Core, core_of, fineness
from .drawn import Drawn
from .extension import Extension
from .kinds import noise_within, pooled, similar_atoms
from .likelihood import classifier, polished
from .members import compare_members, unrelated


@dataclass(frozen=True, eq=False)
class Survey:
    """`atoms` is the ensemble of the related members, or of all if none are related.

    `kinds` and the finer `groups` label the core, and `noise` is the disagreement within a kind.
    """

    atoms: Atoms
    has_structure: bool
    core: Core
    drawn: Drawn
    reliability: Floats
    groups: Ints
    kinds: Ints
    noise: float

    @classmethod
    def of(cls, atoms: Atoms, rng: np.random.Generator, *, is_screened: bool = False) -> Survey:
        core = core_of(atoms, rng)
        # Members are compared sample by sample, whatever the samples weigh.
        count = atoms.count[core.rows]
        counted = core.atoms.with_mass(count * core.factor) if atoms.is_weighted else core.atoms
        inflation = np.average(1 + count * (core.factor - 1), weights=counted.mass)
        comparison = compare_members(counted, inflation, rng)
        is_kept = ~unrelated(counted, comparison) | is_screened
        if is_kept.any() and not is_kept.all():
            return cls.of(atoms.of_members(is_kept), rng, is_screened=True)

        drawn = Drawn.find(atoms, comparison.alike)
        reliability = comparison.reliability
        leaves = similar_atoms(core, rng)
        kinds = pooled(core, leaves)
        noise = noise_within(core, kinds)
        kinds = polished(core.atoms, kinds, core.piece, noise, np.zeros(len(kinds), bool))
        # Where nearly all leaves pool, they differ by noise alone, and would only clutter the levels.
        groups = kinds if kinds.max() < 2 * SLACK * leaves.max() else crossed(leaves, kinds)
        return cls(atoms, bool(is_kept.any()), core, drawn, reliability, groups, kinds, noise)

    @cached_property
    def drawn_group(self) -> Ints:
        """For each atom of the core, the drawn group that it is in, or -1."""
        return self.drawn.group_of(self.core.atoms.incidence, _voices(self.core.atoms))

    @cached_property
    def cluster_weight(self) -> Floats:
        """Reliability over size, so that a small cluster that all members respect binds the most."""
        return ratio(self.atoms.cluster_weight * self.reliability, self.core.atoms.cluster_size)

    @cached_property
    def link_weight(self) -> Floats:
        """The same, led by the finest members, whose clusters follow the shape of a class."""
        return self.cluster_weight * fineness(self.atoms)

    @cached_property
    def kind_cells(self) -> Cells:
        return Cells.count(self.core.atoms, self.kinds)

    def without_strays(self, cells: Cells, groups: Ints) -> Cells:
        """The cells of some groups of the core, less the labels that stray at random."""
        return cells.beyond_chance(self.noise / np.bincount(groups, self.core.observed))

    def settled(self, labels: Ints) -> Ints:
        """The core's labels once its atoms, other than those of drawn groups, are where they fit best."""
        return polished(self.core.atoms, labels, self.core.piece, self.noise, self.drawn_group >= 0)

    def extended(self, labels: Ints) -> Ints:
        """Labels for all atoms, from those of the core."""
        if self.core.atoms is self.atoms:
            return labels
        extended = self.extension(labels).labels(self.atoms.incidence, self.atoms.piece)
        extended[self.core.rows] = labels
        return extended

    def extension(self, labels: Ints) -> Extension:
        """The rule that carries the core's labels to other rows."""
        core = self.core
        low, high = np.full(self.drawn.n_groups + 1, len(labels)), np.full(self.drawn.n_groups + 1, -1)
        np.minimum.at(low, self.drawn_group, labels)
        np.maximum.at(high, self.drawn_group, labels)
        return Extension(
            *classifier(core.atoms, labels, self.noise),
            piece_of_label=by_group(labels, core.piece),
            label_of_piece=by_group(core.piece, labels),
            drawn=self.drawn,
            label_of_drawn=np.append(np.where(low == high, low, -1)[:-1], -1),
            voices=_voices(self.atoms),
        )

    def on(self, rows: Ints, mass: Floats, count: Ints) -> Survey:
        """The same survey with the given atoms as its core."""
        core = Core(self.atoms.take(rows, mass), rows, np.ones(len(rows)), count, self.atoms.piece[rows])
        groups = self.extended(self.groups)[rows]
        return replace(self, core=core, groups=groups, kinds=by_group(self.groups, self.kinds)[groups])


def _voices(atoms: Atoms) -> Floats | None:
    return None if atoms.is_complete else atoms.cluster_weight
