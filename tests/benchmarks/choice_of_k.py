"""Time and test `select_k`: ``python -m tests.benchmarks.choice_of_k [speed] [large] [answers]``.

The data is made on the spot. `speed` needs R with ConsensusClusterPlus.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter

import numpy as np
from sklearn.datasets import make_blobs

import consensus_graph as cg

PEER = """
library(ConsensusClusterPlus); x <- t(as.matrix(read.table("x.txt"))); pdf(NULL)
cat(sum(system.time(suppressMessages(ConsensusClusterPlus(
  x, maxK = 6, reps = 100, pItem = 0.8, clusterAlg = "km", distance = "euclidean", seed = 1)))[1:2]))
"""


def planted(n_samples, n_features, n_clusters, seed):
    """Unit Gaussians whose centres lie at least 6 apart."""
    rng = np.random.default_rng(seed)
    while True:
        centres = rng.normal(size=(n_clusters, n_features)) * 9 / np.sqrt(n_features)
        if np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1].min() >= 6:
            return make_blobs(n_samples, centers=centres, random_state=seed)[0]


def gaussian(n_samples, n_features, correlation, seed):
    covariance = correlation ** np.abs(np.subtract.outer(*[np.arange(n_features)] * 2))
    return np.random.default_rng(seed).multivariate_normal(np.zeros(n_features), covariance, n_samples)


def cpu_time(X, **options):
    """The time to compute every table for k from 2 to 6 on one core, and the best k."""
    start = time.process_time()
    selection = cg.select_k(X, range(2, 7), random_state=0, progress=False, **options)
    for each in selection.by_k.values():
        each.cluster_consensus  # noqa: B018
    return time.process_time() - start, selection.best_k


def speed():
    print("| 2,000 × 50 | ConsensusClusterPlus | select_k | Ratio | The null adds |\n" + "|---" * 5 + "|")
    cpu_time(planted(100, 50, 4, 0), n_resamples=5)
    for name, X in [("4 clusters", planted(2000, 50, 4, 0)), ("one Gaussian", gaussian(2000, 50, 0.5, 0))]:
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(f"{folder}/x.txt", X)
            run = subprocess.run(
                ["Rscript", "-e", PEER], cwd=folder, capture_output=True, text=True, check=True
            )
        peer, ours, with_null = float(run.stdout.split()[-1]), cpu_time(X, n_null=0)[0], cpu_time(X)[0]
        print(f"| {name} | {peer:.1f} s | {ours:.2f} s | {peer / ours:.0f} | {with_null - ours:.1f} s |")


def large():
    seconds, best_k = cpu_time(planted(50_000, 50, 4, 0))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"50,000 × 50 with 4 clusters: k = {best_k} in {seconds:.0f} s, with a peak of {peak:.2f} GB.")


def answers(n_seeds=8):
    print("| Data | Shape | Answers |\n|---|---|---|")
    for shape in [(60, 2), (300, 5), (100, 50)]:
        cases = [(f"Gaussian, correlation {value}", gaussian, value) for value in (0.3, 0.9)]
        for name, make, value in [*cases, *((f"{k} clusters", planted, k) for k in (2, 3, 5))]:
            found = Counter(
                cg.select_k(make(*shape, value, seed), range(2, 7), random_state=seed, progress=False).best_k
                for seed in range(n_seeds)
            )
            counts = ", ".join(f"k = {k}: {count}" for k, count in found.most_common())
            print(f"| {name} | {shape[0]} × {shape[1]} | {counts} |", flush=True)


if __name__ == "__main__":
    for part in (large, speed, answers):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
