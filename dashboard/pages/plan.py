"""Makes and shows production plans."""

from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, html

import twin
from dashboard import words
from dashboard.pages import choice, parts
from dashboard.views import decisions
from dashboard.workspace import Request, Workspace
from twin import toolkit

TITLE = "Plan"


def _form(workspace: Workspace) -> Any:
    return parts.form(
        "New plan",
        "Each round plans, simulates the plan, and learns from where it broke.",
        parts.text("plan-bucket", "Bucket", "1 w", width=90),
        dmc.NumberInput(
            id="plan-rounds",
            label="Rounds",
            value=4,
            min=1,
            max=50,
            allowDecimal=False,
            w=90,
            **parts.REMEMBERED,
        ),
        dmc.NumberInput(
            id="plan-seconds", label="Seconds a round", value=20, min=1, w=130, **parts.REMEMBERED
        ),
        parts.text("plan-floor", "Least fill rate", hint="None", width=120),
        parts.select("plan-scenario", "Scenario", workspace.model().scenarios, twin.BASELINE, 160),
        parts.replications("plan-replications", 40),
        dmc.Button("Make a plan", id="run-plan"),
    )


def layout(workspace: Workspace) -> list[Any]:
    obstacle = choice.needs_model(workspace)
    if (run := workspace.showing("plan")) is None:
        return obstacle or [
            parts.headline("Make a plan to see what each line should run, and when."),
            _form(workspace),
        ]
    study = workspace.archive.digest(run).results
    fits = not (obstacle or workspace.is_stale(run)) and study.outcome.scenario[0] == twin.BASELINE
    adopt = [dmc.Button("Put it in the model", id="adopt-plan", variant="light")] * fits
    content = [
        *choice.heading(workspace, run, decisions.plan_headline(study), *adopt),
        parts.views(workspace, decisions.plan(study)),
    ]
    if len(weeks := decisions.weeks(study)):
        picker = parts.select(
            "plan-week",
            "Week from",
            ((each.isoformat(), words.day(each)) for each in weeks),
            weeks[0].isoformat(),
        )
        content += [
            parts.controls(picker),
            html.Div(parts.views(workspace, decisions.week(study, weeks[0])), id="week"),
        ]
    return content if obstacle else [*content, _form(workspace)]


def connect(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("week", "children"), Input("plan-week", "value"), prevent_initial_call=True
    )
    def show_week(start: str) -> Any:
        run = workspace.showing("plan")
        return run and parts.views(
            workspace, decisions.week(workspace.archive.digest(run).results, pd.Timestamp(start))
        )

    @parts.on_click(
        app,
        "run-plan",
        *(
            f"plan-{key}"
            for key in ("bucket", "rounds", "seconds", "floor", "scenario", "replications")
        ),
    )
    def run_plan(
        bucket: str, rounds: object, seconds: object, floor: str, scenario: str, count: object
    ) -> None:
        options = {
            "bucket": bucket,
            "rounds": int(toolkit.read_number(rounds)),
            "time_limit": toolkit.read_number(seconds),
        }
        options |= {
            "fill_rate": floor.strip() or None,
            "replications": parts.read_replications(count),
        }
        parts.start(workspace, Request("The plan", "plan", options, scenario=scenario))

    @parts.on_click(app, "adopt-plan")
    def adopt() -> None:
        with workspace.lock:
            if (run := workspace.showing("plan")) is None or workspace.is_stale(run):
                raise twin.InputError("The model has changed since this plan was made. Plan again.")
            study, desk = workspace.archive.digest(run).results, workspace.desk
            before, keys = desk.draft.table("inventory"), ["site", "product"]
            remarks = before[
                [
                    *keys,
                    *before.columns.difference(list(twin.TABLES["inventory"].columns), sort=False),
                ]
            ]
            inventory = study.inventory.merge(remarks.drop_duplicates(keys), "left", keys).fillna(
                ""
            )
            desk.draft = desk.draft.with_plain_table("plan", study.plan).with_plain_table(
                "inventory", inventory
            )
        parts.notify("The model now follows this plan. Save to keep it.")
        try:
            workspace.model().check_scenarios()
        except twin.ModelError as error:
            parts.notify(
                f"A scenario or lever doesn't fit the planned stocks. Mend or remove it: {error.faults[0]}",
                True,
            )
        parts.refresh()
