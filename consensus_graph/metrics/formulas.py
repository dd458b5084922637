"""Each measure as a formula over contingency sums, and the table of their names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from scipy import sparse

from ..support.arrays import Floats, Ints, ratio
from ..support.checks import check_choice
from .chance import expected_mutual_information
from .matching import match_clusters
from .sums import Sums


@dataclass(frozen=True)
class Measure:
    """A comparison of two partitions.

    Parameters
    ----------
    formula : function of `Sums`
        Works element by element on arrays of any shape.
    reads : {"squares", "logs", "table", "cells", "labels"}
        Which sums the formula needs. A search updates squares and logs in constant time per move.
        With "cells" it reads `Sums.tables`. With "labels" it is a function of two label arrays instead.
    is_distance : bool
        Whether smaller means more alike.
    """

    formula: Callable[..., Any]
    reads: Literal["squares", "logs", "table", "cells", "labels"] = "table"
    is_distance: bool = False

    def __call__(self, sums: Sums) -> Floats:
        """The formula, with NaN for partitions that label no sample in common."""
        return np.where(sums.total > 0, self.formula(sums), np.nan)


# fmt: off
type MeasureName = Literal[
    "rand", "adjusted_rand", "ari", "jaccard", "adjusted_jaccard", "mirkin", "purity", "f_measure", "nmi",
    "anmi", "nmi_arithmetic", "nmi_max", "variation_of_information", "vi", "v_measure", "ami",
    "matched_accuracy", "element_centric",
]
# fmt: on
type MeasureLike = MeasureName | Measure | Callable[[Ints, Ints], float]


def _pairs(sums: Sums) -> tuple[Floats, Floats, Floats, Floats]:
    """The ordered pairs that are together in both, in a, in b, and at all."""
    squares = sums.cell_squares, sums.a_squares, sums.b_squares, sums.total**2
    both, in_a, in_b, every = (np.maximum(square - sums.self_pairs, 0) for square in squares)
    return both, in_a, in_b, every


def _entropies(sums: Sums) -> tuple[Floats, Floats, Floats]:
    """The entropies of a and b and their mutual information, in nats, with rounding noise removed."""
    log_total = np.log(np.where(sums.total > 0, sums.total, 1))
    a, b, joint = (log_total - ratio(logs, sums.total) for logs in (sums.a_logs, sums.b_logs, sums.cell_logs))
    a, b = np.where(a > 1e-13, a, 0), np.where(b > 1e-13, b, 0)
    return a, b, np.clip(a + b - joint, 0, np.minimum(a, b))


def _mirkin(sums: Sums) -> Floats:
    return sums.a_squares + sums.b_squares - 2 * sums.cell_squares


def _rand(sums: Sums) -> Floats:
    return 1 - ratio(_mirkin(sums), _pairs(sums)[3])


def _adjusted_rand(sums: Sums) -> Floats:
    _, in_a, in_b, every = _pairs(sums)
    return 1 - ratio(_mirkin(sums) * every, in_a * (every - in_b) + in_b * (every - in_a))


def _jaccard(sums: Sums) -> Floats:
    both, in_a, in_b, _ = _pairs(sums)
    return ratio(both, in_a + in_b - both, 1)


def _adjusted_jaccard(sums: Sums) -> Floats:
    _, in_a, in_b, every = _pairs(sums)
    by_chance = ratio(in_a * in_b, every)
    expected = ratio(by_chance, in_a + in_b - by_chance, 1)
    return ratio(_jaccard(sums) - expected, 1 - expected, 1)


def _geometric_mean(a: Floats, b: Floats) -> Floats:
    return np.sqrt(a * b)


def _arithmetic_mean(a: Floats, b: Floats) -> Floats:
    return (a + b) / 2


def _nmi(mean: Callable[[Floats, Floats], Floats], sums: Sums) -> Floats:
    a, b, mutual = _entropies(sums)
    return np.where(a + b == 0, 1.0, ratio(mutual, mean(a, b)))


def _ami(sums: Sums) -> Floats:
    if np.ptp(sums.tables.atoms.sample_mass):
        raise ValueError(
            "'ami' cannot take sample weights, since its model of chance shuffles equal samples. "
            "Use 'nmi' or 'adjusted_rand', or leave the weights out."
        )
    a, b, mutual = _entropies(sums)
    by_chance = sums.tables.apply(expected_mutual_information)
    are_equal = a + b - 2 * mutual < 1e-12
    return np.where(are_equal, 1.0, ratio(mutual - by_chance, _arithmetic_mean(a, b) - by_chance))


def _variation_of_information(sums: Sums) -> Floats:
    a, b, mutual = _entropies(sums)
    return a + b - 2 * mutual


def v_measure_formula(sums: Sums, beta: float = 1.0) -> Floats:
    a, b, mutual = _entropies(sums)
    return ratio((1 + beta) * mutual, beta * a + b, 1)


def _purity(sums: Sums) -> Floats:
    return ratio(sums.row_peaks, sums.total)


def _f_measure(sums: Sums) -> Floats:
    return ratio(sums.matched_f, sums.total)


def _matched_accuracy(sums: Sums) -> Floats:
    def matched(table: sparse.coo_array) -> float:
        return table.data[match_clusters(table.tocsr())[table.row] == table.col].sum()

    return ratio(sums.tables.apply(matched), sums.total)


def _element_centric(sums: Sums) -> Floats:
    def summed_scores(table: sparse.coo_array) -> float:
        larger_cluster = np.maximum(table.sum(axis=1)[table.row], table.sum(axis=0)[table.col])
        return ratio(table.data**2, larger_cluster).sum()

    return ratio(sums.tables.apply(summed_scores), sums.total)


MEASURES = {
    "rand": Measure(_rand, "squares"),
    "adjusted_rand": Measure(_adjusted_rand, "squares"),
    "jaccard": Measure(_jaccard, "squares"),
    "adjusted_jaccard": Measure(_adjusted_jaccard, "squares"),
    "mirkin": Measure(_mirkin, "squares", is_distance=True),
    "purity": Measure(_purity),
    "f_measure": Measure(_f_measure),
    "nmi": Measure(partial(_nmi, _geometric_mean), "logs"),
    "nmi_arithmetic": Measure(partial(_nmi, _arithmetic_mean), "logs"),
    "nmi_max": Measure(partial(_nmi, np.maximum), "logs"),
    "variation_of_information": Measure(_variation_of_information, "logs", is_distance=True),
    "v_measure": Measure(v_measure_formula, "logs"),
    "ami": Measure(_ami, "cells"),
    "matched_accuracy": Measure(_matched_accuracy, "cells"),
    "element_centric": Measure(_element_centric, "cells"),
}
_SHORT_NAMES = {"ari": "adjusted_rand", "vi": "variation_of_information", "anmi": "nmi"}


def as_measure(measure: MeasureLike | str) -> Measure:
    """The measure of a name, or of a function of two label arrays that returns a similarity."""
    if isinstance(measure, Measure):
        return measure
    if callable(measure):
        name = getattr(measure, "__name__", "")
        is_own = name in MEASURES and getattr(measure, "__module__", "") == f"{__package__}.pairs"
        return MEASURES[name] if is_own else Measure(measure, "labels")
    check_choice("measure", measure, [*MEASURES, *_SHORT_NAMES])
    return MEASURES[_SHORT_NAMES.get(measure, measure)]


def names_distance(name: str) -> bool:
    """Whether this is the name of a measure of which less is better."""
    return name in (*MEASURES, *_SHORT_NAMES) and as_measure(name).is_distance
