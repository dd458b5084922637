import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import DBSCAN, AgglomerativeClustering

import consensus_graph as cg
from tests import oracles
from tests.planted import kmeans_runs, noisy_copies, with_gaps

ari = cg.metrics.adjusted_rand
CASES = oracles.reference("median")


def ensemble_of(case):
    if "labels" in case:
        return cg.Hypergraph.from_partitions(case["labels"]), [
            np.eye(max(row) + 1)[row] for row in case["labels"]
        ]
    return cg.Hypergraph.from_memberships(case["memberships"]), list(map(np.array, case["memberships"]))


def squared_distance(a, b):
    return (
        np.square(a).sum()
        + np.square(b).sum()
        - 2 * (a.T @ b)[linear_sum_assignment(a.T @ b, maximize=True)].sum()
    )


@pytest.mark.parametrize("method", [name for name in cg.METHODS if name != "best_of_k"])
@pytest.mark.parametrize("gaps", [0, 0.3])
def test_every_method_recovers_noisy_copies(method, gaps):
    labels, truth = noisy_copies(400, 15, 4)
    assert ari(cg.consensus(with_gaps(labels, gaps), 4, method=method, random_state=0).labels, truth) > 0.97


@pytest.mark.parametrize(
    "method", ["auto", "hbgf", "mcla", "lwea", "voting", "least_squares", "qmi", "mixture", "nmf"]
)
def test_large_input_gives_one_answer_for_any_number_of_threads(method):
    labels, truth = noisy_copies(120_000, 20, 5, noise=0.4)
    one, two = (cg.consensus(labels, 5, method=method, random_state=0, n_jobs=n_jobs) for n_jobs in (1, 2))
    np.testing.assert_array_equal(one.labels, two.labels)
    assert ari(one.labels, truth) > 0.99


@pytest.mark.parametrize("method", ["voting", "least_squares", "qmi", "mixture", "nmf", "mcla"])
def test_members_with_more_clusters_than_k(method):
    labels, truth = kmeans_runs(600, 12, 4)
    assert ari(cg.consensus(labels, 4, method=method, random_state=0).labels, truth) > 0.9


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
@pytest.mark.parametrize("hard", [False, True])
def test_least_squares_equals_or_beats_clues_best_of_50(case, hard):
    ensemble, members = ensemble_of(case)
    result = cg.consensus(ensemble, case["k"], method=cg.LeastSquares(hard=hard), random_state=0)
    membership = np.eye(result.n_clusters)[result.labels] if hard else result.membership
    assert result.objective <= case["HE" if hard else "SE"]["objective"] + 1e-9
    assert result.objective == pytest.approx(
        np.mean([squared_distance(membership, member) for member in members])
    )


def test_the_least_squares_objective_of_a_trivial_answer():
    members = [np.eye(4)[column] for column in oracles.LECTURE.T]
    expected = np.mean([squared_distance(np.eye(4)[[0, 0, 1, 2, 3]], member) for member in members])
    assert cg.consensus(oracles.LECTURE, 4, method="least_squares").objective == pytest.approx(expected)


def test_only_least_squares_reads_soft_memberships():
    sure, unsure = (
        np.array([[1, 0], [0, 1], [0, 1], [1, 0]]),
        np.array([[1, 0], [0, 1], [0.55, 0.45], [0.9, 0.1]]),
    )
    ensemble = cg.Hypergraph.from_memberships([sure, unsure, unsure[:, ::-1]])
    assert oracles.same_partition(cg.consensus(ensemble, 2, method="least_squares").labels, [0, 1, 1, 0])
    assert oracles.same_partition(cg.consensus(ensemble, 2, method="voting").labels, [0, 1, 0, 0])


# In the other cases two matchings tie at some step, or the members have more than k clusters.
@pytest.mark.parametrize("name", ["random_n10", "noisy_n20"])
def test_cumulative_voting_in_the_given_order_is_clues(name):
    case = next(case for case in CASES if case["name"] == name)
    result = cg.consensus(ensemble_of(case)[0], case["k"], method=cg.Voting(order="given"))
    assert squared_distance(result.membership, np.array(case["DWH"]["membership"])) == pytest.approx(
        0, abs=1e-9
    )


@pytest.mark.filterwarnings("ignore::consensus_graph.ConsensusWarning")
@pytest.mark.parametrize("rule", ["cumulative", "plurality"])
@pytest.mark.parametrize("seed", range(10))
def test_voting_ignores_the_order_of_the_members(rule, seed):
    labels = oracles.random_labels(seed, 40, 6, 5, gaps=0.1)[:, [0, 1, 2, 3, 4, 5, 0]]
    shuffled = labels[:, np.random.default_rng(seed).permutation(7)]
    first, second = (
        cg.consensus(table, 3, method=cg.Voting(rule=rule)).labels for table in (labels, shuffled)
    )
    np.testing.assert_array_equal(first, second)


def test_the_objectives_of_qmi_and_the_mixture_match_their_definitions():
    labels = noisy_copies(200, 6, 3, noise=0.4)[0]
    result = cg.consensus(labels, 3, method="qmi", random_state=0)
    tables = [pd.crosstab(result.labels, column).to_numpy() / 200 for column in labels.T]
    utility = [
        (table**2 / table.sum(axis=1, keepdims=True)).sum() - (table.sum(axis=0) ** 2).sum()
        for table in tables
    ]
    assert result.objective == pytest.approx(np.mean(utility))

    result = cg.consensus(labels, 3, method=cg.Mixture(tol=1e-12, max_iter=500), random_state=0)
    shares = [np.eye(3)[column].T @ result.membership / result.membership.sum(axis=0) for column in labels.T]
    joint = result.membership.mean(axis=0) * np.prod(
        [share[column] for share, column in zip(shares, labels.T, strict=True)], axis=0
    )
    assert result.objective == pytest.approx(np.log(joint.sum(axis=1)).mean(), abs=1e-5)


