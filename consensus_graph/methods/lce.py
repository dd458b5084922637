"""The link-based cluster ensemble, with weighted connected triples."""

from dataclasses import dataclass
from typing import ClassVar

from ..graphs import WeightedGraph
from ..graphs.cluster_links import connected_triple_graph
from ..hypergraph import Hypergraph
from ..support.checks import check_share
from .base import GraphMethod


@dataclass(frozen=True)
class LCE(GraphMethod):
    """`HBGF` in which a sample also joins the hyperedges that resemble its own.

    Two hyperedges a and b of one member are alike by WCT(a, b), the sum of min(J(a, c), J(b, c)) over all
    other hyperedges c, where J is the Jaccard similarity. A missing label counts as the member's average.

    Parameters
    ----------
    partitioner : name, backend or function
        What cuts the graph. Published with "spectral".
    decay : float
        The similarity of the two most alike hyperedges, above 0 and at most 1.

    References
    ----------
    N. Iam-On, T. Boongoen and S. Garrett, "LCE: a link-based cluster ensemble method for improved gene
    expression data analysis", Bioinformatics 26, 2010.
    """

    name: ClassVar[str] = "lce"
    decay: float = 0.9

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("decay", self.decay)

    def graph(self, ensemble: Hypergraph) -> WeightedGraph:
        return connected_triple_graph(ensemble, self.decay)
