"""The network that a command reads, and the options that say how."""

from __future__ import annotations

import functools
import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .messages import reporting, say
from .options import Command, Decorator, stack

if TYPE_CHECKING:
    import pandas as pd

    from ..graphs import WeightedGraph
    from ..io.networks.options import NetworkFile

_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "ends": ("The columns of an edge's two nodes.", {"nargs": 2, "metavar": "NAME NAME"}),
    "weight": ("The column or edge attribute of the weights.", {"metavar": "NAME"}),
    "no_weight": ("Give every edge the weight 1.", {"is_flag": True}),
    "header": ("Whether the first row holds names.", {"default": None}),
    "bipartite": ("Whether each column has nodes of its own, as users and items.", {"default": None}),
    "delimiter": ("The separator, or 'tab' or 'space'.", {"metavar": "CHAR"}),
    "decimal": ("The decimal mark of weights: '.' or ','.", {"metavar": "CHAR"}),
    "encoding": ("Of text that is not Unicode, such as cp1251.", {"metavar": "NAME"}),
    "sheet": ("The sheet of a workbook.", {"metavar": "NAME"}),
}
_FLAGS = {
    "header": "--{0}header/--{0}no-header",
    "bipartite": "--{0}bipartite/--{0}no-bipartite",
    "no_weight": "--{0}unweighted",
}


@dataclass(frozen=True)
class NetworkInput:
    """A network to read: a file, "-" for standard input, or None for the example."""

    file: str | None
    options: Any

    def sources(self, truth: str | None) -> list[str | int]:
        """What no output may replace: the file, the table of its nodes, and any file of classes."""
        from ..io.export.files import node_table_path

        if self.file is None or self.file == "-":
            return file_sources([self.file, truth])
        return file_sources([self.file, str(node_table_path(self.file)), truth])

    def read(self, truth: str | None = None) -> tuple[WeightedGraph, pd.Series | None]:
        """Read the network and say what was read. `truth` is a node attribute, or a file of classes."""
        from scipy.sparse.csgraph import connected_components

        from ..io.formats import source_name
        from ..io.networks.reading import find_network
        from ..io.summary import counted

        source = _karate_club() if self.file is None else self.file
        with reporting(click.get_current_context(), "network_"):
            found = find_network(source, self.options)
        graph = found.graph
        counts = {
            "node": graph.n_vertices,
            "edge": graph.count_edges(),
            "component": connected_components(graph.to_sparse(), connection="strong")[0],
        }
        nodes, edges, parts = (counted(count, noun) for noun, count in counts.items())
        say(f"Read {nodes} and {edges} in {parts} from {source_name(source)} ({', '.join(found.layout)}).")
        return graph, None if truth is None else _classes(found, truth)


def file_sources(names: Iterable[str | None]) -> list[str | int]:
    """The names that are files, with "-" as the descriptor of standard input, which may be redirected."""
    sources: list[str | int] = []
    for name in filter(None, names):
        if name == "-":
            with suppress(io.UnsupportedOperation):
                sources.append(sys.stdin.fileno())
        elif os.path.exists(name):
            sources.append(name)
    return sources


def network_argument(command: Command) -> Command:
    """Give a command its FILE, ``--example`` and the reading options, as one argument `network`."""

    @functools.wraps(command)
    def with_network(file: str | None, example: bool, **arguments: Any) -> Any:
        if file and example:
            raise click.UsageError("Give either FILE or --example, not both.")
        if not (file or example) and (sys.stdin is None or sys.stdin.isatty()):
            raise click.UsageError("Name a file to read, or try --example.")
        network = NetworkInput(None if example else file or "-", _take_options(arguments, ""))
        return command(network=network, **arguments)

    return stack(
        click.argument("file", required=False, type=click.Path(allow_dash=True)),
        click.option("--example", is_flag=True, help="Use Zachary's karate club in place of FILE."),
        _reading_options(""),
    )(with_network)


def network_option(command: Command) -> Command:
    """Give a command ``--network FILE``, ``--network-weight`` and so on, as `network`, which may be None."""

    @functools.wraps(command)
    def with_network(network: str | None, **arguments: Any) -> Any:
        options = _take_options(arguments, "network-")
        if options and network is None:
            raise click.UsageError("The options for reading a network need --network FILE.")
        given = None if network is None else NetworkInput(network, options)
        return command(network=given, **arguments)

    help = "A network of the samples: an edge list, GraphML or GML."
    option = click.option("--network", type=click.Path(), metavar="FILE", help=help)
    return stack(option, _reading_options("network-"))(with_network)


def _reading_options(prefix: str) -> Decorator:
    def option(name: str, help: str, settings: dict[str, Any]) -> Decorator:
        flag = _FLAGS.get(name, "--{0}" + name).format(prefix)
        return click.option(flag, f"network_{name}", help=help, **settings)

    return stack(*(option(name, *details) for name, details in _OPTIONS.items()))


def _take_options(arguments: dict[str, Any], prefix: str) -> dict[str, Any]:
    given = {name: arguments.pop(f"network_{name}") for name in _OPTIONS}
    if given.pop("no_weight"):
        if given["weight"] is not None:
            raise click.UsageError(f"Give either --{prefix}weight or --{prefix}unweighted, not both.")
        given["weight"] = False
    return {name: value for name, value in given.items() if value is not None}


def _classes(found: NetworkFile, truth: str) -> pd.Series:
    from ..io.cells import listed
    from ..io.networks.reading import attribute_classes, read_classes

    if truth in found.attributes:
        classes = attribute_classes(found, truth)
    elif Path(truth).exists():
        classes = read_classes(truth, found.attributes.index)
    else:
        known = listed([*found.attributes]) or "none"
        raise ValueError(f"--truth {truth!r} is neither a file nor a node attribute. The nodes have {known}.")
    if classes.isna().all():
        raise ValueError(f"--truth {truth!r} gives no node a class.")
    if classes.hasnans:
        say(f"{truth!r} has no class for {classes.isna().sum():,} of the nodes, which are not scored.")
    return classes


def _karate_club() -> io.BytesIO:
    import networkx as nx

    stream = io.BytesIO("\n".join(nx.generate_gml(nx.karate_club_graph())).encode())
    stream.name = "Zachary's karate club"
    return stream
