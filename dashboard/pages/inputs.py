"""Shows each fit over its data, and checks the model."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

import twin
from dashboard.pages import choice, exports, parts, reading
from dashboard.views import inputs
from dashboard.workspace import Task, Workspace

TITLE = "Inputs"
_NO_FILE = "-"


def layout(workspace: Workspace) -> list[Any]:
    """The page."""
    studies = choice.other_findings(workspace, "/inputs")
    if obstacle := choice.needs_model(workspace):
        content = studies or obstacle
    else:
        content = [*_fits(workspace), *studies, *_checks(workspace)]
    return [*content, *exports.forms(workspace)]


def _groups(model: twin.Model) -> dict[str, tuple[twin.Input, str]]:
    """Each group of each cell that uses a history, by its name in the picker."""
    groups = {}
    for cell in model.network.inputs:
        for name in cell.groups:
            groups[f"{cell.label}: {name}"] = cell, name
    return groups


def _fits(workspace: Workspace) -> list[Any]:
    model = workspace.model()
    found = inputs.findings(model.inputs())
    groups = _groups(model)
    if not groups:
        advice = (
            "Add a table of past values, "
            "and write a cell such as fit(receipts.days) or resample(sales.quantity)."
        )
        return [parts.headline(found.headline), html.P(advice, className="note")]
    first = next(iter(groups))
    chosen = parts.views(workspace, inputs.one_input(*groups[first]))
    return [
        parts.controls(parts.select("input", "Input", groups, first, 620)),
        parts.headline(found.headline),
        html.Div(chosen, id="fit"),
        parts.views(workspace, found.views),
    ]


def _checks(workspace: Workspace) -> list[Any]:
    files = workspace.root.data_files()
    order_files: list[str | tuple[str, str]] = [(_NO_FILE, "The model's own demand"), *files]
    has_histories = bool(workspace.model().network.inputs)
    form = parts.form(
        "Check the model",
        "Hold it against a file of real KPIs, "
        "or see how much its answers depend on having so little data.",
        parts.select(
            "actual-file", "Real KPIs", files, None, 220, placeholder="A file in this folder"
        ),
        parts.select("orders-file", "Recorded orders", order_files, _NO_FILE, 220),
        parts.replications("validation-replications"),
        dmc.Button("Validate", id="run-validation"),
        dmc.Button(
            "Measure input uncertainty",
            id="run-uncertainty",
            variant="default",
            disabled=not has_histories,
        ),
        dmc.Button("Suggest a warm-up", id="run-warmup", variant="default"),
    )
    return [form, reading.panel("validation")]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    exports.connect(app, workspace)
    reading.reset_with(app, "actual-file", "validation")

    @app.callback(Output("fit", "children"), Input("input", "value"), prevent_initial_call=True)
    def show_input(name: str) -> Any:
        group = _groups(workspace.model()).get(name)
        if group is None:
            raise twin.InputError("The model has changed. Reload the page.")
        return parts.views(workspace, inputs.one_input(*group))

    validation_fields = ["actual-file", "orders-file", "validation-replications"]

    @parts.on_click(app, "run-validation", *validation_fields, *reading.field_ids("validation"))
    def validate(actual: str | None, orders: str, count: object, *how_to_read: str) -> None:
        if not actual:
            raise twin.InputError(
                "Choose a file of real KPIs. "
                "It must lie in the folder that the dashboard was started on."
            )
        options: dict[str, Any] = {"actual": str(workspace.root.inside(actual))}
        if orders != _NO_FILE:
            options["orders"] = str(workspace.root.inside(orders))
        options["spelling"] = reading.spelling(*how_to_read)
        options["replications"] = parts.read_replications(count)
        parts.start(workspace, Task("The validation", "validation", options))

    @parts.on_click(app, "run-uncertainty")
    def measure() -> None:
        parts.start(workspace, Task("The study", "uncertainty"))

    @parts.on_click(app, "run-warmup", "validation-replications")
    def suggest(count: object) -> None:
        options = {"replications": parts.read_replications(count)}
        parts.start(workspace, Task("The study", "warm-up", options))
