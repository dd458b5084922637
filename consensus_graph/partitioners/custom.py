"""Adapt a user's partitioner."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..graphs import IncidenceGraph, WeightedGraph
from ..graphs.factored import strongest_group
from ..hypergraph import indicator
from ..hypergraph.coercion import as_names, in_order
from ..support.arrays import Ints
from ..support.seeds import call_seeded
from .base import EdgeBackend


def name_of(function: Any) -> str:
    """What to call a user's function or object in results."""
    return str(getattr(function, "name", None) or getattr(function, "__name__", type(function).__name__))


def checked_labels(labels: Any, names: pd.Index, source: str) -> Ints:
    """A user's labels as numbers from 0. Any values will do, and each NaN is a group of its own."""
    codes = pd.factorize(in_order(labels, names, f"The labels from {source}"))[0]
    return np.where(codes >= 0, codes, codes.max() + np.cumsum(codes < 0))


@dataclass(frozen=True)
class Custom(EdgeBackend):
    """Gives a function, or an object with `partition`, the edge budget of the built-in backends."""

    partitioner: Any

    @property
    def name(self) -> str:  # type: ignore[override]
        return name_of(self.partitioner)

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        shown = graph
        if not getattr(self.partitioner, "takes_vertex_weights", False):
            samples = graph.at_samples()
            shown = samples if not isinstance(samples, IncidenceGraph) or self._fits(samples) else graph
        function = getattr(self.partitioner, "partition", self.partitioner)
        answer = call_seeded(function, shown, n_clusters, rng=rng)
        labels = checked_labels(answer, as_names(shown.vertices["name"]), f"the partitioner {self.name!r}")
        if shown is graph or graph.origin is None:
            return labels
        # Identical samples stay together, where most of them were put.
        return strongest_group(indicator(labels) @ indicator(graph.origin.atom_vertices()).T)
