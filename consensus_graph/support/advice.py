"""Messages that carry the options they name, so that the command can spell those in its own way."""

from collections.abc import Iterable
from typing import NamedTuple


class Option(NamedTuple):
    """A keyword argument. `value` is `...` if the message gives none."""

    name: str
    value: object = ...

    def __str__(self) -> str:
        return f"{self.name}={'' if self.value is ... else repr(self.value)}"


class Either(NamedTuple):
    """A way out that is worded differently for a program and for the command."""

    in_python: str
    in_command: str

    def __str__(self) -> str:
        return self.in_python


class Advice(str):
    """Text that keeps its `parts` when it is joined with `+`. An f-string would lose them.

    It is the message of any exception or warning, so those keep their usual classes.

    Examples
    --------
    >>> error = ValueError("Pass " + option("missing", []) + " if it is a cluster.")
    >>> print(error)
    Pass missing=[] if it is a cluster.
    >>> message_of(error).parts[1]
    Option(name='missing', value=[])
    """

    parts: tuple[str | Option | Either, ...]

    @classmethod
    def of(cls, parts: Iterable[str | Option | Either]) -> Advice:
        flat = [each for part in parts for each in (part.parts if isinstance(part, Advice) else [part])]
        advice = cls("".join(map(str, flat)))
        advice.parts = tuple(flat)
        return advice

    def __add__(self, other: str) -> Advice:
        return Advice.of([self, other])

    def __radd__(self, other: str) -> Advice:
        return Advice.of([other, self])


def option(name: str, value: object = ...) -> Advice:
    """Reads ``name=value``, or ``name=`` without a value."""
    return Advice.of([Option(name, value)])


def keyword(name: str) -> Advice:
    """Reads as the bare name of an argument."""
    return either(name, option(name))


def either(in_python: str, in_command: str) -> Advice:
    """Reads as the first text, except in the command. The second may carry options."""
    return Advice.of([Either(in_python, in_command)])


def message_of(error: BaseException) -> Advice:
    """The message of an exception or warning, with any options that it carries."""
    carries_advice = len(error.args) == 1 and isinstance(error.args[0], Advice)
    return error.args[0] if carries_advice else Advice.of([str(error)])
