"""The library's advice reaches the command as options that it has."""

import ast
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import consensus_graph as cg
from consensus_graph.cli import main
from consensus_graph.cli.spelling import spelled
from consensus_graph.support.advice import either, message_of, option

PACKAGE = Path(cg.__file__).parent
KEYWORDS = {
    each.name.removeprefix("network_") for command in main.commands.values() for each in command.params
}
# "truth=", "{name}=" in an f-string, or a word that can only be a keyword, such as "n_clusters".
WITH_UNDERSCORE = [name for name in KEYWORDS if "_" in name]
BARE = re.compile(rf"""(\b({"|".join(KEYWORDS)})|\{{\}})=(?!")|\b({"|".join(WITH_UNDERSCORE)})\b""")
# Folders, files and functions whose messages are about arguments that no command can pass.
PYTHON_ONLY = (
    *("tl/", "plot/networks.py:network", "plot/tables/", "screening/frames.py", "generation/networks.py"),
    *("generation/plan.py:_choices", "hypergraph/rows.py", "hypergraph/soft.py", "methods/features.py"),
    *("methods/registry.py:as_method", "partitioners/custom.py", "studies/benchmarking/"),
    *("studies/comparison/execution.py:check_isolation", "studies/selection/resampling.py:check"),
)


def template(node):
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in parts)


def sentences(node, place):
    """Each text of several words, less docstrings and what `either` keeps for Python."""
    place = f"{place}:{node.name}" if isinstance(node, ast.FunctionDef) else place
    if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str):
        if " " in template(node):
            yield place, template(node)
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "either":
        yield from sentences(node.args[1], place)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from sentences(child, place)


def bare_options(source, place):
    return [
        (where, text)
        for where, text in sentences(ast.parse(source), place)
        if BARE.search(text) and not where.startswith(PYTHON_ONLY) and not where.endswith("__repr__")
    ]


def test_no_message_names_an_option_as_bare_text():
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*.py")}
    assert [
        each for name, path in files.items() for each in bare_options(path.read_text("utf-8"), name)
    ] == []


@pytest.mark.parametrize(
    ("source", "is_bare"),
    [
        ("raise ValueError('Pass header=True.')", True),
        ("warn(f'{name}= has no effect.')", True),
        ("WAY_OUT = 'Lower n_clusters.'", True),
        ("raise ValueError('Pass ' + option('header', True))", False),
        ("raise ValueError(either('Lower n_clusters.', 'Lower -k.'))", False),
    ],
)
def test_bare_text_is_found(source, is_bare):
    assert bool(bare_options(source, "any.py")) == is_bare


@pytest.mark.parametrize(
    ("command", "advice", "typed"),
    [
        ("combine", option("header", False), "--no-header"),
        ("combine", option("id_column", False), "--no-id-column"),
        ("combine", option("id_column", "cell id"), "--id-column 'cell id'"),
        ("combine", option("missing", []), "--missing ''"),
        ("combine", option("missing", [-1, -2]), "--missing -1 --missing -2"),
        ("combine", option("columns", ["a,b", "c"]), "--columns a,b --columns c"),
        ("combine", option("n_clusters", range(2, 9)), "-k 2-8"),
        ("compare", option("n_clusters", [4, 8]), "-k 4,8"),
        ("select-k", option("metric", "cosine"), "--distance cosine"),
        ("export", either("max_edges", option("max_edges")), "--max-edges"),
        ("combine", option("max_edges", 5), "max_edges=5 (in Python only)"),
        ("combine", "The column 'truth=' is empty.", "The column 'truth=' is empty."),
    ],
)
def test_options_are_spelled_as_the_command_has_them(command, advice, typed):
    assert spelled(advice, main.commands[command]) == typed


@pytest.mark.parametrize(("command", "start"), [("combine", "--network-"), ("communities", "--")])
def test_advice_on_a_network_names_its_own_options(command, start):
    advice = option("ends", ("a", "b")) + " " + option("weight", False) + " " + option("header", False)
    typed = f"{start}ends a b {start}unweighted {start}no-header"
    assert spelled(advice, main.commands[command], "network_") == typed


def test_a_warning_on_a_network_names_its_own_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("id,a\né,0\nb,0\nc,1\n", "utf-8")
    Path("n.csv").write_text("source,target\né,b\nb,c\n", "cp1252")
    said = CliRunner().invoke(main, "combine t.csv --network n.csv --method mcla").stderr
    assert "as in --network-encoding cp1251" in said


def test_advice_survives_the_way_back_from_a_worker(tmp_path):
    (path := tmp_path / "t.csv").write_text("2,3,4\n0,0,0\n1,3,1\n0,0,1\n1,3,0\n")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        error = pool.submit(cg.read_labels, path).exception()
    assert spelled(message_of(error), main.commands["combine"]).endswith("with --header or --no-header.")
    copy = pickle.loads(pickle.dumps(cg.TooLargeError("Raise " + either("it", option("max_edges")))))
    assert spelled(message_of(copy), main.commands["export"]) == "Raise --max-edges"
