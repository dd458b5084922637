"""Time every public feature through the library, the estimators and the command, beside any peer.

Library calls are warmed up. Commands include their start-up. The peers that need an environment
of their own are in `peers` and `choice_of_k`.
"""

import importlib.util
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial

import networkx as nx
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

import consensus_graph as cg
from tests.benchmarks.common import best_time, parser, print_table
from tests.planted import kmeans_runs

K = 7


def command(*arguments):
    return partial(
        subprocess.run, [sys.executable, "-m", "consensus_graph", *arguments], check=True, capture_output=True
    )


def cchbgf(labels):
    if importlib.util.find_spec("ccHBGF"):
        from ccHBGF import find_consensus

        return "ccHBGF", partial(find_consensus, labels, n_clusters=K, random_state=0)
    return None


def from_labels(n_samples):
    """Yield (feature, work, peer), where a peer is (name, work) or None."""
    labels, truth = kmeans_runs(n_samples, 15, K, seed=7)
    frame = pd.DataFrame(labels, index=[f"cell_{row}" for row in range(n_samples)]).add_prefix("run_")
    words = frame.map("type {}".format)
    frame.to_csv("labels.csv")
    combine = partial(cg.consensus, n_clusters=K, random_state=0)
    ensemble, result = cg.Hypergraph.from_labels(labels), combine(labels)

    yield "consensus, array", partial(combine, labels), cchbgf(labels)
    yield "consensus, no k", partial(combine, labels, n_clusters=None), None
    forms = {
        "data frame": frame,
        "floats": labels * 1.0,
        "strings": words,
        "string array": words.to_numpy(str),
        "categories": words.astype("category"),
        "dict of lists": frame.to_dict("list"),
    }
    for form, table in forms.items():
        yield f"consensus, {form}", partial(combine, table), None
    for method in list(cg.METHODS)[1:]:
        yield method, partial(combine, labels, method=method), cchbgf(labels) if method == "hbgf" else None
    for backend in list(cg.PARTITIONERS)[1:]:
        for method in ("cspa", "hbgf"):
            yield f"{method}/{backend}", partial(combine, labels, method=method, partitioner=backend), None
    yield "result.predict", partial(result.predict, labels), None
    for name in ("confidence", "membership", "agreement", "clusters", "composition"):
        yield (
            f"result.{name}",
            lambda name=name: getattr(cg.ConsensusResult(ensemble, result.settings, result.solution), name),
            None,
        )
    pair = labels[:, 0], truth
    yield (
        "metrics.adjusted_rand",
        partial(cg.metrics.adjusted_rand, *pair),
        ("scikit-learn", partial(adjusted_rand_score, *pair)),
    )
    yield "metrics.anmi", partial(cg.metrics.anmi, truth, labels), None
    yield "metrics.pairwise", partial(cg.metrics.pairwise, labels), None
    yield "coassociation_features", partial(cg.coassociation_features, labels), None
    yield (
        "compare, 9 runs",
        partial(
            cg.compare,
            labels,
            K,
            methods=["cspa", "mcla", "hbgf"],
            partitioners=["spectral", "linkage", "metis"],
            progress=False,
        ),
        None,
    )
    yield "read_labels", partial(cg.read_labels, "labels.csv"), ("pandas", partial(pd.read_csv, "labels.csv"))
    graph = cg.bipartite_graph(labels[:20_000])
    yield (
        "write GraphML, up to 20,000 samples",
        partial(graph.write, "graph.graphml"),
        ("networkx", partial(nx.write_graphml, graph.to_networkx(), "peer.graphml")),
    )
    yield "write HIF", partial(ensemble.write, "ensemble.hif"), None
    yield "read_hif", partial(cg.read_hif, "ensemble.hif"), None
    yield "plot.report", partial(cg.plot.report, result, "report.html"), None
    yield "command: combine", command("combine", "labels.csv", "-o", "out.csv"), None
    yield "command: compare", command("compare", "labels.csv", "-k", str(K)), None
    yield "command: export", command("export", "labels.csv", "--graph", "cluster", "-o", "out.gexf"), None
    yield "command: report", command("report", "labels.csv", "-o", "out.html"), None


def from_features(n_samples):
    points = make_blobs(n_samples, 12, centers=K, cluster_std=3, random_state=7)[0]
    pd.DataFrame(points).add_prefix("x").to_csv("features.csv", index=False)
    loop = (
        "scikit-learn",
        lambda: [KMeans(K, n_init=1, random_state=run).fit_predict(points) for run in range(20)],
    )
    yield (
        "generate_ensemble, 20 k-means",
        partial(
            cg.generate_ensemble,
            points,
            base="kmeans",
            n_clusters=K,
            n_partitions=20,
            random_state=0,
            progress=False,
        ),
        loop,
    )
    for estimator in (cg.ConsensusClustering, cg.BaggedClustering, cg.FuzzyCMeans, cg.LandmarkSpectral):
        model = estimator(K, random_state=0)
        model.set_params(**dict.fromkeys({"progress"} & set(model.get_params()), False))
        yield f"{estimator.__name__}.fit", partial(model.fit, points), None
        yield f"{estimator.__name__}.predict", partial(model.predict, points), None
    yield (
        "stability, 10 k-means",
        partial(cg.stability, KMeans(K, n_init=1), points, n_repeats=10, random_state=0, progress=False),
        None,
    )
    yield (
        "select_k, 3 k × 20 resamples",
        partial(cg.select_k, points, [6, 7, 8], n_resamples=20, random_state=0, progress=False),
        None,
    )
    yield "command: select-k", command("select-k", "features.csv", "-k", "6-8", "--resamples", "20"), None
    yield "command: cluster", command("cluster", "features.csv", "-k", str(K), "-o", "out.csv"), None


def seconds(work):
    first = best_time(work, 1)
    return first if first > 8 else best_time(work, 3 if first < 0.3 else 1)


def cells(cases):
    for feature, work, peer in cases:
        try:
            own = seconds(work)
        except cg.TooLargeError:
            yield feature, "refused"
            continue
        yield feature, f"{own:.3f}" + (f" ({seconds(peer[1]) / own:.1f}× {peer[0]})" if peer else "")


if __name__ == "__main__":
    parts = {"labels": (from_labels, [300, 200_000]), "features": (from_features, [300, 30_000])}
    options = parser(__doc__, parts).parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for cases, sizes in (parts[name] for name in options.parts or parts):
            small, large = (dict(cells(cases(size))) for size in sizes)
            print_table(
                ["Seconds", *(f"{size:,} samples" for size in sizes)],
                ([name, small[name], large[name]] for name in small),
            )
