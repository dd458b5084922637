"""Running a benchmark, and resuming it."""

import os
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import consensus_graph as cg
from consensus_graph.studies.benchmarking import benchmark as benchmarking
from consensus_graph.studies.benchmarking.fingerprints import fingerprint
from tests.planted import noisy_copies

POOLS = {name: noisy_copies(60, 12, 3, noise=0.6, seed=seed) for seed, name in enumerate("ab")}
GRID = {"methods": ["auto", "cspa"], "partitioners": ["spectral", "linkage"], "sizes": [3, 5], "n_draws": 2}


def run(pools=POOLS, **options):
    return cg.benchmark(pools, **GRID | {"random_state": 0} | options)


def assert_same(study, other):
    pd.testing.assert_frame_equal(*(each.runs.drop(columns="seconds") for each in (study, other)))


@pytest.fixture(scope="module")
def study():
    return run()


@pytest.fixture
def performed(monkeypatch):
    runs, perform = [], benchmarking.perform
    monkeypatch.setattr(benchmarking, "perform", lambda *args: runs.append(args) or perform(*args))
    return runs


def test_every_run_is_that_of_compare_on_its_draw(study):
    assert len(study.runs) == 2 * 2 * 2 * 3
    assert len({tuple(members) for members in study.members.values()}) == 8
    for (name, size, draw), runs in study.runs.groupby(["dataset", "size", "draw"]):
        (labels, truth), members, (seed,) = POOLS[name], study.members[name, size, draw], set(runs["seed"])
        assert len(set(members)) == size
        grid = {key: GRID[key] for key in ("methods", "partitioners")}
        table = cg.compare(labels[:, members], 3, n_seeds=1, random_state=seed, **grid)
        expected = [adjusted_rand_score(truth, column) for column in table.all_labels().to_numpy().T]
        assert runs["ari"].tolist() == pytest.approx(expected)


def test_a_method_builds_one_graph_for_all_its_partitioners(monkeypatch):
    plans, plan = [], benchmarking.plan
    monkeypatch.setattr(benchmarking, "plan", lambda *args, **more: plans.append(0) or plan(*args, **more))
    assert len(run(methods="cspa").runs) == 2 * len(plans) == 16


def test_workers_change_nothing(study):
    assert_same(run(n_jobs=2), study)


def test_draws_do_not_depend_on_the_rest_of_the_study(study):
    assert run({"b": POOLS["b"]}, sizes=5, n_draws=1).members["b", 5, 0] == study.members["b", 5, 0]


def test_shuffling_hides_the_order_of_the_rows_from_methods_but_keeps_the_truth_aligned():
    truth = np.arange(60) // 20
    pools = {"sorted": (np.column_stack([truth] * 5), truth)}
    methods = {"by position": lambda ensemble, k: truth, "eac": "eac"}
    options = {"methods": methods, "partitioners": None, "isolate": False}
    assert run(pools, **options).means().iloc[0].tolist() == [1, 1]
    assert run(pools, shuffle=True, **options).means().iloc[0].tolist() == pytest.approx([0, 1], abs=0.1)


def test_weights_names_and_memberships_reach_the_method():
    seen, names = [], list("uvwxyz")
    soft = {name: pd.DataFrame(np.random.default_rng(0).dirichlet([1, 1], 6), names) for name in "pqr"}
    pool = cg.Hypergraph.from_memberships(soft, partition_weight=[2, 0, 3], sample_weight=np.arange(1, 7))
    options = {"partitioners": None, "sizes": 2, "n_draws": 1, "shuffle": True, "isolate": False}
    run({"a": (pool, [0, 1] * 3)}, methods=lambda ensemble, k: seen.append(ensemble) or [0, 1] * 3, **options)
    (drawn,) = seen
    assert dict(zip(drawn.partition_names, drawn.partition_weight, strict=True)) == {"p": 2, "r": 3}
    assert drawn.sample_weight.tolist() == [names.index(name) + 1 for name in drawn.sample_names]
    np.testing.assert_allclose(drawn.memberships[0], soft["p"].loc[drawn.sample_names])


