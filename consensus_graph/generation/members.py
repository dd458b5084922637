"""Fit a base to make one member of an ensemble, and let it label new samples."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from ..hypergraph import indicator
from ..support.advice import either, message_of
from ..support.arrays import Floats, Ints
from .bases import Base
from .features import Features
from .leiden import FittedLeiden
from .neighbours import as_features
from .pairs import Pairs, predictor
from .sampling import FeatureMap, Sampling


class MemberError(ValueError):
    """A member of an ensemble could not be made. The message names it."""


@dataclass(frozen=True)
class Recipe:
    """All that decides a member, so that it comes out the same on any worker."""

    name: str
    base: Base
    settings: Mapping[str, Any]
    sampling: Sampling
    seed: int
    pairs: Pairs | None = None


@dataclass(frozen=True, eq=False)
class FittedBase:
    """The member that a base made, as `labels` with -1 for none, and what it needs to label new samples."""

    name: str
    labels: Ints
    provenance: dict[str, Any]
    feature_map: FeatureMap = FeatureMap()  # noqa: RUF009
    model: Any = None
    rows: Ints | None = None

    @property
    def is_soft(self) -> bool:
        return hasattr(self.model, "predict_proba")

    def predict(self, features: Any, training: Features) -> Ints:
        """The model's labels or, for an algorithm that cannot predict, those of the nearest fitted rows."""
        features = features if isinstance(self.model, FittedLeiden) else as_features(features)
        if self.model is not None:
            return self.model.predict(self.feature_map(features))
        from sklearn.neighbors import NearestNeighbors

        rows = slice(None) if self.rows is None else self.rows
        index = NearestNeighbors(n_neighbors=1).fit(self.feature_map(training[rows]))
        return self.labels[rows][index.kneighbors(self.feature_map(features), return_distance=False)[:, 0]]

    def memberships(self, features: Features, training: Features) -> Floats | sparse.sparray:
        """Degrees of membership, which are 0 and 1 for a hard algorithm."""
        if self.is_soft:
            return self.model.predict_proba(self.feature_map(as_features(features)))
        labels, n_clusters = self.predict(features, training), int(self.labels.max()) + 1
        return indicator(np.where(labels < n_clusters, labels, -1), n_groups=n_clusters).T


def make_member(
    recipe: Recipe, data: Any, predicts_unsampled: bool, keeps_model: bool, skips_errors: bool
) -> FittedBase | MemberError:
    """Fit a member to features or to a graph. A failure is returned if it is to be skipped."""
    try:
        fitted = _fit(recipe, data, predicts_unsampled)
    except Exception as error:
        return failure(skips_errors, recipe, f"{type(error).__name__}: " + message_of(error), error)
    return fitted if keeps_model else FittedBase(fitted.name, fitted.labels, fitted.provenance)


def failure(skips_errors: bool, recipe: Recipe, cause: object, error: Exception | None = None) -> MemberError:
    """The error that names a member. It is raised unless it is to be skipped."""
    settings = ", ".join(f"{name}={value!r}" for name, value in recipe.settings.items())
    message = f"Member {recipe.name!r}{f' ({settings})' if settings else ''} failed with "
    message += (cause if isinstance(cause, str) else str(cause)) + ("" if str(cause).endswith(".") else ".")
    if skips_errors:
        return MemberError(message)
    raise MemberError(message + either(" Pass on_error='skip' to go on without such members.", "")) from error


def _fit(recipe: Recipe, data: Any, predicts_unsampled: bool) -> FittedBase:
    rng, sampling = np.random.default_rng(recipe.seed), recipe.sampling
    if sampling == Sampling():
        labels, model = _fit_base(recipe, data, rng)
        return FittedBase(recipe.name, labels.astype(np.int32), _provenance(recipe), model=model)

    rows = sampling.draw_rows(data.shape[0], rng)
    seen = data if rows is None else data[rows]
    feature_map = FeatureMap(columns=rows) if recipe.pairs else sampling.draw_map(seen, rng)
    labels = np.full(data.shape[0], -1, np.int32)
    labels[slice(None) if rows is None else rows], model = _fit_base(recipe, feature_map(seen), rng)
    provenance = _provenance(recipe) | _sampling_provenance(feature_map, sampling, seen.shape[0])
    fitted = FittedBase(recipe.name, labels, provenance, feature_map, model, rows)
    if rows is not None and predicts_unsampled:
        unsampled = np.flatnonzero(np.bincount(rows, minlength=len(labels)) == 0)
        if len(unsampled):
            labels[unsampled] = fitted.predict(data[unsampled], data)
    return fitted if model is None else replace(fitted, rows=None)


def _fit_base(recipe: Recipe, data: Any, rng: np.random.Generator) -> tuple[Ints, Any]:
    labels, model = recipe.base.fit(data, recipe.settings, rng)
    return labels, predictor(model, labels, data, recipe.pairs) if recipe.pairs else model


def _provenance(recipe: Recipe) -> dict[str, Any]:
    algorithm = recipe.base.algorithm
    description = {"estimator": repr(algorithm)} if hasattr(algorithm, "get_params") else {}
    return {"algorithm": recipe.base.name, **description, **recipe.settings, "seed": recipe.seed}


def _sampling_provenance(feature_map: FeatureMap, sampling: Sampling, n_rows: int) -> dict[str, Any]:
    record: dict[str, Any] = {}
    if sampling.subsample is not None or sampling.bootstrap:
        record |= {"n_rows": n_rows, "bootstrap": bool(sampling.bootstrap)}
    if sampling.features is not None and feature_map.columns is not None:
        record["features"] = feature_map.columns.tolist()
    if isinstance(sampling.projection, str):
        record |= {
            "projection": sampling.projection,
            "n_dimensions": int(feature_map.projection.n_components_),
        }
    elif sampling.projection is not None:
        record["projection"] = repr(sampling.projection)
    return record
