"""From features or a network to a consensus, in one estimator."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..chunked import check_request
from ..chunked.collections import Collection
from ..generation.bases import BasesLike
from ..generation.chunks import draw_sample, kept_if_small, member_labels
from ..generation.features import FeaturesLike, check_enough_rows
from ..generation.networks import plain_network
from ..generation.plan import Plan
from ..generation.sampling import Projection, Sampling
from ..graphs import WeightedGraph
from ..graphs.networks import NetworkLike
from ..methods import ConsensusResult, Method, consensus
from ..methods.dispatch import as_methods, check_network_use
from ..methods.on_networks import NetworkMethod
from ..methods.registry import MethodLike
from ..metrics.formulas import as_measure
from ..partitioners import PartitionerLike
from ..support.arrays import Ints
from ..support.checks import as_counts
from ..support.lazy import is_lazy
from ..support.seeds import Seed, as_generator
from .base import Clusterer, takes_pairs


class ConsensusClustering(Clusterer):
    """Cluster the data many times with `generate_ensemble`, and combine the results with `consensus`.

    On features, the default members are Leiden runs on the neighbour graph, whose communities are joined
    unless the samples thin out between them. A Gaussian cloud is one cluster.
    With `n_clusters`, up to half are landmark-spectral or k-means.
    On a network they are Leiden runs at the resolutions that explain it best.
    The methods "ecg" and "fast_ensemble" bring their own members.
    Features are used in the units given: put a scaler before this step if those differ.

    Parameters
    ----------
    n_clusters : int, or a range or list to choose from, optional
        By default it is chosen.
    member_clusters : int or list of int, optional
        The members' numbers of clusters. With them, all default members are landmark-spectral.
    base, n_partitions, parameters, features, projection, n_dimensions, subsample, bootstrap, on_error
        See `generate_ensemble`.
    method, partitioner
        See `consensus`.
    random_state : int or Generator, optional
    n_jobs : int, optional
        Workers, through joblib. It never changes the answer. They keep scikit-learn's configuration.
    progress : bool
        Show a bar on standard error once the work has taken two seconds.

    Attributes
    ----------
    labels_, confidence_ : (n_samples,) arrays
    n_clusters_ : int
    ensemble_ : Hypergraph
    result_ : ConsensusResult
        If X is a Dask array or data frame, the members are fitted to a sample of its rows. The result is then
        a `LazyResult`, and `labels_`, `confidence_` and the table `ensemble_` are lazy.

    Examples
    --------
    >>> from consensus_graph import datasets, metrics
    >>> X, y = datasets.make_shapes(200, random_state=0)
    >>> model = ConsensusClustering(4, random_state=0).fit(X)
    >>> metrics.adjusted_rand(y, model.labels_)
    1.0
    """

    result_: ConsensusResult

    def __init__(
        self,
        n_clusters: int | Iterable[int] | None = None,
        *,
        base: BasesLike = "auto",
        n_partitions: int | None = None,
        member_clusters: int | Iterable[int] | None = None,
        parameters: Mapping[str, Any] | None = None,
        features: float | None = None,
        projection: Projection = None,
        n_dimensions: int | None = None,
        subsample: float | None = None,
        bootstrap: bool = False,
        on_error: Literal["raise", "skip"] = "raise",
        method: MethodLike | Sequence[MethodLike] = "auto",
        partitioner: PartitionerLike | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        progress: bool = True,
    ) -> None:
        self.n_clusters = n_clusters
        self.base = base
        self.n_partitions = n_partitions
        self.member_clusters = member_clusters
        self.parameters = parameters
        self.features = features
        self.projection = projection
        self.n_dimensions = n_dimensions
        self.subsample = subsample
        self.bootstrap = bootstrap
        self.on_error = on_error
        self.method = method
        self.partitioner = partitioner
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: FeaturesLike | NetworkLike, y: object = None) -> Self:
        """Make the members and their consensus.

        Parameters
        ----------
        X : features of shape (n_samples, n_features), or a network
            As for `generate_ensemble`, or a Dask array or data frame.
        y : ignored

        Returns
        -------
        self
        """
        plan, rng = self._plan(), as_generator(self.random_state)
        if is_lazy(X):
            return self._fit_chunks(X, plan, rng)
        data, names = plan.read(X)
        is_network = isinstance(data, WeightedGraph)
        # A wrong method is found before the members are paid for.
        methods = as_methods(self.method, self.partitioner, has_network=is_network)
        network = plain_network(data) if is_network and all(each.takes_network for each in methods) else None
        check_network_use(methods, network is not None)
        if not is_network:
            check_enough_rows(data, min(plan.wanted, default=1))
            self._note_columns(X, data, reset=True)
        elif len(methods) == 1:
            plan = _as_published(plan, methods[0])

        title = "Members" if self.progress else None
        members = plan.fit(data, rng, n_jobs=self.n_jobs, progress=title, keep_models=not is_network)
        self._members = None if is_network else members
        self.ensemble_ = members.to_hypergraph(names)
        return self._combine(self.ensemble_, plan, rng, network=network)

    def _fit_chunks(self, X: Any, plan: Plan, rng: np.random.Generator) -> Self:
        methods = as_methods(self.method, self.partitioner)
        check_request(methods, as_measure("nmi"), None, None)
        if takes_pairs(self.base):
            raise ValueError("A precomputed base cannot work chunk by chunk. Pass features, or X.compute().")
        chunks = Collection.of(X, n_jobs=self.n_jobs, progress=self.progress).measured()
        least = self.subsample if isinstance(self.subsample, Integral) else 0
        # With a copy of the generator, a sample that holds all rows gives the in-memory members.
        sample = draw_sample(chunks, copy.deepcopy(rng), int(least))
        check_enough_rows(sample, min(plan.wanted, default=1))
        self._note_columns(chunks.blank, chunks.blank, reset=True)
        title = "Members" if self.progress else None
        self._members = members = plan.fit(sample, rng, n_jobs=self.n_jobs, progress=title, keep_models=True)
        labels = kept_if_small(member_labels(chunks, members), sum(chunks.lengths or ()))
        self.ensemble_ = labels.table
        return self._combine(labels, plan, rng, missing=-1)

    def _combine(self, labels: Any, plan: Plan, rng: np.random.Generator, **options: Any) -> Self:
        self.result_ = result = consensus(
            labels,
            plan.wanted or None,
            method=self.method,
            partitioner=self.partitioner,
            random_state=rng,
            n_jobs=self.n_jobs,
            **options,
        )
        self.labels_, self.confidence_, self.n_clusters_ = result.labels, result.confidence, result.n_clusters
        return self

    def predict(self, X: FeaturesLike) -> Ints:
        """Let every fitted base label the new samples, and assign those rows to the consensus clusters.

        Parameters
        ----------
        X : array, data frame or sparse matrix of shape (n_new, n_features)
            After a fit to distances or similarities, those from the new samples to the fitted ones.

        Returns
        -------
        (n_new,) array of int
            Lazy if X is a Dask array or data frame.
        """
        if getattr(self, "_members", ...) is None:
            raise ValueError(
                "A clustering of a network cannot label new samples. Fit it to the larger network."
            )
        if is_lazy(X):
            return self._predict_chunks(X)
        features = self._new_features(X)
        assert self._members is not None
        return self.result_.predict(self._members.predict(features, self.n_jobs))

    def _predict_chunks(self, X: Any) -> Any:
        check_is_fitted(self, "labels_")
        chunks = Collection.of(X)
        self._note_columns(chunks.blank, chunks.blank, reset=False)
        assert self._members is not None
        return self.result_.predict(member_labels(chunks, self._members))

    @property
    def _first_base(self) -> Any:
        return self.base

    def _plan(self) -> Plan:
        sampling = Sampling(self.features, self.projection, self.n_dimensions, self.subsample, self.bootstrap)
        return Plan(
            *(self.base, self.n_partitions, self.member_clusters, self.parameters, sampling),
            on_error=self.on_error,
            wanted=() if self.n_clusters is None else as_counts(self.n_clusters),
        )


def _as_published(plan: Plan, method: Method) -> Plan:
    """The plan with the members that the method's paper has, unless the user chose others."""
    if not isinstance(method, NetworkMethod) or plan.base != "auto":
        return plan
    return replace(plan, base=method.member, n_partitions=plan.n_partitions or method.n_members)
