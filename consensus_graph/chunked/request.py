"""Refuse what cannot be done from a subset, before any pass is made."""

from typing import Any

from ..methods.base import Method
from ..methods.registry import METHODS
from ..metrics import Measure
from ..partitioners import PARTITIONERS
from ..support.advice import option
from .chunks import OR_IN_MEMORY

# The first answers with one member's own labels, and the others need every distinct row.
_NEED_ALL_ROWS = ("best_of_k", "ecpcs_hc", "pta", "ptgp", "ec_cms")
CHUNKED_METHODS = tuple(name for name in METHODS if name not in _NEED_ALL_ROWS)


def check_request(methods: list[Method], select_by: Measure, network: Any, sample_weight: Any) -> None:
    """Raise for a method or an option that needs all samples at once."""
    for name, value in {"network": network, "sample_weight": sample_weight}.items():
        if value is not None:
            raise ValueError(
                option(name) + " cannot be used on a table in chunks. Leave it out" + OR_IN_MEMORY
            )
    for method in methods:
        if method.name not in CHUNKED_METHODS or type(method) is not METHODS[method.name]:
            raise ValueError(
                f"The method {method.name!r} cannot work chunk by chunk. Choose from "
                f"{', '.join(CHUNKED_METHODS)}" + OR_IN_MEMORY
            )
        if method.backend is not None and type(method.backend) not in PARTITIONERS.values():
            raise ValueError(
                f"The partitioner {method.backend.name!r} cannot work chunk by chunk. Choose from "
                f"{', '.join(PARTITIONERS)}" + OR_IN_MEMORY
            )
    refuse_function(select_by)


def refuse_function(measure: Measure) -> None:
    """Raise for a measure that reads the samples, and not their counts."""
    if measure.reads == "labels":
        raise ValueError(
            "A measure given as a function reads all labels at once, so it cannot work chunk by chunk. "
            "Name a measure, such as 'adjusted_rand'."
        )
