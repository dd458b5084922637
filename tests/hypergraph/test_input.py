import ast
import dataclasses
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import consensus_graph as cg
from consensus_graph.hypergraph import as_hypergraph
from tests import oracles

CODES = np.array([[0, 0], [0, 1], [1, -1], [1, 1]])
NAMES = list("abcd")

FORMS = {
    "int8": CODES.astype(np.int8),
    "fortran": np.asfortranarray(CODES),
    "big-endian": CODES.astype(">i4"),
    "floats": np.where(CODES < 0, np.nan, CODES),
    "half floats": np.where(CODES < 0, np.nan, CODES).astype(np.float16),
    "near 2**63": np.where(CODES < 0, -1, 2**63 - 1 - CODES),
    "negative": np.where(CODES < 0, -1, -5 - CODES),
    "strings": np.array([["x", "p"], ["x", "q"], ["y", ""], ["y", "q"]]),
    "1 and '1'": np.array([[1, "p"], [1, "q"], ["1", None], ["1", "q"]], dtype=object),
    "masked": np.ma.masked_array(np.abs(CODES), CODES < 0),
    "nullable": pd.DataFrame({"u": [5, 5, 6, 6], "v": pd.array([1, 2, pd.NA, 2], dtype="Int64")}),
    "categorical": pd.DataFrame({"u": pd.Categorical(list("xxyy"), list("zyx")), "v": ["p", "q", None, "q"]}),
    "booleans": {"u": [True, True, False, False], "v": [0, 1, None, 1]},
    "tuples": {"u": [(0, 1), (0, 1), (1, 0), (1, 0)], "v": [0, 1, -1, 1]},
    "arrays": list(CODES.T),
    "series": [pd.Series([0, 0, 1, 1], NAMES), pd.Series([2**62 + 1, 2**62 + 1, 2**62], list("dba"))],
    "mappings": [dict(zip(NAMES, "xxyy", strict=True)), {"d": 1, "b": 1, "a": 0}],
    "sets": [[{"a", "b"}, {"c", "d"}], [{"a"}, {"d", "b"}]],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_ensemble(form):
    np.testing.assert_array_equal(as_hypergraph(FORMS[form]).labels, CODES)


def test_lists_of_lists_need_a_named_constructor():
    with pytest.raises(ValueError, match=r"from_labels.*from_partitions"):
        cg.consensus(CODES.tolist())
    np.testing.assert_array_equal(cg.Hypergraph.from_labels(CODES.tolist()).labels, CODES)
    np.testing.assert_array_equal(cg.Hypergraph.from_partitions(CODES.T.tolist()).labels, CODES)


def test_names_and_typed_views():
    frame = pd.DataFrame({"u": list("xxyy"), "v": ["p", "q", None, "q"]}, index=NAMES)
    ensemble = cg.Hypergraph.from_labels(frame, partition_weight={"v": 3, "u": 1})
    assert ensemble.partitions["v"].weight == 3
    assert [partition.n_clusters for partition in ensemble.partitions] == [2, 2]
    edges = [(edge.partition, edge.label, edge.samples.tolist()) for edge in ensemble.hyperedges]
    assert edges == [("u", "x", [0, 1]), ("u", "y", [2, 3]), ("v", "p", [0]), ("v", "q", [1, 3])]
    pd.testing.assert_frame_equal(
        ensemble.to_frame().astype(object).fillna("-"), frame.astype(object).fillna("-")
    )
    assert cg.consensus(ensemble, 2).to_frame().index.tolist() == NAMES


@pytest.mark.parametrize("seed", range(10))
def test_atoms_and_incidence_match_brute_force(seed):
    labels = oracles.random_labels(seed, 200, 3, gaps=0.3)
    labels = np.column_stack([labels, np.where(labels[:, 0] < 0, -1, 9 - labels[:, 0])])
    ensemble = cg.Hypergraph.from_labels(labels)
    np.testing.assert_array_equal(ensemble.incidence.toarray(), oracles.incidence(labels)[0])
    assert ensemble.n_atoms == len(np.unique(labels[labels.max(axis=1) >= 0], axis=0))
    assert (ensemble.n_partitions, ensemble.atoms.n_members) == (4, 3)
    assert (ensemble.atoms.of_sample < 0).tolist() == (labels.max(axis=1) < 0).tolist()


def test_members_that_differ_in_one_late_sample_stay_apart():
    labels = np.random.default_rng(0).integers(4, size=(5000, 8))
    labels[:, 1] = labels[:, 0]
    labels[-2, 1] = (labels[-2, 1] + 1) % 4
    assert cg.Hypergraph.from_labels(labels).atoms.n_members == 8


def test_it_is_immutable_and_owns_its_data():
    labels, weight = CODES.copy(), np.ones(4)
    ensemble = cg.Hypergraph.from_labels(labels, sample_weight=weight)
    labels[:], weight[:] = 7, 7
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(ensemble)).labels, CODES)
    assert ensemble.sample_weight.tolist() == [1, 1, 1, 1]
    with pytest.raises(dataclasses.FrozenInstanceError):
        ensemble.sample_weight = weight
    with pytest.raises(ValueError, match="read-only"):
        ensemble.atoms.table[0] = 0


