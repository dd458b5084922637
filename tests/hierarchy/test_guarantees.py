"""What the default promises on any input, with and without k."""

import warnings

import numpy as np
import pytest

import consensus_graph as cg
from tests.hierarchy import families
from tests.oracles import same_partition
from tests.planted import entities, kmeans_runs, noisy_copies, touching, with_gaps

ari = cg.metrics.adjusted_rand
with_and_without_k = pytest.mark.parametrize("k_is_given", [False, True], ids=["no k", "k"])


def combine(labels, n_clusters, k_is_given, **options):
    return cg.consensus(labels, n_clusters if k_is_given else None, random_state=0, **options)


def any_partition(rng, n_samples):
    """From one cluster to mostly singletons, of even or very uneven sizes."""
    n_clusters = int(np.exp(rng.uniform(0, np.log(n_samples))))
    odds = rng.random(n_clusters) ** rng.choice([0, 8]) + 1e-3
    return np.unique(rng.choice(n_clusters, n_samples, p=odds / odds.sum()), return_inverse=True)[1]


def dissenters(rng, partition, count):
    """Members that are unrelated to the partition, refine it or coarsen it; in a bloc or each on its own."""

    def dissenter():
        other = any_partition(rng, len(partition))
        return [other, partition * len(other) + other, other[partition]][rng.integers(3)]

    if rng.random() < 0.5:
        return [dissenter() for _ in range(count)]
    leader = dissenter()
    return [np.where(rng.random(len(leader)) < 0.02, rng.permutation(leader), leader) for _ in range(count)]


def is_a_cluster(labels, group):
    return np.array_equal(np.flatnonzero(labels == labels[group[0]]), np.sort(group))


@with_and_without_k
@pytest.mark.parametrize("seed", range(40))
def test_a_partition_with_most_of_the_weight_is_the_answer(seed, k_is_given):
    rng = np.random.default_rng(seed)
    partition, count = any_partition(rng, rng.choice([6, 40, 500, 12_000])), rng.integers(1, 12)
    others = dissenters(rng, partition, count)
    repeated = np.column_stack([*others, *[partition] * (count + 1)])
    assert same_partition(combine(repeated, partition.max() + 1, k_is_given).labels, partition)
    weight = np.append(np.ones(count), count + 0.01)
    result = combine(repeated[:, : count + 1], partition.max() + 1, k_is_given, partition_weight=weight)
    assert same_partition(result.labels, partition)


@pytest.mark.filterwarnings("ignore:The members keep")
@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("ignore:.*went to tiny groups")
def test_with_another_k_the_majority_is_only_joined_or_only_split(seed):
    rng = np.random.default_rng(seed)
    partition = any_partition(rng, 300)
    ensemble = cg.Hypergraph.from_labels(np.column_stack([*dissenters(rng, partition, 4), *[partition] * 5]))
    n_clusters = rng.integers(1, min(ensemble.n_atoms, 2 * partition.max() + 2) + 1)
    labels = cg.consensus(ensemble, n_clusters, random_state=0).labels
    assert len(set(zip(labels, partition, strict=True))) == max(n_clusters, partition.max() + 1)


@with_and_without_k
@pytest.mark.parametrize("seed", range(40))
def test_near_a_majority_one_changed_label_changes_little(seed, k_is_given):
    rng = np.random.default_rng(seed)
    n_clusters, count = rng.integers(2, 12), rng.integers(1, 8)
    partition = rng.integers(n_clusters, size=rng.choice([400, 3000]))
    labels = np.column_stack([*[partition] * (count + 1), *dissenters(rng, partition, count)])
    labels[0, 0] = (labels[0, 0] + 1) % n_clusters
    assert same_partition(combine(labels, n_clusters, k_is_given).labels[1:], partition[1:])


