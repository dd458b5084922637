"""Checks of arguments, with errors that name the value and the way out."""

import difflib
import importlib
import math
import warnings
from collections.abc import Collection, Iterable
from numbers import Integral, Real
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from .advice import keyword, option


class ConsensusWarning(UserWarning):
    """The result is valid, but probably not what was wanted."""


def warn(message: str) -> None:
    """Issue a `ConsensusWarning` that points at the user's own call."""
    import inspect

    package = str(Path(__file__).parents[1])
    frame: FrameType | None = inspect.currentframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(ConsensusWarning(message), stacklevel=level)


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    """Refuse a value that is none of the choices, and suggest the closest."""
    if not isinstance(value, str) or value not in choices:
        close = difflib.get_close_matches(str(value).lower(), list(choices), n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"Unknown {name} {value!r}.{hint} Choose from: {', '.join(choices)}.")


def check_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse anything but a whole number from `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(keyword(name) + f" must be a whole number of at least {least}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    """Refuse anything but a finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise ValueError(keyword(name) + f" must be a finite number above 0, not {value!r}.")


def check_share(name: str, value: Any) -> None:
    """Refuse anything but a number above zero and at most 1."""
    if not isinstance(value, Real) or not 0 < float(value) <= 1:
        raise ValueError(keyword(name) + f" must be a number above 0 and at most 1, not {value!r}.")


def check_limit(name: str, value: Any) -> None:
    """Refuse anything but a number above zero, or infinity for no limit."""
    if value != math.inf:
        check_positive(name, value)


def as_list(value: Any) -> list[Any]:
    """One value or several, as a list. A text or an array of no dimensions is one value."""
    is_single = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return list(value) if isinstance(value, Iterable) and not is_single else [value]


def as_counts(n_clusters: Any) -> list[int]:
    """One number of clusters, or several, as a checked list."""
    counts = as_list(n_clusters)
    if not counts:
        raise ValueError(
            option("n_clusters", n_clusters) + " is empty. Pass a number, or a range such as range(2, 11)."
        )
    for count in counts:
        check_count("n_clusters", count)
    return [int(count) for count in counts]


def require_module(module: str, purpose: str, extra: str | None = None) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0]
        in_extra = f" (it is in consensus-graph's '{extra}' extra)" if extra else ""
        raise ImportError(
            f"{purpose} needs {package}, which could not be imported. "
            f"Install it with `pip install {package.replace('_', '-')}`{in_extra}."
        ) from error
