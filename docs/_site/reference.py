"""The directives that write the reference. The build fails if a public name is on no page."""

import ast
import inspect
import re
from functools import cache, cached_property
from pathlib import Path
from textwrap import indent

import click
from docutils import nodes
from docutils.statemachine import StringList
from signatures import fields, is_typed_dict, signature, unexported_types, written_types
from sphinx import addnodes
from sphinx.ext.napoleon import NumpyDocstring
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective, switch_source_input
from surface import home, members, public, public_bases

from consensus_graph.cli import main


def block(head, *paragraphs):
    return "\n\n".join([f".. {head}", *(indent(each, "   ") for each in paragraphs)])


def docstring(thing):
    if isinstance(thing, dict):
        return (
            "A dict of the built-in ones, by name.\n\nIts keys are "
            + ", ".join(f"`{key!r}`" for key in thing)
            + "."
        )
    return inspect.getdoc(thing) or ""


def summary(thing):
    paragraph = " ".join(docstring(thing).split("\n\n")[0].split())
    return re.split(r"(?<!et al\.)(?<=\.) (?=[A-Z`])", paragraph)[0]


@cache
def listed_places():
    pages = (Path(__file__).parents[1] / "reference").glob("*.rst")
    lists = re.findall(r"public-names:: (.*)", "".join(page.read_text(encoding="utf-8") for page in pages))
    return " ".join(lists).split()


def place_of(thing):
    """The narrowest of the listed modules and folders that holds it."""
    holders = (place for place in listed_places() if f"{home(thing)}.".startswith(f"{place}."))
    return max(holders, key=len, default=None)


class ReferenceDirective(SphinxDirective):
    def parsed(self, text, source):
        """A warning about the text names its source."""
        lines = StringList(text.splitlines(), source)
        with switch_source_input(self.state, lines):
            return self.parse_text_to_nodes(lines, offset=0)


class PublicNames(ReferenceDirective):
    """A table and an entry for every public name from the listed modules or folders."""

    required_arguments = 1
    final_argument_whitespace = True

    def run(self):
        places = self.arguments[0].split()
        things = {name: thing for name, thing in public().items() if place_of(thing) in places}
        if not things:
            raise self.error(f"No public name comes from {self.arguments[0]}.")
        names = sorted(things, key=lambda name: (not inspect.isfunction(things[name]), name.lower()))
        rows = "\n".join(f"* - `~{name}`\n  - {summary(things[name])}" for name in names)
        found = self.parsed(block("list-table::\n   :class: summary", rows), "the summaries")
        for name in names:
            found += self.parsed(self.entry(name, things[name]), f"the docstring of {name}")
        return found

    def text(self, thing):
        text = docstring(thing)
        # The parameter `network` must not link to the function of that name.
        for name in written_types(thing) if callable(thing) else ():
            text = re.sub(f"(?<!`)`{name}`(?!`)", f"``{name}``", text)
        return str(NumpyDocstring(text, self.config))

    def entry(self, dotted_name, thing):
        module, _, name = dotted_name.rpartition(".")
        self.env.ref_context["py:module"] = module
        if isinstance(thing, dict):
            return block(f"py:data:: {name}", self.text(thing))
        if not inspect.isclass(thing):
            return block(f"py:function:: {name}{signature(thing)}", self.text(thing))
        return block(
            f"py:{'exception' if issubclass(thing, Exception) else 'class'}:: {name}{signature(thing)}",
            *(f"Base class: `{base.__name__}`" for base in public_bases(thing)[:1]),
            self.text(thing),
            *(self.member(*each) for each in members(thing)),
        )

    def member(self, name, function, descriptor):
        if isinstance(descriptor, property | cached_property):
            head = f"py:property:: {name}\n   :type: {written_types(function).get('return', '')}"
        else:
            head = f"py:{'classmethod' if isinstance(descriptor, classmethod) else 'method'}:: "
            head += name + signature(function)
        return block(head, self.text(function))


class UnexportedTypes(ReferenceDirective):
    """What each type stands for that signatures name and that cannot be imported from `cg`."""

    def run(self):
        entries = (self.entry(*each) for each in sorted(unexported_types().items()))
        return self.parsed("\n\n".join(entries), "the types")

    def entry(self, name, node):
        head = f"py:type:: {name}"
        if not isinstance(node, ast.ClassDef):
            return block(f"{head}\n   :canonical: {ast.unparse(node.value)}")
        paragraphs = (ast.get_docstring(node) or "").split("\n\n")[:1]
        if is_typed_dict(node):
            paragraphs += [
                f"It has the keys of `{base}`."
                for base in map(ast.unparse, node.bases)
                if base != "TypedDict"
            ]
            paragraphs.append("\n".join(f"- **{key}**: `{text}`" for key, text in fields(node).items()))
        return block(head, *paragraphs)


class CommandHelp(SphinxDirective):
    """A section for each command, with what its --help prints."""

    def run(self):
        parent = click.Context(main, info_name="consensus-graph", terminal_width=84, **main.context_settings)
        return [self.section(click.Context(command, parent, name)) for name, command in main.commands.items()]

    def section(self, context):
        name, text = context.info_name, context.get_help()
        return nodes.section(
            "", nodes.title(text=name), nodes.literal_block(text, text, language="text"), ids=[name]
        )


def check_that_all_is_shown(app, env):
    for name in sorted(public().keys() - env.domains["py"].objects.keys()):
        logging.getLogger(__name__).warning(
            f"{name} is on no page. Add {home(public()[name])} to a public-names directive in docs/reference."
        )


def match_whole_names(app, doctree):
    """Sphinx would link the word "labels" in a parameter's type to any attribute of that name."""
    for node in doctree.findall(addnodes.pending_xref):
        node.attributes.pop("refspecific", None)


def resolve_in_cg(app, env, node, text):
    """A docstring in `cg.plot` may name `Hypergraph` without its module."""
    if node["refdomain"] != "py":
        return None
    name = f"cg.{node['reftarget']}"
    return env.domains["py"].resolve_xref(env, node["refdoc"], app.builder, "obj", name, node, text)


def setup(app):
    app.add_directive("public-names", PublicNames)
    app.add_directive("unexported-types", UnexportedTypes)
    app.add_directive("command-help", CommandHelp)
    app.connect("doctree-read", match_whole_names)
    app.connect("env-check-consistency", check_that_all_is_shown)
    app.connect("missing-reference", resolve_in_cg)
