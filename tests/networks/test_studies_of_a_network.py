"""`compare`, `stability` and `report` take a network, in Python and on the command line."""

import io

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import consensus_graph as cg
from consensus_graph.cli import main

GRAPH = nx.relabel_nodes(nx.ring_of_cliques(6, 8), lambda node: f"n{node}")
TRUTH = pd.Series({node: int(node[1:]) // 8 for node in sorted(GRAPH)})


def test_compare_runs_each_method_with_its_own_members():
    table = cg.compare(GRAPH, truth=TRUTH, n_seeds=2, random_state=0, progress=False)
    assert table["method"].unique().tolist() == ["auto", "ecg", "fast_ensemble", "cspa"]
    assert (table["ari"] == 1).all()
    assert table.all_labels().index.tolist() == list(GRAPH)


def test_compare_gives_the_network_to_the_methods_that_can_use_it():
    alternating = {"run": TRUTH % 2, "again": TRUTH % 2}
    options = {"methods": ["auto", "mcla"], "partitioners": ["leiden"], "n_seeds": 1, "progress": False}
    assert cg.compare(alternating, network=GRAPH, **options)["n_clusters"].tolist() == [6, 2]
    with pytest.raises(ValueError, match="weighs the edges of a network"):
        cg.compare(alternating, methods=["ecg"])


def test_stability_matches_the_truth_by_name():
    found = cg.stability(cg.ConsensusClustering(), GRAPH, truth=TRUTH, n_repeats=2, random_state=0)
    assert found.accuracy == 1
    assert found.ensemble.sample_names.tolist() == list(GRAPH)


def test_a_numbered_truth_finds_nodes_that_were_read_as_text():
    edges = sorted(nx.ring_of_cliques(6, 8).edges, key=lambda edge: edge[1] % 8)
    network = cg.read_network(io.StringIO("".join(f"{u} {v}\n" for u, v in edges)))
    table = cg.compare(network, methods=["auto"], truth=pd.Series(range(48)) // 8, n_seeds=1, progress=False)
    assert table["ari"].item() == 1


def test_the_picture_has_every_edge_or_the_core_of_each_community():
    result = cg.ConsensusClustering(random_state=0).fit(GRAPH).result_
    assert len(cg.plot.tables.communities(result).edges) == GRAPH.number_of_edges()
    assert (
        cg.plot.tables.communities(result, max_nodes=12).nodes["consensus"].value_counts().tolist() == [2] * 6
    )


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(GRAPH, "edges.txt", data=False)
    TRUTH.rename_axis("node").rename("class").to_csv("truth.csv")
    pd.DataFrame({"run1": TRUTH % 2, "run2": TRUTH % 2}).rename_axis("id").to_csv("runs.csv")

    def run(command, exit_code=0):
        outcome = CliRunner().invoke(main, f"{command} --network edges.txt")
        assert outcome.exit_code == exit_code, outcome.stderr
        return outcome

    assert pd.read_csv(io.StringIO(run("combine runs.csv").stdout))["label"].nunique() == 6
    assert (pd.read_csv(io.StringIO(run("compare --truth truth.csv --seeds 1").stdout))["ari"] == 1).all()
    assert "k = 6" in run("report -o page.html").stderr
    assert 'alt="Communities"' in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "'communities'" in run("combine", 2).stderr
    run("compare --truth truth.csv -o truth.csv", 1)
    assert pd.read_csv("truth.csv").shape == (48, 2)
