"""The report: one HTML file that works offline."""

import base64
import html
import io
import warnings
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np
import pandas as pd

from .. import metrics
from ..graphs.agreement import at_rows
from ..graphs.networks import is_graph
from ..io.export.colours import cluster_colours
from ..methods import ConsensusResult
from ..studies.accuracy import truth_codes
from ..support.checks import require_module
from ..support.files import FilePath, atomic_write, check_writable
from . import (
    choosing_k,
    comparisons,
    crossing,
    embeddings,
    flows,
    heat_map,
    level_tree,
    networks,
    scores,
    tables,
)
from .canvas import printable, share_of
from .interactive import interactive_graph
from .tables.results import check_result
from .tables.samples import has_classes

_MAX_ROWS = 100
_HALF, _WIDE = 5.6, 11.2


def report(
    result: ConsensusResult,
    path: FilePath,
    *,
    truth: Any = None,
    annotations: Any = None,
    embedding: Any = None,
    comparison: pd.DataFrame | None = None,
    title: str = "Consensus report",
) -> None:
    """Write a page with the summary, the figures and an interactive meta-graph. It loads nothing.

    Parameters
    ----------
    result : ConsensusResult, or a network
        Of a network, the default communities are found first.
    path : path ending in ``.html``
    truth : labels, optional
        Known classes, to score the consensus against. They are also shown as an annotation.
    annotations : DataFrame, dict of columns, or one column, optional
        Shown as tracks on the consensus matrix. Each column of classes also gets a `crosstab`.
    embedding : array or DataFrame of shape (n_samples, 2 or more), optional
        Coordinates on which to draw the labels and the confidence.
    comparison : DataFrame, optional
        The table of `compare`, to show as well.
    title : str
    """
    check_report(path)
    if is_graph(result):
        from ..estimators import ConsensusClustering

        result = ConsensusClustering(random_state=0).fit(result).result_
    check_result(result)
    facts, meta = _facts(result, truth), tables.meta_graph(result)
    tracks = _tracks(result, truth, annotations)
    figures = [*_on_embedding(result, embedding), *_annotated(result, tracks)]
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8")).substitute(
        title=_text(title),
        settings=_text(_settings(result)),
        facts="".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in facts.items()),
        figures="\n".join([*figures, _figures(result, comparison, with_matrix=tracks.empty)]),
        graph_note=share_of(len(meta.nodes), result.ensemble.atoms.n_clusters, "distinct clusters"),
        graph=interactive_graph(meta),
        clusters=_clusters(result),
        levels=_table(result.levels.reset_index()),
        members=_table(tables.agreement(result)),
    )
    with atomic_write(path) as stream:
        stream.write(page.encode())


