"""Recommends actions, and tunes levers and stock."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import optimizer
from dashboard.pages import choice, parts
from dashboard.views import decisions
from dashboard.workspace import Request, Workspace
from twin import toolkit

TITLE = "Actions"


def _form(workspace: Workspace) -> list[Any]:
    prices = (
        parts.text(f"price-{kind}", kind.title(), width=96) for kind in optimizer.ACTION_KINDS
    )
    search = parts.form(
        "New search",
        "It weighs your costed scenarios, and what the bottlenecks suggest.",
        parts.select(
            "goal",
            "For the best",
            [("mean", "Mean profit"), ("tail", "Worst 5% of profit")],
            "mean",
            170,
        ),
        parts.text("goal-floor", "Least fill rate", hint="None", width=116),
        parts.text("goal-budget", "Budget", hint="None", width=110),
        parts.replications("goal-replications", 40),
        dmc.Button("Recommend", id="run-recommend"),
        dmc.Button(
            "Tune levers", id="run-tune", variant="default", disabled=not workspace.model().levers
        ),
        dmc.Button("Tune stock", id="run-tune-stock", variant="default"),
    )
    return [
        search,
        parts.form(
            "Prices of suggested actions",
            "What each costs a day, beyond what the model charges.",
            *prices,
        ),
    ]


def layout(workspace: Workspace) -> list[Any]:
    obstacle, content = choice.needs_model(workspace), list[Any]()
    if run := workspace.showing("recommend"):
        study = workspace.archive.digest(run).results
        keep = (
            [dmc.Button("Add it to the scenarios", id="keep", variant="light")]
            if study.recommendation.actions[0] and not obstacle
            else []
        )
        content += [
            *choice.heading(workspace, run, decisions.recommendation_headline(study), *keep),
            parts.views(workspace, decisions.recommendation(study)),
        ]
    content += choice.findings(workspace, dict.fromkeys(["tune", "tune stock"], decisions.tuning))
    if obstacle:
        return content or obstacle
    return [
        *(content or [parts.headline("Search for the actions that pay best.")]),
        *_form(workspace),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    def targets(floor: str) -> dict[str, str]:
        return {"fill_rate": floor.strip()} if floor.strip() else {}

    @parts.on_click(
        app,
        "run-recommend",
        "goal",
        "goal-floor",
        "goal-budget",
        "goal-replications",
        *(f"price-{kind}" for kind in optimizer.ACTION_KINDS),
    )
    def recommend(goal: str, floor: str, budget: str, count: object, *prices: str) -> None:
        options = {
            "replications": parts.read_replications(count),
            "tail": goal == "tail",
            "targets": targets(floor),
            "budget": toolkit.read_number(budget) if budget.strip() else None,
            "prices": {
                kind: price
                for kind, price in zip(optimizer.ACTION_KINDS, prices, strict=True)
                if price.strip()
            },
        }
        parts.start(workspace, Request("The search", "recommend", options))

    @parts.on_click(app, "run-tune", "goal-floor", "goal-replications")
    def tune(floor: str, count: object) -> None:
        parts.start(
            workspace,
            Request(
                "The tuning",
                "tune",
                {"replications": parts.read_replications(count), "targets": targets(floor)},
            ),
        )

    @parts.on_click(app, "run-tune-stock", "goal-floor", "goal-replications")
    def tune_stock(floor: str, count: object) -> None:
        options = {
            "replications": parts.read_replications(count),
            "fill_rate": floor.strip() or None,
        }
        parts.start(workspace, Request("The tuning", "tune-stock", options))

    @parts.on_click(app, "keep")
    def keep() -> None:
        if run := workspace.showing("recommend"):
            parts.add_scenario(
                workspace, workspace.archive.digest(run).results.recommendation.scenarios[0]
            )
