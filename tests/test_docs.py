"""Every example and every code block runs, and every link leads somewhere."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from click.testing import CliRunner

from consensus_graph.cli import main
from tests.planted import noisy_copies

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The tests of bagging run its study, and check the results.
EXAMPLES = sorted(set((ROOT / "examples").glob("*.py")) - {ROOT / "examples" / "bagging_study.py"})
EXAMPLE_ARGUMENTS = {"draw_figures.py": ["."], "lwec_table.py": [".", "1"]}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def run_command(arguments):
    """A process takes a second or two to start, so only a line that needs the shell gets one."""
    if set(arguments) & set("|<>"):
        line = f"{shlex.quote(sys.executable)} -m consensus_graph {arguments}"
        run = subprocess.run(line, shell=True, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr
    else:
        run = CliRunner().invoke(main, shlex.split(arguments, comments=True), catch_exceptions=False)
        assert run.exit_code == 0, run.stderr


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_code_blocks_run(page):
    namespace = {"__name__": "__main__"}
    for language, code in re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    ):
        assert language in ("python", "sh", "text")
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        for arguments in re.findall(
            r"^consensus-graph (.*)", code.replace("\\\n", " ") if language == "sh" else "", re.MULTILINE
        ):
            run_command(arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_examples_run(example, monkeypatch, capsys, tmp_path):
    if example.name == "lwec_table.py":
        pytest.importorskip("pymetis")
        for seed in range(2):
            labels, truth = noisy_copies(60, 12, 3, seed=seed)
            np.savez(f"lwec_{seed}.npz", labels=labels, truth=truth)
    monkeypatch.setattr(sys, "argv", [example.name, *EXAMPLE_ARGUMENTS.get(example.name, [])])
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out or list(tmp_path.glob("*.png"))
