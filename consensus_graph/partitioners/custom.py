"""Adapt a user's partitioner."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..graphs import WeightedGraph
from ..graphs.attachment import without_weightless_hyperedges
from ..hypergraph.coercion import as_names, in_order
from ..support.advice import message_of
from ..support.arrays import Ints
from ..support.memory import TooLargeError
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
class CustomBackend(EdgeBackend):
    """Shows a function, or an object with `partition`, the graph of samples unless it asks for less."""

    partitioner: Any
    max_edges: float = field(default=math.inf, kw_only=True, repr=False)

    @classmethod
    def of(cls, partitioner: Any) -> CustomBackend:
        """The backend with the edge budget that the partitioner's attributes ask for."""
        return cls(partitioner, max_edges=getattr(partitioner, "max_edges", _budget(partitioner)))

    @property
    def name(self) -> str:  # type: ignore[override]
        return name_of(self.partitioner)

    @property
    def has_own_budget(self) -> bool:
        return self.max_edges != _budget(self.partitioner)

    def _split(self, graph: WeightedGraph, n_clusters: int, rng: np.random.Generator) -> Ints:
        shown = graph
        if not _takes_atoms(self.partitioner) and self.fits(samples := graph.at_samples()):
            shown = without_weightless_hyperedges(samples)
        function = getattr(self.partitioner, "partition", self.partitioner)
        try:
            answer = call_seeded(function, shown, n_clusters, rng=rng)
        except TooLargeError as error:
            raise TooLargeError(
                f"The graph is too large for the partitioner {self.name!r}. "
                + message_of(error)
                + " If it can read "
                "vertex_weight and summed edge weights, give it the attribute max_edges = 3_000_000, and "
                "it gets a smaller graph."
            ) from error
        labels = checked_labels(answer, as_names(shown.vertices["name"]), f"the partitioner {self.name!r}")
        return labels if shown is graph else shown.merged_labels(labels)


def _takes_atoms(partitioner: Any) -> bool:
    return bool(getattr(partitioner, "takes_vertex_weights", False))


def _budget(partitioner: Any) -> float:
    """Merged vertices would mislead a partitioner that ignores their weights."""
    return EdgeBackend.max_edges if _takes_atoms(partitioner) else math.inf
