"""Landmark-spectral clustering as an estimator."""

from typing import Self

import numpy as np

from ..generation.features import FeaturesLike
from ..generation.landmarks import fit_landmarks
from ..support.arrays import Ints, size_ranks
from ..support.checks import warn
from ..support.seeds import Seed, as_generator
from .base import Clusterer


class LandmarkSpectral(Clusterer):
    """Spectral clustering of a graph that ties each sample to its nearest landmarks.

    It finds classes of any shape in O(n·d·p + p³) time for p landmarks, and can label new samples.

    Parameters
    ----------
    n_clusters : int
    n_landmarks : int, optional
        By default half the samples, at most 1,000, and at least 20 and twice `n_clusters`.
    n_neighbors : int
        The landmarks that each sample is tied to, with Gaussian weights; at most those of an average cluster.
    n_init : int
        The number of k-means starts on the eigenvectors.
    random_state : int or Generator, optional

    Attributes
    ----------
    labels_ : (n_samples,) array
        From 0, with the largest cluster first.
    landmarks_ : (n_landmarks, n_features) array

    References
    ----------
    D. Huang, C.-D. Wang, J.-S. Wu, J.-H. Lai and C.-K. Kwoh, "Ultra-scalable spectral clustering and
    ensemble clustering", IEEE Transactions on Knowledge and Data Engineering 32, 2020. Unlike their U-SPEC,
    this finds the nearest landmarks exactly, and runs its k-means on the landmarks alone.

    Examples
    --------
    >>> from consensus_graph import datasets, metrics
    >>> X, y = datasets.make_spirals(1000, noise=0.02, random_state=0)
    >>> metrics.adjusted_rand(y, LandmarkSpectral(2, random_state=0).fit_predict(X))
    1.0
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_landmarks: int | None = None,
        n_neighbors: int = 5,
        n_init: int = 10,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_landmarks = n_landmarks
        self.n_neighbors = n_neighbors
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: FeaturesLike, y: object = None) -> Self:
        """Place the landmarks and cluster their graph.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        features, options = self._training_features(X, self.n_clusters), self.get_params()
        model = fit_landmarks(features, as_generator(options.pop("random_state")), **options)
        used, labels = np.unique(model.predict(features), return_inverse=True)
        if len(used) < self.n_clusters:
            warn(f"Found {len(used)} clusters, fewer than the {self.n_clusters} asked for. Add landmarks.")
        self._model = model._replace(scores=model.scores[used])
        self._ranks = size_ranks(labels, np.ones(len(labels)))
        self.labels_, self.landmarks_ = self._ranks[labels], model.landmarks.positions
        return self

    def predict(self, X: FeaturesLike) -> Ints:
        """Label new samples by their nearest landmarks.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        (n_new,) array of int
        """
        features = self._new_features(X)
        return self._ranks[self._model.predict(features)]
