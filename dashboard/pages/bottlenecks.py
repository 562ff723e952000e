"""What limits service, down to one replication's machines."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, html

from dashboard import studies
from dashboard.digest import Digest
from dashboard.pages import choice, parts, replay
from dashboard.views import bottlenecks, shortages
from dashboard.workspace import SavedRun, Workspace

TITLE = "Bottlenecks"
CONFIRMING_REPLICATIONS = 30
_DETAIL = ("days", "shortages", "misses", "stocks", "lines", "lanes")


def _confirmation(workspace: Workspace, run: SavedRun, scenario: str) -> list[Any]:
    """The search for bottlenecks in this very scenario, or else a button that starts one."""
    model_digest = run.manifest["digests"][scenario]
    for other in workspace.archive.runs("bottlenecks"):
        if model_digest in other.manifest["digests"].values():
            return parts.findings(workspace, choice.findings_of(workspace, other))
    button = dmc.Button("Confirm by relaxing", id="confirm", variant="default")
    hint = parts.hint("Paired runs can relax the top limits, to show what each would gain.")
    return [parts.controls(button, hint)]


def _picker(forecast: pd.DataFrame, column: str, chosen: str) -> Any:
    units = forecast.groupby(column).expected_units.sum()
    names = units.sort_values(ascending=False).index
    return parts.select(
        f"drill-{column}", column.title(), names, chosen, 220, clearable=True, placeholder="All"
    )


def _drill_down(workspace: Workspace, digest: Digest, scenario: str) -> list[Any]:
    forecast = digest.forecast(scenario)
    if forecast.empty:
        return []
    product, site = forecast.groupby(["product", "site"]).expected_units.sum().idxmax()
    weeks = shortages.drill_down(digest, scenario, product, site)
    return [
        parts.controls(_picker(forecast, "product", product), _picker(forecast, "site", site)),
        html.Div(parts.views(workspace, [weeks]), id="drill"),
    ]


def layout(workspace: Workspace) -> list[Any]:
    """The causes of shortage in one scenario of the run on show."""
    run = workspace.showing()
    if run is None:
        searches = choice.other_findings(workspace, "/bottlenecks")
        return [*searches, *choice.no_results(workspace, "what limits its service, and when")]
    digest, scenario = choice.current(workspace)
    if not digest.has(*_DETAIL):
        searches = choice.other_findings(workspace, "/bottlenecks")
        return [*choice.lacks_detail(workspace, run), *searches]
    causes = bottlenecks.by_cause(digest, scenario)
    content = choice.toolbar(workspace, run)
    content += parts.findings(workspace, replace(causes, request=studies.describe(run.manifest)))
    if not digest.causes(scenario).empty:
        content += _confirmation(workspace, run, scenario)
    content += choice.other_findings(workspace, "/bottlenecks", "bottlenecks")
    content += _drill_down(workspace, digest, scenario)
    return content + replay.layout(workspace, digest, scenario)


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    replay.connect(app, workspace)

    @parts.on_click(app, "confirm")
    def confirm() -> None:
        digest, _ = choice.current(workspace)
        options = {"replications": min(digest.results.replications, CONFIRMING_REPLICATIONS)}
        choice.start_from_run(workspace, "The search for bottlenecks", "bottlenecks", options)

    @parts.on_change(app, "drill", "drill-product", "drill-site")
    def drill(product: str | None, site: str | None) -> Any:
        digest, scenario = choice.current(workspace)
        return parts.views(workspace, [shortages.drill_down(digest, scenario, product, site)])
