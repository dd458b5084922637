"""The consensus of an AnnData object's cells: find it, store it, or both."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

from .. import methods
from ..hypergraph.coercion import is_anndata
from ..methods import ConsensusResult
from ..support.checks import as_list, check_count
from ..support.seeds import Seed
from . import fields
from .columns import member_columns
from .members import cluster_cells, find_source
from .singletons import without_singletons

if TYPE_CHECKING:
    from anndata import AnnData

    from ..generation.bases import BasesLike
    from ..generation.sampling import Projection
    from ..graphs.networks import NetworkLike
    from ..hypergraph import Missing, Weights
    from ..methods.registry import MethodLike
    from ..metrics.formulas import MeasureLike
    from ..partitioners import PartitionerLike


class ToolOptions(TypedDict, total=False):
    """What the tools pass on to `consensus` if they have keys, and to `ConsensusClustering` if not."""

    method: MethodLike | Sequence[MethodLike]
    partitioner: PartitionerLike | None
    n_jobs: int | None
    # Only with keys
    network: NetworkLike | None
    select_by: MeasureLike | None
    partition_weight: Weights
    sample_weight: Weights
    missing: Missing
    # Only without
    base: BasesLike
    n_partitions: int | None
    member_clusters: int | Iterable[int] | None
    parameters: Mapping[str, Any] | None
    features: float | None
    projection: Projection
    n_dimensions: int | None
    subsample: float | None
    bootstrap: bool
    on_error: Literal["raise", "skip"]
    progress: bool


def consensus(
    adata: AnnData,
    keys: str | Sequence[str] | None = None,
    *,
    key_added: str = "consensus",
    n_clusters: int | Iterable[int] | None = None,
    n_levels: int = 3,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    use_rep: str | None = None,
    random_state: Seed = 0,
    copy: bool = False,
    **options: Unpack[ToolOptions],
) -> AnnData | None:
    """Combine clusterings of the cells, or make them first, and store the consensus in `adata`.

    Parameters
    ----------
    adata : AnnData
    keys : str or list of str, optional
        The clusterings in ``adata.obs``, by name or by a pattern such as ``"leiden_*"``. A pattern never
        picks what this function wrote. Without keys, the members are made from the neighbour graph,
        or from ``obsm["X_pca"]`` if there is no graph.
    key_added : str
        The name of the labels, with which the other fields' names begin.
    n_clusters : int, or a range or list to choose from, optional
        By default it is chosen, and the default method leaves no cell alone that a member puts with others.
    n_levels : int
        How many other levels to store, best first. They are nested with the labels.
    neighbors_key, obsp, use_rep : str, optional
        What to make the members from: the `key_added` of ``sc.pp.neighbors``, a graph in ``adata.obsp``,
        or an embedding in ``adata.obsm`` (``"X"`` for the matrix itself).
    random_state : int or Generator, optional
    copy : bool
        Leave `adata` as it is, and return a copy with the new fields. Otherwise a view becomes an object
        of its own, and a backed object changes in memory only.
    **options
        For `cg.consensus` with keys, and for `ConsensusClustering` without: `method`, `n_jobs` and so on.

    Returns
    -------
    AnnData or None
        The copy, if one was asked for. These fields are set, in place of an earlier call's:

        ``obs[key_added]``
            Categories ``"0"``, ``"1"``, … from the largest cluster on; NaN for a cell without any label.
        ``obs[key_added + "_confidence"]``
            From 0 to 1.
        ``obs[key_added + "_level_5"]`` and so on
            The labels at the level with that many clusters.
        ``uns[key_added]``
            The settings (``"params"``), the members' names and the table of levels.

    Examples
    --------
    >>> import anndata, pandas as pd
    >>> obs = pd.DataFrame({"run_1": [*"aaabb"], "run_2": [*"xxxyy"]}, index=[*"vwxyz"])
    >>> adata = anndata.AnnData(obs=obs)
    >>> consensus(adata, keys="run_*")
    >>> adata.obs["consensus"].tolist()
    ['0', '0', '0', '1', '1']
    """
    _check_anndata(adata)
    _check_request(adata, key_added, n_levels)
    if copy and adata.isbacked:
        raise ValueError("A backed object cannot be copied. Leave out copy=True, or pass adata.to_memory().")
    places = {"neighbors_key": neighbors_key, "obsp": obsp, "use_rep": use_rep}
    settings = {"n_clusters": n_clusters, "random_state": random_state, **options}
    result, source = _fit(adata, keys, places, settings, key_added)
    target = adata.copy() if copy else adata
    fields.store(target, result, key_added, n_levels, source | settings)
    return target if copy else None


def fit(
    adata: AnnData,
    keys: str | Sequence[str] | None = None,
    *,
    n_clusters: int | Iterable[int] | None = None,
    neighbors_key: str | None = None,
    obsp: str | None = None,
    use_rep: str | None = None,
    random_state: Seed = 0,
    **options: Unpack[ToolOptions],
) -> ConsensusResult:
    """Return the result that `tl.consensus` would store, for the figures, and leave `adata` as it is.

    Parameters
    ----------
    adata, keys, n_clusters, neighbors_key, obsp, use_rep, random_state, **options
        See `tl.consensus`.

    Returns
    -------
    ConsensusResult
        Its samples are the cells, with their names.
    """
    _check_anndata(adata)
    places = {"neighbors_key": neighbors_key, "obsp": obsp, "use_rep": use_rep}
    return _fit(adata, keys, places, {"n_clusters": n_clusters, "random_state": random_state, **options})[0]


def annotate(
    adata: AnnData, result: ConsensusResult, *, key_added: str = "consensus", n_levels: int = 3
) -> None:
    """Store a result in the fields that `tl.consensus` sets.

    Parameters
    ----------
    adata : AnnData
    result : ConsensusResult
        Its samples are matched with the cells by name, and the cells that it lacks get NaN. A result from a
        plain array is matched by position, and is refused if the cells are numbered out of order.
    key_added, n_levels
        See `tl.consensus`.
    """
    _check_anndata(adata)
    if not isinstance(result, ConsensusResult):
        raise TypeError(f"Expected the result of tl.fit or consensus, not {type(result).__name__}.")
    _check_request(adata, key_added, n_levels)
    fields.store(adata, result, key_added, n_levels, {})


def _fit(
    adata: AnnData, keys: Any, places: dict[str, Any], settings: dict[str, Any], key_added: str | None = None
) -> tuple[ConsensusResult, dict[str, Any]]:
    """The result, and the argument that says where its members came from."""
    given = {name: value for name, value in {"keys": keys, **places}.items() if value is not None}
    if len(given) > 1:
        raise ValueError(f"{' and '.join(given)} each say where the members come from. Pass only one.")
    if keys is not None:
        labels = member_columns(adata, as_list(keys), key_added)
        result, origin = methods.consensus(labels, **settings), dict[str, Any](keys=list(labels))
    else:
        source = find_source(adata, **places)
        result, origin = cluster_cells(adata, source, settings), {source.argument: source.key}
    is_open = settings["n_clusters"] is None and result.method == "auto"
    return without_singletons(result) if is_open else result, origin


def _check_anndata(adata: Any) -> None:
    if not is_anndata(adata):
        raise TypeError(
            f"Expected an AnnData object, not {type(adata).__name__}. Use anndata.read_h5ad for a file, "
            "and cg.consensus for a table of labels."
        )
    if not adata.n_obs:
        raise ValueError("adata has no cells. Check the filter that made it.")


def _check_request(adata: AnnData, key_added: str, n_levels: int) -> None:
    if adata.isbacked and adata.is_view:
        raise ValueError("A view of a backed object cannot be changed. Pass adata.to_memory().")
    check_count("n_levels", n_levels, 0)
    fields.check_key(adata, key_added)
