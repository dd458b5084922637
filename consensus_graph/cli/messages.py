"""What the commands say on standard error: notes, warnings and the user's mistakes."""

import re
import shlex
import sys
import warnings
from ast import literal_eval
from collections.abc import Mapping
from typing import Any

import click

_INTERRUPTED = 130
_KEYWORDS_AS_OPTIONS = {
    "header=True": "--header",
    "header=False": "--no-header",
    "id_column=False": "--no-id-column",
    "id_column=": "--id-column",
    "transpose=True": "--transpose",
    "header=": "--header",
    "columns=": "--columns",
    "truth=": "--truth",
    "long=": "--long",
    "missing=": "--missing",
    "delimiter=": "--delimiter",
    "decimal=": "--decimal",
    "encoding=": "--encoding",
    "sheet=": "--sheet",
    "network=": "--network",
    "n_clusters=": "-k",
    "n_jobs=": "--jobs",
    "random_state=": "--seed",
    "pass labels.compute() if that fits in memory": "write a .csv file if the table fits in memory",
    "measurements, leave it out": "measurements, leave it out with --columns or name it with --id-column",
    "them with ConsensusClustering": "them with the command 'cluster'",
    "read it with read_network, and pass that to ConsensusClustering().fit": (
        "use the command 'communities', or give it to 'compare' or 'report' as --network"
    ),
}
_TEXT = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ITEM = rf"(?:{_TEXT}|-?\d+)"
_ITEMS = rf"(?:{_ITEM}(?:, {_ITEM})*)?"
_VALUE = rf"{_ITEM}|\[{_ITEMS}\]|\({_ITEMS}\)"


def say(message: object) -> None:
    """Print one line on standard error, with control characters made harmless."""
    line = re.sub(r"\s*\n\s*", " ", str(message).strip())
    click.echo("".join(c if c.isprintable() else repr(c)[1:-1] for c in line), err=True)


class PlainSpokenGroup(click.Group):
    """A group whose commands report mistakes and warnings in one line each."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", UserWarning)
                warnings.showwarning = _show_warning
                result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # click ends the program quietly
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
            say(f"Error: {_describe(error)}")
            ctx.exit(1)
        return result


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    say(f"Warning: {with_option_names(str(message))}")


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    if isinstance(error, MemoryError) and not str(error):
        return "There is not enough memory for this input."
    return with_option_names(str(error))


def with_option_names(message: str, options: Mapping[str, str] = _KEYWORDS_AS_OPTIONS) -> str:
    """Respell the library's advice as options that can be pasted into a shell.

    >>> with_option_names("Pass columns=['a', 'b*'], truth='cell type', or name one with sheet=.")
    "Pass --columns 'a,b*' --truth 'cell type', or name one with --sheet."
    """

    def respelled(match: re.Match[str]) -> str:
        option = options[match[1]].strip()
        values = [] if match[2] is None else _arguments(option, literal_eval(match[2]))
        spelled = " ".join(f"{option} {shlex.quote(value)}" for value in values) or option
        if values and option.endswith("ends"):
            spelled = shlex.join([option, *values])
        # No comma parts options on a command line, but a space parts an option from what follows it.
        return spelled + " " * bool(match[3] or message[match.end() :][:1].isalnum())

    keywords = "|".join(map(re.escape, options))
    return re.sub(rf"\b({keywords})({_VALUE})?(, (?=(?:{keywords})(?:{_VALUE})))?", respelled, message)


def _arguments(option: str, value: Any) -> list[str]:
    """What follows an option, once for each time that it must be given."""
    items = [str(item) for item in (value if isinstance(value, list | tuple) else [value])]
    if option == "--columns":
        # A heading may hold a line break, for which a pattern can stand in.
        items = ["".join(c if c.isprintable() else "?" for c in item) for item in items]
    can_join = option in ("--columns", "--long") and not any("," in item for item in items)
    return [",".join(items)] if can_join else items or [""]
