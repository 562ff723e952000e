"""What holds service back, and when."""

import pandas as pd

import scenarios
from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views.view import Listing, View

GANTT_DAYS = 14
MOST_SPELLS = 1500
MOST_MACHINES = 16
NEVER_SHORT = "No unit missed its due moment, so nothing limits service."


def headline(digest: Digest, scenario: str) -> str:
    causes = digest.tables(scenario)["causes"]
    if causes.empty:
        return NEVER_SHORT
    shares = causes.groupby(["cause", "site"]).share.sum()
    (cause, site), share = shares.idxmax(), shares.max()
    return f"{words.cause(cause)} at {site} is behind {words.percent(share)} of the units that ship late or are lost."


def timeline(digest: Digest, scenario: str) -> View:
    series = digest.tables(scenario)["series"]
    service, load = (series[series.measure == name] for name in ("fill_rate", "utilization"))
    finding = "No customer order fell due."
    if len(service):
        worst = service.loc[service.p50.idxmin()]
        finding = (
            f"Service is lowest from {words.day(worst.date)}"
            if worst.p50 < 1
            else "Service is full in the median run"
        )
        if len(then := load[load.date == worst.date]) and worst.p50 < 1:
            busiest = then.loc[then.p50.idxmax()]
            finding += f", with utilisation at {words.percent(busiest.p50)} ({busiest.group})"
        finding += "."
    note = "Lines are medians, and bands hold nine runs in ten."
    return View(
        "Service, stock and utilisation",
        finding,
        figures.timeline(series),
        data=series,
        note=note,
        wide=True,
    )


def causes(digest: Digest, scenario: str) -> list[View]:
    found = digest.tables(scenario)["causes"].drop(columns="scenario")
    if found.empty:
        return []
    months = found.groupby("month").units.sum()
    finding = f"The worst month is {months.idxmax():%B %Y}, with {words.number(months.max())} units late or lost."
    places = (
        found.fillna({"line": ""})
        .groupby(["cause", "site", "line"], as_index=False)[["units", "share"]]
        .sum()
    )
    places = places.sort_values("units", ascending=False)
    columns = {
        "Cause": lambda row: words.cause(row.cause),
        "Where": lambda row: ", ".join(filter(None, [row.line, row.site])),
        "Units": lambda row: words.number(row.units),
        "Share": lambda row: words.percent(row.share),
    }
    shares = places.groupby(["site", "line"]).share.sum()
    site, line = shares.idxmax()
    where = f"{line or site} comes first, with {words.percent(shares.max())} of the shortage."
    return [
        View("Shortage by cause", finding, figures.causes_by_month(found), data=found),
        View("Where it comes from", where, listing=Listing.of(places, columns, 2, 8), data=places),
    ]


def confirmation(study: scenarios.Results) -> View:
    title, table = "Confirmed by relaxing", study.bottlenecks
    if (tried := table[table.relaxation != ""]).empty:
        return View(
            title,
            "There is nothing that could be relaxed." if len(table) else NEVER_SHORT,
            data=table,
            wide=True,
        )
    best, currency = tried.loc[tried.fill_rate_gain.idxmax()], study.manifest["currency"]
    points = words.number(100 * best.fill_rate_gain)
    finding = f"Relaxing {best['name']} ({best.relaxation}) adds {points} points of fill rate."
    columns = {
        "Limit": lambda row: f"{row.name} ({words.label(row.kind).lower()})",
        "Months": lambda row: row.months,
        "Relaxed by": lambda row: row.relaxation,
        "Fill rate": lambda row: words.change(
            "fill_rate", row.fill_rate_gain, row.fill_rate_gain_low, row.fill_rate_gain_high
        ),
        words.axis_title("profit", currency): lambda row: words.change(
            "profit", row.profit_gain, row.profit_gain_low, row.profit_gain_high
        ),
        "Confirmed": lambda row: "Yes" if row.confirmed else "No",
    }
    finding = (
        finding
        if tried.confirmed.any()
        else "Relaxing these one at a time doesn't clearly raise the fill rate."
    )
    note = "Paired runs, ± the 95% interval. Profit is before the cost of any added capacity."
    return View(
        title, finding, listing=Listing.of(tried, columns, 3), data=table, note=note, wide=True
    )


def drill_down(digest: Digest, scenario: str, product: str | None, site: str | None) -> View:
    rows = digest.tables(scenario)["forecast"]
    rows = rows[
        (rows["product"] == product if product else True)
        & (rows.site == site if site else rows.site.notna())
    ]
    title = f"Shortage of {product or 'all products'} at {site or 'all sites'}"
    if rows.empty:
        return View(title, "It was never short.", wide=True)
    weeks = rows.groupby("week").expected_units.sum()
    units, worst = words.number(weeks.sum()), words.day(weeks.idxmax())
    finding = f"Expect {units} units late or lost, most of all in the week of {worst}."
    return View(title, finding, figures.weekly_shortage(rows), data=rows, wide=True)


def gantt(spells: pd.DataFrame, replication: int, site: str | None, start: pd.Timestamp) -> View:
    end, title = (
        start + pd.Timedelta(days=GANTT_DAYS),
        f"The lines{f' of {site}' * bool(site)} in replication {replication}",
    )
    within = spells[(spells.site == site) & (spells.end > start) & (spells.start < end)]
    if within.empty:
        return View(
            title, f"No machine worked in the {GANTT_DAYS} days from {words.day(start)}.", wide=True
        )
    within = within.assign(start=within.start.clip(lower=start), end=within.end.clip(upper=end))
    hours = ((within.end - within.start).dt.total_seconds() / 3600).groupby(within.state).sum()
    parts = ", ".join(
        f"{words.number(amount)} h {state.lower()}"
        for state, amount in hours.sort_values(ascending=False).items()
    )
    machine = within.groupby(["line", "machine"], dropna=False).ngroup()
    shown = within[machine < MOST_MACHINES].head(MOST_SPELLS)
    note = (
        "Gaps are closed or idle time."
        + f" These are the first {len(shown):,} of {len(within):,} spells."
        * (len(shown) < len(within))
    )
    finding = f"In the {GANTT_DAYS} days from {words.day(start)}, its machines spent {parts}."
    return View(title, finding, figures.gantt(shown), data=spells, note=note, wide=True)
