"""What every page has at its top: the model's name, saving, and the task that is running."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, html, set_props

from dashboard.pages import parts
from dashboard.workspace import TaskProcess, Workspace


def saving() -> list[Any]:
    """The model's name, and the buttons that show while it is unsaved."""
    buttons = [
        dmc.Button("Discard", id="discard", size="compact-sm", variant="subtle", c="white"),
        dmc.Button("Save", id="save", size="compact-sm"),
    ]
    return [
        html.Span(id="model-name", className="model-name"),
        dmc.Group(buttons, id="saving", gap=6, wrap="nowrap", display="none"),
    ]


def task_bar() -> Any:
    """The progress of the task, which is hidden while none runs."""
    bar = dmc.Progress(
        id="job-progress", value=0, animated=True, color="blue", bg="white", style={"flex": 1}
    )
    cancel = dmc.Button("Cancel", id="cancel", size="compact-sm", variant="default")
    row = html.Div([html.Span(id="job-text"), bar, cancel], className="job")
    ticker = dcc.Interval(id="ticker", interval=400, disabled=True)
    return html.Div([row, ticker], id="job", className="job-bar", hidden=True)


def update(workspace: Workspace) -> None:
    """Brings the top of the page up to date."""
    editor = workspace.editor
    name = f"{editor.title}, not saved" if editor.is_unsaved else editor.title
    set_props("model-name", {"children": name})
    set_props("saving", {"display": "flex" if editor.is_unsaved else "none"})
    if workspace.process and workspace.process.is_running:
        set_props("ticker", {"disabled": False})


def _show_progress(process: TaskProcess) -> None:
    text = f"{process.task.label}: {process.stage.lower()}"
    if process.planned:
        text += f", {process.done:,} of {process.planned:,}"
    set_props("job", {"hidden": False})
    set_props("job-text", {"children": text})
    set_props("job-progress", {"value": 100 * process.done / (process.planned or 1)})


def _show_end(process: TaskProcess, path: str) -> None:
    set_props("job", {"hidden": True})
    set_props("ticker", {"disabled": True})
    label = process.task.label
    if process.error:
        parts.notify(process.error, is_fault=True)
    elif not process.result:
        parts.notify(f"{label} was cancelled. Running it again goes on from there.")
    else:
        parts.notify(f"{label} is done.")
        # Drawing the Model page again would lose what is being typed.
        if path != "/model":
            parts.refresh()


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callbacks of the bar and the buttons."""

    @app.callback(
        Input("ticker", "n_intervals"),
        State("location", "pathname"),
        State("ticker", "disabled"),
        prevent_initial_call=True,
    )
    def follow(_: int, path: str, is_off: bool) -> None:
        process = workspace.process
        if is_off or process is None:
            return
        if process.is_running:
            _show_progress(process)
        else:
            _show_end(process, path)

    @parts.on_click(app, "cancel")
    def cancel() -> None:
        workspace.close()

    @parts.on_click(app, "save", after_typing=True)
    def save() -> None:
        with workspace.lock:
            parts.notify(workspace.editor.save())
        parts.refresh()

    @parts.on_click(app, "discard")
    def ask() -> None:
        set_props("sure", {"displayed": True})

    @app.callback(Input("sure", "submit_n_clicks"), prevent_initial_call=True)
    def discard(_: int) -> None:
        with workspace.lock:
            workspace.editor.discard()
        parts.refresh()
