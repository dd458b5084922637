"""Accuracy on real ensembles, and on ensembles with a planted answer.

--pools names a folder of .npz files with `labels` (samples × members) and `truth`. Files named
lwec_* are the 15 pools of Huang, Wang and Lai (2018). NMI is normalised by the larger entropy, as there.
"""

from pathlib import Path

import numpy as np

import consensus_graph as cg
from tests.benchmarks.common import parser, print_table
from tests.planted import with_gaps

# The means of tables V and VII in Huang, Wang and Lai (2018).
PUBLISHED_NMI = {
    ("cspa", "metis"): 0.466,
    ("hgpa", "kahypar"): 0.297,
    ("mcla", "metis"): 0.491,
    ("hbgf", "spectral"): 0.527,
    ("eac", "linkage"): 0.511,
    ("lwea", "linkage"): 0.556,
    ("lwgp", "spectral"): 0.550,
}
# The searches start from the default method, so they are no rivals to it.
RIVALS = [name for name in cg.METHODS if name not in ("auto", "hill_climbing", "annealing", "genetic")]


def draws(options, n_members=10, lwec=True, n_draws=None):
    """Yield (ensemble, truth): members drawn from each pool, with the rows shuffled."""
    for path in sorted(options.pools.glob("*.npz")):
        if path.name.startswith("lwec") == lwec:
            pool, rng = dict(np.load(path)), np.random.default_rng(options.seed)
            for _ in range(n_draws or options.draws):
                rows = rng.permutation(len(pool["truth"]))
                members = rng.choice(pool["labels"].shape[1], n_members, replace=False)
                yield cg.Hypergraph.from_labels(pool["labels"][rows][:, members]), pool["truth"][rows]


def combine(ensemble, truth, **settings):
    return cg.consensus(ensemble, len(np.unique(truth)), random_state=0, **settings)


def scores(labels, truth):
    return cg.metrics.nmi(labels, truth, average="max"), cg.metrics.adjusted_rand(labels, truth)


def mean_scores(cases, **settings):
    return np.mean([scores(combine(*case, **settings).labels, case[1]) for case in cases], axis=0)


def published(options):
    cases = list(draws(options))
    rows = (
        [method, backend, *mean_scores(cases, method=method, partitioner=backend), nmi]
        for (method, backend), nmi in PUBLISHED_NMI.items()
        if method in options.methods
    )
    print_table(["Method", "Partitioner", "NMI", "ARI", "Published NMI"], rows)


def regimes(options):
    make, settings = options.workloads.noisy_copies, options.workloads.REGIMES
    return [
        (name, *make(seed=options.seed + seed, **settings[name])) for name in settings for seed in range(3)
    ]


def methods(options):
    lwec, others, planted = list(draws(options)), list(draws(options, lwec=False)), regimes(options)

    def row(method):
        by_regime = [scores(combine(*case, method=method).labels, case[1])[1] for _, *case in planted]
        means = np.reshape(by_regime, (-1, 3)).mean(axis=1)
        return [
            method,
            *mean_scores(lwec, method=method),
            *mean_scores(others, method=method),
            means.mean(),
            means.min(),
        ]

    header = [
        "Method",
        "lwec NMI",
        "lwec ARI",
        "Other pools NMI",
        "Other pools ARI",
        "Planted ARI",
        "Worst regime",
    ]
    print_table(header, map(row, options.methods))


def choice_of_k(options):
    cases = list(draws(options, n_members=20))
    chosen = np.mean(
        [scores(cg.consensus(ensemble, random_state=0).labels, truth)[1] for ensemble, truth in cases]
    )
    given = mean_scores(cases)[1]
    exact = [cg.consensus(labels, random_state=0).n_clusters == 8 for _, labels, _ in regimes(options)]
    row = [given, chosen, f"{chosen / given:.1%}", f"{sum(exact)} of {len(exact)}"]
    print_table(["lwec ARI, k given", "k chosen", "Kept", "Planted cases with the exact k"], [row])


