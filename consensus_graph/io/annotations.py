"""What a table holds beside its partitions, for the figures: annotations and coordinates."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..support.advice import option
from . import values
from .cells import Sheet
from .choosing import ChosenColumns, choose
from .obs_sheets import ObsSheet
from .options import ReadOptions

type Place = tuple[int, int]


def find_columns(sheets: list[Sheet], prefixes: list[str], wanted: str | Sequence[str] | None) -> list[Place]:
    """The file and position of each column that names or patterns pick."""
    return choose([sheet.names for sheet in sheets], prefixes, {"columns": wanted}).used if wanted else []


def without_bystanders(
    choice: ChosenColumns, sheets: list[Sheet], annotated: list[Place], options: ReadOptions
) -> list[Place]:
    """The chosen columns, less the annotations that nothing picks and any consensus that nothing names."""
    apart = set(annotated if options.get("columns") is None or "*" in choice.requests else ())
    named = choice.requests | {request.partition(":")[2] for request in choice.requests}
    for file, sheet in enumerate(sheets):
        if isinstance(sheet, ObsSheet):
            apart.update((file, at) for at, name in enumerate(sheet.names) if name in sheet.own - named)
    if not (used := [place for place in choice.used if place not in apart]):
        raise ValueError(
            "No column is left beside the annotations and any earlier consensus. "
            "Give the full names of those to use with " + option("columns") + "."
        )
    return used


def read_annotations(
    sheets: list[Sheet], places: list[Place], samples: pd.Index, options: ReadOptions
) -> pd.DataFrame | None:
    """Columns of numbers as floats, and others as categories. A later file fills an earlier one's gaps."""
    found: dict[str, pd.Series] = {}
    for file, at in places:
        sheet, name = sheets[file], sheets[file].names[at]
        column = pd.Series(_values(sheet, at, options), sheet.ids).reindex(samples)
        if name in found:
            column = found[name].astype(object).combine_first(column.astype(object)).infer_objects()
        found[name] = column
    return pd.DataFrame(found) if found else None


def read_coordinates(sheets: list[Sheet], samples: pd.Index) -> pd.DataFrame | None:
    """The embedding that the first .h5ad file with one gave."""
    for sheet in sheets:
        if isinstance(sheet, ObsSheet) and sheet.coordinates is not None:
            rows = pd.RangeIndex(len(sheet.lines)) if sheet.ids is None else sheet.ids
            return sheet.coordinates.set_axis(rows).reindex(samples)
    return None


def _values(sheet: Sheet, at: int, options: ReadOptions) -> Any:
    if isinstance(sheet, ObsSheet):
        return sheet.obs[sheet.names[at]].array
    markers = values.missing_markers(options.get("missing"))
    try:
        return values.to_numbers(sheet, at, None, markers)
    except ValueError:
        return values.to_classes(sheet.columns[at], markers)
