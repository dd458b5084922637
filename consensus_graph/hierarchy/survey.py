"""What the default method learns about an ensemble before it cuts anything."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints, by_group, crossed, ratio, weighted_quantile
from .constants import SLACK
from .drawn import Drawn
from .extension import Extension
from .likelihood import classifier, polished
from .members import compare_members, unrelated
from .overlap import Overlap
from .pooling import noise_within, pool, similar_atoms
from .subset import Subset, fineness, subset_of


@dataclass(frozen=True, eq=False)
class Survey:
    """`atoms` is the ensemble of the related members, or of all if none are related.

    `pooled` and the finer `groups` label the subset, and `noise` is the disagreement within a pooled group.
    """

    atoms: Atoms
    has_structure: bool
    subset: Subset
    drawn: Drawn
    reliability: Floats
    groups: Ints
    pooled: Ints
    noise: float

    @classmethod
    def of(cls, atoms: Atoms, rng: np.random.Generator, *, is_screened: bool = False) -> Survey:
        subset = subset_of(atoms, rng)
        # Members are compared sample by sample, whatever the samples weigh.
        count = atoms.count[subset.rows]
        counted = subset.atoms.with_mass(count * subset.factor) if atoms.is_weighted else subset.atoms
        inflation = np.average(1 + count * (subset.factor - 1), weights=counted.mass)
        comparison = compare_members(counted, inflation, rng)
        is_kept = ~unrelated(counted, comparison) | is_screened
        if is_kept.any() and not is_kept.all():
            return cls.of(atoms.of_members(is_kept), rng, is_screened=True)

        drawn = Drawn.find(atoms, comparison.alike)
        reliability = comparison.reliability
        leaves = similar_atoms(subset, rng)
        pooled = pool(subset, leaves)
        noise = noise_within(subset, pooled)
        pooled = polished(subset.atoms, pooled, subset.component, noise, np.zeros(len(pooled), bool))
        # Where nearly all leaves pool, they differ by noise alone, and would only clutter the levels.
        groups = pooled if pooled.max() < 2 * SLACK * leaves.max() else crossed(leaves, pooled)
        return cls(atoms, bool(is_kept.any()), subset, drawn, reliability, groups, pooled, noise)

    @cached_property
    def drawn_group(self) -> Ints:
        """For each atom of the subset, the drawn group that it is in, or -1."""
        return self.drawn.group_of(self.subset.atoms.incidence, _weight_if_incomplete(self.subset.atoms))

    @cached_property
    def binding(self) -> Floats:
        """Reliability over size, so that a small hyperedge that all members respect binds the most."""
        return ratio(self.atoms.hyperedge_weight * self.reliability, self.subset.atoms.hyperedge_mass)

    @property
    def say(self) -> Floats:
        """How far each hyperedge sets the scale of modularity.

        A drawn group is a cluster at any scale, so one that joins far fewer pairs than usual has little.
        """
        atoms, is_drawing = self.atoms, self.drawn.is_drawing
        pairs = atoms.hyperedge_count * (atoms.hyperedge_count - 1)
        usual = weighted_quantile(pairs, 0.5, atoms.hyperedge_mass * atoms.hyperedge_weight * ~is_drawing)
        return np.where(is_drawing, ratio(pairs, SLACK * usual, 1).clip(1e-9, 1), 1)

    @cached_property
    def link_weight(self) -> Floats:
        """The same, led by the finest members, whose hyperedges follow the shape of a class."""
        return self.binding * fineness(self.atoms)

    @cached_property
    def pooled_overlap(self) -> Overlap:
        return Overlap.count(self.subset.atoms, self.pooled)

    def denoised(self, overlap: Overlap, groups: Ints) -> Overlap:
        """The overlap of some groups of the subset, less the labels that noise puts there."""
        return overlap.beyond_chance(self.noise / np.bincount(groups, self.subset.observed))

    @property
    def denoised_pools(self) -> Overlap:
        """All disagreement within a pooled group is noise, even where cleaner groups keep the mean low."""
        overlap = self.pooled_overlap
        noise_per_sample = self.noise / np.bincount(self.pooled, self.subset.observed)
        return overlap.beyond_chance(noise_per_sample, np.maximum(overlap.disagreement - self.noise, 0))

    def settled(self, labels: Ints) -> Ints:
        """The subset's labels once its atoms, other than those of drawn groups, are where they fit best."""
        return polished(self.subset.atoms, labels, self.subset.component, self.noise, self.drawn_group >= 0)

    def extended(self, labels: Ints) -> Ints:
        """Labels for all atoms, from those of the subset."""
        if self.subset.atoms is self.atoms:
            return labels
        extended = self.extension(labels).labels(self.atoms.incidence, self.atoms.component)
        extended[self.subset.rows] = labels
        return extended

    def extension(self, labels: Ints) -> Extension:
        """The rule that carries the subset's labels to other rows."""
        subset = self.subset
        low, high = np.full(self.drawn.n_groups + 1, len(labels)), np.full(self.drawn.n_groups + 1, -1)
        np.minimum.at(low, self.drawn_group, labels)
        np.maximum.at(high, self.drawn_group, labels)
        return Extension(
            *classifier(subset.atoms, labels, self.noise),
            component_of_label=by_group(labels, subset.component),
            label_of_component=by_group(subset.component, labels),
            drawn=self.drawn,
            label_of_drawn=np.append(np.where(low == high, low, -1)[:-1], -1),
            hyperedge_weight=_weight_if_incomplete(self.atoms),
        )

    def on(self, rows: Ints, mass: Floats, count: Ints) -> Survey:
        """The same survey with the given atoms as its subset."""
        subset = Subset(
            self.atoms.take(rows, mass), rows, np.ones(len(rows)), count, self.atoms.component[rows]
        )
        groups = self.extended(self.groups)[rows]
        return replace(self, subset=subset, groups=groups, pooled=by_group(self.groups, self.pooled)[groups])


def _weight_if_incomplete(atoms: Atoms) -> Floats | None:
    return None if atoms.is_complete else atoms.hyperedge_weight
