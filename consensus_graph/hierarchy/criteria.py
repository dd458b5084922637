"""What speaks for each split of a tree."""

from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats, ratio, totals, weighted_quantile
from .constants import LENIENCE, SHARPNESS
from .overlap import Overlap
from .tree import Tree


class Ballot(NamedTuple):
    """Each split's mean vote, from 0 to 1, and its stake: its entropy times the mass that it parts."""

    vote: Floats
    stake: Floats


def evidence(tree: Tree, overlap: Overlap) -> Floats:
    """The log-likelihood that each split adds to a mixture of members with independent errors.

    It pays for saying which side each sample is on, and one nat for each new parameter (Akaike). A
    small side pays less if it has few entries, since each can at most learn one sample by heart.
    """
    atoms, met = overlap.atoms, tree.meetings(overlap.table)
    labelled, weight = tree.sums(overlap.labelled), atoms.hyperedge_weight[met.hyperedge]
    n_splits, sides = len(tree.children), tree.sums(overlap.mass)[tree.children.T]
    explained = _mixing(*labelled[tree.children.T]) @ atoms.member_weight
    explained -= totals(met.split, weight * _mixing(met.left, met.right), n_splits)

    in_leaves = totals(overlap.group, atoms.hyperedge_weight[overlap.hyperedge], tree.n_leaves)
    n_entries = tree.sums(in_leaves, -totals(met.split, weight, n_splits))
    n_parameters = (n_entries - (labelled > 0) @ atoms.member_weight)[tree.n_leaves :]
    by_heart = n_entries[tree.children].min(axis=1) * _mixing(*sides) / sides.min(axis=0)
    return explained - _mixing(*sides) - np.minimum(n_parameters, by_heart)


def ballot(tree: Tree, overlap: Overlap) -> Ballot:
    """How cleanly the members make each split, whatever its size.

    A member votes with the share of the split's entropy that its labels explain. Members that put
    the border somewhere else explain much of it, but not all, and a power discounts them.
    """
    atoms, met = overlap.atoms, tree.meetings(overlap.table)
    stake = _mixing(*tree.sums(overlap.labelled)[tree.children.T])
    unexplained = tree.by_split_and_member(met, _mixing(met.left, met.right), atoms)
    votes = np.clip(1 - ratio(unexplained, stake), 0, 1) ** sharpness(atoms)
    total = stake @ atoms.member_weight
    return Ballot(ratio((stake * votes) @ atoms.member_weight, total), total / atoms.n_members)


def sharpness(atoms: Atoms) -> float:
    """Higher where the members differ in fineness, since the finer ones then explain splits by accident."""
    # A sample that is left alone makes a member no finer elsewhere.
    counts = np.maximum(atoms.member_sums((atoms.hyperedge_mass > 1).astype(float)), 1)
    coarse, fine = weighted_quantile(counts, [0.25, 0.75], atoms.member_weight)
    return float(SHARPNESS * np.sqrt(fine / coarse))


def modular_level(tree: Tree, overlap: Overlap, weight: Floats) -> int:
    """The number of clusters at the level with the best modularity, for the given hyperedge weights."""
    met, degrees = tree.meetings(overlap.table), overlap.table @ (weight * overlap.atoms.hyperedge_mass)
    across = totals(met.split, weight[met.hyperedge] * met.left * met.right, len(tree.children))
    by_chance = np.prod(tree.sums(degrees / degrees.sum())[tree.children], axis=1)
    cut, expected = (np.append(0, 2 * np.cumsum(each[::-1])) for each in (across / degrees.sum(), by_chance))
    # At resolution 1, modularity splits clean classes along the members' finer hyperedges. Noise lowers
    # the modularity and the resolution's reach alike, so the one sets the other.
    resolution = 1 - LENIENCE * (expected - cut).max()
    return int((resolution * expected - cut).argmax()) + 1


def evened(overlap: Overlap, weight: Floats, say: Floats) -> Floats:
    """The weights times each hyperedge's `say`, lowered where they bind a sample more than the median one.

    Otherwise a few samples on which all members agree would outweigh the many on which they half agree.
    """
    mass = overlap.atoms.hyperedge_mass
    degree = overlap.table @ (weight * mass) / overlap.mass
    median = weighted_quantile(degree, 0.5, overlap.table @ (say * overlap.atoms.hyperedge_weight))
    return weight * say * ratio(np.minimum(median / degree, 1) @ overlap.table, mass)


def _mixing(left: Floats, right: Floats) -> Floats:
    """The entropy of two masses times their sum, exact however unequal they are."""
    small, large = np.minimum(left, right), np.maximum(left, right)
    odds = np.maximum(small, 1e-150) / np.maximum(large, 1e-150)
    return (small + large) * np.log1p(odds) - small * np.log(odds)
