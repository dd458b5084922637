"""The package's structure: who may import whom, and what loads when."""

import ast
import subprocess
import sys
from functools import cache
from importlib.util import resolve_name
from itertools import product
from pathlib import Path

import networkx as nx
import pytest

import consensus_graph as cg

PACKAGE = Path(cg.__file__).parent
# A row imports only from itself and the rows above it.
ROWS = [
    {"support"},
    {"screening"},
    {"hypergraph"},
    {"kmeans"},
    {"graphs", "metrics"},
    {"partitioners", "hierarchy", "drawing"},
    {"io"},
    {"methods", "chunked"},
    {"generation", "datasets"},
    {"estimators", "studies"},
    {"plot"},
    {"tl", "cli", "__main__"},
]
RANK = {place: rank for rank, row in enumerate(ROWS) for place in row}
# `graph.write` and its kin are thin calls into drawing and io, made when they are used.
SHORTCUTS = set(product(["graphs/base.py", "hypergraph/core.py"], ["drawing", "io"]))
MODULES = [
    path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"
]


@cache
def imported_by(module):
    return list(imports(module))


def imports(module):
    package = ".".join(["consensus_graph", *module.parent.parts])
    for node in ast.walk(ast.parse((PACKAGE / module).read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "require_module":
            yield getattr(node.args[0], "value", "")


def test_imports_point_upwards():
    wrong = [
        (module.as_posix(), name)
        for module in MODULES
        for name in imported_by(module)
        if name.startswith("consensus_graph.")
        and RANK.get(place := name.split(".")[1], len(ROWS) - 1) > RANK[module.with_suffix("").parts[0]]
        and (module.as_posix(), place) not in SHORTCUTS
    ]
    assert wrong == []


def import_graph():
    """An edge from each module to every module that it makes Python load, packages included."""
    names = {".".join(module.with_suffix("").parts).removesuffix(".__init__"): module for module in MODULES}
    graph = nx.DiGraph()
    for name, module in names.items():
        for imported in imported_by(module):
            parts = imported.removeprefix("consensus_graph.").split(".")
            loaded = {".".join(parts[: length + 1]) for length in range(len(parts))} & names.keys()
            if imported.startswith("consensus_graph."):
                graph.add_edges_from((name, each) for each in loaded)
    return graph


def test_graphs_are_in_no_import_circle_with_methods_or_partitioners():
    graph = import_graph()
    assert graph.has_edge("graphs.base", "io.export.files")
    for circle in nx.strongly_connected_components(graph):
        places = {name.split(".")[0] for name in circle}
        if places & {"graphs", "hypergraph"}:
            assert not places & {"methods", "partitioners", "chunked"}


def test_only_partitioners_import_the_native_backends():
    backends = {"pymetis", "leidenalg", "mtkahypar"}
    users = {
        module.parts[0]
        for module in MODULES
        if backends & {name.split(".")[0] for name in imported_by(module)}
    }
    assert users == {"partitioners"}


@pytest.mark.parametrize("name", cg.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(cg, name).__doc__


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("pass", "numpy numba pandas scipy"),
        (
            "cg.consensus({'a': [0, 0, 1, 2], 'b': [0, 1, 1, 2]}).to_frame()",
            "sklearn igraph leidenalg pymetis networkx matplotlib",
        ),
    ],
)
def test_heavy_libraries_load_only_when_used(code, unwanted):
    script = f"import sys, consensus_graph as cg; {code}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "consensus_graph" in loaded
    assert not set(unwanted.split()) & set(loaded)
