"""HIF, hMETIS and the label table."""

import copy
import json
import random

import numpy as np
import pandas as pd
import pytest
import xgi

import consensus_graph as cg
from tests.export.samples import awkward, hostile, named


def assert_same(back, ensemble):
    assert back.sample_names.tolist() == ensemble.sample_names.tolist()
    assert back.partition_names.tolist() == ensemble.partition_names.tolist()
    assert [each.tolist() for each in back.cluster_names] == [
        each.tolist() for each in ensemble.cluster_names
    ]
    assert back.provenance == ensemble.provenance
    for name in ("labels", "sample_weight", "partition_weight"):
        np.testing.assert_array_equal(getattr(back, name), getattr(ensemble, name))


@pytest.fixture
def read(tmp_path):
    def read(document, **options):
        (tmp_path / "given.hif").write_text(json.dumps(document))
        return cg.read_hif(tmp_path / "given.hif", **options)

    return read


def incidences(**edges):
    return [{"edge": edge, "node": node} for edge, nodes in edges.items() for node in nodes]


def mixed_labels():
    columns = [[-1, -1, 2], ["", "NA", "NA"], [(1, "a"), (1, "a"), 1.5], [True, False, True], [1, "1", 1]]
    table = pd.DataFrame({name: pd.Series(column, dtype=object) for name, column in enumerate(columns)})
    return cg.Hypergraph.from_labels(table, missing=(), provenance=[{"seed": 3}] * 5)


ENSEMBLES = {"named": named, "hostile": hostile, "mixed labels": mixed_labels, **awkward()}


@pytest.mark.parametrize("name", ENSEMBLES)
def test_hif_gives_the_ensemble_back(name, tmp_path):
    ensemble = ENSEMBLES[name]()
    ensemble.write(tmp_path / "e.hif")
    json.loads((tmp_path / "e.hif").read_text(), parse_constant=pytest.fail)
    assert_same(back := cg.read_hif(tmp_path / "e.hif"), ensemble)
    if ensemble.memberships is not None:
        np.testing.assert_allclose(back.memberships, ensemble.memberships)


def test_xgi_reads_hif_and_its_own_copy_comes_back(tmp_path):
    ensemble = named()
    result = cg.consensus(ensemble, 3, random_state=0)
    ensemble.write(tmp_path / "e.json", result=result)
    theirs = xgi.read_hif(tmp_path / "e.json")
    expected = {
        f"{e.partition}:{e.label}": set(ensemble.sample_names[e.samples]) for e in ensemble.hyperedges
    }
    assert theirs.edges.members(dtype=dict) == expected
    assert theirs.nodes.attrs("consensus").asdict() == result.to_frame()["label"].to_dict()
    xgi.write_hif(theirs, tmp_path / "theirs.json")
    back = cg.read_hif(tmp_path / "theirs.json").to_frame().loc[ensemble.sample_names]
    pd.testing.assert_frame_equal(back.astype(float), ensemble.to_frame().astype(float))


def test_atoms_in_hif_weigh_as_much_as_their_samples(tmp_path):
    ensemble = named()
    ensemble.write(tmp_path / "e.hif", atoms=True)
    back = cg.read_hif(tmp_path / "e.hif")
    np.testing.assert_array_equal(back.sample_weight, ensemble.atoms.count)
    np.testing.assert_array_equal(back.atoms.table, ensemble.atoms.table)


def test_edges_without_partitions_are_packed(read):
    ensemble = read(
        {"incidences": incidences(p="ab", q="cd", r="abc", s="d", t="aa"), "nodes": [{"node": "z"}]}
    )
    assert ensemble.to_frame().astype(object).fillna("").sum(axis=1).to_dict() == {
        "z": "", "a": "prt", "b": "pr", "c": "qr", "d": "qs",
    }  # fmt: skip


def test_more_partitions_than_a_machine_word_has_bits(read):
    assert read({"incidences": incidences(**{f"e{n}": "ab" for n in range(70)})}).n_partitions == 70


def test_any_attribute_can_name_the_partition(read):
    edges = [
        {"edge": edge, "weight": weight, "attrs": {"run": run}}
        for edge, weight, run in [("p", 2, "x"), ("q", 1, "y")]
    ]
    ensemble = read({"incidences": incidences(p="ab", q="c"), "edges": edges}, partition="run")
    assert dict(zip(ensemble.partition_names, ensemble.partition_weight, strict=True)) == {"x": 2, "y": 1}


ONE_PARTITION = [{"edge": edge, "attrs": {"partition": "x"}} for edge in "pq"]


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "needs a list of 'incidences'"),
        ({"incidences": [[1, 2]]}, "list of objects"),
        ({"incidences": [{"edge": 1}]}, "string or a whole number"),
        ({"incidences": incidences(p="a"), "network-type": "directed"}, "directed"),
        ({"incidences": incidences(p="ab", q="b"), "edges": ONE_PARTITION}, "'b' is in two edges"),
        ({"incidences": incidences(p="a", r="b"), "edges": ONE_PARTITION}, "'r' has no attribute"),
        ({"incidences": incidences(p="a"), "nodes": [{"node": "a", "weight": 10**400}]}, "finite"),
        ({"incidences": [{"edge": 1, "node": 1, "weight": 3}]}, "sums to 3"),
    ],
)
def test_faults_in_hif_are_named(document, message, read):
    with pytest.raises(ValueError, match=message):
        read(document)


@pytest.mark.parametrize("content", [b"", b"id,a\n1,2\n", b"\xff\xfe\xfd", b"[" * 100_000])
def test_other_files_are_not_taken_for_hif(content, tmp_path):
    (tmp_path / "e.hif").write_bytes(content)
    with pytest.raises(ValueError, match="no HIF file"):
        cg.read_hif(tmp_path / "e.hif")


def test_half_a_character_in_a_name_is_refused(read):
    with pytest.raises(ValueError, match="not valid Unicode"):
        read({"incidences": incidences(p=["\ud800"])})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_hif_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "e.hif").write_text(
        json.dumps({"incidences": incidences(p="éa")}, ensure_ascii=False), encoding
    )
    assert cg.read_hif(tmp_path / "e.hif").sample_names.tolist() == ["é", "a"]


JUNK = [
    None,
    True,
    0,
    1,
    -1,
    0.5,
    2**70,
    1e308,
    1e-320,
    float("nan"),
    "",
    "a",
    "\ud800",
    [],
    [[1]],
    [{}],
    {},
    {"a": []},
]


