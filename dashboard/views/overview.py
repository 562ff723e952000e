"""The KPIs of one scenario, and their risk."""

import math

import pandas as pd

import twin
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import risk
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Card, Findings, Listing, View

MOST_SCENARIOS = 12
MOST_CARDS = 6
MOST_CAUSES = 4
LEAST_CAUSE = 0.01
FEWEST_FOR_RISK = 20
LEAST_SWING = 0.005
"""A fill rate that moves less than this is steady."""
_CARDS = ("fill_rate", "otif", "total_cost", "profit", "on_hand", "utilization", "wait", "backlog")
_ALWAYS_LISTED = ("fill_rate", "otif", "orders", "total_cost")


def findings(digest: Digest, focus: Focus) -> Findings:
    """The service and cost of the scenario in `focus`, and why it fell short."""
    scenario = focus.scenario_of(digest.results)
    kpis = digest.summary.loc[scenario]
    views = []
    if _has_demand(kpis):
        views.append(_spread(digest, scenario, "fill_rate"))
    views.append(_spread(digest, scenario, "total_cost"))
    views.append(_costs(kpis, digest.currency))
    if digest.has("shortages") and not digest.causes(scenario).empty:
        views.append(_causes(digest.causes(scenario)))
    views.append(kpi_table("Every KPI", kpis, digest.results.replications))
    if focus.kpis or focus.targets:
        views += risk.views(digest.results.only(scenario), focus)
    headline = _headline(kpis, digest.currency)
    if digest.results.scenarios != [twin.BASELINE]:
        headline = f"In {scenario}, {headline}"
    else:
        headline = words.capitalised(headline)
    return Findings(
        f"Overview of {scenario}",
        headline,
        views,
        cards=_cards(kpis, digest.currency),
    )


def _has_demand(kpis: pd.DataFrame) -> bool:
    return not math.isnan(kpis.loc["fill_rate", "mean"])


def _has_revenue(kpis: pd.DataFrame) -> bool:
    return bool(kpis.loc["revenue", "mean"])


def _headline(kpis: pd.DataFrame, currency: str) -> str:
    if not _has_demand(kpis):
        return "no customer order fell due in the measured days."
    fill_rate = words.amount("fill_rate", kpis.loc["fill_rate", "mean"])
    service = f"the chain ships {fill_rate} of its demand on time"
    kpi = "profit" if _has_revenue(kpis) else "total_cost"
    money = kpis.loc[kpi, "mean"]
    if not money:
        return f"{service}."
    if kpi == "total_cost":
        return f"{service}, at a cost of {words.amount(kpi, money, currency)}."
    outcome = "profit" if money > 0 else "loss"
    return f"{service}, at a {outcome} of {words.amount(kpi, abs(money), currency)}."


def _cards(kpis: pd.DataFrame, currency: str) -> list[Card]:
    names = [name for name in _CARDS if not math.isnan(kpis.loc[name, "mean"])]
    if not _has_revenue(kpis):
        names = [name for name in names if name != "profit"]
    return [card(name, kpis.loc[name], currency) for name in names[:MOST_CARDS]]


def card(kpi: str, row: pd.Series, currency: str) -> Card:
    """Sets a KPI large, from its `row` of the summary."""
    interval = "One replication"
    spread = ""
    if row.high >= row.low:
        low = row.low
        high = row.high
        if words.is_share(kpi) and 0 <= row["mean"] <= 1:
            # From few replications, the interval reaches past what a share can be.
            low = max(low, 0)
            high = min(high, 1)
        interval = f"95% interval {words.span(kpi, low, high)}"
        spread = f"9 runs in 10: {words.span(kpi, row.p5, row.p95)}"
    mean = words.plain_amount(kpi, row["mean"])
    return Card(words.label(kpi), mean, words.unit(kpi, currency), interval, spread)


def kpi_table(title: str, kpis: pd.DataFrame, replications: int) -> View:
    """Lists some rows of one scenario's summary."""
    sizes = kpis[["mean", "p5", "p50", "p95"]].abs().max(axis=1).fillna(0)
    is_listed = (sizes > 0) | kpis.index.isin(_ALWAYS_LISTED)
    listed = kpis.assign(size=sizes)[is_listed]
    columns = {
        "KPI": lambda row: words.label(row.Index),
        "Mean": lambda row: words.plain_amount(row.Index, row.mean, row.size),
    }
    note = "KPIs that are always 0 or blank are left out."
    if replications > 1:
        columns |= {
            "± (95%)": lambda row: words.gap(row.Index, row.high - row.mean, row.size),
            "P5": lambda row: words.plain_amount(row.Index, row.p5, row.size),
            "P50": lambda row: words.plain_amount(row.Index, row.p50, row.size),
            "P95": lambda row: words.plain_amount(row.Index, row.p95, row.size),
        }
        note = f"± is the 95% interval of the mean. Nine runs in ten fall from P5 to P95. {note}"
    listing = Listing.of(listed, columns, most=len(listed))
    return View(title, "", listing=listing, data=kpis[is_listed], note=note, wide=True)