def confidence(options):
    def halves(ensemble, truth):
        result = combine(ensemble, truth)
        parts = np.array_split(np.argsort(-result.confidence, kind="stable"), 2)
        return [scores(result.labels[part], truth[part])[1] for part in parts]

    pools = {"lwec": True, "other": False}
    rows = (
        [name, *np.mean([halves(*case) for case in draws(options, lwec=lwec)], axis=0)]
        for name, lwec in pools.items()
    )
    print_table(["Pools", "ARI of the more confident half", "ARI of the rest"], rows)


def margin(labels, truth):
    """The default's ARI, and the best named method's."""
    ensemble, values = cg.Hypergraph.from_labels(labels, missing=-1), {}
    for method in ["auto", *RIVALS]:
        try:
            values[method] = cg.metrics.adjusted_rand(combine(ensemble, truth, method=method).labels, truth)
        except cg.TooLargeError:
            continue
    return values.pop("auto"), max(values.values())


def variations(seed):
    """Yield (group, settings, share missing): one change at a time, all combinations, and random mixtures."""
    damages = ["uneven", "junk", "split", "merge"]
    for bits in range(16):
        chosen = {damage: True for at, damage in enumerate(damages) if bits >> at & 1}
        yield "Combined damage", chosen, 0
        yield "Combined damage, 60% noise", {**chosen, "noise": 0.6}, 0
        yield "Combined damage, 20 to 50% missing", chosen, 0.2 if bits % 3 else 0.5
    for damage in [{}, *({damage: True} for damage in damages)]:
        for count in (3, 5, 10, 100, 500):
            yield "3 to 500 members", {**damage, "n_partitions": count}, 0
        for count in (2, 3, 20, 50, 100):
            yield "2 to 100 clusters", {**damage, "n_clusters": count}, 0
    rng = np.random.default_rng(seed)
    for _ in range(40):
        sizes = {"n_partitions": rng.choice([3, 5, 10, 20, 50]), "n_clusters": rng.choice([2, 3, 8, 20, 50])}
        chosen = {damage: bool(rng.random() < 0.33) for damage in damages}
        yield (
            "All at once, at random",
            {**sizes, **chosen, "noise": rng.choice([0.2, 0.3, 0.6])},
            rng.choice([0, 0.2, 0.5]),
        )


def robustness(options):
    groups = {"The 11 regimes": [margin(*case) for _, *case in regimes(options)]}
    for at, (group, settings, gaps) in enumerate(variations(options.seed)):
        labels, truth = options.workloads.noisy_copies(seed=options.seed + at, **settings)
        groups.setdefault(group, []).append(margin(with_gaps(labels, gaps), truth))
        if np.diff(groups[group][-1]) > 0.05:
            print(f"Behind: {settings}, {gaps} missing: {np.round(groups[group][-1], 2)}", flush=True)

    def row(group, values):
        own, best = np.transpose(values)
        is_behind = own < best - 0.05
        return [
            group,
            len(own),
            own.mean(),
            best.mean(),
            is_behind.sum(),
            (is_behind & (best > 0.5)).sum(),
            (best - own).max(),
        ]

    header = [
        "Cases",
        "Count",
        "auto",
        "Best named",
        "Over 0.05 behind",
        "Of those, best > 0.5",
        "Largest gap",
    ]
    print_table(header, (row(*item) for item in groups.items()))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (published, methods, choice_of_k, confidence, robustness)}
    arguments = parser(__doc__, parts)
    arguments.add_argument("--pools", type=Path)
    arguments.add_argument("--draws", type=int, default=20)
    arguments.add_argument("--seed", type=int, default=100)
    arguments.add_argument("--methods", nargs="+", default=list(cg.METHODS))
    options = arguments.parse_args()
    if options.pools is None and options.parts != ["robustness"]:
        arguments.error("every part but robustness needs --pools")
    for name in options.parts or parts:
        parts[name](options)
