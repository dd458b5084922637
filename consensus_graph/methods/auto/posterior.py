"""A Bayesian mixture model, whose evidence says how many kinds of sample the ensemble shows.

Each component draws each member's label independently, from a distribution with a Dirichlet prior
around the member's overall label shares. The prior's concentration is fitted member by member, so a
member that is pure noise neither costs evidence nor sways a sample.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import entr, gammaln

from ...hypergraph import Atoms
from ...support.arrays import Floats, Ints, frozen, ratio
from ...support.jit import kernel

_CONCENTRATIONS = 4.0 ** np.arange(-1, 5)
_SETTLED_SHARE = 2e-3
# Components whose label profiles correlate above this are two halves of one thing.
_ALIKE = 0.5


@dataclass(frozen=True, eq=False)
class Posterior:
    """Each atom's probability of lying in each component, and what follows from it."""

    atoms: Atoms
    responsibility: Floats
    known_concentration: Floats | None = None

    @classmethod
    def from_labels(cls, atoms: Atoms, labels: Ints) -> Posterior:
        return cls(atoms, np.eye(labels.max() + 1)[labels])

    @property
    def n_components(self) -> int:
        return int(self.responsibility.shape[1])

    @cached_property
    def sizes(self) -> Floats:
        return np.einsum("i,ij->j", self.atoms.mass, self.responsibility)

    @cached_property
    def counts(self) -> Floats:
        """The expected mass of each input cluster (row) in each component (column)."""
        return self.atoms.incidence.transposed_dot(self.atoms.mass[:, None] * self.responsibility)

    @cached_property
    def concentration(self) -> Floats:
        """For each member, the prior's strength that explains its labels best."""
        if self.known_concentration is not None:
            return self.known_concentration
        atoms, (clusters, components) = self.atoms, np.nonzero(self.counts > 0.01)
        cells, labelled = self.counts[clusters, components], atoms.member_sums(self.counts)
        fits = []
        for strength in _CONCENTRATIONS:
            prior = strength * atoms.label_share
            by_cell = gammaln(cells + prior[clusters]) - gammaln(prior)[clusters]
            by_member = np.bincount(atoms.member_of_cluster[clusters], by_cell, atoms.n_members)
            fits.append(by_member + (gammaln(strength) - gammaln(strength + labelled)).sum(axis=1))
        return _CONCENTRATIONS[np.argmax(fits, axis=0)]

    @cached_property
    def evidence(self) -> float:
        """A lower bound on the log evidence, up to a constant."""
        return float(self._evidence_of(self.counts, self.responsibility).sum())

    def settled(self, n_wanted: int) -> Posterior:
        """Alternate reassignment with merges that raise the evidence.

        With `n_wanted` components or fewer, only those that look alike merge: weak classes that the
        user knows of are kept, though the ensemble alone could not prove them.
        """
        current = self._iterated(4 if self.n_components > 2 * n_wanted + 20 else 12)
        while (merged := current._merged(n_wanted)) is not None:
            current = merged._iterated(2)
        current = current._iterated(8)
        while (
            current.n_components > max(1, n_wanted)
            and (fewer := current._without_smallest()).evidence > current.evidence
        ):
            current = fewer
        return current

    def _without_smallest(self) -> Posterior:
        rest = np.delete(self.responsibility, self.sizes.argmin(), axis=1) + 1e-30
        return Posterior(self.atoms, rest / rest.sum(axis=1, keepdims=True), self.concentration)._iterated(3)

    def _iterated(self, max_steps: int) -> Posterior:
        """Collapsed variational steps: an atom is scored against components without its own part in them."""
        current, atoms = self, self.atoms
        for step in range(1, max_steps + 1):
            scores = atoms.incidence.dot(np.hstack([current._log_odds(0), current._log_odds(1)]))
            updated = current.responsibility.copy()
            moved = _reassign(frozen(scores), frozen(current.sizes), frozen(atoms.mass), updated)
            sizes = np.einsum("i,ij->j", atoms.mass, updated)
            if not (is_alive := sizes >= min(0.5, sizes.max())).all():
                updated = updated[:, is_alive] + 1e-30
                updated /= updated.sum(axis=1, keepdims=True)
            is_last = step == max_steps or moved < _SETTLED_SHARE * sizes.sum()
            current = Posterior(atoms, updated, None if is_last or step % 4 == 0 else current.concentration)
            if is_last:
                break
        return current

    def _merged(self, n_wanted: int) -> Posterior | None:
        """Each component is tried with the larger one that would explain it best."""
        if self.n_components == 1:
            return None
        counts, responsibility = self.counts, self.responsibility
        fit = counts.T @ self._log_odds(0) / self.sizes[:, None] + np.log(self.sizes)
        # Large components must not meet in a speck that each would gladly take in.
        rank = np.argsort(np.argsort(self.sizes))
        fit[rank[:, None] >= rank] = -np.inf
        partner = fit.argmax(axis=1)
        apart = self._evidence_of(counts, responsibility)
        gain = self._evidence_of(counts + counts[:, partner], responsibility + responsibility[:, partner])
        gain -= apart + apart[partner]
        gain[rank.argmax()] = -np.inf

        profiles = ratio(
            counts + self._prior, self.atoms.member_sums(counts + self._prior)[self.atoms.member_of_cluster]
        )
        profiles -= profiles.mean(axis=1, keepdims=True)
        profiles = ratio(profiles, np.linalg.norm(profiles, axis=0))
        is_alike = np.einsum("ij,ij->j", profiles, profiles[:, partner]) > _ALIKE

        merged, stays, has_grown = responsibility.copy(), np.ones(len(gain), bool), np.zeros(len(gain), bool)
        for component in np.argsort(-gain)[: (gain > 0).sum()]:
            other = partner[component]
            if stays[other] and not has_grown[component] and (stays.sum() > n_wanted or is_alike[component]):
                merged[:, other] += merged[:, component]
                stays[component], has_grown[other] = False, True
        return (
            None
            if stays.all()
            else Posterior(self.atoms, np.ascontiguousarray(merged[:, stays]), self.concentration)
        )

    @cached_property
    def _prior(self) -> Floats:
        return (self.concentration[self.atoms.member_of_cluster] * self.atoms.label_share)[:, None]

    def _log_odds(self, left_out: float) -> Floats:
        atoms, counts = self.atoms, self.counts
        spread = np.log1p(np.maximum(atoms.member_sums(counts) - left_out, 0) / self.concentration[:, None])
        odds = np.log1p(np.maximum(counts - left_out, 0) / self._prior) - spread[atoms.member_of_cluster]
        return atoms.cluster_weight[:, None] * odds

    def _evidence_of(self, counts: Floats, responsibility: Floats) -> Floats:
        """Each column's `evidence`: its labels, its size under a Chinese restaurant prior, its entropy."""
        atoms, strength = self.atoms, self.concentration[:, None]
        clusters, components = np.nonzero(counts > 1e-4)
        cells, prior = counts[clusters, components], self._prior[:, 0]
        by_cell = (
            gammaln(cells + prior[clusters])
            - gammaln(prior)[clusters]
            - cells * np.log(atoms.label_share)[clusters]
        )
        labels = np.bincount(components, atoms.cluster_weight[clusters] * by_cell, counts.shape[1])
        labels = labels + atoms.member_weight @ (
            gammaln(strength) - gammaln(strength + atoms.member_sums(counts))
        )
        sizes, entropy = np.einsum("i,kij->kj", atoms.mass, np.array([responsibility, entr(responsibility)]))
        return labels + gammaln(sizes) + entropy


@kernel
def _reassign(scores: Floats, sizes: Floats, mass: Floats, responsibility: Floats) -> float:
    """Update the responsibilities in place, and return the mass that moved."""
    n_components, moved = len(sizes), 0.0
    odds = np.empty(n_components)
    for row in range(len(scores)):
        top, total = -np.inf, 0.0
        for component in range(n_components):
            own = responsibility[row, component]
            odds[component] = (1 - own) * scores[row, component] + own * scores[row, n_components + component]
            top = max(top, odds[component])
        for component in range(n_components):
            others = max(sizes[component] - responsibility[row, component], 0.1)
            odds[component] = np.exp(odds[component] - top) * others if odds[component] > top - 18 else 0.0
            total += odds[component]
        for component in range(n_components):
            moved += mass[row] * max(odds[component] / total - responsibility[row, component], 0.0)
            responsibility[row, component] = odds[component] / total
    return moved
