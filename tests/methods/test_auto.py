import numpy as np
import pytest
from scipy.special import gammaln

import consensus_graph as cg
from consensus_graph.graphs.agglomeration import agglomerate
from consensus_graph.methods.auto.posterior import Posterior
from consensus_graph.methods.auto.trees import Tree, category_utility, modularity, plain_tree
from tests import oracles
from tests.planted import REGIMES, kmeans_runs, noisy_copies

ari = cg.metrics.adjusted_rand


@pytest.mark.parametrize("regime", REGIMES)
def test_it_keeps_up_with_the_named_methods_in_every_regime(regime):
    labels, truth = noisy_copies(**REGIMES[regime])
    rivals = [cg.consensus(labels, 8, method=method, random_state=0) for method in ("cspa", "eac", "mixture")]
    result = cg.consensus(labels, 8, random_state=0)
    assert result.n_clusters == 8
    assert ari(result.labels, truth) > max(ari(rival.labels, truth) for rival in rivals) - 0.05


@pytest.mark.parametrize("regime", ["noise30", "noise60", "noise30-uneven", "junk", "split", "merge"])
def test_it_finds_the_planted_k(regime):
    result = cg.consensus(noisy_copies(**REGIMES[regime])[0], random_state=0)
    assert result.n_clusters == result.k_scores.idxmax() == 8


def test_a_long_tail_of_tiny_classes_is_recovered():
    labels, truth = noisy_copies(n_clusters=100, uneven=True)
    assert ari(cg.consensus(labels, len(set(truth)), random_state=0).labels, truth) > 0.98


def test_a_handful_of_samples_is_not_left_as_one_cluster():
    assert cg.consensus(oracles.LECTURE, random_state=0).labels.tolist() == [1, 1, 0, 0, 0]


def test_runs_of_kmeans_are_cut_by_modularity():
    labels, truth = kmeans_runs(3000, 15, 6)
    result = cg.consensus(labels, random_state=0)
    assert (result.n_clusters, result.k_scores.name) == (6, "modularity")
    assert ari(result.labels, truth) > 0.95


@pytest.mark.parametrize(
    "shape", [(100, 5, 2), (300, 10, 3), (2000, 20, 8), (20_000, 20, 10), (500, 200, 4), (6000, 10, 300)]
)
def test_independent_labelings_give_one_cluster(shape):
    assert (
        cg.consensus(np.random.default_rng(0).integers(shape[2], size=shape[:2]), random_state=0).n_clusters
        == 1
    )


@pytest.mark.parametrize("method", ["auto", "hbgf", "voting"])
def test_a_range_is_searched_by_the_same_rule_for_every_method(method):
    labels = noisy_copies(500, 10, 5)[0]
    result = cg.consensus(labels, range(2, 9), method=method, random_state=0)
    assert (result.n_clusters, result.k_scores.index.tolist()) == (5, list(range(2, 9)))
    assert cg.consensus(labels, [2, 3], method=method, random_state=0).n_clusters == 3


@pytest.mark.parametrize("make", [noisy_copies, kmeans_runs])
@pytest.mark.parametrize("n_clusters", [6, None])
def test_ten_agreed_samples_among_many_stay_a_cluster(make, n_clusters):
    labels = make(200_000, 10, 5)[0]
    labels[1000:1010] = 99
    found = cg.consensus(labels, n_clusters, random_state=0).labels
    assert np.flatnonzero(found == found[1000]).tolist() == list(range(1000, 1010))


def test_ten_agreed_samples_are_found_even_if_noise_shares_their_label():
    labels = noisy_copies(200_000, 20, 5)[0]
    labels[np.random.default_rng(0).random(labels.shape) < 0.03] = 5
    labels[1000:1010] = 5
    found = cg.consensus(labels, 6, random_state=0).labels
    assert np.flatnonzero(found == found[1000]).tolist() == list(range(1000, 1010))


@pytest.mark.parametrize("seed", range(40))
def test_it_returns_k_clusters_whenever_there_are_k_atoms(seed):
    rng = np.random.default_rng(seed)
    labels = oracles.random_labels(
        seed, rng.integers(5, 700), rng.integers(2, 9), rng.integers(2, 30), rng.choice([0, 0.5])
    )
    ensemble = cg.Hypergraph.from_labels(labels)
    n_clusters = int(rng.integers(1, min(ensemble.n_atoms, 30 if seed % 4 else 700) + 1))
    assert cg.consensus(ensemble, n_clusters, random_state=0).n_clusters == n_clusters


def test_differences_in_evidence_are_those_of_the_dirichlet_multinomial():
    labels = oracles.random_labels(0, 40, 4)
    atoms = cg.Hypergraph.from_labels(labels).atoms

    def exact(groups):
        total = gammaln(np.bincount(groups)).sum()
        for column in labels.T:
            prior = 3 * np.unique(column, return_counts=True)[1] / 40
            for group in np.unique(groups):
                counts = (column[groups == group, None] == np.unique(column)).sum(axis=0)
                total += (
                    gammaln(3) - gammaln(3 + counts.sum()) + (gammaln(prior + counts) - gammaln(prior)).sum()
                )
        return total

    splits = [np.arange(atoms.n_atoms) % count for count in (1, 2, 5)]
    ours = [Posterior(atoms, np.eye(split.max() + 1)[split], np.full(4, 3.0)).evidence for split in splits]
    np.testing.assert_allclose(np.diff(ours), np.diff([exact(atoms.to_samples(split)) for split in splits]))


def test_the_category_utility_of_every_cut_matches_its_definition():
    atoms = cg.Hypergraph.from_labels(oracles.random_labels(0, 25)).atoms
    labels = atoms.to_samples(atoms.table)
    tree, shares = plain_tree(atoms, np.arange(atoms.n_atoms)), oracles.coassociation(labels)
    blocks = [oracles.together(atoms.to_samples(tree.cut(k))) for k in range(1, atoms.n_atoms + 1)]
    expected = [(shares * block / block.sum(axis=0)).sum() / 25 - shares.mean() for block in blocks]
    np.testing.assert_allclose(category_utility(atoms, tree), expected, atol=1e-12)


def test_a_seed_shared_with_the_simulation_does_not_bias_the_sample():
    labels, truth = noisy_copies(20_000, 20, 10, seed=0)
    result = cg.consensus(np.column_stack([np.arange(20_000), labels]), random_state=0)
    assert ari(result.labels, truth) > 0.99


def test_the_modularity_of_every_cut_matches_its_definition():
    adjacency = cg.coassociation_graph(oracles.random_labels(0, 25)).to_sparse()
    tree, shares = (
        Tree(np.arange(25), agglomerate(adjacency, np.ones(25))),
        adjacency.toarray() / adjacency.sum(),
    )
    excess = shares - np.outer(shares.sum(axis=0), shares.sum(axis=0))
    expected = [excess[oracles.together(tree.cut(k))].sum() for k in range(1, 26)]
    np.testing.assert_allclose(modularity(tree, adjacency), expected, atol=1e-12)
