"""The options for reading a network, and what comes of it."""

from dataclasses import dataclass
from typing import Literal, TypedDict

import pandas as pd

from ...graphs import WeightedGraph
from ...support.advice import option

WITHOUT_WEIGHTS = "Mend it, or pass " + option("weight", False) + " to read the network without weights"


class NetworkOptions(TypedDict, total=False):
    """How to read a network. `read_network` describes each option."""

    ends: tuple[str, str] | None
    weight: str | Literal[False] | None
    header: bool | None
    bipartite: bool | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    sheet: str | None


@dataclass(frozen=True, eq=False)
class NetworkFile:
    """A network, its nodes' attributes by name, and how its file was understood, in words."""

    graph: WeightedGraph
    attributes: pd.DataFrame
    layout: list[str]


def check_options(options: NetworkOptions) -> None:
    """Refuse options that are malformed."""
    ends, weight = options.get("ends"), options.get("weight")
    for name in ("header", "bipartite"):
        if not isinstance(value := options.get(name), bool | None):
            raise TypeError(f"{name} must be True, False or None, not {value!r}.")
    if not isinstance(weight, str | None) and weight is not False:
        raise TypeError(f"weight must be a name, given as a string, or False, not {weight!r}.")
    if options.get("decimal") not in (None, ".", ","):
        raise ValueError(f"The decimal mark must be '.' or ',', not {options['decimal']!r}.")
    if ends is None:
        return
    if not isinstance(ends, tuple | list) or [*map(type, ends)] != [str, str] or len({*ends, weight}) < 3:
        raise ValueError(
            option("ends") + f" takes the names of two columns, neither of them the weights, not {ends!r}."
        )


def refuse_options(options: NetworkOptions, names: list[str], subject: str) -> None:
    """Refuse those of the named options that were given."""
    if given := [name for name in names if options.get(name) is not None]:
        raise ValueError(option(given[0]) + f" has no effect on {subject}. Leave it out.")
