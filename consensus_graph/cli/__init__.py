"""The ``consensus-graph`` command.

Command modules import the library inside their functions, which keeps ``--help`` instant.
"""

from importlib import import_module

import click

# Each name is a module of this package that holds a command of the same name.
COMMANDS = ["combine", "cluster", "select_k", "communities", "compare", "export", "report"]


@click.group(
    commands=[getattr(import_module(f"{__name__}.{name}"), name) for name in COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="consensus-graph")
def main() -> None:
    """Combine many clusterings of the same samples into one.

    To see it work, run: consensus-graph combine --example
    """
