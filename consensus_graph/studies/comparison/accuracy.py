"""The measures by which a study scores its runs against the truth."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...hypergraph import Hypergraph, LabelsLike
from ...metrics import Measure, against
from ...metrics.ensembles import codes_for
from ...metrics.formulas import MeasureLike, as_measure
from ...support.advice import Option, either, message_of
from ...support.arrays import Ints
from ...support.checks import as_list
from .runs import Outcome, reason
from .table import NOTES, RUN, SCORES

type Measures = MeasureLike | Iterable[MeasureLike | str] | Mapping[Any, MeasureLike | str]

DRAW = ["dataset", "size", "draw"]


def named_measures(measures: Measures | None) -> dict[str, Measure]:
    """One measure, a list, or a dict by the names of their columns. By default the ARI and the NMI."""
    if isinstance(measures, Mapping):
        pairs = [(str(name), measure) for name, measure in measures.items()]
    else:
        pairs = [(_name(each), each) for each in as_list(["ari", "nmi"] if measures is None else measures)]
    if not pairs:
        raise ValueError("measures is empty. Name at least one, or leave it out.")
    named: dict[str, Measure] = {}
    for name, measure in pairs:
        if name in (*named, *DRAW, *RUN, *SCORES, *NOTES):
            raise ValueError(
                f"The table would have two columns called {name!r}. "
                + either(
                    "Give the measures names of their own, as in measures={'mine': function}.",
                    "Name each measure once.",
                )
            )
        named[name] = as_measure(measure)
    return named


def truth_codes(truth: LabelsLike, ensemble: Hypergraph) -> Ints:
    """Known classes as numbers from 0 in the order of the samples, with -1 for none."""
    try:
        classes = codes_for(truth, ensemble)
    except ValueError as error:
        cause: str = message_of(error)
        if any(isinstance(part, Option) and part.name == "missing" for part in message_of(error).parts):
            # A study has no such option.
            cause = (
                "One of its values could be a class or mean 'unknown'. "
                "Number the classes from 0, with -1 or NaN where unknown."
            )
        raise ValueError("truth cannot be used. " + cause) from None
    if classes.max() < 0:
        raise ValueError("truth labels none of the samples. Check its names, or leave it out.")
    return classes


def scored(outcome: Outcome, classes: Ints | None, measures: dict[str, Measure]) -> dict[str, Any]:
    """A run's row with its accuracy. A measure that fails on these labels costs this run only."""
    if outcome.labels is None or classes is None:
        return outcome.row
    try:
        return outcome.row | _accuracy(outcome.labels, classes, measures)
    except Exception as error:
        return {"error": f"A measure failed. {reason(error)}"}


def check_measures(measures: dict[str, Measure], ensemble: Hypergraph, classes: Ints) -> None:
    """Score the most detailed member, so that a faulty function shows before the runs are paid for."""
    finest = max(ensemble.partitions, key=lambda partition: partition.n_clusters)
    _accuracy(finest.labels, classes, measures)


def _accuracy(labels: Ints, classes: Ints, measures: dict[str, Measure]) -> dict[str, float]:
    """Each measure of the labels, as first argument, and the classes. Every sample counts once."""
    truth = Hypergraph.from_partitions([classes], missing=-1)
    return {name: float(against(labels, truth, measure).iloc[0]) for name, measure in measures.items()}


def _name(measure: Any) -> str:
    function = measure.formula if isinstance(measure, Measure) else measure
    function = getattr(function, "func", function)
    return measure if isinstance(measure, str) else getattr(function, "__name__", "measure").lstrip("_")
