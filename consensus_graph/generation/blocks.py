"""How well communities explain a network, under the degree-corrected planted partition model.

L. Zhang and T. P. Peixoto, "Statistical inference of assortative community structures", Physical
Review Research 2, 2020. M. E. J. Newman, "Equivalence between modularity optimization and maximum
likelihood methods for community detection", Physical Review E 94, 2016.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import gammaln, rel_entr

from ..graphs.agreement import at_rows
from ..graphs.leiden import Links
from ..support.arrays import Floats, Ints, by_group, ratio, totals

_BALANCING_STEPS = 20
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Blocks:
    """A partition of a network whose sizes are its degrees."""

    network: Links
    labels: Ints
    n_edges: float

    @cached_property
    def between(self) -> Links:
        return self.network.contract(self.labels)

    @cached_property
    def inside(self) -> Floats:
        """The share of all weight that lies within each community."""
        return np.maximum(self.between.size - self.between.outer, 0) / self.between.size.sum()

    @cached_property
    def expected(self) -> Floats:
        """The same by chance."""
        return np.square(self.between.size / self.between.size.sum())

    @property
    def modularity(self) -> float:
        return float(self.inside.sum() - self.expected.sum())

    def fit(self, components: Blocks) -> Floats:
        """Each component's gain in log-likelihood from a density for each community and one for the rest."""
        home, share = by_group(self.labels, components.labels), components.inside
        expected = ratio(self.expected, share[home])
        inside_all, expected_all = totals(home, self.inside), totals(home, expected)
        gain = rel_entr(*(np.maximum(share - each, _ROUNDING) for each in (inside_all, expected_all)))
        gain += totals(home, rel_entr(self.inside, expected))
        # Groups that avoid themselves explain a network too, but are no communities.
        return self.n_edges * gain * (inside_all > expected_all + _ROUNDING)

    def cost(self, components: Blocks) -> Floats:
        """The nats that it takes to tell the sizes, members and densities of each component's communities."""
        home = by_group(self.labels, components.labels)
        n, k = np.bincount(components.labels), np.bincount(home)
        sizes = gammaln(n) - gammaln(k) - gammaln(n - k + 1)
        members = gammaln(n + 1) - gammaln(k + 1) - totals(home, gammaln(np.bincount(self.labels) + 1))
        densities = totals(home, np.log1p(self.n_edges * self.inside) / 2)
        return (sizes + members + densities) * (k > 1)

    @property
    def resolution(self) -> float:
        """The one at which modularity is the likelihood, if all communities had their mean density."""
        inside, expected = self.inside.sum(), self.expected.sum()
        if min(self.modularity, 1 - inside) <= _ROUNDING:
            return 0.0
        within, across = inside / expected, (1 - inside) / (1 - expected)
        return float((within - across) / np.log(within / across))

    def crowding(self) -> float:
        """How many times denser than the model says the link is that an edge between communities is part of.

        It is 1 if those edges fall at random, and far more if each community has a few neighbours.
        """
        outer, table = self.between.outer, self.between.to_sparse()
        if table.nnz == 0:
            return 1.0
        # Factors whose products, between different communities, add up to each one's outer weight.
        factor = outer / np.sqrt(outer.sum())
        for _ in range(_BALANCING_STEPS):
            factor = np.sqrt(ratio(factor * outer, factor.sum() - factor))
        squares = self.network._replace(weight=np.square(self.network.weight)).contract(self.labels).weight
        by_chance = at_rows(table, factor) * factor[table.indices]
        return float(ratio(np.square(table.data) - squares, by_chance).sum() / outer.sum())
