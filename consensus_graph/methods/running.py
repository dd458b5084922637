"""Run methods on an ensemble, and bring their answers into the form of a result."""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd

from ..hierarchy import choose_for
from ..hierarchy.repair import filled
from ..hypergraph import Atoms, Hypergraph
from ..metrics import Measure
from ..support.arrays import spread
from ..support.checks import warn
from .base import Method, Solution
from .result import ConsensusResult


def combined(
    methods: list[Method],
    select_by: Measure | None,
    rng: np.random.Generator,
    ensemble: Hypergraph,
    choices: list[int] | None,
) -> ConsensusResult:
    """The result of the one method or, with `select_by`, the best of several. `choices` are the allowed k."""
    if select_by is None:
        result = _run(methods[0], ensemble, choices, rng)
    else:
        # Each method gets the seed that it would have had alone.
        result = _best_of([_run(each, ensemble, choices, copy.deepcopy(rng)) for each in methods], select_by)
    if choices is not None:
        _warn_if_outside(result, choices[0], choices[-1])
    return result


def _warn_if_outside(result: ConsensusResult, least: int, most: int) -> None:
    found, n_atoms = result.n_clusters, result.ensemble.n_atoms
    if found < least:
        hint = "The method 'auto' always finds as many."
        if n_atoms < least:
            hint = f"The ensemble has only {n_atoms} distinct label rows."
        warn(f"{result.method} found {found}, fewer than the {least} clusters asked for. {hint}")
    if found > most:
        warn(f"{result.method} found {found:,} clusters, more than the {most} asked for.")


def _best_of(results: list[ConsensusResult], measure: Measure) -> ConsensusResult:
    names = ["/".join(filter(None, [result.method, result.partitioner])) for result in results]
    scores = pd.Series([result.score(measure) for result in results], index=names, name="score")
    return replace(results[scores.argmin() if measure.is_distance else scores.argmax()], method_scores=scores)


def _run(
    method: Method, ensemble: Hypergraph, choices: list[int] | None, rng: np.random.Generator
) -> ConsensusResult:
    weighted, choice = ensemble.without_weightless(), None
    n_clusters = choices[0] if choices else None
    is_chosen = (len(choices) > 1) if choices else method.needs_k
    if is_chosen or method.reads_choice:
        choice = choose_for(weighted, rng)
        choice.warn_if_unrelated()
        n_clusters = choice.best_of(choices)
    if method.parts_atoms(ensemble):
        ensemble, weighted = ensemble.unmerged(), weighted.unmerged()
    solution = method.answer(weighted, n_clusters, choice, rng)
    if np.shape(solution.labels) != (weighted.n_atoms,):
        if _parts_atoms(solution, weighted, method):
            ensemble, weighted = ensemble.unmerged(), weighted.unmerged()
        solution = solution.take(weighted.atoms.sample)
    if not ensemble.sample_weight.all():
        solution = _with_weightless(solution, weighted.atoms, ensemble.atoms)
    solution = solution.largest_first(ensemble.atoms.mass)
    return ConsensusResult(ensemble, method, solution, choice, (choices or []) if is_chosen else None)


def _parts_atoms(solution: Solution, ensemble: Hypergraph, method: Method) -> bool:
    """Whether an answer by sample treats any identical samples differently."""
    if (shape := np.shape(solution.labels)) != (ensemble.n_samples,):
        raise ValueError(
            f"The labels from the method {method.name!r} have shape {shape}, but {ensemble.n_samples:,} "
            "are needed, one per sample."
        )
    atoms = ensemble.atoms
    labelled = np.flatnonzero(atoms.of_sample >= 0)
    own, first = solution.take(labelled), solution.take(atoms.sample[atoms.of_sample[labelled]])
    return bool(np.any(own.labels != first.labels) or np.any(own.membership != first.membership))


def _with_weightless(solution: Solution, weighted: Atoms, atoms: Atoms) -> Solution:
    """Samples of weight zero took no part, and now join the cluster that they most resemble."""
    source = np.full(atoms.n_atoms, -1)
    source[atoms.of_sample[weighted.sample]] = np.arange(weighted.n_atoms)
    labels = filled(atoms, spread(solution.labels, source, -1))
    membership = None
    if solution.membership is not None:
        used = solution.membership[:, np.unique(solution.labels)]
        membership = np.where(source[:, None] >= 0, used[source], np.eye(used.shape[1])[labels])
    return solution._replace(labels=labels, membership=membership, votes=None)
