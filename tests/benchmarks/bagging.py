"""Rerun Rozmus's study beside R's values: ``python -m tests.benchmarks.bagging FOLDER [N_JOBS]``.

FOLDER holds rozmus.csv and the samples that R used, as mlbench/NAME.csv.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import consensus_graph as cg
from examples.bagging_study import run_study


def main(folder, n_jobs):
    frames = {name: pd.read_csv(folder / "mlbench" / f"{name}.csv") for name in cg.datasets.MLBENCH}
    datasets = {name: (frame.drop(columns="class"), frame["class"]) for name, frame in frames.items()}
    start, cpu_start = time.perf_counter(), time.process_time()
    ours = run_study(datasets, n_jobs=n_jobs)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    theirs = pd.read_csv(folder / "rozmus.csv", index_col=["dataset", "variant"]).loc[ours.index]

    measures, errors = ["stability", "accuracy"], ["stability_se", "accuracy_se"]
    gap = ours[measures] - theirs[measures]
    z = gap / np.maximum(np.hypot(ours[errors], theirs[errors]).to_numpy(), 0.002)
    print("| Data | Variant | Stability | in R | z | Accuracy | in R | z |\n" + "|---" * 8 + "|")
    for cell in ours.index:
        values = (f"{ours[m][cell]:.3f} | {theirs[m][cell]:.3f} | {z[m][cell]:+.1f}" for m in measures)
        print(f"| {' | '.join([*cell, *values])} |")
    gaps, scores = gap.abs().to_numpy(), z.abs().to_numpy()
    print(f"\nOf {gaps.size} cells, {(scores <= 3).sum()} are within 3 standard errors of R's,", end=" ")
    print(f"and {(gaps > 0.1).sum()} are more than 0.1 away. The mean gap is {gaps.mean():.3f}.")
    print(f"The study took {seconds:.0f} s" + (f", {cpu_seconds:.0f} s of CPU time." if n_jobs == 1 else "."))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else -1)
