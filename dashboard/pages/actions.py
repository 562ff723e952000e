"""Recommends actions, and tunes levers and stock."""

from typing import Any

import optimizer
import twin
from dashboard import studies
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, deciding, forms, levers, parts, scenario_form

TITLE = "Actions"
_SEARCHES = {"recommend": "Actions", "tune": "Values of levers", "tune stock": "Stock levels"}
_RUNS = {"mean": "All runs", "tail": "The worst 5%"}
_PROPOSING = {"yes": "Weigh them too", "no": "Leave them out"}


def _goal_options(tab: Tab) -> dict[str, Any]:
    targets = {"fill_rate": tab.get("floor")} if tab.get("floor") else {}
    kpi = tab.get("target-kpi")
    if bool(kpi) != bool(tab.get("target")):
        raise twin.InputError("For another target, give both its KPI and its limit.")
    if kpi:
        targets[kpi] = tab.get("target")
    return {
        "kpi": tab.get("goal"),
        "tail": tab.get("runs") == "tail",
        "targets": targets,
        "budget": deciding.read_amount(tab, "budget"),
        "replications": forms.read_replications(tab),
    }


@action
def _recommend(tab: Tab) -> None:
    prices = {kind: tab.get(f"price-{kind}") for kind in optimizer.ACTION_KINDS}
    options = {
        "actions": tab.get_list("actions"),
        "proposing": tab.get("proposing") == "yes",
        "prices": {kind: price for kind, price in prices.items() if price},
    }
    deciding.start(tab, "The search", "recommend", _goal_options(tab) | options)


@action
def _tune_levers(tab: Tab) -> None:
    options = _goal_options(tab) | {"levers": levers.chosen(tab)}
    deciding.start(tab, "The tuning", "tune", options)


@action
def _tune_stock(tab: Tab) -> None:
    options = {"fill_rate": tab.get("floor") or None, "replications": forms.read_replications(tab)}
    deciding.start(tab, "The tuning", "tune stock", options)


def _goal_fields(tab: Tab) -> list[Any]:
    return [
        forms.select(tab, "goal", "Goal", forms.labelled(twin.KPIS), "profit", 150),
        forms.select(tab, "runs", "Mean of", _RUNS.items(), "mean", 140),
        deciding.floor_field(tab),
        forms.text(tab, "budget", "Budget", hint="None", width=110),
    ]


def _target_fields(tab: Tab) -> list[Any]:
    kpis = forms.labelled(name for name in twin.KPIS if name != "fill_rate")
    return [
        forms.select(tab, "target-kpi", "Another target", kpis, None, 170, clearable=True),
        forms.text(tab, "target", "No worse than", width=120),
    ]


def _for_actions(tab: Tab, first: list[Any]) -> Any:
    own = tab.model().scenarios[1:]
    hint = "Those with a cost"
    prices = [
        forms.text(tab, f"price-{kind}", kind.title(), hint="A day", width=90)
        for kind in optimizer.ACTION_KINDS
    ]
    return parts.box(
        "New search",
        "Which actions pay? It weighs your own, and those that the bottlenecks suggest.",
        parts.controls(*first, *_goal_fields(tab)),
        parts.controls(
            forms.multi_select(tab, "actions", "Scenarios to weigh", own, placeholder=hint),
            forms.select(tab, "proposing", "Suggested actions", _PROPOSING.items(), "yes", 160),
            forms.replications(tab, value=40),
            forms.button("Recommend", _recommend),
            forms.button("Define an action", scenario_form.open_new, variant="light"),
        ),
        parts.eyebrow("Prices of suggested actions, beyond what the model charges"),
        parts.controls(*prices),
        deciding.more_options(tab, *_target_fields(tab)),
    )


def _for_levers(tab: Tab, first: list[Any]) -> Any:
    has_levers = bool(tab.model().levers)
    return parts.box(
        "New search",
        "Which values of the levers do best?",
        parts.controls(*first, *_goal_fields(tab)),
        parts.controls(
            levers.field(tab),
            forms.replications(tab, value=40),
            forms.button("Tune levers", _tune_levers, disabled=not has_levers),
            parts.hint("The budget caps what they add to overheads and to holding stock."),
        ),
        deciding.more_options(tab, *_target_fields(tab)),
    )


def _for_stock(tab: Tab, first: list[Any]) -> Any:
    return parts.box(
        "New search",
        "How little stock will do? Without a least fill rate, it keeps the present one.",
        parts.controls(
            *first,
            deciding.floor_field(tab),
            forms.replications(tab, value=40),
            forms.button("Tune stock", _tune_stock),
        ),
        deciding.more_options(tab),
    )


@panel
def _form(tab: Tab) -> list[Any]:
    """It has only the fields that its search heeds. The address keeps the others."""
    if obstacle := choice.needs_model(tab):
        return obstacle
    search = tab.choice("search", _SEARCHES)
    first = [
        forms.select(tab, "search", "Search for", _SEARCHES.items(), search, 160),
        deciding.scenario_field(tab),
    ]
    if search == "tune":
        return [_for_levers(tab, first), levers.listing(tab)]
    if search == "recommend":
        return [_for_actions(tab, first), _new_action(tab)]
    return [_for_stock(tab, first)]


@panel
def _new_action(tab: Tab) -> list[Any]:
    """An action is a scenario with a cost."""
    return [scenario_form.form(tab)] if tab.get("edit-form") else []


@panel
def _results(tab: Tab) -> list[Any]:
    kinds = [study.kind for study in studies.on_page("/actions")]
    return [deciding.study(tab, kind) for kind in deciding.newest_first(tab, kinds)]


def layout(tab: Tab) -> list[Any]:
    """The form of a search, over the recommendation and the tunings on show."""
    return [_form(tab), _results(tab)]
