"""Builds a scenario, one edit at a time."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html

import twin
from dashboard import words
from dashboard.pages import parts
from dashboard.workspace import Workspace, scenario_file

_EFFECTS = {
    "capacity": "Capacity",
    "stock": "Stock on hand",
    "time": "Lead, transit, repair time",
    "demand": "Demand",
    "cost": "Cost",
}
_DISRUPTION = ("target", "effect", "factor", "start", "duration", "ramp")
_EDIT = ("table", "where", "matches", "action", "column", "value")
_COST = ("once", "life", "per_day")


def _text(key: str, label: str, hint: str = "") -> Any:
    return dmc.TextInput(id=f"new-{key}", label=label, placeholder=hint, value="")


def _targets(model: twin.Model) -> list[str]:
    network = model.network
    sites = [
        network.sites.site[network.sites.kind == kind]
        for kind in ("factory", "warehouse", "supplier", "customer")
    ]
    others = (
        ("line", network.lines.line),
        ("fleet", network.fleets.fleet),
        ("crew", network.crews.crew),
    )
    names = [
        *(name for group in sites for name in group),
        *(f"{kind}:{name}" for kind, group in others for name in group),
    ]
    return list(dict.fromkeys(names))[: parts.MOST_OPTIONS]


def _columns(workspace: Workspace, table: str) -> list[dict[str, str]]:
    return [
        {"value": name, "label": words.label(name)} for name in workspace.desk.draft.table(table)
    ]


def layout(workspace: Workspace) -> Any:
    model = workspace.model()
    disruption = [
        dmc.Autocomplete(
            id="new-target",
            label="What is hit",
            data=_targets(model),
            limit=50,
            value="",
            placeholder="Site, line or A>B",
        ),
        parts.select("new-effect", "Effect on", _EFFECTS.items(), "capacity", None),
        _text("factor", "Multiplied by", "0 stops it"),
        _text("start", "From", "Day or date"),
        _text("duration", "For", "Such as 3 w"),
        _text("ramp", "Recovering over", "At once"),
    ]
    first = "inventory"
    edit = [
        parts.select(
            "new-table", "Table", ((name, words.label(name)) for name in twin.TABLES), first, None
        ),
        dmc.Select(
            id="new-where",
            label="In rows where",
            data=_columns(workspace, first),
            placeholder="All rows",
            clearable=True,
        ),
        _text("matches", "Is", "Such as DC-*"),
        parts.select(
            "new-action", "Action", [("scale", "Multiply"), ("set", "Set")], "scale", None
        ),
        dmc.Select(id="new-column", label="Column", data=_columns(workspace, first)),
        _text("value", "By, or to", "Such as 1.2"),
    ]
    tabs = dmc.Tabs(
        [
            dmc.TabsList(
                [
                    dmc.TabsTab("A disruption", value="disruption"),
                    dmc.TabsTab("An edit to a table", value="edit"),
                ]
            ),
            *(
                dmc.TabsPanel(html.Div(fields, className="form"), value=name)
                for name, fields in (("disruption", disruption), ("edit", edit))
            ),
        ],
        id="new-kind",
        value="disruption",
    )
    about = [
        _text("name", "Scenario name"),
        dmc.MultiSelect(
            id="new-include",
            label="On top of",
            data=model.scenarios[1:],
            value=[],
            placeholder="Baseline",
        ),
        _text("once", "One-off cost", model.network.settings.currency),
        _text("life", "Spread over", "The whole run"),
        _text("per_day", "Cost a day", model.network.settings.currency),
        dmc.Button("Add", id="add-scenario", variant="light", mt="auto"),
    ]
    top = [
        html.P("Build a scenario", className="eyebrow"),
        html.H3("What if…? Use a name again to add more to its scenario."),
    ]
    return html.Div([*top, tabs, html.Div(about, className="form")], className="view wide")


def _edit(name: str, form: dict[str, Any]) -> dict[str, Any] | None:
    if form["kind"] == "disruption":
        cells = {key: form[key] for key in _DISRUPTION if form[key]}
        if cells.keys() == {"effect"}:
            return None
        if not form["target"]:
            raise twin.InputError("Say what is hit.")
        # Rows with one name are one event, and so must share their timing.
        timing = [
            f"{word} {form[key]}"
            for word, key in (("from", "start"), ("for", "duration"))
            if form[key]
        ]
        return {"table": "disruptions", "add": {"disruption": " ".join([name, *timing])} | cells}
    if not form["column"]:
        if form["value"] or form["matches"]:
            raise twin.InputError("Say which column changes.")
        return None
    if bool(form["where"]) != bool(form["matches"]):
        raise twin.InputError("To pick rows, give both a column and what it must be.")
    where = {"where": {form["where"]: form["matches"]}} if form["where"] else {}
    return {"table": form["table"], **where, form["action"]: {form["column"]: form["value"]}}


def _accept(workspace: Workspace, text: str, name: str = "") -> None:
    """Only a file whose scenarios can be built."""
    draft = workspace.desk.draft.with_scenarios(text)
    try:
        draft.model.scenario(name or twin.BASELINE)
    except twin.ModelError as error:
        raise twin.InputError(
            "\n".join(
                f"{fault.problem[:1].upper()}{fault.problem[1:]}. {fault.remedy}"
                for fault in error.faults[:5]
            )
        ) from error
    workspace.desk.draft = draft
    parts.refresh()


def connect(app: Dash, workspace: Workspace) -> None:
    keys = ["kind", "name", "include", *_DISRUPTION, *_EDIT, *_COST]

    @app.callback(
        Output("new-where", "data"),
        Output("new-column", "data"),
        Input("new-table", "value"),
        prevent_initial_call=True,
    )
    def list_columns(table: str) -> tuple[Any, Any]:
        return (columns := _columns(workspace, table)), columns

    @parts.on_click(app, "add-scenario", *(f"new-{key}" for key in keys))
    def add(*values: Any) -> None:
        form = {
            key: value.strip() if isinstance(value, str) else value or ""
            for key, value in zip(keys, values, strict=True)
        }
        if not (name := form["name"]):
            raise twin.InputError("Give the scenario a name.")
        edit, cost = _edit(name, form), {key: form[key] for key in _COST if form[key]}
        if not (edit or cost or form["include"]):
            raise twin.InputError("Say what is hit, or which column changes.")
        with workspace.lock:
            _accept(
                workspace,
                scenario_file.with_edit(
                    workspace.desk.draft.scenarios, name, edit, cost, form["include"]
                ),
                name,
            )
        parts.notify(f"Added to {name}. Run the comparison to see it, and save to keep it.")

    @app.callback(
        Input("remove-scenario", "n_clicks"), State("removed", "value"), prevent_initial_call=True
    )
    def remove(clicks: int | None, name: str | None) -> None:
        if clicks and name:
            with workspace.lock:
                for other, scenario in workspace.model().scenario_file.scenarios.items():
                    if name in scenario.includes:
                        raise twin.InputError(f"{other} includes {name}, so remove that first.")
                _accept(workspace, scenario_file.without(workspace.desk.draft.scenarios, name))
