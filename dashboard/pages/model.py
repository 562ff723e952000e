"""Opens, uploads and edits the model."""

import base64
import binascii
import tempfile
from functools import partial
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


def _model_picker(workspace: Workspace, names: list[str]) -> Any:
    root = workspace.root
    options = [(name, root.path.name if name == "." else name) for name in names]
    source = workspace.editor.source
    chosen = root.name(source) if source else next(iter(names), None)
    label = "Folder or workbook"
    return parts.select("models", label, options, chosen, 190, placeholder="None here")


def _opener(workspace: Workspace) -> list[Any]:
    names = workspace.editor.models()
    upload = dmc.Button(f"Upload (up to {MAX_UPLOAD // 10**6} MB)", variant="default")
    emphasis = "default" if workspace.editor.is_open else "filled"
    return [
        _model_picker(workspace, names),
        dmc.Button("Open", id="open", variant="default", disabled=not names),
        dcc.Upload(upload, id="upload", multiple=True),
        dmc.Button("Open the example", id="example", variant=emphasis),
        dcc.Store(id="uploaded"),
        dcc.Store(id="upload-limit", data=MAX_UPLOAD),
    ]


def _yaml_editor(text: str) -> list[Any]:
    field = dmc.Textarea(
        id="yaml",
        value=text,
        debounce=True,
        autosize=True,
        minRows=16,
        maxRows=28,
        spellCheck=False,
        ff="monospace",
        styles={"input": {"fontFamily": "monospace", "fontSize": 12.5}},
        **{"aria-label": "scenarios.yaml"},
    )
    return [
        parts.view_top("scenarios.yaml", downloads.link("scenarios")),
        html.H3("The scenarios and levers, as text."),
        field,
        dcc.Store(id="yaml-before", data=text),
        dmc.Button("Check every scenario", id="check-yaml", variant="light", mt=10),
    ]


def _table_editor(workspace: Workspace, table: str) -> list[Any]:
    if table == _SCENARIOS:
        return _yaml_editor(workspace.editor.draft.scenarios)
    return grid.layout(workspace, table)


def _tab(draft: toolkit.Draft, table: str) -> Any:
    count = len(draft.sheets[table].cells) if table in draft.sheets else 0
    rows = dmc.Text(f"{count:,}" if count else "", id=f"rows-of-{table}", size="xs", opacity=0.7)
    return dmc.TabsTab(words.label(table), value=table, rightSection=rows, py=6)


def _tabs(draft: toolkit.Draft, chosen: str) -> Any:
    tabs = [_tab(draft, table) for table in twin.TABLES]
    tabs.append(dmc.TabsTab("Scenarios", value=_SCENARIOS, py=6))
    return dmc.Tabs(
        dmc.TabsList(tabs),
        id="table",
        value=chosen,
        orientation="vertical",
        variant="pills",
        styles={"list": {"flex": 1}, "tabLabel": {"textAlign": "left"}},
    )


def _nothing_open(workspace: Workspace, headline: str, text: str) -> list[Any]:
    content = [parts.note(text), html.Br(), parts.controls(*_opener(workspace))]
    return [parts.headline(headline), html.Div(content, className="view")]


def layout(workspace: Workspace) -> list[Any]:
    """The ways to open a model, and the open one's faults and tables."""
    editor = workspace.editor
    try:
        draft = editor.draft
    except twin.InputError as error:
        return _nothing_open(workspace, f"{editor.title} can't be read.", str(error))
    if not draft.sheets:
        text = (
            "A model is a workbook with a sheet for each table, or a folder with a file for each."
        )
        return _nothing_open(workspace, "Open a model.", text)
    if not editor.table:
        faulty = (fault.file for fault in draft.faults if fault.file in twin.TABLES)
        editor.table = next(faulty, "sites")
    button = dmc.Button("Download workbook", variant="default")
    workbook = html.A(button, href=downloads.link("model"), download="")
    panes = [
        html.Div(_tabs(draft, editor.table), className="view tables"),
        html.Div(_table_editor(workspace, editor.table), id="editor", className="view"),
    ]
    return [
        parts.controls(*_opener(workspace), parts.gap(), workbook),
        html.Div(parts.headline(grid.summary(workspace)), id="model-summary"),
        html.Div(grid.fault_list(draft), id="faults"),
        html.Div(panes, className="editor"),
    ]


def _open(workspace: Workspace, name: str | None) -> None:
    workspace.replace_model(workspace.editor.open, name or ".")
    parts.refresh()


def _open_example(workspace: Workspace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = twin.copy_example(Path(scratch))
        files = {file.name: file.read_bytes() for file in folder.glob("*.*")}
    workspace.replace_model(workspace.editor.adopt, files, "example")
    parts.refresh()


def _open_upload(workspace: Workspace, sent: dict[str, Any] | None) -> None:
    """`sent` is what assets/upload.js makes of the files."""
    if not sent:
        return
    workspace.editor.check_upload(sent["size"])
    try:
        contents = [base64.b64decode(content) for content in sent["contents"]]
    except binascii.Error as error:
        raise twin.InputError("The upload arrived damaged. Try it again.") from error
    files = dict(zip(sent["names"], contents, strict=True))
    workspace.replace_model(workspace.editor.adopt, files)
    parts.refresh()


def _take_yaml(workspace: Workspace, text: str, before: str) -> None:
    """Is called when the field loses the focus."""
    if text == before:
        return
    with workspace.lock:
        draft = workspace.editor.draft
        if draft.scenarios != before:
            raise twin.InputError(
                "scenarios.yaml has changed meanwhile. Copy your text, and reload the page."
            )
        grid.keep(workspace, draft.with_scenarios(text))
        set_props("yaml-before", {"data": text})


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    grid.connect(app, workspace)
    parts.on_click(app, "open", "models")(partial(_open, workspace))
    parts.on_click(app, "example")(partial(_open_example, workspace))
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
        _open_upload(workspace, sent)

    @parts.on_change(app, "editor", "table")
    def choose_table(table: str) -> list[Any]:
        with workspace.lock:
            workspace.editor.table = table
            return _table_editor(workspace, table)

    @app.callback(Input("yaml", "value"), State("yaml-before", "data"), prevent_initial_call=True)
    def take_yaml(text: str, before: str) -> None:
        _take_yaml(workspace, text, before)

    @parts.on_click(app, "check-yaml", after_typing=True)
    def check_yaml() -> None:
        with workspace.lock:
            workspace.model().check_scenarios()
        parts.notify("The scenarios have no faults.")
