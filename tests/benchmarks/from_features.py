"""Score and time `ConsensusClustering`: ``python -m tests.benchmarks.from_features FOLDER [PART ...]``.

FOLDER holds features/NAME.npz, each with X and truth. The parts are `large`, `small` and `growth`.
"""

import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import normalized_mutual_info_score

import consensus_graph as cg

SEEDS = range(5)


def load(folder, name):
    if hasattr(datasets, f"load_{name}"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    else:
        with np.load(folder / "features" / f"{name}.npz") as arrays:
            X, y = arrays["X"].astype(float), arrays["truth"]
    order = np.random.default_rng(0).permutation(len(y))
    return X[order], y[order]


def score(estimator, X, y, seeds=SEEDS):
    """The mean NMI, normalised by the larger entropy, and the mean time, at the true k."""
    start = time.perf_counter()
    runs = [estimator.set_params(n_clusters=len(set(y)), random_state=seed).fit_predict(X) for seed in seeds]
    seconds = (time.perf_counter() - start) / len(seeds)
    return np.mean([normalized_mutual_info_score(y, run, average_method="max") for run in runs]), seconds


def large(folder):
    print("| Data | NMI | Time |\n|---|---|---|")
    for name in ("pendigits", "letter", "satimage"):
        nmi, seconds = score(cg.ConsensusClustering(progress=False), *load(folder, name))
        print(f"| {name} | {nmi:.3f} | {seconds:.1f} s |", flush=True)


def small(folder):
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    spectral = SpectralClustering(affinity="nearest_neighbors")
    rivals, rows = [cg.ConsensusClustering(progress=False), KMeans(n_init=10), spectral], []
    print("| Data | Consensus | K-means | Spectral, 10 neighbours |\n|---|---|---|---|")
    for name in ("golub", "pbmc68k_reduced", "iris", "wine", "digits"):
        rows.append([score(estimator, *load(folder, name)) for estimator in rivals])
        print(f"| {name} |", *(f"{nmi:.3f} in {seconds:.2f} s |" for nmi, seconds in rows[-1]), flush=True)
    print("| mean |", *(f"{nmi:.3f} |" for nmi in np.mean(rows, axis=0)[:, 0]))


def growth(_):
    print("| Samples × 16 | NMI | Time | Peak memory |\n|---|---|---|---|")
    for n_samples in (10**5, 10**6):
        X, y = datasets.make_blobs(n_samples, 16, centers=10, cluster_std=4, random_state=0)
        nmi, seconds = score(cg.ConsensusClustering(progress=False), X, y, seeds=[0])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"| {n_samples:,} | {nmi:.3f} | {seconds:.1f} s | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    for part in (large, small, growth):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
            print()
