"""The input files of a command, and the options that say how to read them."""

from __future__ import annotations

import functools
import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import consensus_graph as cg

from .messages import say
from .networks import NetworkInput, file_sources
from .options import Command, stack
from .spelling import NAMES

if TYPE_CHECKING:
    import pandas as pd

_HIF_ENDINGS = (".hif", ".hif.json")
_EXAMPLE_ENSEMBLE = Path(__file__).parents[1] / "datasets" / "example.csv"

_READING_OPTIONS = {
    "columns": click.option(
        "--columns",
        multiple=True,
        metavar=NAMES,
        help="Use only these columns: names or patterns such as 'leiden_*', with commas between them.",
    ),
    "truth": click.option(
        "--truth", metavar="NAME", help="A column of known classes, used only for scoring."
    ),
    "id_column": click.option("--id-column", metavar="NAME", help="The column of sample ids."),
    "no_id_column": click.option("--no-id-column", is_flag=True, help="No column holds sample ids."),
    "header": click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    "transpose": click.option(
        "--transpose", is_flag=True, default=None, help="The samples are in columns, not rows."
    ),
    "long": click.option(
        "--long",
        multiple=True,
        metavar=NAMES,
        help="Each row holds one label. Name the sample, partition and label columns: cell,run,cluster.",
    ),
    "missing": click.option(
        "--missing",
        multiple=True,
        metavar="VALUE",
        help="A value that means 'no label', in place of -1. Repeat it for several; give '' for none.",
    ),
    "delimiter": click.option("--delimiter", metavar="CHAR", help="The separator, or 'tab' or 'space'."),
    "decimal": click.option("--decimal", metavar="CHAR", help="The decimal mark of features: '.' or ','."),
    "encoding": click.option(
        "--encoding", metavar="NAME", help="Of text that is not Unicode, such as cp1251."
    ),
    "sheet": click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    "use_rep": click.option(
        "--use-rep", metavar="NAME", help="The features in an .h5ad file's obsm.  [default: X_pca]"
    ),
}


@dataclass(frozen=True)
class Inputs:
    """What the user asked a command to read."""

    files: tuple[str, ...]
    example: bool
    options: dict[str, Any]
    network: NetworkInput | None = None

    @property
    def is_network_alone(self) -> bool:
        return not (self.files or self.example)

    def read_network(self) -> cg.WeightedGraph | None:
        """The network beside the tables, if there is one."""
        return None if self.network is None else self.network.read()[0]

    def read_network_alone(self) -> tuple[cg.WeightedGraph, pd.Series | None]:
        """The network, and the classes in the file or node attribute that ``--truth`` names."""
        assert self.network is not None
        if self.given - {"truth"}:
            raise click.UsageError(
                "The options for tables need FILES. Those for a network start with --network."
            )
        return self.network.read(self.options.get("truth"))

    @property
    def given(self) -> set[str]:
        """The reading options that the user set."""
        return set(self.options) - {"n_jobs"}

    def read(self, *, features: bool = False, **beside: Any) -> cg.Table:
        """Read labels or features and say what was read."""
        from ..screening.files import refuse_classes, refuse_other_columns

        sources: list[Any] = list(self.files)
        options = self.options
        if self.example:
            sources = [_example_features() if features else _example_ensemble()]
            options = {"truth": "truth", **options}
        table = cg.read_table(sources, features=features, **beside, **options)
        # In Python, columns can still be dropped after reading. Here they are about to be used.
        if "columns" not in options:
            (refuse_classes if features else refuse_other_columns)(table.frame, options)
        say(table.summary)
        return table

    @property
    def is_hif(self) -> bool:
        return any(name.lower().endswith(_HIF_ENDINGS) for name in self.files)

    def read_ensemble(self) -> tuple[cg.Hypergraph, pd.Series | None]:
        """The ensemble in a command's tables or in its HIF file, and the truth column if there is one."""
        if not self.is_hif:
            table = self.read()
            return cg.Hypergraph.from_labels(table.frame), table.truth
        if len(self.files) > 1 or self.given:
            raise click.UsageError("A HIF file is read alone, and without the options for tables.")
        ensemble = cg.read_hif(self.files[0])
        say(
            f"Read {ensemble.n_samples:,} samples × {ensemble.n_partitions:,} partitions from "
            f"{self.files[0]}."
        )
        return ensemble, None

    @property
    def sources(self) -> list[str | int]:
        """What no output may replace, for `check_outputs`."""
        sources = file_sources(self.files)
        if self.network is not None:
            sources += self.network.sources(self.options.get("truth"))
        return sources


def reading_options(command: Command) -> Command:
    """Give a command its FILES, ``--example`` and the reading options, as one argument `inputs`.

    A `network_option` above it goes there too, and makes FILES optional.
    """

    @functools.wraps(command)
    def with_inputs(files: tuple[str, ...], example: bool, **arguments: Any) -> Any:
        options = _library_options({name: arguments.pop(name) for name in _READING_OPTIONS})
        options["n_jobs"] = arguments.get("n_jobs", -1)
        network = arguments.pop("network", None)
        files = files if network and not (files or example) else _files_to_read(files, example)
        inputs = Inputs(files, example, options, network)
        return command(inputs=inputs, **arguments)

    return stack(
        click.argument("files", nargs=-1, type=click.Path(allow_dash=True)),
        click.option("--example", is_flag=True, help="Use a small bundled example in place of FILES."),
        *_READING_OPTIONS.values(),
    )(with_inputs)


def _files_to_read(files: tuple[str, ...], example: bool) -> tuple[str, ...]:
    if files and example:
        raise click.UsageError("Give either FILES or --example, not both.")
    if files or example:
        return files
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("Name a file to read, or try --example.")
    return ("-",)


def _library_options(given: dict[str, Any]) -> dict[str, Any]:
    no_id_column = given.pop("no_id_column")
    options = {name: value for name, value in given.items() if value not in (None, ())}
    if len(options.get("long", ())) == 1:
        options["long"] = tuple(name.strip() for name in options["long"][0].split(","))
    if no_id_column:
        if "id_column" in options:
            raise click.UsageError("Give either --id-column or --no-id-column, not both.")
        options["id_column"] = False
    return options


def _example_ensemble() -> io.StringIO:
    return _named_text("the example ensemble", _EXAMPLE_ENSEMBLE.read_text(encoding="utf-8"))


def _example_features() -> io.StringIO:
    from sklearn.datasets import load_iris

    iris = load_iris(as_frame=True).frame.rename(columns={"target": "truth"})
    return _named_text("Fisher's iris data", iris.to_csv(index=False))


def _named_text(name: str, text: str) -> io.StringIO:
    stream = io.StringIO(text)
    stream.name = name
    return stream
