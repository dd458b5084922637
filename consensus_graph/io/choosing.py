"""Finding the columns that the user asked for."""

from collections import Counter
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..support.advice import option
from ..support.checks import as_list
from .cells import listed
from .options import ReadOptions


class ChosenColumns(NamedTuple):
    """Columns as (file, position), and the names and patterns that chose them."""

    used: list[tuple[int, int]]
    truths: list[tuple[int, int]]
    requests: set[str]


def choose(names: list[list[str]], prefixes: list[str], options: ReadOptions) -> ChosenColumns:
    """Match `columns` and `truth` with each file's column names, plain or as ``file:column``."""
    plain = {(file, at): name for file, own in enumerate(names) for at, name in enumerate(own)}
    full = {place: prefixes[place[0]] + name for place, name in plain.items() if len(names) > 1}
    exactly: dict[str, list[tuple[int, int]]] = {}
    for place, name in [*plain.items(), *full.items()]:
        exactly.setdefault(name, []).append(place)

    known, truth = f"The columns are {listed([*(full or plain).values()])}.", options.get("truth")
    if truth is not None and truth not in exactly:
        raise ValueError(f"There is no truth column {truth!r}. {known}")
    wanted, truths = options.get("columns"), exactly.get(truth or "", [])
    used, requests = set(plain if wanted is None else ()), set[str]()
    for request in map(str, [] if wanted is None else as_list(wanted)):
        for pattern in [request] if request in exactly else map(str.strip, request.split(",")):
            like = ([at for at, name in each.items() if fnmatchcase(name, pattern)] for each in (plain, full))
            if not (found := exactly.get(pattern) or next(like) or next(like)):
                raise ValueError(f"No column matches {pattern!r}. {known}")
            used, requests = used.union(found), requests | {pattern}
    if not (used := used.difference(truths)):
        raise ValueError(
            "No column is left beside the ids and the truth. Check "
            + option("delimiter")
            + " and "
            + option("id_column")
            + "."
        )
    for (_, name), uses in Counter((at[0], (full or plain)[at]) for at in [*used, *truths]).most_common(1):
        if uses > 1:
            raise ValueError(
                f"{uses} columns are named {name!r}. Rename them, or pass "
                + option("header", False)
                + " if it's a label."
            )
    return ChosenColumns(sorted(used), truths, requests)
