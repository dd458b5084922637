"""Agglomerative clustering as a member of an ensemble, by SciPy."""

import numpy as np

from ..support.arrays import Floats, Ints
from ..support.checks import check_choice, check_count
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
    """Undo the last merges. Unlike a cut at a height, this is not upset by ties."""
    from scipy.cluster.hierarchy import fcluster

    if n_clusters > len(tree):
        return np.arange(len(tree) + 1)
    ranked = tree.copy()
    ranked[:, 2] = np.arange(len(tree))
    return fcluster(ranked, len(tree) - n_clusters + 0.5, "distance") - 1
