"""The report of `select_k`: the verdict, the figures for choosing k, and the matrix at each k."""

from functools import partial

import pandas as pd

from .. import metrics
from ..hypergraph import LabelsLike
from ..studies.comparison.accuracy import truth_codes
from ..studies.selection.monti import ResamplingConsensus
from ..studies.selection.select_k import KSelection
from ..support.files import FilePath
from . import choosing_k, heat_map, resampled, tables
from .markup import HALF, WIDE, figure, html_table, section, write_page
from .page_annotations import accuracy_facts, annotated, on_embedding, tracks_of
from .tables.arguments import AnnotationsLike, CoordinatesLike, as_result

_MAX_MATRICES = 12
_CANDIDATES_NOTE = (
    "PAC is the share of ambiguous pairs. The leak is the largest share of its companions that a cluster "
    "finds outside itself, in the resamples at this k and above. The best separation decides."
)


def write_selection(
    selection: KSelection,
    path: FilePath,
    title: str,
    truth: LabelsLike | None,
    annotations: AnnotationsLike | None,
    embedding: CoordinatesLike | None,
) -> None:
    """Without clusters, the samples are shown at the k that separates them best."""
    shown = selection[selection.best_k if selection.best_k > 1 else selection.table["separation"].idxmax()]
    result, ensemble = as_result(shown), shown.ensemble
    facts = {"Samples": f"{ensemble.n_samples:,}", "Resamples": f"{ensemble.n_partitions:,}"}
    facts["Clusters"] = str(selection.best_k)
    if "p_value" in selection.table:
        facts["p-value"] = f"{selection.p_value:.2g}"
    facts |= accuracy_facts(selection.best_labels.to_numpy(), ensemble, truth)
    tracks = tracks_of(result, truth, annotations)
    curves = choosing_k.pac, choosing_k.cdf, choosing_k.delta_area, choosing_k.tracking
    nearest = sorted(selection.by_k, key=lambda k: abs(k - shown.n_clusters))[:_MAX_MATRICES]
    parts = [
        section(("Candidates", _CANDIDATES_NOTE, html_table(_candidates(selection, truth))), is_wide=True),
        *(figure(partial(draw, selection), HALF, 3.8) for draw in curves),
        figure(partial(resampled.cluster_consensus, selection), WIDE, 3.4),
        figure(partial(resampled.item_consensus, shown), WIDE, 3.8),
        *annotated(result, tracks),
        *on_embedding(result, embedding),
        *(_matrix(selection[k]) for k in sorted(nearest)),
        section(("Clusters", f"At k = {shown.n_clusters}.", html_table(_clusters(selection, shown)))),
    ]
    write_page(path, title, f"{selection.verdict} {_settings(selection, shown)}", facts, parts)


def _settings(selection: KSelection, shown: ResamplingConsensus) -> str:
    records = [partition.provenance for partition in shown.ensemble.partitions]
    names = {
        "algorithm": "Base",
        "metric": "Distance",
        "linkage": "Linkage",
        "n_rows": "Samples in a resample",
    }
    values = {
        name: dict.fromkeys(str(each[key]) for each in records if key in each) for key, name in names.items()
    }
    parts = [f"{name}: {', '.join(found)}." for name, found in values.items() if found]
    if selection.best_k == 1:
        parts.append(f"The samples are shown at k = {shown.n_clusters}, which separates them best.")
    return " ".join(parts)


def _candidates(selection: KSelection, truth: LabelsLike | None) -> pd.DataFrame:
    table = selection.table.filter(
        ["pac", "null_pac", "area", "delta_area", "leak", "separation", "modularity"]
    )
    if truth is not None:
        classes = truth_codes(truth, selection[table.index[0]].ensemble)
        table["ari"] = [metrics.adjusted_rand(selection[k].labels, classes, missing=-1) for k in table.index]
    return table.rename(index=lambda k: f"{k} (chosen)" if k == selection.best_k else str(k)).reset_index()


def _clusters(selection: KSelection, shown: ResamplingConsensus) -> pd.DataFrame:
    table = tables.cluster_consensus(selection)
    return table[table["k"] == shown.n_clusters].drop(columns="k")


def _matrix(at_k: ResamplingConsensus) -> str:
    return figure(partial(heat_map.coassociation, at_k), HALF, HALF)
