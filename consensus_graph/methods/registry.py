"""The methods by name. A new method is one module and one line here."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, cast

from ..hypergraph import LabelsLike
from ..partitioners import PartitionerLike
from ..support.checks import check_choice
from .auto import Auto
from .base import GraphMethod, Method
from .custom import CustomMethod
from .eac import EAC
from .ec_cms import ECCMS
from .ecpcs import ECPCSHC, ECPCSMC
from .hbgf import HBGF
from .kcc import KCC
from .lce import LCE
from .least_squares import LeastSquares
from .locally_weighted import LWEA, LWGP
from .median import Annealing, BestOfK, Genetic, HillClimbing
from .mixture import Mixture
from .nmf import NMF
from .on_networks import ECG, FastEnsemble
from .probability_trajectories import PTA, PTGP
from .qmi import QMI
from .result import ConsensusResult
from .sec import SEC
from .strehl_ghosh import CSPA, HGPA, MCLA
from .voting import Voting

_BUILT_IN: list[type[Method]] = [
    Auto,
    CSPA,
    HGPA,
    MCLA,
    HBGF,
    EAC,
    LWEA,
    LWGP,
    ECPCSHC,
    ECPCSMC,
    PTA,
    PTGP,
    LCE,
    ECCMS,
    Voting,
    LeastSquares,
    QMI,
    KCC,
    SEC,
    Mixture,
    BestOfK,
    HillClimbing,
    Annealing,
    Genetic,
    NMF,
]
METHODS = {cast("MethodName", method.name): method for method in _BUILT_IN}
# With those that cannot run on labels alone.
ALL_METHODS = METHODS | {method.name: method for method in (ECG, FastEnsemble)}

# fmt: off
type MethodName = Literal[
    "auto", "cspa", "hgpa", "mcla", "hbgf", "eac", "lwea", "lwgp", "ecpcs_hc", "ecpcs_mc", "pta", "ptgp",
    "lce", "ec_cms", "voting", "least_squares", "qmi", "kcc", "sec", "mixture", "best_of_k", "hill_climbing",
    "annealing", "genetic", "nmf", "ecg", "fast_ensemble",
]
# fmt: on
type MethodLike = MethodName | Method | Callable[..., LabelsLike | ConsensusResult]


def as_method(method: MethodLike | str, partitioner: PartitionerLike | None = None) -> Method:
    """The method for a name, an instance or a function, with the given partitioner."""
    if isinstance(method, type):
        raise TypeError(f"method is the class {method.__name__}. Pass an instance: {method.__name__}().")
    if hasattr(method, "fit_predict"):
        raise TypeError(
            f"{method!r} clusters features. Pass OnFeatures({method!r}) to run it on the co-association."
        )
    if isinstance(method, Method):
        chosen = method
    elif callable(method):
        chosen = CustomMethod(method)
    else:
        check_choice("method", method, ALL_METHODS)
        chosen = ALL_METHODS[method]()
    if partitioner is None:
        return chosen
    if not isinstance(chosen, GraphMethod):
        takers = ", ".join(name for name, each in METHODS.items() if issubclass(each, GraphMethod))
        raise ValueError(
            f"The method {chosen.name!r} takes no partitioner. Leave it out, or choose from: {takers}."
        )
    if chosen.partitioner != type(chosen).partitioner:
        raise ValueError(f"The partitioner is given twice: in {chosen!r} and as partitioner=. Give it once.")
    return replace(chosen, partitioner=partitioner)