def places(value):
    for key in (
        list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_or_refused_in_our_own_words(seed, read, tmp_path):
    soft = cg.Hypergraph.from_memberships([[[0.5, 0.5], [0, 1]], [[1.0], [1.0]]])
    (soft if seed % 2 else cg.Hypergraph.from_labels([[0, "x"], [0, "y"], [1, None]])).write(
        tmp_path / "e.hif"
    )
    original, rng, n_read = json.loads((tmp_path / "e.hif").read_text()), random.Random(seed), 0
    if seed >= 2:
        del original["metadata"]
    for _ in range(150):
        document = copy.deepcopy(original)
        for _ in range(rng.randint(1, 4)):
            parent, key = rng.choice(list(places(document)))
            if rng.random() < 0.3:
                del parent[key]
            else:
                parent[key] = copy.deepcopy(rng.choice(JUNK))
        try:
            ensemble = read(document)
        except ValueError as error:
            assert str(error).endswith("."), document  # noqa: PT017
            continue
        ensemble.write(tmp_path / "again.hif")
        np.testing.assert_array_equal(cg.read_hif(tmp_path / "again.hif").labels, ensemble.labels)
        n_read += 1
    assert n_read > 10


@pytest.mark.parametrize("atoms", [False, True])
def test_mtkahypar_reads_hmetis(atoms, tmp_path):
    mtkahypar = pytest.importorskip("mtkahypar")
    from consensus_graph.partitioners.kahypar import _engine

    ensemble = cg.Hypergraph.from_labels(named().to_frame(), partition_weight=[1, 2, 3, 1, 1])
    ensemble.write(tmp_path / "e.hgr", atoms=atoms)
    context = _engine().context_from_preset(mtkahypar.PresetType.DEFAULT)
    back = _engine().hypergraph_from_file(str(tmp_path / "e.hgr"), context, mtkahypar.FileFormat.HMETIS)
    table = pd.read_csv(tmp_path / "e.hgr.nodes.csv")
    names = table[table["kind"] != "cluster"].set_index("id")["name"]
    assert back.num_edges() == ensemble.n_hyperedges
    for net, edge in enumerate(ensemble.hyperedges):
        assert {names[pin + 1] for pin in back.pins(net)} <= set(ensemble.sample_names[edge.samples])
        assert sum(map(back.node_weight, back.pins(net))) == edge.size
        assert back.edge_weight(net) == edge.weight


@pytest.mark.parametrize(
    "name", ["named", "mostly missing", "huge labels", "singletons", "more members than samples"]
)
@pytest.mark.parametrize("ending", [".csv", ".tsv.gz"])
def test_the_label_table_gives_the_labels_back(name, ending, tmp_path):
    ensemble = ENSEMBLES[name]()
    ensemble.write(tmp_path / f"e{ending}")
    back = cg.Hypergraph.from_labels(cg.read_labels(tmp_path / f"e{ending}", id_column="id"))
    np.testing.assert_array_equal(back.labels, ensemble.labels)
    assert list(map(str, back.sample_names)) == list(map(str, ensemble.sample_names))


def test_the_label_table_loses_nothing_in_silence(tmp_path):
    for labels in ([-1, 2], ["NA", "EU"], ["1.0", "1"]):
        with pytest.raises(ValueError, match="Rename it"):
            cg.Hypergraph.from_labels(labels, missing=()).write(tmp_path / "e.csv")
    with pytest.warns(cg.ConsensusWarning, match="neither weights"):
        awkward()["extreme weights"]().write(tmp_path / "e.csv")


@pytest.mark.parametrize("name", ["e.hif", "e.hgr"])
def test_too_many_incidences_are_refused(name, tmp_path):
    with pytest.raises(cg.TooLargeError, match=f"{named().incidence.nnz} incidences.*label table"):
        named().write(tmp_path / name, max_edges=100)


def test_hif_with_the_nan_that_python_writes_reads_like_a_clean_one(read):
    document = {"incidences": incidences(p="ab", q="c"), "nodes": [{"node": "c", "weight": 2}]}
    assert_same(read(document | {"metadata": {"score": float("nan")}}), read(document))


def test_names_that_differ_only_after_a_null_character_stay_apart(tmp_path):
    cg.Hypergraph.from_labels([[0], [1]], sample_names=["a\0b", "a\0c"]).write(tmp_path / "e.hif")
    assert cg.read_hif(tmp_path / "e.hif").sample_names.tolist() == ["a\0b", "a\0c"]


def test_ids_keep_their_type_and_every_digit(read):
    nodes = [1, "1", 2**70, 2**70 + 1]
    assert read({"incidences": incidences(p=nodes)}).sample_names.tolist() == nodes


def test_the_first_of_a_repeated_incidence_counts(read):
    pins = [("q", "a", 0.75), ("p", "a", 0.25), ("q", "a", 0.5), ("p", "b", 1)]
    document = {"incidences": [dict(zip(("edge", "node", "weight"), pin, strict=True)) for pin in pins]}
    assert read(document | {"edges": ONE_PARTITION}).memberships[0].tolist() == [[0.25, 0.75], [1, 0]]


def test_a_file_that_is_cut_short_or_runs_on_is_not_read_in_part(tmp_path):
    named().write(path := tmp_path / "e.hif")
    whole = path.read_text().strip()
    for text in (*(whole[:-cut] for cut in range(1, len(whole), 500)), whole + whole):
        path.write_text(text)
        with pytest.raises(ValueError, match="not valid JSON"):
            cg.read_hif(path)


@pytest.mark.parametrize("name", ["plain", '}, {"edge": 1, "node": 2}, {'])
@pytest.mark.parametrize("attrs", [{}, {"list": [{"edge": 1, "node": 2}] * 2}])
def test_hif_is_read_alike_wherever_its_blocks_end(name, attrs, read, monkeypatch):
    document = {"incidences": [pin | {"attrs": attrs} for pin in incidences(p=["a", name], q="bc", r="ab")]}
    whole = read(document)
    for size in range(1, 300, 20):
        monkeypatch.setattr("consensus_graph.io.hif_document._BLOCK_BYTES", size)
        assert_same(read(document), whole)
