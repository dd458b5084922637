"""Draw the manual's pictures: python examples/draw_figures.py docs/images"""

import sys
from pathlib import Path

import numpy as np
import scanpy as sc
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_digits

import consensus_graph as cg

INK, GREY = "#23272f", "#6b7280"
CENTRED = {"ha": "center", "va": "center"}
NAMES = "abcdefgh"
MEMBER_COLOURS = {"A": "#8d68bd", "B": "#35b1c2", "C": "#d6494f"}
LABELS = {"A": [0, 0, 0, 0, 1, 1, 1, 1], "B": [1, 1, 1, 0, 0, 0, 0, 0], "C": [0, 0, 1, 1, 2, 2, 2, -1]}
PLACES = np.array([[-1.3, 0.2, -0.9, 0.9, 1.4, -1.2, 0.5, -0.9], [2.2, 2.7, 1, 1, -1.1, -1, -2.6, -2.4]]).T


def save(figure, path):
    """With a palette the file is a quarter of the size. The background's entry is kept pure white."""
    figure.savefig(path, dpi=125)
    image = Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    palette = np.reshape(image.getpalette(), (-1, 3))
    palette[image.getpixel((0, 0))] = 255
    image.putpalette(palette.ravel().tolist())
    image.save(path, optimize=True)


def panels(size, count):
    figure = Figure(size, layout="constrained")
    return figure, figure.subplots(1, count)


def draw_table(ax, columns, fills):
    left = 0.3 - 0.475 * (len(columns) - 1)
    ys = 2.35 - 0.75 * np.arange(len(PLACES))
    for name, y in zip(NAMES, ys, strict=True):
        ax.text(left - 0.8, y, name, color=GREY, **CENTRED)
    for place, (name, labels) in enumerate(columns.items()):
        x = left + 0.95 * place
        ax.text(x, 3.05, name, weight="bold", color=MEMBER_COLOURS.get(name, INK), **CENTRED)
        ax.bar(x, 0.67, 0.85, ys - 0.335, color=fills[place])
        for label, y in zip(labels, ys, strict=True):
            ax.text(x, y, "–" if label < 0 else label, color=INK if name else "white", **CENTRED)


def draw_samples(ax, colours):
    ax.scatter(*PLACES.T, 230, colours, edgecolors="white", zorder=3)
    for name, (x, y) in zip(NAMES, PLACES, strict=True):
        ax.text(x, y, name, color="white", fontsize=9, zorder=4, **CENTRED)


def draw_hyperedges(ax, ensemble):
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 90))
    for edge in ensemble.hyperedges:
        # The outline at a fixed distance around the cluster's convex hull.
        points, margin = PLACES[edge.samples] @ [1, 1j], {"A": 0.72, "B": 0.57, "C": 0.42}[edge.partition]
        outline = points[(points[:, None] * circle.conj()).real.argmax(axis=0)] + margin * circle
        colour = MEMBER_COLOURS[edge.partition]
        ax.fill(outline.real, outline.imag, facecolor=colour + "14", edgecolor=colour, linewidth=1.3)


def draw_edges(ax, edges, labels=None):
    for source, target, weight in edges.itertuples(index=False):
        is_cut = labels is not None and labels[source] != labels[target]
        style = {"linestyle": ":", "linewidth": 1} if is_cut else {"linewidth": 4 * weight**1.5}
        ax.plot(*PLACES[[source, target]].T, color=GREY, alpha=0.75, **style)


