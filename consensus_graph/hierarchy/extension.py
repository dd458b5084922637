"""Label rows that took no part in the fit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from ..hypergraph import Incidence
from ..support.arrays import Floats, Ints
from .drawn import Drawn


class Extension(NamedTuple):
    """A row gets the label of its drawn group, or else the likeliest one in its component.

    It holds nothing by sample, so it is cheap to send, and a row's label depends on that row alone.
    `label_of_drawn` is -1 for a group that the labels divide, and in its last place, for no group.
    """

    odds: sparse.csr_array
    log_sizes: Floats
    component_of_label: Ints
    label_of_component: Ints
    drawn: Drawn
    label_of_drawn: Ints
    hyperedge_weight: Floats | None

    def labels(self, rows: Incidence, component: Ints) -> Ints:
        """The labels of rows that lie in the given components."""
        labels = rows.best(self.odds, self.log_sizes)[0]
        if len(self.label_of_component) > 1:
            labels = np.where(
                self.component_of_label[labels] == component, labels, self.label_of_component[component]
            )
        if self.drawn.n_groups:
            drawn = self.label_of_drawn[self.drawn.group_of(rows, self.hyperedge_weight)]
            labels = np.where(drawn >= 0, drawn, labels)
        return labels
