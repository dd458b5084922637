"""Each step of the default method, and how to switch it off: the name to replace, and its stand-in."""

from unittest.mock import patch

import numpy as np
from scipy import sparse

from consensus_graph.hierarchy.constants import SHARPNESS, SLACK
from consensus_graph.hierarchy.drawn import Drawn

STEPS = {
    "Leave out unrelated members": ("survey.unrelated", lambda atoms, _: np.zeros(atoms.n_members, bool)),
    "Pool the leaves": ("survey.pool", lambda subset, leaves: leaves),
    "Measure the noise": ("survey.noise_within", lambda subset, groups: SLACK),
    "Weigh hyperedges by reliability": ("members.cluster_index", lambda entropy, _: np.ones(len(entropy))),
    "Let fine members lead the tree": ("survey.fineness", lambda atoms: 1),
    "Split by modularity": ("choice.modular_level", lambda *_: 1),
    "Lower its resolution": ("criteria.LENIENCE", 0),
    "Split by votes": ("choice.QUORUM", 2),
    "Remove noisy labels": ("overlap.Overlap.beyond_chance", lambda overlap, *_: overlap),
    "Sharpen the votes of unequal members": ("criteria.sharpness", lambda atoms: SHARPNESS),
    "Keep drawn groups": (
        "drawn.Drawn.find",
        lambda atoms, _: Drawn(sparse.csr_array((0, atoms.n_hyperedges)), np.zeros(0)),
    ),
    "Dissolve borders": ("choice._without_borders", lambda atoms, labels: labels),
    "Let atoms settle": ("survey.polished", lambda atoms, labels, *_: labels),
    "Aim the tree at a coarse k": ("choice._aimed_at", lambda choice, n_clusters: choice),
    "Meet the usual count": ("choice._with_usual_count", lambda choice: choice),
}


def without(step):
    """A context in which the step is off."""
    name, stand_in = STEPS[step]
    return patch(f"consensus_graph.hierarchy.{name}", stand_in)
