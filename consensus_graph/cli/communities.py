"""``consensus-graph communities``: a network in, its communities out."""

from pathlib import Path
from typing import Any

import click

import consensus_graph as cg

from .messages import PlainSpoken, say
from .networks import NetworkInput, network_argument
from .options import (
    clusters_option,
    ensemble_option,
    file_option,
    jobs_option,
    levels_option,
    members_option,
    method_option_for,
    partitioner_option,
    seed_option,
    table_output_option,
)
from .outputs import check_outputs, check_table_names, say_accuracy, write_consensus, write_output


@click.command(cls=PlainSpoken)
@table_output_option
@levels_option
@ensemble_option
@file_option(
    "--graph",
    "graph_file",
    help="Also write the network, with the communities on its nodes and the agreement on its edges: "
    ".graphml, .gexf, .cyjs, .csv or .graph.",
)
@click.option(
    "--truth",
    metavar="FILE|NAME",
    help="Known classes, used only for scoring: a file of nodes and classes, or a node attribute.",
)
@members_option
@clusters_option
@method_option_for("ecg or fast_ensemble")
@partitioner_option
@seed_option
@jobs_option
@network_argument
def communities(
    network: NetworkInput,
    output: Path | None,
    levels: int | None,
    ensemble_file: Path | None,
    graph_file: Path | None,
    truth: str | None,
    **settings: Any,
) -> None:
    """Find the communities of a network many times, and combine the results.

    FILE is an edge list (text, xlsx or Parquet), GraphML or GML, gzipped or not, or - for standard input.
    The result has a row for each node, and the columns id, label and confidence.

    \b
    Examples:
      consensus-graph communities --example --truth club
      consensus-graph communities edges.txt -o communities.csv --graph network.graphml
      consensus-graph communities calls.csv --ends caller callee --weight minutes
    """
    from ..drawing.tables import MAX_EDGES
    from ..io.export import files

    outputs = {"--output": output, "--ensemble": ensemble_file, "--graph": graph_file}
    check_table_names(output, ensemble_file)
    if graph_file and files.format_of(graph_file, None, files.GRAPH_FORMATS) in files.WITH_NODE_TABLE:
        outputs["the node table of --graph"] = files.node_table_path(graph_file)
    check_outputs(outputs, network.sources(truth))

    graph, classes = network.read(truth)
    result = cg.ConsensusClustering(**settings).fit(graph).result_
    if ensemble_file is not None:
        write_output(result.ensemble.to_frame(), ensemble_file)
    write_consensus(result, output, levels, f"of {result.ensemble.n_partitions} members by {result.method}")
    say_accuracy(result.labels, classes, result.ensemble)
    if graph_file is not None:
        shared = {name: settings[name] for name in ("random_state", "n_jobs")}
        result.graph.write(graph_file, result=result, max_edges=max(MAX_EDGES, graph.count_edges()), **shared)
        say(f"Wrote the network to {graph_file}.")
