"""Finds the SimPy processes that a scenario names. A model file never imports code."""

import inspect
from collections.abc import Callable, Generator, Mapping
from functools import cache, partial
from importlib.metadata import EntryPoints, entry_points
from typing import Any

import simpy

from twin import spelling
from twin.faults import InputError
from twin.model import Model
from twin.options import option
from twin.simulation.playbooks import play

GROUP = "twin.processes"
ProcessFunction = Callable[..., Generator[simpy.Event, Any, Any]]
"""Takes the simulation, and the scenario's settings as keywords."""


def _wanted(model: Model, given: Mapping[str, ProcessFunction]) -> dict[str, Mapping[str, Any]]:
    """The settings of each process that is to run. One that no scenario names always is."""
    named: set[str] = set()
    for scenario in model.scenario_file.scenarios.values():
        named.update(scenario.processes)
    always: dict[str, Mapping[str, Any]] = {name: {} for name in given if name not in named}
    return {**always, **model.applied.processes}


def active_processes(model: Model, given: Mapping[str, ProcessFunction]) -> dict[str, partial[Any]]:
    """The processes and playbooks to start, by name, with their settings bound."""
    scenario = model.applied
    active: dict[str, partial[Any]] = {}
    for name, settings in sorted(_wanted(model, given).items()):
        function = given[name] if name in given else _installed(name, given)
        try:
            inspect.signature(function).bind(None, **settings)
        except TypeError as error:
            raise InputError(
                f"The process {name!r} doesn't fit its settings in {scenario.name}: {error}."
            ) from None
        active[name] = partial(function, **settings)
    for name, playbook in scenario.playbooks.items():
        active[f"playbook {name}"] = partial(play, playbook=playbook)
    return active


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group=GROUP)


def _installed(name: str, given: Mapping[str, ProcessFunction]) -> ProcessFunction:
    installed = _entry_points()
    if name not in installed.names:
        known = [*installed.names, *given]
        remedy = spelling.suggest(
            name, known, f"Install it, or give it with {option('processes')}."
        )
        raise InputError(f"There is no process {name!r}. {remedy}")
    function: ProcessFunction = installed[name].load()
    return function
