"""The steps of the default method, in order. Any method that needs a k takes it from here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..hypergraph import Atoms, indicator, strongest_group
from ..support.arrays import Floats, Ints, by_group, renumber, totals
from ..support.checks import warn
from . import ranking
from .constants import LOW_QUORUM, QUORUM, SLACK
from .criteria import ballot, evened, modular_level
from .levels import Hierarchy
from .likelihood import misfits
from .overlap import Overlap
from .repair import filled, split_off
from .subset import median_count
from .survey import Survey
from .tree import Tree


def choose(atoms: Atoms, rng: np.random.Generator) -> Choice:
    """Find the clusters that the ensemble shows when no number is asked for."""
    survey = Survey.of(atoms, rng)
    labels = _pruned_tree(survey) if survey.has_structure else survey.subset.component
    return _with_usual_count(Choice(atoms, survey, _finished(survey, labels)))


def _pruned_tree(survey: Survey) -> Ints:
    """Split what the members suggest together, by modularity, and then what they vote to split."""
    tree, level = _tree_and_level(survey)
    vote, stake = ballot(tree, survey.denoised_pools)
    return tree.labels(tree.pruned(stake * (vote - QUORUM), tree.top(level)))[survey.pooled]


def _tree_and_level(survey: Survey) -> tuple[Tree, int]:
    subset, overlap = survey.subset, survey.pooled_overlap
    tree = Tree.grow(overlap, survey.link_weight, by_group(survey.pooled, subset.component))
    weight = evened(overlap, survey.binding, survey.say)
    return tree, max(modular_level(tree, overlap, weight), subset.n_components)


def _finished(survey: Survey, labels: Ints) -> Ints:
    atoms = survey.subset.atoms
    return survey.settled(_without_borders(atoms, survey.drawn.imposed(atoms, labels, survey.drawn_group)))


def _aimed_at(choice: Choice, n_clusters: int) -> Choice:
    """Members that are twice as fine as k vote on finer things, so the tree's own level serves better."""
    survey = choice.survey
    if 2 * n_clusters > median_count(survey.atoms) or not survey.has_structure:
        return choice
    tree, level = _tree_and_level(survey)
    labels = tree.labels(tree.top(max(level, n_clusters)))[survey.pooled]
    return replace(choice, natural=_finished(survey, labels))


def _without_borders(atoms: Atoms, labels: Ints) -> Ints:
    """Dissolve each cluster that leads no hyperedge, and that the members give to about two others.

    Samples on a border differ from either side in half of the members, but are no class.
    """
    overlap = Overlap.count(atoms, labels)
    leader = strongest_group(overlap.holding(overlap.excess * overlap.mass[overlap.group]))
    if len(np.unique(leader[atoms.hyperedge_mass > 0])) == len(overlap.mass):
        return labels
    votes = indicator(leader, atoms.hyperedge_weight, len(overlap.mass)) @ overlap.table.T
    is_border = (votes.diagonal() == 0) & (3 * votes.power(2).sum(axis=0) > votes.sum(axis=0) ** 2)
    return renumber(np.where(is_border, strongest_group(votes), np.arange(len(is_border)))[labels])


def _with_usual_count(choice: Choice) -> Choice:
    """If most members have the same number of clusters, a few weak splits short of it are made too."""
    atoms = choice.survey.atoms
    share = np.bincount(np.diff(atoms.offsets), atoms.member_weight) / atoms.n_members
    usual = int(share.argmax())
    if share[usual] <= 0.5 or not choice.n_clusters < usual < 2 * choice.n_clusters:
        return choice
    hierarchy = choice.hierarchy
    if (
        usual > hierarchy.n_spared
        or hierarchy.votes[choice.n_clusters - 1 : usual - 1].min() < LOW_QUORUM
        or hierarchy.likeness(usual)[choice.n_clusters - 1] < 1 - 2 * SLACK
    ):
        return choice
    return replace(choice, natural=choice.survey.settled(hierarchy.cut(usual)))


