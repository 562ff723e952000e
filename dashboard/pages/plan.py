"""Makes and shows production plans."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, html

import twin
from dashboard.pages import choice, parts
from dashboard.views import plans
from dashboard.workspace import SavedRun, Task, Workspace
from twin import toolkit

TITLE = "Plan"
_FIELDS = (
    "plan-bucket",
    "plan-rounds",
    "plan-seconds",
    "plan-floor",
    "plan-scenario",
    "plan-replications",
)


def _form(workspace: Workspace) -> Any:
    return parts.form(
        "New plan",
        "Each round plans, simulates the plan, and learns from where it broke.",
        parts.text("plan-bucket", "Bucket", "1 w", width=90),
        parts.number("plan-rounds", "Rounds", 4, width=90, max=50, allowDecimal=False),
        parts.number("plan-seconds", "Seconds a round", 20, width=130),
        parts.text("plan-floor", "Least fill rate", hint="None", width=120),
        parts.select("plan-scenario", "Scenario", workspace.model().scenarios, twin.BASELINE, 160),
        parts.replications("plan-replications", 40),
        dmc.Button("Make a plan", id="run-plan"),
    )


def _week(workspace: Workspace, run: SavedRun, start: pd.Timestamp) -> Any:
    return parts.views(workspace, plans.week(workspace.archive.digest(run).results.plan, start))


def _plan(workspace: Workspace, run: SavedRun, can_edit: bool) -> list[Any]:
    study = workspace.archive.digest(run).results
    is_for_baseline = study.outcome.scenario[0] == twin.BASELINE
    buttons = []
    if can_edit and is_for_baseline and not workspace.is_stale(run):
        buttons.append(dmc.Button("Put it in the model", id="adopt-plan", variant="light"))
    content = choice.heading(workspace, run, *buttons)
    content += parts.findings(workspace, choice.findings_of(workspace, run))
    if weeks := plans.weeks(study.plan):
        content.append(parts.controls(parts.select_day("plan-week", "Week from", weeks, weeks[0])))
        content.append(html.Div(_week(workspace, run, weeks[0]), id="week"))
    return content


def layout(workspace: Workspace) -> list[Any]:
    """The plan on show, over the form that makes another."""
    obstacle = choice.needs_model(workspace)
    run = workspace.showing("plan")
    content = _plan(workspace, run, can_edit=not obstacle) if run else []
    content += choice.other_findings(workspace, "/plan", "plan")
    if obstacle:
        return content or obstacle
    if not content:
        content = [parts.headline("Make a plan to see what each line should run, and when.")]
    return [*content, _form(workspace)]


def _with_own_columns(planned: pd.DataFrame, before: pd.DataFrame) -> pd.DataFrame:
    """The planned inventory table, with the columns that the user had added to theirs."""
    keys = ["site", "product"]
    own = [name for name in before if name not in twin.TABLES["inventory"].columns]
    remarks = before[[*keys, *own]].drop_duplicates(keys)
    return planned.merge(remarks, "left", keys).fillna("")


def _adopt(workspace: Workspace) -> None:
    with workspace.lock:
        run = workspace.showing("plan")
        if run is None or workspace.is_stale(run):
            raise twin.InputError("The model has changed since this plan was made. Plan again.")
        study = workspace.archive.digest(run).results
        draft = workspace.editor.draft
        inventory = _with_own_columns(study.inventory, draft.table("inventory"))
        draft = draft.with_plain_table("plan", study.plan)
        workspace.editor.draft = draft.with_plain_table("inventory", inventory)
    parts.notify("The model now follows this plan. Save to keep it.")
    try:
        workspace.model().check_scenarios()
    except twin.ModelError as error:
        advice = "A scenario or lever doesn't fit the planned stocks. Mend or remove it"
        parts.notify(f"{advice}: {error.faults[0]}", is_fault=True)
    parts.refresh()


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""

    @parts.on_change(app, "week", "plan-week")
    def show_week(start: str) -> Any:
        run = workspace.showing("plan")
        return _week(workspace, run, pd.Timestamp(start)) if run else None

    @parts.on_click(app, "run-plan", *_FIELDS)
    def run_plan(
        bucket: str, rounds: object, seconds: object, floor: str, scenario: str, count: object
    ) -> None:
        options = {
            "bucket": bucket,
            "rounds": int(toolkit.read_number(rounds)),
            "time_limit": toolkit.read_number(seconds),
            "fill_rate": floor.strip() or None,
            "replications": parts.read_replications(count),
        }
        parts.start(workspace, Task("The plan", "plan", options, scenario=scenario))

    parts.on_click(app, "adopt-plan")(partial(_adopt, workspace))