@with_and_without_k
@pytest.mark.parametrize("seed", range(30))
def test_a_group_that_most_members_draw_stays_a_cluster(seed, k_is_given):
    rng = np.random.default_rng(seed)
    make = [noisy_copies, kmeans_runs, lambda n, r, k, seed: touching(k, r, seed=seed)][seed % 3]
    n_partitions = rng.choice([5, 12, 20])
    labels, truth = make(rng.choice([600, 15_000]), n_partitions, rng.choice([2, 6]), seed=seed)
    group = np.flatnonzero(truth == 0)[: rng.choice([1, 2, 10, 40])]
    labels[np.ix_(group, rng.permutation(n_partitions)[: n_partitions // 2 + 1])] = 999
    assert is_a_cluster(combine(labels, truth.max() + 2, k_is_given).labels, group)


@with_and_without_k
def test_a_million_and_one_are_two_clusters(k_is_given):
    labels = np.zeros((1_000_001, 5), np.int16)
    labels[0, :3] = 1
    labels[:, 3:] = np.arange(1_000_001)[:, None] // [10_000, 7_000]
    assert np.bincount(combine(labels, 2, k_is_given).labels).tolist() == [1_000_000, 1]


@with_and_without_k
def test_drawn_groups_stay_among_thirty_thousand_and_beside_a_giant(k_is_given):
    labels, truth = entities(90_000, 7)
    giant = np.where(np.random.default_rng(0).random((20_000, 7)) < [0, 0, 0, 0, 0.1, 0.1, 0.1], 5, 10**6)
    found = combine(np.vstack([labels, giant]), 30_001, k_is_given).labels
    assert is_a_cluster(found, np.arange(90_000, 110_000))

    def is_drawn_by(member):
        """For each record, whether the member's cluster is exactly its entity."""
        shared = np.unique(member * 30_000 + truth, return_inverse=True)[1]
        size = np.bincount(shared)[shared]
        return (size == np.bincount(member)[member]) & (size == np.bincount(truth)[truth])

    is_drawn = sum(map(is_drawn_by, labels.T.astype(np.int64))) > 3
    assert is_drawn.mean() > 0.9
    assert is_drawn_by(found[:90_000])[is_drawn].all()


@with_and_without_k
@pytest.mark.parametrize("make", [noisy_copies, kmeans_runs])
def test_ten_agreed_samples_among_many_stay_a_cluster(make, k_is_given):
    labels = make(200_000, 10, 5)[0]
    labels[1000:1010] = 99
    assert is_a_cluster(combine(labels, 6, k_is_given).labels, np.arange(1000, 1010))


@with_and_without_k
def test_a_heavy_member_that_labels_few_samples_names_whole_classes(k_is_given):
    labels, truth = noisy_copies(1000, 6, 4)
    partial = np.column_stack([with_gaps(truth, 0.9), labels])
    assert ari(combine(partial, 4, k_is_given, partition_weight=[10, *[1] * 6]).labels, truth) > 0.95


@with_and_without_k
@pytest.mark.parametrize(("n_keys", "n_coarse", "blanks"), [(3, 1, 0.1), (5, 1, 0.2), (14, 6, 0.5)])
def test_a_member_that_labels_none_of_a_group_has_no_say_on_it(n_keys, n_coarse, blanks, k_is_given):
    truth = np.repeat(np.arange(1000), np.random.default_rng(0).choice([1, 2, 3], 1000, p=[0.7, 0.2, 0.1]))
    coarse = [(truth + shift) // 7 for shift in range(n_coarse)]
    labels = with_gaps(np.column_stack([*[truth] * n_keys, *coarse]), blanks)
    assert ari(combine(labels, 1000, k_is_given).labels, truth) > 0.8


@pytest.mark.parametrize("n_labels", [1, 5])
def test_a_minority_of_copies_of_one_unrelated_member_changes_nothing(n_labels):
    labels, truth = noisy_copies(1000, 5, 100, noise=0.1)
    copies = np.tile(np.random.default_rng(1).integers(n_labels, size=(1000, 1)), 4)
    assert ari(cg.consensus(np.hstack([labels, copies]), random_state=0).labels, truth) > 0.98


def islands(seed):
    """Parts of very different sizes that no member joins, each with classes and noise of its own."""
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 8, 60, 400, 9000], rng.integers(4, 12), p=[0.2, 0.25, 0.25, 0.25, 0.05])
    parts = [
        noisy_copies(size, 8, 1 + size // 60 % 4, seed=seed)[0] + 10 * at for at, size in enumerate(sizes)
    ]
    return np.vstack(parts), np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.filterwarnings("ignore:.*went to tiny groups")
def test_groups_that_no_member_joins_stay_apart_unless_k_is_too_small(seed):
    labels, island = islands(seed)
    n_atoms = cg.Hypergraph.from_labels(labels).n_atoms
    for n_clusters in (None, island.max() + 1, min(island.max() + 3, n_atoms)):
        found = cg.consensus(labels, n_clusters, random_state=0).labels
        assert len(set(zip(found, island, strict=True))) == found.max() + 1


@pytest.mark.parametrize("seed", range(20))
def test_forced_joins_are_even_unconfident_and_announced(seed):
    labels, island = islands(seed)
    n_clusters, sizes = 2 + seed % 2, np.bincount(island)
    with pytest.warns(cg.ConsensusWarning, match=f"keep {len(sizes)} groups wholly apart"):
        result = cg.consensus(labels, n_clusters, random_state=0)
    assert len(set(zip(result.labels, island, strict=True))) == len(sizes)
    found = np.bincount(result.labels)
    assert found.max() <= max(sizes.max(), 2 * len(island) / n_clusters)
    assert (result.confidence[sizes[island] <= found[result.labels] / 2] <= 0.25).all()


@with_and_without_k
@pytest.mark.parametrize("seed", range(18))
def test_unrelated_members_hardly_change_the_answer(seed, k_is_given):
    rng = np.random.default_rng(seed)
    make = [noisy_copies, kmeans_runs, lambda n, r, k, seed: touching(3 * k, r, seed=seed)][seed % 3]
    labels, truth = make(rng.choice([500, 12_000]), rng.choice([4, 10]), 6, seed=seed)
    junk = [any_partition(rng, len(truth)) for _ in range(rng.choice([1, 10, 60]))]
    junk = [member for member in junk if 0 < member.max() < len(truth) - 1]
    alone, diluted = (
        combine(table, truth.max() + 1, k_is_given) for table in (labels, np.column_stack([*junk, labels]))
    )
    assert ari(alone.labels, diluted.labels) > 0.97


@with_and_without_k
@pytest.mark.parametrize(
    "shape", [(60, 2, 4), (100, 5, 2), (300, 10, 3), (20_000, 20, 10), (500, 200, 4), (6000, 10, 300)]
)
def test_a_warning_says_when_no_members_are_related(shape, k_is_given):
    labels = np.random.default_rng(0).integers(shape[2], size=shape[:2])
    with pytest.warns(cg.ConsensusWarning, match="share no structure"):
        assert combine(labels, 3, k_is_given).n_clusters == (3 if k_is_given else 1)


def test_unrelated_members_of_uneven_clusters_are_noticed_and_faintly_related_ones_are_not_doubted():
    def warns(labels):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            cg.consensus(labels, random_state=0)
        return bool(caught)

    draws = [np.random.default_rng(seed).choice(3, (2000, 6), p=[0.8, 0.15, 0.05]) for seed in range(20)]
    assert sum(map(warns, draws)) >= 19
    assert not any(warns(noisy_copies(1000, noise=0.75, seed=seed)[0]) for seed in range(10))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_groups", "size"), [(100, 1), (2000, 1), (20, 5), (300, 3)])
def test_small_groups_that_all_agree_on_leave_the_rest_as_it_was(n_groups, size, seed):
    labels, _ = families.spatial(np.random.default_rng(seed))
    groups = np.repeat(labels.max() + 1 + np.arange(n_groups), size)
    beside = np.vstack([labels, np.repeat(groups[:, None], labels.shape[1], axis=1)])
    alone, found = (cg.consensus(table, random_state=0).labels[: len(labels)] for table in (labels, beside))
    assert alone.max() > 0
    assert ari(alone, found) > 0.7


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n_groups", "size"), [(1, 30_000), (5, 1000), (100, 30)])
def test_noisy_classes_are_found_beside_more_clean_ones(n_groups, size, seed):
    labels, truth = noisy_copies(1500, 20, 6, noise=0.55, seed=seed)
    clean = np.repeat(100 + np.arange(n_groups), size)
    beside = np.vstack([labels, np.repeat(clean[:, None], 20, axis=1)])
    beside[:3, 0] = 100
    assert ari(cg.consensus(beside, random_state=0).labels[:1500], truth) > 0.9


@pytest.mark.parametrize("seed", range(2))
def test_noisy_classes_are_found_beside_thousands_of_lone_samples(seed):
    labels, truth = noisy_copies(2000, 20, 8, noise=0.65, seed=seed)
    beside = np.vstack([labels, np.tile(100 + np.arange(3000)[:, None], 20)])
    assert ari(cg.consensus(beside, random_state=0).labels[:2000], truth) > 0.85


def test_outliers_that_use_up_k_are_announced_with_a_k_that_works():
    labels, truth = noisy_copies(400, 10, 4)
    labels = np.vstack([labels, np.tile([[50], [51], [52]], 10)])
    with pytest.warns(cg.ConsensusWarning, match="3 of the 4 clusters went to tiny groups.*Ask for 7,"):
        cg.consensus(labels, 4, random_state=0)
    assert ari(cg.consensus(labels, 7, random_state=0).labels[:400], truth) > 0.97