def check_report(path: FilePath) -> None:
    """Refuse, before any work is done, a report that could not be written."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page. End the name {path} in .html.")
    check_writable(path)
    for module in ("matplotlib", "plotly"):
        require_module(module, "The report", "plot")


def _facts(result: ConsensusResult, truth: Any) -> dict[str, str]:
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
    if truth is not None:
        classes = truth_codes(truth, ensemble)
        facts["ARI with the truth"] = f"{metrics.adjusted_rand(result.labels, classes, missing=-1):.3f}"
        facts["NMI with the truth"] = f"{metrics.nmi(result.labels, classes, missing=-1):.3f}"
    return facts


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


def _tracks(result: ConsensusResult, truth: Any, annotations: Any) -> pd.DataFrame:
    tracks = heat_map.track_table(result, annotations)
    if truth is None:
        return tracks
    name = getattr(truth, "name", None) or "Truth"
    column = tables.annotations(result, {name: truth})[name].where(truth_codes(truth, result.ensemble) >= 0)
    classes = pd.Categorical(column.convert_dtypes()).remove_unused_categories()
    if name not in tracks and tracks.shape[1] < heat_map.MAX_TRACKS:
        tracks.insert(0, name, classes)
    return tracks


def _on_embedding(result: ConsensusResult, embedding: Any) -> list[str]:
    colours = () if embedding is None else ("label", "confidence")
    return [_figure(partial(embeddings.embedding, result, embedding, each), _HALF, 4.8) for each in colours]


def _annotated(result: ConsensusResult, tracks: pd.DataFrame) -> list[str]:
    if tracks.empty:
        return []
    matrix, height = partial(heat_map.coassociation, result, annotations=tracks), 6.6 + 0.2 * tracks.shape[1]
    figures = [_figure(lambda ax: heat_map.widen_for_legend(matrix(ax=ax)), 10, height)]
    for _, column in tracks.items():
        if has_classes(column) and column[result.labels >= 0].count():
            n_rows = min(column.nunique(), crossing.MAX_CLASSES)
            size = _HALF if result.n_clusters <= 10 else _WIDE, max(2.8, 1.4 + 0.24 * n_rows)
            figures.append(_figure(partial(crossing.crosstab, result, column), *size))
    return figures


def _figures(result: ConsensusResult, comparison: pd.DataFrame | None, with_matrix: bool = True) -> str:
    flow_height = float(np.clip(0.16 * result.n_clusters, 4.5, 8))
    figures = [_figure(partial(heat_map.coassociation, result), _HALF, _HALF)] if with_matrix else []
    graph = networks.bipartite if result.ensemble.network is None else networks.communities
    figures += [
        _figure(partial(graph, result), _HALF, _HALF),
        _figure(partial(level_tree.levels, result), _WIDE, 4.2),
        _figure(partial(scores.confidence, result), _HALF, 4.2),
        _figure(partial(scores.agreement, result), _HALF, 4.2),
        _figure(partial(flows.flow, result), _WIDE, flow_height),
    ]
    if result.k_scores is not None:
        figures.append(_figure(partial(choosing_k.k_scores, result), _HALF, 3.8))
    if comparison is not None:
        n_rows, n_columns = tables.comparison(comparison).shape
        size = _HALF if n_columns <= 6 else _WIDE, max(3.8, 1.3 + 0.3 * n_rows)
        for value in comparison.columns.intersection(["anmi", "ari"]):
            figures.append(_figure(partial(comparisons.comparison, comparison, value), *size))
    return "\n".join(figures)


def _figure(draw: Callable[..., Any], width: float, height: float) -> str:
    """An image of its own, in which nothing can run. Its text is set by the browser, in any script."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure, svg = Figure((width, height), layout="constrained"), io.BytesIO()
    settings: Any = {"svg.fonttype": "none", "svg.hashsalt": "report"}
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        title = draw(ax=figure.subplots()).get_title("left").replace(r"\$", "$")
        figure.savefig(svg, format="svg", dpi=160, metadata={"Date": None, "Creator": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return f'<img class="{"wide" if width > _HALF else "half"}" alt="{_text(title)}" src="{source}">'


def _clusters(result: ConsensusResult) -> str:
    table = result.clusters.reset_index()
    colours = cluster_colours(table["cluster"].head(_MAX_ROWS))
    return _table(table, [f'<i style="background: {colour}"></i>' for colour in colours])


def _table(table: pd.DataFrame, marks: list[str] | None = None) -> str:
    """The first column holds names, each after its mark, and the rest numbers."""
    shown = table.head(_MAX_ROWS)
    head = "".join(f"<th>{_heading(name)}</th>" for name in shown.columns)
    rows = [
        f"<tr><td>{mark}{_text(name)}</td>{''.join(f'<td>{_number(value)}</td>' for value in values)}</tr>"
        for mark, (name, *values) in zip(
            marks or [""] * len(shown), shown.itertuples(index=False), strict=True
        )
    ]
    rest = f"<p>The first {len(shown)} of {len(table):,}.</p>" if len(table) > len(shown) else ""
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead>{"".join(rows)}</table></div>{rest}'


def _heading(column: str) -> str:
    return "ANMI" if column == "anmi" else column.removeprefix("n_").capitalize()


def _number(value: float) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return "" if np.isnan(value) else f"{value:.3f}" if value == 0 or 1e-3 <= value < 1e3 else f"{value:.3g}"


def _text(value: Any) -> str:
    return html.escape(printable(value))
