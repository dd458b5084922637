"""`tl.consensus` beside ten of scanpy's Leiden runs: ``python -m tests.benchmarks.single_cell``.

The cells are synthetic: 20 types of unequal size in 5 lineages, in 30 principal components.
"""

import argparse
import time
from functools import partial

import anndata
import numpy as np
import pandas as pd
import scanpy as sc

import consensus_graph as cg
from tests.benchmarks.common import print_table

RESOLUTIONS = np.linspace(0.2, 2, 10).round(1)
REQUESTS = {"with keys": {"keys": "leiden_*"}, "from the graph": {}, "from X_pca": {"use_rep": "X_pca"}}


def make_cells(n_cells, seed=0):
    rng = np.random.default_rng(seed)
    spread = np.linspace(1, 0.2, 30)
    centres = (rng.normal(0, 3, (5, 30)).repeat(4, axis=0) + rng.normal(0, 1.1, (20, 30))) * spread
    shares = np.geomspace(1, 1 / 30, 20)
    truth = rng.choice(20, n_cells, p=rng.permutation(shares / shares.sum()))
    obs = pd.DataFrame({"truth": truth}, [f"cell{number}" for number in range(n_cells)])
    adata = anndata.AnnData(
        obs=obs, obsm={"X_pca": (centres[truth] + rng.normal(size=(n_cells, 30))).astype("f4")}
    )
    sc.pp.neighbors(adata, 15, use="obsm.X_pca", transformer="sklearn")
    return adata


def sweep(adata):
    for value in RESOLUTIONS:
        adata.obs[f"leiden_{value}"] = sc.tl.leiden(adata, value, out=True, flavor="igraph", n_iterations=2)


def seconds(work):
    """Wall time, since Leiden members may run in another process."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def rows(adata, n_jobs):
    baseline, truth = seconds(partial(sweep, adata)), adata.obs["truth"]
    runs = [column for _, column in adata.obs.filter(like="leiden_").items()]
    accuracy = np.median([cg.metrics.adjusted_rand(truth, run) for run in runs])
    yield "ten Leiden runs (median)", baseline, 1.0, int(np.median([run.nunique() for run in runs])), accuracy
    for name, request in REQUESTS.items():
        options = request | {"n_jobs": n_jobs} | ({} if "keys" in request else {"progress": False})
        taken, labels = seconds(partial(cg.tl.consensus, adata, **options)), adata.obs["consensus"]
        yield name, taken, taken / baseline, labels.nunique(), cg.metrics.adjusted_rand(truth, labels)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=100_000)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    header = [f"{arguments.cells:,} cells", "Seconds", "Share of the ten runs", "k", "ARI"]
    for _ in rows(make_cells(1000, seed=1), arguments.jobs):  # compiles the kernels
        pass
    print_table(header, rows(make_cells(arguments.cells), arguments.jobs))


if __name__ == "__main__":
    main()
