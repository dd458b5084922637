"""Which columns of a table hold an edge's ends and its weight, if it is an edge list at all."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ...screening.coded import CodedTable
from ...screening.layouts import long_columns
from ...screening.names import names_algorithm, names_sample, words
from ...support.advice import either, option
from ..cells import Column, Sheet, is_number, listed, shape_of
from ..ids import first_row_number, is_row_number
from .headings import find_ends, names_no_weight, weight_names
from .options import NetworkOptions

# Fewer rows show no pattern.
_FEW = 10
# Below this lie neither dates such as 20240131 nor seconds since 1970.
_EARLIEST = 10**7


def choose_ends(sheet: Sheet, options: NetworkOptions) -> tuple[int, int]:
    """The positions of the source and the target."""
    if ends := options.get("ends"):
        return sheet.find(ends[0]), sheet.find(ends[1])
    if sheet.header and (named := find_ends(sheet.names)):
        return named
    first, second, *rest = [at for at in range(len(sheet.names)) if at >= _has_row_names(sheet)]
    if fault := _other_table(sheet, first, second, rest):
        first, second = max(combinations([first, second, *rest[:_FEW]], 2), key=partial(_n_shared, sheet))
        raise ValueError(
            fault
            + f" If each {sheet.unit} is an edge, name the columns of its two nodes, as in "
            + option("ends", (sheet.names[first], sheet.names[second]))
            + "."
        )
    return first, second


def choose_weight(sheet: Sheet, ends: tuple[int, int], options: NetworkOptions) -> int | None:
    """The position of the weights, if there are any."""
    if (wanted := options.get("weight")) is not None:
        return None if wanted is False else sheet.find(wanted)
    rest = [at for at in range(_has_row_names(sheet), len(sheet.names)) if at not in ends]
    named = weight_names([sheet.names[at] for at in rest if not sheet.columns[at].is_empty.all()])
    if len(named) == 1:
        return sheet.find(named[0])
    numeric = [at for at in rest if _is_mostly_numbers(sheet.columns[at])]
    if not (numeric := [at for at in numeric if not names_no_weight(sheet.names[at])]):
        return None
    name, doubt = (named or [sheet.names[numeric[0]]])[0], "may or may not hold"
    if _are_positions(sheet.names) and numeric[0] == max(ends) + 1:
        if _holds_times(sheet.columns[numeric[0]]):
            doubt = "looks like times, and not like"
        elif all(_holds_times(sheet.columns[at]) for at in numeric[1:]):
            return numeric[0]
    raise ValueError(
        f"Column {name!r} {doubt} weights, which are larger the closer two nodes are. Name the weights, "
        "as in " + option("weight", name) + ", or pass " + option("weight", False) + " for none."
    )


def _n_shared(sheet: Sheet, pair: tuple[int, int]) -> int:
    first, second = (set(sheet.columns[at].head.coded[1]) for at in pair)
    return len(first & second)


def _has_row_names(sheet: Sheet) -> bool:
    if not sheet.header or len(sheet.names) < 3:
        return False
    return not sheet.names[0] or is_row_number(sheet.names[0], sheet.columns[0].head)


def _are_positions(names: list[str]) -> bool:
    """Whether names such as 1, 2, 3 or V1, V2, V3 say nothing about the columns."""
    return len({shape_of(name) for name in names if name}) == 1 and names[-1][-1:].isdigit()


def _is_mostly_numbers(column: Column) -> bool:
    """A mistyped weight must be reported, and not make text of the whole column."""
    return 2 * sum(map(is_number, column.head.texts())) >= max(1, (~column.head.is_empty).sum())


def _holds_times(column: Column) -> bool:
    """Recognise years, dates and Unix times, or a clock that runs along the rows."""
    try:
        times = column.head.texts().astype(float)
    except ValueError:
        return False
    is_running = len(times) >= 2 * _FEW and (np.diff(times) >= 0).all() and column.head.variety > 0.5
    are_dates = _EARLIEST <= times.min() > times.max() / 10 or 1800 <= times.min() <= times.max() <= 2100
    return bool(are_dates or (is_running and not column.has_fractions))


def _other_table(sheet: Sheet, first: int, second: int, rest: list[int]) -> str | None:
    """Say why the first two columns, which no header calls nodes, are likely to be something else."""
    source, target, n_rows = sheet.columns[first], sheet.columns[second], len(sheet.lines)
    if _is_matrix(sheet, first):
        return "It looks like an adjacency matrix. " + either(
            "Load it as an array or a data frame, and pass that to WeightedGraph.from_adjacency.",
            "Save it as an edge list, with a row for each edge.",
        )
    has_ids = source.head.variety == 1 and source.variety == 1
    pairs = set(zip(source.head.texts(), target.head.texts(), strict=True))
    sources, targets = set(source.head.coded[1]), set(target.head.coded[1])
    # Two clusterings of the same samples give a few pairs of labels over and over.
    is_repetitive = 2 * len(pairs) < len(source.head) and len(source.encoded[1]) ** 2 < 4 * n_rows
    heading, next_heading = sheet.names[first], sheet.names[second]
    if (
        any(map(names_algorithm, (heading, next_heading)))
        or (has_ids and names_sample(heading) and words(heading) != words(next_heading))
        or (n_rows >= _FEW and (is_repetitive or (has_ids and target.variety < 0.4)))
    ):
        return "It looks like a table of labels, with a row for each sample, and not like an edge list."
    if (source.has_fractions or target.has_fractions) and not sources & targets:
        return "It looks like a table of measurements, and not like an edge list."
    if not rest or weight_names([sheet.names[rest[0]]]):
        return None
    third = sheet.columns[rest[0]]
    is_two_sided = (
        not sources & targets and not pc.any(pc.is_in(source.encoded[1], target.encoded[1])).as_py()
    )
    is_grid = is_two_sided and len(source.encoded[1]) * len(target.encoded[1]) < 2 * n_rows
    if is_two_sided and (is_grid or not third.is_numeric) and _is_long([source, target, third]):
        return "It looks like a long table, with a row for each label, and not like an edge list."
    # The third column holds nodes in "a binds b", and behind a time or a row number.
    thirds = set(third.head.coded[1])
    shared = len(thirds & (targets if third.is_numeric else sources | targets))
    has_nodes = shared > max(0.3 * len(thirds), _FEW / 2 * third.is_numeric)
    # Times may by chance be the numbers of some nodes too.
    has_nodes &= is_two_sided or (third.is_numeric and 2 * shared > len(targets) > 2 * len(sources & targets))
    is_counted = has_ids and n_rows >= _FEW and first_row_number(source.head.texts()) is not None
    is_counted = is_counted and target.variety < 1 and not third.has_fractions
    if has_nodes or is_counted or not all(_holds_times(sheet.columns[at]) for at in rest[1:]):
        return f"Its columns are {listed(sheet.names)}, and it is not plain which of them hold the nodes."
    return None


def _is_long(columns: list[Column]) -> bool:
    coded = [(column.encoded[0], pd.RangeIndex(len(column.encoded[1]))) for column in columns]
    return long_columns(CodedTable.from_columns(range(len(columns)), coded)) is not None


def _is_matrix(sheet: Sheet, first: int) -> bool:
    """Recognise a square of numbers, with or without names along its sides."""
    n_rows, columns = len(sheet.lines), sheet.columns
    if len(columns) < 3 or abs(len(columns) - n_rows) > 1 or not all(each.is_numeric for each in columns[1:]):
        return False
    if len(columns) > 4 or (sheet.names[1:] == list(columns[0].texts()) and not sheet.names[1].isdigit()):
        return True
    cells = np.array([column.texts() for column in columns[first:]])
    return np.array_equal(cells, cells.T)
