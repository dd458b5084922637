"""Find the kinds of sample that an ensemble shows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import entr

from ...graphs.coarsening import coreset, similar_groups
from ...graphs.factored import atom_graph
from ...hypergraph import Atoms
from ...partitioners import Spectral
from ...support.arrays import Floats, Ints, ratio, renumber
from ..likelihood import classifier, polished
from .posterior import Posterior
from .structure import Structure, structure_of

# The model's tables are dense. Past this size it is fitted to fewer members, or not at all.
_MAX_CELLS = 2e6
_MAX_COMPONENTS = 600
_LEAST_MEMBERS = 20
# In nats per sample.
_CLEAR_GAIN = 0.3


def typical_k(atoms: Atoms) -> int:
    """The median member's number of clusters, not counting single samples."""
    counts = atoms.member_sums((atoms.cluster_count > 1).astype(float))
    order = np.argsort(counts)
    return max(
        1, int(counts[order[np.searchsorted(np.cumsum(atoms.member_weight[order]), atoms.n_members / 2)]])
    )


def fine_groups(atoms: Atoms, n_groups: int, rng: np.random.Generator) -> Ints:
    """At most about `n_groups` groups of similar atoms."""
    if atoms.n_atoms <= n_groups:
        return np.arange(atoms.n_atoms)
    weight = ratio(atoms.cluster_weight, np.sqrt(atoms.cluster_size))
    return similar_groups(atom_graph(atoms, weight), n_groups, rng)


def find_kinds(
    atoms: Atoms, pieces: Ints, n_wanted: int | None, rng: np.random.Generator
) -> Structure | None:
    """The components of the best mixture found; None if the model would be too large."""
    n_cut = n_wanted or max(12, typical_k(atoms) + 4)
    structure = None
    while (sample := _Sample.draw(atoms, n_cut, rng)) is not None:
        best = _best_posterior(sample.atoms, n_cut, n_wanted or 0, rng)
        structure = structure_of(
            atoms, within(pieces, sample.extend(atoms, best.responsibility.argmax(axis=1)))
        )
        # Classes that use up most of the components on offer may be hiding more.
        if n_wanted or not structure.are_classes or best.n_components < 0.6 * _n_groups(n_cut):
            break
        n_cut = max(2 * n_cut, 3 * best.n_components // 2)
    return structure


def within(pieces: Ints, groups: Ints) -> Ints:
    """Split the groups where they span pieces of the hypergraph that no cluster connects."""
    return groups if pieces.max() == 0 else pd.factorize(groups * (pieces.max() + 1) + pieces)[0]


def _n_groups(n_cut: int) -> int:
    return max(48, 5 * n_cut // 2)


def _best_posterior(atoms: Atoms, n_cut: int, n_wanted: int, rng: np.random.Generator) -> Posterior:
    """The spectral cut finds faint classes, and many small groups find rare ones."""
    graph = atom_graph(atoms, atoms.cluster_weight)
    starts = Spectral(n_init=2).cut(graph, n_cut, rng).labels, fine_groups(atoms, _n_groups(n_cut), rng)
    broad, narrow = (Posterior.from_labels(atoms, renumber(labels)).settled(n_wanted) for labels in starts)
    # Giving up classes that the user asked for takes more than a slightly better fit.
    gives_up = n_wanted and _effective_count(narrow) < _effective_count(broad) - 0.5
    margin = _CLEAR_GAIN * atoms.mass.sum() if gives_up else 0
    return narrow if narrow.evidence > broad.evidence + margin else broad


def _effective_count(posterior: Posterior) -> float:
    return float(np.exp(entr(posterior.sizes / posterior.sizes.sum()).sum()))


class _Sample(NamedTuple):
    """The part of the ensemble that the model is fitted to."""

    atoms: Atoms
    rows: Ints
    mass: Floats

    @classmethod
    def draw(cls, atoms: Atoms, n_cut: int, rng: np.random.Generator) -> "_Sample | None":
        if _n_groups(n_cut) > _MAX_COMPONENTS:
            return None
        size = int(max(np.clip(atoms.n_atoms / 30, 4000, 30_000), 60 * n_cut))
        rows, factor = coreset(atoms.incidence, atoms.mass, size, rng)
        mass = atoms.mass[rows] * factor
        # The evidence must not count a drawn row as often as the rows that it stands for.
        inflation = np.average(factor, weights=mass)
        counted = np.maximum(mass / inflation, np.minimum(mass, 1))

        # A cluster of one sample says nothing about kinds, and would only widen the tables.
        is_useful = np.append(atoms.cluster_count > 1, False)
        members = np.argsort(-atoms.member_weight * (1 + 0.01 * rng.random(atoms.n_members)))
        widths = np.cumsum(atoms.member_sums(is_useful[:-1].astype(float))[members])
        members = np.sort(members[widths * _n_groups(n_cut) <= _MAX_CELLS])
        if len(members) < min(_LEAST_MEMBERS, atoms.n_members):
            return None
        table = atoms.table[rows][:, members]
        codes = np.where(is_useful[table], table - atoms.offsets[members], -1).astype(np.int32)
        if (codes < 0).all():
            return None
        return cls(
            Atoms.from_codes(codes, np.diff(atoms.offsets)[members], atoms.member_weight[members], counted),
            rows,
            mass,
        )

    def extend(self, atoms: Atoms, components: Ints) -> Ints:
        """Labels for all atoms, given the components of the sample's."""
        labels = self.atoms.to_samples(renumber(components))
        if len(self.rows) == atoms.n_atoms and labels.min() >= 0:
            return labels
        known = atoms.take(self.rows[labels >= 0], self.mass[labels >= 0])
        return polished(atoms, renumber(atoms.incidence.best(*classifier(known, labels[labels >= 0]))[0]))
