"""`consensus` refuses a table that is no ensemble, with Python that works, and takes any that is one."""

import re

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import consensus_graph as cg
from consensus_graph.methods.screening import screen
from consensus_graph.screening.pairs import Pairs
from tests.screening.tables import edge_lists, ensembles, linkage, members, other_columns

pytestmark = pytest.mark.filterwarnings("ignore::consensus_graph.ConsensusWarning")

OTHERS, ENSEMBLES, EDGES = other_columns(), ensembles(), edge_lists()
NAMINGS = [["leiden_0.5", "leiden_1"], ["m1", "m2", "m3"], ["kmeans", "ward", "STAGATE"]]


def combined(labels):
    return cg.consensus(labels, 2, method="voting", random_state=0).ensemble


def advice(labels, cause):
    """What each piece of Python in the refusal gives."""
    with pytest.raises(ValueError, match=cause) as refusal:
        combined(labels)
    codes = re.findall(r"[Pp]ass ((?:labels|Hypergraph).*?)\.(?: [A-Z]|$)", str(refusal.value))
    return [combined(eval(code, {"labels": labels, "Hypergraph": cg.Hypergraph})) for code in codes]


@pytest.mark.parametrize("names", NAMINGS, ids=lambda names: names[0])
@pytest.mark.parametrize("other", OTHERS)
def test_one_other_column_is_refused(names, other):
    labels = members(names).assign(**{other: OTHERS[other]})
    with pytest.raises(ValueError, match=f"{other!r} (holds|is|stands)") as refusal:
        combined(labels)
    code = re.search(r"Pass (labels.*?)\. If", str(refusal.value))[1]
    assert list(combined(eval(code)).partition_names) == names


@pytest.mark.parametrize("names", [*NAMINGS, ["ada", "bo", "cy"]], ids=lambda names: names[0])
def test_one_refusal_sorts_out_a_whole_table_of_metadata(names):
    unnamed = {"lage", "typ", "projekt", "vorzeichen"} if names[0] == "ada" else {"vorzeichen"}
    labels = members(names).assign(**{name: OTHERS[name] for name in OTHERS if name not in unnamed})
    sorted_out, insisted = advice(labels, "Not every column is a clustering")
    assert (list(sorted_out.partition_names), list(insisted.partition_names)) == (names, list(labels))


def test_ids_in_a_column_are_refused():
    assert list(
        advice(members(["ada", "bo"]).reset_index(names="tag"), "'tag' holds")[0].partition_names
    ) == [
        "ada",
        "bo",
    ]


def test_one_name_beside_a_series_may_be_the_truth():
    assert advice(members(["m1", "m2", "m3", "digit"]), "'digit' stands apart")[0].n_partitions == 3


def test_a_column_without_weight_may_be_anything():
    labels = members(["m1", "m2", "sex"])
    assert cg.consensus(labels, 4, partition_weight=[1, 1, 0]).n_clusters == 4
    with pytest.raises(ValueError, match="'sex'"):
        cg.consensus(labels, 4, partition_weight=[1, 0, 1])


@pytest.mark.parametrize("name", ENSEMBLES)
def test_real_ensembles_pass(name):
    labels = ENSEMBLES[name]
    assert combined(labels).labels.shape == combined(labels.to_numpy()).labels.shape == labels.shape


def test_arrays_and_dicts_may_hold_any_member():
    labels = members(["m1", "m2"]).assign(sex=OTHERS["charge"], id=range(600), reads=OTHERS["tiefe"])
    assert combined(labels.to_numpy()).n_partitions == combined(dict(labels.items())).n_partitions == 5


@pytest.mark.parametrize("convert", [pd.DataFrame, np.array])
@pytest.mark.parametrize("shape", [(300, 12), (30, 40), (60, 200), (2000, 5)])
def test_transposed_tables(shape, convert):
    upright = members([f"V{number}" for number in range(shape[1])], n=shape[0], k=3)
    turned, insisted = advice(convert(upright.T), "transposed")
    assert (turned.n_samples, insisted.n_samples) == shape


