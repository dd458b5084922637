"""The later published methods, each against a plain version with one row per sample."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import mutual_info_score

import consensus_graph as cg
from consensus_graph.graphs import cluster_links, trajectories
from tests.oracles import coassociation, incidence, same_partition
from tests.planted import noisy_copies, with_gaps

# Some rows come several times, so that atoms and samples differ.
LABELS = noisy_copies(40, 5, 4, noise=0.45)[0][np.r_[:40, :12, :4]]
GAPPED = with_gaps(LABELS, 0.15)
GRAPH_METHODS = ["ecpcs_hc", "ecpcs_mc", "pta", "ptgp", "lce", "ec_cms"]
with_and_without_gaps = pytest.mark.parametrize("labels", [LABELS, GAPPED], ids=["complete", "gaps"])


def adjacency(method, labels, **weights):
    return method.graph(cg.Hypergraph.from_labels(labels, **weights)).at_samples().to_dense()


def assert_close(actual, expected):
    """Up to the direct links that break ties."""
    np.testing.assert_allclose(actual, expected, atol=2e-6)


def jaccard(labels):
    clusters, member = incidence(labels)
    shared, seen = clusters.T @ clusters, clusters.T @ (labels[:, member] >= 0)
    return shared / (seen + seen.T - shared) * (1 - np.eye(len(shared)))


def trajectory_cosine(links, n_steps):
    walk = links / links.sum(axis=1, keepdims=True)
    paths = np.hstack([np.linalg.matrix_power(walk, step + 1) for step in range(n_steps)])
    paths /= np.linalg.norm(paths, axis=1, keepdims=True)
    return paths @ paths.T


def microclusters(labels, n_neighbours, n_steps):
    """The distinct rows, their trajectory similarity, and each sample's row."""
    first = np.sort(np.unique(labels, axis=0, return_index=True)[1])
    row = (labels[:, None] == labels[first]).all(axis=2).argmax(axis=1)
    links = coassociation(labels[first]) * (1 - np.eye(len(first)))
    is_kept = links >= np.sort(links)[:, [-n_neighbours]]
    return labels[first], trajectory_cosine(links * (is_kept | is_kept.T) * np.bincount(row), n_steps), row


def average_linkage(similarity, n_clusters):
    tree = linkage(squareform(2 - similarity, checks=False), "average")
    return fcluster(tree, n_clusters, "maxclust")


def self_enhancement(target, confident, fidelity, n_rounds, tol):
    size = len(target)
    system = 2 * (np.diag(confident.sum(axis=1)) - confident) + 2 * np.eye(size)
    C, E, F, Y1, Y2 = state = [*np.zeros((3, size, size)), target, np.zeros((size, size))]
    for _ in range(n_rounds):
        C = np.linalg.solve(system, target - E + Y1 + F - Y2)
        E = np.where(confident > 0, 0, (target - C + Y1) / (1 + fidelity))
        F = np.clip((C + Y2 + (C + Y2).T) / 2, 0, 1)
        Y1, Y2 = Y1 + target - C - E, Y2 + C - F
        previous, state = state, [C, E, F, Y1, Y2]
        changes = np.linalg.norm(np.subtract(state, previous), axis=(1, 2))
        if (changes < tol * np.linalg.norm(previous, axis=(1, 2))).all():
            break
    return F


def enhancement_inputs(labels, alpha):
    together = coassociation(labels)
    return adjacency(cg.LWEA(), labels), np.where(together >= alpha, together, 0)


@with_and_without_gaps
def test_ecpcs_hc_averages_the_similarity_of_two_samples_clusters(labels):
    clusters, member = incidence(labels)
    votes = clusters @ (trajectory_cosine(jaccard(labels), 20) * (member[:, None] == member)) @ clusters.T
    expected = votes / np.maximum((labels >= 0).astype(int) @ (labels >= 0).T, 1)
    assert_close(adjacency(cg.ECPCSHC(), labels), expected)


def test_ecpcs_hc_is_average_linkage_on_all_samples():
    expected = average_linkage(adjacency(cg.ECPCSHC(), LABELS), 4)
    assert same_partition(cg.consensus(LABELS, 4, method="ecpcs_hc").labels, expected)


