"""``consensus-graph compare``: methods and partitioners side by side."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consensus_graph as cg

from .inputs import Inputs, reading_options
from .messages import PlainSpoken, say
from .networks import network_option
from .options import file_option, jobs_option, parse_clusters, seed_option, table_output_option
from .outputs import check_outputs, check_table_names, write_output
from .spelling import spelled

if TYPE_CHECKING:
    import pandas as pd

_SMALL = 1000
_MAX_KS = 1000


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _numbers(text: str) -> list[int]:
    parts = [part if isinstance(part, range) else [part] for part in map(parse_clusters, text.split(","))]
    if any(part[_MAX_KS:] for part in parts):
        raise click.BadParameter(f"each k is run, so give a range of at most {_MAX_KS:,}.")
    return [k for part in parts for k in part]


@click.command(cls=PlainSpoken)
@table_output_option
@click.option(
    "-k",
    "--clusters",
    "n_clusters",
    type=_numbers,
    metavar="K",
    help="The numbers of clusters to run, such as 5, 2-10 or 4,8.  [default: one, chosen for you]",
)
@click.option(
    "--methods",
    type=_names,
    metavar="NAMES",
    help="With commas between them.  [default: auto and the graph methods]",
)
@click.option("--partitioners", type=_names, metavar="NAMES", help="[default: each method's own]")
@click.option(
    "--measures",
    type=_names,
    metavar="NAMES",
    help="What scores the runs against the --truth column.  [default: ari,nmi]",
)
@click.option(
    "--seeds",
    "n_seeds",
    type=click.IntRange(min=1),
    default=3,
    metavar="N",
    help="Runs of each.  [default: 3]",
)
@click.option("--summary", is_flag=True, help="Write the mean over the seeds, and not each run.")
@file_option("--labels", "labels_file", help="Write each run's labels here too.")
@seed_option
@jobs_option
@network_option
@reading_options
def compare(
    inputs: Inputs, output: Path | None, summary: bool, labels_file: Path | None, **settings: Any
) -> None:
    """Compare methods and partitioners on one ensemble.

    The table has a row for each run, with its ANMI, stability across seeds, balance and time, and its
    accuracy if there is a --truth column. A run that fails gives its reason and stops no other.
    With --network and no FILES, each run makes its own members from the network.

    \b
    Examples:
      consensus-graph compare --example --summary
      consensus-graph compare labels.csv -k 4-6 --methods cspa,mcla --partitioners metis,leiden
      consensus-graph compare --network edges.txt --summary
    """
    check_table_names(output, labels_file)
    check_outputs({"--labels": labels_file, "--output": output}, inputs.sources)
    ensemble, truth = inputs.read_network_alone() if inputs.is_network_alone else inputs.read_ensemble()
    network = None if inputs.is_network_alone else inputs.read_network()
    if truth is None and settings["measures"] is not None:
        raise click.UsageError(
            "--measures score the runs against known classes. Name their column by --truth."
        )
    settings["n_jobs"] = worthwhile_jobs(settings["n_jobs"], ensemble)
    table = cg.compare(ensemble, network=network, truth=truth, **settings)
    means = table.summary()
    _say_outcome(table, means)
    write_output((means if summary else table).round(4), output, index=None)
    if labels_file is not None:
        write_output(table.all_labels(), labels_file)


def worthwhile_jobs(n_jobs: int, source: cg.Hypergraph | cg.WeightedGraph) -> int:
    """Unless told otherwise, start no workers for runs that would all end before the first is up."""
    size = (
        max(source.n_atoms, source.n_hyperedges) if isinstance(source, cg.Hypergraph) else source.n_vertices
    )
    return 1 if n_jobs == -1 and size <= _SMALL else n_jobs


def _say_outcome(table: cg.Comparison, means: pd.DataFrame) -> None:
    from ..studies.comparison.table import pair_name

    for (method, partitioner, k), error in table.failures.items():
        say(f"Failed: {pair_name(method, partitioner)} at k = {k or 'any'}. {spelled(error, compare)}")
    if means["anmi"].isna().all():
        raise ValueError("Every run failed.")
    best = means.loc[means["anmi"].idxmax()]
    say(
        f"{len(table):,} runs. The best mean ANMI is {best['anmi']:.3f}, by "
        f"{pair_name(best['method'], best['partitioner'])} with {best['n_clusters']:g} clusters."
    )
