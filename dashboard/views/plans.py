"""A production plan: its cost, its load and its schedule, and how it fared in simulation."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views import machines
from dashboard.views.decisions import gains
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, Sparkline, View

WEEK = pd.Timedelta(days=7)
MOST_LINES = 15
_COLUMNS = ["product", "start", "quantity", "line", "origin", "destination", "end"]


def findings(digest: Digest, focus: Focus) -> Findings:
    """Those of a plan that was made in rounds."""
    study = digest.results
    tables = {name: getattr(study, name) for name in study.manifest["findings"]}
    return of_tables(tables, digest.currency)


def of_tables(tables: Mapping[str, pd.DataFrame], currency: str) -> Findings:
    """Those of a plan's tables, which have `rounds` and `gains` only if it was simulated."""
    outcome = tables["outcome"].iloc[0]
    views = [_cost(outcome, len(tables["plan"]), currency)]
    if "rounds" in tables:
        views += [*_gains(tables, currency), _rounds(tables["rounds"])]
    if (tables["load"].available_hours > 0).any():
        views.append(_load(tables["load"]))
    return Findings("Production plan", _headline(outcome, tables.get("gains")), views)


def _headline(outcome: pd.Series, simulated: pd.DataFrame | None) -> str:
    if math.isnan(outcome.fill_rate):
        return "The plan has no demand to meet."
    promise = f"The plan promises a fill rate of {words.amount('fill_rate', outcome.fill_rate)}"
    if simulated is None:
        return f"{promise}."
    fill_rate = simulated.set_index("kpi").after["fill_rate"]
    return f"{promise}, and simulates at {words.amount('fill_rate', fill_rate)}."


def _cost(outcome: pd.Series, rows: int, currency: str) -> View:
    nearness = "optimal"
    if outcome.status != "optimal":
        nearness = f"at most {words.percent(outcome.gap, 2)} above the least possible"
    total = words.amount("total_cost", outcome.cost, currency)
    parts = [name for name in outcome.index if name.endswith("_cost") and outcome[name]]
    cells = [[words.label(name), words.money(outcome[name], outcome.cost)] for name in parts]
    return View(
        "Cost",
        f"The plan costs {total}, which is {nearness}.",
        listing=Listing(["Part", "Cost"], cells, 1, len(cells)),
        note="This counts the warm-up and lost revenue, as the simulated cost doesn't. "
        f"The plan has {words.count(rows, 'row')}.",
    )


def _gains(tables: Mapping[str, pd.DataFrame], currency: str) -> list[View]:
    views = []
    if "gains_over_model" in tables:
        over_model = tables["gains_over_model"]
        views.append(gains(over_model, currency, "The gain over the model", "As it is"))
    if len(tables["rounds"]) > 1 or not views:
        views.append(gains(tables["gains"], currency, "The gain over the first plan", "First plan"))
    return views


def _rounds(rounds: pd.DataFrame) -> View:
    chosen = next(rounds[rounds.chosen].itertuples())
    unfilled = words.quantity(chosen.simulated_unfilled_units)
    finding = f"Round {chosen.round} leaves {unfilled} units unfilled"
    if chosen.round > 1:
        at_first = words.quantity(rounds.simulated_unfilled_units.iloc[0])
        finding += f", against {at_first} in the first"
    columns = {
        "Round": lambda row: f"{row.round} (chosen)" if row.chosen else row.round,
        "Fill rate promised": lambda row: words.amount("fill_rate", row.promised_fill_rate),
        "Simulated": lambda row: words.amount("fill_rate", row.simulated_fill_rate),
        "Profit simulated": lambda row: words.money(row.simulated_profit),
    }
    listing = Listing.of(rounds, columns, most=len(rounds))
    return View("The rounds", f"{finding}.", lambda: figures.loop_progress(rounds), listing, rounds)


