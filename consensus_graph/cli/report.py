"""``consensus-graph report``: one page about a consensus."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .compare import worthwhile_jobs
from .inputs import Inputs, reading_options
from .messages import say
from .options import consensus_options, output_option


@click.command()
@output_option("The .html file to write.", required=True)
@click.option("--title", default="Consensus report", show_default=True, metavar="TEXT", help="The heading.")
@click.option("--compare", is_flag=True, help="Also run the graph methods, and show them side by side.")
@consensus_options
@reading_options
def report(inputs: Inputs, output: Path, title: str, compare: bool, **settings: Any) -> None:
    """Write a page with a consensus, its figures and an interactive graph.

    The page is one HTML file that works offline. It needs the 'plot' extra.

    \b
    Examples:
      consensus-graph report --example -o report.html
      consensus-graph report labels.csv -k 5 --truth cell_type --compare -o report.html
    """
    from ..plot.page import check_report

    check_report(output)
    ensemble, truth = inputs.read_ensemble()
    result = cg.consensus(ensemble, **settings)
    table = None
    if compare:
        seed, n_jobs = settings["random_state"], worthwhile_jobs(settings["n_jobs"], ensemble)
        table = cg.compare(ensemble, result.n_clusters, truth=truth, random_state=seed, n_jobs=n_jobs)
    cg.plot.report(result, output, truth=truth, comparison=table, title=title)
    say(f"Consensus by {result.method}: k = {result.n_clusters}, ANMI {result.anmi:.3f}. Wrote {output}.")
