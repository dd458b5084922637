"""The same calls on a real Dask cluster, which this test starts on this machine."""

import os

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import consensus_graph as cg

distributed = pytest.importorskip("distributed")


def results(X):
    model = cg.ConsensusClustering(4, n_partitions=6, subsample=0.8, random_state=0).fit(X)
    bagged = cg.BaggedClustering(4, base="cmeans", n_partitions=4, random_state=0)
    selection = cg.select_k(X, [2, 4], n_resamples=6, n_null=3, random_state=0)
    return [
        model.ensemble_.labels,
        model.labels_,
        model.predict(X + 0.1),
        bagged.fit_predict(X),
        cg.stability(bagged, X, n_repeats=3, random_state=0).ensemble.labels,
        selection.labels,
        selection.table,
    ]


def test_labels_equal_the_serial_ones():
    def in_which_process(features, random_state):
        return np.full(len(features), os.getpid())

    X, _ = cg.datasets.make_smiley(400, random_state=0)
    serial = results(X)
    local = {"host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        on_cluster, workers = results(X), set(client.run(os.getpid).values())
        used = {names[0] for names in cg.generate_ensemble(X, in_which_process).cluster_names}
    assert len(workers - {os.getpid()}) == 2
    assert used <= workers
    for expected, found in zip(serial, on_cluster, strict=True):
        assert_array_equal(found, expected)
