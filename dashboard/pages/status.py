"""What every page has at its top: the model's name, saving, and the job that is running."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, html, set_props

from dashboard.pages import parts
from dashboard.workspace import Workspace


def saving() -> list[Any]:
    buttons = [
        dmc.Button("Discard", id="discard", size="compact-sm", variant="subtle", c="white"),
        dmc.Button("Save", id="save", size="compact-sm"),
    ]
    return [
        html.Span(id="model-name", className="model-name"),
        dmc.Group(buttons, id="saving", gap=6, wrap="nowrap", display="none"),
    ]


def job_bar() -> Any:
    bar = dmc.Progress(
        id="job-progress", value=0, animated=True, color="blue", bg="white", style={"flex": 1}
    )
    row = html.Div(
        [
            html.Span(id="job-text"),
            bar,
            dmc.Button("Cancel", id="cancel", size="compact-sm", variant="default"),
        ],
        className="job",
    )
    return html.Div(
        [row, dcc.Interval(id="ticker", interval=400, disabled=True)],
        id="job",
        className="job-bar",
        hidden=True,
    )


def update(workspace: Workspace) -> None:
    desk = workspace.desk
    set_props("model-name", {"children": desk.title + ", not saved" * desk.is_unsaved})
    set_props("saving", {"display": "flex" if desk.is_unsaved else "none"})
    if workspace.job and workspace.job.is_running:
        set_props("ticker", {"disabled": False})


def connect(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Input("ticker", "n_intervals"),
        State("location", "pathname"),
        State("ticker", "disabled"),
        prevent_initial_call=True,
    )
    def follow(_: int, path: str, is_off: bool) -> None:
        if is_off or (job := workspace.job) is None:
            return
        set_props("job", {"hidden": not job.is_running})
        if job.is_running:
            count = f", {job.done:,} of {job.planned:,}" * bool(job.planned)
            set_props("job-text", {"children": f"{job.request.label}: {job.stage.lower()}{count}"})
            set_props("job-progress", {"value": 100 * job.done / (job.planned or 1)})
            return
        set_props("ticker", {"disabled": True})
        ending = "is done" if job.result else "was cancelled. Running it again goes on from there"
        parts.notify(job.error or f"{job.request.label} {ending}.", bool(job.error))
        if job.result and path != "/model":
            parts.refresh()

    @parts.on_click(app, "cancel")
    def cancel() -> None:
        workspace.close()

    @parts.on_click(app, "save", after_typing=True)
    def save() -> None:
        with workspace.lock:
            parts.notify(workspace.desk.save())
        parts.refresh()

    @parts.on_click(app, "discard")
    def ask() -> None:
        set_props("sure", {"displayed": True})

    @app.callback(Input("sure", "submit_n_clicks"), prevent_initial_call=True)
    def discard(_: int) -> None:
        with workspace.lock:
            workspace.desk.discard()
        parts.refresh()
