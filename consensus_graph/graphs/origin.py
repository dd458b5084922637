"""What the vertices of a graph stand for, and how their labels become those of the samples."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph, indicator
from ..support.arrays import Floats, Ints, totals

if TYPE_CHECKING:
    from .base import WeightedGraph


@dataclass(frozen=True, eq=False)
class Origin:
    """The vertices are the ensemble's `rows`, followed by its hyperedges if `has_clusters`.

    A graph has two forms. Users see samples and all hyperedges (`are_hyperedges`). Partitioners
    cut the *merged* graph, of atoms and of the hyperedges of distinct partitions.
    ``build(ensemble, atoms=False)`` makes the first, and ``build(ensemble, atoms=True)`` the second.
    """

    ensemble: Hypergraph
    rows: Literal["samples", "atoms"] | None
    has_clusters: bool
    build: Callable[..., WeightedGraph]
    are_hyperedges: bool = False

    @property
    def description(self) -> str:
        return " and ".join(filter(None, [self.rows, "clusters" if self.has_clusters else None]))

    @property
    def is_merged(self) -> bool:
        return self.rows != "samples" and not self.are_hyperedges

    def merged(self) -> Origin:
        """The origin of the merged graph."""
        return replace(self, rows="atoms" if self.rows else None, are_hyperedges=False)

    @property
    def samples(self) -> Ints:
        """The sample behind each leading vertex: for an atom, its first."""
        if self.rows == "atoms":
            return self.ensemble.atoms.sample
        return np.arange(self.ensemble.n_samples if self.rows else 0)

    @property
    def hyperedges(self) -> Ints:
        """The hyperedge behind each of the other vertices: for a merged one, its first."""
        if self.has_clusters and not self.are_hyperedges:
            return self.ensemble.numbering.first
        return np.arange(self.ensemble.n_hyperedges if self.has_clusters else 0)

    def atom_vertices(self) -> Ints:
        """For each vertex, its vertex in the merged graph, or -1."""
        atoms = self.ensemble.atoms
        rows, clusters = atoms.of_sample[self.samples], self.ensemble.numbering.merged[self.hyperedges]
        return np.append(rows, np.where(clusters >= 0, clusters + atoms.n_atoms * bool(self.rows), -1))

    def mass(self) -> Floats:
        """The weight that the ensemble gives each vertex."""
        atoms = self.ensemble.atoms
        rows = atoms.mass if self.rows == "atoms" else atoms.sample_mass[self.samples]
        if not self.has_clusters:
            return rows
        return np.append(
            rows, self.ensemble.numbering.weight if self.are_hyperedges else atoms.hyperedge_weight
        )

    def atom_labels(self, merged_labels: Ints) -> Ints:
        """The atoms' labels, given those of the merged graph's vertices.

        Where those are all hyperedges, an atom joins the group in which the largest share holds it.
        """
        atoms = self.ensemble.atoms
        if self.rows:
            return merged_labels[: atoms.n_atoms]
        share = atoms.hyperedge_weight / totals(merged_labels, atoms.hyperedge_weight)[merged_labels]
        return atoms.incidence.best(indicator(merged_labels, share))[0]

    def vertices(self) -> pd.DataFrame:
        """The table behind `WeightedGraph.vertices`. An atom is named after its first sample."""
        frames = [self._rows()] if self.rows else []
        return pd.concat([*frames, self._clusters()], ignore_index=True) if self.has_clusters else frames[0]

    def _rows(self) -> pd.DataFrame:
        kind, size = ("atom", self.ensemble.atoms.count) if self.rows == "atoms" else ("sample", 1)
        names = self.ensemble.sample_names.to_flat_index()[self.samples]
        return pd.DataFrame({"name": names, "kind": kind, "size": size, "partition": None})

    def _clusters(self) -> pd.DataFrame:
        ensemble = self.ensemble
        titles = ensemble.partition_names.tolist()
        groups = np.arange(len(titles)) if self.are_hyperedges else ensemble.atoms.of_partition
        names, sources = [], []
        for group in range(groups.max() + 1):
            first, *twins = np.flatnonzero(groups == group)
            source = " = ".join(str(titles[at]) for at in (first, *twins)) if twins else titles[first]
            names += [f"{titles[first]}:{label}" for label in ensemble.cluster_names[first]]
            sources += [source] * len(ensemble.cluster_names[first])
        size = ensemble.hyperedge_sizes[self.hyperedges]
        return pd.DataFrame(
            {"name": names, "kind": "cluster", "size": size, "partition": pd.Series(sources, dtype=object)}
        )
