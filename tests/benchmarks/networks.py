"""Single Leiden runs beside their consensus: ``python -m tests.benchmarks.networks FOLDER``.

FOLDER holds networks/NAME_edges.csv and networks/NAME_truth.csv.
"""

import sys
import time
from pathlib import Path

import networkx as nx
import pandas as pd

import consensus_graph as cg

N_SEEDS = 20


def single_run(graph, random_state):
    return cg.generate_ensemble(graph, "leiden", n_partitions=1, random_state=random_state).labels[:, 0]


def default_member(graph, random_state):
    return cg.generate_ensemble(graph, random_state=random_state).labels[:, 0]


CLUSTERERS = {
    "one run, resolution 1": single_run,
    "consensus, resolution 1": cg.ConsensusClustering(base="leiden"),
    "one default member": default_member,
    "default consensus": cg.ConsensusClustering(),
}


def main(folder):
    print(
        "| Network | Clusterer | Stability (ARI) | Accuracy (ARI) | Accuracy (NMI) | k | Time |\n"
        + "|---" * 7
        + "|"
    )
    for path in sorted(folder.glob("networks/*_edges.csv")):
        name, graph = path.name.removesuffix("_edges.csv"), nx.from_pandas_edgelist(pd.read_csv(path))
        truth = pd.read_csv(path.with_name(f"{name}_truth.csv"), index_col="node")["truth"][
            list(graph)
        ].to_numpy()
        for title, clusterer in CLUSTERERS.items():
            start = time.process_time()
            found = cg.stability(
                clusterer, graph, truth=truth, n_repeats=N_SEEDS, random_state=0, progress=False
            )
            seconds, nmi = (
                (time.process_time() - start) / N_SEEDS,
                cg.metrics.against(truth, found.ensemble).mean(),
            )
            k = found.runs["n_clusters"].mean()
            scores = f"{found.stability:.3f} | {found.accuracy:.3f} | {nmi:.3f} | {k:.1f}"
            print(f"| {name} | {title} | {scores} | {seconds:.2f} s |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
