import numpy as np
import pytest
from sklearn.metrics import fowlkes_mallows_score

import consensus_graph as cg
from consensus_graph.methods.median.objectives import objective_for
from tests import oracles
from tests.planted import noisy_copies

SEARCHES = [cg.HillClimbing, cg.Annealing, cg.Genetic]
HARD_CASES = [case for case in oracles.reference("median") if "labels" in case]


def name(case):
    return case["name"]


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("case", HARD_CASES, ids=name)
def test_searches_reach_the_exact_mirkin_optimum(search, case):
    labels = np.array(case["labels"]).T
    result = cg.consensus(labels, method=search(), random_state=0)
    assert cg.metrics.against(result.labels, labels, "mirkin").sum() == pytest.approx(
        2 * case["exact_symdiff"]["total"]
    )
    assert result.objective * case["r"] == pytest.approx(2 * case["exact_symdiff"]["total"])


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("seed", range(8))
def test_searches_reach_the_enumerated_optimum(search, seed):
    n_samples, n_clusters = 6 + seed % 4, 3 if seed % 3 == 2 else None
    labels = oracles.random_labels(seed, n_samples, 5 + seed % 3, 3, gaps=0.2 * (seed % 2))
    candidates, seen = oracles.all_partitions(n_samples), labels >= 0
    candidates = candidates[candidates.max(axis=1) == 2] if n_clusters else candidates
    joined = candidates[:, :, None] == candidates[:, None]
    costs = sum(
        ((joined != oracles.together(column)) & np.outer(has, has)).sum(axis=(1, 2))
        for column, has in zip(labels.T, seen.T, strict=True)
    )
    result = cg.consensus(labels, n_clusters, method=search(), random_state=seed)
    assert result.objective * labels.shape[1] == pytest.approx(costs.min())


@pytest.mark.parametrize("measure", [*cg.metrics.MEASURES, fowlkes_mallows_score])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_each_predicted_gain_equals_recomputation(measure, gaps):
    rng = np.random.default_rng(0)
    weights = {
        "partition_weight": rng.random(3),
        "sample_weight": None if callable(measure) or measure == "ami" else 0.5 + rng.random(16),
    }
    atoms = cg.Hypergraph.from_labels(oracles.random_labels(1, 16, 3, 3, gaps), **weights).atoms
    objective, labels = objective_for(atoms, measure), np.r_[3, np.arange(atoms.n_atoms - 1) % 3]
    position, rows, groups = objective.at(labels), np.arange(atoms.n_atoms), np.arange(5)
    expected = (
        np.array(
            [[objective.at(np.where(rows == row, group, labels)).value for group in groups] for row in rows]
        )
        - position.value
    )
    np.testing.assert_allclose(objective.gains(position, rows, groups), expected, atol=1e-9)
    targets, gains = objective.best_moves(position, groups)
    np.testing.assert_allclose(gains, expected[rows, targets], atol=1e-4)
    np.testing.assert_allclose(gains.clip(0), expected.max(axis=1), atol=1e-4)


@pytest.mark.parametrize(
    "measure", ["mirkin", "nmi", "adjusted_rand", "vi", "f_measure", cg.metrics.variation_of_information]
)
@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_improves_on_its_start_within_its_budget(search, measure):
    labels, truth = noisy_copies(40, 7, 3)
    result = cg.consensus(
        labels, 3, method=search(measure=measure, init=labels[:, 0], max_sweeps=12), random_state=0
    )
    start = cg.metrics.against(labels[:, 0], labels, result.settings.measure).mean()
    is_distance = measure in ("mirkin", "vi", cg.metrics.variation_of_information)
    assert result.objective == pytest.approx(result.score(result.settings.measure))
    assert result.objective < start if is_distance else result.objective > start
    assert cg.metrics.adjusted_rand(result.labels, truth) > 0.8


@pytest.mark.parametrize("search", SEARCHES)
def test_one_sweep_is_no_worse_than_the_start(search):
    labels, truth = noisy_copies(200, 7, 3)
    result = cg.consensus(
        labels, method=search(init=cg.consensus(labels, 3).labels, max_sweeps=1), random_state=0
    )
    assert result.objective <= cg.consensus(labels, 3).score("mirkin") + 1e-9
    assert cg.metrics.adjusted_rand(result.labels, truth) > 0.9


@pytest.mark.parametrize("case", HARD_CASES, ids=name)
@pytest.mark.parametrize(("measure", "theirs"), [("mirkin", "symdiff"), ("vi", "VI")])
def test_best_of_k_is_clues_medoid(case, measure, theirs):
    result = cg.consensus(np.array(case["labels"]).T, method=cg.BestOfK(measure=measure))
    assert any(
        oracles.same_partition(result.labels, case["labels"][at]) for at in case["medoid"][theirs]["indices"]
    )


@pytest.mark.parametrize("n_clusters", [6, None])
@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_on_a_subset_beats_the_truth_and_keeps_a_tiny_class(search, n_clusters):
    labels, truth = noisy_copies(50_000, 20, 5, noise=0.25)
    labels[:8], truth[:8] = 5, 5
    result = cg.consensus(labels, n_clusters, method=search(max_sweeps=30), random_state=0)
    assert result.ensemble.n_atoms > 32_000
    assert result.objective == pytest.approx(result.score("mirkin"))
    assert result.objective <= cg.metrics.against(truth, labels, "mirkin").mean() * (1 + 1e-12)
    assert len(set(result.labels[:8])) == 1
    assert result.labels[0] >= 5
