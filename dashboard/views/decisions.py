"""Recommended actions, and tuned levers and stock."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

import twin
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Columns, Findings, Listing, View
from twin import toolkit

MOST_LEVELS = 15
_NO_ACTION = "Nothing"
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
        data=listed.drop(columns=["size", "after_low", "after_high"]),
        note=_FRESH_RUNS,
    )


def targets_in_words(targets: Mapping[str, float], currency: str) -> list[str]:
    """Each as `with the fill rate at least 95.00%`."""
    phrases = []
    for kpi, target in targets.items():
        bound = "at least" if twin.KPIS[kpi].sign > 0 else "at most"
        amount = words.amount(kpi, target, currency)
        phrases.append(f"with the {words.label(kpi).lower()} {bound} {amount}")
    return phrases


def _goal(study: Mapping[str, Any], currency: str, *limits: str) -> str:
    """What a search was after, defaults included. `study` is that of its manifest."""
    kpi = study["kpi"]
    best = "highest" if twin.KPIS[kpi].sign > 0 else "lowest"
    aim = f"the {best} mean {words.label(kpi).lower()}"
    if study.get("tail"):
        aim += " in the worst 5% of runs"
    targets = targets_in_words(study["targets"], currency) or ["with no target"]
    return f"The goal was {', '.join([aim, *targets, *limits])}."


def _budget(budget: float | None, currency: str) -> str:
    if budget is None:
        return "and no budget"
    return f"within a budget of {words.amount('action_cost', budget, currency)}"


def recommendation(digest: Digest, focus: Focus) -> Findings:
    """The best combination of actions, the frontier that it lies on, and each action alone."""
    results = digest.results
    study = results.manifest["study"]
    currency = digest.currency
    choice = results.recommendation.iloc[0]
    combinations = words.count(choice.combinations, "combination")
    headline = f"Do nothing: of {combinations}, none with a price does better."
    if choice.actions:
        headline = f"Do this: {choice.actions}. It is the best of {combinations}."
    if hopeful := _worth_a_price(results.actions, results.gains, study):
        headline = (
            f"{headline} {hopeful}" if choice.actions else f"Nothing is chosen yet. {hopeful}"
        )
    gain = gains(results.gains, currency)
    goal = _goal(study, currency, _budget(study["budget"], currency))
    views = [
        replace(gain, finding=f"{goal} {gain.finding}"),
        _frontier(results.frontier, study, currency),
        _each_action(results.actions, study),
    ]
    return Findings("Recommendation", headline, views)


def _worth_a_price(actions: pd.DataFrame, chosen: pd.DataFrame, study: Mapping[str, Any]) -> str:
    """Of the best action with no price that clearly beats the `chosen`, or reaches the floor."""
    kpi = study["kpi"]
    sign = twin.KPIS[kpi].sign
    outcome = chosen.set_index("kpi")
    least_gain = actions.gain_low if sign > 0 else -actions.gain_high
    does_more = least_gain > sign * outcome.change[kpi]
    floor = study["targets"].get("fill_rate")
    if floor is not None:
        does_more |= outcome.after["fill_rate"] < floor
        does_more &= actions.fill_rate >= floor
    hopeful = actions[does_more & ~actions.priced]
    if hopeful.empty:
        return ""
    best = next(hopeful.itertuples())
    return (
        f"{best.actions} would give a fill rate of {words.amount('fill_rate', best.fill_rate)} and "
        f"change the {words.label(kpi).lower()} by {words.change_of(best, 'gain', kpi)}, "
        f"but has no price. Give it one with {toolkit.option('prices')}."
    )


def _outcomes(table: pd.DataFrame, study: Mapping[str, Any]) -> Columns:
    """What each choice of actions costs and gains."""
    kpi = study["kpi"]
    cost_size = table.action_cost.max()
    gain_size = table.gain.abs().max()

    def cost(row: Any) -> str:
        is_priced = getattr(row, "priced", True)
        return words.money(row.action_cost, cost_size) if is_priced else "No price"

    columns = {
        "Cost over the run": cost,
        "Fill rate": lambda row: words.amount("fill_rate", row.fill_rate),
        f"Change in {words.label(kpi).lower()}": lambda row: words.change_of(
            row, "gain", kpi, gain_size
        ),
    }
    if study["tail"]:
        columns["Worst 5%"] = lambda row: words.plain_amount(kpi, row.worst_5_percent)
    return columns


def _outcome_data(table: pd.DataFrame, study: Mapping[str, Any], *others: str) -> pd.DataFrame:
    """The figures of `_outcomes`, after the actions and some `others` of the columns."""
    kpi = study["kpi"]
    changes = {f"gain{end}": f"{kpi}_change{end}" for end in ("", "_low", "_high")}
    tail = ["worst_5_percent"] if study["tail"] else []
    shown = table[["actions", *others, "action_cost", "fill_rate", *changes, *tail]]
    return shown.rename(columns=changes).replace({"actions": {"": _NO_ACTION}})


def _frontier(frontier: pd.DataFrame, study: Mapping[str, Any], currency: str) -> View:
    drawn = frontier.fillna({"fill_rate": 0})
    top = frontier.loc[drawn.fill_rate.idxmax()]
    service = words.amount("fill_rate", top.fill_rate)
    profit = words.amount("profit", top.profit, currency)
    columns = {"Actions": lambda row: row.actions or _NO_ACTION, **_outcomes(frontier, study)}
    return View(
        "Profit against service",
        f"The best service on the frontier is {service}, at a profit of {profit}.",
        lambda: figures.frontier(drawn, currency),
        Listing.of(frontier, columns, most=len(frontier)),
        _outcome_data(frontier, study, "recommended", "profit"),
    )


def _each_action(actions: pd.DataFrame, study: Mapping[str, Any]) -> View:
    origins = actions.proposed.map({True: "The bottlenecks", False: "Your scenarios"})
    actions = actions.assign(origin=origins, action_cost=actions.action_cost.where(actions.priced))
    columns = {
        "Action": lambda row: row.actions,
        "From": lambda row: row.origin,
        **_outcomes(actions, study),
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
        data=_outcome_data(actions, study, "origin"),
        note=note,
        wide=True,
    )


def _tuning(digest: Digest, goal: str, values: View) -> Findings:
    gain = gains(digest.results.gains, digest.currency)
    headline = gain.finding
    _, *others = digest.results.gains.itertuples()
    for row in others:
        if row.kpi == "fill_rate":
            was, becomes = (words.amount(row.kpi, each) for each in (row.before, row.after))
            headline = f"{headline.removesuffix('.')}, and the fill rate from {was} to {becomes}."
    return Findings("Tuning", headline, [replace(gain, finding=goal), values])


def tuned_levers(digest: Digest, focus: Focus) -> Findings:
    """The best values of the levers, and what they gain."""
    results = digest.results
    study = results.manifest["study"]
    columns = {"Lever": lambda row: row.lever, "Value": lambda row: f"{row.value:,.5g}"}
    values = View(
        "Tuned levers",
        f"These values did best for {words.label(study['kpi']).lower()}.",
        listing=Listing.of(results.levers, columns, most=len(results.levers)),
        data=results.levers,
    )
    goal = _goal(study, digest.currency, _budget(study.get("budget"), digest.currency))
    return _tuning(digest, words.joined([goal, _outlay(digest), _worst_runs(digest)]), values)


def _outlay(digest: Digest) -> str:
    if "outlay" not in digest.results.manifest["findings"]:
        return ""
    outlay = digest.results.outlay["mean"][0]
    amount = words.amount("action_cost", abs(outlay), digest.currency)
    more = "less" if outlay < 0 else "more"
    return f"These values lay out {amount} {more} on overheads and holding stock."


def _worst_runs(digest: Digest) -> str:
    results = digest.results
    study = results.manifest["study"]
    if not study.get("tail"):
        return ""
    worst = results.ranking(study["kpi"]).cvar[results.scenarios]
    was, becomes = (words.amount(study["kpi"], each, digest.currency) for each in worst)
    return f"The worst 5% go from {was} to {becomes}."


def tuned_stock(digest: Digest, focus: Focus) -> Findings:
    """The least stock that holds a fill rate, and what it gains."""
    levels = digest.results.levels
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
        data=levels,
    )
    return _tuning(digest, _stock_goal(digest), values)


def _stock_goal(digest: Digest) -> str:
    floor = digest.results.manifest["study"]["fill_rate"]
    if floor is None:
        return "The goal was the lowest mean holding cost, with the fill rate at least as it was."
    study = {"kpi": "holding_cost", "targets": {"fill_rate": toolkit.read_number(floor)}}
    return _goal(study, digest.currency)