def test_members_that_hardly_agree_are_still_transposed():
    upright = members([f"V{number}" for number in range(12)], n=3000, k=7, noise=0.45)
    assert advice(upright.T, "transposed")[0].n_samples == 3000


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("noise", [0.02, 0.5])
def test_many_members_of_few_samples_are_upright(k, noise):
    labels = members([f"V{number}" for number in range(600)], n=30, k=k, noise=noise)
    assert combined(labels).n_samples == 30


@pytest.mark.parametrize("n_rows", [6, 20, 60])
def test_an_excerpt_may_join_no_samples(n_rows):
    excerpt = linkage(["ada", "bo", "cy"], n=5000).sample(n_rows, random_state=0)
    assert combined(excerpt).n_partitions == 3


def test_a_few_rows_of_whole_measurements_are_no_excerpt():
    rng = np.random.default_rng(0)
    ranges = {"groesse": range(150, 200), "gewicht": range(50, 110), "lohn": range(2000, 9000)}
    with pytest.raises(ValueError, match="No column is a clustering"):
        combined(pd.DataFrame({name: rng.permutation(each)[:12] for name, each in ranges.items()}))


def test_a_few_algorithms_in_rows_are_transposed():
    assert advice(members(["kmeans", "ward"], n=9, k=3).T, "transposed")[0].n_samples == 9


@pytest.mark.parametrize("order", [["cell", "run", "cluster"], ["cluster", "run", "cell"]])
@pytest.mark.parametrize("kept", [1, 0.8])
def test_long_tables(order, kept):
    wide = members(["a", "b", "c"], n=50)
    long = wide.reset_index(names="cell").melt("cell", var_name="run", value_name="cluster")
    long = long[order].sample(frac=kept, random_state=0)
    assert advice(long, "is long")[0].labels.shape == (long["cell"].nunique(), 3)


@pytest.mark.parametrize("name", EDGES)
def test_edge_lists(name):
    with pytest.raises(ValueError, match="edge list"):
        combined(EDGES[name])


@pytest.mark.parametrize(
    "convert",
    [
        lambda graph: graph,
        nx.DiGraph,
        igraph.Graph.from_networkx,
        nx.to_numpy_array,
        nx.to_pandas_adjacency,
        nx.to_scipy_sparse_array,
        lambda graph: cg.WeightedGraph.from_adjacency(nx.to_numpy_array(graph)),
    ],
)
def test_networks(convert):
    with pytest.raises((TypeError, ValueError), match=r"network.*ConsensusClustering\(\)\.fit"):
        combined(convert(nx.karate_club_graph()))


def test_the_advice_on_networks_works():
    assert cg.ConsensusClustering(random_state=0).fit(nx.karate_club_graph()).labels_.shape == (34,)


def test_pairs_match_the_metrics():
    first, second = np.random.default_rng(0).integers(-1, 4, (2, 6, 50))
    expected = list(map(cg.metrics.adjusted_rand, first, second, strict=True))
    np.testing.assert_allclose(Pairs.between(first, second).adjusted_rand(), expected)


@pytest.mark.parametrize("shape", [(4, 6), (300, 8), (10, 40)])
@pytest.mark.parametrize(
    ("member", "sample"),
    [("m{}", "cell_{}"), ("m{}", "AAACCTGAGCTAGT-{}"), ("leiden_{}", "GSM{}"), ("run_{}", "sample{}")],
)
def test_names_tell_a_transposed_table_whose_values_do_not(shape, member, sample):
    labels = np.random.default_rng(0).integers(3, size=shape)
    table = pd.DataFrame(labels).rename(index=member.format, columns=sample.format)
    with pytest.raises(ValueError, match="looks transposed"):
        screen(table, cg.Hypergraph.from_labels(table))
    screen(table.T, cg.Hypergraph.from_labels(table.T))


def test_a_few_named_samples_are_not_taken_for_partitions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame([rng.permutation(5)[np.arange(30) % 5] for _ in range(12)]).add_prefix("m")
    with pytest.raises(ValueError, match="looks transposed"):
        screen(table, cg.Hypergraph.from_labels(table))
    table = table.rename("cell {}".format)
    screen(table, cg.Hypergraph.from_labels(table))


def test_subjects_who_sort_cards_are_partitions():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({f"subject_{at}": rng.permutation(5)[np.arange(30) % 5] for at in range(12)})
    assert cg.consensus(table).n_clusters == 5
