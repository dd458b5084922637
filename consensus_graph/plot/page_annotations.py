"""What a report shows of the samples' known classes, annotations and coordinates."""

from functools import partial

import pandas as pd

from .. import metrics
from ..hypergraph import Hypergraph, LabelsLike
from ..hypergraph.coercion import in_order
from ..methods import ConsensusResult
from ..studies.comparison.accuracy import truth_codes
from ..support.arrays import Ints
from . import crossing, embeddings, heat_map, tables
from .markup import HALF, WIDE, figure
from .tables.arguments import AnnotationsLike, CoordinatesLike
from .tables.classes import has_classes


def accuracy_facts(labels: Ints, ensemble: Hypergraph, truth: LabelsLike | None) -> dict[str, str]:
    """How well the labels match the truth, if there is one."""
    if truth is None:
        return {}
    classes = truth_codes(truth, ensemble)
    return {
        "ARI with the truth": f"{metrics.adjusted_rand(labels, classes, missing=-1):.3f}",
        "NMI with the truth": f"{metrics.nmi(labels, classes, missing=-1):.3f}",
    }


def tracks_of(
    result: ConsensusResult, truth: LabelsLike | None, annotations: AnnotationsLike | None
) -> pd.DataFrame:
    """The annotations, after the truth if there is room for it."""
    tracks = heat_map.track_table(result, annotations)
    if truth is None:
        return tracks
    name = getattr(truth, "name", None) or "Truth"
    is_known, names = truth_codes(truth, result.ensemble) >= 0, result.ensemble.sample_names
    if isinstance(truth, pd.Series) and not truth.index.equals(names):
        # A truth is always matched by name, even where an annotation would be in doubt.
        dtype = truth.dtype if isinstance(truth.dtype, pd.CategoricalDtype) else None
        truth = pd.Series(in_order(truth, names, "The labels"), names, dtype).infer_objects()
    column = tables.annotations(result, {name: truth})[name].where(is_known)
    classes = pd.Categorical(column.convert_dtypes()).remove_unused_categories()
    if name not in tracks and tracks.shape[1] < heat_map.MAX_TRACKS:
        tracks.insert(0, name, classes)
    return tracks


def on_embedding(result: ConsensusResult, embedding: CoordinatesLike | None) -> list[str]:
    """The labels and the confidence on the coordinates, if there are any."""
    colours = () if embedding is None else ("label", "confidence")
    return [figure(partial(embeddings.embedding, result, embedding, each), HALF, 4.8) for each in colours]


def annotated(result: ConsensusResult, tracks: pd.DataFrame) -> list[str]:
    """The matrix with its tracks, and a table for each that holds classes."""
    if tracks.empty:
        return []
    matrix, height = partial(heat_map.coassociation, result, annotations=tracks), 6.6 + 0.2 * tracks.shape[1]
    figures = [figure(lambda ax: heat_map.widen_for_legend(matrix(ax=ax)), 10, height)]
    for _, column in tracks.items():
        if has_classes(column) and column[result.labels >= 0].count():
            n_rows = min(column.nunique(), crossing.MAX_CLASSES)
            size = HALF if result.n_clusters <= 10 else WIDE, max(2.8, 1.4 + 0.24 * n_rows)
            figures.append(figure(partial(crossing.crosstab, result, column), *size))
    return figures
