"""Time and test `select_k`: ``python -m tests.benchmarks.choice_of_k [PART ...] [--data FOLDER]``.

FOLDER holds features/NAME.npz, each with `X` and `truth`. `speed` needs R with ConsensusClusterPlus,
and `aside` R with mlbench and mclust.
"""

import io
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.preprocessing import scale

import consensus_graph as cg
from tests.benchmarks.common import parser, peak_gb, print_table

PEER = """
library(ConsensusClusterPlus); x <- t(as.matrix(read.table("x.txt"))); pdf(NULL)
cat(sum(system.time(suppressMessages(ConsensusClusterPlus(
  x, maxK = 6, reps = 100, pItem = 0.8, clusterAlg = "{}", distance = "{}", seed = 1)))[1:2]))
"""
ALGORITHMS = {
    ("km", "euclidean"): {},
    ("hc", "pearson"): {"base": "hierarchical", "parameters": {"metric": "pearson"}},
}
OMICS = ["golub", "cells_biase", "cells_zheng", "leukaemia_all"]
TOUCHING = ["cells_pollen", "cells_mca_bladder", "pbmc68k_reduced", "pendigits", "satimage"]
# No constant was chosen on these. R's tables are given by their package and their column of classes.
SET_ASIDE = ["cells_worm", "letter"]
SET_ASIDE_IN_R = {
    "Vehicle": ("mlbench", "Class"),
    "Zoo": ("mlbench", "type"),
    "Soybean": ("mlbench", "Class"),
    "BreastCancer": ("mlbench", "Class"),
    "Shuttle": ("mlbench", "Class"),
    "thyroid": ("mclust", "Diagnosis"),
}


def load(folder, name):
    """Golub's values are logged, and the truth of the other leukaemias is T against B cells."""
    with np.load(Path(folder, "features", f"{name}.npz")) as file:
        X, truth = file["X"].astype(float), file["truth"]
    return np.log2(X) if name == "golub" else X, truth == truth.max() if name == "leukaemia_all" else truth


def load_from_r(name, package, classes):
    """The complete rows, with every feature scaled."""
    script = f"data({name}, package='{package}'); write.csv(data.matrix(na.omit({name})), row.names=FALSE)"
    text = subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=True).stdout
    table = pd.read_csv(io.StringIO(text)).drop(columns="Id", errors="ignore")
    return scale(table.drop(columns=classes)), table[classes].to_numpy()


def planted(n_samples, n_features, n_clusters, seed):
    """Unit Gaussians whose centres lie at least 6 apart."""
    rng = np.random.default_rng(seed)
    while True:
        centres = rng.normal(size=(n_clusters, n_features)) * 9 / np.sqrt(n_features)
        if np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1].min() >= 6:
            return datasets.make_blobs(n_samples, centers=centres, random_state=seed)[0]


def gaussian(n_samples, n_features, correlation, seed):
    covariance = correlation ** np.abs(np.subtract.outer(*[np.arange(n_features)] * 2))
    return np.random.default_rng(seed).multivariate_normal(np.zeros(n_features), covariance, n_samples)


def gaussian_like(X, seed):
    mixing = np.random.default_rng(seed).standard_normal((len(X), len(X))) / np.sqrt(len(X) - 1)
    return X.mean(axis=0) + mixing @ (X - X.mean(axis=0))


def select(X, seed, n_clusters=range(2, 9), **options):
    return cg.select_k(X, n_clusters, random_state=seed, progress=False, **options)


def tally(selections):
    counts = Counter(each.best_k for each in selections).most_common()
    return ", ".join(f"k = {k}: {count}" for k, count in counts)


def accuracy(truth, labels):
    return cg.metrics.adjusted_rand(truth, np.asarray(labels))


def cpu_time(X, **options):
    """The time to compute every table for k from 2 to 6 on one core."""
    start = time.process_time()
    for each in select(X, 0, range(2, 7), **options).by_k.values():
        each.cluster_consensus  # noqa: B018
    return time.process_time() - start


