"""What every estimator promises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import consensus_graph as cg

X, y = make_blobs([90, 60, 50], 4, cluster_std=0.6, random_state=3)
ESTIMATORS = [
    cg.FuzzyCMeans(),
    cg.LandmarkSpectral(3),
    cg.ConsensusClustering(3, n_partitions=4),
    cg.BaggedClustering(n_partitions=5, init="k-means++"),
    cg.BaggedClustering(base="cmeans", cooccurrence="kmeans", n_partitions=3, n_cooccurrence=3),
]
VARIANTS = [
    cg.ConsensusClustering(base=AgglomerativeClustering(4), subsample=0.7, features=3, n_partitions=5),
    cg.BaggedClustering(base="cmeans"),
    cg.BaggedClustering(base=AgglomerativeClustering(), n_partitions=5),
]


@pytest.fixture(params=[*ESTIMATORS, *VARIANTS], ids=lambda estimator: type(estimator).__name__)
def estimator(request):
    return clone(request.param).set_params(n_clusters=3, random_state=0)


# The checks fit pure noise, in which fewer clusters may be found than were asked for.
@pytest.mark.filterwarnings("ignore::consensus_graph.support.checks.ConsensusWarning")
@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::consensus_graph.support.checks.ConsensusWarning")
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_a_pickled_pipeline_predicts_new_samples(estimator):
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), estimator)
    labels = pipeline.fit_predict(pd.DataFrame(X[:150]).add_prefix("x"))
    restored = pickle.loads(pickle.dumps(pipeline))
    predicted = restored.predict(pd.DataFrame(X).add_prefix("x"))
    assert_array_equal(predicted[:150], labels)
    assert cg.metrics.adjusted_rand(y, predicted) == 1


def test_training_samples_keep_their_labels_even_in_noise(estimator):
    noise = np.random.default_rng(0).random((150, 3))
    assert_array_equal(estimator.fit(noise).predict(noise), estimator.labels_)


def test_a_generator_is_a_seed_and_global_state_is_left_alone(estimator):
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    runs = [estimator.set_params(random_state=np.random.default_rng(1)).fit_predict(X) for _ in range(2)]
    assert_array_equal(*runs)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


def test_as_many_clusters_as_distinct_rows_and_no_more(estimator):
    rows = np.arange(300) % 3
    if not hasattr(getattr(estimator, "base", None), "fit"):
        assert cg.metrics.adjusted_rand(rows, estimator.fit_predict(X[rows])) == 1
    with pytest.raises(ValueError, match="2 distinct rows"):
        estimator.fit(X[rows % 2])


def test_nan_and_text_are_named(estimator):
    with pytest.raises(ValueError, match=r"NaN .* row 2, column 0"):
        estimator.fit([[0.0], [1], [np.nan], [3]])
    with pytest.raises(ValueError, match=r"Column 'kind' .* text"):
        estimator.fit(pd.DataFrame(X).add_prefix("x").assign(kind="cat"))