def test_nmf_explains_nearly_as_much_as_the_best_matrix_of_its_rank():
    labels = noisy_copies(150, 8, 3)[0]
    bound = np.square(np.linalg.eigvalsh(oracles.coassociation(labels))[-3:]).sum() / 150**2
    assert 0.995 * bound < cg.consensus(labels, 3, method="nmf", random_state=0).objective <= bound + 1e-12


def test_mcla_on_the_lectures_example():
    assert cg.consensus(oracles.LECTURE, 2, method="mcla", random_state=0).labels.tolist() == [1, 1, 0, 0, 0]


def test_any_clusterer_runs_on_the_coassociation_rows():
    labels, truth = noisy_copies(120, 9, 3)
    result = cg.consensus(labels, 3, method=cg.OnFeatures(AgglomerativeClustering()))
    assert oracles.same_partition(
        result.labels, AgglomerativeClustering(3).fit_predict(oracles.coassociation(labels))
    )
    assert ari(cg.consensus(labels, method=cg.OnFeatures(DBSCAN(eps=1.5))).labels, truth) > 0.9


@pytest.mark.parametrize(("measure", "best"), [(None, max), ("mirkin", min)])
def test_the_supra_consensus_keeps_the_best(measure, best):
    labels, methods = noisy_copies(200, 6, 4, noise=0.5)[0], ["cspa", "eac", "voting"]
    result = cg.consensus(labels, 4, method=methods, select_by=measure, random_state=0)
    alone = [
        cg.consensus(labels, 4, method=method, random_state=0).score(measure or "nmi") for method in methods
    ]
    assert result.method_scores.tolist() == alone
    assert result.method == methods[alone.index(best(alone))]


def test_a_users_function_is_a_method():
    result = cg.consensus(oracles.LECTURE, 2, method=lambda ensemble, n_clusters: [0, 1, 1, 1, 1])
    assert result.labels.tolist() == [1, 0, 0, 0, 0]


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_labels_that_a_user_returns_by_name_are_aligned(kind):
    frame, answer = (
        pd.DataFrame(oracles.LECTURE, list("abcde")),
        kind(dict(zip("eadbc", [0, 1, 0, 1, 0], strict=True))),
    )
    for options in (
        {"method": lambda ensemble, k: answer},
        {"method": "cspa", "partitioner": lambda graph, k: answer},
    ):
        assert cg.consensus(frame, 2, **options).labels.tolist() == [1, 1, 0, 0, 0]


def test_cohesion_within_a_cluster_ignores_the_weights_outside_it():
    labels = np.array([[0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 2, 2, 2, 2], [0, 0, 0, 0, 1, 1, 1, 1]]).T
    result = cg.consensus(labels, 2, sample_weight=[1] * 4 + [9] * 4)
    assert result.clusters["cohesion"].tolist() == pytest.approx([1, 7 / 9])


def test_the_result_explains_itself():
    labels = with_gaps(noisy_copies(90, 5, 3)[0], 0.2)
    frame = pd.DataFrame(labels, columns=list("abcde"))
    result = pickle.loads(
        pickle.dumps(cg.consensus(frame, 3, partition_weight=[1, 1, 1, 1, 0], random_state=0))
    )
    np.testing.assert_allclose(
        result.agreement, [cg.metrics.nmi(result.labels, column) for column in labels.T]
    )
    assert result.anmi == pytest.approx(cg.metrics.anmi(result.labels, labels[:, :4]))

    inside = labels[result.labels == 1, :4]
    joined = sum(oracles.together(column).sum() - (column >= 0).sum() for column in inside.T)
    seen = (inside >= 0).sum(axis=0)
    assert result.clusters.loc[1, ["size", "cohesion"]].tolist() == pytest.approx(
        [len(inside), joined / (seen * (seen - 1)).sum()]
    )
    assert len(result.composition) == 12
    for row in result.composition.itertuples():
        held = result.labels[frame[row.partition] == row.label]
        assert (row.cluster, row.size) == (np.bincount(held).argmax(), len(held))
        assert row.purity == pytest.approx(np.mean(held == row.cluster))


def test_confidence_is_one_when_unanimous_and_falls_with_doubt_and_with_few_votes():
    labels = np.repeat(np.arange(2), 20)[:, None] + np.zeros(6, int)
    assert (cg.consensus(labels, 2).confidence == 1).all()
    labels[0, :2], labels[1, 1:], labels[np.arange(2, 8), np.arange(6)] = 1, -1, -1
    confidence = cg.consensus(labels, 2).confidence
    assert max(confidence[:2]) < 0.7 < 0.95 < confidence[2:].min()


def test_predict():
    labels, truth = noisy_copies(600, 10, 4)
    frame = pd.DataFrame(labels).add_prefix("run").map("c{}".format)
    result = cg.consensus(frame[:400], 4, method="cspa", partitioner="metis", random_state=0)
    np.testing.assert_array_equal(result.predict(frame[:400]), result.labels)
    new = frame[400:].copy()
    new.iloc[0], new.iloc[1], new.iloc[2:, 0], new.iloc[2:, 1] = None, "unseen", "unseen", None
    predicted = result.predict(new[new.columns[::-1]])
    assert predicted[:2].tolist() == [-1, -1]
    assert ari(predicted[2:], truth[402:]) > 0.95
    np.testing.assert_array_equal(result.predict(new.to_numpy()), predicted)
    with pytest.raises(ValueError, match="10 partitions"):
        result.predict(labels[:, :3])
