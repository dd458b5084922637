"""What the commands say on standard error: notes, warnings and the user's mistakes."""

import re
import sys
import warnings
from collections.abc import Mapping
from typing import Any

import click

_INTERRUPTED = 130
_KEYWORDS_AS_OPTIONS = {
    "header=True": "--header",
    "header=False": "--no-header",
    "id_column=False": "--no-id-column",
    "id_column=": "--id-column ",
    "transpose=True": "--transpose",
    "columns=": "--columns ",
    "truth=": "--truth ",
    "missing=[]": "--missing ''",
    "missing=[-1]": "--missing -1",
    "missing=": "--missing ",
    "delimiter=": "--delimiter ",
    "decimal=": "--decimal ",
    "encoding=": "--encoding ",
    "sheet=": "--sheet ",
    "n_clusters=": "-k ",
    "n_jobs=": "--jobs ",
    "random_state=": "--seed ",
}


def say(message: object) -> None:
    """Print one line on standard error, with control characters made harmless."""
    line = " ".join(str(message).split())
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
    """Respell the library's advice, such as ``header=False``, as the option that does the same."""
    keywords = "|".join(map(re.escape, options))
    respelled = re.sub(rf"\b(?:{keywords})", lambda match: options[match[0]], message)
    return re.sub(r" ([.,])(?= |$)", r"\1", respelled)
