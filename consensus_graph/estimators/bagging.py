"""Bagged clustering, on the features or on their co-occurrence matrix."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from ..generation.bases import BasesLike
from ..generation.centres import STARTS
from ..generation.features import Features, FeaturesLike, count_distinct_rows, sample_names
from ..generation.fitted import FittedEnsemble
from ..generation.plan import Plan
from ..generation.sampling import Sampling
from ..graphs.features import coassociation_features
from ..hypergraph import Hypergraph
from ..methods.least_squares import LeastSquares
from ..methods.prediction import predict
from ..metrics.matching import match_clusters
from ..support.arrays import Floats, Ints, ratio, size_ranks
from ..support.blas import one_blas_thread
from ..support.checks import check_choice, check_count, warn
from ..support.seeds import Seed, as_generator
from .base import Clusterer, takes_pairs

_SOFT_ROWS = 10_000


class BaggedClustering(Clusterer):
    """Cluster bootstrap samples, and average the results by the least-squares consensus.

    Parameters
    ----------
    n_clusters : int
        For the consensus, and for every member that takes a number of clusters.
    base : "kmeans", "cmeans", or any other base of `generate_ensemble`
        Bases with `predict_proba`, such as c-means, are averaged as soft partitions.
    n_partitions : int
        The number of bootstrap samples.
    cooccurrence : base, optional
        First partition all rows with this algorithm, and bag the rows of the co-occurrence matrix
        in place of the features. The n × n matrix is never formed.
    n_cooccurrence : int
        The number of partitions behind that matrix.
    init : {"random", "k-means++"}
        How "kmeans" and "cmeans" start. The published method starts from random rows.
    random_state : int or Generator, optional
    n_jobs : int, optional
        Workers, through joblib. It never changes the answer.
    progress : bool
        Show a bar on standard error once the work has taken two seconds.

    Attributes
    ----------
    labels_ : (n_samples,) array
        From 0, with the largest cluster first.
    membership_ : (n_samples, n_clusters_) array
        The mean of the members' matched memberships.
    n_clusters_ : int
    ensemble_ : Hypergraph
        The bagged members' hard labels.
    cooccurrence_ : Hypergraph or None
        The partitions behind the co-occurrence matrix.

    References
    ----------
    K. Hornik, "A CLUE for CLUster Ensembles", Journal of Statistical Software 14, 2005.

    D. Rozmus, "Comparison of stability of classical taxonomy bagging method with bagging based on
    co-occurrence data", which adds `cooccurrence`.

    Examples
    --------
    >>> model = BaggedClustering(2, random_state=0).fit([[0.0], [0.1], [0.2], [5.0], [5.1]])
    >>> model.labels_, model.predict([[4.0]])
    (array([0, 0, 0, 1, 1]), array([1]))
    """

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        base: BasesLike = "kmeans",
        n_partitions: int = 25,
        cooccurrence: BasesLike | None = None,
        n_cooccurrence: int = 10,
        init: Literal["random", "k-means++"] = "random",
        random_state: Seed = None,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.base = base
        self.n_partitions = n_partitions
        self.cooccurrence = cooccurrence
        self.n_cooccurrence = n_cooccurrence
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: FeaturesLike, y: object = None) -> Self:
        """Make the members and their consensus.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_samples, n_features)
        y : ignored

        Returns
        -------
        self
        """
        check_choice("init", self.init, STARTS)
        check_count("n_cooccurrence", self.n_cooccurrence)
        if self.cooccurrence is not None and takes_pairs(self.base):
            raise ValueError(
                "With cooccurrence, base clusters the rows of the co-occurrence matrix as features. "
                "Pass the precomputed estimator as cooccurrence, and a base such as 'kmeans'."
            )
        features, rng = self._training_features(X, self.n_clusters), as_generator(self.random_state)
        self.cooccurrence_ = None
        if self.cooccurrence is not None:
            self._cooccurrence_bases = self._fit_bases(
                features, self.cooccurrence, self.n_cooccurrence, Sampling(), rng
            )
            self.cooccurrence_ = self._cooccurrence_bases.to_hypergraph(sample_names(X))
            with one_blas_thread():
                features = coassociation_features(self.cooccurrence_)

        fitted = self._fit_bases(features, self.base, self.n_partitions, Sampling(bootstrap=True), rng)
        self.ensemble_ = fitted.to_hypergraph(sample_names(X))
        self._average = _Average.of(fitted, self.ensemble_, features, self.n_clusters, rng)
        membership = self._average(features)
        self._order = _by_size(membership)
        self.membership_, self.labels_ = self._in_order(membership)
        self.n_clusters_ = len(self._order)
        if self.n_clusters_ < self.n_clusters:
            warn(f"Bagging found {self.n_clusters_} clusters, fewer than the {self.n_clusters} asked for.")
        return self

    def predict(self, X: FeaturesLike) -> Ints:
        """Label new samples by the members' matched votes.

        With `cooccurrence`, a sample goes where the training samples with the likeliest votes went.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_new, n_features)

        Returns
        -------
        (n_new,) array of int
        """
        features = self._new_features(X)
        if self.cooccurrence_ is None:
            return self._in_order(self._average(features))[1]
        atom_labels = self.labels_[self.cooccurrence_.atoms.sample]
        return predict(
            self.cooccurrence_, atom_labels, self._cooccurrence_bases.predict(features, self.n_jobs)
        )

    @property
    def _first_base(self) -> Any:
        return self.base if self.cooccurrence is None else self.cooccurrence

    def _fit_bases(
        self, features: Features, base: Any, n_partitions: int, sampling: Sampling, rng: np.random.Generator
    ) -> FittedEnsemble:
        preset: dict[str, Any] = {"n_clusters": count_distinct_rows(features, self.n_clusters)}
        if base in ("kmeans", "cmeans"):
            preset["init"] = self.init
        plan = Plan(base, n_partitions, sampling=sampling, preset=preset)
        title = "Members" if self.progress else None
        return plan.fit(features, rng, n_jobs=self.n_jobs, progress=title, keep_models=True)

    def _in_order(self, membership: Floats) -> tuple[Floats, Ints]:
        """The memberships in the clusters that were kept, and the labels: -1 where no member votes."""
        kept = np.sort(self._order)
        labels = np.argsort(self._order)[membership[:, kept].argmax(axis=1)]
        shares = membership[:, self._order]
        return ratio(shares, shares.sum(axis=1, keepdims=True)), np.where(membership.any(axis=1), labels, -1)


@dataclass(frozen=True)
class _Average:
    """The least-squares consensus as a function: each member votes for its clusters' partners."""

    fitted: FittedEnsemble
    matchings: list[Floats]

    @classmethod
    def of(
        cls,
        fitted: FittedEnsemble,
        ensemble: Hypergraph,
        features: Features,
        n_clusters: int,
        rng: np.random.Generator,
    ) -> Self:
        is_soft = all(base.is_soft for base in fitted.bases)
        if is_soft and ensemble.n_samples > _SOFT_ROWS:
            # Matching needs only some rows, as long as every cluster has one.
            drawn = rng.choice(ensemble.n_samples, _SOFT_ROWS, replace=False)
            features = features[np.union1d(drawn, ensemble.atoms.first_sample)]
        matrices = list(fitted.memberships(features))
        ensemble = Hypergraph.from_memberships(matrices) if is_soft else ensemble
        n_clusters = min(n_clusters, ensemble.n_atoms)
        target = _least_squares(ensemble, n_clusters, rng)
        with one_blas_thread():
            partners = [match_clusters(matrix.T @ target) for matrix in matrices]
        return cls(fitted, [np.eye(target.shape[1] + 1)[partner, :-1] for partner in partners])

    def __call__(self, features: Features) -> Floats:
        total = np.zeros((features.shape[0], self.matchings[0].shape[1]))
        for matrix, matching in zip(self.fitted.memberships(features), self.matchings, strict=True):
            total += matrix @ matching
        return total


def _least_squares(ensemble: Hypergraph, n_clusters: int, rng: np.random.Generator) -> Floats:
    ensemble = ensemble if ensemble.memberships is None else ensemble.unmerged()
    solution = LeastSquares(n_init=3).solve(ensemble, n_clusters, rng)
    assert solution.membership is not None
    return ensemble.atoms.to_samples(solution.membership, fill=0)


def _by_size(membership: Floats) -> Ints:
    """The columns that win at least one sample, the one with most samples first."""
    used, labels = np.unique(membership[membership.any(axis=1)].argmax(axis=1), return_inverse=True)
    return used[np.argsort(size_ranks(labels, np.ones(len(labels))))]
