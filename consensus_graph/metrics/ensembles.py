"""Measures between a partition and an ensemble, and within an ensemble."""

import numpy as np
import pandas as pd

from ..hypergraph import DEFAULT_MISSING, Atoms, EnsembleLike, Hypergraph, LabelsLike, Missing, as_hypergraph
from ..hypergraph.coercion import in_order
from ..hypergraph.encoding import encode_column
from ..support.arrays import Floats, Ints, ratio, totals
from ..support.memory import require_dense
from .formulas import Measure, MeasureLike, as_measure
from .functions import values_against
from .sums import Sums, sums_against, sums_between_members


def against(
    labels: LabelsLike,
    ensemble: EnsembleLike,
    measure: MeasureLike = "nmi",
    *,
    missing: Missing = DEFAULT_MISSING,
) -> pd.Series:
    """Compare a partition with each member of an ensemble, on the samples that both label.

    Parameters
    ----------
    labels : array, Series or mapping
        One label per sample. A Series or mapping is matched by name.
    ensemble : Hypergraph, or any labels that `consensus` takes
        The partitions. Sample weights of a `Hypergraph` apply.
    measure : name, `Measure` or function of two label arrays
        As for `compare`.
    missing : value or list of values
        As for `compare`.

    Returns
    -------
    pandas.Series
        One value per partition, by name.

    Examples
    --------
    >>> against([0, 0, 1, 1], {"same": [5, 5, 7, 7], "crossed": [0, 1, 0, 1]}).to_dict()
    {'same': 1.0, 'crossed': 0.0}
    """
    ensemble = _with_missing(ensemble, missing)
    atoms, codes, measure = ensemble.all_atoms, codes_for(labels, ensemble, missing), as_measure(measure)
    if measure.reads == "labels":
        values = values_against(measure, codes, atoms)
    else:
        values = measure(sample_sums(codes, atoms))
    return pd.Series(values[atoms.of_partition], index=ensemble.partition_names)


def anmi(labels: LabelsLike, ensemble: EnsembleLike, *, missing: Missing = DEFAULT_MISSING) -> float:
    """The average geometric NMI between a partition and the members.

    A member counts by its weight and by the share of the samples that it labels.

    Parameters
    ----------
    labels, ensemble, missing
        As for `against`.

    Returns
    -------
    float

    References
    ----------
    A. Strehl and J. Ghosh, "Cluster ensembles: a knowledge reuse framework for combining multiple
    partitions", Journal of Machine Learning Research 3, 2002.
    """
    ensemble = _with_missing(ensemble, missing)
    sums = sample_sums(codes_for(labels, ensemble, missing), ensemble.atoms)
    return float(member_mean(as_measure("nmi"), sums, ensemble.atoms))


def pairwise(ensemble: EnsembleLike, measure: MeasureLike = "nmi") -> pd.DataFrame:
    """A measure between all r partitions, in one pass of O(n·r²) steps.

    Parameters
    ----------
    ensemble, measure
        As for `against`.

    Returns
    -------
    pandas.DataFrame
        The r × r matrix, by name.
    """
    ensemble = as_hypergraph(ensemble)
    atoms, names, measure = ensemble.all_atoms, ensemble.partition_names, as_measure(measure)
    require_dense(len(names), len(names), "The matrix of all pairs of partitions", "Pass fewer.", copies=25)
    if measure.reads == "labels":
        members = (atoms.to_samples(atoms.labels_of(member)) for member in range(atoms.n_members))
        values = np.array([values_against(measure, member, atoms) for member in members])
    else:
        values = measure(sums_between_members(atoms))
    return pd.DataFrame(values[np.ix_(atoms.of_partition, atoms.of_partition)], index=names, columns=names)


def diversity(ensemble: EnsembleLike, measure: MeasureLike = "adjusted_rand") -> float:
    """The mean distance between two different partitions; for a similarity, 1 minus its mean.

    Pairs count by their weights, and a repeated partition makes pairs of distance 0.
    It is 0 if no two partitions label a sample in common.

    Parameters
    ----------
    ensemble, measure
        As for `against`.

    Returns
    -------
    float
    """
    ensemble, measure = as_hypergraph(ensemble), as_measure(measure)
    values = pairwise(ensemble, measure).to_numpy()
    weights = np.outer(ensemble.partition_weight, ensemble.partition_weight) * ~np.isnan(values)
    np.fill_diagonal(weights, 0)
    distances = np.nan_to_num(values if measure.is_distance else 1 - values)
    return float(ratio((weights * distances).sum(), weights.sum()))


def member_mean(measure: Measure, sums: Sums, atoms: Atoms) -> Floats:
    """A measure's mean over the members, which lie along the last axis.

    A member counts by its weight and by the samples that it labels. Mirkin's distance is a sum
    over pairs, which has the second factor built in.
    """
    weight = atoms.member_weight * (1 if measure is as_measure("mirkin") else sums.total)
    return ratio((measure.formula(sums) * weight).sum(axis=-1), weight.sum(axis=-1))


def sample_sums(codes: Ints, atoms: Atoms) -> Sums:
    """Compare labels by sample, which may part an atom, with each member."""
    kept = (codes >= 0) & (atoms.of_sample >= 0)
    n_groups = max(1, int(codes.max()) + 1)
    entry, keys = pd.factorize(atoms.of_sample[kept] * n_groups + codes[kept])
    mass = totals(entry, atoms.sample_mass[kept])
    counts = atoms.incidence.take(keys // n_groups).count(keys % n_groups, mass, n_groups)
    return sums_against(counts, atoms, totals(atoms.of_sample, kept * atoms.sample_mass**2))


def codes_for(labels: LabelsLike, ensemble: Hypergraph, missing: Missing = DEFAULT_MISSING) -> Ints:
    """Labels of any kind as codes, in the order of the ensemble's samples."""
    return encode_column(in_order(labels, ensemble.sample_names, "The labels"), "labels", missing)[0]


def _with_missing(ensemble: EnsembleLike, missing: Missing) -> Hypergraph:
    return ensemble if isinstance(ensemble, Hypergraph) else as_hypergraph(ensemble, missing=missing)
