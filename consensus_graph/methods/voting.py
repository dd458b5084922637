"""Relabelling and voting."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy import sparse

from ..graphs.agglomeration import agglomerate
from ..hypergraph import Atoms, Hypergraph, indicator
from ..metrics.formulas import as_measure
from ..metrics.matching import match_clusters
from ..metrics.sums import sums_of_member
from ..support.arrays import Floats, Ints
from ..support.checks import check_choice
from .base import Method, Solution
from .restarts import subset_of

_REFERENCES = 32


@dataclass(frozen=True, kw_only=True)
class Voting(Method):
    """Match the members' clusters one to one, and give each sample the label with the most votes.

    If the members have more than k clusters, the labels that share the most votes are merged.

    Parameters
    ----------
    rule : {"cumulative", "plurality"}
        Match each member to the votes so far, or to the first member alone.
    order : {"agreement", "given"}
        The members that agree best with the rest go first, so that the order of the input does not
        matter; or they go as they are given.

    References
    ----------
    E. Dimitriadou, A. Weingessel and K. Hornik, "Voting-merging: an ensemble method for clustering",
    ICANN 2001.
    """

    name: ClassVar[str] = "voting"
    rule: Literal["cumulative", "plurality"] = "cumulative"
    order: Literal["agreement", "given"] = "agreement"

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, ("cumulative", "plurality"))
        check_choice("order", self.order, ("agreement", "given"))

    def solve(self, ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Solution:
        atoms = ensemble.atoms
        width = int(np.diff(atoms.offsets).max())
        subset = subset_of(atoms, max(20_000, 50 * width), rng)
        # Whole numbers of votes, where the weights allow it, add up alike in any order.
        weight = atoms.member_weight / max(atoms.member_weight.min(), 1e-6 * atoms.member_weight.max())
        order = _by_agreement(subset) if self.order == "agreement" else np.arange(atoms.n_members)
        label_of_hyperedge, tally = self._relabel(subset, order, weight, width)
        label_of_hyperedge = _merged_labels(tally, subset.mass, n_clusters)[label_of_hyperedge]
        labels = atoms.incidence.best(indicator(label_of_hyperedge, weight[atoms.member_of_hyperedge]))[0]
        return Solution(labels, votes=indicator(label_of_hyperedge, atoms.hyperedge_weight))

    def _relabel(
        self, atoms: Atoms, order: Ints, weight: Floats, width: int
    ) -> tuple[Ints, sparse.csr_array]:
        """Each hyperedge's label, and each atom's votes by label."""
        label_of_hyperedge = np.empty(atoms.n_hyperedges, np.int64)
        tally = reference = sparse.csr_array((width, atoms.n_atoms))
        for member in order:
            own, (start, stop) = atoms.labels_of(member), atoms.offsets[member : member + 2]
            is_first = member == order[0]
            overlap = indicator(own, atoms.mass, stop - start) @ reference.T
            partner = np.arange(stop - start) if is_first else match_clusters(overlap)
            label_of_hyperedge[start:stop] = partner
            tally = tally + weight[member] * indicator(np.append(partner, -1)[own], n_groups=width)
            if is_first or self.rule == "cumulative":
                reference = tally
        return label_of_hyperedge, tally


def _by_agreement(atoms: Atoms) -> Ints:
    """The members by their mean NMI with a few of them. Content, not position, picks those and ties."""
    by_content = np.array(
        sorted(range(atoms.n_members), key=lambda member: atoms.labels_of(member).tobytes())
    )
    agreement = np.zeros(atoms.n_members)
    for reference in by_content[:: -(-atoms.n_members // _REFERENCES)]:
        sums = sums_of_member(atoms, reference)
        agreement += atoms.member_weight[reference] * sums.total * as_measure("nmi").formula(sums)
    return by_content[
        np.argsort(-(agreement / max(agreement.max(), 1e-300)).round(9)[by_content], kind="stable")
    ]


def _merged_labels(tally: sparse.csr_array, mass: Floats, n_clusters: int) -> Ints:
    """Labels that win no sample are merged away first, so that as many as possible of the k do win some."""
    if tally.shape[0] <= n_clusters:
        return np.arange(tally.shape[0])
    shared = sparse.csr_array(tally @ sparse.diags_array(mass) @ tally.T)
    winners = np.unique(tally.argmax(axis=0))
    among_winners = shared[winners][:, winners]
    merged = agglomerate(among_winners.maximum(among_winners.T), (tally @ mass)[winners]).cut(n_clusters)
    labels = np.asarray((indicator(merged) @ shared[winners]).argmax(axis=0))
    labels[winners] = merged
    return labels