def peer_time(X, algorithm):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(f"{folder}/x.txt", X)
        command = ["Rscript", "-e", PEER.format(*algorithm)]
        return float(subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout.split()[-1])


def speed(folder):
    cases = {"golub": load(folder, "golub")[0]} if folder else {}
    cases |= {
        "2,000 × 50, 4 clusters": planted(2000, 50, 4, 0),
        "2,000 × 50, Gaussian": gaussian(2000, 50, 0.5, 0),
    }

    def row(name, algorithm):
        X, options = cases[name], ALGORITHMS[algorithm]
        cpu_time(planted(100, 50, 4, 0), n_resamples=5, **options)
        peer, ours = peer_time(X, algorithm), [cpu_time(X, **options), cpu_time(X, n_null=0, **options)]
        return name, ", ".join(algorithm), f"{peer:.2f} s", *(f"{t:.2f} s, {peer / t:.1f}×" for t in ours)

    header = ["Data", "Base", "ConsensusClusterPlus", "select_k", "Without the null"]
    print_table(header, (row(name, algorithm) for algorithm in ALGORITHMS for name in cases))


def large(folder):
    start, best_k = time.process_time(), select(planted(50_000, 50, 4, 0), 0, range(2, 7)).best_k
    seconds = time.process_time() - start
    print(f"50,000 × 50 with 4 clusters: k = {best_k} in {seconds:.0f} s, with a peak of {peak_gb():.2f} GB.")


def answers(folder, n_seeds=8):
    cases = [(f"Gaussian, correlation {value}", gaussian, value) for value in (0.3, 0.9)]
    cases += [(f"{k} clusters", planted, k) for k in (2, 3, 5)]
    rows = (
        (name, shape, tally(select(make(*shape, value, seed), seed, range(2, 7)) for seed in range(n_seeds)))
        for shape in [(60, 2), (300, 5), (100, 50)]
        for name, make, value in cases
    )
    print_table(["Data", "Shape", "Answers"], rows)


def omics(folder, n_seeds=20):
    def row(name):
        X, truth = load(folder, name)
        found = [select(X, seed) for seed in range(n_seeds)]
        nulls = (select(gaussian_like(X, seed), seed, n_null=3) for seed in range(n_seeds))
        scores = [accuracy(truth, each.best_labels) for each in found]
        return name, tally(found), np.median(scores), min(scores), tally(nulls)

    print_table(["Data", "Answers", "Median ARI", "Lowest", "Gaussians like it"], map(row, OMICS))


def touching(folder):
    cases = {name: load(folder, name) for name in TOUCHING}
    cancer = datasets.load_breast_cancer()
    cases |= {
        "digits": datasets.load_digits(return_X_y=True),
        "breast_cancer": (scale(cancer.data), cancer.target),
    }
    print_choices(cases)


def aside(folder):
    cases = {name: load(folder, name) for name in SET_ASIDE}
    print_choices(cases | {name: load_from_r(name, *source) for name, source in SET_ASIDE_IN_R.items()})


def print_choices(cases, n_seeds=3):
    def row(name):
        X, truth = cases[name]
        rows = np.random.default_rng(0).permutation(len(X))[:1000]
        X, truth = X[rows], truth[rows]
        found = [select(X, seed, range(2, 13), n_null=3) for seed in range(n_seeds)]
        chosen = [accuracy(truth, each.best_labels) for each in found]
        by_pac = [accuracy(truth, each.labels[each.table["pac"].idxmin()]) for each in found]
        best = [max(accuracy(truth, labels) for _, labels in each.labels.items()) for each in found]
        return name, len(set(truth)), tally(found), *np.mean([chosen, by_pac, best], axis=1)

    print_table(["Data", "Classes", "Answers", "ARI", "At the lowest PAC", "At the best k"], map(row, cases))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, speed, answers, omics, touching, aside)}
    arguments = parser(__doc__, parts)
    arguments.add_argument("--data", metavar="FOLDER", help="of real data; omics, touching and aside need it")
    given = arguments.parse_args()
    for name in given.parts or list(parts)[: None if given.data else 3]:
        parts[name](given.data)
