"""What the vertices of a graph stand for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph
from ..support.arrays import Ints

if TYPE_CHECKING:
    from .base import WeightedGraph


@dataclass(frozen=True, eq=False)
class Origin:
    """The vertices are the ensemble's `rows`, followed by its clusters if `has_clusters`.

    `build` is the transformation that made the graph, which can make it again at the other level.
    """

    ensemble: Hypergraph
    rows: Literal["samples", "atoms"] | None
    has_clusters: bool
    build: Callable[..., WeightedGraph]

    @property
    def kinds(self) -> str:
        return " and ".join(filter(None, [self.rows, "clusters" if self.has_clusters else None]))

    def atom_vertices(self) -> Ints:
        """For each vertex of the graph on samples, its vertex in the graph on atoms, or -1."""
        atoms = self.ensemble.atoms
        return np.append(atoms.of_sample, atoms.n_atoms + np.arange(atoms.n_clusters * self.has_clusters))

    def vertices(self) -> pd.DataFrame:
        """The table behind `WeightedGraph.vertices`. An atom is named after its first sample."""
        ensemble, atoms = self.ensemble, self.ensemble.atoms
        parts = []
        if self.rows == "samples":
            parts.append({"name": ensemble.sample_names.to_flat_index(), "kind": "sample", "size": 1})
        if self.rows == "atoms":
            names = ensemble.sample_names.to_flat_index()[atoms.sample]
            parts.append({"name": names, "kind": "atom", "size": atoms.count})
        frames = [pd.DataFrame({**part, "partition": None}) for part in parts]
        return pd.concat([*frames, self._clusters()], ignore_index=True) if self.has_clusters else frames[0]

    def _clusters(self) -> pd.DataFrame:
        ensemble, atoms = self.ensemble, self.ensemble.atoms
        names, sources = [], []
        for member in range(atoms.n_members):
            identical = np.flatnonzero(atoms.of_partition == member)
            titles, labels = (
                ensemble.partition_names[identical].tolist(),
                ensemble.cluster_names[identical[0]],
            )
            names += [f"{titles[0]}:{label}" for label in labels]
            sources += [titles[0] if len(titles) == 1 else " = ".join(map(str, titles))] * len(labels)
        size = atoms.cluster_count.astype(np.int64)
        return pd.DataFrame(
            {"name": names, "kind": "cluster", "size": size, "partition": pd.Series(sources, dtype=object)}
        )
