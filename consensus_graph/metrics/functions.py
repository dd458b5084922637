"""Measures that are functions of two label arrays, and so read the samples and not their table."""

import numpy as np

from ..hypergraph import Atoms
from ..support.arrays import Floats, Ints
from .formulas import Measure


def value_of_pair(measure: Measure, a: Ints, b: Ints) -> float:
    """The function's value on the samples that both label, in their order; NaN if there is none."""
    if not (in_both := (a >= 0) & (b >= 0)).any():
        return np.nan
    value = measure.formula(a[in_both].astype(np.int64), b[in_both].astype(np.int64))
    number = np.asarray(value)
    if number.ndim or number.dtype.kind not in "biuf" or not np.isfinite(number):
        raise ValueError(
            f"The measure returned {value!r}. It must give one finite number, never NaN or infinity."
        )
    return float(number)


def values_against(measure: Measure, codes: Ints, atoms: Atoms) -> Floats:
    """Compare labels by sample with each member."""
    if np.ptp(atoms.sample_mass):
        raise ValueError(
            "A measure given as a function cannot take sample weights. Use a Measure, or a name."
        )
    members = (atoms.to_samples(atoms.labels_of(member)) for member in range(atoms.n_members))
    return np.array([value_of_pair(measure, codes, member) for member in members])


def mean_against(measure: Measure, codes: Ints, atoms: Atoms) -> float:
    """The mean over the members, each by its weight and the samples that it labels."""
    weight = atoms.member_weight * atoms.member_sums(atoms.hyperedge_count)
    return float(np.average(np.nan_to_num(values_against(measure, codes, atoms)), weights=weight))
