"""Any scikit-learn clusterer as a consensus function."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..graphs import coassociation_features
from ..hierarchy.repair import filled
from ..hypergraph import Hypergraph
from ..support.seeds import draw_seed
from .base import Method, Solution

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator


@dataclass(frozen=True)
class OnFeatures(Method):
    """Run a scikit-learn clusterer on the `coassociation_features`.

    Samples that it calls noise join the nearest cluster.

    Parameters
    ----------
    clusterer : estimator with `fit_predict`
        A copy of it gets the call's number of clusters and seed, if it has such parameters.
    """

    name: ClassVar[str] = "on_features"
    clusterer: BaseEstimator

    def __post_init__(self) -> None:
        if not (hasattr(self.clusterer, "fit_predict") and hasattr(self.clusterer, "get_params")):
            raise TypeError(
                f"{self.clusterer!r} is no clusterer. Pass a scikit-learn estimator with fit_predict."
            )

    @property
    def needs_k(self) -> bool:
        """Whether the clusterer takes a number of clusters."""
        return self._k_parameter is not None

    @property
    def _k_parameter(self) -> str | None:
        settings = self.clusterer.get_params()
        return next((name for name in ("n_clusters", "n_components") if settings.get(name) is not None), None)

    def solve(self, ensemble: Hypergraph, n_clusters: int | None, rng: np.random.Generator) -> Solution:
        from sklearn.base import clone
        from sklearn.utils.validation import has_fit_parameter

        atoms, clusterer = ensemble.atoms, clone(self.clusterer)
        if self._k_parameter is not None:
            clusterer.set_params(**{self._k_parameter: n_clusters})
        elif n_clusters is not None:
            raise ValueError(
                f"{type(clusterer).__name__} decides the number of clusters itself. Leave out n_clusters."
            )
        if clusterer.get_params().get("random_state", 0) is None:
            clusterer.set_params(random_state=draw_seed(rng))

        labelled = atoms.of_sample >= 0
        mass = atoms.sample_mass[labelled]
        weights = {"sample_weight": mass} if np.ptp(mass) else {}
        if weights and not has_fit_parameter(clusterer, "sample_weight"):
            raise ValueError(
                f"{type(clusterer).__name__} takes no sample weights. Leave them out, or use another."
            )
        found = np.full(ensemble.n_samples, -1)
        found[labelled] = clusterer.fit_predict(coassociation_features(ensemble)[labelled], **weights)
        return Solution(filled(atoms, found[atoms.sample]))
