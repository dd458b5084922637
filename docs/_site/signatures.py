"""Signatures with their types as the source spells them.

At run time they have long module paths, and those that are imported only for the checker are missing.
"""

import ast
import inspect
import re
import typing
from functools import cache
from pathlib import Path

from surface import is_ours, members, public

import consensus_graph as cg


class Unquoted(str):
    __repr__ = str.__str__


@cache
def definitions():
    """The syntax tree of each class, function, method and alias, by module and qualified name."""
    package, found = Path(cg.__file__).parent, {}

    def collect(module, body, prefix=""):
        for node in body:
            match node:
                case ast.ClassDef(name):
                    found[module, name] = node
                    collect(module, node.body, f"{name}.")
                case ast.FunctionDef(name) | ast.TypeAlias(ast.Name(name)):
                    found[module, prefix + name] = node

    for path in sorted(package.rglob("*.py")):
        module = ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        collect(module, ast.parse(path.read_text(encoding="utf-8")).body)
    return found


def source_of(thing):
    return definitions().get((getattr(thing, "__module__", ""), thing.__qualname__))


def fields(node):
    return {
        each.target.id: ast.unparse(each.annotation) for each in node.body if isinstance(each, ast.AnnAssign)
    }


def written_types(thing):
    """The annotation of each parameter, and under "return" that of the result."""
    if inspect.isclass(thing):
        bases = [source_of(base) for base in reversed(thing.__mro__) if is_ours(base)]
        declared = {name: text for base in bases for name, text in fields(base).items()}
        return declared | written_types(thing.__init__) | {"return": ""}
    if (node := source_of(thing)) is None:  # The generated __init__ of a data class.
        return {}
    given = {each.arg: each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    return {name: ast.unparse(text) for name, text in (given | {"return": node.returns}).items() if text}


def signature(thing):
    """Empty for a class that describes no parameters, as users do not call it."""
    if inspect.isclass(thing) and "\nParameters\n---" not in inspect.getdoc(thing):
        return ""
    types = {name: Unquoted(text) for name, text in written_types(thing).items() if text}
    parameters = [
        each.replace(annotation=types.get(name, each.empty))
        for name, each in inspect.signature(thing).parameters.items()
        if name not in ("self", "cls") and name[0] != "_"
    ]
    return str(inspect.Signature(parameters, return_annotation=types.get("return", inspect.Signature.empty)))


def parts_of(node):
    """The types that an alias or a typed dict is made of. Other classes keep their insides to themselves."""
    if not isinstance(node, ast.ClassDef):
        return [ast.unparse(node.value)]
    return [*map(ast.unparse, node.bases), *fields(node).values()] if is_typed_dict(node) else []


def is_typed_dict(node):
    return any(ast.unparse(base) == "TypedDict" for base in node.bases) or any(
        each.arg == "total" for each in node.keywords
    )


def unexported_types():
    """The aliases, protocols and typed dicts that a public signature names, directly or through another."""
    things = [thing for thing in public().values() if not isinstance(thing, dict)]
    things += [function for owner in filter(inspect.isclass, things) for _, function, _ in members(owner)]
    exported = {name.rpartition(".")[2] for name in public()}
    known = {
        name: node for (_, name), node in definitions().items() if name not in exported | set(dir(typing))
    }
    waiting, found = (
        [text for thing in things if signature(thing) for text in written_types(thing).values()],
        {},
    )
    while waiting:
        for name in re.findall(r"(?<![.'\w])_?[A-Z]\w+", waiting.pop()):
            if name in known and name not in found:
                found[name] = known[name]
                waiting += parts_of(known[name])
    return found
