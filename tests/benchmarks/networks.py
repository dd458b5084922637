"""Beside ECG and FastEnsemble: ``python -m tests.benchmarks.networks peers FOLDER``, or ``scale``.

FOLDER holds networks/NAME_edges.csv and networks/NAME_truth.csv, with nodes numbered from 0.
The peers are the packages partition-igraph and fast-ensemble-clustering.
"""

import itertools
import random
import resource
import sys
import time
import warnings
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

import consensus_graph as cg
from tests.networks.samples import adjacency, planted, ring

N_SEEDS = 3


def networks(folder):
    for path in sorted(folder.glob("networks/*_edges.csv")):
        name = path.name.removesuffix("_edges.csv")
        truth = pd.read_csv(path.with_name(f"{name}_truth.csv"))["truth"].to_numpy()
        yield name, adjacency(pd.read_csv(path).to_numpy(), len(truth)), truth
    sizes = {"average_degree": 16, "max_degree": 50, "min_community": 20, "max_community": 100}
    for mixing in (0.3, 0.4, 0.5, 0.6):
        graph = nx.LFR_benchmark_graph(3000, 2.5, 1.5, mixing, seed=1, **sizes)
        truth = [min(community) for _, community in sorted(graph.nodes(data="community"))]
        yield f"lfr_{mixing}", adjacency(list(graph.edges), 3000), np.array(truth)
    yield "ring", *ring(200, 10)
    yield "blocks", *planted([40] * 500, 8, 2)


def ours(**options):
    def run(network, seed):
        model = cg.ConsensusClustering(random_state=seed, n_jobs=-1, progress=False, **options)
        return model.fit(network).labels_

    return sparse.csr_array, run


def to_igraph(network):
    return igraph.Graph(network.shape[0], np.column_stack(sparse.triu(network).nonzero()).tolist())


def one_leiden_run(graph, seed):
    return graph.community_leiden("modularity").membership


def ecg(graph, seed):
    import partition_igraph  # noqa: F401  It adds the method to igraph's graphs.

    return graph.community_ecg().membership


def fast_ensemble(graph, seed):
    from fast_ensemble import fast_ensemble

    found = fast_ensemble(graph.copy(), algorithm="leiden-mod")
    return [found[node] for node in range(len(graph))]


# Each gets the network in its own form, which is made before the clock starts.
CLUSTERERS = {
    "one Leiden run": (to_igraph, one_leiden_run),
    "ECG": (to_igraph, ecg),
    "FastEnsemble": (nx.from_scipy_sparse_array, fast_ensemble),
    "our ecg": ours(method="ecg"),
    "our fast_ensemble": ours(method="fast_ensemble"),
    "default": ours(),
}


def measure(run, network, truth, n_seeds):
    found, start = [], time.perf_counter()
    for seed in range(n_seeds):
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002  ECG draws from the global generator.
        found.append(run(network, seed))
    seconds = (time.perf_counter() - start) / n_seeds
    pairs = [cg.metrics.adjusted_rand(*pair) for pair in itertools.combinations(found, 2)]
    return {
        "ari": np.mean([cg.metrics.adjusted_rand(truth, labels) for labels in found]),
        "ami": np.mean([cg.metrics.ami(truth, labels) for labels in found]),
        "stability": np.mean(pairs) if pairs else np.nan,
        "seconds": seconds,
    }


def peers(cases):
    rows, (warm_up, _) = {}, ring(6, 5)
    for convert, run in CLUSTERERS.values():
        run(convert(warm_up), 0)
    for (name, network, truth), (title, (convert, run)) in itertools.product(cases, CLUSTERERS.items()):
        # The package has no seed.
        rows[name, title] = measure(run, convert(network), truth, 1 if title == "FastEnsemble" else N_SEEDS)
    table = pd.DataFrame.from_dict(rows, orient="index")
    for column in ("ari", "seconds"):
        print(table[column].unstack()[list(CLUSTERERS)].round(3).to_string(), end="\n\n")
    totals = {"ari": "mean", "ami": "mean", "stability": "mean", "seconds": "sum"}
    print(table.groupby(level=1, sort=False).agg(totals).round(3))


def scale():
    _, run = ours()
    run(ring(6, 5)[0], 0)
    for n_nodes, n_seeds in ((10**5, N_SEEDS), (10**6, 1)):
        network, truth = planted([40] * (n_nodes // 40), 8.8, 2)
        found = measure(run, network, truth, n_seeds)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        size = f"{n_nodes:,} nodes, {network.nnz // 2:,} edges"
        print(f"{size}: {found['seconds']:.2f} s, {peak:.2f} GB, ARI {found['ari']:.3f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    scale() if sys.argv[1] == "scale" else peers(list(networks(Path(sys.argv[2]))))
