"""Plans, recommendations and tuned values."""

from dataclasses import replace

import pandas as pd

import scenarios
from dashboard import figures, words
from dashboard.views.bottlenecks import MOST_MACHINES, MOST_SPELLS
from dashboard.views.view import Listing, View

GANTT_DAYS = 7
_FRESH = "± is the 95% interval, from runs that the search never saw."


def gains(
    study: scenarios.Results, before: str = "Before", name: str = "gains", title: str = "The gain"
) -> View:
    table, currency = getattr(study, name), study.manifest["currency"]
    shown = table[table[["before", "after"]].fillna(0).any(axis=1)]
    columns = {
        "KPI": lambda row: words.label(row.kpi),
        before: lambda row: words.amount(row.kpi, row.before, currency),
        "After": lambda row: words.amount(row.kpi, row.after, currency),
        "Change": lambda row: words.change(row.kpi, row.change, row.change_low, row.change_high),
    }
    first = table.iloc[0]
    finding = (
        f"{words.label(first.kpi)} goes from {columns[before](first)} to {columns['After'](first)}."
    )
    return View(title, finding, listing=Listing.of(shown, columns), data=table, note=_FRESH)


def plan_headline(study: scenarios.Results) -> str:
    outcome, simulated = study.outcome.iloc[0], study.gains.set_index("kpi").after["fill_rate"]
    promised = words.percent(outcome.fill_rate)
    return (
        f"The plan promises a fill rate of {promised}, and simulates at {words.percent(simulated)}."
    )


def plan(study: scenarios.Results) -> list[View]:
    rounds, load, outcome = study.rounds, study.load, study.outcome.iloc[0]
    first, chosen = rounds.iloc[0], rounds[rounds.chosen].iloc[0]
    progress = f"Round {chosen['round']} leaves {words.number(chosen.simulated_unfilled_units)} units unfilled"
    progress += (
        f", against {words.number(first.simulated_unfilled_units)} in the first."
        if chosen["round"] > 1
        else "."
    )
    cost = words.amount("total_cost", outcome.cost, study.manifest["currency"])
    note = f"The plan costs {cost}, at most {outcome.gap:.2%} above the least possible."
    found = [
        View("The loop", progress, figures.loop_progress(rounds), data=rounds, note=note),
        gains(study, "First plan", title="The gain over the first plan"),
    ]
    if "gains_over_model" in study.manifest["findings"]:
        found.insert(
            0,
            replace(
                gains(study, "As it is", "gains_over_model", "The gain over the model"), wide=True
            ),
        )
    if (load.available_hours > 0).any():
        hours = load.groupby("line")[["planned_hours", "available_hours"]].sum()
        shares = (
            hours.planned_hours / hours.available_hours.where(hours.available_hours > 0)
        ).dropna()
        busiest = (
            f"{shares.idxmax()} is the fullest, at {words.percent(shares.max())} of its hours."
        )
        found.append(
            View("Load by line and bucket", busiest, figures.line_load(load), data=load, wide=True)
        )
    return found


def _dated(study: scenarios.Results) -> pd.DataFrame:
    rows = study.plan.reindex(
        columns=["product", "start", "quantity", "line", "origin", "destination", "end"],
        fill_value="",
    )
    return rows.assign(
        start=pd.to_datetime(rows.start),
        end=pd.to_datetime(rows.end),
        quantity=rows.quantity.astype(float),
    )


def weeks(study: scenarios.Results) -> pd.DatetimeIndex:
    rows = _dated(study)
    return (
        pd.date_range(rows.start.min().normalize(), rows.start.max(), freq=f"{GANTT_DAYS}D")
        if len(rows)
        else pd.DatetimeIndex([])
    )


