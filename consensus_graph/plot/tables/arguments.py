"""What figures and their tables accept."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from ...hypergraph import LabelsLike
from ...methods import ConsensusResult, Solution
from ...methods.eac import EAC
from ...studies.selection.monti import ResamplingConsensus
from ...support.lazy import refuse_lazy_result

type Clustering = ConsensusResult | ResamplingConsensus
type AnnotationsLike = pd.DataFrame | Mapping[Any, LabelsLike] | LabelsLike
type CoordinatesLike = ArrayLike | pd.DataFrame


def check_result(result: object) -> ConsensusResult:
    """Refuse anything but what `consensus` returns."""
    refuse_lazy_result(result)
    if not isinstance(result, ConsensusResult):
        raise TypeError(f"Expected the result of consensus(labels), not {type(result).__name__}.")
    return result


def as_result(result: Clustering) -> ConsensusResult:
    """A result as it is, or a resampling consensus as one."""
    if isinstance(result, ResamplingConsensus):
        ensemble = result.ensemble.unmerged()
        result = ConsensusResult(ensemble, EAC(), Solution(result.labels[ensemble.atoms.sample]))
    return check_result(result)
