"""`generate_ensemble`: many partitions from one data set."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ..graphs.networks import NetworkLike
from ..hypergraph import Hypergraph
from ..support.seeds import Seed, as_generator
from .bases import BasesLike
from .features import FeaturesLike
from .plan import Plan
from .sampling import Projection, Sampling


def generate_ensemble(
    X: FeaturesLike | NetworkLike,
    base: BasesLike = "auto",
    *,
    n_partitions: int | None = None,
    n_clusters: int | Iterable[int] | None = None,
    parameters: Mapping[str, Any] | None = None,
    features: float | None = None,
    projection: Projection = None,
    n_dimensions: int | None = None,
    subsample: float | None = None,
    bootstrap: bool = False,
    unsampled: Literal["predict", "missing"] = "predict",
    on_error: Literal["raise", "skip"] = "raise",
    random_state: Seed = None,
    n_jobs: int | None = None,
    progress: bool = True,
) -> Hypergraph:
    """Cluster features or a network many times, in different ways.

    The sources of diversity combine freely. A member draws its rows, then its columns, projects
    those, and runs its algorithm with its own parameters and seed.

    Parameters
    ----------
    X : array, data frame or sparse matrix of shape (n_samples, n_features), or a network
        A network is a networkx or igraph graph, a `WeightedGraph` or a symmetric sparse matrix.
        Any matrix is read as features if `base` is a clusterer, and as a network if it is a partitioner.
        "leiden" is both, and takes a symmetric matrix for a network.
        A precomputed base takes a square matrix of distances or similarities, and draws rows and
        columns together. So does a function, if X is symmetric.
    base : name, clusterer, partitioner or function, or a list of those, which take turns
        For features: "kmeans", "cmeans", "landmark", "leiden", "hierarchical", "pam", an estimator with
        `fit_predict`, or a function from features to labels, which also gets `n_clusters` and
        `random_state` if it names them. For a network: a partitioner, or a function of a `WeightedGraph`.
        Every `random_state` parameter gets the member's own seed. "auto" is Leiden over a range of
        resolutions: on a network, or on the neighbour graph of at most 50 principal components. With
        `n_clusters`, it is landmark-spectral clustering of those.
    n_partitions : int, optional
        By default 30, or 16 for the default members of a network.
    n_clusters : int or list of int, optional
        The members' numbers of clusters, for the bases that take one. By default an estimator keeps
        its own, Leiden finds it, and the others spread from 2 to √n_samples, at most 60.
    parameters : dict, optional
        For each parameter, a list that is spread over the members, or a SciPy distribution.
        It goes to each base that has it.
    features : float or int, optional
        The share or number of columns that each member draws.
    projection : "random", "pca" or transformer, optional
        "cmeans", "landmark" and "leiden" make a dense copy of sparse features, which "pca" avoids.
    n_dimensions : int, optional
        The dimensions of a named projection. By default half of the columns, from 2 to 50.
    subsample : float or int, optional
        The share or number of rows that each member draws.
    bootstrap : bool
        Draw the rows with replacement.
    unsampled : {"predict", "missing"}
        What a member says of the rows that it did not draw. An algorithm that cannot predict gives
        each the label of the nearest row that it drew.
    on_error : {"raise", "skip"}
        A failing member raises `MemberError`, or is left out with a warning. Both name it.
    random_state : int or Generator, optional
    n_jobs : int, optional
        Workers, through joblib. It never changes the answer.
    progress : bool
        Show a bar on standard error once the work has taken two seconds.

    Returns
    -------
    Hypergraph
        Its `provenance` says how each member was made.

    Examples
    --------
    >>> X = [[0.0], [0.1], [0.2], [5.0], [5.1], [5.2]]
    >>> ensemble = generate_ensemble(X, "kmeans", n_partitions=4, n_clusters=2, random_state=0)
    >>> ensemble.labels[:, 0], ensemble.provenance[0]["algorithm"]
    (array([0, 0, 0, 1, 1, 1], dtype=int32), 'kmeans')
    """
    sampling = Sampling(features, projection, n_dimensions, subsample, bootstrap)
    plan = Plan(base, n_partitions, n_clusters, parameters, sampling, unsampled, on_error)
    data, names = plan.read(X)
    title = "Members" if progress else None
    return plan.fit(data, as_generator(random_state), n_jobs=n_jobs, progress=title).to_hypergraph(names)
