"""Median partitions: the partition most like the members, under any measure.

An `Objective` scores partitions and moves, and knows nothing of the searches that use it.
"""

from .annealing import Annealing
from .best_of_k import BestOfK
from .genetic import Genetic
from .hill_climbing import HillClimbing

__all__ = ["Annealing", "BestOfK", "Genetic", "HillClimbing"]
