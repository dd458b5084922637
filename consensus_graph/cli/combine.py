"""``consensus-graph combine``: many partitions in, one out."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .inputs import Inputs, reading_options
from .messages import say
from .options import consensus_options, table_output_option
from .outputs import check_table_name, say_accuracy, write_labels


@click.command()
@table_output_option
@consensus_options
@reading_options
def combine(inputs: Inputs, output: Path | None, **settings: Any) -> None:
    """Combine a table of clusterings into one.

    FILES have a row for each sample and a column for each clustering: CSV, TSV or space-separated text,
    gzip, xlsx, Parquet, .npy or HIF, or - for standard input. Several files are joined by sample id.
    The result has the columns id, label and confidence.

    \b
    Examples:
      consensus-graph combine --example
      consensus-graph combine labels.csv -k 5 -o consensus.csv
      consensus-graph combine cells.tsv --columns 'leiden_*' --truth cell_type
    """
    check_table_name(output)
    ensemble, truth = inputs.read_ensemble()
    result = cg.consensus(ensemble, **settings)
    write_labels(result.to_frame(), output)
    say(f"Consensus by {result.method}: k = {result.n_clusters}, ANMI {result.anmi:.3f}.")
    say_accuracy(result.labels, truth)
