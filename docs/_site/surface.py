"""What is public: the names, the members of each class, and where each comes from."""

import inspect
from functools import cache, cached_property

import consensus_graph as cg


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("consensus_graph.")


@cache
def public(module=cg):
    """Everything in `__all__`, and in that of the modules in it, under the name that the manual uses."""
    prefix, found = module.__name__.replace("consensus_graph", "cg"), {}
    for name in module.__all__:
        thing = getattr(module, name)
        found |= public(thing) if inspect.ismodule(thing) else {f"{prefix}.{name}": thing}
    return found


def home(thing):
    """The module that defines a thing. A registry lives where its entries do."""
    entry = next(iter(thing.values())) if isinstance(thing, dict) else thing
    return entry.__module__.removeprefix("consensus_graph.")


def public_bases(owner):
    return [base for base in owner.__mro__[1:] if any(base is each for each in public().values())]


def members(owner):
    """The name, function and descriptor of our own methods and properties, less those of a public base."""
    for name in dir(owner):
        found = inspect.getattr_static(owner, name)
        function = found.func if isinstance(found, cached_property) else getattr(found, "fget", None)
        function = function or getattr(found, "__func__", found)
        is_shown = name[0] != "_" and inspect.isfunction(function) and is_ours(function)
        is_inherited = any(hasattr(base, name) for base in public_bases(owner))
        if is_shown and not is_inherited and ":meta private:" not in (inspect.getdoc(function) or ""):
            yield name, function, found
