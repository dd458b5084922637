"""`stability`: how much a clusterer's answer depends on its seed (Kuncheva and Vetrov, 2006)."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..generation.bases import Base, SupportsFitPredict, as_base
from ..generation.features import FeaturesLike, sample_names
from ..graphs.networks import NetworkLike, as_network, is_graph, node_names
from ..hypergraph import DEFAULT_MISSING, Hypergraph, LabelsLike, Missing
from ..hypergraph.forms import TableLike
from ..metrics import against, pairwise
from ..metrics.formulas import MeasureLike, as_measure
from ..support.arrays import Floats, Ints
from ..support.checks import check_count
from ..support.lazy import refuse_lazy
from ..support.parallel import parallel_map
from ..support.seeds import Seed, as_generator, draw_seed


@dataclass(frozen=True, eq=False)
class Stability:
    """The result of `stability`.

    Attributes
    ----------
    stability, stability_se : float
        The mean agreement between two runs, and its jackknife standard error.
    accuracy, accuracy_se : float or None
        The mean agreement with the truth, if one was given, and its standard error.
    runs : DataFrame
        One row per run: its number of clusters, its mean agreement with the others, and its accuracy.
    ensemble : Hypergraph
        The labels of all runs.
    """

    stability: float
    stability_se: float
    accuracy: float | None
    accuracy_se: float | None
    runs: pd.DataFrame = field(repr=False)
    ensemble: Hypergraph = field(repr=False)


def stability(
    estimator: SupportsFitPredict | Callable[..., LabelsLike],
    X: FeaturesLike | NetworkLike | TableLike,
    *,
    truth: LabelsLike | None = None,
    n_repeats: int = 50,
    measure: MeasureLike = "adjusted_rand",
    missing: Missing = DEFAULT_MISSING,
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Stability:
    """Fit a clusterer many times with different seeds, and measure how well the results agree.

    Parameters
    ----------
    estimator : clusterer with `fit_predict`, or function from X to labels
        It is left as it is. Each copy gets a fresh seed in every `random_state`, nested ones included.
    X : features or a network
        Or whatever else the estimator takes.
    truth : labels, optional
        Known classes, for the accuracy. A Series is matched to the rows or nodes by name.
    n_repeats : int, default: 50
        The number of runs.
    measure : str or function, default: "adjusted_rand"
        Two partitions are compared on the samples that both label, so noise (-1) is left out.
    missing : value or list of values, optional
        What means "no class" in `truth`.
    random_state : int or Generator, optional
        Fixes the seeds of all runs.
    n_jobs : int, optional
        Workers, through joblib. It never changes the answer.
    progress : bool, default: True
        Show a bar on standard error once the work has taken two seconds.

    Returns
    -------
    Stability
        The mean agreement between two runs, and with the truth.

    References
    ----------
    Kuncheva and Vetrov (2006). Evaluation of stability of k-means cluster ensembles with respect to random
    initialization. IEEE Transactions on Pattern Analysis and Machine Intelligence 28.

    Examples
    --------
    >>> from sklearn.cluster import KMeans
    >>> result = stability(KMeans(2), [[0.0], [0.1], [5.0], [5.1]], truth=[0, 0, 1, 1], n_repeats=5)
    >>> result.stability, result.accuracy
    (1.0, 1.0)
    """
    refuse_lazy(X)
    check_count("n_repeats", n_repeats, 2)
    if isinstance(estimator, str):
        raise TypeError(f"estimator is the name {estimator!r}. Pass an estimator or a function.")
    base, measure, rng = as_base(estimator), as_measure(measure), as_generator(random_state)
    seeds = [draw_seed(rng) for _ in range(n_repeats)]
    names = node_names(as_network(X)) if is_graph(X) else sample_names(X)
    # The first run shows a fault in the estimator or in the truth before the others are paid for.
    first = _run(seeds[0], base, X)
    if truth is not None:
        against(truth, Hypergraph.from_labels(0 * first, sample_names=names), missing=missing)
    others = parallel_map(_run, seeds[1:], base, X, n_jobs=n_jobs, progress="Runs" if progress else None)
    ensemble = Hypergraph.from_labels(
        np.column_stack([first, *others]),
        missing=-1,
        sample_names=names,
        provenance=[{"algorithm": base.name, "seed": seed} for seed in seeds],
    )

    between = pairwise(ensemble, measure).to_numpy()
    with_others = (between.sum(axis=1) - between.diagonal()) / (n_repeats - 1)
    runs = pd.DataFrame({"n_clusters": list(map(len, ensemble.cluster_names)), "stability": with_others})
    accuracy = accuracy_se = None
    if truth is not None:
        runs["accuracy"] = against(truth, ensemble, measure, missing=missing)
        accuracy, accuracy_se = float(runs["accuracy"].mean()), float(runs["accuracy"].sem())
    estimate = float(with_others.mean()), _jackknife_error(with_others)
    return Stability(*estimate, accuracy, accuracy_se, runs.rename_axis("run"), ensemble)


def _run(seed: int, base: Base, X: Any) -> Ints:
    return base.fit(X, {}, np.random.default_rng(seed)).labels


def _jackknife_error(with_others: Floats) -> float:
    """Leaving a run out moves the mean over pairs in proportion to that run's own mean."""
    n_runs = len(with_others)
    return float(2 * np.sqrt(n_runs - 1) / (n_runs - 2) * with_others.std()) if n_runs > 2 else np.nan
