"""Every feature on awkward ensembles, under a 6 GB cap, and growth at ten times the usual size."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import consensus_graph as cg
from tests.benchmarks.common import isolated, parser, print_table
from tests.planted import noisy_copies, with_gaps

ari = cg.metrics.adjusted_rand


def with_singletons():
    labels, truth = noisy_copies(50_000, 20, 10)
    return np.column_stack([np.arange(50_000), labels]), truth


def mostly_missing():
    labels, truth = noisy_copies(50_000, 100, 10)
    return with_gaps(labels, 0.9), truth


def disjoint():
    """Members never share a sample, so their own clusters are all that can be known."""
    truth = np.arange(50_000) % 100
    return np.where((truth // 5)[:, None] == np.arange(20), truth[:, None], -1), truth


def one_large_class():
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(50_000) < 0.99, 0, rng.integers(1, 5, 50_000))
    return np.where(
        rng.random((50_000, 20)) < 0.05, rng.integers(5, size=(50_000, 20)), truth[:, None]
    ), truth


def huge_labels():
    labels, truth = noisy_copies(50_000, 20, 10)
    return 2**63 - 1 - labels.astype(np.int64), truth


def extreme_weights():
    """One member outweighs the rest, so the best answer is that member's, with an ARI of 0.96."""
    labels, truth = noisy_copies(50_000, 20, 10, noise=0.02)
    weight = 10 ** np.random.default_rng(1).uniform(-9, 9, 50_000)
    return cg.Hypergraph.from_labels(
        labels, partition_weight=np.geomspace(1e-9, 1e9, 20), sample_weight=weight
    ), truth


SHAPES = {
    "3,000 members": partial(noisy_copies, 1500, 3000, 5),
    "400 clusters": partial(noisy_copies, 20_000, 20, 400),
    "100 × 1,000": partial(noisy_copies, 30_000, 100, 1000),
    "singletons": with_singletons,
    "90% missing": mostly_missing,
    "disjoint": disjoint,
    "99% class": one_large_class,
    "near 2⁶³": huge_labels,
    "weights": extreme_weights,
}
GROWTH = {
    "usual": partial(noisy_copies, 50_000, 20, 10),
    "10 × samples": partial(noisy_copies, 500_000, 20, 10),
    "10 × members": partial(noisy_copies, 50_000, 200, 10),
    "10 × clusters": partial(noisy_copies, 50_000, 20, 100),
}


def combine(labels, truth, *, choose_k=False, **options):
    result = cg.consensus(labels, None if choose_k else truth.max() + 1, random_state=0, **options)
    assert len(result.confidence) == len(truth)
    return f"{ari(result.labels, truth):.2f}"


def explain(labels, truth):
    result = cg.consensus(labels, truth.max() + 1, random_state=0)
    assert len(result.agreement) + len(result.clusters) + len(result.composition)
    return f"{ari(result.predict(result.ensemble.to_frame()), truth):.2f}"


def report(labels, truth):
    with tempfile.TemporaryDirectory() as folder:
        cg.plot.report(cg.consensus(labels, truth.max() + 1, random_state=0), Path(folder, "report.html"))


def export(build, name, labels, truth, **options):
    with tempfile.TemporaryDirectory() as folder:
        build(labels).write(Path(folder, name), **options)


def pairwise(labels, truth):
    cg.metrics.pairwise(labels)


FEATURES = {
    "auto, no k": partial(combine, choose_k=True),
    **{name: partial(combine, method=name) for name in cg.METHODS},
    **{
        f"{method}/{backend}": partial(combine, method=method, partitioner=backend)
        for method, backend in [
            ("cspa", "metis"),
            ("hbgf", "metis"),
            ("cspa", "leiden"),
            ("hbgf", "leiden"),
            ("mcla", "linkage"),
            ("hgpa", "kahypar"),
        ]
    },
    "explain, predict": explain,
    "metrics.pairwise": pairwise,
    "report": report,
    "export, neighbours": partial(export, cg.coassociation_graph, "graph.graphml", neighbours=3),
    "export, clusters": partial(export, cg.cluster_graph, "graph.gexf"),
}


def blobs(n_samples, n_clusters, settings, shares=None):
    """Separate blobs, and the settings that give an estimator members of an awkward shape."""
    rng = np.random.default_rng(1)
    truth = rng.choice(n_clusters, n_samples, p=shares)
    return (5 * rng.normal(size=(n_clusters, 12))[truth] + rng.normal(size=(n_samples, 12)), settings), truth


def fit(estimator, data, truth):
    features, settings = data
    model = estimator(truth.max() + 1, random_state=0)
    model.set_params(
        **{
            name: value
            for name, value in {**settings, "progress": False}.items()
            if name in model.get_params()
        }
    )
    return f"{ari(model.fit(features).predict(features), truth):.2f}"


ESTIMATORS = {
    estimator.__name__: partial(fit, estimator)
    for estimator in (cg.ConsensusClustering, cg.BaggedClustering, cg.FuzzyCMeans, cg.LandmarkSpectral)
}
DATA = {
    "3,000 members": partial(blobs, 1500, 5, {"base": "kmeans", "n_partitions": 3000}),
    "400 clusters": partial(blobs, 20_000, 400, {}),
    "100 × 1,000": partial(
        blobs, 30_000, 1000, {"base": "kmeans", "n_partitions": 100, "member_clusters": 1000}
    ),
    "10% subsamples": partial(blobs, 20_000, 10, {"subsample": 0.1}),
    "99% class": partial(blobs, 50_000, 5, {}, [0.99, *[0.0025] * 4]),
}


def attempt(feature, data, truth):
    start = time.perf_counter()
    try:
        outcome = feature(data, truth)
    except cg.TooLargeError:
        outcome = "refused"
    except Exception as error:
        outcome = f"FAILED {error!r:.80}"
    return f"{time.perf_counter() - start:.1f} s" + (f", {outcome}" if outcome else "")


def rows(shapes, features, small, seconds):
    inputs = [make() for make in shapes.values()]
    for name, feature in features.items():
        # Compile and import once, before the forks.
        attempt(feature, *small)
        outcomes = [
            isolated(attempt, feature, *data, start="fork", cap_gb=6, seconds=seconds) for data in inputs
        ]
        peak = max((outcome[1] for outcome in outcomes if outcome), default=0)
        yield [name, *(outcome[0] if outcome else "too slow" for outcome in outcomes), f"{peak:.1f}"]


def only(items, names):
    return {name: item for name, item in items.items() if name in names} or items


if __name__ == "__main__":
    tables = {
        "shapes": (SHAPES, FEATURES, noisy_copies(200, 5, 3)),
        "growth": (GROWTH, FEATURES, noisy_copies(200, 5, 3)),
        "estimators": (DATA, ESTIMATORS, blobs(200, 3, {})),
    }
    arguments = parser(__doc__, tables)
    arguments.add_argument("--only", nargs="+", default=[], help="the names of rows or columns")
    arguments.add_argument("--seconds", type=float, default=90)
    options = arguments.parse_args()
    for shapes, features, small in (tables[part] for part in options.parts or tables):
        shapes, features = only(shapes, options.only), only(features, options.only)
        print_table(["Time, ARI", *shapes, "Peak GB"], rows(shapes, features, small, options.seconds))
