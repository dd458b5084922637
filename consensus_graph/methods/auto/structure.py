"""Tell whether the kinds of sample are classes, or shades of a continuum."""

from typing import NamedTuple

import numpy as np

from ...hypergraph import Atoms
from ...metrics.formulas import as_measure, mutual_information
from ...metrics.sums import sums_against, sums_of_member
from ...support.arrays import Floats, Ints, ratio, renumber, totals

_NEARLY_ALL = 0.9
_RARELY = 0.08
# With fewer members, chance neighbours cannot be told from real ones.
ENOUGH_MEMBERS = 7


class Structure(NamedTuple):
    """Each atom's kind, whether the kinds are classes, and how many of them do not lie between two others."""

    kinds: Ints
    are_classes: bool
    n_distinct: int


def structure_of(atoms: Atoms, kinds: Ints) -> Structure:
    """Compare the kinds by the cluster that each member usually gives them.

    They are classes if the members rarely put two together, or do so independently of each other.
    Members count by what they say about the kinds, so that noise does not make kinds look distinct.
    """
    counts, sizes = atoms.incidence.count(kinds, atoms.mass), totals(kinds, atoms.mass)
    cells, usual = counts.tocoo(), np.full((len(sizes), atoms.n_members), -1)
    order = np.argsort(cells.data, kind="stable")
    usual[cells.row[order], atoms.member_of_cluster[cells.col[order]]] = cells.col[order]
    weight = atoms.member_weight * mutual_information(sums_against(counts, atoms))

    same_as, closeness, stands = np.arange(len(sizes)), np.zeros(len(sizes)), np.ones(len(sizes), bool)
    by_size = np.argsort(-sizes, kind="stable")
    for rank, kind in enumerate(by_size[1:], 1):
        votes = weight * (usual[kind] >= 0)
        together = (usual[by_size[:rank]] == usual[kind]) * ratio(votes, votes.sum())
        nearest = together.sum(axis=1).argmax()
        closeness[kind] = together[nearest].sum()
        stands[kind] = np.maximum(together, together[nearest]).sum(axis=1).max() <= _NEARLY_ALL
        if closeness[kind] > _NEARLY_ALL:
            same_as[kind] = same_as[by_size[nearest]]

    is_kept = same_as == np.arange(len(sizes))
    are_classes = (closeness * is_kept) @ sizes < _RARELY * sizes.sum() or _meet_by_chance(
        usual[is_kept], weight
    )
    return Structure(renumber(same_as)[kinds], bool(are_classes), int(stands.sum()))


def mutual_agreement(atoms: Atoms) -> float:
    """The mean adjusted Rand index between members, from a few of them. Extra weight is agreement too."""
    judges, share = range(0, atoms.n_members, -(-atoms.n_members // 8)), atoms.member_weight / atoms.n_members
    indices = np.nan_to_num([as_measure("adjusted_rand")(sums_of_member(atoms, judge)) for judge in judges])
    indices[range(len(judges)), judges] = np.nan
    return float(np.nanmean(indices) + np.square(share).sum() - 1 / atoms.n_members)


def _meet_by_chance(usual: Ints, weight: Floats) -> bool:
    """Whether the votes to join two kinds vary no more from pair to pair than independent votes would."""
    weight, n_pairs = ratio(weight, weight.sum()), len(usual) * (len(usual) - 1) / 2
    if np.square(weight).sum() * ENOUGH_MEMBERS > 1:
        return False
    shares, rates = [], np.zeros(len(weight))
    for kind in range(1, len(usual)):
        together = (usual[:kind] == usual[kind]) & (usual[kind] >= 0)
        shares.append(together @ weight)
        rates += together.sum(axis=0) / n_pairs
    expected = np.square(weight) @ (rates * (1 - rates))
    return bool(np.concatenate(shares).var() <= expected * max(1.3, 1 + 3 * np.sqrt(2 / n_pairs)))
