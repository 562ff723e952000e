"""Joins a scenario with those that it includes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from twin.faults import Findings
from twin.model.scenario_file import ScenarioFile
from twin.model.scenarios import Edit, Scenario
from twin.network import ActionCost

_Included = dict[str, frozenset[str]]
"""For each scenario, all that it includes, directly or not."""


def with_includes(name: str, file: ScenarioFile, findings: Findings) -> Scenario:
    """One scenario that does all that the named one and its includes do, each once and in order."""
    included = _in_order(name, file, findings)
    parts = [file.scenarios[part] for part in included]
    edits: list[Edit] = []
    costs: list[ActionCost] = []
    playbooks = {}
    for part in parts:
        edits += [replace(edit, may_override=included[part.name]) for edit in part.edits]
        costs += part.costs
        for title, playbook in part.playbooks.items():
            playbooks[f"{title} of {part.name}"] = playbook
    processes = _processes(parts, included, file, findings)
    return Scenario(name, tuple(edits), tuple(costs), processes, playbooks=playbooks)


def _in_order(name: str, file: ScenarioFile, findings: Findings) -> _Included:
    """Depth first, so that each comes after those that it includes."""
    included: _Included = {}
    path = [name]
    while path:
        scenario = file.scenarios[path[-1]]
        waiting = [other for other in scenario.includes if other not in included]
        if not waiting:
            indirect = (included[other] for other in scenario.includes)
            included[path.pop()] = frozenset(scenario.includes).union(*indirect)
        elif waiting[0] in path:
            cycle = " includes ".join([*path, waiting[0]])
            problem = f"{cycle}: a cycle"
            findings.fault(file.file, scenario.line, None, problem, "Remove one of these")
            findings.raise_faults()
        else:
            path.append(waiting[0])
    return included


def _processes(
    parts: Sequence[Scenario], included: _Included, file: ScenarioFile, findings: Findings
) -> dict[str, Mapping[str, Any]]:
    """A scenario may change a process's settings only if it includes the one that gave them."""
    set_by: dict[str, Scenario] = {}
    for part in parts:
        for process, settings in part.processes.items():
            earlier = set_by.get(process, part)
            differs = earlier.processes[process] != settings
            if differs and earlier.name not in included[part.name]:
                problem = f"{earlier.name} and {part.name} give {process!r} different settings"
                findings.fault(file.file, part.line, None, problem, "Include one of them")
            set_by[process] = part
    return {process: part.processes[process] for process, part in set_by.items()}
