"""Pairwise stability and average accuracy."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import consensus_graph as cg

X, y = cg.datasets.make_smiley(100, random_state=0)


def mean_agreement(runs):
    return np.mean([adjusted_rand_score(a, b) for a, b in combinations(runs, 2)])


def test_equals_the_definitions():
    pipeline = make_pipeline(StandardScaler(), KMeans(4, init="random", n_init=1, random_state=0))
    result = cg.stability(pipeline, X, truth=y, n_repeats=8, random_state=0)
    runs = result.ensemble.labels.T
    accuracies = [adjusted_rand_score(y, run) for run in runs]
    without_one = [mean_agreement(np.delete(runs, run, axis=0)) for run in range(8)]
    assert result.stability == pytest.approx(mean_agreement(runs))
    assert result.stability < 0.95
    assert result.stability_se == pytest.approx(np.sqrt(7 * np.var(without_one)))
    assert result.accuracy == pytest.approx(np.mean(accuracies))
    assert result.accuracy_se == pytest.approx(np.std(accuracies, ddof=1) / np.sqrt(8))


def test_a_deterministic_clusterer_is_stable():
    result = cg.stability(AgglomerativeClustering(3), X, n_repeats=3)
    assert (result.stability, result.stability_se, result.accuracy) == (1, 0, None)


def test_the_truth_is_matched_by_name():
    frame = pd.DataFrame(X).rename(index="s{}".format)
    truth = pd.Series(y, frame.index).map("class {}".format)[::-1]
    assert cg.stability(lambda features: y, frame, truth=truth, n_repeats=2).accuracy == 1


@pytest.mark.parametrize(
    ("estimator", "options", "message"),
    [
        (StandardScaler(), {}, "not a clusterer"),
        (KMeans(2), {"n_repeats": 1}, "at least 2"),
        (KMeans(2), {"truth": y[:9]}, "100 labels"),
    ],
)
def test_bad_input_names_the_cause(estimator, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cg.stability(estimator, X, **options)
