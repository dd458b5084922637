"""The methods and partitioners of a comparison, each pair under a name of its own."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import MISSING, fields, replace
from typing import Any, NamedTuple

from ...methods import GraphMethod, Method
from ...methods.dispatch import check_network_use
from ...methods.registry import MethodLike, MethodName, as_method
from ...partitioners import PartitionerLike, as_backend
from ...support.checks import as_list

type Methods = MethodLike | Iterable[MethodLike] | Mapping[Any, MethodLike]
type Partitioners = PartitionerLike | Iterable[PartitionerLike] | Mapping[Any, PartitionerLike]

NO_PARTITIONER = "none"

# The later baselines are left to be asked for: most are quadratic in the samples.
_LINEAR_METHODS: list[MethodName] = ["auto", "cspa", "hgpa", "mcla", "hbgf", "eac", "lwea", "lwgp"]
_NETWORK_METHODS: list[MethodName] = ["auto", "ecg", "fast_ensemble", "cspa"]


class Entry(NamedTuple):
    """A method, and its settings under the name of each partitioner. They all cut the same graph."""

    name: str
    variants: dict[str, Method]


def grid(
    methods: Methods | None, partitioners: Partitioners | None, has_network: bool = False
) -> list[Entry]:
    """Pair each graph method with each partitioner, unless it was given one of its own."""
    if methods is None:
        methods = _NETWORK_METHODS if has_network else _LINEAR_METHODS
    chosen = _named(methods, as_method, "methods")
    if not has_network:
        check_network_use(list(chosen.values()), False)
    backends = {} if partitioners is None else _named(partitioners, as_backend, "partitioners")
    if backends and not any(map(_takes_partitioner, chosen.values())):
        # This raises the error that says why the method takes no partitioner.
        as_method(next(iter(chosen.values())), next(iter(backends.values())))
    return [Entry(name, _variants(method, backends)) for name, method in chosen.items()]


def _takes_partitioner(method: Method) -> bool:
    return isinstance(method, GraphMethod) and method.partitioner == type(method).partitioner


def _variants(method: Method, backends: dict[str, Any]) -> dict[str, Method]:
    if backends and isinstance(method, GraphMethod) and _takes_partitioner(method):
        return {name: replace(method, partitioner=backend) for name, backend in backends.items()}
    return {NO_PARTITIONER if method.backend is None else _title(method.backend): method}


def _named(items: Any, convert: Callable[[Any], Any], argument: str) -> dict[str, Any]:
    if isinstance(items, Mapping):
        pairs = [(str(name), convert(item)) for name, item in items.items()]
    else:
        pairs = [(_title(item), item) for item in map(convert, as_list(items))]
    if not pairs:
        raise ValueError(f"{argument} is empty. Name at least one, or leave it out.")
    named: dict[str, Any] = {}
    for position, (name, item) in enumerate(pairs, start=1):
        named[f"{name} #{position}" if name in named else name] = item
    return named


def _title(item: Any) -> str:
    """The name, with any options that differ from their defaults: ``metis(imbalance=0.1)``."""
    options = [
        f"{field.name}={value!r}"
        for field in fields(item)
        if field.repr and field.default is not MISSING and field.name != "partitioner"
        if repr(value := getattr(item, field.name)) != repr(field.default)
    ]
    name = getattr(item, "name", type(item).__name__)
    return f"{name}({', '.join(options)})" if options else name
