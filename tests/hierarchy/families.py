"""Small ensembles of the kinds that people bring. Each takes a generator, and returns (labels, truth)."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from tests import planted


def points(rng, sizes, n_features=4, spread=4.0, stretch=1.0):
    """Gaussian classes, each drawn out along a direction of its own."""
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres, axes = rng.standard_normal((2, len(sizes), n_features))
    along = stretch * axes[truth] * rng.standard_normal((len(truth), 1))
    return spread * centres[truth] + along + rng.standard_normal(along.shape), truth


def lloyd(rng, X, k):
    labels = cdist(X, X[rng.choice(len(X), k, replace=False)]).argmin(axis=1)
    for _ in range(8):
        labels = cdist(X, [X[labels == label].mean(axis=0) for label in np.unique(labels)]).argmin(axis=1)
    return labels


def tree_cut(rng, X, k, method="ward"):
    return fcluster(linkage(X + 0.3 * rng.standard_normal(X.shape), method), k, "maxclust")


def algorithms(rng):
    """Several algorithms, each told the true k."""
    X, truth = points(rng, [150, 80, 40, 20, 10], n_features=2, spread=6)
    methods = ["ward", "average", "complete", "single", "weighted"] * 2
    return np.column_stack([*(tree_cut(rng, X, 5, each) for each in methods), lloyd(rng, X, 5)]), truth


def kmeans(rng):
    """K-means with k anywhere from 2 to 30, on long classes."""
    X, truth = points(rng, [100] * 7, n_features=8, spread=3, stretch=2.5)
    return np.column_stack([lloyd(rng, X, k) for k in rng.integers(2, 31, 10)]), truth


def overfine(rng):
    """K-means with two or three times as many clusters as there are classes, which overlap."""
    X, truth = points(rng, [50] * 16, n_features=6, spread=2, stretch=1.5)
    return np.column_stack([lloyd(rng, X, k) for k in rng.integers(20, 61, 8)]), truth


def sweeps(rng):
    """One algorithm from coarse to fine."""
    X, truth = points(rng, [30] * 12, spread=3, stretch=0.5)
    return np.column_stack([tree_cut(rng, X, k) for k in (4, 6, 8, 10, 11, 12, 13, 15, 18)]), truth


def repeats(rng):
    """K-means at the true k, from different starts."""
    X, truth = points(rng, [25] * 20, n_features=3, spread=5, stretch=0)
    return np.column_stack([lloyd(rng, X, 20) for _ in range(15)]), truth


def mixed(rng):
    """Several algorithms with a rough k, each on some of the features."""
    X, truth = points(rng, [120, 80, 60, 30, 10], n_features=12, spread=1.6, stretch=0)
    views = [X[:, rng.choice(12, 7, replace=False)] for _ in range(10)]
    models = [lloyd, tree_cut] * 5
    return np.column_stack(
        [f(rng, view, rng.integers(3, 9)) for f, view in zip(models, views, strict=True)]
    ), truth


def cells(rng):
    """A sweep over common and rare types."""
    X, truth = points(rng, [200, 120, 60, 12, 6], n_features=8, spread=1.8, stretch=0.3)
    return np.column_stack([tree_cut(rng, X, k) for k in (3, 4, 5, 5, 6, 6, 7, 8, 9)]), truth


def spatial(rng):
    """Layers that every member sees through noise of its own and noise that all share."""
    depth = rng.random(800)
    seen = depth[:, None] + 0.05 * rng.standard_normal((800, 1)) + 0.1 * rng.standard_normal((800, 15))
    borders = np.sort(np.array([0.1, 0.3, 0.3, 0.7, 0.7, 0.9]) + 0.05 * rng.standard_normal((15, 6)))
    labels = np.column_stack(list(map(np.digitize, seen.T, borders, strict=True)))
    return labels, np.digitize(depth, [0.3, 0.7])


def posterior(rng):
    """Draws from the posterior of a mixture, with a few spurious clusters each."""
    X, truth = points(rng, [30] * 5, spread=2, stretch=0)
    odds = -cdist(X, [X[truth == label].mean(axis=0) for label in range(5)], "sqeuclidean") / 2
    labels = (odds[:, None] + rng.gumbel(size=(150, 100, 5))).argmax(axis=2)
    return np.where(rng.random(labels.shape) < 0.05, rng.integers(5, 9, labels.shape), labels), truth


def networks(rng):
    """Each member joins some small communities at random, and a few nodes waver between two."""
    truth = np.repeat(np.arange(20), rng.integers(10, 40, 20))
    other = np.where(rng.random(len(truth)) < 0.05, rng.integers(20, size=len(truth)), truth)
    seen = [np.where(rng.random(len(truth)) < 0.5, truth, other) for _ in range(20)]
    return np.column_stack([rng.integers(14, size=20)[labels] for labels in seen]), truth


def touching(rng):
    return planted.touching(20, blur=0.1, seed=rng.integers(1000))


def entities(rng):
    return planted.entities(600, mean_size=1.3, seed=rng.integers(1000))


def noisy(rng):
    return planted.noisy_copies(1200, 20, 30, noise=0.6, seed=rng.integers(1000))


def junk(rng):
    return planted.noisy_copies(600, 24, 20, junk=True, seed=rng.integers(1000))


FAMILIES = {
    make.__name__: make
    for make in (
        *(algorithms, kmeans, overfine, sweeps, repeats, mixed, cells, spatial, posterior, networks),
        *(touching, entities, noisy, junk),
    )
}
