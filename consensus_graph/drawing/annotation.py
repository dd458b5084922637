"""Carry a consensus from the samples to the vertices of any graph of them."""

from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ..graphs import WeightedGraph
from ..hypergraph import Hypergraph, strongest_group
from ..support.arrays import Floats, Ints, ratio
from ..support.lazy import refuse_lazy, refuse_lazy_result


@runtime_checkable
class ResultLike(Protocol):
    """What exports need of a `ConsensusResult`."""

    @property
    def ensemble(self) -> Hypergraph: ...

    @property
    def labels(self) -> Ints: ...

    @property
    def confidence(self) -> Floats: ...


def consensus_columns(graph: WeightedGraph, result: ResultLike | ArrayLike) -> dict[str, np.ndarray]:
    """The `consensus` of each vertex and, where it is known, the `confidence`."""
    origin = graph.origin
    n_samples = graph.n_vertices if origin is None else origin.ensemble.n_samples
    if not isinstance(result, ResultLike):
        labels = _plain_labels(result, graph.n_vertices, n_samples)
        if len(labels) == graph.n_vertices:
            return {"consensus": labels}
        confidence = np.full(n_samples, np.nan)
    elif origin is not None:
        labels, confidence = by_sample(result, origin.ensemble)
    elif len(result.labels) == n_samples:
        labels, confidence = result.labels, result.confidence
    else:
        raise ValueError(
            f"The result has {len(result.labels):,} samples and the graph {n_samples:,} vertices. "
            "Pass one label per vertex."
        )
    if origin is None:
        return {"consensus": labels, "confidence": confidence}

    parts = [(labels[origin.samples], confidence[origin.samples])]
    if origin.has_clusters:
        parts.append(homes(origin.ensemble.overlap(labels)[:, origin.hyperedges]))
    return dict(zip(("consensus", "confidence"), map(np.concatenate, zip(*parts, strict=True)), strict=True))


def by_sample(result: ResultLike, ensemble: Hypergraph) -> tuple[Ints, Floats]:
    """The result's labels and confidence, once it is known to be about the ensemble's samples."""
    refuse_lazy_result(result)
    if not isinstance(result, ResultLike):
        raise TypeError(f"result must be what consensus returns, not {type(result).__name__}.")
    if not result.ensemble.sample_names.equals(ensemble.sample_names):
        raise ValueError(
            "The result is of other samples, or of the same in another order. "
            "Export result.graph, or build from result.ensemble."
        )
    return result.labels, result.confidence


def homes(overlap: sparse.csr_array) -> tuple[Ints, Floats]:
    """For each column of a table by consensus cluster, the row with most of it and that share."""
    total = overlap.sum(axis=0)
    share = ratio(overlap.max(axis=0).toarray().ravel(), total)
    return np.where(total > 0, strongest_group(overlap), -1), share.round(12)


def _plain_labels(labels: ArrayLike, n_vertices: int, n_samples: int) -> Ints:
    refuse_lazy(labels)
    refuse_lazy_result(labels)
    values = np.asarray(labels)
    is_whole = values.dtype.kind in "iu"
    is_by_sample = is_whole and values.shape == (n_samples,) and 0 <= values.max() < n_samples
    if not (is_by_sample or (is_whole and values.shape == (n_vertices,))):
        raise ValueError(
            f"result must be what consensus returns, or {n_vertices:,} whole numbers, one per vertex."
        )
    return values
