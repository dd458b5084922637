import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from sklearn import metrics as sk

import consensus_graph as cg
from consensus_graph import metrics
from consensus_graph.metrics.matching import match_clusters
from tests import oracles


@pytest.mark.parametrize("case", oracles.reference("metrics"), ids=lambda case: case["name"])
def test_values_of_clue(case):
    a, b, theirs = (
        case["a"],
        case["b"],
        case["agreement"] | {key: case["dissimilarity"][key] for key in ("VI", "symdiff")},
    )
    ours = {
        "Rand": metrics.rand(a, b),
        "cRand": metrics.adjusted_rand(a, b),
        "NMI": metrics.nmi(a, b),
        "Jaccard": metrics.jaccard(a, b),
        "purity": metrics.purity(a, b),
        "purity_swapped": metrics.purity(b, a),
        "VI": metrics.variation_of_information(a, b),
        "symdiff": metrics.mirkin(a, b) / 2,
        "diag": np.mean(metrics.align(a, b) == np.array(b)),
    }
    defined = {name: theirs[name] for name in ours if theirs[name] is not None}
    assert {name: ours[name] for name in defined} == pytest.approx(defined, abs=1e-12)


PAIRS = [(case["a"], case["b"]) for case in oracles.reference("metrics")] + [([0], [0])]


@pytest.mark.parametrize(("a", "b"), PAIRS)
def test_values_of_scikit_learn_including_degenerate_cases(a, b):
    assert metrics.rand(a, b) == pytest.approx(sk.rand_score(a, b))
    assert metrics.adjusted_rand(a, b) == pytest.approx(sk.adjusted_rand_score(a, b), abs=1e-12)
    assert metrics.v_measure(a, b, beta=2) == pytest.approx(sk.v_measure_score(b, a, beta=2), abs=1e-12)
    for average in ("geometric", "arithmetic", "max"):
        expected = sk.normalized_mutual_info_score(a, b, average_method=average)
        assert metrics.nmi(a, b, average=average) == pytest.approx(expected, abs=1e-12)


def test_f_measure_and_adjusted_jaccard_by_hand():
    a, b = [0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 1, 1]
    assert metrics.f_measure(a, b) == pytest.approx(2 / 6 * 4 / 5 + 4 / 6 * 6 / 7)
    by_chance = (6 * 7 / 15) / (6 + 7 - 6 * 7 / 15)
    assert metrics.adjusted_jaccard(a, b) == pytest.approx((4 / 9 - by_chance) / (1 - by_chance))
    assert metrics.contingency(a, b).to_numpy().tolist() == [[2, 1], [0, 3]]


@pytest.mark.parametrize("measure", metrics.MEASURES)
@pytest.mark.parametrize("most", [4, 400])
def test_the_three_forms_agree_on_the_samples_that_both_label(measure, most):
    labels = oracles.random_labels(3, 500, 4, most, gaps=0.2)
    labels = np.column_stack([labels, labels[:, 1]])
    ensemble = cg.Hypergraph.from_labels(labels, partition_weight=[1, 2, 0, 1, 1])
    expected = [
        [metrics.compare(*np.array([a, b])[:, (a >= 0) & (b >= 0)], measure) for b in labels.T]
        for a in labels.T
    ]
    np.testing.assert_allclose(metrics.pairwise(ensemble, measure), expected, atol=1e-9)
    np.testing.assert_allclose(metrics.against(labels[:, 2], ensemble, measure), expected[2], atol=1e-9)


def test_anmi_weighs_members_by_weight_and_coverage():
    labels, own = oracles.random_labels(4, 60, 3, gaps=0.3), np.arange(60) % 3
    values = [metrics.nmi(own, column) for column in labels.T]
    expected = np.average(values, weights=[1, 2, 3] * (labels >= 0).sum(axis=0))
    assert metrics.anmi(own, cg.Hypergraph.from_labels(labels, partition_weight=[1, 2, 3])) == pytest.approx(
        expected
    )


def test_partitions_without_a_common_sample_have_no_value():
    assert np.isnan(metrics.nmi([0, 0, None], [None, None, 0]))


def test_series_are_aligned_by_name():
    ensemble = pd.DataFrame({"u": [0, 0, 1]}, index=list("abc"))
    assert metrics.against(pd.Series([5, 7, 7], index=list("cba")), ensemble)["u"] == pytest.approx(1)


def test_diversity():
    labels = oracles.random_labels(5, 40, 3)
    pairs = [sk.adjusted_rand_score(labels[:, a], labels[:, b]) for a, b in [(0, 1), (0, 2), (1, 2)]]
    assert metrics.diversity(labels) == pytest.approx(1 - np.mean(pairs))
    assert metrics.diversity(labels[:, [0, 0]]) == 0


def test_alignment_keeps_the_references_names():
    assert metrics.align([1, 1, 0, 2, -1], list("xxyyy")).tolist() in (
        ["x", "x", "y", "unmatched 1", None],
        ["x", "x", "unmatched 1", "y", None],
    )


@pytest.mark.parametrize("shape", [(300, 400), (400, 300)])
def test_sparse_matching_is_optimal(shape):
    rng = np.random.default_rng(0)
    overlap = rng.integers(1, 50, shape) * (rng.random(shape) < 0.01)
    partner = match_clusters(sparse.csr_array(overlap))
    matched = np.flatnonzero(partner >= 0)
    assert len(set(partner[matched])) == len(matched) == 300
    assert (
        overlap[matched, partner[matched]].sum()
        == overlap[linear_sum_assignment(overlap, maximize=True)].sum()
    )


def test_weighted_pair_counts_use_only_the_samples_that_both_label():
    ensemble = cg.Hypergraph.from_partitions(
        {"a": [0, 0, 1, 1, -1], "b": [0, 1, 0, 1, 0]}, sample_weight=[1, 1, 1, 1, 9]
    )
    assert metrics.pairwise(ensemble, "rand").loc["a", "b"] == pytest.approx(1 / 3)
    assert metrics.against([0, 0, 1, 1, -1], ensemble, metrics.adjusted_rand)["b"] == pytest.approx(-0.5)


def test_missing_applies_to_the_ensemble_too():
    assert metrics.anmi([0, 0, 1, 1], np.array([[0, 0, 1, 9]]).T, missing=9) == pytest.approx(1)
