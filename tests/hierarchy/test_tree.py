"""The tree and its criteria, against their definitions."""

from itertools import product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import xlogy
from sklearn.metrics import mutual_info_score

import consensus_graph as cg
from consensus_graph.graphs.agglomeration import agglomerate
from consensus_graph.hierarchy import criteria
from consensus_graph.hierarchy.constants import LENIENCE
from consensus_graph.hierarchy.members import compare_members
from consensus_graph.hierarchy.overlap import Overlap
from consensus_graph.hierarchy.tree import Tree
from tests import oracles
from tests.planted import noisy_copies, with_gaps


@pytest.fixture(params=range(5))
def grown(request):
    """A tree of up to 9 leaves, its cells, each sample's leaf, and the leaves under each node."""
    labels = with_gaps(noisy_copies(80, 5, 4, noise=0.4, seed=request.param)[0], 0.1)
    atoms = cg.Hypergraph.from_labels(labels).atoms
    leaves = np.arange(atoms.n_atoms) % 9
    cells = Overlap.count(atoms, leaves)
    tree = Tree.grow(cells, atoms.hyperedge_weight, np.zeros(9, int))
    return tree, cells, atoms.to_samples(leaves), tree.sums(np.eye(9)) > 0


def sides_of(grown):
    """For each split, the samples' side (0 or 1) and their labels."""
    tree, cells, leaf, under = grown
    for left, right in tree.children:
        inside = (under[left] | under[right])[leaf]
        yield under[right][leaf][inside].astype(int), cells.atoms.to_samples(cells.atoms.table)[inside]


def information(side, member):
    """The mutual information and the side's entropy, times the samples that the member labels."""
    side, member = side[member >= 0], member[member >= 0]
    return len(side) * mutual_info_score(side, member), len(side) * mutual_info_score(side, side)


def test_meetings_are_the_columns_on_both_sides_of_each_split(grown):
    tree, cells, *_ = grown
    sides = tree.sums(cells.table.toarray())[tree.children]
    met, found = tree.meetings(cells.table), np.zeros_like(sides)
    found[met.split, 0, met.hyperedge], found[met.split, 1, met.hyperedge] = met.left, met.right
    np.testing.assert_array_equal(found, sides * (sides > 0).all(axis=1, keepdims=True))


def test_the_pruning_is_the_best_of_all(grown):
    tree, gain = grown[0], np.random.default_rng(0).normal(size=8)
    every = [np.array(splits) for splits in product([False, True], repeat=8)]
    closed = [splits for splits in every if (tree.capped(1.0 * splits) == splits).all() and splits[-1]]
    np.testing.assert_array_equal(tree.pruned(gain, tree.top(2)), max(closed, key=lambda each: gain @ each))


def test_votes_are_powers_of_the_explained_share(grown):
    tree, cells, *_ = grown
    votes, stakes = criteria.ballot(tree, cells)
    for vote, stake, (side, labels) in zip(votes, stakes, sides_of(grown), strict=True):
        mutual, entropy = np.transpose([information(side, member) for member in labels.T])
        assert stake == pytest.approx(entropy.mean())
        assert vote == pytest.approx(
            np.average((mutual / entropy) ** criteria.sharpness(cells.atoms), None, entropy)
        )


def test_evidence_is_the_gain_in_likelihood_less_its_price(grown):
    def n_cells(labels):
        return len(np.unique(labels[labels >= 0]))

    for found, (side, labels) in zip(criteria.evidence(*grown[:2]), sides_of(grown), strict=True):
        sizes = np.bincount(side)
        entropy = -xlogy(sizes, sizes / sizes.sum()).sum()
        by_heart = min(n_cells(labels[side == 0]), n_cells(labels[side == 1])) * entropy / sizes.min()
        explained = sum(information(side, member)[0] for member in labels.T)
        assert found == pytest.approx(explained - entropy - min(n_cells(labels) - 5, by_heart))


@pytest.mark.parametrize("seed", range(5))
def test_the_modular_level_is_the_best_by_definition(seed):
    ensemble = cg.Hypergraph.from_labels(noisy_copies(60, 5, 6, seed=seed)[0])
    atoms, shares = ensemble.atoms, cg.coassociation_graph(ensemble, atoms=True).to_dense()
    cells, shares = Overlap.count(atoms, np.arange(atoms.n_atoms)), shares / shares.sum()
    tree = Tree.grow(cells, atoms.hyperedge_weight, np.zeros(atoms.n_atoms, int))
    blocks = [oracles.together(tree.labels(tree.top(k))) for k in range(1, atoms.n_atoms + 1)]

    def modularity(resolution):
        excess = shares - resolution * np.outer(shares.sum(axis=0), shares.sum(axis=0))
        return np.array([excess[block].sum() for block in blocks])

    expected = modularity(1 - LENIENCE * modularity(1).max()).argmax() + 1
    assert criteria.modular_level(tree, cells, atoms.hyperedge_weight) == expected


def test_members_correlate_as_their_verdicts_on_pairs_do():
    labels = noisy_copies(50, 4, 3, noise=0.4)[0]
    verdicts = [oracles.together(member)[np.triu_indices(50, 1)] for member in labels.T]
    comparison = compare_members(cg.Hypergraph.from_labels(labels).atoms, 1.0, np.random.default_rng(0))
    np.testing.assert_allclose(comparison.correlation, np.corrcoef(verdicts))
    np.testing.assert_allclose(comparison.reliability, cg.reliability(labels))


def test_unlinked_vertices_join_lightest_first_and_within_their_parts():
    mass, parts = np.array([5.0, 1, 1, 3, 9, 1]), np.array([0, 0, 0, 0, 1, 1])
    free, held = (agglomerate(sparse.csr_array((6, 6)), mass, within=within) for within in (None, parts))
    assert sorted(np.bincount(free.cut(3), mass)) == [5, 6, 9]
    assert oracles.same_partition(held.cut(2), parts)
