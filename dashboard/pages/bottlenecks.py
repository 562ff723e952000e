"""What limits service, down to one replication's machines."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, html

import twin
from dashboard import studies, words
from dashboard.digest import Digest
from dashboard.pages import choice, parts
from dashboard.views import bottlenecks
from dashboard.workspace import Request, Run, Workspace

TITLE = "Bottlenecks"
CONFIRMING_REPLICATIONS = 30


def _confirmation(workspace: Workspace, run: Run, scenario: str) -> Any:
    for other in workspace.archive.runs():
        if (
            other.kind == "bottlenecks"
            and run.manifest["digests"][scenario] in other.manifest["digests"].values()
        ):
            return parts.views(
                workspace, [bottlenecks.confirmation(workspace.archive.digest(other).results)]
            )
    text = dmc.Text(
        "Paired runs can relax the top limits, to show what each would gain.",
        size="sm",
        c="dimmed",
        pb=8,
    )
    return parts.controls(dmc.Button("Confirm by relaxing", id="confirm", variant="default"), text)


def _drill_down(workspace: Workspace, digest: Digest, scenario: str) -> list[Any]:
    if (forecast := digest.tables(scenario)["forecast"]).empty:
        return []
    product, site = forecast.groupby(["product", "site"]).expected_units.sum().idxmax()
    pickers = (
        parts.select(
            f"drill-{name}",
            name.title(),
            forecast.groupby(name).expected_units.sum().sort_values(ascending=False).index,
            first,
            220,
            clearable=True,
            placeholder="All",
        )
        for name, first in (("product", product), ("site", site))
    )
    return [
        parts.controls(*pickers),
        html.Div(
            parts.views(workspace, [bottlenecks.drill_down(digest, scenario, product, site)]),
            id="drill",
        ),
    ]


@lru_cache(2)
def _read_spells(file: Path) -> pd.DataFrame:
    return pd.read_parquet(file).astype({"site": "category"})


def _spells(workspace: Workspace, replication: int) -> pd.DataFrame | None:
    digest, scenario = choice.current(workspace)
    file = studies.spells_file(
        digest.results.manifest, scenario, replication, workspace.archive.folder
    )
    file = workspace.root.inside(file)
    # It is only a cache: one that can't be read is made again.
    with suppress(OSError, ValueError):
        return _read_spells(file)
    return None


def _replay(workspace: Workspace, digest: Digest, scenario: str) -> list[Any]:
    if digest.tables(scenario)["lines"].empty:
        return []
    results = digest.results
    worst = results.worst(
        "fill_rate" if results.matrix("fill_rate")[scenario].notna().any() else "total_cost",
        scenario,
    )
    job = workspace.job
    asked = (
        job.request.options["replication"]
        if job and job.request.study == "replay" and job.request.scenario == scenario
        else worst
    )
    number = dmc.NumberInput(
        id="replication",
        label=f"Replication (the worst is {worst})",
        value=asked,
        min=0,
        allowDecimal=False,
        w=220,
    )
    row = [number, dmc.Button("Replay", id="replay", variant="default")]
    if (spells := _spells(workspace, asked)) is None or spells.empty:
        hint = (
            "Replay one to see a Gantt chart of its lines."
            if spells is None
            else "No machine worked in it."
        )
        return [parts.controls(*row, dmc.Text(hint, size="sm", c="dimmed", pb=8))]
    causes, sites = digest.tables(scenario)["causes"], sorted(spells.site.unique())
    blamed = causes[causes.site.isin(sites)]
    site, when = (
        (blamed.site.iloc[0], blamed.month.iloc[0])
        if len(blamed)
        else (sites[0], spells.start.min())
    )
    starts = pd.date_range(
        spells.start.min().normalize(), spells.end.max(), freq=f"{bottlenecks.GANTT_DAYS}D"
    )
    worked = spells.start[spells.site == site]
    start = starts[starts.searchsorted(worked[(worked - when).abs().idxmin()], "right") - 1]
    row += [
        parts.gap(),
        parts.select("gantt-site", "Site", sites, site),
        parts.select(
            "gantt-start",
            "From",
            ((each.isoformat(), words.day(each)) for each in starts),
            start.isoformat(),
            150,
        ),
        dmc.NumberInput(id="replayed", value=asked, display="none"),
    ]
    return [
        parts.controls(*row),
        html.Div(
            parts.views(workspace, [bottlenecks.gantt(spells, asked, site, start)]), id="gantt"
        ),
    ]


def layout(workspace: Workspace) -> list[Any]:
    if (run := workspace.showing()) is None:
        return choice.no_results(workspace, "what limits its service, and when")
    digest, scenario = choice.current(workspace)
    if not digest.has("days", "shortages", "misses", "stocks", "lines", "lanes"):
        return choice.lacks_detail(workspace, run)
    causes = bottlenecks.causes(digest, scenario)
    return [
        *choice.toolbar(workspace, run),
        parts.headline(bottlenecks.headline(digest, scenario)),
        parts.views(workspace, [bottlenecks.timeline(digest, scenario), *causes]),
        *([_confirmation(workspace, run, scenario)] if causes else []),
        *_drill_down(workspace, digest, scenario),
        *_replay(workspace, digest, scenario),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    def from_results(label: str, study: str, options: dict[str, Any]) -> None:
        if (run := workspace.showing()) is not None:
            parts.start(
                workspace,
                Request(
                    label,
                    study,
                    options,
                    str(workspace.archive.path(run)),
                    workspace.scenario_of(run),
                ),
            )

    @parts.on_click(app, "confirm")
    def confirm() -> None:
        count = min(choice.current(workspace)[0].results.replications, CONFIRMING_REPLICATIONS)
        from_results("The search for bottlenecks", "bottlenecks", {"replications": count})

    @parts.on_click(app, "replay", "replication")
    def replay(number: object) -> None:
        count = choice.current(workspace)[0].results.replications
        if not (isinstance(number, int) and 0 <= number < count):
            raise twin.InputError(f"Give a replication from 0 to {count - 1:,}.")
        from_results("The replay", "replay", {"replication": number})

    @app.callback(
        Output("drill", "children"),
        Input("drill-product", "value"),
        Input("drill-site", "value"),
        prevent_initial_call=True,
    )
    def drill(product: str | None, site: str | None) -> Any:
        return parts.views(
            workspace, [bottlenecks.drill_down(*choice.current(workspace), product, site)]
        )

    @app.callback(
        Output("gantt", "children"),
        Input("gantt-site", "value"),
        Input("gantt-start", "value"),
        Input("replayed", "value"),
        prevent_initial_call=True,
    )
    def gantt(site: str, start: str, replication: int) -> Any:
        spells = _spells(workspace, replication)
        return (
            None
            if spells is None
            else parts.views(
                workspace, [bottlenecks.gantt(spells, replication, site, pd.Timestamp(start))]
            )
        )
