"""The command for networks, as a user meets it."""

import io
import re
import shlex
from pathlib import Path

import click
import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import consensus_graph as cg
from consensus_graph.cli import main
from consensus_graph.cli.networks import network_option

CLIQUES = nx.relabel_nodes(nx.disjoint_union(*[nx.complete_graph(6)] * 2), "{:03}".format)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nx.write_edgelist(CLIQUES, "edges.txt", data=False)
    Path("truth.csv").write_text(
        "node,class\n" + "".join(f"{n:03},{n // 6}\n" for n in [*range(3, 14), 1, 2])
    )


def run(command, **options):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False, **options)


def answer(outcome):
    assert outcome.exit_code == 0, outcome.stderr
    return pd.read_csv(io.StringIO(outcome.stdout), dtype={"id": str}, index_col="id")


def test_communities_by_name_with_every_output():
    outcome = run("communities edges.txt --truth truth.csv --members 4 --ensemble e.csv --graph g.graphml")
    labels = answer(outcome)["label"]
    assert labels.index.tolist() == list(CLIQUES)
    assert cg.metrics.adjusted_rand(labels.to_numpy(), [0] * 6 + [1] * 6) == 1
    for said in ("12 nodes and 30 edges in 2 components", "unweighted", "no class for 1 ", "ARI 1.000"):
        assert said in outcome.stderr
    assert cg.read_labels("e.csv").shape == (12, 4)
    assert "ARI 1.000" in run("communities g.graphml --truth consensus --members 2").stderr


def test_the_example_with_levels():
    outcome = run("communities --example --truth club --levels 2 --members 4")
    assert answer(outcome).shape == (34, 4)
    assert "Against 'club'" in outcome.stderr


def test_standard_input():
    assert len(answer(run("communities --members 2", input=Path("edges.txt").read_text()))) == 12


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("edges.txt -o edges.txt", "is an input"),
        ("edges.txt --truth truth.csv --ensemble truth.csv", "is an input"),
        ("own.csv -o own.nodes.csv", "is an input"),
        ("edges.txt -o g.nodes.csv --graph g.csv", "the same file"),
        ("edges.txt --graph g.png", "tells no format"),
        ("edges.txt --truth club", "neither a file nor a node attribute"),
        ("edges.txt --truth edges.txt", "Line 2 ('000 002')"),
        ("edges.txt --weight 3 --unweighted", "not both"),
        ("edges.txt --example", "not both"),
        ("absent.txt", "absent.txt"),
    ],
)
def test_mistakes_stop_it_before_the_work(arguments, message):
    cg.read_network("edges.txt").write("own.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    outcome = run(f"communities {arguments}")
    assert (outcome.exit_code > 0, message in outcome.stderr, outcome.stdout) == (True, True, "")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    "text", ["a 1 1\n1 c -1\n", "node,my class\na,1\nc,1\n", "from,to,km\na,1,1\n1,c,2\n"]
)
def test_the_advice_can_be_pasted(text):
    Path("n.txt").write_text(text)
    options = re.search(r"--(unweighted|weight \w+|ends \w+ '.*')", run("communities n.txt").stderr)[0]
    assert sorted(answer(run(f"communities n.txt --members 2 {options}")).index) == ["1", "a", "c"]


def test_numbered_users_and_items_are_not_merged():
    Path("n.csv").write_text("user,item\n1,1\n1,2\n2,2\n")
    assert "--bipartite if those are two nodes, or --no-bipartite" in run("communities n.csv").stderr
    assert list(answer(run("communities n.csv --bipartite")).index) == [
        "user_1",
        "item_1",
        "item_2",
        "user_2",
    ]


def test_the_table_readers_point_here():
    nx.to_pandas_edgelist(CLIQUES).to_csv("n.csv", index=False)
    command = re.search(r"use the command '(\w+)'", run("combine n.csv").stderr)[1]
    assert len(answer(run(f"{command} n.csv --members 2"))) == 12
    with pytest.raises(ValueError, match=r"read_network.*ConsensusClustering\(\)\.fit"):
        cg.read_labels("n.csv")
    assert cg.ConsensusClustering(n_partitions=2).fit(cg.read_network("n.csv")).n_clusters_ == 2


def test_the_option_for_other_commands():
    @click.command()
    @network_option
    def count(network):
        click.echo(network and network.read()[0].n_vertices)

    def invoke(arguments):
        return CliRunner().invoke(count, arguments)

    Path("n.txt").write_text("a b -1\n")
    assert "--network-unweighted" in invoke("--network n.txt").stderr
    assert invoke("--network n.txt --network-unweighted --network-no-header").stdout == "2\n"
    assert (invoke("").stdout, invoke("--network-header").exit_code) == ("\n", 2)
