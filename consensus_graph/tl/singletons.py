"""Clusters of one cell, for which ``rank_genes_groups`` would refuse the whole column."""

from dataclasses import replace

import numpy as np

from ..hierarchy.repair import filled
from ..methods import ConsensusResult, Solution


def without_singletons(result: ConsensusResult) -> ConsensusResult:
    """A cell that is alone joins the cluster that it most resembles, if any member puts it with one."""
    atoms, labels = result.ensemble.atoms, result.solution.labels
    is_alone = np.bincount(labels, atoms.count)[labels] == 1
    has_company = atoms.incidence.dot(atoms.incidence.transposed_dot((~is_alone).astype(float))) > 0
    if not (moves := is_alone & has_company).any():
        return result
    joined = filled(atoms, np.where(is_alone, -1, labels))
    staying = np.flatnonzero(is_alone & ~moves)
    joined[staying] = joined.max() + 1 + np.arange(len(staying))
    return replace(result, solution=Solution(joined).largest_first(atoms.mass))