@with_and_without_gaps
def test_ecpcs_mc_gives_each_sample_to_its_likeliest_meta_cluster(labels):
    similarity = trajectory_cosine(jaccard(labels), 3)
    assert_close(adjacency(cg.ECPCSMC(n_steps=3), labels), similarity)
    clusters, _ = incidence(labels)
    groups = average_linkage(similarity, 4)
    shares = np.array([clusters[:, groups == group].mean(axis=1) for group in range(1, 5)])
    is_clear = (shares == shares.max(axis=0)).sum(axis=0) == 1
    found = cg.consensus(labels, 4, method=cg.ECPCSMC("linkage", n_steps=3)).labels
    assert same_partition(found[is_clear], shares.argmax(axis=0)[is_clear])


def test_a_weighted_member_counts_in_the_walks_like_copies_that_are_not_joined():
    copies = np.column_stack([LABELS, LABELS[:, 0]])
    member = incidence(copies)[1] % 5
    similarity = trajectory_cosine(jaccard(copies) * (member[:, None] != member), 20)
    clusters, partition = incidence(copies)
    expected = clusters @ (similarity * (partition[:, None] == partition)) @ clusters.T / 6
    assert_close(adjacency(cg.ECPCSHC(), LABELS, partition_weight=[2, 1, 1, 1, 1]), expected)


@with_and_without_gaps
def test_pta_links_the_distinct_rows_each_counting_once(labels):
    default = int(np.sqrt(len(np.unique(labels, axis=0))) / 2)
    _, similarity, row = microclusters(labels, default, default)
    graph = cg.PTA().graph(cg.Hypergraph.from_labels(labels))
    assert_close(graph.at_samples().contract(row).to_dense(), similarity)
    assert same_partition(cg.consensus(labels, 4, method="pta").labels, average_linkage(similarity, 4)[row])


@with_and_without_gaps
def test_ptgp_joins_a_row_to_a_cluster_by_their_mean_similarity(labels):
    rows, similarity, row = microclusters(labels, 5, 2)
    clusters, _ = incidence(rows)
    edges = adjacency(cg.PTGP(n_neighbours=5, n_steps=2), labels)[: len(labels), len(labels) :]
    assert_close(np.eye(len(rows))[row].T @ edges, similarity @ clusters / clusters.sum(axis=0))


@with_and_without_gaps
def test_lce_fills_the_incidence_matrix_with_connected_triples(labels):
    (clusters, member), links = incidence(labels), jaccard(labels)
    triples = np.minimum(links[:, None], links).sum(axis=2) * (1 - np.eye(len(links)))
    similarity = 0.8 * triples / triples.max() * (member[:, None] == member) + np.eye(len(links))
    has_label = labels[:, member] >= 0
    filled = np.where(has_label, clusters, clusters.sum(axis=0) / has_label.sum(axis=0))
    assert_close(adjacency(cg.LCE(decay=0.8), labels)[: len(labels), len(labels) :], filled @ similarity)


@with_and_without_gaps
def test_ec_cms_takes_the_steps_of_admm_on_all_samples(labels):
    expected = self_enhancement(*enhancement_inputs(labels, 0.6), 0.4, 100, 0.01)
    np.testing.assert_allclose(adjacency(cg.ECCMS(alpha=0.6), labels), expected, atol=1e-5)
    found = cg.consensus(labels, 4, method=cg.ECCMS(alpha=0.6)).labels
    assert same_partition(found, average_linkage(expected, 4))


def test_the_diagonal_does_not_change_the_optimum_of_ec_cms():
    target, confident = enhancement_inputs(LABELS, 0.6)
    np.fill_diagonal(target, 1)
    np.fill_diagonal(confident, 0)
    expected = self_enhancement(target, confident, 0.5, 1000, 1e-7)
    found = adjacency(cg.ECCMS(alpha=0.6, fidelity=0.5, max_iter=1000, tol=1e-7), LABELS)
    np.testing.assert_allclose(np.triu(found, 1), np.triu(expected, 1), atol=1e-3)


