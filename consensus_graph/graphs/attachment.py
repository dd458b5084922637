"""Give an origin to a graph that no transformation made: a user's own, or a part of another."""

from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ..hypergraph import Hypergraph, Incidence
from ..hypergraph.coercion import as_names
from ..support.arrays import Ints, totals
from .base import WeightedGraph
from .explicit import contracted
from .factored import BipartiteGraph
from .origin import Origin


class _Form(NamedTuple):
    """The fields of an `Origin` that tell what the vertices are."""

    rows: Literal["samples", "atoms"] | None
    has_clusters: bool = False
    are_hyperedges: bool = False


_FORMS = (
    _Form("samples"),
    _Form(None, has_clusters=True, are_hyperedges=True),
    _Form("samples", has_clusters=True, are_hyperedges=True),
    _Form("atoms"),
    _Form(None, has_clusters=True),
    _Form("atoms", has_clusters=True),
)
_NAMING = (
    "Pass names= to from_adjacency: ensemble.sample_names for samples, or else vertices['name'] of "
    "cluster_graph or bipartite_graph."
)


def attached(graph: WeightedGraph, ensemble: Hypergraph) -> WeightedGraph:
    """The graph with an origin. If it has none, the number of its vertices and their names decide.

    A user's graph of samples may know more than their labels, so identical samples are not merged.
    """
    if not isinstance(graph, WeightedGraph):
        raise TypeError(
            f"A method's graph must be a WeightedGraph, not {type(graph).__name__}. "
            "Use WeightedGraph.from_adjacency."
        )
    if graph.origin is not None:
        return graph
    candidates = _of_size(graph, ensemble)
    if graph.names is not None:
        known = {form: as_names(origin.vertices()["name"]) for form, origin in candidates.items()}
        for form, names in known.items():
            if (position := _positions(graph.names, names)) is not None:
                ordered = graph if graph.names.equals(names) else graph.contract(position)
                return _in_form(ordered, form, candidates[form].ensemble)
        for names in known.values():
            if (is_known := graph.names.isin(names)).any():
                name = graph.names[np.argmax(~is_known | graph.names.duplicated())]
                raise ValueError(f"The graph's vertex '{name}' is unknown or repeated. {_NAMING}")
    if len(candidates) > 1:
        readings = " or ".join(origin.description for origin in candidates.values())
        raise ValueError(f"The graph's {graph.n_vertices:,} vertices could be {readings}. {_NAMING}")
    ((form, origin),) = candidates.items()
    return _in_form(graph, form, origin.ensemble)


def without_weightless_hyperedges(graph: WeightedGraph) -> WeightedGraph:
    """The graph less the vertices of weightless partitions, on which a partitioner might spend clusters."""
    origin = graph.origin
    if origin is None or not origin.are_hyperedges or origin.ensemble.partition_weight.all():
        return graph
    is_kept = np.append(np.ones(len(origin.samples), bool), origin.ensemble.numbering.merged >= 0)
    rest = replace(
        origin, ensemble=origin.ensemble.with_weighted_partitions(), build=partial(_rebuilt, origin)
    )
    return _with_origin(graph.contract(np.where(is_kept, np.cumsum(is_kept) - 1, -1)), rest)


def _rebuilt(origin: Origin, ensemble: Hypergraph, *, atoms: bool = False) -> WeightedGraph:
    return origin.build(origin.ensemble, atoms=atoms)


def _of_size(graph: WeightedGraph, ensemble: Hypergraph) -> dict[_Form, Origin]:
    """The different origins with as many vertices as the graph, by their form."""
    found: dict[tuple[int, int], tuple[_Form, Origin]] = {}
    for form in _FORMS:
        origin = _origin(graph, form, ensemble)
        if sum(counts := (len(origin.samples), len(origin.hyperedges))) == graph.n_vertices:
            parted = replace(origin, ensemble=ensemble.unmerged()) if origin.rows == "samples" else origin
            found.setdefault(counts, (form, parted))
    if not found:
        raise ValueError(
            f"The graph has {graph.n_vertices:,} vertices. A method's graph needs one per sample "
            f"({ensemble.n_samples:,}), one per hyperedge ({ensemble.n_hyperedges:,}), or both in that order."
        )
    return dict(found.values())


def _positions(given: pd.Index, names: pd.Index) -> Ints | None:
    """Where each given name is among `names`, if they are the same but for their order."""
    if given.equals(names):
        return np.arange(len(names))
    is_shuffled = given.is_unique and names.is_unique and given.isin(names).all()
    return names.get_indexer(given) if is_shuffled else None


def _origin(graph: WeightedGraph, form: _Form, ensemble: Hypergraph) -> Origin:
    return Origin(ensemble, build=partial(_in_form, graph, form), **form._asdict())


def _in_form(
    graph: WeightedGraph, form: _Form, ensemble: Hypergraph, *, atoms: bool = False
) -> WeightedGraph:
    """The `build` of a user's graph. One without vertex weights of its own takes the ensemble's."""
    origin = _origin(graph, form, ensemble)
    if origin.is_merged:
        return _with_origin(graph, origin)
    scale, mass = np.ones(graph.n_vertices), graph.vertex_weight
    if (mass == 1).all():
        mass, n_samples = origin.mass(), len(origin.samples)
        scale[:n_samples] = mass[:n_samples]
    graph = replace(graph, vertex_weight=mass)
    if not atoms:
        return _with_origin(graph, origin)
    groups = origin.atom_vertices()
    if (scale != 1).any():
        graph = contracted(graph.to_sparse(), groups, totals(groups, mass), scale)
    elif not np.array_equal(groups, np.arange(len(groups))):
        graph = graph.contract(groups)
    return _with_origin(graph, origin.merged())


def _with_origin(graph: WeightedGraph, origin: Origin) -> WeightedGraph:
    """A graph whose edges all join a sample to a hyperedge becomes one in which only the samples count."""
    if origin.rows and origin.has_clusters:
        adjacency, n_rows = graph.to_sparse(), len(origin.samples)
        block = adjacency[:n_rows, n_rows:]
        if 2 * block.count_nonzero() == adjacency.count_nonzero():
            scale, weight = np.ones(n_rows), np.ones(block.shape[1])
            graph = BipartiteGraph(graph.vertex_weight, Incidence.from_sparse(block), scale, weight)
    return replace(graph, origin=origin, names=None)