def _load(load: pd.DataFrame) -> View:
    buckets = load[load.available_hours > 0]
    hours = buckets.groupby("line")[["planned_hours", "available_hours"]].sum()
    lines = hours.assign(share=hours.planned_hours / hours.available_hours)
    lines = lines.sort_values("share", ascending=False, kind="stable")
    listed = lines.head(MOST_LINES)

    def by_bucket(line: Any) -> Sparkline:
        own = buckets[buckets.line == line.Index]
        return Sparkline((own.planned_hours / own.available_hours).tolist(), 0, 1, width=52)

    columns = {"Line": lambda row: row.Index, "Load": lambda row: words.percent(row.share)}
    return View(
        "Load by line and bucket",
        f"{lines.index[0]} is the fullest, at {words.percent(lines.share.max())} of its hours.",
        lambda: figures.line_load(load),
        Listing.of(listed, columns, most=MOST_LINES, mark=by_bucket, mark_heading="By bucket"),
        load,
        note=f"The fullest {len(listed)} of {len(lines):,}." if len(listed) < len(lines) else "",
        wide=True,
    )


def _typed(plan: pd.DataFrame) -> pd.DataFrame:
    """A plan is saved as text, as a model's table is."""
    rows = plan.reindex(columns=_COLUMNS, fill_value="")
    return rows.assign(
        start=pd.to_datetime(rows.start),
        end=pd.to_datetime(rows.end),
        quantity=rows.quantity.astype(float),
    )


def weeks(plan: pd.DataFrame) -> list[pd.Timestamp]:
    """The first day of each week in which the plan starts something."""
    if plan.empty:
        return []
    starts = _typed(plan).start
    return list(pd.date_range(starts.min().normalize(), starts.max(), freq=WEEK))


def first_week(digest: Digest, focus: Focus) -> list[Findings]:
    """The schedule of the plan's first week, if it has one."""
    plan = digest.results.plan
    return [Findings("The first week", "", week(plan, start)) for start in weeks(plan)[:1]]


def week(plan: pd.DataFrame, start: pd.Timestamp) -> list[View]:
    """The jobs by the hour, and the units by the day, in the week from `start`."""
    rows = _typed(plan)
    end = start + WEEK
    overlaps = (rows.end >= start) & (rows.start < end)
    jobs = rows[overlaps & (rows.line != "")]
    views = [_schedule(jobs, start)] if len(jobs) else []
    views.append(_units_by_day(rows[rows.start.between(start, end, "left")], start))
    return [replace(view, data=plan, wide=True) for view in views]


def _schedule(jobs: pd.DataFrame, start: pd.Timestamp) -> View:
    line_number = jobs.groupby("line").ngroup()
    drawn = jobs[line_number < machines.MOST_MACHINES].head(machines.MOST_SPELLS)
    volume = f"{words.count(len(jobs), 'job')} of {words.quantity(jobs.quantity.sum())} units"
    return View(
        "The schedule, by the hour",
        f"{volume} run in the week from {words.day(start)}.",
        lambda: figures.planned_jobs(machines.clipped(drawn, start, start + WEEK)),
        caption="A bar includes its setup, and any closed hours.",
    )


def _daily_units(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each line or lane, and a column for each day on which something starts."""
    lane = rows.origin + " to " + rows.destination
    is_job = rows.line != ""
    source = rows.line.where(is_job, lane).rename("source")
    day = rows.start.dt.normalize()
    return rows.pivot_table("quantity", source, day, "sum")


def _units_by_day(rows: pd.DataFrame, start: pd.Timestamp) -> View:
    days = pd.date_range(start, periods=WEEK.days)
    daily = _daily_units(rows).reindex(columns=days)
    headings = [f"{day:%a} {day.day} {day:%b}" for day in days]
    cells = []
    for name, units in daily.head(machines.MOST_MACHINES).iterrows():
        cells.append([name, *map(words.quantity, units)])
    total = words.quantity(rows.quantity.sum())
    return View(
        "Units by day",
        f"{total} units are started or ordered.",
        listing=Listing(["Line or lane", *headings], cells, 1, len(daily)),
    )
