"""The library's advice, in options that can be pasted into a shell.

A keyword is spelled as the command's parameter of the same name, and ``keyword=False`` as the flag
``no_keyword`` if there is one.
"""

import shlex

import click

from ..support.advice import Advice, Either, Option

# The metavar of an option that takes several names with commas between them.
NAMES = "NAMES"


def spelled(message: str, command: click.Command, prefix: str = "") -> str:
    """A message with the options of `command`. Those whose names start with `prefix` come first.

    >>> from consensus_graph.cli.combine import combine
    >>> from consensus_graph.support.advice import option
    >>> spelled("Pass " + option("columns", ["a", "b*"]) + " or " + option("alpha", 0.5) + ".", combine)
    "Pass --columns 'a,b*' or alpha=0.5 (in Python only)."
    """
    known = {each.name or "": each for each in command.params if isinstance(each, click.Option)}
    known |= {name.removeprefix(prefix): each for name, each in known.items() if name.startswith(prefix)}

    def text(part: str | Option | Either) -> str:
        if isinstance(part, Either):
            return spelled(part.in_command, command, prefix)
        if isinstance(part, Option):
            return _as_typed(part, known) or f"{part} (in Python only)"
        return part

    return "".join(map(text, Advice.of([message]).parts))


def _as_typed(option: Option, known: dict[str, click.Option]) -> str | None:
    """What a user would type for an option, or None if the command cannot express it."""
    name, value = option
    if value is False and f"no_{name}" in known:
        return known[f"no_{name}"].opts[0]
    if (parameter := known.get(name)) is None:
        return None
    flag = parameter.opts[0]
    if value is ... or (value is True and parameter.is_flag):
        return flag
    if value is None or isinstance(value, bool):
        return next(iter(parameter.secondary_opts), None) if value is False else None
    words = _words(value, parameter)
    if parameter.multiple:
        return " ".join(shlex.join([flag, word]) for word in words)
    return shlex.join([flag, *words])


def _words(value: object, parameter: click.Option) -> list[str]:
    if isinstance(value, range) and value and value.step == 1:
        return [f"{value[0]}-{value[-1]}"]
    words = [str(item) for item in (value if isinstance(value, list | tuple | range) else [value])]
    if parameter.metavar == NAMES:
        # A heading may hold a line break, for which a pattern can stand in.
        words = ["".join(c if c.isprintable() else "?" for c in word) for word in words]
    is_one_word = parameter.metavar == NAMES or not (parameter.multiple or parameter.nargs > 1)
    return [",".join(words)] if is_one_word and not any("," in word for word in words) else words or [""]
