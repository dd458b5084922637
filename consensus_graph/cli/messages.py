"""What the commands say on standard error: notes, warnings and the user's mistakes."""

import atexit
import gc
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from ..support.advice import message_of
from .spelling import spelled

_INTERRUPTED = 130


class PlainSpoken(click.Command):
    """A command that reports mistakes and warnings in one line each."""

    def invoke(self, ctx: click.Context) -> Any:
        with reporting(ctx):
            _load_library()
            result = super().invoke(ctx)
            sys.stdout.flush()
        return result


def _load_library() -> None:
    """Spare the garbage collector the libraries' objects, on which it would spend a third of a short run."""
    if "numba" not in sys.modules:
        gc.disable()
        import_module("consensus_graph.methods")
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def say(message: object) -> None:
    """Print one line on standard error, with control characters made harmless."""
    line = re.sub(r"\s*\n\s*", " ", str(message).strip())
    click.echo("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), err=True)


@contextmanager
def reporting(context: click.Context, prefix: str = "") -> Iterator[None]:
    """Say each warning, and end the command at a mistake. Their advice is about the options with `prefix`."""

    def describe(trouble: Any) -> str:
        if isinstance(trouble, OSError) and trouble.strerror:
            return f"{trouble.filename}: {trouble.strerror}." if trouble.filename else f"{trouble.strerror}."
        if isinstance(trouble, MemoryError) and not str(trouble):
            return "There is not enough memory for this input."
        return spelled(message_of(trouble), context.command, prefix)

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {describe(message)}")
            yield
    except BrokenPipeError:
        raise  # click ends the program quietly
    except KeyboardInterrupt:
        context.exit(_INTERRUPTED)
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        say(f"Error: {describe(error)}")
        context.exit(1)
