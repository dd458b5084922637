"""Group similar atoms, and pool the groups that the members cannot tell apart."""

import numpy as np

from ..graphs.coarsening import similar_groups
from ..graphs.factored import atom_graph
from ..support.arrays import Ints, by_group, crossed
from .constants import SLACK
from .criteria import evidence
from .limits import LINKS
from .overlap import Overlap
from .subset import Subset, n_leaves
from .tree import Tree


def similar_atoms(subset: Subset, rng: np.random.Generator) -> Ints:
    """The leaves of the tree: the atoms themselves if they are few, or else small groups of them."""
    atoms = subset.atoms
    if atoms.n_atoms <= (n_groups := n_leaves(atoms)):
        return np.arange(atoms.n_atoms)
    # Large hyperedges say less, but one wrong label in a tiny one must not outweigh them all.
    weight = atoms.hyperedge_weight / np.sqrt(np.maximum(atoms.label_share, SLACK))
    return crossed(similar_groups(atom_graph(atoms, weight), n_groups, rng), subset.component)


def pool(subset: Subset, leaves: Ints) -> Ints:
    """Pool the leaves that differ no more than independent errors would.

    Noisy copies of some classes pool into those classes. Members that cut a continuum in different
    places err together, so their leaves stay apart.
    """
    overlap = Overlap.count(subset.atoms.with_mass(subset.observed), leaves)
    # Plain co-association, since reliability would lead noisy members astray.
    tree = Tree.grow(overlap, subset.atoms.hyperedge_weight, by_group(leaves, subset.component))
    pooled = tree.labels(tree.pruned(evidence(tree, overlap), tree.top(subset.n_components)))
    # Very many leaves are linked only in part, so a large class may take several rounds to come together.
    is_unfinished = len(pooled) ** 2 > LINKS and pooled.max() < len(pooled) / 2
    return pool(subset, pooled[leaves]) if is_unfinished else pooled[leaves]


def noise_within(subset: Subset, pooled: Ints) -> float:
    """The chance that a member gives two samples of one group different labels, but at least `SLACK`."""
    overlap = Overlap.count(subset.atoms, pooled)
    return max(SLACK, 1 - float(np.average(overlap.share, weights=overlap.vote)))
