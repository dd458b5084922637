"""Slow, obvious versions of what the library computes, and the inputs that tests share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

# The five-sample example in J. Béjar's lecture "Consensus Clustering".
LECTURE = np.array([[1, 2, 1], [1, 2, 1], [1, 1, 2], [2, 1, 2], [2, 3, 2]])


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())["cases"]


def random_labels(seed, n_samples=30, n_partitions=5, most=4, gaps=0.0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(rng.integers(2, most + 1, n_partitions), size=(n_samples, n_partitions))
    return np.where(rng.random(labels.shape) < gaps, -1, 2 * labels)


def incidence(labels):
    """Clusters in order of first appearance, and each one's partition."""
    pairs = [(at, label) for at, column in enumerate(labels.T) for label in pd.unique(column[column >= 0])]
    return np.array([labels[:, at] == label for at, label in pairs], float).T, np.array(
        [at for at, _ in pairs]
    )


def together(column):
    return (column[:, None] == column) & (column >= 0)


def coassociation(labels, weight=None):
    return np.average([together(column) for column in labels.T], axis=0, weights=weight)


def same_partition(a, b):
    return np.array_equal(pd.factorize(np.asarray(a))[0], pd.factorize(np.asarray(b))[0])


def all_partitions(n_samples):
    """Every partition, as rows of labels."""
    rows = [[0]]
    for _ in range(n_samples - 1):
        rows = [[*row, label] for row in rows for label in range(max(row) + 2)]
    return np.array(rows)
