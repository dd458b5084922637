"""`ConsensusClustering` on features in chunks."""

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.datasets import make_blobs

import consensus_graph as cg
from consensus_graph.generation import chunks

X, TRUTH = make_blobs(6000, 4, centers=3, random_state=1)


@pytest.fixture
def small_sample(monkeypatch):
    monkeypatch.setattr(chunks, "MOST_ROWS", 600)
    monkeypatch.setattr(chunks, "ROWS_PER_ROUND", 5)


def fitted(features, n_clusters=None, **options):
    return cg.ConsensusClustering(n_clusters, n_partitions=6, random_state=0, **options).fit(features)


@pytest.mark.parametrize("n_clusters", [None, 4])
def test_features_that_fit_the_sample_give_the_in_memory_result(n_clusters):
    lazy, model = (fitted(each, n_clusters) for each in (da.from_array(X[:500], (150, 3)), X[:500]))
    assert lazy.labels_.chunks == ((150, 150, 150, 50),)
    assert_array_equal(lazy.labels_.compute(), model.labels_)
    assert_allclose(lazy.confidence_.compute(), model.confidence_, atol=1e-9)
    assert_array_equal(model.predict(da.from_array(X, 2500)).compute(), model.predict(X))


def test_a_small_distant_group_survives_in_any_chunks(small_sample, monkeypatch):
    points, truth = X.copy(), TRUTH.copy()
    points[4000:4010], truth[4000:4010] = 40 + X[:10] / 20, 3
    whole = da.from_array(points, (2500, -1))
    expected = fitted(whole).labels_.compute()
    assert cg.metrics.adjusted_rand(expected, truth) > 0.99
    assert_array_equal(np.flatnonzero(expected == expected[4000]), np.arange(4000, 4010))

    for form in (whole.rechunk(((0, 1, 5999), (2, 2))), whole[whole[:, 0] > -99]):
        assert_array_equal(fitted(form).labels_.compute(), expected)
    monkeypatch.setattr(chunks, "available_bytes", lambda: 0)
    assert_array_equal(fitted(whole).labels_.compute(), expected)


def test_a_frame_keeps_its_names_and_a_base_need_not_predict(small_sample):
    frame = pd.DataFrame(X, pd.RangeIndex(5, 6005, name="cell"), list("abcd"))
    table = dd.from_pandas(frame, npartitions=3)
    model = fitted(table, 3, base=AgglomerativeClustering(3), subsample=0.5)
    labels = model.labels_.compute()
    assert labels.index.equals(frame.index)
    assert cg.metrics.adjusted_rand(labels.to_numpy(), TRUTH) > 0.99
    assert model.result_.clusters["size"].sum() == len(X)
    assert model.predict(table).compute().equals(labels)
    assert_array_equal(model.predict(frame[:50]), labels[:50])
    with pytest.raises(ValueError, match="feature names"):
        model.predict(table.rename(columns={"a": "z"}))


@pytest.mark.parametrize(
    ("features", "options", "message"),
    [
        (np.where(np.arange(6000)[:, None] == 5003, np.nan, X), {}, "Counting from row 5,000.*3"),
        (X, {"method": "pta"}, "'pta' cannot work chunk"),
        (X[:4], {"base": DBSCAN(metric="precomputed")}, "precomputed base cannot"),
        (X[:0], {}, "no rows"),
    ],
)
def test_faults_are_named(small_sample, features, options, message):
    with pytest.raises(ValueError, match=message):
        fitted(da.from_array(features, (1000, -1)), **options)
