"""Each graph format, read back by another program."""

import inspect
import json
import shutil
import subprocess
import sys
from typing import get_args

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import consensus_graph as cg
from consensus_graph.drawing.tables import TableOptions
from consensus_graph.io.export import files, viewers
from tests.export.samples import HOSTILE, awkward, hostile, named, noisy

GRAPHS = [cg.coassociation_graph, cg.clique_graph, cg.cluster_graph, cg.bipartite_graph]
ENDINGS = [".graphml", ".gexf", ".cyjs", ".csv", ".graph"]


def read_cytoscape(path):
    return nx.cytoscape_graph(json.loads(path.read_text(), parse_constant=pytest.fail))


def read_edge_list(path):
    text = {"id": str, "name": str, "source": str, "target": str}
    graph = nx.Graph()
    for node in pd.read_csv(path.with_suffix(".nodes.csv"), dtype=text).to_dict("records"):
        graph.add_node(node["id"], **node)
    for edge in pd.read_csv(path, dtype=text).to_dict("records"):
        graph.add_edge(edge["source"], edge["target"], **edge)
    return graph


READERS = {
    ".graphml": nx.read_graphml,
    ".gexf": nx.read_gexf,
    ".cyjs": read_cytoscape,
    ".csv": read_edge_list,
}


def off_diagonal(graph):
    return graph.to_dense() * (1 - np.eye(graph.n_vertices))


def column(graph, name):
    return [value for _, value in graph.nodes(data=name)]


@pytest.fixture(scope="module")
def result():
    return cg.consensus(named(), 3, random_state=0)


@pytest.mark.parametrize("atoms", [False, True])
@pytest.mark.parametrize("ending", READERS)
@pytest.mark.parametrize("build", GRAPHS)
def test_every_graph_comes_back_from_every_format(build, ending, atoms, result, tmp_path):
    graph, path = build(result.ensemble), tmp_path / f"g{ending}"
    graph.write(path, result=result, atoms=atoms)
    back, shown = READERS[ending](path), graph.at_atoms() if atoms else graph
    assert not back.is_directed()
    np.testing.assert_allclose(nx.to_numpy_array(back), off_diagonal(shown))
    nodes = cg.graph_tables(graph, result=result, atoms=atoms).nodes
    for name in ("name", "kind", "consensus"):
        assert column(back, name) == nodes[name].tolist()
    assert column(back, "n_samples" if ending in (".graphml", ".gexf") else "size") == nodes["size"].tolist()
    assert column(back, "confidence") == pytest.approx(nodes["confidence"].tolist())


def test_nodes_carry_the_consensus(result):
    nodes = cg.graph_tables(cg.bipartite_graph(result.ensemble), result=result).nodes
    samples, clusters = nodes[:40], nodes[40:]
    assert samples["consensus"].tolist() == result.labels.tolist()
    assert samples["confidence"].tolist() == result.confidence.tolist()
    for edge, node in zip(result.ensemble.hyperedges, clusters.to_dict("records"), strict=True):
        votes = np.bincount(result.labels[edge.samples])
        assert (node["partition"], node["size"], node["consensus"]) == (
            edge.partition,
            edge.size,
            votes.argmax(),
        )
        assert node["confidence"] == pytest.approx(votes.max() / edge.size)
    assert nodes["color"].nunique() == len(nodes[["consensus", "color"]].drop_duplicates()) == 4


def test_an_equal_ensemble_and_plain_labels_give_the_same_nodes(result):
    own = cg.graph_tables(cg.cluster_graph(result.ensemble), result=result).nodes
    for given in (result, result.labels):
        pd.testing.assert_frame_equal(cg.graph_tables(cg.cluster_graph(named()), result=given).nodes, own)
    graph = cg.cluster_graph(result.ensemble)
    labels = cg.Linkage().partition(graph, 4)
    assert cg.graph_tables(graph, result=labels).nodes["consensus"].tolist() == labels.tolist()


@pytest.mark.parametrize("build", GRAPHS)
def test_networkx_and_igraph_objects(build, result, tmp_path):
    graph = build(result.ensemble)
    as_networkx, as_igraph = graph.to_networkx(result=result), graph.to_igraph(result=result)
    assert list(as_networkx) == as_igraph.vs["name"] == graph.vertices["name"].tolist()
    np.testing.assert_allclose(nx.to_numpy_array(as_networkx), off_diagonal(graph))
    np.testing.assert_allclose(as_igraph.get_adjacency(attribute="weight").data, off_diagonal(graph))
    nx.write_gexf(as_networkx, tmp_path / "theirs.gexf")
    assert column(nx.read_gexf(tmp_path / "theirs.gexf"), "consensus") == as_igraph.vs["consensus"]


