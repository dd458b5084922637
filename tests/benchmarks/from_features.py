"""Score and time `ConsensusClustering`: ``python -m tests.benchmarks.from_features FOLDER [PART ...]``.

FOLDER holds features/NAME.npz, each with X and truth.
The parts are `cells`, `genes`, `large`, `small`, `growth`, `aside` and `hard`. The last two need R with the
packages that feature_sets.py names.
"""

import itertools
import resource
import sys
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import normalized_mutual_info_score
from sklearn.preprocessing import scale

import consensus_graph as cg
from tests.benchmarks import feature_sets
from tests.benchmarks.common import print_table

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


def cells(folder):
    """Without k: the mean ARI with the truth, and between seeds."""
    print("| Data | Classes | k | ARI | Between seeds | One Leiden run |\n|---|---|---|---|---|---|")
    for path in sorted(folder.glob("features/cells_*.npz")):
        X, y = load(folder, path.stem)
        found = cg.stability(cg.ConsensusClustering(progress=False), X, truth=y, n_repeats=10, random_state=0)
        runs = cg.generate_ensemble(X, "leiden", n_partitions=10, random_state=0)
        single = cg.metrics.against(y, runs, measure="ari").mean()
        scores = f"{found.accuracy:.3f} | {found.stability:.3f} | {single:.3f}"
        print(
            f"| {path.stem} | {len(set(y))} | {found.runs['n_clusters'].median():.0f} | {scores} |",
            flush=True,
        )


def genes(folder):
    """How the preparation of Golub's expression values changes the ARI, with k = 3."""
    X, y = load(folder, "golub")
    logs = np.log2(X)
    forms = {
        "log": logs,
        "scaled": scale(logs),
        "2,000 most variable": logs[:, np.argsort(-logs.var(axis=0))[:2000]],
    }
    for name, form in forms.items():
        found = cg.stability(cg.ConsensusClustering(3), form, truth=y, n_repeats=10, random_state=0)
        print(f"{name}: {found.accuracy:.2f}")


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


def without_k(X, y):
    """The ARI of the default and of one Leiden run on the same graph, and the default's k."""
    order = np.random.default_rng(0).permutation(len(y))
    model = cg.ConsensusClustering(random_state=0, progress=False).fit(X[order])
    run = cg.generate_ensemble(X[order], "leiden", n_partitions=1, random_state=0).labels[:, 0]
    return *(cg.metrics.adjusted_rand(y[order], each) for each in (model.labels_, run)), model.n_clusters_


def some_types(folder):
    """Half of the types in each set of cells."""
    rng = np.random.default_rng(0)
    for path in sorted(folder.glob("features/cells_*.npz")):
        X, y = load(folder, path.stem)
        is_kept = np.isin(y, rng.choice(np.unique(y), (len(set(y)) + 1) // 2, replace=False))
        yield path.stem, X[is_kept], y[is_kept]


def aside(folder):
    """Without k, on further sets. For one cloud, the ARI is the share left whole."""
    kinds = {
        "Tables from R packages": feature_sets.from_r(feature_sets.TABLES),
        "Expression from R packages": feature_sets.from_r(feature_sets.EXPRESSION),
        "Half of the types in the sets of cells": some_types(folder),
        **feature_sets.generated(2027),
    }
    scores = ((kind, np.array([without_k(X, y) for _, X, y in sets])) for kind, sets in kinds.items())
    rows = ((kind, len(each), *each.mean(axis=0)[:2]) for kind, each in scores)
    print_table(["Kind", "Sets", "ARI", "One Leiden run"], rows)


def hard(_):
    """Without k, where classes overlap, beside k-means that is given their number."""

    def row(name, X, y):
        labels = KMeans(len(set(y)), n_init=10, random_state=0).fit_predict(X)
        return name, len(set(y)), *without_k(X, y), cg.metrics.adjusted_rand(y, labels)

    sets = [("iris", *datasets.load_iris(return_X_y=True)), *feature_sets.from_r(feature_sets.HARD)]
    header = ["Data", "Classes", "ARI", "One Leiden run", "k", "K-means with the true k"]
    print_table(header, itertools.starmap(row, sets))


def growth(_):
    print("| Samples × 16 | k | NMI | Time | Peak memory |\n|---|---|---|---|---|")
    for n_samples, n_clusters in itertools.product((10**5, 10**6), (None, 10)):
        X, y = datasets.make_blobs(n_samples, 16, centers=10, cluster_std=4, random_state=0)
        start = time.perf_counter()
        labels = cg.ConsensusClustering(n_clusters, random_state=0, progress=False).fit_predict(X)
        seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        nmi = normalized_mutual_info_score(y, labels, average_method="max")
        print(f"| {n_samples:,} | {n_clusters} | {nmi:.3f} | {seconds:.1f} s | {peak:.2f} GB |", flush=True)


if __name__ == "__main__":
    for part in (cells, genes, large, small, growth, aside, hard):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Path(sys.argv[1]))
            print()
