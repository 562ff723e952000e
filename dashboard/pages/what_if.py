"""What the levers do: sliders that a surrogate answers at once, and studies by simulation."""

from functools import lru_cache, partial
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, ctx, html

import scenarios
import twin
from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus, surrogates
from dashboard.workspace import SavedRun, Task, Workspace

TITLE = "What-if"
_SLIDERS = {"lever": ALL}
_BUTTONS: dict[str, dict[str, object]] = {
    "tornado": {},
    "sobol": {"replications": 2},
    "sweep": {"design": "sobol"},
}
"""The studies that have a button here, and the options that it sets."""
_opened = lru_cache(2)(scenarios.Surrogate)


def _current(workspace: Workspace) -> tuple[SavedRun, scenarios.Surrogate]:
    run = workspace.showing("surrogate")
    if run is None:
        raise twin.InputError("The surrogate is gone. Reload the page.")
    return run, _opened(workspace.archive.digest(run).results)


def _slider(place: int, name: str, lever: twin.Lever, value: float) -> Any:
    top = lever.snap(lever.high)
    hundredth = float(f"{(top - lever.low) / 100:.0e}")
    slider = dmc.Slider(
        id={"lever": place},
        min=lever.low,
        max=top,
        step=lever.step or hundredth,
        value=value,
        updatemode="drag",
        labelAlwaysOn=True,
        mt=36,
    )
    return html.Div([parts.eyebrow(name), slider])


def _sliders(surrogate: scenarios.Surrogate, values: dict[str, float]) -> Any:
    sliders = [
        _slider(place, name, lever, values[name])
        for place, (name, lever) in enumerate(surrogate.levers.items())
    ]
    return html.Div(sliders, className="view sliders")


def _resting_value(lever: twin.Lever) -> float:
    """A factor starts at 1, which changes nothing, and any other lever in the middle."""
    return lever.snap(1 if lever.edit.action == "scale" else (lever.low + lever.high) / 2)


def _values_at(surrogate: scenarios.Surrogate, positions: list[float]) -> dict[str, float]:
    levers = zip(surrogate.levers.items(), positions, strict=True)
    return {name: lever.snap(position) for (name, lever), position in levers}


def _answer(
    workspace: Workspace, surrogate: scenarios.Surrogate, values: dict[str, float], lever: str
) -> list[Any]:
    return [
        parts.cards(surrogates.prediction(surrogate, values, Focus()).cards),
        parts.views(workspace, surrogates.curves(surrogate, values, lever)),
    ]


def _form(workspace: Workspace) -> list[Any]:
    if obstacle := choice.needs_model(workspace):
        return obstacle
    model = workspace.model()
    if not model.levers:
        advice = "Add them to scenarios.yaml, on the Model page."
        return [parts.empty("The model has no levers.", advice)]
    buttons = [
        dmc.Button(STUDIES[name].title, id=f"run-{name}", variant="default") for name in _BUTTONS
    ]
    form = parts.form(
        "Study the levers",
        "A surrogate learns from some hundreds of runs how the KPIs respond, "
        "and then answers at once.",
        parts.select("surrogate-scenario", "Scenario", model.scenarios, twin.BASELINE),
        dmc.Button("Learn a surrogate", id="run-surrogate"),
        parts.gap(),
        parts.replications("lever-replications", 20),
        *buttons,
    )
    return [form]


def _doubts(workspace: Workspace, run: SavedRun, surrogate: scenarios.Surrogate) -> list[Any]:
    """Other changes to the model have a banner already."""
    if not workspace.editor.is_open or workspace.is_stale(run):
        return []
    model = workspace.model().after(surrogate.results.model().steps)
    changed = surrogate.change(model)
    if not changed:
        return []
    text = f"The open model differs from this surrogate's in {changed}. Learn it again."
    return [parts.banner(text)]


def _last_confirmed(workspace: Workspace, surrogate: scenarios.Surrogate) -> SavedRun | None:
    for run in workspace.archive.runs("what-if"):
        if run.manifest["study"].get("surrogate") == surrogate.digest:
            return run
    return None


def _surrogate(workspace: Workspace) -> list[Any]:
    run, surrogate = _current(workspace)
    confirmed = _last_confirmed(workspace, surrogate)
    if confirmed:
        values = confirmed.manifest["study"]["values"]
    else:
        values = {name: _resting_value(lever) for name, lever in surrogate.levers.items()}
    confirming = (
        parts.gap(),
        parts.replications("what-if-replications"),
        dmc.Button("Confirm by simulation", id="confirm-what-if"),
    )
    answer = _answer(workspace, surrogate, values, next(iter(values)))
    content = [
        *choice.heading(workspace, run, *confirming),
        parts.headline(f"Move a lever of {surrogate.results.scenarios[0]}, and the KPIs follow."),
        *_doubts(workspace, run, surrogate),
        _sliders(surrogate, values),
        html.Div(answer, id="what-if-answer"),
    ]
    if confirmed:
        content += parts.findings(workspace, choice.findings_of(workspace, confirmed))
    return content + parts.findings(workspace, choice.findings_of(workspace, run))


def layout(workspace: Workspace) -> list[Any]:
    """The surrogate and the other studies of levers on show, over the form that runs them."""
    content = _surrogate(workspace) if workspace.showing("surrogate") else []
    content += choice.other_findings(workspace, "/what-if", "surrogate", "what-if")
    if workspace.editor.is_open or not content:
        content += _form(workspace)
    return content


def _confirm(workspace: Workspace, count: object, positions: list[float]) -> None:
    run, surrogate = _current(workspace)
    folder = str(workspace.archive.path(run))
    options = {
        "surrogate": folder,
        "values": _values_at(surrogate, positions),
        "replications": parts.read_replications(count),
    }
    scenario = surrogate.results.scenarios[0]
    parts.start(workspace, Task("The what-if", "what-if", options, folder, scenario))


def _run_study(workspace: Workspace, name: str, scenario: str, count: object) -> None:
    options = {"replications": parts.read_replications(count), **_BUTTONS[name]}
    parts.start(workspace, Task("The study", name, options, scenario=scenario))


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @parts.on_change(app, "what-if-answer", _SLIDERS)
    def answer(positions: list[float]) -> list[Any]:
        _, surrogate = _current(workspace)
        values = _values_at(surrogate, positions)
        moved = list(values)[ctx.triggered_id["lever"]]
        return _answer(workspace, surrogate, values, moved)

    @parts.on_click(app, "run-surrogate", "surrogate-scenario")
    def learn(scenario: str) -> None:
        parts.start(workspace, Task("The surrogate", "surrogate", scenario=scenario))

    on_confirm = parts.on_click(app, "confirm-what-if", "what-if-replications", _SLIDERS)
    on_confirm(partial(_confirm, workspace))
    for name in _BUTTONS:
        on_run = parts.on_click(app, f"run-{name}", "surrogate-scenario", "lever-replications")
        on_run(partial(_run_study, workspace, name))
