"""The fields of a disruption that a scenario adds."""

from itertools import count
from typing import Any

import dash_mantine_components as dmc

import twin
from dashboard.frame import Tab
from dashboard.pages import forms
from dashboard.views import edits
from dashboard.workspace.scenario_file import WrittenEdit
from twin import toolkit

_KEY = "edit-disruption-"
_EFFECTS = {
    "capacity": "Capacity",
    "stock": "Stock on hand",
    "time": "Lead, transit, repair time",
    "demand": "Demand",
    "cost": "Cost",
}
_TEXTS = {
    "factor": ("Multiplied by", "0 stops it"),
    "start": ("From", "Day or date"),
    "duration": ("For", "To the end"),
    "ramp": ("Recovering over", "At once"),
    "every": ("Again after", "Never"),
    "probability": ("With a chance of", "100%"),
    "disruption": ("Part of the event", "Its own"),
}
"""The label and the hint of each column that is typed."""
_COLUMNS = ("target", "product", "effect", *_TEXTS)


def _targets(model: twin.Model) -> list[str]:
    network = model.network
    names = []
    for kind in ("factory", "warehouse", "supplier", "customer"):
        names += list(network.sites.site[network.sites.kind == kind])
    names += [f"line:{name}" for name in network.lines.line]
    names += [f"fleet:{name}" for name in network.fleets.fleet]
    names += [f"crew:{name}" for name in network.crews.crew]
    return list(dict.fromkeys(names))


def _suggesting(tab: Tab, column: str, label: str, names: list[str], hint: str) -> Any:
    own = forms.typed(tab, _KEY + column)
    data = names[: forms.MOST_OPTIONS]
    return dmc.Autocomplete(label=label, data=data, limit=50, placeholder=hint, **own)


def fields(tab: Tab) -> list[Any]:
    """One for each column of `disruptions`."""
    model = tab.model()
    targets = _targets(model)
    products = list(model.network.products.product)
    texts = [
        forms.text(tab, _KEY + column, label, hint=hint, width=None)
        for column, (label, hint) in _TEXTS.items()
    ]
    return [
        _suggesting(tab, "target", "What is hit", targets, f"Such as {targets[0]}"),
        _suggesting(tab, "product", "For the product", products, "All"),
        forms.select(tab, _KEY + "effect", "Effect on", _EFFECTS.items(), "capacity", None),
        *texts,
    ]


def showing(edit: toolkit.Edit) -> dict[str, str]:
    """What the fields hold for that `edit`, by their keys."""
    cells = {**edit.cells, "effect": toolkit.keyword(edit.cells.get("effect") or "capacity")}
    return {_KEY + column: cells[column] for column in _COLUMNS if column in cells}


def new_event(model: twin.Model, scenario: str) -> str:
    """A name like the `scenario` that no disruption has. Rows with one name share their timing."""
    declared = model.scenario_file.scenarios.values()
    added = [edit for each in declared for edit in each.edits if edits.is_disruption(edit)]
    taken = {edit.cells.get("disruption") for edit in added}
    taken |= {disruption.name for disruption in model.disruptions}
    numbered = (f"{scenario} {number}" for number in count(2))
    return next(name for name in numbered if name not in taken) if scenario in taken else scenario


def read(tab: Tab, scenario: str, old: toolkit.Edit | None) -> WrittenEdit | None:
    """The edit that the fields hold for that `scenario`, in place of any `old` one; or None."""
    before = old.cells if old and edits.is_disruption(old) else {}
    cells = {column: tab.get(_KEY + column) for column in _COLUMNS}
    if cells["effect"] == "capacity" and "effect" not in before:
        cells["effect"] = ""
    if not any(cells.values()):
        return None
    if not cells["target"]:
        raise twin.InputError("Fill in the field “What is hit”.")
    event = cells.pop("disruption") or new_event(tab.model(), scenario)
    row = {**before, "disruption": event, **cells}
    return {"table": "disruptions", "add": {column: cell for column, cell in row.items() if cell}}
