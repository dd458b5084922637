"""The line that tells the user what was read."""

import pandas as pd

from .cells import Sheet, listed
from .options import ReadOptions


def summary(
    frame: pd.DataFrame, sheets: list[Sheet], origin: str, options: ReadOptions, features: bool
) -> str:
    """Say how large a table is, how its sources were understood, and which columns are used."""
    noun = "feature" if features else "partition"
    joined = f"joined by {'row' if isinstance(frame.index, pd.RangeIndex) else 'id'}"
    notes = [*sheets[0].layout] if len(sheets) == 1 else [joined]
    if (fewest := min(len(sheet.lines) for sheet in sheets)) < len(frame):
        notes.append(f"the shortest has {counted(fewest, 'sample')}")
    if options.get("truth") is not None:
        notes.append(f"truth from {options['truth']!r}")
    if empty := [name for name, column in frame.items() if not features and column.cat.categories.empty]:
        notes.append(f"no labels in {listed(empty)}")
    return "Read " + description(len(frame), [*frame], noun, origin, notes)


def description(n_samples: int, used: list[str], noun: str, origin: str, notes: list[str]) -> str:
    """What follows the verb in a summary."""
    shape = f"{counted(n_samples, 'sample')} × {counted(len(used), noun)}"
    return f"{shape} from {origin} ({', '.join(notes)}). Columns used: {listed(used, 30)}."


def counted(count: int, noun: str) -> str:
    """Such as "1 sample" or "1,200 samples"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
