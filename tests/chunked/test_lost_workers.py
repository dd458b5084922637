"""Faults and held tables on a cluster of workers, which these tests start on the loopback interface."""

import os
import subprocess
import sys
import types
from functools import partial

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import consensus_graph as cg
from consensus_graph.cli import main
from tests.planted import noisy_copies

distributed = pytest.importorskip("distributed")

# A worker that dies leaves sockets for the garbage collector to close.
pytestmark = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)

LABELS = noisy_copies(12_000, 8, 4, noise=0.3)[0]
FEATURES = cg.datasets.make_smiley(400, random_state=0)[0]
# Without a dashboard, Dask still serves HTTP, by default on one fixed port.
HTTP = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
LOCAL = {"host": "127.0.0.1", "threads_per_worker": 1, "silence_logs": 60, **HTTP}
WORKER = [sys.executable, "-m", "dask", "worker", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]


@pytest.fixture(scope="module")
def cluster():
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        distributed.LocalCluster(n_workers=2, **LOCAL) as cluster,
    ):
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        # One that an earlier test ended may not be back yet.
        client.wait_for_workers(2, timeout=120)
        yield client


def dying_once(flag):
    """A function that ends the first process to call it while `flag` exists. It is sent by value."""

    def die():
        try:
            flag.unlink()
        except FileNotFoundError:
            return
        os._exit(1)

    return die


def test_a_worker_killed_during_a_pass_changes_nothing(cluster, small_subset, tmp_path):
    die, table = dying_once(flag := tmp_path / "flag"), da.from_array(LABELS, chunks=(1500, -1))
    expected = cg.consensus(table, random_state=0)
    labels, clusters = expected.labels.compute(), expected.clusters
    reads = tmp_path / "reads"

    def read(block, block_id=None):
        if block_id[0] == 5:
            with reads.open("a") as log:
                log.write(".")
            # In the pass that counts the drawn rows, when other chunks' counts are in the worker's memory.
            if reads.stat().st_size == 3:
                die()
        return block

    flag.touch()
    with distributed.Client(cluster):
        result = cg.consensus(table.map_blocks(read, meta=LABELS[:0]), random_state=0)
        assert_array_equal(result.labels.compute(), labels)
        assert_frame_equal(result.clusters, clusters)
    assert not flag.exists()


def test_the_command_runs_on_a_scheduler(cluster, small_subset, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("parts")
    for number, rows in enumerate(np.split(LABELS, 3)):
        pd.DataFrame(rows).add_prefix("run").to_parquet(f"parts/{number}.parquet")
    for arguments in (["here.parquet"], ["there/", "--scheduler", cluster.scheduler_address]):
        assert CliRunner().invoke(main, ["combine", "parts", "-o", *arguments]).exit_code == 0
    assert_frame_equal(pd.read_parquet("there"), pd.read_parquet("here.parquet"))


def test_the_features_outlive_the_worker_that_held_them(client, tmp_path):
    die = dying_once(flag := tmp_path / "flag")

    def base(features, random_state):
        die()
        return features[:, 0] > np.random.default_rng(random_state).choice(features[:, 0])

    generate = partial(cg.generate_ensemble, FEATURES, base, n_partitions=6, random_state=0)
    expected = generate().labels
    flag.touch()
    with joblib.parallel_config(backend="dask"):
        assert_array_equal(generate().labels, expected)
    assert not flag.exists()


def test_a_base_that_the_workers_cannot_import_is_named(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", module := types.ModuleType("only_here"))
    exec("def halves(features): return features[:, 0] > 0", vars(module))
    message = "Member 'halves.*cannot load.*No module named 'only_here'"
    with joblib.parallel_config(backend="dask"):
        with pytest.raises(cg.MemberError, match=message):
            cg.generate_ensemble(FEATURES, module.halves, n_partitions=3)
        with pytest.warns(cg.ConsensusWarning, match=message):
            rest = cg.generate_ensemble(FEATURES, ["kmeans", module.halves], n_partitions=2, on_error="skip")
        study = cg.compare(LABELS[:60], 3, methods="eac", partitioners=["linkage", module.halves], n_seeds=1)
    assert rest.partition_names.tolist() == ["kmeans_0"]
    assert "only_here" in study["error"].iloc[1]


def test_a_member_that_always_kills_its_worker_is_named(client):
    def fatal(features):
        os._exit(1)

    def sound(features):
        return features[:, 0] > 0

    with joblib.parallel_config(backend="dask"), pytest.raises(cg.MemberError, match=r"Member 'fatal.*Crash"):
        cg.generate_ensemble(FEATURES, [sound, fatal, sound], n_partitions=3)


def test_it_is_named_too_if_no_worker_comes_back():
    def fatal(features):
        os._exit(1)

    with (
        distributed.LocalCluster(n_workers=0, **LOCAL) as cluster,
        distributed.Client(cluster) as client,
        subprocess.Popen([*WORKER, cluster.scheduler_address], stderr=subprocess.DEVNULL) as worker,
    ):
        try:
            client.wait_for_workers(1, timeout=120)
            with (
                joblib.parallel_config(backend="dask", wait_for_workers_timeout=0.1),
                pytest.raises(cg.MemberError, match=r"Member 'fatal.*has had no workers"),
            ):
                cg.generate_ensemble(FEATURES, fatal, n_partitions=1)
        finally:
            worker.kill()


def test_tables_that_the_cluster_already_holds(client):
    table = da.from_array(LABELS, chunks=(4000, -1))
    expected, held = cg.consensus(table, random_state=0).labels.compute(), table.persist()
    for each in (held, held + 1, list(held.T), dd.from_dask_array(table).persist()):
        assert_array_equal(cg.consensus(each, random_state=0).labels.compute(), expected)
    model = cg.ConsensusClustering(n_partitions=4, random_state=0)
    assert model.fit(da.from_array(FEATURES, chunks=(150, -1))).n_clusters_ == 4
