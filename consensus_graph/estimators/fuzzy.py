"""Fuzzy c-means as an estimator."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..generation.cmeans import fit_cmeans
from ..generation.features import FeaturesLike, check_enough_rows
from ..hypergraph.coercion import as_weights
from ..support.arrays import Floats, Ints
from ..support.lazy import refuse_lazy
from ..support.seeds import Seed, as_generator
from .base import Clusterer


class FuzzyCMeans(Clusterer):
    """Soft clustering that minimises Σ wᵢ uᵢⱼᵐ ‖xᵢ − vⱼ‖² over memberships u and centres v.

    A step updates the memberships and then the centres, in O(n·d·k) time.

    Parameters
    ----------
    n_clusters : int
    m : float
        The fuzziness, above 1. With many features, use a value near 1, or all centres drift together.
    init : {"k-means++", "random"} or array of shape (n_clusters, n_features)
        "random" starts from random rows, as R's e1071 does.
    n_init : int
        The number of starts, of which the best is kept.
    max_iter : int
    tol : float
        Stop once a step changes the objective by at most this share.
    random_state : int or Generator, optional

    Attributes
    ----------
    cluster_centers_ : (n_clusters, n_features) array
    membership_ : (n_samples, n_clusters) array
    labels_ : (n_samples,) array
        The cluster of each sample's largest membership.
    objective_ : float
    n_iter_ : int

    References
    ----------
    J. C. Bezdek, "Pattern Recognition with Fuzzy Objective Function Algorithms", Plenum Press, 1981.

    Examples
    --------
    >>> model = FuzzyCMeans(2, init=[[0.0], [4.0]]).fit([[0.0], [0.0], [4.0], [4.0]])
    >>> model.predict_proba([[1.0]])
    array([[0.9, 0.1]])
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        m: float = 2.0,
        init: Literal["k-means++", "random"] | ArrayLike = "k-means++",
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-8,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: FeaturesLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the centres.

        Parameters
        ----------
        X : array or data frame of shape (n_samples, n_features)
        y : ignored
        sample_weight : (n_samples,) array, optional
            A weight counts like that many copies of its row.

        Returns
        -------
        self
        """
        features, weight = self._training_features(X, self.n_clusters), None
        if sample_weight is not None:
            refuse_lazy(sample_weight)
            weight = as_weights(
                np.asarray(sample_weight), pd.RangeIndex(features.shape[0]), "sample_weight", -1
            )
            check_enough_rows(features[weight > 0], self.n_clusters)
        options = self.get_params()
        self._model = fit_cmeans(features, as_generator(options.pop("random_state")), weight, **options)
        self.cluster_centers_, _, self.objective_, self.n_iter_ = self._model
        self.membership_ = self._model.predict_proba(features)
        self.labels_ = self.membership_.argmax(axis=1)
        return self

    def predict_proba(self, X: FeaturesLike) -> Floats:
        """The memberships of new samples.

        Parameters
        ----------
        X : array or data frame of shape (n_new, n_features)

        Returns
        -------
        (n_new, n_clusters) array
            Each row sums to 1.
        """
        features = self._new_features(X)
        return self._model.predict_proba(features)

    def predict(self, X: FeaturesLike) -> Ints:
        """The cluster of each new sample's largest membership, which is that of its nearest centre.

        Parameters
        ----------
        X : array or data frame of shape (n_new, n_features)

        Returns
        -------
        (n_new,) array of int
        """
        return self.predict_proba(X).argmax(axis=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags
