"""What holds service back, and when."""

from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, Sparkline, View

MOST_LIMITS = 40
MOST_PLACES = 8
LEAST_SHARE = 0.01
LEAST_HELP = 0.1
"""Relaxing a limit hardly helps if it wins back less than this share of the shortage."""
NEVER_SHORT = "No unit missed its due moment, so nothing limits service."


def findings(digest: Digest, focus: Focus) -> Findings:
    """Those of a bottlenecks study: the limits, and what relaxing the top ones gains."""
    study = digest.results
    limits = study.bottlenecks
    if limits.empty:
        return Findings("Bottlenecks", NEVER_SHORT)
    main = next(limits.itertuples())
    headline = (
        f"The main limit is {_name(main)}, "
        f"with {words.percent(main.share)} of the shortage, in {main.months}."
    )
    views = [_limits(study, _doubt(study, main)), _relaxed(limits)]
    return Findings("Bottlenecks", headline, views)


def _name(limit: Any) -> str:
    kind = limit.kind.replace("_", " ")
    if limit.name == limit.site:
        return f"{kind} at {limit.site}"
    if limit.kind == "line" and " and " in limit.name:
        kind = "lines"
    return f"{kind} {limit.name} at {limit.site}"


def _doubt(study: scenarios.Results, main: Any) -> str:
    """Why relaxing the main limit didn't confirm it, if so."""
    if not main.relaxation or main.confirmed:
        return ""
    shortage = 1 - study.matrix("fill_rate").iloc[:, 0].mean()
    if main.fill_rate_gain_high < LEAST_HELP * shortage:
        return "Relaxing the main limit alone hardly helps, so something else binds as well."
    return "There are too few replications to tell whether relaxing the main limit helps."


def _limits(study: scenarios.Results, finding: str) -> View:
    limits = study.bottlenecks
    is_main = limits.index == 0
    listed = limits[is_main | (limits.share >= LEAST_SHARE)]
    months = study.bottleneck_months.pivot(index="month", columns=["kind", "name"], values="units")
    months = months.asfreq("MS").fillna(0)
    worst = months.max(axis=None)
    columns = {
        "Limit": lambda row: words.capitalised(_name(row)),
        "Months": lambda row: row.months,
        "Share": lambda row: words.percent(row.share),
    }
    listing = Listing.of(
        listed,
        columns,
        left=2,
        most=MOST_LIMITS,
        mark=lambda row: Sparkline(months[row.kind, row.name].tolist(), 0, worst, width=18),
        mark_heading=f"From {months.index[0]:%Y-%m}",
    )
    return View("The limits", finding, listing=listing, data=listed, wide=True)


def _relaxed(limits: pd.DataFrame) -> View:
    title = "Confirmed by relaxing"
    tried = limits[limits.relaxation != ""]
    if tried.empty:
        return View(title, "No limit was relaxed.", wide=True)
    confirmed = tried[tried.confirmed]
    finding = "Relaxing these one at a time doesn't clearly raise the fill rate."
    if len(confirmed):
        best = confirmed.loc[confirmed.fill_rate_gain.idxmax()]
        gain = words.gap("fill_rate", best.fill_rate_gain)
        finding = f"Relaxing {best['name']} ({best.relaxation}) adds {gain} of fill rate."
    columns = {
        "Limit": lambda row: row.name,
        "Relaxed by": lambda row: row.relaxation,
        "Fill rate": lambda row: words.change_of(row, "fill_rate_gain", "fill_rate"),
        "Profit": lambda row: words.change_of(row, "profit_gain", "profit"),
        "Confirmed": lambda row: "Yes" if row.confirmed else "No",
    }
    return View(
        title,
        finding,
        listing=Listing.of(tried, columns, left=2, most=len(tried)),
        data=tried,
        note="Paired runs, ± the 95% interval. Profit is before the cost of any added capacity.",
        wide=True,
    )


def if_kept(digest: Digest, focus: Focus) -> list[Findings]:
    """Those of `by_cause`, if the results kept the detail that they need."""
    if not digest.has("shortages"):
        return []
    return [by_cause(digest, focus.scenario_of(digest.results))]


def by_cause(digest: Digest, scenario: str) -> Findings:
    """Where and when the shortage of one scenario arose, from any results that kept it."""
    causes = digest.causes(scenario).drop(columns="scenario")
    views = [_timeline(digest.tables(scenario)["series"])] if digest.has("days") else []
    if causes.empty:
        return Findings("Causes of shortage", NEVER_SHORT, views)
    shares = causes.groupby(["cause", "site"]).share.sum()
    cause, site = shares.idxmax()
    headline = (
        f"{words.cause(cause)} at {site} is behind {words.percent(shares.max())} "
        "of the units that ship late or are lost."
    )
    return Findings("Causes of shortage", headline, [*views, _by_month(causes), _by_place(causes)])


def _timeline(series: pd.DataFrame) -> View:
    return View(
        "Service, stock and utilisation",
        _lowest_service(series),
        lambda: figures.timeline(series),
        data=series,
        caption="Lines are medians, and bands hold nine runs in ten.",
        wide=True,
    )


def _lowest_service(series: pd.DataFrame) -> str:
    service = series[series.measure == "fill_rate"]
    if service.empty:
        return "No customer order fell due."
    worst = service.loc[service.p50.idxmin()]
    if worst.p50 >= 1:
        return "Service is full in the median run."
    lowest = f"Service is lowest from {words.day(worst.date)}"
    load = series[(series.measure == "utilization") & (series.date == worst.date)]
    if load.empty:
        return f"{lowest}."
    busiest = load.loc[load.p50.idxmax()]
    return f"{lowest}, with utilisation at {words.percent(busiest.p50)} ({busiest.group})."


def _by_month(causes: pd.DataFrame) -> View:
    months = causes.groupby("month").units.sum()
    units = words.quantity(months.max())
    finding = f"The worst month is {months.idxmax():%B %Y}, with {units} units late or lost."
    drawn = causes.groupby(["month", "cause", "site"], as_index=False).units.sum()
    return View("Shortage by cause", finding, lambda: figures.causes_by_month(drawn), data=drawn)


def _by_place(causes: pd.DataFrame) -> View:
    causes = causes.assign(line=causes.lines.fillna(""))
    groups = causes.groupby(["cause", "site", "line"], as_index=False)
    places = groups[["units", "share"]].sum().sort_values("units", ascending=False)
    shares = places.groupby(["site", "line"]).share.sum()
    site, line = shares.idxmax()
    share = words.percent(shares.max())
    columns = {
        "Cause": lambda row: words.cause(row.cause),
        "Where": lambda row: words.joined([row.line, row.site], ", "),
        "Units": lambda row: words.quantity(row.units),
        "Share": lambda row: words.percent(row.share),
    }
    return View(
        "Where it comes from",
        f"The largest share of the shortage, {share}, comes from {line or site}.",
        listing=Listing.of(places, columns, left=2, most=MOST_PLACES),
        data=places,
    )
