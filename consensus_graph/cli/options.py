"""Options that several commands share. Each passes its value under the library's own keyword."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from .spelling import NAMES

type Command = Callable[..., Any]
type Decorator = Callable[[Command], Command]

NAMES_FOLDER = "consensus_graph.output_is_folder"


def stack(*decorators: Decorator) -> Decorator:
    """Join decorators into one, which lists their options in the order given."""

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def parse_clusters(text: str) -> int | range:
    """Read ``5`` as a number of clusters, and ``2-10`` as a range that includes both ends."""
    match = re.fullmatch(r"\s*(\d+)\s*(?:(?:-|:|\.\.)\s*(\d+)\s*)?", text)
    if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
        raise click.BadParameter(
            f"{text!r} is neither a positive number, such as 5, nor a range, such as 2-10."
        )
    return range(int(match[1]), int(match[2]) + 1) if match[2] else int(match[1])


def standardized(features: Any) -> Any:
    """The data frame as ``--standardize`` asks for it."""
    from sklearn.preprocessing import StandardScaler

    return StandardScaler().set_output(transform="pandas").fit_transform(features)


def output_option(help: str, *, required: bool = False) -> Decorator:
    """Make the ``-o`` option, passed as `output`: a path, or None for standard output."""

    def to_path(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
        if name == "-" and required:
            raise click.BadParameter("this command writes a file, so give a file name.")
        # A path drops the slash.
        context.meta[NAMES_FOLDER] = name is not None and name.endswith(("/", os.sep))
        return None if name in (None, "-") else Path(str(name))

    return click.option(
        "-o",
        "--output",
        type=click.Path(readable=False),
        metavar="FILE",
        callback=to_path,
        required=required,
        help=help,
    )


def file_option(*declarations: str, help: str) -> Decorator:
    """Make an option that names a further file to write."""
    return click.option(
        *declarations, type=click.Path(readable=False, path_type=Path), metavar="FILE", help=help
    )


def share_option(name: str, help: str, default: float | None = None) -> Decorator:
    """Make an option for a share above 0 and up to 1, without which all is taken."""
    help = f"{help}  [default: {default or 'all'}]"
    share = click.FloatRange(0, 1, min_open=True)
    return click.option(name, type=share, default=default, metavar="SHARE", help=help)


def method_option_for(examples: str) -> Decorator:
    """Make the ``--method`` option, with the examples that suit a command."""
    help = f"The consensus method, such as {examples}."
    return click.option("--method", default="auto", show_default=True, metavar="NAME", help=help)


table_output_option = output_option("Write to this .csv or .tsv file.  [default: standard output]")
clusters_option = click.option(
    "-k",
    "--clusters",
    "n_clusters",
    type=parse_clusters,
    metavar="K",
    help="The number of clusters, or a range to choose from, such as 2-10.  [default: chosen for you]",
)
method_option = method_option_for("cspa, hgpa, mcla, hbgf, eac, lwea, lwgp or voting")
partitioner_option = click.option(
    "--partitioner",
    metavar="NAME",
    help="What cuts a graph method's graph: spectral, metis, leiden, linkage or kahypar.",
)
seed_option = click.option(
    "--seed",
    "random_state",
    type=click.IntRange(min=0),
    metavar="N",
    default=0,
    help="The random seed.  [default: 0]",
)
jobs_option = click.option(
    "-j", "--jobs", "n_jobs", type=int, metavar="N", default=-1, help="Cores to use.  [default: all]"
)
levels_option = click.option(
    "--levels",
    type=click.IntRange(min=1),
    metavar="N",
    help="Add a column for each of the N best levels: nested clusterings, coarser and finer.",
)
ensemble_option = file_option(
    "--ensemble",
    "ensemble_file",
    help="Also write the members' labels to this .csv or .tsv file, which 'combine' can read.",
)
members_option = click.option(
    "--members",
    "n_partitions",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many.  [default: 30 from features, 16 from a network]",
)
standardize_option = click.option(
    "--standardize", is_flag=True, help="Give every feature the same variance first."
)
features_option = share_option("--features", "The share of the columns that each member draws.")
annotations_option = click.option(
    "--annotations",
    multiple=True,
    metavar=NAMES,
    help="Columns to show beside the clusters, such as 'batch,age': names or patterns.",
)
consensus_options = stack(clusters_option, method_option, partitioner_option, seed_option, jobs_option)
