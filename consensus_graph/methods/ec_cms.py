"""Self-enhancement of the co-association matrix."""

from dataclasses import dataclass, replace
from typing import ClassVar

from ..graphs import WeightedGraph, reliability
from ..graphs.dense import require_square, similarity_graph
from ..graphs.enhancement import enhance
from ..graphs.entropy import THETA
from ..hypergraph import Hypergraph, row_links
from ..partitioners import PartitionerLike
from ..support.checks import check_count, check_positive, check_share
from .base import GraphMethod

MAX_ATOMS = 6000


@dataclass(frozen=True)
class ECCMS(GraphMethod):
    """Smooth the graph of `LWEA` along the pairs that most members join, which keep their values.

    Each round is cubic in the distinct label rows. A sample and itself are treated like two samples
    with the same labels, which leaves the optimum off the diagonal as it is.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with average "linkage".
    alpha : float
        The share of all members that must join a pair for it to be trusted, above 0 and at most 1. With
        many missing labels few pairs are, and the method nears `LWEA`.
    fidelity : float
        The paper's λ: the larger, the closer the other pairs stay to the graph of `LWEA`. The authors
        tune it for each data set. The 0.01 of their demo smooths too much on most ensembles.
    theta : float
        As for `reliability`.
    max_iter : int
        The most rounds of the solver.
    tol : float
        It ends when no matrix changes by more than this share in a round.

    References
    ----------
    Jia, Tao, Wang and Wang, "Ensemble clustering via co-association matrix self-enhancement", IEEE
    Transactions on Neural Networks and Learning Systems, 2023.
    """

    name: ClassVar[str] = "ec_cms"
    partitioner: PartitionerLike = "linkage"
    alpha: float = 0.75
    fidelity: float = 0.4
    theta: float = THETA
    max_iter: int = 100
    tol: float = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("alpha", self.alpha)
        check_count("max_iter", self.max_iter)
        for option in ("fidelity", "theta", "tol"):
            check_positive(option, getattr(self, option))

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        atoms = ensemble.atoms
        require_square(atoms.n_atoms, "distinct label rows", MAX_ATOMS, copies=14)
        vote = atoms.hyperedge_weight / atoms.n_members
        together = row_links(atoms.incidence.to_sparse(), vote).toarray()
        # The margin keeps a share of exactly alpha, whatever the rounding.
        together[together < self.alpha * (1 - 1e-12)] = 0
        trust = ensemble.numbering.by_merged(reliability(ensemble, theta=self.theta))
        weighted = row_links(atoms.incidence.to_sparse(), vote * trust).toarray()
        enhanced = enhance(weighted, together, atoms.mass, self.fidelity, self.max_iter, self.tol)
        graph = similarity_graph(ensemble, enhanced.similarity, atoms=True)
        return replace(graph, converged=enhanced.converged)