@with_and_without_gaps
def test_sec_ends_at_a_fixed_point_of_weighted_k_means(labels):
    mass, weight = np.linspace(0.5, 1.5, len(labels)), np.array([3, 1, 1, 2, 1])
    result = cg.consensus(
        labels, 4, method="sec", sample_weight=mass, partition_weight=weight, random_state=0
    )
    clusters, member = incidence(labels)
    clusters, groups = clusters * np.sqrt(weight[member]), np.eye(4)[result.labels] * mass[:, None]
    degree = clusters @ clusters.T @ mass
    centres = groups.T @ clusters / (groups.T @ degree)[:, None]
    distances = np.square((clusters / degree[:, None])[:, None] - centres).sum(axis=2)
    np.testing.assert_array_equal(distances.argmin(axis=1), result.labels)
    inside = (groups.T @ coassociation(labels, weight) @ groups).diagonal()
    assert result.objective == pytest.approx(
        (inside / (groups.T @ coassociation(labels, weight) @ mass)).sum()
    )


@with_and_without_gaps
def test_kcc_ends_at_a_fixed_point_and_scores_the_mutual_information(labels):
    result = cg.consensus(labels, 4, method="kcc", random_state=0)
    (clusters, member), groups = incidence(labels), np.eye(4)[result.labels]
    shares = groups.T @ clusters / (groups.T @ (labels[:, member] >= 0))
    np.testing.assert_array_equal((clusters @ np.log2(shares + 1e-8).T).argmax(axis=1), result.labels)
    nats = [(own >= 0).mean() * mutual_info_score(own[own >= 0], result.labels[own >= 0]) for own in labels.T]
    assert result.objective == pytest.approx(np.mean(nats) / np.log(2))


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_the_graph_of_a_result_has_room_for_unlabelled_and_weightless_samples(method):
    labels = np.vstack([GAPPED, np.full(5, -1), np.full(5, 9)])
    graph = cg.consensus(labels, 3, method=method, sample_weight=np.arange(58) < 57, random_state=0).graph
    assert len(graph.vertices) == graph.n_vertices
    assert np.isfinite(graph.degrees).all()
    assert method == "ecpcs_mc" or graph.degrees[56] == 0


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_the_graph_that_users_see_has_every_hyperedge_and_gives_the_same_answer(method):
    # Uneven weights keep meta-clusters from tying for a sample.
    weight = np.sqrt([1, 2, 3, 0, 5, 7])
    ensemble = cg.Hypergraph.from_labels(LABELS[:, [0, 1, 0, 2, 3, 4]], partition_weight=weight)
    result = cg.consensus(ensemble, 3, method=method, random_state=0)
    graph = result.graph
    assert (graph.vertices["kind"] == "cluster").sum() in (0, ensemble.n_hyperedges)
    found = result.settings.backend.partition(graph, 3, random_state=0)
    assert same_partition(graph.sample_labels(found), result.labels)


@pytest.mark.parametrize("method", ["ecpcs_hc", "pta", "ec_cms"])
def test_a_function_is_given_the_graph_of_samples(method):
    def halves(graph, n_clusters):
        assert graph.n_vertices == len(LABELS)
        return LABELS[:, 0] % n_clusters

    assert same_partition(cg.consensus(LABELS, 2, method=method, partitioner=halves).labels, LABELS[:, 0] % 2)


@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_too_many_rows_or_clusters_are_refused(method):
    labels = np.arange(15_002)[:, None] // [1, 2]
    with pytest.raises(cg.TooLargeError, match=r"limit.*'lwea'"):
        cg.consensus(cg.Hypergraph.from_labels(labels), 3, method=method)


@pytest.mark.parametrize("method", ["ecpcs_hc", "ecpcs_mc", "pta", "ptgp", "lce"])
def test_too_much_work_is_refused(method, monkeypatch):
    monkeypatch.setattr(trajectories, "MAX_WALK_STEPS", 100)
    monkeypatch.setattr(cluster_links, "MAX_TABLE_STEPS", 100)
    with pytest.raises(cg.TooLargeError, match="steps, past the limit"):
        cg.consensus(LABELS, 3, method=method)


@pytest.mark.parametrize(
    ("kind", "option", "value"),
    [
        (cg.ECPCSHC, "n_steps", 0),
        (cg.ECPCSMC, "n_steps", 2.5),
        (cg.PTA, "n_neighbours", 0),
        (cg.PTGP, "n_steps", -1),
        (cg.LCE, "decay", 1.5),
        (cg.ECCMS, "alpha", 75),
        (cg.ECCMS, "fidelity", 0),
        (cg.ECCMS, "max_iter", 0),
    ],
)
def test_a_bad_option_is_named(kind, option, value):
    with pytest.raises(ValueError, match=f"{option} must be"):
        kind(**{option: value})
