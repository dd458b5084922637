"""``consensus-graph combine``: many partitions in, one out."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .inputs import Inputs, reading_options
from .messages import PlainSpoken
from .networks import network_option
from .options import NAMES_FOLDER, consensus_options, levels_option, output_option
from .outputs import check_outputs, check_table_names, names_parquet, say_accuracy, write_consensus
from .streaming import scheduler_option, stream, table_to_stream


@click.command(cls=PlainSpoken)
@output_option("Write to this .csv, .tsv or .parquet file, or FOLDER/.  [default: standard output]")
@levels_option
@consensus_options
@scheduler_option
@network_option
@reading_options
def combine(
    inputs: Inputs, output: Path | None, levels: int | None, scheduler: str | None, **settings: Any
) -> None:
    """Combine a table of clusterings into one.

    FILES have a row for each sample and a column for each clustering: CSV, TSV or space-separated text,
    gzip, xlsx, Parquet, .npy or HIF, or - for standard input. Several files are joined by sample id.
    The result has the columns id, label and confidence.

    From Parquet to Parquet, the table is streamed and may be larger than memory. FILES may then be the
    parts of one table, or their folder.

    \b
    Examples:
      consensus-graph combine --example
      consensus-graph combine labels.csv -k 5 -o consensus.csv
      consensus-graph combine cells.tsv --columns 'leiden_*' --truth cell_type
      consensus-graph combine labels.csv --levels 3
      consensus-graph combine runs.csv --network edges.txt
      consensus-graph combine parts/ -o consensus.parquet
    """
    is_folder = click.get_current_context().meta[NAMES_FOLDER]
    if not (is_folder or names_parquet(output)):
        check_table_names(output)
    if inputs.is_network_alone:
        raise click.UsageError(
            "Name the FILES to combine. For a network alone, use the command 'communities'."
        )
    if table := table_to_stream(inputs, output, scheduler, is_folder):
        stream(table, output, scheduler, is_folder, levels, settings)
        return
    check_outputs({"--output": output}, inputs.sources)
    ensemble, truth = inputs.read_ensemble()
    result = cg.consensus(ensemble, network=inputs.read_network(), **settings)
    write_consensus(result, output, levels, f"by {result.method}")
    say_accuracy(result.labels, truth, ensemble)
