"""Accuracy against time, for our methods and for other libraries, on the pools of Huang, Wang and Lai.

`measure` writes chart.csv beside this file, and `draw` makes the manual's chart from that.
Measuring needs what peers.py needs, and --pools as in accuracy.py.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

import consensus_graph as cg
from tests.benchmarks.common import parser, timed

RESULTS = Path(__file__).with_suffix(".csv")
PICTURE = Path(__file__).parents[2] / "docs" / "images" / "accuracy-and-time.png"
N_MEMBERS = 10
METHODS = [
    "auto",
    "cspa",
    "hgpa",
    "mcla",
    "hbgf",
    "eac",
    "lwea",
    "lwgp",
    "voting",
    "least_squares",
    "mixture",
    "nmf",
]
STYLES = {
    "consensus_graph": ("#3b6fb6", "o"),
    "ccHBGF": ("#d6494f", "s"),
    "ensembleclustering": ("#c77414", "^"),
    "clue": ("#3a8f5c", "D"),
}

# Each reads a method, then pairs of a file and its k. It prints a line of seconds and labels for each pair.
ENSEMBLECLUSTERING = """
import sys, time, numpy as np, ensembleclustering
for path, k in zip(sys.argv[2::2], sys.argv[3::2]):
    labels = np.loadtxt(path).T
    start = time.perf_counter()
    found = ensembleclustering.cluster_ensembles(labels, nclass=int(k), solver=sys.argv[1], random_state=0)
    print(time.perf_counter() - start, *found)
"""
CLUE = """
suppressMessages(library(clue)); set.seed(1); given <- commandArgs(TRUE)
for (at in seq(2, length(given), 2)) {
  members <- cl_ensemble(list = lapply(read.table(given[at]), function(x) as.cl_hard_partition(x + 1)))
  control <- list(k = as.integer(given[at + 1]))
  took <- system.time(found <- cl_consensus(members, method = given[1], control = control))[["elapsed"]]
  cat(took, cl_class_ids(found), fill = 1e9)
}
"""


def draws(options):
    """The labels, truth and k of each draw, with the rows shuffled."""
    rng = np.random.default_rng(0)
    for path in sorted(options.pools.glob("lwec_*.npz")):
        labels, truth = (np.load(path)[name] for name in ("labels", "truth"))
        for _ in range(options.draws):
            rows, members = rng.permutation(len(truth)), rng.choice(labels.shape[1], N_MEMBERS, replace=False)
            yield labels[np.ix_(rows, members)].astype(int), truth[rows], len(set(truth))


def in_this_process(combine, cases):
    """The seconds and labels of each case. Each runs twice, since the first call may compile."""
    return [timed(partial(combine, labels, k), repeats=2) for labels, _, k in cases]


def in_a_program(command, cases):
    with tempfile.TemporaryDirectory() as folder:
        for number, (labels, _, k) in enumerate(cases):
            np.savetxt(Path(folder, f"{number}.txt"), labels, "%d")
            command = [*command, Path(folder, f"{number}.txt"), str(k)]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [(float(seconds), labels) for seconds, *labels in map(str.split, lines)]


def competitors(options, cases):
    from ccHBGF import find_consensus

    def ours(method, labels, k):
        return cg.consensus(labels, k, method=method, random_state=0).labels

    for method in METHODS:
        yield "consensus_graph", method, in_this_process(partial(ours, method), cases)
    yield (
        "ccHBGF",
        "ccHBGF",
        in_this_process(lambda labels, k: find_consensus(labels, k, random_state=0), cases),
    )
    # Its cspa, mcla and nmf would take many minutes.
    for method in ("hbgf", "hgpa"):
        command = [options.ensembleclustering, "-c", ENSEMBLECLUSTERING, method]
        yield "ensembleclustering", method, in_a_program(command, cases)
    for method in ("SE", "DWH"):
        yield "clue", method, in_a_program(["Rscript", "-e", CLUE.strip(), method], cases)


def measure(options):
    cases, rows = list(draws(options)), []
    for library, method, runs in competitors(options, cases):
        scores = [cg.metrics.adjusted_rand(run[1], case[1]) for run, case in zip(runs, cases, strict=True)]
        rows.append([library, method, len(cases), np.mean([run[0] for run in runs]), np.mean(scores)])
        print(*rows[-1], flush=True)
    table = pd.DataFrame(rows, columns=["library", "method", "ensembles", "seconds", "ari"])
    table.to_csv(RESULTS, index=False, float_format="%.4g")


def name_points(ax, table):
    """Each name takes the side of its point where it covers least of the other points and names."""
    ax.figure.draw_without_rendering()
    taken = [Bbox([at - 7, at + 7]) for at in ax.transData.transform(table[["seconds", "ari"]])]
    sides = [
        (7, 0, "left", "center"),
        (-7, 0, "right", "center"),
        (0, 6, "center", "bottom"),
        (0, -7, "center", "top"),
    ]

    def covered(name):
        overlaps = (Bbox.intersection(name.get_window_extent(), box) for box in taken)
        return sum(box.width * box.height for box in overlaps if box is not None)

    for row in table.itertuples():
        text = "auto (the default)" if row.method == "auto" else row.method
        style = {"textcoords": "offset points", "color": STYLES[row.library][0], "fontsize": 9}
        names = [
            ax.annotate(text, (row.seconds, row.ari), (x, y), ha=ha, va=va, **style) for x, y, ha, va in sides
        ]
        best, *others = sorted(names, key=covered)
        taken.append(best.get_window_extent())
        for name in others:
            name.remove()


def draw(options):
    table = pd.read_csv(RESULTS)
    figure = Figure((8.5, 5), dpi=125, layout="constrained")
    ax = figure.subplots()
    for library, rows in table.groupby("library", sort=False):
        colour, marker = STYLES[library]
        ax.scatter(rows["seconds"], rows["ari"], color=colour, marker=marker, label=library, zorder=2)
    ax.set(
        xscale="log", xlabel="Mean seconds for an ensemble", ylabel="Mean adjusted Rand index", xmargin=0.12
    )
    ax.set_title(
        f"{table['ensembles'][0]} ensembles of {N_MEMBERS} k-means runs, with the true k", loc="left"
    )
    ax.xaxis.set_major_formatter("{x:g}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#e8eaed")
    figure.legend(loc="outside lower center", ncols=len(STYLES), frameon=False)
    name_points(ax, table)
    figure.savefig(PICTURE)


if __name__ == "__main__":
    parts = {"measure": measure, "draw": draw}
    arguments = parser(__doc__, parts)
    arguments.add_argument("--pools", type=Path)
    arguments.add_argument("--draws", type=int, default=2, help="from each pool")
    arguments.add_argument("--ensembleclustering", default=sys.executable, metavar="PYTHON")
    options = arguments.parse_args()
    if options.pools is None and options.parts != ["draw"]:
        arguments.error("measure needs --pools")
    for name in options.parts or parts:
        parts[name](options)
