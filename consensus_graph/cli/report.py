"""``consensus-graph report``: one page about a consensus."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .compare import worthwhile_jobs
from .inputs import Inputs, reading_options
from .messages import PlainSpoken, say
from .networks import network_option
from .options import annotations_option, consensus_options, output_option
from .outputs import check_outputs


@click.command(cls=PlainSpoken)
@output_option("The .html file to write.", required=True)
@click.option("--title", default="Consensus report", show_default=True, metavar="TEXT", help="The heading.")
@click.option("--compare", is_flag=True, help="Also run the graph methods, and show them side by side.")
@annotations_option
@click.option(
    "--embedding",
    metavar="NAME",
    help="The coordinates in an .h5ad file's obsm to draw the cells on.  [default: X_umap or spatial]",
)
@consensus_options
@network_option
@reading_options
def report(
    inputs: Inputs,
    output: Path,
    title: str,
    compare: bool,
    annotations: tuple[str, ...],
    embedding: str | None,
    **settings: Any,
) -> None:
    """Write a page with a consensus, its figures and an interactive graph.

    The page is one HTML file that works offline. It needs the 'plot' extra.

    \b
    Examples:
      consensus-graph report --example -o report.html
      consensus-graph report labels.csv -k 5 --truth cell_type --compare -o report.html
      consensus-graph report cells.h5ad --columns 'leiden_*' --annotations batch,n_genes -o report.html
      consensus-graph report --network edges.txt -o report.html
    """
    from ..plot.page import check_report

    check_report(output)
    check_outputs({"--output": output}, inputs.sources)
    source, truth, beside = _read(inputs, annotations, embedding)
    network = None if inputs.is_network_alone else inputs.read_network()
    if inputs.is_network_alone:
        result = cg.ConsensusClustering(**settings).fit(source).result_
    else:
        result = cg.consensus(source, network=network, **settings)
    table = None
    if compare:
        # The methods for networks choose their own k.
        n_clusters = result.n_clusters if inputs.network is None else None
        seed, n_jobs = settings["random_state"], worthwhile_jobs(settings["n_jobs"], source)
        table = cg.compare(source, n_clusters, network=network, truth=truth, random_state=seed, n_jobs=n_jobs)
    cg.plot.report(result, output, truth=truth, comparison=table, title=title, **beside)
    say(f"Consensus by {result.method}: k = {result.n_clusters}, ANMI {result.anmi:.3f}. Wrote {output}.")


def _read(
    inputs: Inputs, annotations: tuple[str, ...], embedding: str | None
) -> tuple[Any, Any, dict[str, Any]]:
    """The ensemble or the network, the truth, and what the page shows beside the clusters."""
    if inputs.is_hif or inputs.is_network_alone:
        if annotations or embedding:
            kind = "HIF file" if inputs.is_hif else "network"
            raise click.UsageError(f"A {kind} has no --annotations and no --embedding. Leave them out.")
        source, truth = inputs.read_ensemble() if inputs.is_hif else inputs.read_network_alone()
        return source, truth, {}
    read = inputs.read(annotations=annotations, embedding=embedding or True)
    beside = {"annotations": read.annotations, "embedding": read.embedding}
    return cg.Hypergraph.from_labels(read.frame), read.truth, beside
