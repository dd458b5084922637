"""The algorithms that make members, behind one interface: built-in ones, estimators and functions."""

import copy
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np

from ..hypergraph import DEFAULT_MISSING
from ..hypergraph.encoding import as_column, encode_column
from ..partitioners import PartitionerLike
from ..partitioners.custom import name_of
from ..support.arrays import Ints
from ..support.checks import check_choice
from ..support.seeds import call_seeded, draw_seed
from .centres import fit_kmeans
from .cmeans import fit_cmeans
from .features import Features
from .hierarchical import fit_hierarchical
from .landmarks import fit_landmarks
from .leiden import fit_leiden
from .medoids import fit_pam, require_kmedoids
from .neighbours import as_features
from .pairs import Pairs, declared_pairs, steps_of

BUILT_IN: dict[str, Callable[..., Any]] = {
    "kmeans": fit_kmeans,
    "cmeans": fit_cmeans,
    "landmark": fit_landmarks,
    "hierarchical": fit_hierarchical,
    "pam": fit_pam,
    "leiden": fit_leiden,
}


class SupportsFitPredict(Protocol):
    """A clusterer or a pipeline with scikit-learn's interface."""

    def fit_predict(self, X: Any, /) -> Any: ...


type BaseName = Literal["auto", "kmeans", "cmeans", "landmark", "hierarchical", "pam", "leiden"]
# A function of features has the same type as one of a graph.
type BaseLike = BaseName | SupportsFitPredict | PartitionerLike
type BasesLike = BaseLike | Sequence[BaseLike]


class Labelling(NamedTuple):
    """Labels from 0 with -1 for noise, and something with `predict` if the algorithm offers it."""

    labels: Ints
    model: Any = None


