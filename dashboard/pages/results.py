"""Lists earlier results, to reopen or download."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, ctx, html, set_props

from dashboard import downloads, words
from dashboard.pages import choice, parts
from dashboard.workspace import Run, Workspace

TITLE = "Results"
_KINDS = {"run": "Run", "stress": "Stress test"}
_PAGES = {
    kind: page
    for page, kinds in {
        "/": ["run"],
        "/what-if": ["surrogate", "tornado", "sobol", "sweep"],
        "/stress": ["stress", "reverse stress"],
        "/plan": ["plan"],
        "/actions": ["recommend", "tune", "tune stock"],
        "/inputs": ["validation", "uncertainty", "warm-up"],
    }.items()
    for kind in kinds
}


def _row(run: Run) -> list[Any]:
    manifest = run.manifest
    whole = [
        parts.download(label, downloads.link(what, run=run.name))
        for label, what in (("Report", "report"), ("Workbook", "results"))
    ]
    names = [*manifest["findings"], *(name for name in manifest["tables"] if name != "drift")]
    tables = [
        parts.download(words.label(name), downloads.link("results", run=run.name, table=name))
        for name in names
    ]
    opener = (
        dmc.Button("Open", id={"reopen": run.name}, size="compact-sm", variant="light")
        if run.kind in _PAGES
        else ""
    )
    what = [
        html.Div(f"{_KINDS.get(run.kind, 'Study')}: {run.subject}"),
        html.Div(f"{manifest['name']}, in {run.name}".lstrip(", "), className="note"),
    ]
    saved = html.Span(f"{words.day(run.saved)} {run.saved:%H:%M}", style={"whiteSpace": "nowrap"})
    return [
        what,
        saved,
        html.Div(whole, className="links"),
        html.Div(tables, className="links"),
        f"{manifest['replications']:,}",
        opener,
    ]


def layout(workspace: Workspace) -> list[Any]:
    runs = workspace.archive.runs()
    damaged = [parts.banner(fault) for fault in workspace.archive.faults().values()]
    if not runs:
        return [*damaged, *choice.no_results(workspace, "them listed here")]
    listing = parts.table(
        ["What", "Saved", "Download", "Tables as CSV", "Replications", ""],
        map(_row, runs[: choice.MOST_RUNS]),
        4,
    )
    shown = f" These are the newest {choice.MOST_RUNS}." * (len(runs) > choice.MOST_RUNS)
    current = [
        run for run in map(workspace.showing, ["run", "bottlenecks", *list(_PAGES)[1:]]) if run
    ]
    whole = choice.report_button("All on show, as one file", *current)
    return [
        *damaged,
        *[parts.controls(whole)] * (len(current) > 1),
        parts.headline(f"This folder holds {words.count(len(runs), 'set')} of results.{shown}"),
        html.Div(listing, className="view"),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    @app.callback(Input({"reopen": ALL}, "n_clicks"), prevent_initial_call=True)
    def reopen(clicks: list[int | None]) -> None:
        if any(clicks):
            workspace.show(run := workspace.archive.find(ctx.triggered_id["reopen"]))
            set_props("location", {"pathname": _PAGES[run.kind]})
