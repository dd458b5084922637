"""Group similar atoms, and pool the groups that the members cannot tell apart."""

import numpy as np

from ..graphs.coarsening import similar_groups
from ..graphs.factored import atom_graph
from ..support.arrays import Ints, by_group, crossed, totals
from .constants import SLACK
from .criteria import evidence
from .limits import LINKS
from .overlap import Overlap
from .subset import Subset, n_leaves
from .tree import Tree


def similar_atoms(subset: Subset, rng: np.random.Generator) -> Ints:
    """The leaves of the tree: the atoms themselves if they are few, or else small groups of them.

    An atom that is a whole component is a leaf in any case, and does not make the others' groups finer.
    """
    atoms, leaves = subset.atoms, np.arange(subset.atoms.n_atoms)
    linked = np.flatnonzero(np.bincount(subset.component)[subset.component] > 1)
    if len(linked) < atoms.n_atoms:
        atoms = atoms.take(linked, atoms.mass[linked])
    if not len(linked) or len(linked) <= (n_groups := n_leaves(atoms)):
        return leaves
    # Large hyperedges say less, but one wrong label in a tiny one must not outweigh them all.
    weight = atoms.hyperedge_weight / np.sqrt(np.maximum(atoms.label_share, SLACK))
    leaves[linked] = similar_groups(atom_graph(atoms, weight), n_groups, rng)
    return crossed(leaves, subset.component)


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
    return max(SLACK, float(np.average(overlap.disagreement, weights=totals(overlap.group, overlap.vote))))
