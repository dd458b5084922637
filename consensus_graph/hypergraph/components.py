"""Connected components by a disjoint-set forest.

SciPy needs an edge for every label, with which the default method takes three times as long.
"""

import numpy as np

from ..support.arrays import Ints, renumber
from ..support.jit import inlined, kernel
from .incidence import Incidence
from .kernels import Rows


def row_components(incidence: Incidence) -> Ints:
    """Number the sets of rows that chains of hyperedges connect. Every row must have a hyperedge."""
    rows, root = incidence.rows, np.arange(incidence.n_columns)
    _join_columns(rows, root)
    return renumber(root[rows.indices[rows.indptr[:-1]]])


@kernel
def _join_columns(rows: Rows, parent: Ints) -> None:
    """Leave in `parent` the first of all the columns that rows connect to each."""
    for row in range(len(rows.indptr) - 1):
        root = -1
        for at in range(rows.indptr[row], rows.indptr[row + 1]):
            if parent[rows.indices[at]] != root:
                other = find_root(parent, parent[rows.indices[at]])
                if root < 0 or other < root:
                    root, other = other, root
                if other >= 0:
                    parent[other] = root
    for column in range(len(parent)):
        parent[column] = parent[parent[column]]


@inlined
def find_root(parent: Ints, item: int) -> int:
    """The root of an item, halving the path on the way."""
    while parent[item] != item:
        parent[item] = parent[parent[item]]
        item = parent[item]
    return item
