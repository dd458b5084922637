"""A weighted ensemble of some distinct rows, which stands for the whole table."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from ..hypergraph import Atoms, Hypergraph, Weights
from ..hypergraph.coercion import as_weights
from ..support.advice import either, option
from ..support.arrays import Floats, Ints, frozen, ratio, totals, weighted_quantile
from ..support.memory import require_memory
from .chunks import CHANGED, Chunks, luck
from .counting import count_values
from .lookup import Lookup
from .repeats import counted
from .vocabulary import Block, Vocabulary

# The rows that are drawn: this many, or for each cluster of the median member, the second.
DRAWS, DRAWS_PER_CLUSTER = 2**17, 256


@dataclass(frozen=True, eq=False)
class WeightedSubset:
    """Each sample of `ensemble` is a distinct row of the partitions that have weight.

    `table` holds those rows, numbered by `vocabulary` and as the ensemble's hyperedges. `weightless` is
    the vocabulary of the other partitions. A subset that `is_complete` lacks no row.
    """

    chunks: Chunks
    vocabulary: Vocabulary
    weightless: Vocabulary | None
    ensemble: Hypergraph
    table: Ints
    is_complete: bool

    @property
    def n_samples(self) -> int:
        return sum(self.chunks.lengths or ())

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup.of(self.table, len(self.vocabulary.size))

    @cached_property
    def atoms(self) -> Atoms:
        """The rows, with every partition as a member: two that are the same here may differ elsewhere."""
        merged, weight = self.ensemble.atoms, self.ensemble.partition_weight
        share = (
            weight / weight.max() / totals(merged.of_partition, weight / weight.max())[merged.of_partition]
        )
        apart = replace(
            merged,
            table=self.table,
            offsets=self.vocabulary.offsets,
            member_weight=merged.member_weight[merged.of_partition] * share,
            of_partition=np.arange(len(weight)),
            first_sample=merged.first_sample[self.ensemble.numbering.merged],
        )
        return apart.with_mass(np.ones(merged.n_atoms))


class Odds(NamedTuple):
    """A row's chance to be drawn is `base` and the `claim` of each of its hyperedges."""

    base: float
    claim: Floats

    @classmethod
    def of(cls, vocabulary: Vocabulary, weight: Floats, n_samples: int) -> Odds:
        """Half of the draws are uniform. In the others, all of a member's clusters have the same claim."""
        counts, weight = np.diff(vocabulary.offsets), weight / weight.max()
        median = weighted_quantile(counts, 0.5, weight)
        n_draws = max(DRAWS, DRAWS_PER_CLUSTER * int(median))
        what = f"A subset of {len(vocabulary.size):,} clusters"
        require_memory(40 * min(n_draws, n_samples) * len(counts), what, "Use fewer or coarser members.")
        if n_samples <= n_draws:
            return cls(1.0, np.zeros(len(vocabulary.size)))
        by_member = n_draws / 2 * ratio(weight / weight.sum(), counts)
        return cls(n_draws / 2 / n_samples, np.repeat(by_member, counts) / vocabulary.size)

    def chance(self, block: Block) -> Floats:
        return block.sums(self.claim) + self.base


def draw_subset(
    chunks: Chunks, rng: np.random.Generator, partition_weight: Weights, missing: Any
) -> WeightedSubset:
    """Three passes: for the labels, to draw rows, and to count the drawn rows."""
    weight = as_weights(partition_weight, chunks.names, "partition_weight", -1)
    missing = () if missing is None else missing
    counts = count_values(chunks)
    chunks, n_samples = replace(chunks, lengths=counts.lengths), sum(counts.lengths)
    vocabulary = Vocabulary.of(counts, chunks, np.flatnonzero(weight), missing)
    weightless = None if weight.all() else Vocabulary.of(counts, chunks, np.flatnonzero(weight == 0), missing)
    if not len(vocabulary.size):
        reason = "every label is missing or weightless" if n_samples else "the table has no rows"
        raise ValueError(
            f"The ensemble is empty: {reason}. Check the table"
            + either(", ", " and ")
            + option("missing")
            + either(" and the weights.", ".")
        )
    weight = weight[weight > 0]

    odds = Odds.of(vocabulary, weight, n_samples)
    draw = partial(_draw, vocabulary, odds, np.unique(vocabulary.first), int(rng.integers(2**63)))
    drawn = frozen(chunks.reduce_blocks(draw, np.concatenate, "Drawing rows"), np.int32)
    chunks.screen(Hypergraph.from_labels(vocabulary.frame(drawn), missing=()))
    rows, is_complete = counted(chunks, vocabulary, drawn, n_samples)

    mass = rows.n_rows.astype(float)
    if not is_complete:
        # A row is in the subset if any of its repeats was drawn, as the first of each cluster always is.
        chance = np.where(
            np.isin(rows.first, vocabulary.first), 1, np.minimum(odds.chance(Block.of(rows.table)), 1)
        )
        mass /= 1 - (1 - chance) ** rows.n_rows
    ensemble = Hypergraph.from_labels(vocabulary.frame(rows.table), partition_weight=weight, missing=())
    if ensemble.n_hyperedges != len(vocabulary.size):
        raise ValueError(CHANGED)
    atoms = replace(ensemble.atoms, mass=frozen(mass), sample_mass=frozen(mass), sample_count=rows.n_rows)
    ensemble = replace(ensemble, atoms=atoms, all_atoms=atoms, sample_weight=atoms.sample_mass)

    table = frozen(np.where(rows.table >= 0, ensemble.labels + vocabulary.offsets[:-1].astype(np.int32), -1))
    number = np.empty(len(vocabulary.size) + 1, np.int64)
    number[rows.table] = table
    vocabulary = vocabulary.renumbered(number[:-1], list(ensemble.cluster_names))
    return WeightedSubset(chunks, vocabulary, weightless, ensemble, table, is_complete)


def _draw(vocabulary: Vocabulary, odds: Odds, certain: Ints, seed: int, block: Any, start: int) -> Ints:
    rows = vocabulary.read(block)
    drawn = luck(seed, start, len(block)) < odds.chance(rows)
    drawn[certain[slice(*np.searchsorted(certain, [start, start + len(block)]))] - start] = True
    return rows.table(np.flatnonzero(drawn)).astype(np.min_scalar_type(-len(odds.claim)))
