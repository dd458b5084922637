"""Graphs from dense tables by atom, for the transformations whose result does not factor."""

from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..hypergraph import Atoms, Hypergraph, Incidence
from ..hypergraph.matrices import compressed
from ..support.arrays import Floats, Ints, ratio, spread
from ..support.memory import TooLargeError, require_dense
from .explicit import ExplicitGraph
from .factored import BipartiteGraph
from .origin import Origin

MAX_SIDE = 15_000
_WAY_OUT = "Use fewer members or samples, or a method that has no such limit: 'lwea', 'lwgp' or the default."
# A table, its edge list, and a partitioner's working copies of that.
_COPIES = 8


def require_square(side: int, things: str, most: int = MAX_SIDE, copies: float = _COPIES) -> None:
    """Refuse a table of all pairs of `side` items that is past the limit or the free memory."""
    if side > most:
        raise TooLargeError(
            f"This method compares all pairs of {things}, and {side:,} are past its limit of {most:,}. "
            f"{_WAY_OUT}"
        )
    require_dense(side, side, f"The table of all pairs of {things}", _WAY_OUT, copies)


def require_affinity(atoms: Atoms) -> None:
    """Refuse a table of atoms by hyperedges that is past the free memory."""
    require_dense(atoms.n_atoms, atoms.n_hyperedges, "The table of atoms and clusters", _WAY_OUT, _COPIES)


def require_steps(n_steps: float, most: float, what: str) -> None:
    """Refuse work that would take more than a few minutes."""
    if n_steps > most:
        raise TooLargeError(f"{what} takes {n_steps:.1e} steps, past the limit of {most:.0e}. {_WAY_OUT}")


def similarity_graph(
    ensemble: Hypergraph, similarity: Floats, *, count_once: bool = False, atoms: bool = False
) -> ExplicitGraph:
    """Join the samples by a symmetric (n_atoms, n_atoms) table.

    With `count_once`, every atom weighs 1, which its samples share.
    """
    rows = _rows(ensemble.atoms, count_once, atoms)
    side = len(rows.atom)
    require_dense(side, side, f"The graph of all pairs of {rows.unit}", _WAY_OUT, copies=4)
    edges = similarity[np.ix_(rows.atom, rows.atom)]
    edges *= np.outer(rows.scale, rows.scale)
    build = partial(similarity_graph, similarity=similarity, count_once=count_once)
    origin = Origin(ensemble, rows.unit, False, build)
    return ExplicitGraph(rows.mass, compressed(np.maximum(edges, edges.T)), origin=origin)


def affinity_graph(
    ensemble: Hypergraph, affinity: Floats, *, count_once: bool = False, atoms: bool = False
) -> BipartiteGraph:
    """Join the samples to the hyperedges by an (n_atoms, n_hyperedges) table, times the members' weights."""
    rows, numbering = _rows(ensemble.atoms, count_once, atoms), ensemble.numbering
    weight = ensemble.atoms.hyperedge_weight if atoms else numbering.weight
    require_dense(len(rows.atom), len(weight), f"The graph of {rows.unit} and clusters", _WAY_OUT, copies=4)
    table = affinity if atoms else spread(numbering.by_hyperedge(affinity.T).T, rows.atom, 0)
    incidence = Incidence.from_sparse(compressed(table))
    build = partial(affinity_graph, affinity=affinity, count_once=count_once)
    origin = Origin(ensemble, rows.unit, True, build, are_hyperedges=not atoms)
    return BipartiteGraph(np.append(rows.mass, weight), incidence, rows.scale, weight, origin=origin)


class _AtomVertices(NamedTuple):
    unit: Literal["samples", "atoms"]
    atom: Ints
    mass: Floats
    scale: Floats


def _rows(atoms: Atoms, count_once: bool, are_atoms: bool) -> _AtomVertices:
    if are_atoms:
        mass = np.ones(atoms.n_atoms) if count_once else atoms.mass
        return _AtomVertices("atoms", np.arange(atoms.n_atoms), mass, mass)
    if count_once:
        share = atoms.to_samples(ratio(1, atoms.count), fill=0)
        return _AtomVertices("samples", atoms.of_sample, share, share)
    return _AtomVertices("samples", atoms.of_sample, atoms.sample_mass, (atoms.of_sample >= 0).astype(float))
