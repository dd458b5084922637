"""Nested partitions that pass through a given one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..graphs.agglomeration import Merges
from ..support.arrays import Floats, Ints, by_group, crossed, frozen, ratio, totals
from .constants import SLACK, STEEPNESS
from .criteria import ballot
from .likelihood import misfits
from .overlap import Overlap
from .repair import split_off
from .survey import Survey
from .tree import Tree, link


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """A tree over groups of atoms, whose level k makes the first k − 1 splits of `order`.

    `leaves` has each atom's leaf, and `votes` the members' mean vote for each split, in that order.
    Levels under `n_components` join what no member joins. Those over `n_spared` split a spared group.
    """

    overlap: Overlap
    leaves: Ints
    tree: Tree
    order: Ints
    votes: Floats
    n_components: int
    n_spared: int

    @classmethod
    def through(cls, labels: Ints, survey: Survey, *, spares_drawn: bool) -> Hierarchy:
        """The hierarchy over the survey's groups, in which `labels` is a level.

        Below that level the cleanest splits come first, and the larger of those that are as clean.
        Splits of a drawn group count half, or with `spares_drawn`, come only after all else.
        """
        subset, leaves, n_clusters = survey.subset, crossed(survey.groups, labels), int(labels.max()) + 1
        overlap = survey.denoised(Overlap.count(subset.atoms, leaves), leaves)
        merges = _merges_through(labels, leaves, overlap, survey)
        tree = Tree(frozen(merges.children()))
        mass, votes, is_between = tree.sums(overlap.mass), ballot(tree, overlap), tree.top(n_clusters)
        is_drawn = tree.sums(totals(leaves, subset.atoms.mass * (survey.drawn_group >= 0))) > mass / 2

        coarser = _worth_keeping(tree, votes.stake, merges.similarity, is_drawn, mass[-1], n_clusters)
        finer = votes.vote * votes.stake ** (1 / STEEPNESS)
        finer -= is_drawn[tree.n_leaves :] * (1 + finer.max(initial=0) if spares_drawn else finer / 2)
        finer = tree.capped(np.where(is_between | (merges.similarity == 0), np.inf, finer))
        order = np.lexsort((np.where(is_between, coarser, finer), is_between))[::-1]
        return cls(
            overlap, leaves, tree, order, votes.vote[order], subset.n_components, int((finer >= 0).sum()) + 1
        )

    def cut(self, n_clusters: int) -> Ints:
        """The atoms' labels. Past the leaves, further clusters go to the single atoms that fit least."""
        if n_clusters > self.tree.n_leaves:
            return split_off(self.leaves, self._misfits, n_clusters)
        return self.tree.labels(np.argsort(self.order) < n_clusters - 1)[self.leaves]

    def linkage(self, n_groups: int) -> Floats:
        """SciPy's linkage matrix of the clusters of `cut(n_groups)`, of which the levels are the cuts.

        The heights fall from 1 to 0 with the logarithm of the number of clusters.
        """
        groups = self.cut(n_groups)
        # Those atoms that were split off their leaves have the highest numbers.
        of_leaf = np.full(self.tree.n_leaves, n_groups)
        np.minimum.at(of_leaf, self.leaves, groups)
        parted = of_leaf[self.tree.sides()[self.order[: n_groups - 1]]]
        singles = np.arange(self.tree.n_leaves, n_groups)
        parted = np.vstack([parted, np.column_stack([by_group(groups, self.leaves)[singles], singles])])
        heights = 1 - np.log(np.arange(n_groups - 1, 0, -1)) / np.log(max(n_groups, 2))
        left, right = parted[::-1].T.copy()
        return Merges(left, right, 1 - heights).to_scipy(heights)

    def likeness(self, n_clusters: int) -> Floats:
        """For each level from 1, the Dice overlap between the pairs that it and the given level join."""
        own = self.joined_pairs[min(n_clusters, self.tree.n_leaves) - 1]
        return 2 * np.minimum(self.joined_pairs, own) / (self.joined_pairs + own)

    @cached_property
    def joined_pairs(self) -> Floats:
        """For each level from 1, the weight of the ordered pairs of samples that it joins."""
        parted = 2 * np.prod(self.tree.sums(self.overlap.mass)[self.tree.children[self.order]], axis=1)
        return np.cumsum(np.append(parted, np.square(self.overlap.mass).sum())[::-1])[::-1]

    @cached_property
    def _misfits(self) -> Ints:
        return misfits(self.overlap.atoms, self.leaves)


def _merges_through(labels: Ints, leaves: Ints, overlap: Overlap, survey: Survey) -> Merges:
    """Average linkage of the leaves within each cluster, and then of the clusters."""
    inside = link(overlap, survey.binding, by_group(leaves, labels))
    # Noise would hide which clusters belong together, yet a few shared samples are better than no link.
    seen = Overlap.count(overlap.atoms, labels)
    plain = survey.denoised(seen, labels)
    blend = replace(seen, table=seen.holding(plain.table.data + SLACK * seen.table.data))
    between = link(blend, survey.link_weight, by_group(labels, survey.subset.component))
    return stacked(inside, between, by_group(labels, leaves))


def stacked(inside: Merges, between: Merges, leaf: Ints) -> Merges:
    """The merges of leaves within clusters, and then those of the clusters, given a `leaf` of each."""
    between = between._replace(left=leaf[between.left], right=leaf[between.right])
    n_inside = len(inside.left) + 1 - len(leaf)
    return Merges(*(np.append(low[:n_inside], high) for low, high in zip(inside, between, strict=True)))


def _worth_keeping(
    tree: Tree, stake: Floats, similarity: Floats, is_drawn: np.ndarray, mass: float, n_clusters: int
) -> Floats:
    """Between clusters: stake over the root of similarity, so that small and alike ones merge first.

    A drawn group has at least the stake of two average clusters, so its size cannot doom it.
    """
    is_between = tree.top(n_clusters)
    is_cluster = tree.sums(np.zeros(tree.n_leaves), is_between) == 0
    sets_apart = (is_drawn & is_cluster)[tree.children].any(axis=1)
    stake = np.maximum(stake, sets_apart * np.log(4) * mass / n_clusters)
    return tree.raised(np.where(is_between, ratio(stake, np.sqrt(similarity), np.inf), 0))
