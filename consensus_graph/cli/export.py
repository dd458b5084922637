"""``consensus-graph export``: an ensemble's graphs, for other programs."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import consensus_graph as cg

from .inputs import Inputs, reading_options
from .messages import PlainSpoken, say
from .options import consensus_options, output_option
from .outputs import check_outputs, say_accuracy

_GRAPHS = ["coassociation", "cluster", "bipartite", "clique", "cut", "hypergraph"]
_GRAPH_ONLY = ("neighbours", "threshold", "positions", "colours")


@click.command(cls=PlainSpoken)
@output_option("The file to write. Its name tells the format.", required=True)
@click.option(
    "--graph",
    type=click.Choice(_GRAPHS),
    metavar="KIND",
    help="coassociation, cluster, bipartite, clique, cut (the graph that --method cuts) or hypergraph.  "
    "[default: coassociation; hypergraph for .hif and .hgr]",
)
@click.option("--atoms", is_flag=True, default=None, help="Merge samples with identical labels.")
@click.option(
    "--neighbours", "--neighbors", type=int, metavar="N", help="Keep each node's N strongest edges."
)
@click.option("--threshold", type=float, metavar="WEIGHT", help="Keep the edges from this weight up.")
@click.option(
    "--max-edges", type=float, metavar="N", help="Refuse more edges; 'inf' never does.  [default: 5e6]"
)
@click.option("--positions/--no-positions", default=None, help="Lay the nodes out.  [default: for viewers]")
@click.option("--colours/--no-colours", default=None, help="Colour the nodes by consensus.  [default: yes]")
@click.option("--no-consensus", is_flag=True, help="Leave out the consensus labels and confidence.")
@consensus_options
@reading_options
def export(inputs: Inputs, output: Path, graph: str | None, no_consensus: bool, **settings: Any) -> None:
    """Write a graph of an ensemble, with the consensus on its nodes.

    A graph goes to .graphml, .gexf, .cyjs (Cytoscape), .csv (an edge list) or .graph (METIS). The
    hypergraph goes to .hif, .hgr (hMETIS) or .csv (its label table). Edge lists, METIS and hMETIS
    get a .nodes.csv table beside them.

    \b
    Examples:
      consensus-graph export --example -o samples.gexf --neighbours 5
      consensus-graph export labels.csv -k 5 --graph cluster -o clusters.graphml
    """
    given = {name: settings.pop(name) for name in ("atoms", "max_edges", *_GRAPH_ONLY)}
    options = {name: value for name, value in given.items() if value is not None}
    graph, format, written = _destination(output, graph)
    check_outputs(dict(zip(["--output", "its node table"], written, strict=False)), inputs.sources)
    if graph == "hypergraph":
        _refuse_unused(_GRAPH_ONLY, "the hypergraph")
    else:
        options |= {name: settings[name] for name in ("random_state", "n_jobs")}
    if no_consensus := no_consensus or format == "labels":
        unused = "n_clusters", "partitioner", *([] if graph == "cut" else ["method"])
        _refuse_unused(unused, "an export without a consensus")

    ensemble, truth = inputs.read_ensemble()
    result = None if no_consensus else cg.consensus(ensemble, **settings)
    _subject(graph, ensemble, settings["method"]).write(output, result=result, **options)
    subject = graph if graph == "hypergraph" else f"{graph} graph"
    say(f"Wrote the {subject} to {' and '.join(map(str, written))}.")
    if result is not None:
        say_accuracy(result.labels, truth, ensemble)


def _destination(output: Path, graph: str | None) -> tuple[str, str, list[Path]]:
    """What to export, in which format, and all the files that this writes."""
    from ..io.export import files

    if graph is None:
        graph = "hypergraph" if output.name.lower().endswith(files.HYPERGRAPH_ONLY) else "coassociation"
    formats = files.HYPERGRAPH_FORMATS if graph == "hypergraph" else files.GRAPH_FORMATS
    format = files.format_of(output, None, formats)
    return (
        graph,
        format,
        [output, files.node_table_path(output)] if format in files.WITH_NODE_TABLE else [output],
    )


def _subject(graph: str, ensemble: cg.Hypergraph, method: str) -> cg.Hypergraph | cg.WeightedGraph:
    from ..methods.registry import as_method

    if graph == "cut":
        return as_method(method).graph(ensemble).at_samples()
    return ensemble if graph == "hypergraph" else getattr(cg, f"{graph}_graph")(ensemble)


def _refuse_unused(names: tuple[str, ...], subject: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{option.opts[0]} has no effect on {subject}. Leave it out.")