def pipeline():
    ensemble = cg.Hypergraph.from_partitions(LABELS)
    result = cg.consensus(ensemble, 2, method="cspa", random_state=0)
    tables = cg.graph_tables(result.graph, result=result)
    colours = tables.nodes["color"].tolist()
    figure, axes = panels((11, 4), 5)
    tints = [[(MEMBER_COLOURS[name], 0.17 * (label + 1)) for label in LABELS[name]] for name in LABELS]
    draw_table(axes[0], LABELS, tints)
    draw_hyperedges(axes[1], ensemble)
    draw_edges(axes[2], tables.edges)
    draw_edges(axes[3], tables.edges, result.labels)
    for ax, fill in zip(axes[1:4], (INK, INK, colours), strict=True):
        draw_samples(ax, fill)
    draw_table(axes[4], {"": result.labels}, [colours])
    steps = {
        "Partitions": "one column each",
        "Hypergraph": "a hyperedge per cluster",
        "Graph": "weights count shared clusters",
        "Partitioner": "cuts the weak edges",
        "Labels": "the consensus",
    }
    for ax, (title, note) in zip(axes, steps.items(), strict=True):
        ax.set(xlim=(-2.3, 2.3), ylim=(-3.5, 3.6), aspect="equal")
        ax.set_axis_off()
        ax.set_title(title, weight="bold", color=INK, fontsize=13)
        ax.text(0, -3.75, note, color=GREY, fontsize=9.5, **CENTRED)
        if ax is not axes[-1]:
            ax.text(2.4, 0, "→", color=GREY, fontsize=20, **CENTRED)
    return figure


def figures():
    yield "pipeline", pipeline()
    yield from figures_of_digits()
    yield "choosing-k", choosing_k()
    yield from figures_of_cells()


def figures_of_digits():
    X, digits = load_digits(return_X_y=True)
    ensemble = cg.generate_ensemble(
        X, base="kmeans", n_clusters=range(6, 25), n_partitions=20, random_state=0
    )
    result = cg.consensus(ensemble, 10, random_state=0)
    figure, axes = panels((10.5, 5.2), 2)
    cg.plot.coassociation(result, ax=axes[0])
    cg.plot.bipartite(result, ax=axes[1])
    yield "consensus", figure

    figure, ax = panels((10.5, 3.6), 1)
    cg.plot.levels(result, ax=ax)
    yield "levels", figure

    figure, axes = panels((10.5, 4.6), 2)
    cg.plot.meta_graph(result, ax=axes[0])
    cg.plot.flow(result, cg.plot.tables.agreement(result).index[[0, -1]], ax=axes[1])
    yield "clusters", figure

    methods, partitioners = ["cspa", "hgpa", "mcla", "hbgf"], ["spectral", "metis", "leiden", "linkage"]
    table = cg.compare(ensemble, 10, methods=methods, partitioners=partitioners, truth=digits, random_state=0)
    figure, axes = panels((10.5, 3.8), 2)
    cg.plot.comparison(table, "ari", ax=axes[0])
    cg.plot.stability(table, ax=axes[1])
    yield "comparison", figure


def choosing_k():
    selection = cg.select_k(
        cg.datasets.make_shapes(300, random_state=0)[0], range(2, 8), n_resamples=40, random_state=0
    )
    figure = Figure((12, 6.4), layout="constrained")
    top, bottom = figure.subfigures(2)
    for draw, ax in zip((cg.plot.cdf, cg.plot.pac, cg.plot.tracking), top.subplots(1, 3), strict=True):
        draw(selection, ax=ax)
    left, right = bottom.subplots(1, 2)
    cg.plot.item_consensus(selection[5], ax=left)
    cg.plot.cluster_consensus(selection, ax=right)
    return figure


def figures_of_cells():
    adata = sc.datasets.pbmc68k_reduced()
    for value in (0.2, 0.4, 0.7, 1, 1.5):
        adata.obs[f"leiden_{value}"] = sc.tl.leiden(adata, value, out=True, flavor="igraph", n_iterations=2)
    result = cg.tl.fit(adata, keys="leiden_*")
    known = adata.obs.rename(columns={"bulk_labels": "cell type", "n_genes": "genes"})
    figure = Figure((13, 5.8), layout="constrained")
    left, right = (each.subplots() for each in figure.subfigures(1, 2, width_ratios=[1.15, 1]))
    cg.plot.coassociation(result, annotations=known[["cell type", "phase", "genes"]], ax=left)
    cg.plot.crosstab(result, known["cell type"], ax=right)
    yield "annotations", figure

    figure, axes = panels((10.5, 4.4), 2)
    for color, ax in zip(("label", "confidence"), axes, strict=True):
        cg.plot.embedding(result, adata.obsm["X_umap"], color, ax=ax)
    yield "embedding", figure


if __name__ == "__main__":
    for name, figure in figures():
        save(figure, Path(*sys.argv[1:]) / f"{name}.png")
