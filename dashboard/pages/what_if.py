"""What the levers do: sliders that a surrogate answers at once, and studies by simulation."""

from functools import lru_cache, partial
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html

import scenarios
import twin
from dashboard.pages import choice, parts
from dashboard.views import levers, surrogates
from dashboard.workspace import Request, Run, Workspace

TITLE = "What-if"
_SLIDERS = {"lever": ALL}
_STUDIES: dict[str, tuple[str, dict[str, Any]]] = {
    "tornado": ("Tornado", {}),
    "sobol": ("Sobol indices", {"replications": 2}),
    "sweep": ("Sweep", {"design": "sobol"}),
}
_opened = lru_cache(2)(scenarios.Surrogate)


def _current(workspace: Workspace) -> tuple[Run, scenarios.Surrogate]:
    if (run := workspace.showing("surrogate")) is None:
        raise twin.InputError("The surrogate is gone. Reload the page.")
    return run, _opened(workspace.archive.digest(run).results)


def _slider(place: int, name: str, lever: twin.Lever, value: float) -> Any:
    top = lever.snap(lever.high)
    step = lever.step or float(f"{(top - lever.low) / 100:.0e}")
    slider = dmc.Slider(
        id={"lever": place},
        min=lever.low,
        max=top,
        step=step,
        value=value,
        updatemode="drag",
        labelAlwaysOn=True,
        mt=36,
    )
    return html.Div([html.P(name, className="eyebrow"), slider])


def _answer(
    workspace: Workspace, surrogate: scenarios.Surrogate, values: dict[str, float], lever: str
) -> list[Any]:
    return [
        parts.cards(surrogates.cards(surrogate, values)),
        parts.views(workspace, surrogates.curves(surrogate, values, lever)),
    ]


def _form(workspace: Workspace) -> list[Any]:
    if obstacle := choice.needs_model(workspace):
        return obstacle
    if not (model := workspace.model()).levers:
        return [
            parts.empty(
                "The model has no levers.", "Add them to scenarios.yaml, on the Model page."
            )
        ]
    scenario = parts.select("surrogate-scenario", "Scenario", model.scenarios, twin.BASELINE)
    buttons = (
        dmc.Button("Learn a surrogate", id="run-surrogate"),
        parts.gap(),
        parts.replications("lever-replications", 20),
        *(
            dmc.Button(label, id=f"run-{study}", variant="default")
            for study, (label, _) in _STUDIES.items()
        ),
    )
    text = "A surrogate learns from some hundreds of runs how the KPIs respond, and then answers at once."
    return [parts.form("Study the levers", text, scenario, *buttons)]


def _doubts(workspace: Workspace, run: Run, surrogate: scenarios.Surrogate) -> list[Any]:
    """Other changes to the model have a banner already."""
    if not workspace.desk.is_open or workspace.is_stale(run):
        return []
    changed = surrogate.change(workspace.model().after(surrogate.results.model().steps))
    return [
        parts.banner(f"The open model differs from this surrogate's in {changed}. Learn it again.")
    ] * bool(changed)


def layout(workspace: Workspace) -> list[Any]:
    studies = choice.findings(workspace, levers.BY_KIND)
    if workspace.showing("surrogate") is None:
        return studies if studies and not workspace.desk.is_open else [*studies, *_form(workspace)]
    run, surrogate = _current(workspace)
    checked = [
        each
        for each in workspace.archive.runs()
        if each.manifest["study"].get("surrogate") == surrogate.digest and each.kind == "what-if"
    ]
    values = (
        checked[0].manifest["study"]["values"]
        if checked
        else {
            name: lever.snap(1 if lever.edit.action == "scale" else (lever.low + lever.high) / 2)
            for name, lever in surrogate.levers.items()
        }
    )
    sliders = [
        _slider(place, *each, values[each[0]])
        for place, each in enumerate(surrogate.levers.items())
    ]
    confirm = (
        parts.gap(),
        parts.replications("what-if-replications"),
        dmc.Button("Confirm by simulation", id="confirm-what-if"),
    )
    confirmed = [
        surrogates.confirmation(workspace.archive.digest(each).results) for each in checked[:1]
    ]
    return [
        *choice.heading(
            workspace,
            run,
            f"Move a lever of {surrogate.results.scenarios[0]}, and the KPIs follow.",
            *confirm,
        ),
        *_doubts(workspace, run, surrogate),
        html.Div(sliders, className="view sliders"),
        html.Div(_answer(workspace, surrogate, values, next(iter(values))), id="what-if-answer"),
        parts.views(workspace, [*confirmed, *surrogates.accuracy(surrogate.results)]),
        *studies,
        *(_form(workspace) if workspace.desk.is_open else ()),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    def settled(surrogate: scenarios.Surrogate, positions: list[float]) -> dict[str, float]:
        return {
            name: lever.snap(each)
            for (name, lever), each in zip(surrogate.levers.items(), positions, strict=True)
        }

    @app.callback(
        Output("what-if-answer", "children"), Input(_SLIDERS, "value"), prevent_initial_call=True
    )
    def answer(positions: list[float]) -> list[Any]:
        values = settled(surrogate := _current(workspace)[1], positions)
        return _answer(workspace, surrogate, values, list(values)[ctx.triggered_id["lever"]])

    @app.callback(
        Input("confirm-what-if", "n_clicks"),
        State("what-if-replications", "value"),
        State(_SLIDERS, "value"),
        prevent_initial_call=True,
    )
    def confirm(clicks: int | None, count: object, positions: list[float]) -> None:
        if clicks:
            run, surrogate = _current(workspace)
            folder = str(workspace.archive.path(run))
            options = {
                "surrogate": folder,
                "values": settled(surrogate, positions),
                "replications": parts.read_replications(count),
            }
            parts.start(
                workspace,
                Request("The what-if", "confirm", options, folder, surrogate.results.scenarios[0]),
            )

    @parts.on_click(app, "run-surrogate", "surrogate-scenario")
    def learn(scenario: str) -> None:
        parts.start(workspace, Request("The surrogate", "surrogate", scenario=scenario))

    def run_study(study: str, scenario: str, count: object) -> None:
        options = {"replications": parts.read_replications(count)} | _STUDIES[study][1]
        parts.start(workspace, Request("The study", study, options, scenario=scenario))

    for study in _STUDIES:
        parts.on_click(app, f"run-{study}", "surrogate-scenario", "lever-replications")(
            partial(run_study, study)
        )
