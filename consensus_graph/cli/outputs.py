"""Handing a command's results to the user."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import consensus_graph as cg

from ..support.files import check_writable
from .messages import say

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

CONFIDENCE_DECIMALS = 4


def check_table_names(*outputs: Path | None) -> None:
    """Refuse, before any work is done, an output whose name promises a format that is not written."""
    from ..io.writing import delimiter_for

    for output in filter(None, outputs):
        delimiter_for(output)


def check_outputs(outputs: Mapping[str, Path | None], inputs: Sequence[str | int]) -> None:
    """Refuse outputs, given by option, that cannot be written or would replace an input or each other."""
    options: dict[Path, str] = {}
    for option, path in outputs.items():
        if path is not None:
            check_writable(path, inputs)
            if (other := options.setdefault(path.resolve(), option)) != option:
                raise click.UsageError(f"{other} and {option} name the same file. Give each its own.")


def write_output(frame: pd.DataFrame, output: Path | None, *, index: str | None = "id") -> None:
    """Write a table to a file, or to standard output if there is none."""
    from ..io.writing import write_table

    write_table(frame, sys.stdout.buffer if output is None else output, index=index)


def write_labels(frame: pd.DataFrame, output: Path | None) -> None:
    """Write the ``id,label,confidence`` table from a result's `to_frame`."""
    from ..io.writing import write_parquet

    frame = frame.round({"confidence": CONFIDENCE_DECIMALS})
    if output is not None and names_parquet(output):
        write_parquet(frame, output)
    else:
        write_output(frame, output)


def names_parquet(output: Path | None) -> bool:
    """Whether an output is to be one Parquet file."""
    return output is not None and output.suffix.lower() == ".parquet"


def write_consensus(result: cg.ConsensusResult, output: Path | None, levels: int | None, how: str) -> None:
    """Write a result's labels with a column for each of its best `levels`, and say what was found `how`."""
    cuts = {f"level_{k}": result.cut(k).labels for k in best_levels(result, levels)}
    write_labels(result.to_frame().assign(**cuts), output)
    say_consensus(result, levels, how)


def best_levels(result: cg.ConsensusResult, levels: int | None) -> list[int]:
    """The numbers of clusters that ``--levels`` asks for."""
    return result.levels.index[:levels].tolist() if levels else []


def say_consensus(result: cg.ConsensusResult, levels: int | None, how: str) -> None:
    """Say what was found `how`, and at which levels."""
    say(f"Consensus {how}: k = {result.n_clusters}, ANMI {result.anmi:.3f}.")
    if levels:
        counts = best_levels(result, levels)
        shortfall = f" There are no more than these {len(counts)}." if len(counts) < levels else ""
        say(f"Levels, best first: k = {', '.join(map(str, counts))}.{shortfall}")


def say_accuracy(labels: ArrayLike, truth: pd.Series | None, ensemble: cg.Hypergraph | None = None) -> None:
    """Report how well the labels match the truth, if there is one, and how well the members do."""
    if truth is None:
        return
    ari, nmi = cg.metrics.adjusted_rand(truth, labels), cg.metrics.nmi(truth, labels)
    line = f"Against {truth.name!r}: ARI {ari:.3f}, NMI {nmi:.3f}."
    if ensemble is not None:
        members = cg.metrics.against(truth.to_numpy(), ensemble, "adjusted_rand")
        line += f" The median member has an ARI of {members.median():.3f}, and the best {members.max():.3f}."
    say(line)
