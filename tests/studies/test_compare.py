"""Comparison studies."""

import os
import pickle
import sys
import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

import consensus_graph as cg
from consensus_graph.methods import running
from tests.export.samples import awkward, noisy

LABELS = pd.DataFrame(noisy(90, 6, 3, noise=0.6), index=[f"s{row}" for row in range(90)])
TRUTH = pd.Series(np.arange(90) % 3, index=LABELS.index)


def at_random(graph, n_clusters, random_state):
    return np.random.default_rng(random_state).integers(n_clusters, size=graph.n_vertices)


def broken(graph, n_clusters):
    raise RuntimeError("out of cheese")


@pytest.fixture(scope="module")
def table():
    grid = {"methods": ["auto", "cspa", "mcla"], "partitioners": ["spectral", at_random]}
    return cg.compare(LABELS, [3, 4], truth=TRUTH[::-1], n_seeds=3, random_state=5, **grid)


def test_each_run_equals_consensus_and_scores_as_scikit_learn(table):
    assert len(table) == (1 + 2 * 2) * 2 * 3
    assert set(table["seed"]) == {5, 6, 7}
    backends = {"none": None, "spectral": "spectral", "at_random": at_random}
    for run in table.itertuples():
        settings = {"method": run.method, "partitioner": backends[run.partitioner], "random_state": run.seed}
        with warnings.catch_warnings(action="ignore", category=cg.ConsensusWarning):
            result = cg.consensus(LABELS, run.k, **settings)
        assert table.labels(run.Index).to_dict() == result.to_frame()["label"].to_dict()
        sizes = np.bincount(result.labels)
        assert (run.n_clusters, run.anmi, run.balance) == pytest.approx(
            (len(sizes), result.anmi, sizes.min() / sizes.max())
        )
        assert run.ari == pytest.approx(adjusted_rand_score(TRUTH, result.labels))
        assert run.nmi == pytest.approx(
            normalized_mutual_info_score(TRUTH, result.labels, average_method="geometric")
        )
        assert run.seconds > 0


def test_stability_is_the_mean_agreement_between_seeds(table):
    for cell in table.summary().itertuples():
        runs = table[
            (table["method"] == cell.method)
            & (table["partitioner"] == cell.partitioner)
            & (table["k"] == cell.k)
        ]
        labels = runs.all_labels().to_numpy().T
        pairs = [adjusted_rand_score(labels[a], labels[b]) for a, b in [(0, 1), (0, 2), (1, 2)]]
        assert cell.stability == pytest.approx(np.mean(pairs))


def test_labels_follow_their_rows(table):
    worst = pickle.loads(pickle.dumps(table)).sort_values("anmi").reset_index(drop=True)
    assert worst.labels(0).equals(table.labels(table["anmi"].idxmin()))
    with pytest.raises(ValueError, match="lost its labels"):
        table[["anmi"]].labels(0)


def test_each_graph_is_built_once_and_k_chosen_once(monkeypatch):
    built, chosen, choose = [], [], running.choose_for

    @dataclass(frozen=True)
    class Counted(cg.CSPA):
        def graph(self, ensemble):
            built.append(1)
            return super().graph(ensemble)

    monkeypatch.setattr(running, "choose_for", lambda *args: chosen.append(1) or choose(*args))
    table = cg.compare(
        noisy(90, 6, 3), methods=[Counted()], partitioners=["spectral", "linkage", "leiden"], random_state=0
    )
    assert (len(built), len(chosen)) == (1, 1)
    assert table.summary()["k"].tolist() == [3, 3, pd.NA]
    assert (table["n_clusters"] == 3).all()


def test_a_failure_loses_no_other_cell():
    class Unbuildable(cg.CSPA):
        def graph(self, ensemble):
            raise MemoryError("too large")

    methods = {"ok": "cspa", "bad": Unbuildable(), "quits": lambda ensemble, k: sys.exit("bye")}
    table = cg.compare(
        LABELS, [3, 1000], methods=methods, partitioners=["linkage", broken], n_seeds=1, truth=TRUTH
    )
    errors = table.set_index(["method", "partitioner", "k"])["error"]
    assert errors["ok", "broken", 3] == "RuntimeError: out of cheese"
    assert errors["bad", "linkage", 3] == "MemoryError: too large"
    assert errors["quits", "none", 3] == "SystemExit: bye"
    assert "more than the 90 samples" in errors["ok", "linkage", 1000]
    assert table["ari"].notna().tolist() == (table["error"] == "").tolist() == [True] + [False] * 9
    assert table.all_labels().shape == (90, 1)
    with pytest.raises(ValueError, match="out of cheese"):
        table.labels(2)


def test_warnings_and_coarsening_are_recorded():
    backends = [lambda graph, k: np.zeros(graph.n_vertices), cg.Linkage(max_edges=100)]
    table = cg.compare(LABELS, 3, methods="cspa", partitioners=backends, n_seeds=1, random_state=0)
    assert "fewer than the 3" in table["warning"][0]
    assert "groups, refined" in table["coarsening"][1]
    assert table["stability"].isna().all()


def test_every_variant_has_its_own_name():
    methods = ["lwea", cg.LWEA(theta=1.0), cg.CSPA(partitioner="linkage"), "voting"]
    table = cg.compare(
        LABELS,
        3,
        methods=methods,
        partitioners=[cg.Linkage(method="single"), at_random, at_random],
        n_seeds=1,
    )
    assert table["partitioner"][:3].tolist() == ["linkage(method='single')", "at_random", "at_random #3"]
    assert table["method"].unique().tolist() == ["lwea", "lwea(theta=1.0)", "cspa", "voting"]
    assert table["partitioner"][6:].tolist() == ["linkage", "none"]


def test_workers_change_nothing():
    parent = os.getpid()

    def elsewhere(graph, n_clusters):
        return np.arange(graph.n_vertices) % (1 if os.getpid() == parent else 3)

    grid = {
        "methods": ["cspa", "hbgf"],
        "partitioners": ["spectral", elsewhere],
        "n_seeds": 2,
        "random_state": 0,
    }
    serial, parallel = (
        cg.compare(LABELS, 3, **where, **grid) for where in ({"isolate": False}, {"n_jobs": 2})
    )
    is_own = serial["partitioner"] == "elsewhere"
    pd.testing.assert_frame_equal(serial[~is_own].all_labels(), parallel[~is_own].all_labels())
    assert (set(serial["n_clusters"][is_own]), set(parallel["n_clusters"][is_own])) == ({1}, {3})


@pytest.mark.parametrize("shape", awkward())
def test_awkward_shapes(shape):
    ensemble = awkward()[shape]()
    truth = np.arange(ensemble.n_samples) % 3
    table = cg.compare(
        ensemble, min(3, len(truth)), methods=["eac", "hbgf"], truth=truth, n_seeds=2, random_state=0
    )
    assert table["error"].tolist() == [""] * 4
    assert np.isfinite(table[["anmi", "stability", "balance", "ari"]]).all(axis=None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["cpsa"]}, "Did you mean 'cspa'"),
        ({"methods": []}, "methods is empty"),
        ({"methods": ["auto"], "partitioners": ["metis"]}, "takes no partitioner"),
        ({"n_clusters": []}, "is empty. Pass a number"),
        ({"n_clusters": 2.5}, "n_clusters must be"),
        ({"n_seeds": 0}, "n_seeds must be"),
        ({"truth": [0, 1]}, "truth cannot be used"),
    ],
)
def test_mistakes_are_refused_before_any_run(options, message):
    with pytest.raises(ValueError, match=message):
        cg.compare(LABELS, **options)
