"""The co-association matrix in blocks, so that its size does not depend on the number of samples."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import leaves_list

from ...graphs.factored import atom_graph
from ...support.arrays import Floats, Ints, by_group, ratio
from .arguments import Clustering, as_result

_MAX_BLOCKS = 600
_MAX_CLUSTERS = 1000


class CoassociationBlocks(NamedTuple):
    """The ordered consensus matrix.

    Attributes
    ----------
    matrix : (n_blocks, n_blocks) array
        Of the votes on pairs of samples from two blocks, the share that joins them. NaN if no
        partition labels both.
    blocks : DataFrame
        The `size` and consensus `cluster` of each block. Past 1,000 clusters, a block of several has -1.
    tree : array
        A SciPy linkage matrix of the blocks, whose leaves are in order. Its cuts are the result's.
    of_sample : (n_samples,) array
        Each sample's block, or -1.
    """

    matrix: Floats
    blocks: pd.DataFrame
    tree: Floats
    of_sample: Ints


def coassociation(result: Clustering) -> CoassociationBlocks:
    """The co-association between blocks of samples, in the order of the result's tree of levels.

    Up to 600 distinct label rows, each is a block. Past that, a block holds similar samples of one
    consensus cluster, and its entries are exact means.

    Parameters
    ----------
    result : ConsensusResult or ResamplingConsensus
        The latter is ``selection[k]`` of `select_k`.

    Returns
    -------
    CoassociationBlocks
    """
    result = as_result(result)
    atoms = result.ensemble.atoms
    labels, hierarchy = result.solution.labels, result.hierarchy
    finest = atoms.n_atoms if atoms.n_atoms <= _MAX_BLOCKS else hierarchy.tree.n_leaves
    n_blocks = min(finest, max(_MAX_BLOCKS, min(result.n_clusters, _MAX_CLUSTERS)))
    groups = hierarchy.cut(n_blocks)
    coarse = atom_graph(atoms, atoms.hyperedge_weight).merge_rows(groups)
    voters = atoms.by_member(coarse.incidence.to_sparse()).toarray()
    votes = voters * atoms.member_weight @ voters.T
    matrix = np.minimum(ratio(coarse.to_sparse().toarray(), votes, np.nan), 1)
    cluster = by_group(groups, labels)
    cluster[groups[cluster[groups] != labels]] = -1
    size = np.bincount(groups, atoms.count).astype(np.int64)

    tree = hierarchy.linkage(n_blocks)
    _larger_first(tree, cluster)
    order = leaves_list(tree) if len(tree) else np.zeros(1, int)
    place = np.argsort(order)
    tree[:, :2] = np.append(place, len(place) + np.arange(len(tree)))[tree[:, :2].astype(int)]
    blocks = pd.DataFrame({"cluster": cluster[order], "size": size[order]})
    return CoassociationBlocks(matrix[np.ix_(order, order)], blocks, tree, atoms.to_samples(place[groups]))


def _larger_first(tree: Floats, cluster: Ints) -> None:
    """In each merge, put the side with the larger consensus cluster on the left."""
    first = np.where(cluster < 0, cluster.max() + 1, cluster).tolist()
    for row in tree:
        row[:2] = left, _ = sorted(map(int, row[:2]), key=first.__getitem__)
        first.append(first[left])
