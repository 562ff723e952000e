"""Builds a scenario, one edit at a time."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

import twin
from dashboard import words
from dashboard.pages import parts
from dashboard.workspace import Workspace, scenario_file

MOST_FAULTS = 5
_EFFECTS = {
    "capacity": "Capacity",
    "stock": "Stock on hand",
    "time": "Lead, transit, repair time",
    "demand": "Demand",
    "cost": "Cost",
}
_ACTIONS = [("scale", "Multiply"), ("set", "Set")]
_FIRST_TABLE = "inventory"
_DISRUPTION = ("target", "effect", "factor", "start", "duration", "ramp")
_TABLE_EDIT = ("table", "where", "matches", "action", "column", "value")
_COST = ("once", "life", "per_day")
_KEYS = ("kind", "name", "include", *_DISRUPTION, *_TABLE_EDIT, *_COST)

Form = dict[str, Any]
"""What each field holds, by its key."""


def _text(key: str, label: str, hint: str = "") -> Any:
    return dmc.TextInput(id=f"new-{key}", label=label, placeholder=hint, value="")


def _targets(model: twin.Model) -> list[str]:
    network = model.network
    names = []
    for kind in ("factory", "warehouse", "supplier", "customer"):
        names += list(network.sites.site[network.sites.kind == kind])
    names += [f"line:{name}" for name in network.lines.line]
    names += [f"fleet:{name}" for name in network.fleets.fleet]
    names += [f"crew:{name}" for name in network.crews.crew]
    return list(dict.fromkeys(names))[: parts.MOST_OPTIONS]


def _columns(workspace: Workspace, table: str) -> list[dict[str, str]]:
    names = workspace.editor.draft.table(table).columns
    return [{"value": name, "label": words.label(name)} for name in names]


def _disruption_fields(model: twin.Model) -> list[Any]:
    target = dmc.Autocomplete(
        id="new-target",
        label="What is hit",
        data=_targets(model),
        limit=50,
        value="",
        placeholder="Site, line or A>B",
    )
    return [
        target,
        parts.select("new-effect", "Effect on", _EFFECTS.items(), "capacity", None),
        _text("factor", "Multiplied by", "0 stops it"),
        _text("start", "From", "Day or date"),
        _text("duration", "For", "Such as 3 w"),
        _text("ramp", "Recovering over", "At once"),
    ]


def _table_edit_fields(workspace: Workspace) -> list[Any]:
    columns = _columns(workspace, _FIRST_TABLE)
    where = dmc.Select(
        id="new-where", label="In rows where", data=columns, placeholder="All rows", clearable=True
    )
    return [
        parts.select("new-table", "Table", parts.labelled(twin.TABLES), _FIRST_TABLE, None),
        where,
        _text("matches", "Is", "Such as DC-*"),
        parts.select("new-action", "Action", _ACTIONS, "scale", None),
        dmc.Select(id="new-column", label="Column", data=columns),
        _text("value", "By, or to", "Such as 1.2"),
    ]


def _scenario_fields(model: twin.Model) -> list[Any]:
    currency = model.network.settings.currency
    included = dmc.MultiSelect(
        id="new-include",
        label="On top of",
        data=model.scenarios[1:],
        value=[],
        placeholder="Baseline",
    )
    return [
        _text("name", "Scenario name"),
        included,
        _text("once", "One-off cost", currency),
        _text("life", "Spread over", "The whole run"),
        _text("per_day", "Cost a day", currency),
        dmc.Button("Add", id="add-scenario", variant="light", mt="auto"),
    ]


def layout(workspace: Workspace) -> Any:
    """A box with the fields of one disruption or edit, and of the scenario that it goes in."""
    model = workspace.model()
    titles = [
        dmc.TabsTab("A disruption", value="disruption"),
        dmc.TabsTab("An edit to a table", value="edit"),
    ]
    panels = [
        dmc.TabsPanel(html.Div(_disruption_fields(model), className="form"), value="disruption"),
        dmc.TabsPanel(html.Div(_table_edit_fields(workspace), className="form"), value="edit"),
    ]
    content = [
        parts.eyebrow("Build a scenario"),
        html.H3("What if…? Use a name again to add more to its scenario."),
        dmc.Tabs([dmc.TabsList(titles), *panels], id="new-kind", value="disruption"),
        html.Div(_scenario_fields(model), className="form"),
    ]
    return html.Div(content, className="view wide")


def _filled(form: Form, keys: tuple[str, ...]) -> dict[str, str]:
    return {key: form[key] for key in keys if form[key]}


def _disruption(form: Form) -> dict[str, Any] | None:
    cells = _filled(form, _DISRUPTION)
    if cells.keys() == {"effect"}:
        return None
    if not form["target"]:
        raise twin.InputError("Say what is hit.")
    # Rows with one name are one event, and so must share their timing.
    name = form["name"]
    if form["start"]:
        name += f" from {form['start']}"
    if form["duration"]:
        name += f" for {form['duration']}"
    return {"table": "disruptions", "add": {"disruption": name, **cells}}


def _table_edit(form: Form) -> dict[str, Any] | None:
    if not form["column"]:
        if form["value"] or form["matches"]:
            raise twin.InputError("Say which column changes.")
        return None
    if bool(form["where"]) != bool(form["matches"]):
        raise twin.InputError("To pick rows, give both a column and what it must be.")
    edit = {"table": form["table"]}
    if form["where"]:
        edit["where"] = {form["where"]: form["matches"]}
    edit[form["action"]] = {form["column"]: form["value"]}
    return edit


def _accept(workspace: Workspace, text: str, scenario: str = twin.BASELINE) -> None:
    """Takes the text as scenarios.yaml, if that `scenario` can be built from it."""
    draft = workspace.editor.draft.with_scenarios(text)
    try:
        draft.model.scenario(scenario)
    except twin.ModelError as error:
        faults = error.faults[:MOST_FAULTS]
        lines = [f"{words.capitalised(fault.problem)}. {fault.remedy}" for fault in faults]
        raise twin.InputError("\n".join(lines)) from error
    workspace.editor.draft = draft
    parts.refresh()


def _tidied(value: object) -> object:
    return value.strip() if isinstance(value, str) else value or ""


def _add(workspace: Workspace, *values: object) -> None:
    form: Form = dict(zip(_KEYS, map(_tidied, values), strict=True))
    name = form["name"]
    if not name:
        raise twin.InputError("Give the scenario a name.")
    edit = _disruption(form) if form["kind"] == "disruption" else _table_edit(form)
    cost = _filled(form, _COST)
    if not (edit or cost or form["include"]):
        raise twin.InputError("Say what is hit, or which column changes.")
    with workspace.lock:
        before = workspace.editor.draft.scenarios
        _accept(workspace, scenario_file.with_edit(before, name, edit, cost, form["include"]), name)
    parts.notify(f"Added to {name}. Run the comparison to see it, and save to keep it.")


def _remove(workspace: Workspace, name: str | None) -> None:
    if not name:
        return
    with workspace.lock:
        for other, scenario in workspace.model().scenario_file.scenarios.items():
            if name in scenario.includes:
                raise twin.InputError(f"{other} includes {name}, so remove that first.")
        _accept(workspace, scenario_file.without(workspace.editor.draft.scenarios, name))


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the form's callbacks."""
    fields = [f"new-{key}" for key in _KEYS]
    parts.on_click(app, "add-scenario", *fields)(partial(_add, workspace))
    parts.on_click(app, "remove-scenario", "removed")(partial(_remove, workspace))

    @app.callback(
        Output("new-where", "data"),
        Output("new-column", "data"),
        Input("new-table", "value"),
        prevent_initial_call=True,
    )
    def list_columns(table: str) -> tuple[Any, Any]:
        columns = _columns(workspace, table)
        return columns, columns
