"""The fitted bases of an ensemble, which together label new samples."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph
from ..support.arrays import Ints
from ..support.parallel import parallel_map
from .features import Features
from .members import FittedBase
from .neighbours import Neighbours
from .sampling import FeatureMap


@dataclass(frozen=True, eq=False)
class FittedEnsemble:
    """One fitted base per member. `training` holds the features, after the `shared` map, if one needs them.

    `neighbours` are those that the Leiden members share, if any.
    """

    bases: list[FittedBase]
    shared: FeatureMap
    training: Any
    neighbours: Neighbours | None = None

    @property
    def labels(self) -> Ints:
        return np.column_stack([base.labels for base in self.bases])

    def to_hypergraph(self, names: pd.Index | None = None) -> Hypergraph:
        return Hypergraph.from_labels(
            self.labels,
            missing=-1,
            sample_names=names,
            partition_names=[base.name for base in self.bases],
            provenance=[base.provenance for base in self.bases],
        )

    def predict(self, features: Features, n_jobs: int | None = None) -> Ints:
        """The (n_new, n_partitions) labels that the members give to new samples."""
        shared = self._seen(features), self.training
        columns = parallel_map(FittedBase.predict, self.bases, *shared, n_jobs=n_jobs, prefer_threads=True)
        return np.column_stack(columns)

    def memberships(self, features: Features) -> Iterator[Any]:
        """Each member's (n_new, n_clusters) matrix of memberships, which is sparse if the member is hard."""
        seen = self._seen(features)
        return (base.memberships(seen, self.training) for base in self.bases)

    def _seen(self, features: Features) -> Any:
        features = self.shared(features)
        return features if self.neighbours is None else self.neighbours.locate(features)
