"""The data sets of a benchmark, and the ensembles that are drawn from them."""

import hashlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...hypergraph import Hypergraph, as_hypergraph
from ...methods.screening import screen
from ...support.arrays import Floats, Ints
from ...support.seeds import draw_seed
from ..comparison.accuracy import check_measures, truth_codes

_FORM = 'Pass a dict such as {"name": (pool, truth)}, where a pool holds the partitions to draw from.'


class Pool(NamedTuple):
    """The partitions to draw from, in a form that is quick to send to a worker, and the true classes."""

    labels: pd.DataFrame
    memberships: tuple[Floats, ...] | None
    partition_weight: Floats
    sample_weight: Floats
    classes: Ints

    @property
    def n_classes(self) -> int:
        return len(np.unique(self.classes[self.classes >= 0]))

    @property
    def contents(self) -> list[Any]:
        """All that a run's scores depend on."""
        codes = np.array([column.cat.codes for _, column in self.labels.items()], dtype=np.int32)
        return [codes, self.memberships, self.partition_weight, self.sample_weight, self.classes.tolist()]


class Draw(NamedTuple):
    """Some members of a pool, by position, and the seed of every run on them."""

    pool: Pool
    members: Ints
    seed: int

    def ensemble(self, shuffle: bool) -> tuple[Hypergraph, Ints]:
        """The members as an ensemble, and the pool's row of each of its samples."""
        pool, n_samples = self.pool, len(self.pool.classes)
        rows = np.random.default_rng(self.seed).permutation(n_samples) if shuffle else np.arange(n_samples)
        labels = pool.labels.iloc[rows, self.members]
        weights: dict[str, Any] = {
            "partition_weight": pool.partition_weight[self.members],
            "sample_weight": pool.sample_weight[rows],
        }
        if pool.memberships is None:
            return Hypergraph.from_labels(labels, missing=(), **weights), rows
        soft = [pd.DataFrame(pool.memberships[member][rows], labels.index) for member in self.members]
        return Hypergraph.from_memberships(dict(zip(labels, soft, strict=True)), **weights), rows


def as_pools(datasets: Any, largest_size: int, measures: dict[str, Any]) -> dict[str, Pool]:
    """Check every data set before any is run."""
    if not isinstance(datasets, Mapping):
        raise TypeError(f"datasets is a {type(datasets).__name__}. {_FORM}")
    if not datasets:
        raise ValueError(f"datasets is empty. {_FORM}")
    pools = {}
    for name, dataset in datasets.items():
        if str(name) in pools:
            raise ValueError(f"Two data sets are called {str(name)!r}. Give each its own name.")
        if not isinstance(dataset, tuple | list) or len(dataset) != 2 or dataset[1] is None:
            raise TypeError(f"The data set {name!r} is not a pair of a pool and its truth. {_FORM}")
        try:
            pools[str(name)] = _as_pool(dataset[0], dataset[1], largest_size, measures)
        except (ValueError, TypeError) as error:
            error_type = TypeError if isinstance(error, TypeError) else ValueError
            raise error_type(f"In the data set {name!r}: {error}") from error
    return pools


def draw(pool: Pool, name: str, size: int, number: int, seed: int) -> Draw:
    """Members without replacement. They depend on these arguments alone, not on the rest of the study."""
    name_code = int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:4])
    rng = np.random.default_rng([name_code, size, number, seed])
    return Draw(pool, rng.choice(np.flatnonzero(pool.partition_weight), size, replace=False), draw_seed(rng))


def _as_pool(partitions: Any, truth: Any, largest_size: int, measures: dict[str, Any]) -> Pool:
    pool = as_hypergraph(partitions)
    screen(partitions, pool)
    if (n_members := np.count_nonzero(pool.partition_weight)) < largest_size:
        raise ValueError(
            f"{largest_size} members cannot be drawn from a pool of {n_members}. "
            f"Pass sizes of at most {n_members}, or a larger pool."
        )
    classes = truth_codes(truth, pool)
    check_measures(measures, pool, classes)
    return Pool(pool.to_frame(), pool.memberships, pool.partition_weight, pool.sample_weight, classes)
