"""Making the members from the cells' neighbour graph or from an embedding."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..generation.bases import BUILT_IN
from ..graphs import WeightedGraph
from ..graphs.networks import on_samples
from ..hypergraph import Hypergraph
from ..io.cells import listed
from ..methods import ConsensusResult
from ..support.checks import warn
from ..support.lazy import refuse_lazy

if TYPE_CHECKING:
    from anndata import AnnData


class MemberSource(NamedTuple):
    """A graph or an embedding, as the argument and the value that would name it."""

    argument: str
    key: str


def find_source(
    adata: AnnData, neighbors_key: str | None, obsp: str | None, use_rep: str | None
) -> MemberSource:
    """What the user named, or else the neighbour graph, or else the principal components."""
    if neighbors_key is not None:
        obsp = _graph_of(adata, neighbors_key)
    if obsp is not None:
        _check_present("obsp", obsp, adata.obsp)
        if obsp.endswith("distances"):
            raise ValueError(
                f"obsp={obsp!r} holds distances, but an edge must weigh more the closer its cells are. "
                f"Pass obsp={obsp.removesuffix('distances') + 'connectivities'!r}."
            )
        return MemberSource("obsp", obsp)
    if use_rep is not None:
        if use_rep != "X" or adata.X is None:
            _check_present("obsm", use_rep, adata.obsm)
        return MemberSource("use_rep", use_rep)
    if "connectivities" in adata.obsp:
        return MemberSource("obsp", "connectivities")
    if "X_pca" in adata.obsm:
        return MemberSource("use_rep", "X_pca")
    others = [f"obsp={key!r}" for key in adata.obsp if not key.endswith("distances")]
    others += [f"use_rep={key!r}" for key in adata.obsm]
    raise ValueError(
        "adata has neither a neighbour graph nor obsm['X_pca'] to make the members from. For raw counts, "
        "run sc.pp.normalize_total(adata), sc.pp.log1p(adata), sc.pp.pca(adata) and sc.pp.neighbors(adata) "
        f"first. Or pass {', '.join(others)}{', or ' * bool(others)}use_rep='X' if adata.X is ready to "
        "cluster, or keys= to combine clusterings in adata.obs."
    )


def cluster_cells(adata: AnnData, source: MemberSource, settings: dict[str, Any]) -> ConsensusResult:
    """The consensus of members made from `source`. A cell without any neighbour gets no label."""
    data: Any
    if source.argument == "obsp":
        if (base := settings.get("base")) != "leiden" and (
            base in [*BUILT_IN] or hasattr(base, "fit_predict")
        ):
            raise ValueError(
                f"base={base!r} needs features, and not the neighbour graph. Pass use_rep='X_pca'."
            )
        data, is_used = _graph(adata.obsp[source.key], source.key)
    else:
        data = adata.X if source.key == "X" else adata.obsm[source.key]
        # Indexing reads a backed matrix.
        data, is_used = data[:] if source.key == "X" and adata.isbacked else data, np.ones(adata.n_obs, bool)
    return _on_all_cells(_cluster(data, settings), is_used, adata.obs_names)


def _cluster(graph_or_embedding: Any, settings: dict[str, Any]) -> ConsensusResult:
    from ..estimators import ConsensusClustering

    refuse_lazy(graph_or_embedding)
    if "resolution" in settings:
        raise TypeError(
            "The members have a range of resolutions, and not one. Pass base='leiden' and "
            "parameters={'resolution': [0.5, 1, 2]}, or pass n_clusters."
        )
    return ConsensusClustering(**settings).fit(graph_or_embedding).result_


def _graph(matrix: Any, key: str) -> tuple[WeightedGraph, np.ndarray]:
    """The undirected graph of the cells that have a neighbour, and which those are."""
    directed = sparse.csr_array(matrix, dtype=float)
    adjacency = (directed + directed.T) / 2
    is_used = (adjacency != 0).sum(axis=1) > (adjacency.diagonal() != 0)
    if not is_used.any():
        raise ValueError(f"adata.obsp[{key!r}] joins no cells. Run sc.pp.neighbors(adata) again.")
    if not is_used.all():
        warn(
            f"{np.count_nonzero(~is_used):,} of the cells have no neighbour in obsp[{key!r}], and get no "
            "label. If cells were left out after the graph was made, run sc.pp.neighbors(adata) again."
        )
        adjacency = adjacency[is_used][:, is_used]
    return WeightedGraph.from_adjacency(adjacency), is_used


def _on_all_cells(result: ConsensusResult, is_used: np.ndarray, names: pd.Index) -> ConsensusResult:
    """Name the samples, and put back those that were left out. Rows without labels change no atom."""
    members = result.ensemble
    labels = np.full((len(names), members.n_partitions), -1, np.int32)
    labels[is_used] = members.labels
    ensemble = Hypergraph.from_labels(
        labels,
        missing=-1,
        sample_names=names,
        partition_names=members.partition_names,
        partition_weight=members.partition_weight,
        provenance=members.provenance,
    )
    if ensemble.n_atoms != members.n_atoms:
        ensemble = ensemble.unmerged()
    if members.network is not None:
        edges = WeightedGraph.from_adjacency(members.network, names=np.flatnonzero(is_used))
        ensemble = replace(ensemble, network=on_samples(edges, pd.RangeIndex(len(names))))
    return replace(result, ensemble=ensemble, choice=result.choice if is_used.all() else None)


def _graph_of(adata: AnnData, neighbors_key: str) -> str:
    """The name in `obsp` of the graph that ``sc.pp.neighbors`` made under a key."""
    graphs = {"neighbors": "connectivities"} if "connectivities" in adata.obsp else {}
    for key, entry in adata.uns.items():
        if isinstance(entry, Mapping) and "connectivities_key" in entry:
            graphs[key] = str(entry["connectivities_key"])
    if neighbors_key not in graphs:
        known = f"Choose from {listed([*graphs])}, or run" if graphs else "Run"
        raise ValueError(
            f"adata.uns has no neighbours under {neighbors_key!r}. "
            f"{known} sc.pp.neighbors(adata, key_added={neighbors_key!r})."
        )
    return graphs[neighbors_key]


def _check_present(attribute: str, key: Any, entries: Mapping[str, Any]) -> None:
    if not isinstance(key, str) or key not in entries:
        known = f"Choose from {listed([*entries], 30)}." if entries else "It is empty."
        raise ValueError(f"adata.{attribute} has no {key!r:.60}. {known}")
