"""What holds for the code as a whole."""

import ast
import importlib
import inspect
import re
import typing
from pathlib import Path

import grimp
import networkx as nx
import pytest

ROOT = Path(__file__).parents[1]
LIBRARIES = ["twin", "analytics", "scenarios", "optimizer", "logbooks", "flows"]
PACKAGES = [*LIBRARIES, "dashboard", "twin_cli"]


def test_no_modules_import_each_other_in_a_circle():
    imports = grimp.build_graph(*PACKAGES, cache_dir=None)
    graph = nx.DiGraph()
    for module in imports.modules:
        graph.add_edges_from((module, other) for other in imports.find_modules_directly_imported_by(module))
    assert [sorted(circle) for circle in nx.strongly_connected_components(graph) if len(circle) > 1] == []


def test_no_library_spells_a_flag_in_a_message():
    """A flow's steps are commands, so its messages do."""
    found = []
    for file in (file for package in LIBRARIES[:-1] for file in (ROOT / package).rglob("*.py")):
        tree = ast.parse(file.read_text(encoding="utf-8"))
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        texts = [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in docstrings]
        found += [f"{file.name}:{each.lineno}" for each in texts if re.search(r"(^| )--[a-z]", str(each.value))]
    assert found == []


def exported(package):
    module = importlib.import_module(package)
    things = {name: getattr(module, name) for name in module.__all__}
    return {name: each for name, each in things.items() if inspect.isfunction(each) or inspect.isclass(each)}


def arguments(function):
    """With those behind `**options`."""
    for parameter in inspect.signature(function).parameters.values():
        if typing.get_origin(parameter.annotation) is typing.Unpack:
            yield from typing.get_args(parameter.annotation)[0].__annotations__
        elif parameter.kind is not parameter.VAR_KEYWORD:
            yield parameter.name


@pytest.mark.parametrize("package", [*LIBRARIES, "dashboard"])
def test_help_teaches_every_parameter_of_what_is_exported(package):
    lacking = []
    for name, thing in exported(package).items():
        text = vars(thing).get("__doc__") if inspect.isclass(thing) else thing.__doc__
        if not text or text.startswith(f"{name}("):
            lacking.append(name)
        elif inspect.isfunction(thing):
            lacking += [f"{name}({each})" for each in arguments(thing) if not re.search(rf"\b{each}\b", text)]
    assert lacking == []
