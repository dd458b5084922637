"""Every public name is typed, and says what it takes, what it gives and where it comes from."""

import inspect
import re
import sys
import typing
from functools import cached_property

import pandas as pd
import pytest

import consensus_graph as cg
from consensus_graph.methods.registry import ALL_METHODS, MethodName
from consensus_graph.metrics.formulas import MeasureName, as_measure
from consensus_graph.partitioners import PartitionerName

PUBLIC = {
    f"{module.__name__}.{name}".removeprefix("consensus_graph."): getattr(module, name)
    for module in (cg, cg.datasets, cg.metrics, cg.plot, cg.plot.tables, cg.tl)
    for name in module.__all__
}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}


def is_ours(thing):
    return getattr(thing, "__module__", "").startswith("consensus_graph")


def attributes(kind):
    """The functions behind a class's public methods and properties, less those that the manual leaves out."""
    for name in dir(kind):
        found = inspect.getattr_static(kind, name)
        is_property = isinstance(found, property | cached_property)
        function = getattr(found, "fget", None) or getattr(found, "func", None) or getattr(kind, name, None)
        function = getattr(function, "__func__", function)
        is_shown = name[0] != "_" and inspect.isfunction(function) and is_ours(function)
        if is_shown and ":meta private:" not in (inspect.getdoc(function) or ""):
            yield name, function, is_property


def surface():
    callables = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)} | CLASSES
    properties = {}
    for owner, kind in CLASSES.items():
        for name, function, is_property in attributes(kind):
            if function not in (*callables.values(), *properties.values()):
                (properties if is_property else callables)[f"{owner}.{name}"] = function
    return callables, properties


CALLABLES, PROPERTIES = surface()


def sections(thing):
    parts = re.split(r"(?m)^([A-Z][A-Za-z ]+)\n-{3,}$", inspect.getdoc(thing) or "")
    return dict(zip(["Summary", *parts[1::2]], parts[::2], strict=True))


def is_only_returned(thing):
    """Results are made by the library, so they describe their attributes and no parameters."""
    return inspect.isclass(thing) and "Attributes" in sections(thing) and not hasattr(thing, "get_params")


def parameters(thing):
    if inspect.isclass(thing) and (
        issubclass(thing, BaseException | pd.DataFrame) or getattr(thing, "_is_protocol", False)
    ):
        return []
    return [each for name, each in inspect.signature(thing).parameters.items() if name not in ("self", "cls")]


def described(text):
    heads = re.findall(r"(?m)^([*\w][*\w, ]*?)(?: :.*)?$", text)
    return {name.strip("* ") for head in heads for name in head.split(",")}


def spelled(annotation):
    return annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)


def is_any(annotation):
    return annotation is inspect.Parameter.empty or re.search(r"(^|\| )Any( \||$)", spelled(annotation))


@pytest.mark.parametrize("name", CALLABLES)
def test_arguments_and_results_are_typed(name):
    thing = CALLABLES[name]
    loose = [each.name for each in parameters(thing) if is_any(each.annotation) and each.name[0] != "_"]
    open_ended = [
        each.name
        for each in parameters(thing)
        if each.kind is each.VAR_KEYWORD and "Unpack" not in spelled(each.annotation)
    ]
    assert loose + open_ended == []
    assert inspect.isclass(thing) or not is_any(inspect.signature(thing).return_annotation)


@pytest.mark.parametrize("name", CALLABLES)
def test_parameters_and_result_are_described(name):
    thing, text = CALLABLES[name], sections(CALLABLES[name])
    assert text["Summary"].strip()
    if not is_only_returned(thing):
        assert described(text.get("Parameters", "")) == {each.name for each in parameters(thing)}
    if inspect.isfunction(thing) and inspect.signature(thing).return_annotation not in (None, "None"):
        assert text.get("Returns", "").strip()


@pytest.mark.parametrize("name", PROPERTIES)
def test_properties_are_typed_and_described(name):
    assert inspect.getdoc(PROPERTIES[name])
    assert not is_any(inspect.signature(PROPERTIES[name]).return_annotation)


@pytest.mark.parametrize("name", CALLABLES)
def test_help_shows_aliases_by_name(name):
    """Expanded, they fill pages. An alias keeps its name if a `type` statement makes it."""
    assert all(len(spelled(each.annotation)) < 160 for each in parameters(CALLABLES[name]))


def is_published(name, thing):
    measures = {f"metrics.{measure}" for measure in cg.metrics.MEASURES} | {"metrics.anmi"}
    studies = {"select_k", "reliability", "BaggedClustering", "FuzzyCMeans", "LandmarkSpectral"}
    is_algorithm = thing in (*ALL_METHODS.values(), *cg.PARTITIONERS.values()) and thing is not cg.Auto
    return is_algorithm or name in measures | studies or name.startswith("datasets.")


@pytest.mark.parametrize("name", [name for name, thing in CALLABLES.items() if is_published(name, thing)])
def test_what_is_published_names_its_source(name):
    assert re.search(r"\b(19|20)\d\d\b", sections(CALLABLES[name]).get("References", ""))


@pytest.fixture(scope="module")
def hidden_classes():
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("consensus_graph.")]
    classes = {each for module in modules for each in vars(module).values() if inspect.isclass(each)}
    # A protocol or a typed dict only describes an argument, and nobody needs to import it.
    shapes = {each for each in classes if getattr(each, "_is_protocol", False) or typing.is_typeddict(each)}
    return {each.__name__ for each in classes - shapes if is_ours(each)} - {
        each.__name__ for each in CLASSES.values()
    }


@pytest.mark.parametrize("name", [*CALLABLES, *PROPERTIES])
def test_help_points_only_to_classes_that_are_exported(name, hidden_classes):
    thing = (CALLABLES | PROPERTIES)[name]
    text = inspect.getdoc(thing) or ""
    named = " ".join([*re.findall(r"`[^`]+`|(?<= : ).*", text), sections(thing).get("Returns", "")])
    if inspect.isfunction(thing):
        named += " " + spelled(inspect.signature(thing).return_annotation)
    assert set(re.findall(r"\w+", named)) & hidden_classes == set()


def test_the_names_that_a_type_checker_allows_are_those_that_work():
    assert set(typing.get_args(MethodName.__value__)) == set(ALL_METHODS)
    assert set(typing.get_args(PartitionerName.__value__)) == set(cg.PARTITIONERS)
    assert set(map(as_measure, typing.get_args(MeasureName.__value__))) == set(cg.metrics.MEASURES.values())