@dataclass(frozen=True, eq=False)
class Choice:
    """What `choose` found. The `natural` clusters label the survey's subset."""

    atoms: Atoms
    survey: Survey
    natural: Ints

    @property
    def n_clusters(self) -> int:
        return int(self.natural.max()) + 1

    def best_of(self, choices: list[int] | None) -> int:
        """The natural number of clusters if it is allowed, and otherwise the one that scores best."""
        if choices is None or self.n_clusters in choices:
            return self.n_clusters
        return int(self.scores(choices).idxmax())

    def scores(self, choices: list[int] | None) -> pd.Series:
        """`ranking.scores` of the given numbers of clusters, or of all up to well past the natural one."""
        scores = ranking.scores(self.hierarchy, self.n_clusters)
        by_k = pd.Series(scores, pd.RangeIndex(1, len(scores) + 1, name="n_clusters"), name="score")
        return by_k.reindex(choices, fill_value=0.0) if choices else by_k.iloc[: 3 * self.n_clusters]

    def warn_if_unrelated(self) -> None:
        if not self.survey.has_structure:
            warn(
                "The members share no structure: none agrees with the others more than chance would. "
                "Check that their rows are the same samples, in the same order."
            )

    def warn_if_forced(self, n_clusters: int) -> None:
        if n_clusters < (n_components := self.survey.subset.n_components):
            warn(
                f"The members keep {n_components:,} groups wholly apart, so {n_clusters:,} clusters join "
                f"some without any evidence. The confidence there is low. Ask for {n_components:,} or more."
            )
        elif n_components > 1:
            subset = self.survey.subset
            self._warn_if_tiny(totals(subset.component, subset.atoms.mass), n_clusters)

    def _warn_if_tiny(self, component_mass: Floats, n_clusters: int) -> None:
        n_tiny = int((component_mass < SLACK * component_mass.sum() / n_clusters).sum())
        if n_tiny and n_clusters < self.n_clusters:
            enough = min(n_clusters + n_tiny, self.n_clusters)
            warn(
                f"{n_tiny:,} of the {n_clusters:,} clusters went to tiny groups that no member joins to "
                f"anything, so larger ones were joined. Ask for {enough:,}, or leave those samples out."
            )

    def labels(self, n_clusters: int) -> Ints:
        """The atoms in `n_clusters` clusters, or each in its own if they are fewer."""
        survey, labels = self.survey, self.natural
        if n_clusters != self.n_clusters:
            hierarchy = _aimed_at(self, n_clusters).hierarchy
            labels = hierarchy.cut(min(n_clusters, hierarchy.tree.n_leaves))
            if n_clusters > survey.subset.n_components:
                labels = survey.settled(labels)
        labels = survey.extended(labels)
        if survey.atoms is not self.atoms:
            labels = filled(self.atoms, survey.atoms.to_samples(labels)[self.atoms.sample])
        if labels.max() + 1 < n_clusters:
            labels = split_off(labels, misfits(self.atoms, labels), n_clusters)
        return labels

    def hierarchy_through(self, atoms: Atoms, labels: Ints) -> Hierarchy:
        """The levels around any method's labels of the atoms, which may be merged or weighted otherwise."""
        return Hierarchy.through(labels, self.survey_of(atoms, labels), spares_drawn=False)

    def survey_of(self, atoms: Atoms, labels: Ints) -> Survey:
        """The survey with all these labelled atoms as its subset."""
        source = self.survey.atoms.of_sample[atoms.sample]
        # An atom that took no part stands in the tree beside another of its cluster.
        stand_in = np.zeros(labels.max() + 1, np.int64)
        stand_in[labels[source >= 0]] = source[source >= 0]
        source = np.where(source >= 0, source, stand_in[labels])
        return self.survey.on(source, atoms.mass, atoms.count)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        """The levels around the natural clusters, on the subset."""
        return Hierarchy.through(self.natural, self.survey, spares_drawn=True)
