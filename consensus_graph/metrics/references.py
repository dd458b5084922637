"""Every hyperedge under the labels of one member at a time, in memory linear in the ensemble."""

from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms
from ..hypergraph.kernels import Rows
from ..support.arrays import Floats, Ints
from ..support.jit import kernel
from ..support.threads import over_blocks

# By label of the reference: its mass in the hyperedge and in the member at hand, and the weight of the
# members that label any of it. The first is for no label.
_LABEL = np.dtype([("in_hyperedge", float), ("in_member", float), ("seen", float), ("touched", np.int64)])
# By hyperedge: the label that has most of it, that label's mass in it, and all its labelled mass.
_MATCH = np.dtype([("label", np.int64), ("shared", float), ("mass", float)])


class Tallies(NamedTuple):
    """All hyperedges against some members, the references, on the samples that those label.

    Attributes
    ----------
    entropy, labelled : (n_hyperedges,) arrays
        The mass of each hyperedge, times the entropy of its labels in nats and by itself, in a weighted
        sum over the references.
    squares : (4, n_references, n_members) array
        Of each contingency table: its total, and the squares of its entries, row sums and column sums.
    alike : (2, n_pairs) array
        A reference's hyperedge and any that is like it, on the samples that both members label.
    seen_by : (n_hyperedges,) array
        For a reference's hyperedge, the weight of the members that label any of it.
    """

    entropy: Floats
    labelled: Floats
    squares: Floats
    alike: Ints
    seen_by: Floats


def compare_with(atoms: Atoms, references: Ints, weight: Floats, least_jaccard: float = 1.0) -> Tallies:
    """Takes one pass over the ensemble for each reference. `least_jaccard` is above a half."""
    squares, seen_by = np.zeros((len(references), atoms.n_members, 4)), np.zeros(atoms.n_hyperedges)
    ensemble = Rows.of(atoms.incidence.to_sparse().T), atoms.offsets, atoms.mass, atoms.member_weight

    def tally(start: int, stop: int) -> tuple[Floats, list[Ints]]:
        spread, alike = np.zeros((2, atoms.n_hyperedges)), []
        for at in range(start, stop):
            first, last = atoms.offsets[references[at] : references[at] + 2]
            of_atom = (atoms.labels_of(references[at]) + 1).astype(np.uint32)
            labels, matches = np.zeros(last - first + 2, _LABEL), np.zeros(atoms.n_hyperedges, _MATCH)
            _tally(*ensemble, of_atom, float(weight[at]), least_jaccard, spread, squares[at], labels, matches)
            matched = np.flatnonzero(matches["label"])
            alike.append(np.array([first - 1 + matches["label"][matched], matched]))
            seen_by[first:last] = labels["seen"][1:-1]
        return spread, alike

    steps = len(references) * atoms.incidence.n_entries
    blocks = over_blocks(tally, len(references), steps, atoms.n_hyperedges)
    entropy, labelled = np.sum([spread for spread, _ in blocks], axis=0)
    alike = np.hstack([pairs for _, found in blocks for pairs in found])
    return Tallies(entropy, labelled, np.moveaxis(squares, 2, 0), alike, seen_by)


@kernel
def _tally(
    hyperedges: Rows,
    offsets: Ints,
    mass: Floats,
    member_weight: Floats,
    of_atom: Ints,
    weight: float,
    least_jaccard: float,
    spread: Floats,
    squares: Floats,
    labels: np.ndarray,
    matches: np.ndarray,
) -> None:
    """Add to the last four arguments. A hyperedge that is like none of the reference's is matched to 0."""
    indptr, atoms, _ = hyperedges
    for member in range(len(offsets) - 1):
        for hyperedge in range(offsets[member], offsets[member + 1]):
            match, n_touched, labelled, logs = matches[hyperedge], np.uint64(0), 0.0, 0.0
            for at in range(indptr[hyperedge], indptr[hyperedge + 1]):
                labels[n_touched].touched = slot = of_atom[atoms[at]]
                n_touched += np.uint64(labels[slot].in_hyperedge == 0)
                labels[slot].in_hyperedge += mass[atoms[at]]
            for place in range(n_touched):
                label = labels[labels[place].touched]
                count, label.in_hyperedge = label.in_hyperedge, 0.0
                if labels[place].touched > 0:
                    labelled += count
                    logs += count * np.log(count) if count != 1 else 0.0
                    squares[member, 1] += count * count
                    label.in_member += count
                    if count > match.shared:
                        match.label, match.shared = labels[place].touched, count
            if labelled > 0:
                match.mass = labelled
                spread[0, hyperedge] += weight * (labelled * np.log(labelled) - logs)
                spread[1, hyperedge] += weight * labelled
                squares[member, 0] += labelled
                squares[member, 3] += labelled * labelled
        for hyperedge in range(offsets[member], offsets[member + 1]):
            match = matches[hyperedge]
            if match.shared < least_jaccard * (match.mass + labels[match.label].in_member - match.shared):
                match.label = 0
        for place in range(len(labels)):
            label = labels[place]
            squares[member, 2] += label.in_member * label.in_member
            label.seen += member_weight[member] * (label.in_member > 0)
            label.in_member = 0.0
