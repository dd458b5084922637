"""A type checker passes a user's correct calls, and catches their slips."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
CORRECT = """\
import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

import consensus_graph as cg

labels = {"a": [0, 0, 1], "b": ["x", "y", None]}
result = cg.consensus(labels, 2, method="mcla", partitioner="metis", random_state=0)
result.graph.write("g.gexf", result=result)
result.cut(2).labels.tolist()
cg.consensus(pd.DataFrame(labels), range(2, 4), method=["cspa", cg.HBGF("leiden")])
cg.consensus(np.zeros((3, 2), int), method=cg.OnFeatures(KMeans()), random_state=np.random.default_rng())
cg.consensus(cg.read_labels("labels.csv", columns="leiden_*"), partition_weight=[1, 2])
cg.ConsensusClustering(3, method="eac").fit(np.zeros((3, 2)))
cg.metrics.pairwise(labels, "ari")
cg.plot.coassociation(result)
for name in cg.METHODS:
    for backend in cg.PARTITIONERS:
        cg.consensus(labels, method=name, partitioner=backend)
for chosen in ("cspa", "mcla"):
    cg.consensus(labels, method=chosen)
"""
SLIPS = [
    'cg.consensus(labels, method="mlca")',
    'cg.consensus(labels, method="mcla", partitioner="metsi")',
    'result.graph.write("g.gexf", reslt=result)',
    'cg.read_labels("labels.csv", colums="leiden_*")',
    'cg.metrics.pairwise(labels, "air")',
    'cg.ConsensusClustering(method="mlca")',
    "result.lables",
    "cg.ConsensusClustering().fit(labels).result_.lables",
    'cg.compare(labels, methods=["mlca"])',
    'cg.stability("kmaens", labels)',
    "cg.consensus(pd.DataFrame(labels)).lables",
]


def test_mypy_rejects_the_slips_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    program = CORRECT + "\n".join(SLIPS)
    (path := tmp_path / "program.py").write_text(program)
    # From the root, mypy takes the project's settings and its cache.
    run = subprocess.run([sys.executable, "-m", "mypy", path], cwd=ROOT, capture_output=True, text=True)
    numbers = map(int, re.findall(r"program\.py:(\d+): error", run.stdout))
    assert {program.splitlines()[number - 1] for number in numbers} == set(SLIPS), run.stdout + run.stderr