def week(study: scenarios.Results, start: pd.Timestamp) -> list[View]:
    rows, end, found = _dated(study), start + pd.Timedelta(days=GANTT_DAYS), []
    jobs = rows[(rows.line != "") & (rows.end >= start) & (rows.start < end)]
    if len(jobs):
        shown = jobs[jobs.groupby("line").ngroup() < MOST_MACHINES].head(MOST_SPELLS)
        units = words.number(jobs.quantity.sum())
        finding = f"{words.count(len(jobs), 'job')} of {units} units run in the week from {words.day(start)}."
        picture = figures.planned_jobs(
            shown.assign(start=shown.start.clip(lower=start), end=shown.end.clip(upper=end))
        )
        found.append(
            View(
                "The schedule, by the hour",
                finding,
                picture,
                data=study.plan,
                note="A bar includes its setup, and any closed hours.",
                wide=True,
            )
        )
    starting = rows[rows.start.between(start, end, "left")]
    source = starting.line.where(
        starting.line != "", starting.origin + " to " + starting.destination
    )
    daily = starting.pivot_table(
        "quantity", source.rename("source"), starting.start.dt.normalize(), "sum"
    )
    days = pd.date_range(start, periods=GANTT_DAYS)
    cells = [
        [name, *(words.number(units) for units in row)]
        for name, row in daily.reindex(columns=days).head(MOST_MACHINES).iterrows()
    ]
    listing = Listing(
        ["Line or lane", *(f"{day:%a} {day.day} {day:%b}" for day in days)], cells, 1, len(daily)
    )
    finding = f"{words.number(starting.quantity.sum())} units are started or ordered."
    return [*found, View("Units by day", finding, listing=listing, data=study.plan, wide=True)]


def recommendation_headline(study: scenarios.Results) -> str:
    choice = study.recommendation.iloc[0]
    best = f"the best of {words.count(choice.combinations, 'combination')}"
    return f"{choice.actions} is {best}." if choice.actions else f"Doing nothing is {best}."


def recommendation(study: scenarios.Results) -> list[View]:
    kpi, currency, actions, frontier = (
        study.manifest["study"]["kpi"],
        study.manifest["currency"],
        study.actions,
        study.frontier,
    )
    columns = {
        "Action": lambda row: row.actions,
        "From": lambda row: "The bottlenecks" if row.proposed else "Your scenarios",
        "Cost over the run": lambda row: (
            words.amount("action_cost", row.action_cost, currency) if row.priced else "No price"
        ),
        "Fill rate": lambda row: words.percent(row.fill_rate),
        f"Change in {words.label(kpi).lower()}": lambda row: words.change(
            kpi, row.gain, row.gain_low, row.gain_high
        ),
    }
    note = (
        _FRESH
        + " An action with no price isn't chosen; its gain is the most it is worth."
        * bool((~actions.priced).any())
    )
    top = frontier.loc[frontier.fill_rate.fillna(0).idxmax()]
    profit = words.amount("profit", top.profit, currency)
    service = f"The best service on the frontier is {words.percent(top.fill_rate)}, at a profit of {profit}."
    return [
        gains(study),
        View(
            "Profit against service",
            service,
            figures.frontier(frontier.fillna({"fill_rate": 0}), currency),
            data=frontier,
        ),
        View(
            "Each action alone",
            f"{actions.actions[0]} does most by itself.",
            listing=Listing.of(actions, columns, 2, 25),
            data=actions,
            note=note,
            wide=True,
        ),
    ]


def tuning(study: scenarios.Results) -> list[View]:
    if study.manifest["study"]["kind"] == "tune":
        listing = Listing.of(
            study.levers,
            {"Lever": lambda row: row.lever, "Value": lambda row: f"{row.value:,.5g}"},
            most=30,
        )
        return [
            View("Tuned levers", "These values did best.", listing=listing, data=study.levers),
            gains(study),
        ]
    columns = {
        "Site": lambda row: row.site,
        "Product": lambda row: row.product,
        "Top level, units": lambda row: words.number(row.before),
        "Tuned": lambda row: words.number(row.after),
    }
    finding = (
        f"{(study.levels.after < study.levels.before).sum():,} of "
        f"{words.count(len(study.levels), 'level')} come down."
    )
    return [
        View(
            "Tuned stock levels",
            finding,
            listing=Listing.of(study.levels, columns, 2),
            data=study.inventory,
        ),
        gains(study),
    ]
