"""Time exports against networkx, and the figures at a million samples.

Run as ``python -m tests.benchmarks.export``. Times are CPU seconds, after a warm-up on a small input.
"""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import networkx as nx
from matplotlib.figure import Figure

import consensus_graph as cg
from tests.export.samples import noisy

PEERS = {
    ".graphml": nx.write_graphml,
    ".gexf": nx.write_gexf,
    ".cyjs": lambda graph, path: path.write_text(json.dumps(nx.cytoscape_data(graph))),
    ".csv": partial(nx.write_weighted_edgelist, delimiter=","),
}
FIGURES = ["coassociation", "meta_graph", "bipartite", "flow", "agreement", "confidence"]


def seconds(function, *arguments, **options):
    start = time.process_time()
    function(*arguments, **options)
    return time.process_time() - start


def exports(method, labels, folder):
    """networkx gets its graph ready made, with the same attributes. Ours is built on the clock."""
    result = cg.consensus(labels, 10, method=method, random_state=0)
    theirs = result.graph.to_networkx(result=result)
    # Its GEXF writer refuses an attribute that is a number for samples and text for clusters.
    theirs.add_nodes_from((node, {"name": str(name)}) for node, name in list(theirs.nodes(data="name")))
    for ending, write in PEERS.items():
        path = folder / f"graph{ending}"
        plain, laid_out = (
            seconds(result.graph.write, path, result=result, positions=on) for on in (False, True)
        )
        peer = seconds(write, theirs, path)
        times = f"{plain:.2f} | {laid_out:.2f} | {peer:.2f} | {peer / plain:.1f}"
        yield f"| {method} | {theirs.number_of_edges():,} | {ending} | {times} |"


def figures(labels, folder):
    result = cg.consensus(labels, 10, random_state=0)

    def draw(name):
        ax = Figure(layout="constrained").subplots()
        getattr(cg.plot, name)(result, ax=ax).figure.savefig(folder / "figure.png")

    for name in FIGURES:
        yield f"| {name} | {seconds(draw, name):.2f} |"
    yield f"| report | {seconds(cg.plot.report, result, folder / 'report.html'):.2f} |"


def main(folder):
    list(exports("cspa", noisy(100, 5, 10), folder))
    list(figures(noisy(3000, 8, 10), folder))
    print(
        "| Graph of | Edges | Format | Seconds | With a layout | networkx | Times as fast |\n"
        + "|---" * 7
        + "|"
    )
    for method, n_samples in (("cspa", 1880), ("lwgp", 50_000)):
        print(*exports(method, noisy(n_samples, 20, 10), folder), sep="\n", flush=True)
    print("\n| Figure of 1,000,000 × 20 labels | Seconds |\n|---|---|")
    print(*figures(noisy(1_000_000, 20, 10), folder), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