def test_the_number_of_clusters_may_be_given_or_chosen():
    assert set(run(n_clusters=2).runs["n_clusters"]) == {2}
    runs = run({"clean": noisy_copies(90, 8, 4, noise=0.1)}, n_clusters=None, sizes=8).runs
    assert set(runs["n_clusters"]) == {4}


def test_a_killed_study_resumes(study, tmp_path, performed):
    script = """if True:
        import os, sys
        from tests.studies.test_benchmark import benchmarking, run
        left, perform = [None] * 7, benchmarking.perform
        benchmarking.perform = lambda *args: (left.pop() if left else os._exit(9)) or perform(*args)
        run(output=sys.argv[1])
    """
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.run([sys.executable, "-c", script, tmp_path], env=environment).returncode == 9
    journal = tmp_path / "runs.jsonl"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert_same(run(output=tmp_path, random_state=None), study)
    assert len(performed) == 24 - 6
    assert_same(run(output=tmp_path), study)
    assert len(performed) == 24 - 6


def test_failed_runs_are_tried_again(tmp_path):
    def reads_a_file(ensemble, n_clusters):
        return np.load(tmp_path / "labels.npy")

    options = {"methods": reads_a_file, "partitioners": None, "output": tmp_path, "isolate": False}
    with pytest.warns(cg.ConsensusWarning, match="8 of 8 runs failed"):
        run(**options)
    np.save(tmp_path / "labels.npy", np.arange(60) % 3)
    assert run(**options).failures.empty


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pools": POOLS | {"b": POOLS["a"]}}, "datasets differ in 'b'"),
        ({"pools": POOLS | {"a": (POOLS["a"][0], POOLS["a"][1][::-1])}}, "datasets differ in 'a'"),
        ({"methods": {"mine": cg.LWEA(theta=1.0)}}, "methods differ in 'mine/linkage'"),
        ({"measures": {"ari": "ami", "nmi": "nmi"}}, "measures differ in 'ari'"),
        ({"n_draws": 2}, "n_draws was 1 and is now 2"),
        ({"random_state": 1}, "random_state was 0"),
        ({"shuffle": True}, "shuffle was False"),
    ],
)
def test_another_studys_folder_is_refused_and_left_alone(tmp_path, change, message):
    options = {"methods": {"mine": "lwea"}, "partitioners": None, "n_draws": 1, "output": tmp_path}
    run(**options)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        run(**options | change)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("name", ["benchmark.json", "runs.jsonl"])
def test_a_strangers_file_is_not_written_over(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match="not that of a benchmark"):
        run(output=tmp_path)


def test_a_fingerprint_follows_code_and_options_but_not_identity():
    def times(factor):
        return lambda x: x * factor

    def variants():
        scaled = map(times, [2, 3, np.arange(3), np.arange(1, 4)])
        return [lambda x: x + 1, lambda x: x + 2, *scaled, partial(pow, 2), partial(pow, 3), abs, len]

    first, second = ([fingerprint(each) for each in variants()] for _ in range(2))
    assert first == second
    assert len(set(first)) == len(first)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pools": {}}, "datasets is empty"),
        ({"pools": [POOLS["a"]]}, "Pass a dict"),
        ({"pools": {"a": POOLS["a"][0]}}, "not a pair"),
        ({"pools": {"a": (POOLS["a"][0], [0, 1])}}, "In the data set 'a': truth cannot be used"),
        ({"sizes": [5, 13]}, "sizes of at most 12"),
        ({"sizes": []}, "sizes is empty"),
        ({"sizes": 2.5}, "whole number"),
        ({"n_draws": 0}, "n_draws must be"),
        ({"n_clusters": "true"}, "unless it is 'truth' or None"),
        ({"output": __file__}, "is a file"),
    ],
)
def test_mistakes_are_refused_before_any_run(options, message, performed):
    with pytest.raises((ValueError, TypeError), match=message):
        run(**options)
    assert not performed