def test_no_viewer_is_given_a_count_as_the_size_to_draw(result, tmp_path):
    graph = cg.cluster_graph(result.ensemble)
    names = [graph.to_igraph().vs.attributes(), next(iter(graph.to_networkx().nodes.values()))]
    for ending in (".graphml", ".gexf"):
        graph.write(tmp_path / f"g{ending}", result=result)
        names.append(READERS[ending](tmp_path / f"g{ending}").nodes["n0"])
    assert [{"size", "n_samples"} & set(each) for each in names] == [{"n_samples"}] * 4


def test_igraph_reads_graphml(result, tmp_path):
    graph = cg.bipartite_graph(result.ensemble)
    graph.write(tmp_path / "g.graphml", result=result)
    back = igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))
    assert back.vs["label"] == graph.vertices["name"].tolist()
    np.testing.assert_allclose(back.get_adjacency(attribute="weight").data, off_diagonal(graph))


def test_viewers_get_colours_and_the_given_positions(result, tmp_path):
    graph, points = cg.coassociation_graph(result.ensemble), np.arange(80.0).reshape(40, 2)
    for ending in ENDINGS[:3]:
        graph.write(tmp_path / f"g{ending}", result=result, positions=points)
    graphml, gexf = (READERS[ending](tmp_path / f"g{ending}").nodes["n1"] for ending in ENDINGS[:2])
    cytoscape = json.loads((tmp_path / "g.cyjs").read_text())["elements"]["nodes"][1]
    for place in (graphml, gexf["viz"]["position"], cytoscape["position"]):
        assert (place["x"], place["y"]) == (2, 3)
    for colour in (graphml, gexf["viz"]["color"]):
        assert "#" + bytes(colour[channel] for channel in "rgb").hex() == cytoscape["data"]["color"]
    graph.write(tmp_path / "g.graphml", result=result, positions=False, colours=False)
    assert not {"x", "color", "r"} & set(nx.read_graphml(tmp_path / "g.graphml").nodes["n1"])


@pytest.mark.parametrize(("n_samples", "options"), [(150, {}), (1500, {"neighbours": 3})])
def test_the_layout_repeats_and_keeps_clusters_together(n_samples, options):
    graph = cg.coassociation_graph(noisy(n_samples, 10, 5, noise=0.1))
    nodes = cg.graph_tables(graph, positions=True, **options).nodes
    pd.testing.assert_frame_equal(nodes, cg.graph_tables(graph, positions=True, **options).nodes)
    points, truth = nodes[["x", "y"]].to_numpy(), np.arange(n_samples) % 5
    centres = nodes.groupby(truth)[["x", "y"]].mean().to_numpy()
    assert (np.linalg.norm(points[:, None] - centres, axis=2).argmin(axis=1) == truth).mean() > 0.95


@pytest.mark.parametrize("build", GRAPHS)
def test_metis_holds_the_weights_in_proportion(build, result, tmp_path):
    mtkahypar = pytest.importorskip("mtkahypar")
    from consensus_graph.partitioners.kahypar import _engine

    graph, path = build(result.ensemble), tmp_path / "g.graph"
    graph.write(path)
    context = _engine().context_from_preset(mtkahypar.PresetType.DEFAULT)
    back = _engine().graph_from_file(str(path), context, mtkahypar.FileFormat.METIS)
    matrix, expected = np.zeros((back.num_nodes(),) * 2), off_diagonal(graph)
    for edge in back.edges():
        matrix[back.edge_source(edge), back.edge_target(edge)] = back.edge_weight(edge)
    np.testing.assert_allclose(matrix / matrix.max(), expected / expected.max(), atol=1e-4)
    table = pd.read_csv(tmp_path / "g.graph.nodes.csv", index_col="id")
    assert table.loc[1, "name"] == graph.vertices["name"][0]


@pytest.mark.skipif(not shutil.which("graphchk"), reason="needs METIS's graphchk")
@pytest.mark.parametrize("ensemble", [named, awkward()["extreme weights"]])
@pytest.mark.parametrize("build", GRAPHS)
def test_graphchk_accepts_the_file(build, ensemble, tmp_path):
    build(ensemble()).write(tmp_path / "g.graph")
    verdict = subprocess.run(["graphchk", tmp_path / "g.graph"], capture_output=True, text=True)
    assert "The format of the graph is correct" in verdict.stdout


@pytest.mark.parametrize("ending", ENDINGS[:3])
def test_names_stay_text(ending, tmp_path):
    cg.bipartite_graph(hostile()).write(path := tmp_path / f"g{ending}")
    visible = {} if ending == ".cyjs" else str.maketrans("\x07\x00", "␇␀")
    back = READERS[ending](path)
    assert column(back, "name")[:8] == [name.translate(visible) for name in HOSTILE]
    assert set(column(back, "partition")[8:]) == set(HOSTILE[:3])


