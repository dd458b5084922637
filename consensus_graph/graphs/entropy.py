"""How far the other members agree with each hyperedge."""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from ..hypergraph import Atoms, EnsembleLike, as_hypergraph
from ..metrics.references import compare_with
from ..support.arrays import Floats, Ints, ratio, totals
from ..support.checks import check_positive

MAX_REFERENCES = 256
# As published.
THETA = 0.4


def reliability(ensemble: EnsembleLike, *, theta: float = THETA) -> Floats:
    """How far the members agree with each hyperedge: the ensemble-driven cluster index.

    It is exp(−U / theta), where U is the mean entropy, in bits, of the labels that the members give
    to the hyperedge's samples. A member counts as far as it labels them. It takes O(n·r²) time; past
    256 members, 256 evenly spaced ones stand for the rest.

    Parameters
    ----------
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions.
    theta : float
        The smaller, the less an unreliable hyperedge counts. The paper advises 0.2 to 1.

    Returns
    -------
    (n_hyperedges,) ndarray
        Values above 0 and up to 1, in the order of `Hypergraph.hyperedges`.

    References
    ----------
    D. Huang, C.-D. Wang and J.-H. Lai, "Locally weighted ensemble clustering", IEEE Transactions on
    Cybernetics 48, 2018.
    """
    check_positive("theta", theta)
    ensemble = as_hypergraph(ensemble)
    index = ensemble.numbering.by_hyperedge(_by_merged(ensemble.atoms, theta))
    if not ensemble.partition_weight.all():
        # A weightless partition is scored like any other, though it scores none.
        everything, full = ensemble.all_atoms, ensemble.full_numbering
        weighted = replace(everything, member_weight=totals(everything.of_partition, full.vote))
        is_weightless = ensemble.numbering.merged < 0
        index[is_weightless] = full.by_hyperedge(_by_merged(weighted, theta))[is_weightless]
    return index


def _by_merged(atoms: Atoms, theta: float) -> Floats:
    if atoms.n_members <= MAX_REFERENCES and atoms.has_small_overlap:
        overlap = atoms.incidence.gram(atoms.mass)
        seen = atoms.member_sums(overlap)
        entropy = atoms.member_weight @ xlogy(seen, seen) - atoms.hyperedge_weight @ xlogy(overlap, overlap)
        return cluster_index(entropy, atoms.member_weight @ seen, theta)
    weight = atoms.member_weight
    if atoms.n_members > MAX_REFERENCES:
        weight = np.bincount(_spaced_by_weight(weight, MAX_REFERENCES), minlength=len(weight)).astype(float)
    tallies = compare_with(atoms, np.flatnonzero(weight), weight[weight > 0])
    return cluster_index(tallies.entropy, tallies.labelled, theta)


def cluster_index(entropy: Floats, labelled: Floats, theta: float = THETA) -> Floats:
    """The reliability of hyperedges, from their labelled mass and that mass times its entropy in nats."""
    bits = np.maximum(ratio(entropy, labelled), 0) / np.log(2)
    # The floor keeps every sample attached, however small theta is.
    return np.maximum(np.exp(-bits / theta), 1e-30)


def _spaced_by_weight(weight: Floats, count: int) -> Ints:
    return np.searchsorted(np.cumsum(weight), (np.arange(count) + 0.5) / count * weight.sum())
