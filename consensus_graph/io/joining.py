"""Joining the tables of several sources by sample id."""

from collections import Counter
from itertools import chain
from pathlib import Path

import pandas as pd

from .ids import first_row_number


def join(frames: list[pd.DataFrame], sources: list[str]) -> pd.DataFrame:
    """Put tables side by side, with the samples in order of first appearance."""
    if len(frames) == 1:
        return frames[0]
    if any(isinstance(frame.index, pd.RangeIndex) for frame in frames):
        # Results for a table without ids have its row numbers for ids.
        frames = [
            each.reset_index(drop=True) if first_row_number(each.index) == 0 else each for each in frames
        ]
    _check_joinable(frames, sources)
    samples = frames[0].index
    for frame in frames[1:]:
        if not frame.index.equals(samples):
            samples = samples.append(frame.index.difference(samples, sort=False))
    samples = samples if isinstance(samples, pd.RangeIndex) else samples.astype(object)
    joined = pd.concat([frame.reindex(samples) for frame in frames], axis=1)
    return joined.set_axis(joined_names([[*frame] for frame in frames], sources), axis=1)


def joined_names(names: list[list[str]], sources: list[str]) -> list[str]:
    """The column names of all sources. One that several use gets its source's name in front."""
    uses, pairs = Counter(chain(*names)), zip(file_prefixes(sources), names, strict=True)
    return [prefix * (uses[name] > 1) + name for prefix, own in pairs for name in own]


def _check_joinable(frames: list[pd.DataFrame], sources: list[str]) -> None:
    first, first_source = frames[0].index, sources[0]
    for frame, source in zip(frames[1:], sources[1:], strict=True):
        pair = f"{first_source} and {source}"
        unnamed = [isinstance(index, pd.RangeIndex) for index in (first, frame.index)]
        if any(unnamed) and not all(unnamed):
            raise ValueError(f"Only one of {pair} has sample ids, so they cannot be joined. Give both ids.")
        if all(unnamed) and len(first) != len(frame):
            raise ValueError(
                f"{pair} have no ids and differ in length ({len(first):,} and {len(frame):,} samples). "
                "Give both an id column."
            )
        if {first_row_number(first), first_row_number(frame.index)} == {0, 1}:
            raise ValueError(
                f"Of {pair}, one numbers its rows from 0 and one from 1. Give both the same ids."
            )
    if not any(first.isin(frame.index).any() for frame in frames[1:]):
        raise ValueError(
            f"{first_source} shares no sample id with the other files: it has ids such as {first[0]!r}, "
            f"and {sources[1]} has {frames[1].index[0]!r}. Spell them alike. Parquet files that are parts "
            "of one table are combined if the output is Parquet too."
        )


def file_prefixes(sources: list[str]) -> list[str]:
    """What stands in front of each file's column names, where they must be told apart."""
    stems = [Path(source.removesuffix(".gz")).stem for source in sources]
    return [
        f"{stem}_{at}:" if len(set(stems)) < len(stems) else f"{stem}:" for at, stem in enumerate(stems, 1)
    ]
