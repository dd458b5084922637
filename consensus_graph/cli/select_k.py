"""``consensus-graph select-k``: features in, the number of clusters and their labels out."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from ..support.advice import option
from .inputs import Inputs, reading_options
from .messages import PlainSpoken, say
from .options import (
    annotations_option,
    features_option,
    file_option,
    jobs_option,
    parse_clusters,
    seed_option,
    share_option,
    standardize_option,
    standardized,
    table_output_option,
)
from .outputs import check_outputs, check_table_names, say_accuracy, write_labels, write_output
from .spelling import spelled

_TAKEN_BY = {"metric": ("hierarchical", "pam"), "linkage": ("hierarchical",)}


@click.command("select-k", cls=PlainSpoken)
@table_output_option
@file_option("--table", "table_file", help="Also write the statistics of each k.")
@file_option("--report", help="Also write an .html page with the figures.")
@annotations_option
@click.option(
    "-k",
    "--clusters",
    "n_clusters",
    type=parse_clusters,
    default="2-8",
    metavar="K",
    help="The candidates.  [default: 2-8]",
)
@standardize_option
@click.option(
    "--base",
    type=click.Choice(["kmeans", "hierarchical", "pam", "leiden", "landmark", "cmeans"]),
    default="kmeans",
    show_default=True,
    help="What clusters each resample.",
)
@click.option(
    "--distance",
    "metric",
    type=click.Choice(["euclidean", "pearson", "spearman", "manhattan", "cosine", "precomputed"]),
    help="Of the bases hierarchical and pam.  [default: euclidean]",
)
@click.option(
    "--linkage",
    type=click.Choice(["average", "complete", "single", "ward", "weighted"]),
    help="Of the base hierarchical.  [default: average]",
)
@click.option(
    "--resamples",
    "n_resamples",
    type=click.IntRange(min=2),
    default=100,
    metavar="N",
    help="How many for each k.  [default: 100]",
)
@share_option("--subsample", "The share of the rows in each resample.", 0.8)
@features_option
@click.option(
    "--nulls",
    "n_null",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="Gaussians to set beside the data. With 0 there is no test for clusters either.  [default: 10]",
)
@click.option(
    "--alpha",
    type=float,
    default=0.01,
    metavar="P",
    help="The accepted chance of finding clusters where there are none.  [default: 0.01]",
)
@seed_option
@jobs_option
@reading_options
def select_k(
    inputs: Inputs,
    output: Path | None,
    table_file: Path | None,
    report: Path | None,
    annotations: tuple[str, ...],
    n_clusters: int | range,
    standardize: bool,
    **settings: Any,
) -> None:
    """Test whether a table of features has clusters, and how many.

    FILES have a row for each sample; for genes by patients, pass --transpose. The result has the
    columns id, label and confidence for the chosen k, and the labels k_2, k_3 and so on.

    \b
    Examples:
      consensus-graph select-k --example
      consensus-graph select-k features.csv -k 2-12 -o labels.csv --report selection.html
      consensus-graph select-k genes.tsv --transpose --base hierarchical --distance pearson
    """
    parameters = _parameters(settings["base"], {name: settings.pop(name) for name in _TAKEN_BY})
    if n_clusters in (1, range(1, 2)):
        raise click.UsageError("-k has no candidate above 1. Pass, say, -k 2-8.")
    if report is None and annotations:
        raise click.UsageError("--annotations are shown in the report. Add --report FILE.")
    _check_files(inputs, output, table_file, report)
    table = inputs.read(features=True, annotations=annotations)
    features = standardized(table.frame) if standardize else table.frame
    selection = cg.select_k(features, n_clusters, parameters=parameters, **settings)

    if table_file is not None:
        write_output(selection.table.round(4), table_file, index="k")
    write_labels(selection.to_frame(), output)
    if report is not None:
        cg.plot.report(selection, report, truth=table.truth, annotations=table.annotations)
    say(selection.verdict)
    say_accuracy(selection.best_labels, table.truth)


def _parameters(base: str, given: dict[str, str | None]) -> dict[str, str]:
    for name, bases in _TAKEN_BY.items():
        if given[name] and base not in bases:
            flag = spelled(option(name), select_k)
            raise click.UsageError(f"The base {base} has no {flag}. Add --base {' or --base '.join(bases)}.")
    return {name: value for name, value in given.items() if value}


def _check_files(inputs: Inputs, output: Path | None, table_file: Path | None, report: Path | None) -> None:
    check_table_names(output, table_file)
    if report is not None:
        from ..plot.page import check_report

        check_report(report)
    check_outputs({"--output": output, "--table": table_file, "--report": report}, inputs.sources)
