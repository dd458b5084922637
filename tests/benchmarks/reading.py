"""Time reading, writing and start-up: ``python -m tests.benchmarks.reading [N_SAMPLES]``.

The tables are made up on the spot, so no data folder is needed.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import consensus_graph as cg
from consensus_graph.cli.outputs import write_labels
from tests.benchmarks.common import best_time


def tables(n_samples):
    """Yield each table's name, the table, and whether its index is saved."""
    rng = np.random.default_rng(0)
    labels = pd.DataFrame(rng.integers(0, 20, (n_samples, 20))).add_prefix("run_")
    named = labels.set_axis([f"cell_{row}" for row in range(n_samples)])
    yield "integers, no ids", labels, False
    yield "integers, pandas index", labels, True
    yield "integers, text ids", named, True
    yield "20% missing, text ids", named.mask(rng.random(named.shape) < 0.2), True
    words = [f"cell type {number}" for number in range(20)]
    yield "words, text ids", named.apply(lambda column: pd.Categorical.from_codes(column, words)), True


def time_table(path, output):
    index = cg.read_labels(path).index
    rng = np.random.default_rng(0)
    result = pd.DataFrame(
        {"label": rng.integers(0, 10, len(index)), "confidence": rng.random(len(index))}, index
    )
    return (
        best_time(lambda: pd.read_csv(path)),
        best_time(lambda: cg.read_labels(path)),
        best_time(lambda: write_labels(result, output)),
    )


def time_command(*arguments, repeats=5, **environment):
    command = [sys.executable, "-m", "consensus_graph", *arguments]
    return best_time(
        lambda: subprocess.run(command, check=True, capture_output=True, env=os.environ | environment),
        repeats,
    )


def main(n_samples):
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "labels.csv"), Path(folder, "consensus.csv")
        print(f"| {n_samples:,} × 20 CSV | pandas.read_csv | Read | Write | Both / pandas |")
        print("|---|---|---|---|---|")
        for name, table, index in tables(n_samples):
            table.to_csv(path, index=index)
            peer, read, write = time_table(path, output)
            print(f"| {name} | {peer:.2f} s | {read:.2f} s | {write:.2f} s | {(read + write) / peer:.2f} |")

        print("\n| Start-up | Time |\n|---|---|")
        print(f"| `--help` | {time_command('--help'):.2f} s |")
        example, cache = ("combine", "--example"), {"NUMBA_CACHE_DIR": folder}
        print(f"| `combine --example`, first run ever | {time_command(*example, repeats=1, **cache):.2f} s |")
        print(f"| `combine --example`, later runs | {time_command(*example, repeats=3, **cache):.2f} s |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] and sys.argv[1].isdigit() else 10**6)
