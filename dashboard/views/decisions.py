"""Recommended actions, and tuned levers and stock."""

from typing import Any

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Columns, Findings, Listing, View
from twin import toolkit

MOST_LEVELS = 15
_FRESH_RUNS = "± is the 95% interval, from runs that the search never saw."


def gains(
    table: pd.DataFrame, currency: str, title: str = "The gain", before: str = "Before"
) -> View:
    """The KPIs before and after a decision. `before` heads the column of the former."""
    sizes = table[["before", "after"]].abs().max(axis=1)
    listed = table.assign(size=sizes)[sizes > 0]
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        before: lambda row: words.plain_amount(row.kpi, row.before, row.size),
        "After": lambda row: words.plain_amount(row.kpi, row.after, row.size),
        "Change": lambda row: words.change_of(row, "change", row.kpi),
    }
    goal = table.iloc[0]
    was = words.amount(goal.kpi, goal.before, currency)
    becomes = words.amount(goal.kpi, goal.after, currency)
    return View(
        title,
        f"{words.label(goal.kpi)} goes from {was} to {becomes}.",
        listing=Listing.of(listed, columns, most=len(listed)),
        data=table,
        note=_FRESH_RUNS,
    )


def recommendation(digest: Digest, focus: Focus) -> Findings:
    """The best combination of actions, the frontier that it lies on, and each action alone."""
    study = digest.results
    kpi = study.manifest["study"]["kpi"]
    choice = study.recommendation.iloc[0]
    combinations = words.count(choice.combinations, "combination")
    headline = f"Do nothing: of {combinations}, none with a price does better."
    if choice.actions:
        headline = f"Do this: {choice.actions}. It is the best of {combinations}."
    views = [
        gains(study.gains, digest.currency),
        _frontier(study.frontier, kpi, digest.currency),
        _each_action(study.actions, kpi),
    ]
    return Findings("Recommendation", headline, views)


def _outcomes(table: pd.DataFrame, kpi: str) -> Columns:
    """What each choice of actions costs and gains."""
    cost_size = table.action_cost.max()
    gain_size = table.gain.abs().max()

    def cost(row: Any) -> str:
        is_priced = getattr(row, "priced", True)
        return words.money(row.action_cost, cost_size) if is_priced else "No price"

    return {
        "Cost over the run": cost,
        "Fill rate": lambda row: words.amount("fill_rate", row.fill_rate),
        f"Change in {words.label(kpi).lower()}": lambda row: words.change_of(
            row, "gain", kpi, gain_size
        ),
    }


def _frontier(frontier: pd.DataFrame, kpi: str, currency: str) -> View:
    drawn = frontier.fillna({"fill_rate": 0})
    top = frontier.loc[drawn.fill_rate.idxmax()]
    service = words.amount("fill_rate", top.fill_rate)
    profit = words.amount("profit", top.profit, currency)
    columns = {"Actions": lambda row: row.actions or "Nothing", **_outcomes(frontier, kpi)}
    return View(
        "Profit against service",
        f"The best service on the frontier is {service}, at a profit of {profit}.",
        lambda: figures.frontier(drawn, currency),
        Listing.of(frontier, columns, most=len(frontier)),
        frontier,
    )


def _each_action(actions: pd.DataFrame, kpi: str) -> View:
    columns = {
        "Action": lambda row: row.actions,
        "From": lambda row: "The bottlenecks" if row.proposed else "Your scenarios",
        **_outcomes(actions, kpi),
    }
    note = _FRESH_RUNS
    if not actions.priced.all():
        note += (
            " An action with no price isn't combined or chosen; its gain is the most it is worth."
            f" Give it one with {toolkit.option('prices')}."
        )
    return View(
        "Each action alone",
        f"{actions.actions[0]} does most by itself.",
        listing=Listing.of(actions, columns, left=2, most=len(actions)),
        data=actions,
        note=note,
        wide=True,
    )


def tuned_levers(digest: Digest, focus: Focus) -> Findings:
    """The best values of the levers, and what they gain."""
    study = digest.results
    columns = {"Lever": lambda row: row.lever, "Value": lambda row: f"{row.value:,.5g}"}
    values = View(
        "Tuned levers",
        f"These values did best for {words.label(study.manifest['study']['kpi']).lower()}.",
        listing=Listing.of(study.levers, columns, most=len(study.levers)),
        data=study.levers,
    )
    return Findings.led_by_first("Tuning", [gains(study.gains, digest.currency), values])


def tuned_stock(digest: Digest, focus: Focus) -> Findings:
    """The least stock that holds a fill rate, and what it gains."""
    study = digest.results
    levels = study.levels
    columns = {
        "Site": lambda row: row.site,
        "Product": lambda row: row.product,
        "Top level, units": lambda row: words.quantity(row.before),
        "Tuned": lambda row: words.quantity(row.after),
    }
    lowered = (levels.after < levels.before).sum()
    values = View(
        "Tuned stock levels",
        f"{lowered:,} of {words.count(len(levels), 'level')} come down.",
        listing=Listing.of(levels, columns, left=2, most=MOST_LEVELS),
        data=study.inventory,
    )
    return Findings.led_by_first("Tuning", [gains(study.gains, digest.currency), values])
