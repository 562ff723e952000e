"""What a scenario does, in words, and how many rows one of its edits touches."""

from collections.abc import Mapping

import pandas as pd

import scenarios
import twin
from dashboard import words
from dashboard.views.view import Listing, View
from twin import toolkit

MOST_EDITS = 200
_MULTIPLIED = {
    "capacity": "The capacity of",
    "stock": "The stock at",
    "time": "The lead, transit or repair time of",
    "demand": "The demand of",
    "cost": "The cost of",
}
_TIMING = {
    "start": "from {}",
    "duration": "for {}",
    "every": "again after every {}",
    "probability": "with a chance of {}",
    "ramp": "recovering over {}",
}


def is_disruption(edit: toolkit.Edit) -> bool:
    """Whether it adds one."""
    return edit.table == "disruptions" and edit.action == "add"


def describe(edit: toolkit.Edit) -> str:
    """Such as `In lines, where site is Plant-B, set calendar to with-weekends.`"""
    if is_disruption(edit):
        return _disruption(edit.cells)
    table = _name(edit.table)
    if edit.action == "add":
        return f"Add a row to {table}: {_listed(edit.cells)}."
    conditions = [
        f"{_name(column)} is {' or '.join(each or 'blank' for each in patterns)}"
        for column, patterns in edit.where.items()
    ]
    where = f"where {' and '.join(conditions)}" if conditions else ""
    if edit.action == "remove":
        return f"Remove the rows of {table} {where}." if where else f"Remove every row of {table}."
    wording = "set {} to {}" if edit.action == "set" else "multiply {} by {}"
    changes = [wording.format(_name(name), cell or "blank") for name, cell in edit.cells.items()]
    return f"In {words.joined([table, where, ' and '.join(changes)], ', ')}."


def _name(name: str) -> str:
    return words.label(name).lower()


def _listed(cells: Mapping[str, object]) -> str:
    return ", ".join(f"{_name(name)} {cell}" for name, cell in cells.items() if cell != "")


def _disruption(cells: Mapping[str, str]) -> str:
    target = words.target(cells.get("target", ""))
    effect = toolkit.keyword(cells.get("effect") or "capacity")
    factor = cells.get("factor") or "0"
    product = cells.get("product", "*")
    if product not in ("", "*"):
        target += f", for {product},"
    event = f"{_MULTIPLIED.get(effect, effect)} {target} is multiplied by {factor}"
    if effect == "capacity" and factor == "0":
        event = f"{target} is shut"
    timing = [_timing(name, cells[name]) for name in _TIMING if cells.get(name)]
    if not timing and cells.get("disruption"):
        timing = [f"in the event {cells['disruption']}"]
    return f"{words.joined([event, ', '.join(timing)])}."


def _timing(name: str, cell: str) -> str:
    """A plain number counts days."""
    if cell.replace(".", "", 1).isdecimal() and name != "probability":
        cell = f"day {cell}" if name == "start" else words.days(float(cell))
    return _TIMING[name].format(cell)


def describe_includes(scenario: toolkit.Scenario) -> str:
    """Blank if it has none."""
    return f"On top of {' and '.join(scenario.includes)}." if scenario.includes else ""


def describe_costs(scenario: toolkit.Scenario, currency: str) -> str:
    """Blank if it has none."""
    amounts = []
    for cost in scenario.costs:
        if cost.once:
            life = words.days(cost.life) if cost.life else "the measured days"
            amounts.append(
                f"{words.amount('profit', cost.once, currency)} once, spread over {life}"
            )
        if cost.per_day:
            amounts.append(f"{words.amount('profit', cost.per_day, currency)} a day")
    return f"It costs {', and '.join(amounts)}." if amounts else ""


def describe_responses(scenario: toolkit.Scenario) -> dict[tuple[str, str], str]:
    """Its processes and playbooks, each by its section of the scenario and its name."""
    described = {}
    for name, settings in scenario.processes.items():
        process = words.joined([name, _listed(settings)], ", with ")
        described["processes", name] = f"Run the process {process}."
    for name in scenario.playbooks:
        described["playbooks", name] = f"Follow the playbook {name}."
    return described


def definitions(results: scenarios.Results) -> list[View]:
    """What the scenarios of some results do, as they were run; nothing for the baseline alone."""
    steps = [step for each in results.manifest["scenarios"].values() for step in each["steps"]]
    names = [step["name"] for step in steps if step.keys() == {"name"}]
    if not names:
        return []
    file = results.model().scenario_file
    rows = []
    for name in file.with_included(names):
        sentences = _sentences(file.scenarios[name], results.manifest["currency"])
        rows += [(name, sentence) for sentence in sentences]
    table = pd.DataFrame(rows, columns=["scenario", "change"])
    columns = {"Scenario": lambda row: row.scenario, "Change": lambda row: row.change}
    listing = Listing.of(table, columns, left=2, most=MOST_EDITS)
    return [View("What the scenarios change", "", None, listing, table, wide=True)] if rows else []


def _sentences(scenario: toolkit.Scenario, currency: str) -> list[str]:
    sentences = [
        describe_includes(scenario),
        *map(describe, scenario.edits),
        *describe_responses(scenario).values(),
        describe_costs(scenario, currency),
    ]
    return list(filter(None, sentences)) or ["Nothing."]


def rows_touched(model: twin.Model, name: str, number: int) -> str:
    """How many rows of the `model` the edit of that `number` in the scenario `name` changes."""
    edit = model.scenario_file.scenarios[name].edits[number]
    if edit.action == "add" or edit.table == "settings":
        return ""
    touched, total = toolkit.count_touched(model, name, number)
    verb = "removes" if edit.action == "remove" else "changes"
    return f"It {verb} {touched:,} of the {words.count(total, 'row')} of {_name(edit.table)}."
