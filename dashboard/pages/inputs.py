"""Shows each fit over its data, and checks the model."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

import twin
from dashboard.pages import choice, exports, parts, sources
from dashboard.views import inputs
from dashboard.workspace import Request, Workspace

TITLE = "Inputs"
_NONE = "-"


def _sources(model: twin.Model) -> dict[str, tuple[twin.Input, str]]:
    return {
        f"{each.label}: {name}": (each, name)
        for each in model.network.inputs
        for name in each.groups
    }


def _forms(workspace: Workspace) -> list[Any]:
    files = workspace.root.data_files()
    return [
        parts.form(
            "Check the model",
            "Hold it against a file of real KPIs, or see how much its answers depend on having so little data.",
            parts.select(
                "actual-file", "Real KPIs", files, None, 220, placeholder="A file in this folder"
            ),
            parts.select(
                "orders-file",
                "Recorded orders",
                [(_NONE, "The model's own demand"), *files],
                _NONE,
                220,
            ),
            parts.replications("validation-replications"),
            dmc.Button("Validate", id="run-validation"),
            dmc.Button(
                "Measure input uncertainty",
                id="run-uncertainty",
                variant="default",
                disabled=not workspace.model().network.inputs,
            ),
            dmc.Button("Suggest a warm-up", id="run-warmup", variant="default"),
        ),
        sources.how_to_read("validation"),
    ]


def _fits(workspace: Workspace) -> list[Any]:
    model = workspace.model()
    if not (known := _sources(model)):
        example = "Add a table of past values, and write a cell such as fit(receipts.days) or resample(sales.quantity)."
        return [
            parts.headline("No input comes from a history yet."),
            html.P(example, className="note"),
        ]
    first, table = next(iter(known)), model.inputs()
    return [
        parts.controls(parts.select("input", "Input", known, first, 620)),
        parts.headline(inputs.headline(table)),
        html.Div(parts.views(workspace, inputs.one_input(*known[first])), id="fit"),
        parts.views(workspace, [inputs.all_inputs(table)]),
    ]


def layout(workspace: Workspace) -> list[Any]:
    views = {
        "validation": inputs.validation,
        "uncertainty": inputs.uncertainty,
        "warm-up": inputs.warmup,
    }
    obstacle, studies = choice.needs_model(workspace), choice.findings(workspace, views)
    own = (studies or obstacle) if obstacle else [*_fits(workspace), *studies, *_forms(workspace)]
    return [*own, *exports.forms(workspace)]


def connect(app: Dash, workspace: Workspace) -> None:
    exports.connect(app, workspace)
    sources.forget_answers(app, "actual-file", "validation")

    @app.callback(Output("fit", "children"), Input("input", "value"), prevent_initial_call=True)
    def show_input(name: str) -> Any:
        if (source := _sources(workspace.model()).get(name)) is None:
            raise twin.InputError("The model has changed. Reload the page.")
        return parts.views(workspace, inputs.one_input(*source))

    @parts.on_click(
        app,
        "run-validation",
        "actual-file",
        "orders-file",
        "validation-replications",
        *sources.reading_fields("validation"),
    )
    def validate(actual: str | None, orders: str, count: object, *reading: str) -> None:
        if not actual:
            raise twin.InputError(
                "Choose a file of real KPIs. It must lie in the folder that the dashboard was started on."
            )
        files = {"actual": actual} | ({} if orders == _NONE else {"orders": orders})
        options: dict[str, Any] = {
            name: str(workspace.root.inside(file)) for name, file in files.items()
        }
        options["spelling"] = sources.read_spelling(*reading)
        parts.start(
            workspace,
            Request(
                "The validation",
                "validate",
                options | {"replications": parts.read_replications(count)},
            ),
        )

    @parts.on_click(app, "run-uncertainty")
    def measure() -> None:
        parts.start(workspace, Request("The study", "input_uncertainty"))

    @parts.on_click(app, "run-warmup", "validation-replications")
    def suggest(count: object) -> None:
        parts.start(
            workspace,
            Request("The study", "warmup", {"replications": parts.read_replications(count)}),
        )
