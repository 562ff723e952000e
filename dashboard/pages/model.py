"""Opens, uploads and edits the model."""

import base64
import binascii
import tempfile
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Dash, Input, Output, State, dcc, html, set_props

import twin
from dashboard import downloads, words
from dashboard.pages import grid, parts
from dashboard.workspace import MAX_UPLOAD, Workspace
from twin import toolkit

TITLE = "Model"
_SCENARIOS = "scenarios"


def _opener(workspace: Workspace) -> list[Any]:
    names = workspace.desk.models()
    options = [(name, workspace.root.path.name if name == "." else name) for name in names]
    source = workspace.desk.source and workspace.root.name(workspace.desk.source)
    upload = dmc.Button(f"Upload (up to {MAX_UPLOAD // 10**6} MB)", variant="default")
    return [
        parts.select(
            "models",
            "Folder or workbook",
            options,
            source or next(iter(names), None),
            190,
            placeholder="None here",
        ),
        dmc.Button("Open", id="open", variant="default", disabled=not names),
        dcc.Upload(upload, id="upload", multiple=True),
        dmc.Button(
            "Open the example",
            id="example",
            variant="default" if workspace.desk.is_open else "filled",
        ),
        dcc.Store(id="uploaded"),
        dcc.Store(id="upload-limit", data=MAX_UPLOAD),
    ]


def _editor(workspace: Workspace, table: str) -> list[Any]:
    if table != _SCENARIOS:
        return grid.layout(workspace, table)
    link = parts.download("Download", downloads.link("scenarios"))
    text = dmc.Textarea(
        id="yaml",
        value=workspace.desk.draft.scenarios,
        debounce=True,
        autosize=True,
        minRows=16,
        maxRows=28,
        spellCheck=False,
        ff="monospace",
        styles={"input": {"fontFamily": "monospace", "fontSize": 12.5}},
        **{"aria-label": "scenarios.yaml"},
    )
    top = html.Div([html.P("scenarios.yaml", className="eyebrow"), link], className="view-top")
    return [
        top,
        html.H3("The scenarios and levers, as text."),
        text,
        dcc.Store(id="yaml-before", data=workspace.desk.draft.scenarios),
        dmc.Button("Check every scenario", id="check-yaml", variant="light", mt=10),
    ]


def layout(workspace: Workspace) -> list[Any]:
    try:
        draft, problem = workspace.desk.draft, ""
    except twin.InputError as error:
        draft, problem = toolkit.Draft(), str(error)
    if not draft.sheets:
        text = (
            problem
            or "A model is a workbook with a sheet for each table, or a folder with a file for each."
        )
        opener = html.Div(
            [html.P(text, className="note"), html.Br(), parts.controls(*_opener(workspace))],
            className="view",
        )
        return [
            parts.headline(
                f"{workspace.desk.title} can't be read." if problem else "Open a model."
            ),
            opener,
        ]
    faulty = next((fault.file for fault in draft.faults if fault.file in twin.TABLES), "sites")
    first = workspace.desk.table = workspace.desk.table or faulty
    counts = {
        name: len(draft.sheets[name].cells) if name in draft.sheets else 0 for name in twin.TABLES
    }
    tabs = [
        dmc.TabsTab(
            words.label(name),
            value=name,
            rightSection=dmc.Text(
                f"{count:,}" * bool(count), id=f"rows-of-{name}", size="xs", opacity=0.7
            ),
            py=6,
        )
        for name, count in counts.items()
    ]
    styles = {"list": {"flex": 1}, "tabLabel": {"textAlign": "left"}}
    tables = dmc.Tabs(
        dmc.TabsList([*tabs, dmc.TabsTab("Scenarios", value=_SCENARIOS, py=6)]),
        id="table",
        value=first,
        orientation="vertical",
        variant="pills",
        styles=styles,
    )
    workbook = html.A(
        dmc.Button("Download workbook", variant="default"),
        href=downloads.link("model"),
        download="",
    )
    return [
        parts.controls(*_opener(workspace), parts.gap(), workbook),
        html.Div(parts.headline(grid.summary(workspace)), id="model-summary"),
        html.Div(grid.fault_list(draft), id="faults"),
        html.Div(
            [
                html.Div(tables, className="view tables"),
                html.Div(_editor(workspace, first), id="editor", className="view"),
            ],
            className="editor",
        ),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    grid.connect(app, workspace)
    desk = workspace.desk

    def replace_model(action: Any, *arguments: Any) -> None:
        workspace.replace_model(action, *arguments)
        parts.refresh()

    @parts.on_click(app, "open", "models")
    def open_model(name: str | None) -> None:
        replace_model(desk.open, name or ".")

    @parts.on_click(app, "example")
    def open_example() -> None:
        with tempfile.TemporaryDirectory() as scratch:
            files = {
                file.name: file.read_bytes()
                for file in twin.copy_example(Path(scratch)).glob("*.*")
            }
        replace_model(desk.adopt, files, "example")

    app.clientside_callback(
        ClientsideFunction("upload", "forward"),
        Output("uploaded", "data"),
        Input("upload", "contents"),
        State("upload", "filename"),
        State("upload-limit", "data"),
        prevent_initial_call=True,
    )

    @app.callback(Input("uploaded", "data"), prevent_initial_call=True)
    def upload(sent: dict[str, Any] | None) -> None:
        if sent:
            desk.check_upload(sent["size"])
            try:
                files = dict(
                    zip(sent["names"], map(base64.b64decode, sent["contents"]), strict=True)
                )
            except binascii.Error as error:
                raise twin.InputError("The upload arrived damaged. Try it again.") from error
            replace_model(desk.adopt, files)

    @app.callback(Output("editor", "children"), Input("table", "value"), prevent_initial_call=True)
    def choose_table(table: str) -> list[Any]:
        with workspace.lock:
            desk.table = table
            return _editor(workspace, table)

    @app.callback(Input("yaml", "value"), State("yaml-before", "data"), prevent_initial_call=True)
    def take_yaml(text: str, before: str) -> None:
        """Called when the editor loses the focus."""
        with workspace.lock:
            if text == before:
                return
            if desk.draft.scenarios != before:
                raise twin.InputError(
                    "scenarios.yaml has changed meanwhile. Copy your text, and reload the page."
                )
            grid.keep(workspace, desk.draft.with_scenarios(text))
            set_props("yaml-before", {"data": text})

    @parts.on_click(app, "check-yaml", after_typing=True)
    def check_yaml() -> None:
        with workspace.lock:
            workspace.model().check_scenarios()
        parts.notify("The scenarios have no faults.")
