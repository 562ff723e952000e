"""Lists earlier results, to reopen or download."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, ctx, html, set_props

from dashboard import downloads, studies, words
from dashboard.pages import choice, parts
from dashboard.views import request
from dashboard.workspace import SavedRun, Workspace

TITLE = "Results"
_HEADINGS = ["What", "Saved", "Download", "Tables as CSV", "Replications", ""]


def _whole_links(run: SavedRun) -> Any:
    report = parts.download("Report", downloads.link("report", run=run.name))
    workbook = parts.download("Workbook", downloads.link("results", run=run.name))
    return html.Div([report, workbook], className="links")


def _table_links(run: SavedRun) -> Any:
    links = []
    for name in [*run.manifest["findings"], *run.manifest["tables"]]:
        if name != "drift":
            href = downloads.link("results", run=run.name, table=name)
            links.append(parts.download(words.label(name), href))
    return html.Div(links, className="links")


def _row(run: SavedRun) -> list[Any]:
    what = [html.Div(studies.describe(run.manifest)), html.Div(f"In {run.name}", className="note")]
    saved = html.Span(f"{words.day(run.saved)} {run.saved:%H:%M}", style={"whiteSpace": "nowrap"})
    opener = ""
    if run.study.can_reopen:
        opener = dmc.Button("Open", id={"reopen": run.name}, size="compact-sm", variant="light")
    replications = request.replications(run.manifest)
    return [what, saved, _whole_links(run), _table_links(run), replications, opener]


def _report_of_all(workspace: Workspace) -> list[Any]:
    """A button for the results on show, if there are several."""
    kinds = dict.fromkeys(study.kind for study in studies.STUDIES.values() if study.page)
    on_show = list(filter(None, map(workspace.showing, kinds)))
    if len(on_show) < 2:
        return []
    return [parts.controls(choice.report_button("All on show, as one file", *on_show))]


def layout(workspace: Workspace) -> list[Any]:
    """A row for each folder of results, under a banner for each that is damaged."""
    runs = workspace.archive.runs()
    damaged = [parts.banner(fault) for fault in workspace.archive.faults().values()]
    if not runs:
        return [*damaged, *choice.no_results(workspace, "them listed here")]
    headline = f"This folder holds {words.count(len(runs), 'set')} of results."
    if len(runs) > choice.MOST_RUNS:
        headline += f" These are the newest {choice.MOST_RUNS}."
    listing = parts.table(_HEADINGS, map(_row, runs[: choice.MOST_RUNS]), left=4)
    return [
        *damaged,
        *_report_of_all(workspace),
        parts.headline(headline),
        html.Div(listing, className="view"),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callback of the Open buttons."""

    @app.callback(Input({"reopen": ALL}, "n_clicks"), prevent_initial_call=True)
    def reopen(clicks: list[int | None]) -> None:
        if any(clicks):
            run = workspace.archive.find(ctx.triggered_id["reopen"])
            workspace.show(run)
            set_props("location", {"pathname": studies.STUDIES[run.kind].page})
