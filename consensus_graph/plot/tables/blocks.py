"""The co-association matrix in blocks, so that its size does not depend on the number of samples."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list

from ...graphs import FactoredGraph, coassociation_graph
from ...graphs.agglomeration import agglomerate
from ...graphs.coarsening import similar_groups
from ...methods import ConsensusResult, Solution
from ...methods.eac import EAC
from ...studies.monti import ResamplingConsensus
from ...support.arrays import Floats, Ints, ratio, renumber
from .results import check_result

MAX_BLOCKS = 600
_MAX_CLUSTERS = 1000


class Blocks(NamedTuple):
    """The ordered consensus matrix.

    Attributes
    ----------
    matrix : (n_blocks, n_blocks) array
        Of the votes on pairs of samples from two blocks, the share that joins them. NaN if no
        partition labels both.
    blocks : DataFrame
        The `size` and consensus `cluster` of each block. Clusters past the 1,000th share one, -1.
    tree : array
        A SciPy linkage matrix of the blocks, whose leaves are in order.
    of_sample : (n_samples,) array
        Each sample's block, or -1.
    """

    matrix: Floats
    blocks: pd.DataFrame
    tree: Floats
    of_sample: Ints


def coassociation(result: ConsensusResult | ResamplingConsensus) -> Blocks:
    """The co-association between blocks of samples, ordered by average linkage within and between clusters.

    Up to 600 distinct label rows, each is a block. Past that, a block holds similar samples of one
    consensus cluster, and its entries are exact means.
    """
    if isinstance(result, ResamplingConsensus):
        ensemble = result.ensemble.unmerged()
        result = ConsensusResult(ensemble, EAC(), Solution(result.labels[ensemble.atoms.sample]))
    check_result(result)
    atoms, graph = result.ensemble.atoms, coassociation_graph(result.ensemble, atoms=True)
    assert isinstance(graph, FactoredGraph)
    labels = np.minimum(result.solution.labels, _MAX_CLUSTERS)
    groups = np.arange(atoms.n_atoms) if atoms.n_atoms <= MAX_BLOCKS else _groups(graph, labels)
    coarse = graph.merge_rows(groups)
    voters = atoms.by_member(coarse.incidence.to_sparse()).toarray()
    matrix = np.minimum(
        ratio(
            coarse.to_sparse().toarray() * atoms.n_members, voters * atoms.member_weight @ voters.T, np.nan
        ),
        1,
    )
    cluster = np.empty(len(matrix), np.int64)
    cluster[groups] = np.where(labels < _MAX_CLUSTERS, labels, -1)
    size = np.bincount(groups, atoms.count).astype(np.int64)

    tree = _tree(np.nan_to_num(matrix), size, cluster)
    order = leaves_list(tree) if len(tree) else np.zeros(1, int)
    place = np.argsort(order)
    tree[:, :2] = np.append(place, len(place) + np.arange(len(tree)))[tree[:, :2].astype(int)]
    blocks = pd.DataFrame({"cluster": cluster[order], "size": size[order]})
    return Blocks(matrix[np.ix_(order, order)], blocks, tree, atoms.to_samples(place[groups]))


def _groups(graph: FactoredGraph, labels: Ints) -> Ints:
    """Similar atoms within each cluster. What the largest groups leave of a cluster is one more."""
    similar = similar_groups(graph, MAX_BLOCKS // 3, np.random.default_rng(0))
    crossed = pd.factorize(similar * (_MAX_CLUSTERS + 1) + labels)[0]
    rank = np.argsort(np.argsort(-np.bincount(crossed, graph.vertex_weight), kind="stable"))[crossed]
    return renumber(np.where((rank < MAX_BLOCKS) & (labels < _MAX_CLUSTERS), rank, MAX_BLOCKS + labels))


def _tree(similarity: Floats, size: Ints, cluster: Ints) -> Floats:
    """Average linkage that completes each consensus cluster before it joins any two."""
    if len(size) == 1:
        return np.empty((0, 4))
    # The bonus outweighs any similarity, and the mean of equal bonuses is that bonus.
    favoured = (1 + similarity + 2 * (cluster[:, None] == cluster)) * np.outer(size, size)
    merges = agglomerate(sparse.csr_array(favoured), size.astype(float))
    tree = merges.to_scipy(np.clip(np.where(merges.similarity > 2.5, 4, 2) - merges.similarity, 0, 1))
    # No merge is drawn below its children, and the child with the larger cluster comes first.
    height, first = [0.0] * len(size), np.where(cluster < 0, _MAX_CLUSTERS, cluster).tolist()
    for row in tree:
        left, right = sorted(map(int, row[:2]), key=first.__getitem__)
        row[:3] = left, right, max(row[2], height[left], height[right])
        height.append(row[2])
        first.append(first[left])
    return tree