@dataclass(frozen=True)
class Base(ABC):
    """An algorithm whose parameters can vary from member to member."""

    algorithm: Any

    @property
    def name(self) -> str:
        return self.algorithm if isinstance(self.algorithm, str) else name_of(self.algorithm)

    @property
    @abstractmethod
    def parameters(self) -> Collection[str]:
        """The names of what can be set."""

    @property
    def needs_k(self) -> bool:
        """Whether it has no number of clusters of its own."""
        return False

    def pairs(self, settings: Mapping[str, Any], is_symmetric: bool = False) -> Pairs | None:
        """What it takes for each pair of samples, or None for features.

        Where the algorithm cannot say, a table that `is_symmetric` is taken to be of pairs.
        """
        return None

    @abstractmethod
    def fit(self, data: Any, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling: ...


class BuiltIn(Base):
    @property
    def parameters(self) -> Collection[str]:
        return BUILT_IN[self.algorithm].__annotations__.keys() - {"features", "rng", "weight", "return"}

    @property
    def needs_k(self) -> bool:
        return self.algorithm != "leiden"

    def pairs(self, settings: Mapping[str, Any], is_symmetric: bool = False) -> Pairs | None:
        return "distances" if settings.get("metric") == "precomputed" else None

    def fit(self, data: Any, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling:
        data = data if self.algorithm == "leiden" else as_features(data)
        model = BUILT_IN[self.algorithm](data, rng, **settings)
        labels = model.labels_ if hasattr(model, "labels_") else model.predict(data)
        return Labelling(labels, model if hasattr(model, "predict") else None)


class Estimator(Base):
    @property
    def parameters(self) -> Collection[str]:
        return self._spellings.keys()

    @property
    def _spellings(self) -> dict[str, str]:
        """Each parameter's full name. A pipeline's last step answers to short names too."""
        names = {name: name for name in _parameters_of(self.algorithm)}
        last, prefix = self.algorithm, ""
        if hasattr(last, "steps"):
            prefix, last = f"{last.steps[-1][0]}__", last.steps[-1][1]
        own = {name: prefix + name for name in _parameters_of(last)}
        # Mixture models call their clusters components.
        mixture = {"n_clusters": own["n_components"]} if "n_components" in own else {}
        return mixture | own | names

    def pairs(self, settings: Mapping[str, Any], is_symmetric: bool = False) -> Pairs | None:
        first, *later = map(declared_pairs, steps_of(self._with(settings, np.random.default_rng(0))))
        # Steps before one that takes pairs may make those from features, or from other pairs.
        is_open = any(later) or not hasattr(self.algorithm, "get_params")
        return first or ("values" if is_open and is_symmetric else None)

    def _with(self, settings: Mapping[str, Any], rng: np.random.Generator) -> Any:
        model, spellings = reseeded(self.algorithm, rng), self._spellings
        if settings:
            model.set_params(**{spellings[name]: value for name, value in settings.items()})
        return model

    def fit(self, data: Features, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling:
        model = self._with(settings, rng)
        answer = model.fit_predict(_own_copy(data))
        can_predict = hasattr(model, "predict") and np.asarray(answer).dtype.kind in "iu"
        return Labelling(as_labels(answer, data), model if can_predict else None)


class Function(Base):
    @property
    def parameters(self) -> Collection[str]:
        return list(inspect.signature(self.algorithm).parameters)[1:]

    @property
    def needs_k(self) -> bool:
        parameter = inspect.signature(self.algorithm).parameters.get("n_clusters")
        return parameter is not None and parameter.default is parameter.empty

    def pairs(self, settings: Mapping[str, Any], is_symmetric: bool = False) -> Pairs | None:
        return "values" if is_symmetric else None

    def fit(self, data: Any, settings: Mapping[str, Any], rng: np.random.Generator) -> Labelling:
        answer = call_seeded(partial(self.algorithm, **settings), _own_copy(data), rng=rng)
        return Labelling(as_labels(answer, data))


def as_base(base: Any) -> Base:
    """The `Base` for a name, a scikit-learn clusterer or a function."""
    if isinstance(base, str):
        check_choice("base", base, BUILT_IN)
        if base == "pam":
            require_kmedoids()
        return BuiltIn(base)
    if isinstance(base, type):
        raise TypeError(f"base is the class {base.__name__}. Pass an instance: {base.__name__}().")
    if hasattr(base, "fit_predict") and not _detects_outliers(base):
        return Estimator(base)
    if callable(base):
        return Function(base)
    raise TypeError(
        f"{type(base).__name__} is not a clusterer. Pass an estimator whose fit_predict returns clusters, "
        f"a function from features to labels, or one of: {', '.join(BUILT_IN)}."
    )


def reseeded(estimator: Any, rng: np.random.Generator) -> Any:
    """An unfitted copy with a fresh seed in each `random_state`, nested ones included."""
    if not hasattr(estimator, "get_params"):
        return copy.deepcopy(estimator)
    from sklearn.base import clone

    names = sorted(name for name in estimator.get_params() if name.rpartition("__")[2] == "random_state")
    return clone(estimator).set_params(**{name: draw_seed(rng) for name in names})


def as_labels(answer: Any, data: Any) -> Ints:
    """An algorithm's answer as numbers from 0, with -1 for noise. Such numbers are kept as they are."""
    labels = as_column(answer) if np.iterable(answer) else np.array(answer)
    n_samples = data.shape[0] if hasattr(data, "shape") else getattr(data, "n_vertices", labels.size)
    if labels.shape != (n_samples,):
        raise ValueError(f"The clusterer returned shape {labels.shape}, but {n_samples:,} labels are needed.")
    if labels.dtype.kind in "iu" and labels.max() < 2**31:
        return np.maximum(labels.astype(np.int64), -1)
    return encode_column(labels, "labels", DEFAULT_MISSING)[0]


def _own_copy(data: Any) -> Any:
    """An algorithm that works in place must harm neither the user's table nor the other members."""
    return data.copy() if hasattr(data, "shape") else data


def _parameters_of(estimator: Any) -> Collection[str]:
    return estimator.get_params() if hasattr(estimator, "get_params") else ()


def _detects_outliers(estimator: Any) -> bool:
    from sklearn.base import BaseEstimator, is_outlier_detector

    return isinstance(estimator, BaseEstimator) and is_outlier_detector(estimator)
