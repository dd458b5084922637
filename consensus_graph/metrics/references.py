"""Every cluster under the labels of one member at a time, in memory linear in the ensemble."""

from typing import NamedTuple

import numpy as np

from ..hypergraph import Atoms, Incidence
from ..hypergraph.kernels import Rows
from ..support.arrays import Floats, Ints
from ..support.jit import kernel
from ..support.threads import over_blocks


class Tallies(NamedTuple):
    """All hyperedges against some members, the references, on the samples that those label.

    Attributes
    ----------
    entropy, labelled : (n_clusters,) arrays
        The mass of each cluster, times the entropy of its labels in nats and by itself, summed over
        the references by their voice.
    squares : (4, n_references, n_members) array
        Of each contingency table: its total, and the squares of its entries, row sums and column sums.
    alike : (2, n_pairs) array
        A reference's cluster and any cluster that is like it, on the samples that both members label.
    witnesses : (n_clusters,) array
        For a reference's cluster, the weight of the members that label any of it.
    """

    entropy: Floats
    labelled: Floats
    squares: Floats
    alike: Ints
    witnesses: Floats


def compare_with(atoms: Atoms, references: Ints, voice: Floats, least_jaccard: float = 1.0) -> Tallies:
    """Takes one pass over the ensemble for each reference. `least_jaccard` is above a half."""
    clusters = Incidence.from_sparse(atoms.incidence.to_sparse().T).rows
    squares = np.zeros((len(references), atoms.n_members, 4))
    witnesses = np.zeros(atoms.n_hyperedges)
    ensemble = _Ensemble(clusters, atoms.offsets, atoms.mass, atoms.member_weight)

    def hear(start: int, stop: int) -> tuple[Floats, list[Ints]]:
        spread, alike = np.zeros((2, atoms.n_hyperedges)), []
        for at in range(start, stop):
            first, last = atoms.offsets[references[at] : references[at] + 2]
            slots, seen = (atoms.labels_of(references[at]) + 1).astype(np.uint32), np.zeros(last - first + 1)
            twin = _tally(ensemble, slots, float(voice[at]), least_jaccard, spread, squares[at], seen)
            alike.append(np.array([first - 1 + twin[twin > 0], np.flatnonzero(twin)]))
            witnesses[first:last] = seen[1:]
        return spread, alike

    blocks = over_blocks(
        hear, len(references), len(references) * atoms.incidence.n_entries, atoms.n_hyperedges
    )
    entropy, labelled = np.sum([spread for spread, _ in blocks], axis=0)
    alike = np.hstack([pairs for _, found in blocks for pairs in found])
    return Tallies(entropy, labelled, np.moveaxis(squares, 2, 0), alike, witnesses)


class _Ensemble(NamedTuple):
    clusters: Rows
    offsets: Ints
    mass: Floats
    member_weight: Floats


@kernel
def _tally(
    ensemble: _Ensemble,
    slots: Ints,
    voice: float,
    least_jaccard: float,
    spread: Floats,
    squares: Floats,
    seen: Floats,
) -> Ints:
    """Add to the last three, and return each cluster's twin. Slot 0 is for no label, and for no twin."""
    clusters, offsets, mass, member_weight = ensemble
    counts, in_member = np.zeros(len(seen)), np.zeros(len(seen))
    touched, twin = np.empty(len(seen) + 1, np.uint32), np.zeros(offsets[-1], np.int64)
    shared, size = np.zeros(len(twin)), np.zeros(len(twin))
    for member in range(len(offsets) - 1):
        for cluster in range(offsets[member], offsets[member + 1]):
            n_touched, labelled, logs = 0, 0.0, 0.0
            for at in range(clusters.indptr[cluster], clusters.indptr[cluster + 1]):
                touched[n_touched] = slot = slots[clusters.indices[at]]
                n_touched += counts[slot] == 0
                counts[slot] += mass[clusters.indices[at]]
            for slot in touched[:n_touched]:
                count, counts[slot] = counts[slot], 0.0
                if slot > 0:
                    labelled += count
                    logs += count * np.log(count) if count != 1 else 0.0
                    squares[member, 1] += count * count
                    in_member[slot] += count
                    if count > shared[cluster]:
                        twin[cluster], shared[cluster] = slot, count
            if labelled > 0:
                size[cluster] = labelled
                spread[0, cluster] += voice * (labelled * np.log(labelled) - logs)
                spread[1, cluster] += voice * labelled
                squares[member, 0] += labelled
                squares[member, 3] += labelled * labelled
        for cluster in range(offsets[member], offsets[member + 1]):
            if shared[cluster] < least_jaccard * (size[cluster] + in_member[twin[cluster]] - shared[cluster]):
                twin[cluster] = 0
        for slot in range(len(seen)):
            squares[member, 2] += in_member[slot] * in_member[slot]
            seen[slot] += member_weight[member] * (in_member[slot] > 0)
            in_member[slot] = 0.0
    return twin
