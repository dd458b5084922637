"""A digest of settings and data that is the same in every process, which a pickle or a repr is not."""

import hashlib
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

_PACKAGE = __name__.partition(".")[0]
_MAX_DEPTH = 12


def fingerprint(value: Any) -> str:
    """It covers options, arrays, and a function's own code, but not the code or globals that this uses."""
    return hashlib.sha256(repr(_described(value, ())).encode()).hexdigest()[:16]


def _described(value: Any, within: tuple[int, ...]) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | bytes | Number | range | PurePath):
        return value
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()
    if id(value) in within or len(within) > _MAX_DEPTH:
        return None
    parts = [_described(part, (*within, id(value))) for part in _parts(value)]
    return sorted(parts, key=repr) if isinstance(value, Set) else parts


def _parts(value: Any) -> Any:
    if isinstance(value, Mapping):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple | Set):
        return value
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, pd.Series | pd.DataFrame):
        return [value.to_numpy()]
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, FunctionType) and not _is_own(value):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, captured
    if isinstance(value, type) and not _is_own(value):
        return value.__name__, value.__bases__, _definitions(value)
    if isinstance(value, type | FunctionType | ModuleType):
        return [value.__name__]
    return type(value), getattr(value, "__name__", None), _options(value)


def _definitions(kind: type) -> dict[str, Any]:
    """A class's own settings and the code of its methods, without what Python keeps there."""
    found = {}
    for name, each in sorted(vars(kind).items()):
        function = (
            getattr(each, "__func__", None) or getattr(each, "fget", None) or getattr(each, "func", each)
        )
        if isinstance(function, FunctionType):
            found[name] = function.__code__
        elif not name.startswith(("__", "_abc_")):
            found[name] = each
    return found


def _options(value: Any) -> dict[str, Any]:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name, None) for field in fields(value)}
    if hasattr(value, "get_params"):
        return value.get_params(deep=False)
    return dict(getattr(value, "__dict__", {}))


def _is_own(value: Any) -> bool:
    return str(value.__module__).partition(".")[0] == _PACKAGE
