"""The report: one HTML file that works offline."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..drawing.colours import cluster_colours
from ..graphs.agreement import at_rows
from ..graphs.networks import NetworkLike, is_graph
from ..hypergraph import LabelsLike
from ..methods import ConsensusResult
from ..studies.selection.select_k import KSelection
from ..support.checks import require_module
from ..support.files import FilePath, check_writable
from . import choosing_k, comparisons, flows, heat_map, level_tree, networks, scores, tables
from .canvas import share_of
from .interactive import interactive_graph
from .markup import HALF, MAX_ROWS, WIDE, figure, html_table, section, write_page
from .page_annotations import accuracy_facts, annotated, on_embedding, tracks_of
from .selection_page import write_selection
from .tables.arguments import AnnotationsLike, CoordinatesLike, check_result

_GRAPH_NOTE = (
    "{} of the partitions, joined by the samples that they share and coloured by consensus. "
    "Point at one for its name, drag to move, and click the legend to hide a group."
)
_CLUSTERS_NOTE = (
    "Cohesion is how often the partitions join a cluster's pairs of samples, and support is how far "
    "they draw it."
)
_LEVELS_NOTE = "Nested clusterings, best first, with the sizes of their smallest and largest clusters."


def report(
    result: ConsensusResult | KSelection | NetworkLike,
    path: FilePath,
    *,
    truth: LabelsLike | None = None,
    annotations: AnnotationsLike | None = None,
    embedding: CoordinatesLike | None = None,
    comparison: pd.DataFrame | None = None,
    title: str = "Consensus report",
) -> None:
    """Write a page with the summary, the figures and an interactive meta-graph. It loads nothing.

    Parameters
    ----------
    result : ConsensusResult, KSelection or network
        Of a network, the default communities are found first. The page of a selection has the test,
        the figures for choosing k and the matrix at each k, and no graph.
    path : str or path
        It must end in ``.html``.
    truth : labels, optional
        Known classes, to score the consensus against. They are also shown as an annotation.
    annotations : DataFrame, dict of columns, or one column, optional
        Shown as tracks on the consensus matrix. Each column of classes also gets a `crosstab`.
    embedding : array or DataFrame of shape (n_samples, 2 or more), optional
        Coordinates on which to draw the labels and the confidence.
    comparison : DataFrame, optional
        The table of `compare`, to show as well.
    title : str
        The heading of the page.
    """
    check_report(path)
    if isinstance(result, KSelection):
        if comparison is not None:
            raise ValueError("The report of a selection shows no comparison. Leave it out.")
        write_selection(result, path, title, truth, annotations, embedding)
        return
    if is_graph(result):
        from ..estimators import ConsensusClustering

        result = ConsensusClustering(random_state=0).fit(result).result_
    result = check_result(result)
    facts, tracks = _facts(result, truth), tracks_of(result, truth, annotations)
    figures = [*on_embedding(result, embedding), *annotated(result, tracks)]
    parts = [*figures, _figures(result, comparison, with_matrix=tracks.empty), *_sections(result)]
    write_page(path, title, _settings(result), facts, parts)


def check_report(path: FilePath) -> None:
    """Refuse, before any work is done, a report that could not be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page. End the name {path} in .html.")
    check_writable(path)
    for module in ("matplotlib", "plotly"):
        require_module(module, "The report", "plot")


def _facts(result: ConsensusResult, truth: LabelsLike | None) -> dict[str, str]:
    ensemble, labelled = result.ensemble, result.labels >= 0
    facts = {
        "Samples": f"{ensemble.n_samples:,}",
        "Partitions": f"{ensemble.n_partitions:,}",
        "Clusters": f"{result.n_clusters:,}",
        "ANMI": f"{result.anmi:.3f}",
        "Mean confidence": f"{result.confidence[labelled].mean():.3f}",
    }
    if not labelled.all():
        facts["Without any label"] = f"{np.count_nonzero(~labelled):,}"
    return facts | accuracy_facts(result.labels, result.ensemble, truth)


def _is_undivided(result: ConsensusResult) -> bool:
    if (network := result.ensemble.network) is None:
        return False
    return np.array_equal(result.labels[network.indices], at_rows(network, result.labels))


def _settings(result: ConsensusResult) -> str:
    parts = [
        f"Method: {result.method}.",
        result.partitioner and f"Partitioner: {result.partitioner}.",
        result.k_scores is not None and "The number of clusters was chosen from the data.",
        _is_undivided(result) and "No communities were found within the network's connected components.",
        result.coarsening and f"Coarsened from {result.coarsening}.",
    ]
    return " ".join(part for part in parts if isinstance(part, str))


def _figures(result: ConsensusResult, comparison: pd.DataFrame | None, with_matrix: bool) -> str:
    figures = [figure(partial(heat_map.coassociation, result), HALF, HALF)] if with_matrix else []
    graph = networks.bipartite if result.ensemble.network is None else networks.communities
    figures += [
        figure(partial(graph, result), HALF, HALF),
        figure(partial(level_tree.levels, result), WIDE, 4.2),
        figure(partial(scores.confidence, result), HALF, 4.2),
        figure(partial(scores.agreement, result), HALF, 4.2),
        figure(partial(flows.flow, result), WIDE, flows.flow_height(result)),
    ]
    if result.k_scores is not None:
        figures.append(figure(partial(choosing_k.k_scores, result), HALF, 3.8))
    if comparison is not None:
        n_rows, n_columns = tables.comparison(comparison).shape
        size = HALF if n_columns <= 6 else WIDE, max(3.8, 1.3 + 0.3 * n_rows)
        for value in comparison.columns.intersection(["anmi", "ari"]):
            figures.append(figure(partial(comparisons.comparison, comparison, value), *size))
    return "\n".join(figures)


def _sections(result: ConsensusResult) -> list[str]:
    meta = tables.meta_graph(result)
    shown = share_of(len(meta.nodes), result.ensemble.atoms.n_hyperedges, "distinct clusters")
    members = html_table(tables.agreement(result))
    return [
        section(("Meta-graph", _GRAPH_NOTE.format(shown), interactive_graph(meta)), is_wide=True),
        section(
            ("Consensus clusters", _CLUSTERS_NOTE, _clusters(result)),
            ("Levels", _LEVELS_NOTE, html_table(result.levels.reset_index())),
        ),
        section(("Partitions", "Agreement is the NMI with the consensus.", members)),
    ]


def _clusters(result: ConsensusResult) -> str:
    table = result.clusters.reset_index()
    colours = cluster_colours(table["cluster"].head(MAX_ROWS))
    return html_table(table, [f'<i style="background: {colour}"></i>' for colour in colours])
