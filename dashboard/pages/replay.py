"""Replays one replication of the run on show, and draws what its machines did."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, html

import scenarios
import twin
from dashboard import running
from dashboard.digest import Digest
from dashboard.pages import choice, parts
from dashboard.views import machines
from dashboard.workspace import Workspace


@lru_cache(2)
def _read_spells(file: Path) -> pd.DataFrame:
    return pd.read_parquet(file).astype({"site": "category"})


def _spells(workspace: Workspace, replication: int) -> pd.DataFrame | None:
    """None until that replication has been replayed."""
    digest, scenario = choice.current(workspace)
    runs = workspace.archive.folder
    file = running.spells_file(digest.results.manifest, scenario, replication, runs)
    file = workspace.root.inside(file)
    # It is only a cache: one that can't be read is made again.
    with suppress(OSError, ValueError):
        return _read_spells(file)
    return None


def _worst(results: scenarios.Results, scenario: str) -> int:
    has_demand = results.matrix("fill_rate")[scenario].notna().any()
    return results.worst("fill_rate" if has_demand else "total_cost", scenario)


def _last_asked(workspace: Workspace, scenario: str, otherwise: int) -> int:
    task = workspace.process.task if workspace.process else None
    if task and task.study == "replay" and task.scenario == scenario:
        return int(task.options["replication"])
    return otherwise


def _most_blamed(spells: pd.DataFrame, causes: pd.DataFrame) -> tuple[str, pd.Timestamp]:
    """The site with machines that most shortage is traced to, and its work nearest to then."""
    sites = sorted(spells.site.unique())
    blamed = causes[causes.site.isin(sites)]
    site = blamed.site.iloc[0] if len(blamed) else sites[0]
    when = blamed.month.iloc[0] if len(blamed) else spells.start.min()
    worked = spells.start[spells.site == site]
    nearest = (worked - when).abs().idxmin()
    return site, worked[nearest]


def _gantt(
    workspace: Workspace, spells: pd.DataFrame, replication: int, site: str, start: pd.Timestamp
) -> Any:
    return parts.views(workspace, [machines.gantt(spells, replication, site, start)])


def layout(workspace: Workspace, digest: Digest, scenario: str) -> list[Any]:
    """The Replay button, and the chart if there is one. Nothing, if the model has no lines."""
    if digest.tables(scenario)["lines"].empty:
        return []
    worst = _worst(digest.results, scenario)
    replication = _last_asked(workspace, scenario, otherwise=worst)
    row = [
        dmc.NumberInput(
            id="replication",
            label=f"Replication (the worst is {worst})",
            value=replication,
            min=0,
            allowDecimal=False,
            w=220,
        ),
        dmc.Button("Replay", id="replay", variant="default"),
    ]
    spells = _spells(workspace, replication)
    if spells is None:
        return [parts.controls(*row, parts.hint("Replay one to see a Gantt chart of its lines."))]
    if spells.empty:
        return [parts.controls(*row, parts.hint("No machine worked in it."))]

    site, when = _most_blamed(spells, digest.causes(scenario))
    first_day = spells.start.min().normalize()
    starts = pd.date_range(first_day, spells.end.max(), freq=f"{machines.GANTT_DAYS}D")
    start = starts[starts <= when][-1]
    row += [
        parts.gap(),
        parts.select("gantt-site", "Site", sorted(spells.site.unique()), site),
        parts.select_day("gantt-start", "From", starts, start, 150),
        dmc.NumberInput(id="replayed", value=replication, display="none"),
    ]
    chart = _gantt(workspace, spells, replication, site, start)
    return [parts.controls(*row), html.Div(chart, id="gantt")]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callbacks of the button and the chart."""

    @parts.on_click(app, "replay", "replication")
    def replay(number: object) -> None:
        digest, _ = choice.current(workspace)
        count = digest.results.replications
        if not (isinstance(number, int) and 0 <= number < count):
            raise twin.InputError(f"Give a replication from 0 to {count - 1:,}.")
        choice.start_from_run(workspace, "The replay", "replay", {"replication": number})

    @parts.on_change(app, "gantt", "gantt-site", "gantt-start", "replayed")
    def redraw(site: str, start: str, replication: int) -> Any:
        spells = _spells(workspace, replication)
        if spells is None:
            return None
        return _gantt(workspace, spells, replication, site, pd.Timestamp(start))