def test_edge_lists_hold_no_formula(tmp_path):
    cg.bipartite_graph(hostile()).write(tmp_path / "g.csv")
    edges, nodes = (pd.read_csv(tmp_path / name, dtype=str) for name in ("g.csv", "g.nodes.csv"))
    assert set(edges["source"]) | set(edges["target"]) == set(nodes["id"])
    assert "'=1+1" in set(nodes["name"])
    assert not any(str(cell).startswith("=") for table in (edges, nodes) for cell in table.to_numpy().ravel())


@pytest.mark.parametrize("ending", READERS)
def test_names_that_look_alike_stay_apart(ending, tmp_path):
    ensemble = cg.Hypergraph.from_labels(np.zeros((5, 1), int), sample_names=[1, "1", 1, None, ""])
    cg.coassociation_graph(ensemble).write(tmp_path / f"g{ending}")
    assert READERS[ending](tmp_path / f"g{ending}").number_of_edges() == 10
    assert cg.coassociation_graph(ensemble).to_networkx().number_of_edges() == 10


def test_a_graph_without_an_ensemble(tmp_path):
    graph = cg.WeightedGraph.from_adjacency([[0, 2, 0], [2, 0, 0], [0, 0, 0]], names=list("xyz"))
    graph.write(tmp_path / "data", "gexf", result=[0, 0, 1])
    back = nx.read_gexf(tmp_path / "data")
    assert (column(back, "name"), column(back, "consensus"), back.size("weight")) == (
        list("xyz"),
        [0, 0, 1],
        2,
    )


@pytest.mark.parametrize("shape", awkward())
def test_awkward_shapes(shape, tmp_path):
    ensemble = awkward()[shape]()
    result = cg.consensus(ensemble, min(3, ensemble.n_atoms), method="eac", random_state=0)
    for build, ending in zip(GRAPHS, READERS, strict=True):
        graph, path = build(ensemble), tmp_path / f"g{ending}"
        graph.write(path, result=result, neighbours=2)
        back = READERS[ending](path)
        assert len(back) == graph.n_vertices
        assert (
            np.array([degree for _, degree in back.degree]) >= np.minimum((off_diagonal(graph) > 0).sum(1), 2)
        ).all()
        assert np.isfinite(cg.graph_tables(graph, atoms=True, positions=True).nodes[["x", "y"]]).all(
            axis=None
        )


def test_a_failed_write_leaves_the_old_files(result, tmp_path, monkeypatch):
    def full_disk(*_, **__):
        yield "half"
        raise OSError("No space left on device")

    monkeypatch.setattr(viewers, "records", full_disk)
    monkeypatch.setattr("consensus_graph.io.export.solvers.integer_lines", full_disk)
    for name in ("g.gexf", "g.graph", "g.graph.nodes.csv"):
        (tmp_path / name).write_text("old")
    for name in ("g.gexf", "g.graph"):
        with pytest.raises(OSError, match="No space"):
            result.graph.write(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"] * 3


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("g.png", {}, "End it in one of: .graphml"),
        ("g.hif.json", {}, "Write the Hypergraph"),
        ("g", {"format": "graphmll"}, "Did you mean 'graphml'"),
        ("g.gexf", {"neighbours": 0}, "neighbours must be"),
        ("g.gexf", {"threshold": float("nan")}, "threshold must be"),
        ("g.gexf", {"max_edges": -1}, "max_edges must be"),
        ("g.gexf", {"positions": np.zeros((3, 2))}, r"shape \(40, 2\)"),
        ("g.gexf", {"result": [0, 1]}, "one per vertex"),
    ],
)
def test_mistakes_are_named(name, options, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        cg.coassociation_graph(named()).write(tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_a_result_of_other_samples_is_refused(result):
    with pytest.raises(ValueError, match="other samples"):
        cg.graph_tables(cg.coassociation_graph(named().to_frame()[::-1]), result=result)


def test_files_need_no_graph_library(tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['igraph', 'leidenalg', 'networkx', 'matplotlib']))\n"
        "import consensus_graph as cg\n"
        "result = cg.consensus({'a': [0, 0, 1, 2], 'b': [0, 0, 1, 1]}, 2)\n"
        f"for ending in {ENDINGS}: result.graph.write('g' + ending, result=result)\n"
        "cg.plot.tables.meta_graph(result)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(list(tmp_path.iterdir())) == 7


def test_a_type_checker_is_told_the_options_and_formats_that_work():
    assert ["graph", *TableOptions.__annotations__] == list(inspect.signature(cg.graph_tables).parameters)
    assert get_args(files.GraphFormat.__value__) == tuple(files.GRAPH_FORMATS)
    assert get_args(files.HypergraphFormat.__value__) == tuple(files.HYPERGRAPH_FORMATS)
