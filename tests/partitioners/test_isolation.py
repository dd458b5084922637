"""leidenalg and METIS leave the state of the caller's process alone."""

import ctypes
import multiprocessing
import os
import random
import signal
import subprocess
import sys
from functools import partial

import igraph
import numpy as np
import psutil
import pytest
from numpy.testing import assert_array_equal

import consensus_graph as cg
from consensus_graph.partitioners import isolation, native

NETWORK = igraph.Graph.Famous("Zachary")
GRAPH = cg.WeightedGraph.from_adjacency(np.array(NETWORK.get_adjacency().data))
leiden = partial(cg.Leiden(objective="surprise").partition, GRAPH, random_state=0)
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and the C library")


@pytest.fixture(autouse=True)
def default_generator_afterwards():
    yield
    igraph.set_random_number_generator(random)


@pytest.mark.parametrize(
    "call",
    [
        leiden,
        lambda: cg.Leiden().partition(GRAPH),
        lambda: cg.generate_ensemble(NETWORK, n_partitions=2),
        lambda: GRAPH.to_igraph(positions=True),
    ],
)
def test_the_generator_that_the_user_gave_igraph_stays_and_is_not_drawn_from(call):
    def next_graph(between):
        igraph.set_random_number_generator(random.Random(1))
        between()
        return igraph.Graph.Erdos_Renyi(30, m=20).get_edgelist()

    assert next_graph(call) == next_graph(lambda: None)


@posix_only
def test_metis_leaves_the_generator_of_c_alone():
    library = ctypes.CDLL(None)
    library.srand(1)
    expected = library.rand()
    library.srand(1)
    cg.Metis().partition(GRAPH, 3)
    assert library.rand() == expected


@posix_only
@pytest.mark.parametrize(
    ("handler", "ending"),
    [("signal.SIG_DFL", (-signal.SIGTERM, "")), ("lambda *_: print('handled')", (0, "handled\n7\n"))],
)
def test_sigterm_during_metis_does_what_the_program_asked_for(handler, ending):
    pytest.importorskip("pymetis")
    script = f"""if True:
        import os, signal, threading, time, psutil, consensus_graph as cg
        from scipy import sparse

        def terminate_the_job_once_metis_runs():
            (helper,) = psutil.Process().children()
            start = helper.cpu_times().user
            while helper.cpu_times().user < start + 0.1:
                time.sleep(0.01)
            os.killpg(0, signal.SIGTERM)

        signal.signal(signal.SIGTERM, {handler})
        edges = sparse.random_array((5000, 5000), density=0.002, rng=0)
        graph = cg.WeightedGraph.from_adjacency(edges + edges.T)
        cg.Metis().partition(graph, 2)
        threading.Thread(target=terminate_the_job_once_metis_runs).start()
        print(cg.Metis(n_init=20).partition(graph, 8).max())
    """
    command = [sys.executable, "-W", "error", "-c", script]
    run = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (run.returncode, run.stdout, run.stderr) == (*ending, "")


def test_a_pools_workers_can_partition_though_they_may_have_no_children():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert_array_equal(pool.apply(leiden), leiden())


def test_a_program_without_an_interpreter_to_start_gets_the_same_labels(monkeypatch):
    expected = leiden()
    monkeypatch.setattr(sys, "executable", "frozen-program")
    monkeypatch.setattr(isolation, "_idle", [])
    assert_array_equal(leiden(), expected)


def test_a_site_that_prints_at_start_up_does_no_harm(monkeypatch, tmp_path):
    expected = leiden()
    isolation._stop_helpers()
    (tmp_path / "sitecustomize.py").write_text("print('Welcome', end='', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert_array_equal(leiden(), expected)


def test_a_helper_is_reused_and_replaced_after_an_error_or_its_death():
    isolation._stop_helpers()
    expected, network = leiden(), ((np.array([0]), np.array([1])), np.ones(1), np.ones(2, int), 2)
    (helper,) = isolation._idle
    with isolation.isolated(native.leiden, *network) as label:
        assert label("SurpriseVertexPartition", 0) in ([0, 0], [0, 1], [1, 0])
    assert isolation._idle == [helper]
    with pytest.raises(AttributeError), isolation.isolated(native.leiden, *network) as label:
        label("high", 0)
    assert not psutil.pid_exists(helper.process.pid)

    assert_array_equal(leiden(), expected)
    process = isolation._idle[0].process
    with pytest.raises(RuntimeError, match="ended with status"), isolation.isolated(native.leiden, *network):
        process.kill()
    assert_array_equal(leiden(), expected)
    isolation._idle[0].process.kill()
    isolation._idle[0].process.wait()
    assert_array_equal(leiden(), expected)
