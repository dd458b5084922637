"""Bagging, and Rozmus's study."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs

import consensus_graph as cg


def test_the_membership_is_the_mean_of_the_members_in_their_best_order():
    model = cg.BaggedClustering(4, random_state=0).fit(cg.datasets.make_smiley(200, random_state=0)[0])
    matched = []
    for member in model.ensemble_.partitions:
        matrix = np.eye(4)[member.labels]
        matched.append(matrix[:, linear_sum_assignment(model.membership_.T @ matrix, maximize=True)[1]])
    assert_allclose(model.membership_, np.mean(matched, axis=0))
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


@pytest.mark.parametrize("base", ["kmeans", "cmeans"])
@pytest.mark.parametrize("cooccurrence", [None, "kmeans", "cmeans"])
def test_all_six_variants_on_more_samples_than_a_matrix_could_hold(base, cooccurrence):
    X, y = make_blobs(60_000, centers=[[0, 0], [20, 0]], random_state=0)
    model = cg.BaggedClustering(base=base, cooccurrence=cooccurrence, n_partitions=2, n_cooccurrence=2)
    assert cg.metrics.adjusted_rand(y, model.set_params(random_state=0).fit_predict(X)) == 1


def test_cmeans_members_are_soft():
    X, _ = cg.datasets.make_2dnormals(300, random_state=0)
    bagged, single = cg.BaggedClustering(base="cmeans", random_state=0).fit(X), cg.FuzzyCMeans().fit(X)
    assert_allclose(bagged.membership_.max(axis=1), single.membership_.max(axis=1), atol=0.06)


def test_samples_with_equal_rows_of_cooccurrence_stay_together():
    X, _ = cg.datasets.make_cassini(300, random_state=0)
    model = cg.BaggedClustering(3, cooccurrence="kmeans", random_state=0).fit(X)
    atoms = model.cooccurrence_.atoms
    assert model.cooccurrence_.n_partitions == 10
    assert_array_equal(model.labels_, model.labels_[atoms.sample][atoms.of_sample])


def test_a_base_may_find_its_own_number_of_clusters():
    X, y = make_blobs(200, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    model = cg.BaggedClustering(3, base=DBSCAN(3), n_partitions=3, random_state=0)
    assert cg.metrics.adjusted_rand(y, model.fit_predict(X)) == 1


@pytest.mark.filterwarnings("ignore:Bagging found")
def test_bagging_steadies_kmeans():
    X, y = cg.datasets.make_cuboids(200, random_state=0)
    single, bagged = (
        cg.stability(cg.BaggedClustering(4, n_partitions=size), X, truth=y, n_repeats=15, random_state=0)
        for size in (1, 25)
    )
    assert bagged.stability > single.stability + 0.05
    assert bagged.accuracy > single.accuracy + 0.05


def test_the_study_writes_its_table_and_both_figures(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr(sys, "argv", ["bagging_study.py", "--quick", "--output", str(tmp_path)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "bagging_study.py"), run_name="__main__")
    table = pd.read_csv(tmp_path / "bagging_study.csv", index_col=["dataset", "variant"])
    assert len(table) == 48
    assert table.loc[("shapes", "bag_cmeans"), "accuracy"] == 1
    assert table.loc["spirals", "accuracy"].max() < 0.1
    assert sorted(path.stem for path in tmp_path.glob("*.png")) == ["stability", "stability_and_accuracy"]
