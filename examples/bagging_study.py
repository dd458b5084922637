"""Rerun Rozmus's comparison of bagging on features with bagging on their co-occurrence matrix.

    python examples/bagging_study.py [--quick] [--output FOLDER]

It writes bagging_study.csv, stability.png and stability_and_accuracy.png.
"""

import argparse
import warnings
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

import consensus_graph as cg

# The paper's names: what builds the co-occurrence matrix, and what is bagged.
VARIANTS = {
    "bag_kmeans": (None, "kmeans"),
    "cooc_k+bag_k": ("kmeans", "kmeans"),
    "cooc_c+bag_k": ("cmeans", "kmeans"),
    "bag_cmeans": (None, "cmeans"),
    "cooc_k+bag_c": ("kmeans", "cmeans"),
    "cooc_c+bag_c": ("cmeans", "cmeans"),
}
MEASURES = ["stability", "stability_se", "accuracy", "accuracy_se"]


def run_study(datasets, n_repeats=50, n_jobs=-1):
    """One row for each data set, given as name: (X, y), and variant."""
    rows = {}
    for name, (X, y) in datasets.items():
        for variant, (cooccurrence, base) in VARIANTS.items():
            model = cg.BaggedClustering(len(set(y)), base=base, cooccurrence=cooccurrence)
            result = cg.stability(model, X, truth=y, n_repeats=n_repeats, random_state=0, n_jobs=n_jobs)
            rows[name, variant] = [getattr(result, measure) for measure in MEASURES]
    return pd.DataFrame(rows, index=MEASURES).T.rename_axis(["dataset", "variant"])


def draw_stability(table):
    """The paper's first figure: stability by data set, for each bagged algorithm."""
    figure = Figure(figsize=(9, 6), layout="constrained")
    wide = table.unstack("variant", sort=False)
    for ax, base in zip(figure.subplots(2, sharex=True), ["kmeans", "cmeans"], strict=True):
        variants = [name for name, (_, bagged) in VARIANTS.items() if bagged == base]
        wide["stability"][variants].plot.bar(ax=ax, yerr=wide["stability_se"][variants], rot=0, width=0.75)
        ax.set(title=f"Bagging with {base[0]}-means", xlabel="", ylabel="Stability (ARI)", ylim=(0, 1.05))
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure


def draw_stability_and_accuracy(table):
    """The paper's second figure: both measures by variant, for each data set."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    panels = figure.subplots(2, 4, sharex=True, sharey=True).flat
    for ax, (name, rows) in zip(panels, table.groupby("dataset", sort=False), strict=True):
        for measure, marker in [("stability", "o"), ("accuracy", "s")]:
            ax.errorbar(list(VARIANTS), rows[measure], rows[f"{measure}_se"], fmt=marker, label=measure)
        ax.set(title=name, ylim=(-0.05, 1.05))
        ax.tick_params("x", labelrotation=90)
    figure.supylabel("Adjusted Rand index")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2, frameon=False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="3 ensembles of 100 samples, not 50 of 500")
    parser.add_argument("--output", type=Path, default=Path(), help="the folder to write to")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)

    # That some ensembles lose a cluster is part of the instability that is being measured.
    warnings.filterwarnings("ignore", "Bagging found")
    n_samples, n_repeats, n_jobs = (100, 3, 1) if arguments.quick else (500, 50, -1)
    datasets = {name: make(n_samples, random_state=1) for name, make in cg.datasets.MLBENCH.items()}
    table = run_study(datasets, n_repeats, n_jobs)
    print(table.round(3).to_string())
    table.to_csv(arguments.output / "bagging_study.csv")
    draw_stability(table).savefig(arguments.output / "stability.png")
    draw_stability_and_accuracy(table).savefig(arguments.output / "stability_and_accuracy.png")


if __name__ == "__main__":
    main()
