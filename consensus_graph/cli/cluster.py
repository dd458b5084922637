"""``consensus-graph cluster``: features in, one partition out."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .inputs import Inputs, reading_options
from .messages import PlainSpoken, say
from .options import (
    consensus_options,
    ensemble_option,
    features_option,
    members_option,
    share_option,
    standardize_option,
    standardized,
    table_output_option,
)
from .outputs import check_outputs, check_table_names, say_accuracy, write_labels, write_output


@click.command(cls=PlainSpoken)
@table_output_option
@ensemble_option
@standardize_option
@click.option(
    "--base",
    type=click.Choice(["auto", "kmeans", "cmeans", "landmark", "leiden", "hierarchical", "pam"]),
    default="auto",
    show_default=True,
    help="The members' algorithm.",
)
@members_option
@share_option("--subsample", "The share of the rows that each member draws.")
@features_option
@consensus_options
@reading_options
def cluster(
    inputs: Inputs, output: Path | None, ensemble_file: Path | None, standardize: bool, **settings: Any
) -> None:
    """Cluster a table of features many times, and combine the results.

    FILES have a row for each sample and a column for each numeric feature, in any format that
    'combine' reads. The result has the columns id, label and confidence.

    \b
    Examples:
      consensus-graph cluster --example -k 3
      consensus-graph cluster features.csv -k 5 -o labels.csv --ensemble members.csv
      consensus-graph cluster patients.xlsx --standardize --truth diagnosis
    """
    check_table_names(output, ensemble_file)
    check_outputs({"--output": output, "--ensemble": ensemble_file}, inputs.sources)
    table = inputs.read(features=True)
    features = standardized(table.frame) if standardize else table.frame
    result = cg.ConsensusClustering(**settings).fit(features).result_
    if ensemble_file is not None:
        write_output(result.ensemble.to_frame(), ensemble_file)
    write_labels(result.to_frame(), output)
    n_members = result.ensemble.n_partitions
    say(f"Consensus of {n_members} members: k = {result.n_clusters}, ANMI {result.anmi:.3f}.")
    say_accuracy(result.labels, table.truth)
