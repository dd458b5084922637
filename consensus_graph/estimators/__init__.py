"""Clusterers with scikit-learn's interface."""

from .bagging import BaggedClustering
from .consensus import ConsensusClustering
from .fuzzy import FuzzyCMeans
from .landmark import LandmarkSpectral

__all__ = ["BaggedClustering", "ConsensusClustering", "FuzzyCMeans", "LandmarkSpectral"]
