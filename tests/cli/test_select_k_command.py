"""``consensus-graph select-k``."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose
from sklearn.datasets import make_blobs

import consensus_graph as cg
from consensus_graph.cli import main

X, y = make_blobs(45, 12, centers=3, random_state=1)
FEATURES = pd.DataFrame(X.round(3), pd.Index([f"s{row}" for row in range(45)], name="id")).add_prefix("g")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FEATURES.to_csv("features.csv")


def run(arguments):
    command = ["select-k", "--resamples", "10", "--nulls", "3", "-j", "1", *arguments.split()]
    return CliRunner().invoke(main, command, catch_exceptions=False)


def test_it_equals_the_library_on_genes_by_patients():
    FEATURES.T.to_csv("genes.csv")
    outcome = run("genes.csv --transpose -k 2-4 --base hierarchical --distance pearson --table k.csv")
    options = {"parameters": {"metric": "pearson"}, "n_resamples": 10, "n_null": 3, "random_state": 0}
    expected = cg.select_k(FEATURES, range(2, 5), base="hierarchical", **options)
    found = pd.read_csv(io.StringIO(outcome.stdout), index_col="id")
    assert list(found) == ["label", "confidence", "k_2", "k_3", "k_4"]
    assert cg.metrics.adjusted_rand(y, found["label"].to_numpy()) == 1
    assert_allclose(found, expected.to_frame(), atol=1e-4)
    assert_allclose(pd.read_csv("k.csv", index_col="k"), expected.table, atol=1e-4)
    assert outcome.stderr.endswith("k = 3.\n")


def test_data_without_clusters_gets_one_label_and_a_report():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(45, 3)), FEATURES.index, list("abc"))
    noise.assign(site=np.array(list("xyz"))[y]).to_csv("noise.csv")
    outcome = run("noise.csv -k 2 --annotations site -o labels.csv --report k.html")
    assert "finds no clusters" in outcome.stderr
    assert "finds no clusters" in Path("k.html").read_text("utf-8")
    assert "Clusters against site" in Path("k.html").read_text("utf-8")
    assert not pd.read_csv("labels.csv")["label"].any()


def test_it_says_when_the_candidates_may_end_too_soon():
    assert "try larger ones" in run("features.csv -k 2-3 --nulls 0").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--distance pearson", 2, "Add --base hierarchical or --base pam"),
        ("--base pam --linkage ward", 2, "Add --base hierarchical."),
        ("--annotations g0", 2, "Add --report"),
        ("--table a.csv -o a.csv", 2, "name the same file"),
        ("--table features.csv", 1, "features.csv"),
        ("--report k.pdf", 1, ".html"),
        ("--nulls 1", 1, "is too few"),
        ("-k 1", 2, "2-8"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(arguments, status, message):
    outcome = run(f"features.csv {arguments}")
    assert (outcome.exit_code, outcome.stdout) == (status, "")
    assert message in outcome.stderr
    assert Path("features.csv").read_text() == FEATURES.to_csv()