@pytest.mark.parametrize(
    "convert",
    [np.array, lambda rows: np.array(rows, float), pd.DataFrame, lambda rows: np.array(rows).astype(str)],
)
def test_a_column_of_signs_is_refused_until_missing_is_given(convert):
    labels = convert([[-1, 0], [1, 0], [1, 1]])
    with pytest.raises(ValueError, match="only -1 and 1"):
        cg.Hypergraph.from_labels(labels)
    assert cg.Hypergraph.from_labels(labels, missing=[]).labels[:, 0].tolist() == [0, 1, 1]
    assert cg.Hypergraph.from_labels(labels, missing=[-1, "-1"]).labels[:, 0].tolist() == [-1, 0, 0]


def test_soft_partitions_are_kept_beside_their_hardened_labels():
    soft = np.array([[0.9, 0.1], [0.4, 0.6], [np.nan, np.nan]])
    ensemble = cg.Hypergraph.from_memberships([soft, np.eye(3)])
    assert ensemble.labels.tolist() == [[0, 0], [1, 1], [-1, 2]]
    np.testing.assert_allclose(ensemble.memberships[0], np.nan_to_num(soft))
    with pytest.raises(ValueError, match="transposed"):
        cg.Hypergraph.from_memberships([np.full((2, 5), 0.5)])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cg.consensus({"u": [0, 1], "v": [0]}), "ragged"),
        (lambda: cg.Hypergraph.from_labels([[0, 1], [0]]), "ragged"),
        (lambda: cg.consensus(np.empty((0, 3), int)), "empty"),
        (lambda: cg.consensus([]), "empty"),
        (lambda: cg.consensus({}), "empty"),
        (lambda: cg.consensus(np.full((3, 2), -1)), "every label is missing"),
        (lambda: cg.consensus(CODES, 0), "at least 1"),
        (lambda: cg.consensus(CODES, 2.5), "whole number"),
        (lambda: cg.consensus(CODES, 5), "more than the 4 samples"),
        (lambda: cg.consensus(oracles.LECTURE.T, 4), "transposed"),
        (lambda: cg.consensus(CODES, partition_weight=[1, -1]), "not negative"),
        (lambda: cg.consensus(CODES, partition_weight=[1, 1, 1, 1]), "transposed"),
        (lambda: cg.consensus(CODES, sample_weight=[0, 0, 0, 0]), "all zero"),
        (lambda: cg.consensus(np.random.default_rng(0).random((50, 3))), "like features"),
        (lambda: cg.consensus(np.zeros((2, 2, 2))), "from_memberships"),
        (lambda: cg.consensus(sparse.eye_array(3)), "sparse"),
        (lambda: cg.consensus("labels.csv"), "read_labels"),
        (lambda: cg.consensus([[{"a", "b"}, {"b"}]]), "'b' twice"),
        (lambda: cg.consensus(CODES, method="mlca"), "Did you mean 'mcla'"),
        (lambda: cg.consensus(CODES, method="cspa", partitioner="metiss"), "Did you mean 'metis'"),
        (lambda: cg.consensus(CODES, method="voting", partitioner="metis"), "takes no partitioner"),
        (lambda: cg.consensus(CODES, method=cg.CSPA("metis"), partitioner="leiden"), "twice"),
        (lambda: cg.consensus(CODES, method=cg.CSPA), "instance"),
        (lambda: cg.consensus(CODES, select_by="rand"), "list of methods"),
        (lambda: cg.consensus(CODES, random_state="x"), "no seed"),
        (lambda: cg.consensus(CODES, n_jobs=0), "workers"),
        (lambda: cg.consensus(as_hypergraph(CODES), sample_weight=[1] * 4), "when you build"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        call()


def test_sets_of_positions_line_up_with_a_plain_sequence():
    assert as_hypergraph({"a": [{0, 2}, {1, 3}], "b": [0, 1, 0, 1]}).atoms.n_members == 1
    with pytest.raises(ValueError, match="cannot be aligned"):
        as_hypergraph({"a": [{"x", "z"}, {"y"}], "b": [0, 1, 0]})


def test_any_iterable_of_partitions_is_read_like_a_list():
    np.testing.assert_array_equal(as_hypergraph(column for column in CODES.T).labels, CODES)
    np.testing.assert_array_equal(as_hypergraph(dict(enumerate(CODES.T)).values()).labels, CODES)


def test_names_that_do_not_match_are_refused():
    with pytest.raises(ValueError, match="by numbers and the other by text"):
        as_hypergraph([pd.Series([0, 1], ["a", "b"]), pd.Series([0, 1])])
    with pytest.raises(ValueError, match="name 4, which is unknown"):
        cg.metrics.anmi(pd.Series([0, 0, 1, 1], range(1, 5)), CODES)


@pytest.mark.parametrize(
    "labels", [np.array([[1], [1], [2]], "datetime64[D]"), np.array([[0.5], [0.5], [1.5], [1.5]], np.float16)]
)
def test_unusual_labels_can_be_combined_and_predicted(labels):
    result = cg.consensus(labels, 2, partition_weight=[1e308])
    assert result.predict(labels[2:3]).tolist() == [1]


@pytest.mark.parametrize("convert", [np.array, pd.DataFrame, lambda rows: np.array(rows).astype(str)])
@pytest.mark.parametrize("code", [-2, -99])
def test_other_codes_for_no_cluster_are_refused_until_missing_is_given(convert, code):
    labels = convert([[code, 0], [0, 0], [1, 1]])
    with pytest.raises(ValueError, match=f"holds {code}") as refusal:
        cg.Hypergraph.from_labels(labels)
    as_none, as_cluster = map(ast.literal_eval, re.findall(r"missing=(.*?) if", str(refusal.value)))
    assert cg.Hypergraph.from_labels(labels, missing=as_none).labels[:, 0].tolist() == [-1, 0, 1]
    assert cg.Hypergraph.from_labels(labels, missing=as_cluster).labels[:, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "labels", [["x", "x", "-1", "y", None], [True, True, None, False, None], [3, 3, -1, 5, None]]
)
def test_arrow_columns_are_read_like_any_others(labels):
    frame = pd.DataFrame({"a": labels}).convert_dtypes(dtype_backend="pyarrow")
    for each in (frame, frame.astype("category")):
        assert cg.Hypergraph.from_labels(each).labels[:, 0].tolist() == [0, 0, -1, 1, -1]


def test_numpy_strings_of_any_length_are_labels():
    assert cg.Hypergraph.from_labels(np.array([["a"], ["b"], [""]], "T")).labels[:, 0].tolist() == [0, 1, -1]


def test_partitions_that_share_no_name_get_a_warning():
    with pytest.warns(cg.ConsensusWarning, match="No sample is named in two"):
        cg.Hypergraph.from_partitions([pd.Series([0, 1]), pd.Series([0, 1], index=[7, 8])])


def test_predict_knows_a_number_that_comes_as_text():
    labels = pd.DataFrame({"a": [4, 4, 7, 7], "b": [0, 0, 1, 1]})
    for fitted, new in ((labels, labels.astype(str)), (labels.astype(str), labels)):
        assert cg.consensus(fitted).predict(new).tolist() == [0, 0, 1, 1]
