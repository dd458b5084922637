"""PTA and PTGP, which compare random walks between atoms, the paper's microclusters."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph
from ..graphs.dense import affinity_graph, require_affinity, similarity_graph
from ..graphs.trajectories import atom_trajectories
from ..hypergraph import Hypergraph
from ..partitioners import PartitionerLike
from ..support.checks import check_count
from .base import GraphMethod


@dataclass(frozen=True)
class _Trajectories(GraphMethod):
    n_neighbours: int | None = None
    n_steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_count("n_neighbours", 1 if self.n_neighbours is None else self.n_neighbours)
        check_count("n_steps", 1 if self.n_steps is None else self.n_steps)


@dataclass(frozen=True)
class PTA(_Trajectories):
    """Join distinct label rows by how alike the random walks from them are, and partition that graph.

    The walks follow each row's strongest co-association links, ties included. Each row counts once in
    the graph, and time and memory are quadratic in their number, u.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with average "linkage".
    n_neighbours, n_steps : int, optional
        How many of its strongest links each row keeps, and the length of the walks. By default both
        are √u / 2, and at most 20.

    References
    ----------
    D. Huang, J.-H. Lai and C.-D. Wang, "Robust ensemble clustering using probability trajectories",
    IEEE Transactions on Knowledge and Data Engineering 28, 2016.
    """

    name: ClassVar[str] = "pta"
    partitioner: PartitionerLike = "linkage"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        similarity = atom_trajectories(ensemble.atoms, self.n_neighbours, self.n_steps)
        return similarity_graph(ensemble, similarity, count_once=True, atoms=True)


@dataclass(frozen=True)
class PTGP(_Trajectories):
    """Join each distinct label row to each hyperedge by its mean `PTA` similarity to the rows there.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "spectral".
    n_neighbours, n_steps : int, optional
        As for `PTA`, whose cost this shares.

    References
    ----------
    D. Huang, J.-H. Lai and C.-D. Wang, "Robust ensemble clustering using probability trajectories",
    IEEE Transactions on Knowledge and Data Engineering 28, 2016.
    """

    name: ClassVar[str] = "ptgp"

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        atoms = ensemble.atoms
        require_affinity(atoms)
        similarity = atom_trajectories(atoms, self.n_neighbours, self.n_steps)
        affinity = atoms.incidence.transposed_dot(similarity).T / atoms.incidence.column_lengths
        return affinity_graph(ensemble, affinity, count_once=True, atoms=True)
