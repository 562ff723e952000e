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
from twin.simulation.playbooks import play

GROUP = "twin.processes"
ProcessFunction = Callable[..., Generator[simpy.Event, Any, Any]]
"""Takes the simulation, and the scenario's settings as keywords."""


def active_processes(model: Model, given: Mapping[str, ProcessFunction]) -> dict[str, partial[Any]]:
    """The processes to start, with their settings bound. One that is given, and that no scenario names, always runs."""
    named = {
        name for scenario in model.scenario_file.scenarios.values() for name in scenario.processes
    }
    wanted: dict[str, Mapping[str, Any]] = {name: {} for name in given if name not in named}
    wanted |= model.applied.processes
    active = {}
    for name, settings in sorted(wanted.items()):
        function = given[name] if name in given else _installed(name, given)
        try:
            inspect.signature(function).bind(None, **settings)
        except TypeError as error:
            raise InputError(
                f"The process {name!r} doesn't fit its settings in {model.applied.name}: {error}."
            ) from None
        active[name] = partial(function, **settings)
    return active | {
        f"playbook {name}": partial(play, playbook=each)
        for name, each in model.applied.playbooks.items()
    }


@cache
def _entry_points() -> EntryPoints:
    return entry_points(group=GROUP)


def _installed(name: str, given: Mapping[str, ProcessFunction]) -> ProcessFunction:
    installed = _entry_points()
    if name not in installed.names:
        remedy = spelling.suggest(
            name, [*installed.names, *given], "Install it, or give it with --process or processes=."
        )
        raise InputError(f"There is no process {name!r}. {remedy}")
    function: ProcessFunction = installed[name].load()
    return function
