"""How firmly the resamples hold each sample and each cluster, as ConsensusClusterPlus's `calcICL` draws."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..drawing.colours import cluster_colours
from ..studies.selection.monti import ResamplingConsensus
from ..studies.selection.select_k import KSelection
from . import tables
from .canvas import (
    FAINT,
    INK,
    axes,
    entitle,
    evenly,
    plain,
    points_across,
    share_of,
    with_room,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_NAMED, _MAX_BARS = 60, 2000
_STRIP = 0.04


def item_consensus(at_k: ResamplingConsensus, *, ax: Axes | None = None) -> Axes:
    """Draw a bar for each sample, stacked from its mean consensus with each cluster.

    A bar of several colours is a sample between clusters. Past 2,000, evenly spaced samples stand for all.

    Parameters
    ----------
    at_k : ResamplingConsensus
        ``selection[k]`` of `select_k`.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering: a resampling-based method for class
    discovery and visualization of gene expression microarray data. Machine Learning 52.
    """
    whole, ax = tables.item_consensus(at_k), axes(ax, 8, 3.6)
    table = whole.iloc[evenly(len(whole), _MAX_BARS)]
    labels, values = table["label"].to_numpy(), table.drop(columns="label").fillna(0).to_numpy()
    edges, is_own = np.arange(len(table) + 1), labels[:, None] == np.arange(values.shape[1])
    # Each sample's own cluster lies at the bottom, where its height can be read.
    own = values[is_own][:, None]
    tops = np.where(is_own, own, own + np.cumsum(values * ~is_own, axis=1))
    colours = cluster_colours(np.arange(values.shape[1]))
    for top, height, colour in zip(tops.T, values.T, colours, strict=True):
        ax.stairs(top, edges, baseline=top - height, fill=True, color=colour, linewidth=0)

    clusters, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
    ax.bar(starts, _STRIP, sizes, -1.5 * _STRIP, align="edge", color=cluster_colours(clusters))
    ax.set(xlim=(0, len(table)), ylim=(-1.5 * _STRIP, 1.03 * max(1, tops.max())))
    if len(table) <= _MAX_NAMED:
        ax.vlines(edges, 0, tops.max(), colors="white", linewidth=0.8)
        ax.set_xticks(edges[:-1] + 0.5, [plain(name, 16) for name in table.index], rotation=90, fontsize=7)
    else:
        centres = starts + sizes / 2
        named = with_room(centres, 14 * len(table) / points_across(ax)[0])
        ax.set_xticks(centres[named], list(map(str, clusters[named])))
    ax.tick_params(axis="x", length=0)
    ax.spines["bottom"].set_visible(False)
    note = f"{share_of(len(table), len(whole), 'samples')}; a bar of several colours lies between clusters"
    labelled = {"xlabel": "Samples by cluster", "ylabel": "Mean consensus with each cluster"}
    return entitle(ax, f"Item consensus at k = {at_k.n_clusters}", note, **labelled)


def cluster_consensus(selection: KSelection, *, ax: Axes | None = None) -> Axes:
    """Draw the mean consensus within each cluster at each k. A cross marks a cluster of one sample.

    Parameters
    ----------
    selection : KSelection
        What `select_k` returns.
    ax : matplotlib.axes.Axes, optional
        By default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    References
    ----------
    Monti, Tamayo, Mesirov and Golub (2003). Consensus clustering: a resampling-based method for class
    discovery and visualization of gene expression microarray data. Machine Learning 52.
    """
    table, ax = tables.cluster_consensus(selection), axes(ax, 8, 3.6)
    places = np.arange(len(table)) + 1.5 * table["k"].factorize()[0]
    colours, is_alone = np.array(cluster_colours(table["cluster"])), table["consensus"].isna().to_numpy()
    ax.bar(places, table["consensus"].fillna(0), 0.9, color=colours)
    ax.scatter(places[is_alone], np.full(is_alone.sum(), 0.025), 12, list(colours[is_alone]), marker="x")

    centres = table.assign(place=places).groupby("k")["place"].mean()
    chosen_first = np.argsort(centres.index != selection.best_k, kind="stable")
    named = centres.iloc[
        sorted(with_room(centres.to_numpy(), 16 * places[-1] / points_across(ax)[0], chosen_first))
    ]
    ax.set_xticks(
        named, [f"{k}\nchosen" if k == selection.best_k else str(k) for k in named.index], color=INK
    )
    ax.set(ylim=(0, 1.02))
    ax.tick_params(axis="x", length=0)
    ax.grid(axis="y", color=FAINT)
    note = "Largest cluster first" + "; a cross is a single sample" * bool(is_alone.any())
    return entitle(ax, "Cluster consensus", note, xlabel="Number of clusters", ylabel="Mean consensus within")
