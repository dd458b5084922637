"""Ensembles that the tests of exports and figures share."""

import numpy as np
import pandas as pd

import consensus_graph as cg

HOSTILE = [
    "<script>window.ran=1</script>",
    "\"quoted\" & 'single'",
    "=1+1",
    "tab\tand\nline",
    "bell\x07null\x00",
    "]]><!--$x^$",
    "細胞 é",
    "007",
]


def noisy(n_samples, n_partitions, n_clusters, noise=0.2, missing=0.0, seed=0):
    """Damaged copies of one partition."""
    rng = np.random.default_rng(seed)
    shape = n_samples, n_partitions
    truth = np.arange(n_samples) % n_clusters
    labels = np.where(rng.random(shape) < noise, rng.integers(n_clusters, size=shape), truth[:, None])
    return np.where(rng.random(shape) < missing, -1, labels)


def named():
    """Forty named samples with repeated rows and missing labels. The last has no label at all."""
    labels = noisy(40, 5, 3, missing=0.05)
    labels[-1] = -1
    frame = pd.DataFrame(labels, index=[f"s{row}" for row in range(40)], columns=list("abcde"))
    return cg.Hypergraph.from_labels(frame)


def hostile():
    """Every name of a sample, partition or cluster is trouble for some format."""
    labels = np.array(HOSTILE, dtype=object)[[[0, 2, 5], [0, 2, 5], [0, 3, 5], [0, 2, 6]] + [[1, 4, 6]] * 4]
    return cg.Hypergraph.from_labels(labels, sample_names=HOSTILE, partition_names=HOSTILE[:3])


def awkward(scale=1):
    """Ensembles of odd shapes, by name. The scale multiplies the samples."""
    build, n = cg.Hypergraph.from_labels, 120 * scale
    plain, rows = noisy(n, 6, 3), np.arange(n)
    return {
        "more members than samples": lambda: build(noisy(30, 300, 3)),
        "many clusters": lambda: build(noisy(8 * n, 4, 400)),
        "singletons": lambda: build(np.column_stack([plain, rows])),
        "only singletons": lambda: build(rows[:, None]),
        "mostly missing": lambda: build(noisy(n, 12, 3, missing=0.9), missing=-1),
        "disjoint members": lambda: build(np.where(rows[:, None] * 6 // n == np.arange(6), plain, -1)),
        "one large class": lambda: build(np.where(rows[:, None] < 0.99 * n - 1, 5, plain)),
        "huge labels": lambda: build(2**63 - 1 - plain),
        "extreme weights": lambda: build(
            plain, partition_weight=np.logspace(-9, 9, 6), sample_weight=np.logspace(-9, 9, n)
        ),
        "zero weights": lambda: build(plain, partition_weight=[0, 1, 1, 1, 0, 1], sample_weight=rows % 3),
        "an empty member": lambda: build(np.column_stack([plain, np.full(n, -1)])),
        "one cluster": lambda: build(np.zeros((n, 3), int)),
        "one sample": lambda: build([[0, 1]]),
        "repeated names": lambda: build(plain, sample_names=rows % 5, partition_names=["a"] * 6),
        "tuple names": lambda: build(
            pd.DataFrame(
                plain,
                pd.MultiIndex.from_arrays([rows % 2, rows]),
                pd.MultiIndex.from_product([["a", "b"], [1, 2, 3]]),
            )
        ),
        "soft": lambda: cg.Hypergraph.from_memberships(
            list(np.random.default_rng(0).dirichlet([0.3] * 3, (4, n)))
        ),
    }
