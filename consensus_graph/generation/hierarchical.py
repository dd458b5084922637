"""Agglomerative clustering as a member of an ensemble, by SciPy."""

import numpy as np

from ..support.arrays import Floats, Ints, frozen
from ..support.checks import check_choice, check_count
from ..support.jit import kernel
from .distances import Exemplars, distance_matrix, exemplars
from .features import Features

LINKAGES = ("average", "complete", "single", "ward", "weighted")


def fit_hierarchical(
    features: Features,
    rng: np.random.Generator,
    *,
    n_clusters: int,
    metric: str = "euclidean",
    linkage: str = "average",
) -> Exemplars:
    """R's `hclust` and `cutree`, where "ward" is called ward.D2 and "weighted" mcquitty.

    It takes time and memory in the square of the number of rows.
    """
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    check_count("n_clusters", n_clusters)
    check_choice("linkage", linkage, LINKAGES)
    distances = squareform(distance_matrix(features, metric), checks=False)
    tree = hierarchy.linkage(distances, linkage) if len(distances) else np.empty((0, 4))
    labels = cut_tree(tree, n_clusters)
    return exemplars(features, labels, np.arange(len(labels)), metric)._replace(tree=tree)


def cut_tree(tree: Floats, n_clusters: int) -> Ints:
    """Undo the last merges. Unlike SciPy's cut at a height, this is not upset by ties."""
    return _cut(frozen(tree[:, :2], np.int64), min(n_clusters, len(tree) + 1))


@kernel
def _cut(children: Ints, n_clusters: int) -> Ints:
    n_leaves = len(children) + 1
    labels = np.zeros(2 * n_leaves - 1, np.int64)
    for depth, (left, right) in enumerate(children[::-1]):
        labels[left] = labels[right] = labels[-1 - depth]
        if depth + 1 < n_clusters:
            labels[right] = depth + 1
    return labels[:n_leaves]
