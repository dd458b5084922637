"""A study hides nothing that would bias it."""

import numpy as np
import pytest

import consensus_graph as cg
from consensus_graph.partitioners import as_backend
from consensus_graph.partitioners.levelling import levelled
from consensus_graph.studies.benchmarking.fingerprints import fingerprint
from tests.planted import noisy_copies, with_gaps

LABELS, TRUTH = noisy_copies(90, 8, 3, noise=0.3)


def test_a_method_sees_the_users_hyperedges_though_samples_are_weightless():
    ensemble = cg.Hypergraph.from_labels(LABELS, sample_weight=np.arange(90) > 5)
    matrix = cg.cluster_graph(ensemble).to_dense()

    class Precomputed(cg.GraphMethod):
        name = "precomputed"

        def graph(self, seen):
            return cg.WeightedGraph.from_adjacency(matrix)

    labels = cg.consensus(ensemble, 3, method=Precomputed(), random_state=0).labels
    assert cg.metrics.adjusted_rand(labels, TRUTH) > 0.9
    np.testing.assert_array_equal(ensemble.to_frame().to_numpy(), LABELS)


def test_a_partitioner_alone_gets_the_graph_that_it_gets_in_company():
    graph = cg.coassociation_graph(noisy_copies(3400, 14, 4, noise=0.6)[0], atoms=True)
    linkage, spectral = as_backend("linkage"), as_backend("spectral")
    assert not linkage.fits(graph)
    assert levelled([linkage], graph)[0] == levelled([linkage, spectral], graph)[0]


def test_a_run_says_that_it_did_not_converge_or_left_samples_out():
    labels = np.where(np.arange(90)[:, None] < 7, -1, LABELS)
    table = cg.compare(labels, 5, methods=[cg.ECCMS(max_iter=1)], truth=TRUTH, n_seeds=1)
    assert "did not converge" in table["warning"].item()
    assert "labels 7 of the samples" in table["warning"].item()


def test_a_truth_of_signs_gets_advice_that_a_study_can_follow():
    with pytest.raises(ValueError, match="Number the classes from 0"):
        cg.compare(LABELS, 2, truth=np.where(TRUTH > 0, 1, -1))


def test_lce_does_not_cluster_the_gaps():
    labels, truth = noisy_copies(300, 8, 3, noise=0.3)
    found = cg.consensus(with_gaps(labels, 0.4), 3, method="lce", random_state=0).labels
    assert cg.metrics.adjusted_rand(found, truth) > 0.7


def test_any_change_to_a_users_class_changes_its_fingerprint():
    def build(power=1, inherited=lambda self: 1, static=lambda: 1, private=1):
        base = type("Base", (), {"helper": inherited})
        instance = type("Own", (base,), {"power": power, "static": staticmethod(static)})()
        instance._private = private
        return fingerprint(instance)

    changes = [{"power": 2}, {"inherited": lambda self: 2}, {"static": lambda: 2}, {"private": 2}]
    assert build() == build()
    assert len({build(), *(build(**change) for change in changes)}) == 5
