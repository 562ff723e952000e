"""Recommends actions, and tunes levers and stock."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash

import optimizer
from dashboard.pages import choice, parts
from dashboard.workspace import SavedRun, Task, Workspace
from twin import toolkit

TITLE = "Actions"
_GOALS = [("mean", "Mean profit"), ("tail", "Worst 5% of profit")]
_PRICE_FIELDS = {kind: f"price-{kind}" for kind in optimizer.ACTION_KINDS}
_SHARED_FIELDS = ("goal-floor", "goal-replications")


def _forms(workspace: Workspace) -> list[Any]:
    has_levers = bool(workspace.model().levers)
    search = parts.form(
        "New search",
        "It weighs your costed scenarios, and what the bottlenecks suggest.",
        parts.select("goal", "For the best", _GOALS, "mean", 170),
        parts.text("goal-floor", "Least fill rate", hint="None", width=116),
        parts.text("goal-budget", "Budget", hint="None", width=110),
        parts.replications("goal-replications", 40),
        dmc.Button("Recommend", id="run-recommend"),
        dmc.Button("Tune levers", id="run-tune", variant="default", disabled=not has_levers),
        dmc.Button("Tune stock", id="run-tune-stock", variant="default"),
    )
    prices = parts.form(
        "Prices of suggested actions",
        "What each costs a day, beyond what the model charges.",
        *(parts.text(key, kind.title(), width=96) for kind, key in _PRICE_FIELDS.items()),
    )
    return [search, prices]


def _recommendation(workspace: Workspace, run: SavedRun, can_edit: bool) -> list[Any]:
    buttons = []
    if can_edit and workspace.archive.digest(run).results.recommendation.actions[0]:
        buttons.append(dmc.Button("Add it to the scenarios", id="keep", variant="light"))
    return [
        *choice.heading(workspace, run, *buttons),
        *parts.findings(workspace, choice.findings_of(workspace, run)),
    ]


def layout(workspace: Workspace) -> list[Any]:
    """The recommendation and the tunings on show, over the forms that search for others."""
    obstacle = choice.needs_model(workspace)
    run = workspace.showing("recommend")
    content = _recommendation(workspace, run, can_edit=not obstacle) if run else []
    content += choice.other_findings(workspace, "/actions", "recommend")
    if obstacle:
        return content or obstacle
    if not content:
        content = [parts.headline("Search for the actions that pay best.")]
    return [*content, *_forms(workspace)]


def _options(floor: str, count: object) -> dict[str, object]:
    return {
        "replications": parts.read_replications(count),
        "targets": {"fill_rate": floor.strip()} if floor.strip() else {},
    }


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    own_fields = ("goal", "goal-budget", *_PRICE_FIELDS.values())

    @parts.on_click(app, "run-recommend", *_SHARED_FIELDS, *own_fields)
    def recommend(floor: str, count: object, goal: str, budget: str, *prices: str) -> None:
        by_kind = zip(_PRICE_FIELDS, prices, strict=True)
        options = _options(floor, count)
        options["tail"] = goal == "tail"
        options["budget"] = toolkit.read_number(budget) if budget.strip() else None
        options["prices"] = {kind: price for kind, price in by_kind if price.strip()}
        parts.start(workspace, Task("The search", "recommend", options))

    @parts.on_click(app, "run-tune", *_SHARED_FIELDS)
    def tune(floor: str, count: object) -> None:
        parts.start(workspace, Task("The tuning", "tune", _options(floor, count)))

    @parts.on_click(app, "run-tune-stock", *_SHARED_FIELDS)
    def tune_stock(floor: str, count: object) -> None:
        options = {
            "replications": parts.read_replications(count),
            "fill_rate": floor.strip() or None,
        }
        parts.start(workspace, Task("The tuning", "tune stock", options))

    @parts.on_click(app, "keep")
    def keep() -> None:
        if run := workspace.showing("recommend"):
            recommendation = workspace.archive.digest(run).results.recommendation
            parts.add_scenario(workspace, recommendation.scenarios[0])
