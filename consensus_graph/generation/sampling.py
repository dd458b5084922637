"""What one member sees of the features: some rows, some columns, and a projection of those."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from ..support.arrays import Ints
from ..support.blas import one_blas_thread
from ..support.checks import check_choice, check_count
from ..support.seeds import draw_seed
from .bases import reseeded
from .features import Features, dense

PROJECTIONS = ("random", "pca")
_MOST_COMPONENTS = 50
_ROWS_FOR_PCA = 20_000


class SupportsTransform(Protocol):
    """A transformer with scikit-learn's interface."""

    def transform(self, X: Any, /) -> Any: ...


type Projection = Literal["random", "pca"] | SupportsTransform | None


class FeatureMap(NamedTuple):
    """Take some columns, and apply a fitted projection to them. None leaves a step out."""

    columns: Ints | None = None
    projection: Any = None

    def __call__(self, features: Features) -> Features:
        features = features if self.columns is None else features[:, self.columns]
        if self.projection is None:
            return features
        with one_blas_thread():
            projected = self.projection.transform(features)
        return projected if hasattr(projected, "tocsr") else np.asarray(projected, dtype=float)


@dataclass(frozen=True)
class Sampling:
    """The sources of diversity that lie in the data. The options are those of `generate_ensemble`."""

    features: float | None = None
    projection: Projection = None
    n_dimensions: int | None = None
    subsample: float | None = None
    bootstrap: bool = False

    def check(self, n_samples: int, n_features: int) -> None:
        """Refuse options that do not suit features of this shape."""
        self.n_rows(n_samples)
        n_features = self.n_columns(n_features)
        if isinstance(self.projection, str):
            check_choice("projection", self.projection, PROJECTIONS)
        elif self.projection is not None and not hasattr(self.projection, "transform"):
            raise TypeError(f"projection must be 'random', 'pca' or a transformer, not {self.projection!r}.")
        if self.n_dimensions is not None:
            check_count("n_dimensions", self.n_dimensions)
            if not isinstance(self.projection, str):
                raise ValueError("n_dimensions needs projection='random' or 'pca'. Add one, or leave it out.")
            if self.n_dimensions > n_features:
                raise ValueError(f"n_dimensions={self.n_dimensions} is more than the {n_features} features.")

    @property
    def changes_columns(self) -> bool:
        return self.features is not None or self.projection is not None

    def n_rows(self, n_samples: int) -> int:
        return _count("subsample", self.subsample, n_samples)

    def n_columns(self, n_features: int) -> int:
        return _count("features", self.features, n_features)

    def draw_rows(self, n_samples: int, rng: np.random.Generator) -> Ints | None:
        """The rows that a member is fitted to, or None for all."""
        size = self.n_rows(n_samples)
        if size == n_samples and not self.bootstrap:
            return None
        return np.sort(rng.choice(n_samples, size, replace=self.bootstrap, shuffle=False))

    def draw_map(self, features: Features, rng: np.random.Generator) -> FeatureMap:
        columns, n_features = None, features.shape[1]
        if self.features is not None:
            columns = np.sort(rng.choice(n_features, self.n_columns(n_features), replace=False))
        if self.projection is None:
            return FeatureMap(columns)
        drawn = FeatureMap(columns)(features)
        return FeatureMap(columns, fit_projection(drawn, self.projection, self.n_dimensions, rng))


def fit_projection(features: Features, kind: Any, n_dimensions: int | None, rng: np.random.Generator) -> Any:
    """A fitted transformer. By default it keeps half the dimensions, from 2 to 50."""
    from sklearn.decomposition import PCA
    from sklearn.random_projection import GaussianRandomProjection

    n_rows, n_features = features.shape
    n_dimensions = n_dimensions or min(max(n_features // 2, 2), n_features, _MOST_COMPONENTS)
    if not isinstance(kind, str):
        return reseeded(kind, rng).fit(features.copy())
    if kind == "random":
        return GaussianRandomProjection(n_dimensions, random_state=draw_seed(rng)).fit(features)
    if n_rows > _ROWS_FOR_PCA:
        features = features[rng.choice(n_rows, _ROWS_FOR_PCA, replace=False)]
    if n_dimensions >= min(features.shape):
        features, n_dimensions = dense(features), min(features.shape)
    with one_blas_thread(), np.errstate(invalid="ignore", divide="ignore"):  # Features may be constant.
        return PCA(n_dimensions, random_state=draw_seed(rng)).fit(features)


def _count(name: str, amount: Any, total: int) -> int:
    """A float is a share, which is rounded down, and an integer is a count."""
    if amount is None:
        return total
    most = total if isinstance(amount, Integral) else 1
    if isinstance(amount, bool) or not isinstance(amount, Real) or not 0 < float(amount) <= most:
        raise ValueError(f"{name} must be a share from 0 to 1, or a count up to {total:,}, not {amount!r}.")
    return int(amount) if isinstance(amount, Integral) else max(1, math.floor(float(amount) * total + 1e-9))
