"""``consensus-graph cluster``."""

import io

import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.datasets import make_blobs

import consensus_graph as cg
from consensus_graph.cli import main

X, y = make_blobs(60, 3, centers=3, cluster_std=0.4, random_state=1)
FEATURES = pd.DataFrame(X.round(3), pd.Index([f"s{row}" for row in range(60)], name="id"), list("abc"))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FEATURES.to_csv("features.csv")


def run(command):
    return CliRunner().invoke(main, command.split(), catch_exceptions=False)


def labels(command):
    outcome = run(command)
    assert outcome.exit_code == 0, outcome.stderr
    return pd.read_csv(io.StringIO(outcome.stdout), index_col="id")["label"]


def test_it_equals_the_library_and_its_ensemble_can_be_combined():
    found = labels("cluster features.csv -k 5 --seed 7 --members 8 --subsample 0.9 --ensemble members.csv")
    model = cg.ConsensusClustering(5, n_partitions=8, subsample=0.9, random_state=7).fit(FEATURES)
    assert found.index.equals(FEATURES.index)
    assert found.tolist() == model.labels_.tolist()
    assert (cg.Hypergraph.from_labels(cg.read_labels("members.csv")).labels == model.ensemble_.labels).all()
    assert cg.metrics.adjusted_rand(y, labels("combine members.csv -k 3").to_numpy()) == 1


def test_standardize_undoes_units():
    FEATURES.assign(noise=[1000 * (row * 7 % 60) for row in range(60)]).to_csv("units.csv")
    assert cg.metrics.adjusted_rand(y, labels("cluster units.csv -k 3").to_numpy()) < 0.2
    assert cg.metrics.adjusted_rand(y, labels("cluster units.csv -k 3 --standardize").to_numpy()) == 1


def test_the_example_is_scored():
    assert "Against 'truth': ARI 0." in run("cluster --example -k 3").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("holed.csv", "row 's1', column 'b'"),
        ("holed.csv --standardize", "row 's1', column 'b'"),
        ("features.csv -k 61", "60 distinct rows"),
        ("features.csv --method mlca", "Did you mean 'mcla'"),
        ("features.csv -o same.csv --ensemble ./same.csv", "same file"),
        ("features.csv --ensemble features.csv", "features.csv"),
    ],
)
def test_mistakes_are_named_and_nothing_is_lost(arguments, message):
    FEATURES.assign(b=FEATURES["b"].drop("s1")).to_csv("holed.csv")
    outcome = run(f"cluster {arguments}")
    assert outcome.exit_code != 0
    assert message in outcome.stderr
    assert pd.read_csv("features.csv", index_col="id").equals(FEATURES)
