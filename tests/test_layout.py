"""The package's structure: who may import whom, and what loads when."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import consensus_graph as cg

PACKAGE = Path(cg.__file__).parent
# A row imports only from itself and the rows above it.
ROWS = [
    {"support"},
    {"screening"},
    {"hypergraph"},
    {"graphs", "metrics"},
    {"partitioners", "hierarchy"},
    {"methods", "chunked"},
    {"generation", "datasets"},
    {"estimators", "studies"},
    {"io", "plot"},
    {"tl", "cli", "__main__"},
]
RANK = {place: rank for rank, row in enumerate(ROWS) for place in row}
# `graph.write` and its kin are thin calls into io, made when they are used.
SHORTCUTS = {("graphs/base.py", "io"), ("hypergraph/core.py", "io")}
MODULES = [
    path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if path != PACKAGE / "__init__.py"
]


def imported_by(module):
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
    assert f"`{name}" in (PACKAGE.parent / "docs" / "api.md").read_text(encoding="utf-8")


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
