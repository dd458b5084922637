"""The commands `export`, `compare` and `report`."""

import io
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from click.testing import CliRunner

import consensus_graph as cg
from consensus_graph.cli import main
from tests.export.samples import named


@pytest.fixture(autouse=True)
def _in_a_folder_with_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    named().write("labels.csv")
    named().write("g.nodes.csv")
    named().write("e.hif")


def run(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False)


@pytest.mark.parametrize("source", ["labels.csv", "e.hif"])
@pytest.mark.parametrize("kind", ["coassociation", "cluster", "bipartite", "clique"])
def test_export_equals_the_library(kind, source):
    assert (
        run(f"export {source} -k 3 --seed 4 --graph {kind} --neighbours 3 --atoms -o g.gexf").exit_code == 0
    )
    result = cg.consensus(named(), 3, random_state=4)
    getattr(cg, f"{kind}_graph")(named()).write(
        "own.gexf", result=result, neighbours=3, atoms=True, random_state=4
    )
    assert Path("g.gexf").read_bytes() == Path("own.gexf").read_bytes()


def test_export_of_the_graph_that_a_method_cuts():
    run("export labels.csv --graph cut --method mcla --no-consensus --no-positions -o g.graphml")
    assert set(nx.read_graphml("g.graphml").nodes["n0"]) == {
        "name",
        "label",
        "kind",
        "n_samples",
        "partition",
    }


def test_export_of_the_hypergraph():
    assert "h.hgr and h.hgr.nodes.csv" in run("export labels.csv -o h.hgr").stderr
    run("export labels.csv -o h.hif.json")
    run("export h.hif.json --graph hypergraph -o back.csv")
    assert Path("back.csv").read_text() == Path("labels.csv").read_text()


def test_compare_writes_the_table_and_the_labels():
    done = run(
        "compare labels.csv --truth e -k 2-3,99 --methods auto,cspa "
        "--partitioners spectral,linkage --seeds 2 --labels runs.csv"
    )
    table = pd.read_csv(io.StringIO(done.stdout))
    assert (done.exit_code, len(table), table["ari"].count()) == (0, 18, 12)
    assert "Failed: cspa/linkage at k = 99. ValueError: -k 99 is more than" in done.stderr
    expected = cg.consensus(named().to_frame().drop(columns="e"), 3, method="cspa", random_state=1).labels
    assert pd.read_csv("runs.csv")["cspa/spectral k=3 seed=1"].tolist() == expected.tolist()
    assert len(run("compare e.hif -k 3 --methods cspa,mcla --summary").stdout.splitlines()) == 3


def test_report_of_the_example():
    assert run("report --example --compare --title Cells -o r.html").exit_code == 0
    page = Path("r.html").read_text("utf-8")
    assert all(part in page for part in ("<h1>Cells</h1>", "ARI with the truth", 'alt="ANMI"'))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export labels.csv -o labels.csv", "is an input"),
        ("export g.nodes.csv -o g.csv", "g.nodes.csv is an input"),
        ("export e.hif -o e.hif", "is an input"),
        ("export labels.csv -o g.pdf", "End it in one of"),
        ("export labels.csv -o nowhere/g.gexf", "folder does not exist"),
        ("export labels.csv -o g.gexf --max-edges 5", "(--neighbours 5)"),
        ("export labels.csv -o g.gexf --neighbours 0", "at least 1"),
        ("export labels.csv -o g.hif --threshold 0.5", "--threshold has no effect"),
        ("export labels.csv -o g.gexf --no-consensus -k 3", "-k has no effect"),
        ("export labels.csv -o g.hgr --graph cluster", "hypergraph file"),
        ("export e.hif --truth a -o g.gexf", "read alone"),
        ("export e.hif --no-header -o g.gexf", "read alone"),
        ("export absent.hif -o g.gexf", "No such file"),
        ("compare labels.csv -o labels.csv", "is an input"),
        ("compare labels.csv --labels labels.csv", "is an input"),
        ("compare labels.csv --labels a.csv -o a.csv", "same file"),
        ("compare labels.csv --methods cpsa", "Did you mean 'cspa'"),
        ("compare labels.csv -k 99 --methods cspa -o a.csv", "Every run failed"),
        ("compare labels.csv -k 1-9999999999", "at most 1,000"),
        ("report labels.csv -o labels.csv", "in .html"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_no_file(line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = run(line)
    assert done.exit_code != 0
    assert message in done.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
