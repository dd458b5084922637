"""How far the other members agree with each cluster."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import xlogy

from ..hypergraph import Atoms, as_hypergraph
from ..metrics.references import compare_with
from ..support.arrays import Floats, Ints, ratio
from ..support.checks import check_positive

MAX_REFERENCES = 256
# As published.
THETA = 0.4


def reliability(ensemble: Any, *, theta: float = THETA) -> Floats:
    """The ensemble-driven cluster index of Huang, Wang and Lai (2018), for each hyperedge.

    It is exp(−U / theta), where U is the mean entropy, in bits, of the labels that the members give
    to the cluster's samples. A member counts as far as it labels them. Takes O(n·r²) time; past 256
    members, 256 evenly spaced ones stand for the rest.
    """
    check_positive("theta", theta)
    ensemble = as_hypergraph(ensemble)
    index = ensemble.numbering.by_hyperedge(_by_cluster(ensemble.atoms, theta))
    if not ensemble.partition_weight.all():
        # A weightless partition is scored like any other, though it scores none.
        everything, full = ensemble.all_atoms, ensemble.full_numbering
        weighted = replace(everything, member_weight=np.bincount(everything.of_partition, full.vote))
        is_weightless = ensemble.numbering.merged < 0
        index[is_weightless] = full.by_hyperedge(_by_cluster(weighted, theta))[is_weightless]
    return index


def _by_cluster(atoms: Atoms, theta: float) -> Floats:
    if atoms.n_members <= MAX_REFERENCES and atoms.has_small_overlap:
        overlap = atoms.incidence.gram(atoms.mass)
        seen = atoms.member_sums(overlap)
        entropy = atoms.member_weight @ xlogy(seen, seen) - atoms.hyperedge_weight @ xlogy(overlap, overlap)
        return cluster_index(entropy, atoms.member_weight @ seen, theta)
    voice = atoms.member_weight
    if atoms.n_members > MAX_REFERENCES:
        voice = np.bincount(_spaced_by_weight(voice, MAX_REFERENCES), minlength=len(voice)).astype(float)
    tallies = compare_with(atoms, np.flatnonzero(voice), voice[voice > 0])
    return cluster_index(tallies.entropy, tallies.labelled, theta)


def cluster_index(entropy: Floats, labelled: Floats, theta: float = THETA) -> Floats:
    """The reliability of clusters, from their labelled mass and that mass times its entropy in nats."""
    bits = np.maximum(ratio(entropy, labelled), 0) / np.log(2)
    # The floor keeps every sample attached, however small theta is.
    return np.maximum(np.exp(-bits / theta), 1e-30)


def _spaced_by_weight(weight: Floats, count: int) -> Ints:
    return np.searchsorted(np.cumsum(weight), (np.arange(count) + 0.5) / count * weight.sum())