def _spread(digest: Digest, scenario: str, kpi: str) -> View:
    matrix = digest.results.matrix(kpi)
    drawn = list(dict.fromkeys([*matrix.columns[: MOST_SCENARIOS - 1], scenario]))
    summary = digest.summary.loc[scenario, kpi]
    return View(
        f"Risk in {words.label(kpi).lower()}",
        _spread_finding(kpi, matrix[scenario], summary, digest.currency),
        lambda: figures.box_plot(matrix[drawn], kpi, digest.currency),
        data=matrix[drawn],
        caption="A box holds half of the runs, and its whiskers nine in ten.",
    )


def _spread_finding(kpi: str, values: pd.Series, summary: pd.Series, currency: str) -> str:
    if len(values) < FEWEST_FOR_RISK:
        return _range_finding(kpi, values, currency)
    if twin.KPIS[kpi].sign > 0:
        side = "below"
        worst = summary.p5
    else:
        side = "above"
        worst = summary.p95
    name = words.label(kpi).lower()
    amount = words.amount(kpi, worst, currency)
    if summary.p95 > summary.p5:
        return f"One run in twenty has a {name} {side} {amount}."
    return f"The {name} is {amount} in nearly every run."


def _range_finding(kpi: str, values: pd.Series, currency: str) -> str:
    name = words.label(kpi).lower()
    least = words.amount(kpi, values.min(), currency)
    most = words.amount(kpi, values.max(), currency)
    span = least if least == most else f"{least} to {most}"
    runs = words.count(len(values), "run")
    return f"The {name} is {span} in {runs}, too few to show the risk."


def _costs(kpis: pd.DataFrame, currency: str) -> View:
    costs = kpis.loc[list(twin.COSTS)].dropna(subset="mean")
    spent = costs["mean"].clip(0)
    if not costs["mean"].any():
        return View("Cost breakdown", "The model has no costs.")
    finding = "Nothing is spent."
    if spent.any():
        share = words.percent(spent.max() / spent.sum(), 0)
        finding = f"{words.label(spent.idxmax())} is the largest, at {share} of what is spent."
    drawn = costs.loc[costs["mean"] != 0, ["mean"]].sort_values("mean", ascending=False)
    return View(
        "Cost breakdown", finding, lambda: figures.cost_breakdown(kpis, currency), data=drawn
    )


def _causes(causes: pd.DataFrame) -> View:
    ranked = causes.groupby(["cause", "site"], as_index=False)[["units", "share"]].sum()
    ranked = ranked.sort_values("share", ascending=False, kind="stable")
    largest = ranked[ranked.share >= LEAST_CAUSE].head(MOST_CAUSES)
    columns = {
        "Cause": lambda row: words.cause(row.cause),
        "Site": lambda row: row.site,
        "Share": lambda row: words.percent(row.share),
    }
    listing = Listing.of(largest, columns, left=2)
    return View("Why units missed their due moment", "", listing=listing, data=largest)


def over_time(digest: Digest, focus: Focus) -> list[Findings]:
    """The course of the fill rate, if the results kept their days and had demand."""
    if not digest.has("days"):
        return []
    series = digest.tables(focus.scenario_of(digest.results))["series"]
    bands = series[series.measure == "fill_rate"].drop(columns=["measure", "group"])
    if bands.empty:
        return []
    finding = _course_finding(bands)
    view = View("Fill rate over time", finding, lambda: figures.fan(bands), data=bands, wide=True)
    return [Findings("", "", [view])]


def _course_finding(bands: pd.DataFrame) -> str:
    """Of the median, and of the band's lower edge where that goes lower."""
    usual = bands.loc[bands.p50.idxmin()]
    bad = bands.loc[bands.p5.idxmin()]
    if bands.p50.max() - usual.p50 < LEAST_SWING:
        course = f"stays near {words.percent(bands.p50.median())} throughout"
    else:
        course = f"falls as low as {words.percent(usual.p50)}, {_when(usual)}"
    if usual.p50 - bad.p5 < LEAST_SWING:
        return f"The fill rate {course}."
    return (
        f"The median fill rate {course}. "
        f"In bad runs it falls to {words.percent(bad.p5)}, {_when(bad)}."
    )


def _when(period: pd.Series) -> str:
    preposition = {1: "on", 7: "in the week of"}.get(period.days, "from")
    return f"{preposition} {words.day(period.date)}"
